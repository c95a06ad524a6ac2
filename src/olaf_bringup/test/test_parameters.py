"""Every parameter of every node, as `ros2 param describe` shows it."""

import math
from importlib import import_module

import pytest

from olaf_animation.node import AnimationNode
from olaf_bringup.graph import robot_graph, sim_graph
from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_core.errors import OlafError
from olaf_ros.lifecycle import OlafNode
from olaf_sim.emulation.node import EmulatorNode

NODES = sim_graph(SimOptions(autonomous="default")).nodes
NODES += robot_graph(HardwareOptions(emulate=True)).nodes
NODES += robot_graph(HardwareOptions(emulate=True, ros2_control=True)).nodes
RCLPY_S_OWN = {"use_sim_time", "start_type_description_service"}


@pytest.mark.parametrize("module", sorted({node.module for node in NODES}))
def test_each_is_described_and_each_number_has_a_range(module, probe):
    (kind,) = (
        each
        for each in vars(import_module(module)).values()
        if isinstance(each, type) and issubclass(each, OlafNode) and each.__module__ == module
    )
    node = probe.host(kind)
    parameters = node.get_parameters_by_prefix("")
    assert all(
        spec.parameters.keys() <= parameters.keys() for spec in NODES if spec.module == module
    )
    for name in parameters.keys() - RCLPY_S_OWN:
        about = node.describe_parameter(name)
        assert about.description, name
        if type(parameters[name].value) in (int, float):
            assert about.integer_range or about.floating_point_range, name


@pytest.mark.parametrize(
    ("kind", "name", "value"),
    [
        (AnimationNode, "seed", -1),
        (EmulatorNode, "corrupt", 1.5),
        (EmulatorNode, "bus_rate", math.nan),
    ],
)
def test_one_out_of_range_is_refused_by_name(kind, name, value, probe):
    with pytest.raises(OlafError, match=f"parameter '{name}' must be from 0 to .*, found {value}"):
        probe.host(kind, **{name: value})
