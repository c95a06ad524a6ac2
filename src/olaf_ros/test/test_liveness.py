import os
import signal
import subprocess
import sys
from contextlib import closing

from olaf_ros.liveness import BodyDriverLiveness

DRIVER = """
import rclpy, sys
from olaf_ros.liveness import BodyDriverLiveness
rclpy.init(domain_id=int(sys.argv[1]))
liveness = BodyDriverLiveness(rclpy.create_node("driver", namespace=sys.argv[2]))
liveness.announce()
print("ready", flush=True)
sys.stdin.read()
"""


def test_a_stopped_driver_is_alive_and_a_killed_one_dies_once_and_only_for_its_robot(make_probe):
    node, other = make_probe(f"/robot_{os.getpid()}").node, make_probe("/other").node
    command = [
        sys.executable,
        "-c",
        DRIVER,
        str(node.context.get_domain_id()),
        node.get_namespace(),
    ]
    with closing(BodyDriverLiveness(node)) as ours, closing(BodyDriverLiveness(other)) as theirs:
        assert not ours.died()  # none has been seen
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as driver:
            try:
                assert driver.stdout.readline() == b"ready\n"
                assert not (ours.died() or theirs.died())
                driver.send_signal(signal.SIGSTOP)
                os.waitpid(driver.pid, os.WUNTRACED)
                assert not ours.died()
            finally:
                driver.kill()
        assert [ours.died(), ours.died(), theirs.died()] == [True, False, False]
