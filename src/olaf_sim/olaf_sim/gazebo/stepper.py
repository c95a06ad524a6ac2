"""`python stepper.py LAYOUT.json SOCKET` steps a Gazebo world, once for each message of forces.

It runs under Gazebo's own Python, so it imports nothing of ours. Messages are doubles, for each
robot in turn. In: force and torque on the torso (world frame), then the joints' torques. Out: the
torso's velocity and angular velocity (world frame), position and quaternion of each watched link,
the joints' angles, and their speeds. One byte goes out first, when the world is loaded.
"""

import ctypes
import fcntl
import json
import os
import socket
import struct
import sys
from array import array
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any

CLONE_NEWUSER, CLONE_NEWNET = 0x10000000, 0x40000000
SIOCSIFFLAGS, IFF_UP = 0x8914, 1


def isolate() -> None:
    """Leave the network: Gazebo announces itself by multicast, and obeys whoever answers."""
    os.environ["GZ_IP"] = "127.0.0.1"
    if [name for _, name in socket.if_nameindex()] == ["lo"]:
        return
    libc = ctypes.CDLL(None, use_errno=True)
    try:
        if libc.unshare(CLONE_NEWNET) and libc.unshare(CLONE_NEWUSER | CLONE_NEWNET):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
        with socket.socket() as handle:
            fcntl.ioctl(handle, SIOCSIFFLAGS, struct.pack("16sH22x", b"lo", IFF_UP))
    except OSError as error:
        sys.exit(
            f"it needs a network namespace of its own, which was refused ({error.strerror}). "
            "Allow unprivileged user namespaces, or use a container with `--network none`"
        )


class Robot:
    def __init__(self, sim: Any, math: Any, ecm: Any, name: str, layout: dict[str, Any]) -> None:
        world = sim.World(sim.world_entity(ecm))
        model = sim.Model(world.model_by_name(ecm, name))
        self._vector = math.Vector3d
        self._links = [sim.Link(model.link_by_name(ecm, link)) for link in layout["links"]]
        self._joints = [sim.Joint(model.joint_by_name(ecm, joint)) for joint in layout["joints"]]
        self._links[0].enable_velocity_checks(ecm, True)
        for joint, angle in zip(self._joints, layout["robots"][name], strict=True):
            joint.enable_position_check(ecm, True)
            joint.enable_velocity_check(ecm, True)
            joint.reset_position(ecm, [angle])

    def apply(self, ecm: Any, forces: Any) -> None:
        self._links[0].add_world_wrench(ecm, self._vector(*forces[:3]), self._vector(*forces[3:6]))
        for joint, torque in zip(self._joints, forces[6:], strict=True):
            joint.set_force(ecm, [torque])

    def state(self, ecm: Any) -> list[float]:
        torso = self._links[0]
        state: list[float] = []
        for v in (torso.world_linear_velocity(ecm), torso.world_angular_velocity(ecm)):
            state += v.x(), v.y(), v.z()
        for link in self._links:
            pose = link.world_pose(ecm)
            q = pose.rot()
            state += pose.x(), pose.y(), pose.z(), q.w(), q.x(), q.y(), q.z()
        state += [joint.position(ecm)[0] for joint in self._joints]
        return state + [joint.velocity(ecm)[0] for joint in self._joints]


def serve(layout: dict[str, Any], line: socket.socket) -> None:
    # Harmonic's modules carry their version, and later ones do not.
    names = ("gz.math", "gz.sim") if find_spec("gz.sim") else ("gz.math7", "gz.sim8")
    math, sim = map(import_module, names)
    robots: list[Robot] = []
    width = 6 + len(layout["joints"])
    size = 8 * width * len(layout["robots"])

    def exchange(_: Any, ecm: Any) -> None:
        """Gazebo calls this before each step, and waits for as long as we do."""
        if robots:
            answer = array("d", [x for robot in robots for x in robot.state(ecm)]).tobytes()
        else:
            robots.extend(Robot(sim, math, ecm, name, layout) for name in layout["robots"])
            answer = b"\0"
        try:
            line.sendall(answer)
            message = line.recv(size, socket.MSG_WAITALL)
        except ConnectionError:
            message = b""
        if len(message) < size:
            os._exit(0)  # the other end has gone, however that happened
        forces = array("d", message)
        for index, robot in enumerate(robots):
            robot.apply(ecm, forces[index * width : (index + 1) * width])

    fixture = sim.TestFixture(layout["world"])
    fixture.on_pre_update(exchange)
    fixture.finalize()
    fixture.server().run(True, 0, False)
    sys.exit("its server stopped")


if __name__ == "__main__":
    isolate()
    serve(json.loads(Path(sys.argv[1]).read_text()), socket.socket(fileno=int(sys.argv[2])))
