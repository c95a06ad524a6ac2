"""How a run starts and ends. `test_parts` ends runs by Ctrl-C and by SIGKILL."""

import os
import signal
import subprocess
import sys

import pytest
from lifecycle_msgs.srv import GetState
from sensor_msgs.msg import JointState

from olaf_ros.loopback import exposed_sockets


@pytest.mark.slow
def test_a_node_that_dies_during_start_up_is_named_and_ends_the_run(simulate, probe):
    with simulate("--part", "body") as simulation:
        os.kill(probe.until(lambda: simulation.nodes().get("policy")), signal.SIGKILL)
        assert simulation.process.wait() == 1
        assert "policy failed to configure: its process was ended by signal 9" in simulation.log
        assert not simulation.nodes()


def test_a_run_stays_on_loopback_and_ends_in_order_when_its_terminal_closes(simulate, probe):
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        pytest.skip("under nohup, a run is meant to outlive its terminal")
    with simulate("--part", "operator") as simulation:
        for name in ("teleop", "thermal_monitor"):
            probe.call(GetState, f"{name}/get_state")
        processes = [simulation.process.pid, *simulation.nodes().values()]
        assert [exposed_sockets(pid) for pid in processes] == [[], [], []]
        simulation.process.send_signal(signal.SIGHUP)
        assert simulation.process.wait() == 0


def test_what_is_imported_before_the_fork_starts_no_thread():
    code = "import os, olaf_bringup.preload; print(len(os.listdir('/proc/self/task')))"
    assert subprocess.check_output([sys.executable, "-c", code]) == b"1\n"


@pytest.mark.slow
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
