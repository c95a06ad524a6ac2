"""`olaf inject`."""

from dataclasses import dataclass

import tyro
from rcl_interfaces.srv import SetParameters
from rclpy.parameter import Parameter

from olaf_core.errors import OlafError
from olaf_ros.client import AnyRobotOptions, connect


@dataclass(frozen=True)
class Options(AnyRobotOptions):
    """Begin a fault in a running `olaf robot --emulate`. The fault `heal` ends them."""

    target: tyro.conf.Positional[str]
    """A joint, a bus, imu, all, battery or torso; for a pause, computer or a node."""
    fault: tyro.conf.Positional[str]
    """Such as silent, overload, corrupt, volts, lift or pause."""
    value: tyro.conf.Positional[float] = 0.0
    """For a fault that takes one, such as the seconds of a pause."""


def main(argv: list[str]) -> int:
    options = tyro.cli(Options, args=argv, prog="olaf inject")
    text = f"{options.target} {options.fault} {options.value}".encode(errors="replace").decode()
    request = SetParameters.Request(parameters=[Parameter("fault", value=text).to_parameter_msg()])
    with connect(options, "inject") as client:
        (result,) = client.call(SetParameters, "emulator/set_parameters", request).results
    if not result.successful:
        raise OlafError(result.reason)
    return 0
