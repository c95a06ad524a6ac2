"""Parameters that are described, typed, checked against their range, and fixed at start-up."""

from typing import Any

from rcl_interfaces.msg import FloatingPointRange, IntegerRange, ParameterDescriptor
from rclpy.exceptions import InvalidParameterTypeException, InvalidParameterValueException
from rclpy.node import Node

from olaf_core.errors import OlafError
from olaf_ros.internals import given_parameter

Range = tuple[float, float]  # both ends are allowed

SEEDS = (0, 2**63 - 1)


def declare(
    node: Node, name: str, default: object, description: str, within: Range | None = None
) -> Any:
    """The value. `ros2 param describe` shows the description and the range."""
    descriptor = ParameterDescriptor(description=description, read_only=True)
    low, high = within or (0, 0)
    if within and isinstance(default, float):
        ends = FloatingPointRange(from_value=float(low), to_value=float(high))
        descriptor.floating_point_range = [ends]
    elif within:
        descriptor.integer_range = [IntegerRange(from_value=low, to_value=high)]
    try:
        return node.declare_parameter(name, default, descriptor).value
    except InvalidParameterTypeException:
        kind = type(default).__name__
        raise OlafError(f"parameter '{name}' must be a {kind}, such as {default!r}") from None
    except InvalidParameterValueException:
        found = given_parameter(node, name)
        raise OlafError(f"parameter '{name}' must be from {low} to {high}, found {found}") from None
