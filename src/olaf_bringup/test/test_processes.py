"""How a run starts and ends."""

import os
import signal

import pytest
from sensor_msgs.msg import JointState

NODES = 9


@pytest.mark.parametrize(("number", "status"), [(signal.SIGINT, 0), (signal.SIGKILL, -9)])
def test_a_signal_leaves_no_process_behind(simulate, operate, number, status):
    with simulate("--lockstep") as simulation:
        robot = operate(simulation)
        assert len(simulation.nodes()) == NODES
        simulation.process.send_signal(number)
        assert simulation.process.wait() == status
        if number == signal.SIGKILL:
            robot.probe.until(lambda: not simulation.nodes())
        assert not simulation.nodes()
        assert "Traceback" not in simulation.log


def test_a_node_that_dies_during_start_up_is_named_and_ends_the_run(simulate, probe):
    with simulate() as simulation:
        os.kill(probe.until(lambda: simulation.nodes().get("olaf_policy.node")), signal.SIGKILL)
        assert simulation.process.wait() == 1
        assert "policy failed to configure: its process was ended by signal 9" in simulation.log
        assert not simulation.nodes()


def test_a_dead_policy_is_named_and_ends_in_damping(simulate, operate):
    with simulate("--lockstep") as simulation:
        robot = operate(simulation)
        robot.wait(lambda: robot.status.mode == "standing")
        os.kill(simulation.nodes()["olaf_policy.node"], signal.SIGKILL)
        robot.wait(lambda: robot.status.mode == "fault")
        assert robot.status.reason == "lost control: nothing from the policy node"
        assert robot.reaches(lambda: robot.position.z < 0.25, within=3)

        simulation.process.terminate()  # ends it in order too, and the death shows in the status
        assert simulation.process.wait() == 1
        assert not simulation.nodes()
    assert "policy: no answer within 10 s" in simulation.log
    assert "policy died" in simulation.log


def test_two_lockstep_robots_side_by_side_do_exactly_the_same(simulate, probe):
    heard = [probe.listen(JointState, f"/{name}/joint_states") for name in ("one", "two")]
    options = ("--lockstep", "--duration", "3", "--namespace")
    with simulate(*options, "one") as one, simulate(*options, "two") as two:
        probe.until(lambda: one.process.poll() is not None and two.process.poll() is not None)
    for run in (one, two):
        assert run.process.returncode == 0
        assert "simulated 3.00 s in" in run.log
        assert "real-time factor" in run.log

    first, second = ({str(m.header.stamp): list(m.position) for m in run} for run in heard)
    shared = first.keys() & second.keys()
    assert len(shared) > 100
    assert all(first[stamp] == second[stamp] for stamp in shared)
