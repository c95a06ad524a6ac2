"""A robot on several computers, and several robots on one."""

import os
from contextlib import ExitStack

import pytest
from rosgraph_msgs.msg import Clock

from olaf_bringup.claims import claim
from olaf_bringup.graph import robot_graph, sim_graph
from olaf_bringup.options import HardwareOptions, SimOptions
from olaf_bringup.parts import PARTS
from olaf_core.errors import OlafError


def names(graph):
    return [node.name for node in graph.nodes]


@pytest.mark.parametrize(
    ("make", "kind", "more"),
    [
        (sim_graph, SimOptions, {}),
        (robot_graph, HardwareOptions, {}),
        (robot_graph, HardwareOptions, {"emulate": True}),
    ],
)
def test_each_node_runs_on_exactly_one_computer(make, kind, more):
    graphs = [make(kind(part=part, **more)) for part in PARTS]
    assert sorted(n for graph in graphs for n in names(graph)) == sorted(names(make(kind(**more))))
    assert len({graph.manager for graph in graphs}) == len(PARTS)
    assert {"supervisor", "policy"} <= set(names(graphs[0]))
    assert [graph.rest_timeout > 0 for graph in graphs] == [make is robot_graph, False, False]


def test_only_a_show_driver_away_from_the_body_follows_its_stamps():
    def follows(part):
        nodes = robot_graph(HardwareOptions(part=part)).nodes
        return [node.name for node in nodes if node.parameters.get("follow_stamps")]

    assert follows("show,operator") == ["show_driver"]
    assert follows("all") == follows("body,show") == []


def test_a_computer_needs_only_its_own_ports(tmp_path):
    wiring = tmp_path / "wiring.yaml"
    shipped = (SimOptions().character / "wiring.yaml").read_text()
    wiring.write_text(shipped.replace("/dev/olaf", str(tmp_path)))
    HardwareOptions(wiring=wiring, part="operator").check()
    with pytest.raises(OlafError, match="for bus show") as refusal:
        HardwareOptions(wiring=wiring, part="show").check()
    assert "leg" not in str(refusal.value) and "IMU" not in str(refusal.value)


def test_drivers_outrank_the_policy_and_nothing_else_is_real_time():
    nodes = robot_graph(HardwareOptions(priority=40, emulate=True)).nodes
    assert {node.name: node.priority for node in nodes if node.priority} == {
        **dict.fromkeys(("imu_driver", "body_driver", "show_driver"), 40),
        **dict.fromkeys(("policy", "supervisor"), 39),
    }
    assert not any(node.priority for node in robot_graph(HardwareOptions(priority=0)).nodes)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"part": "body,shwo"}, "did you mean 'show'"), ({"priority": 1}, "from 2 to 98, found 1")],
)
def test_a_bad_part_or_priority_is_named(options, message):
    with pytest.raises(OlafError, match=message):
        HardwareOptions(**options).check()


@pytest.mark.slow
def test_a_second_robot_in_two_runs_stands_when_one_ends_and_leaves_no_process(simulate, operate):
    options = ("--lockstep", "--namespace", "second", "--part")
    with ExitStack() as stack:
        stack.enter_context(claim(f"{os.environ['ROS_DOMAIN_ID']}-clock"))  # as a first one would
        others = stack.enter_context(simulate(*options, "show,operator"))
        body = stack.enter_context(simulate(*options, "body"))
        robot = operate(body, "/second")
        clock = robot.probe.listen(Clock, "sim/clock")
        walk = robot.holding(forward=0.3)
        robot.wait(lambda: walk() or robot.status.mode == "walking")
        assert robot.reaches(lambda: robot.position.x > 0.3, 4, walk)
        assert robot.wait(lambda: clock) and not robot.probe.node.count_publishers("/clock")
        assert "time is on /second/sim/clock" in body.log

        assert others.nodes() and body.nodes()
        others.end()
        assert others.process.returncode == 0 and not others.nodes()
        assert robot.becomes("standing") and "nothing from" in robot.status.reason
        assert robot.position.z > 0.25

        body.process.kill()
        robot.probe.until(lambda: not body.nodes())
    assert "Traceback" not in others.log + body.log
