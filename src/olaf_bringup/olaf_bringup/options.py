"""The options of a simulation, and of the robot."""

import math
import os
import re
import sys
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, TypeAdapter, ValidationError

from olaf_bringup.parts import BODY, part_of, read_parts
from olaf_bringup.priority import best_priority, check_priority
from olaf_core.character import Character, load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_hardware.calibration import calibration_path, load_calibration
from olaf_hardware.wiring import Wiring, load_wiring
from olaf_motion.style import load_style
from olaf_policy.controllers import DEFAULT, check_law, law_named
from olaf_policy.fitness import objections, print_warnings
from olaf_policy.gaits import check_policies, choose_gait
from olaf_recording.tape import check_new
from olaf_show.controller import ShowController
from olaf_sim import Simulator
from olaf_sim.gazebo.installation import find_gazebo
from olaf_sim.scenes import load_scene
from olaf_sim.tryout import require_walking
from olaf_sim.visitors import MAX_VISITORS


@dataclass(frozen=True)
class SimOptions:
    """Options of `olaf sim`, and arguments of `sim.launch.py`."""

    __pydantic_config__ = ConfigDict(use_attribute_docstrings=True)

    headless: bool = False
    """Start no browser view."""
    duration: float | None = None
    """Stop after this many simulated seconds."""
    lockstep: bool = False
    """Tick as fast as the nodes answer, and not in real time."""
    character: Path = OLAF
    """The character's folder."""
    policies: Path | None = None
    """Policies to use in place of the character's."""
    controller: str = DEFAULT
    """What balances him: learned, which is the policies, or dcm, which needs no training."""
    namespace: str = ""
    """The ROS namespace of every node."""
    host: str = "127.0.0.1"
    """The address that the browser view listens on. Beyond loopback, its page needs a secret."""
    port: int = 8080
    """The port of the browser view, or the next free one; 0 takes any."""
    discovery: Literal["localhost", "subnet"] = "localhost"
    """Who can reach the topics: this computer alone, or its network."""
    part: str = "all"
    """The nodes for this computer: body, show or operator, several with commas, or all."""
    sim: Simulator = "mujoco"
    """The simulator's physics engine: mujoco or gazebo."""
    record: Path | None = None
    """Record the topics into this new MCAP file."""
    flights: Path | None = None
    """Where the 30 s before each fault are saved; by default under ~/.local/state/olaf/flights."""
    gait: str = ""
    """Another of the character's gaits. Its policy is in policies/NAME, or in --policies."""
    scene: str = ""
    """The simulator's floor and what stands on it: stage, room or a scene file."""
    autonomous: str = ""
    """Perform for people with no operator, in this mood: default, happy, sad, shy, angry, or one of
    your model's. With off, he waits to be switched on."""
    autonomy_model: Path | None = None
    """A model from `olaf autonomy train`; by default the character's, or else the shipped one."""
    area: float = 2.0
    """When autonomous, he keeps within this many metres of where he began to perform."""
    visitors: int | None = None
    """How many simulated people move about him; by default one when autonomous, and else none."""

    @classmethod
    def launch_arguments(cls) -> dict[str, tuple[str, str]]:
        """Each option's default, as text, and its description."""
        described = {  # pydantic reads only the docstrings in a class's own source
            name: field["description"]
            for kind in reversed(cls.__mro__[:-1])
            for name, field in TypeAdapter(kind).json_schema()["properties"].items()
            if "description" in field
        }
        return {
            name: ("" if default is None else str(default), described[name])
            for name, default in vars(cls()).items()
        }

    @classmethod
    def parse(cls, texts: dict[str, str]) -> Self:
        """From launch arguments, where an empty one means the default."""
        try:
            return TypeAdapter(cls).validate_python({k: text for k, text in texts.items() if text})
        except ValidationError as error:
            mistake = error.errors()[0]
            raise OlafError(f"{mistake['loc'][0]}:={mistake['input']}: {mistake['msg']}") from None

    def check(self) -> None:
        """Refuse a mistake once, before it can fail in every process."""
        if self.duration is not None and not 0 < self.duration < math.inf:
            raise OlafError(f"duration must be a positive number of seconds, found {self.duration}")
        if not 0 <= self.port < 2**16:
            raise OlafError(f"port must be from 0 to 65535, found {self.port}")
        if not re.fullmatch(r"(/?[A-Za-z]\w*(/[A-Za-z]\w*)*)?", self.namespace, re.ASCII):
            raise OlafError(
                f"namespace '{self.namespace}' must be words of letters, digits and underscores "
                "that start with a letter, joined by slashes"
            )
        if BODY not in read_parts(self.part) and (self.record or self.flights):
            raise OlafError("record and flights are for the computer that runs part body")
        if self.record:
            check_new(self.record)
        character = load_character(self.character)
        self._check_policies(character)
        ShowController(character)
        load_scene(self.scene, character)
        if self.sim == "gazebo":
            find_gazebo()
        self._check_autonomy()

    def _check_autonomy(self) -> None:
        if not 0 <= (self.visitors or 0) <= MAX_VISITORS:
            raise OlafError(f"visitors must be from 0 to {MAX_VISITORS}, found {self.visitors}")
        if self.autonomous:
            if not find_spec("olaf_autonomy"):
                raise OlafError(
                    "autonomous needs the package olaf_autonomy, which is not installed"
                )
            check = import_module("olaf_autonomy.check").check_options
            check(self.character, self.autonomous, self.autonomy_model, self.area)
        elif self.autonomy_model or self.area != SimOptions.area:
            raise OlafError("autonomy_model and area apply only with autonomous")

    def _check_policies(self, character: Character) -> None:
        character, policies = choose_gait(character, self.gait, self.policies)
        if check_law(self.controller, self.policies).trained:
            check_policies(character, policies)
        else:
            load_style(character)
            print_warnings(objections(character, {}))


@dataclass(frozen=True)
class HardwareOptions(SimOptions):
    """Options of `olaf robot`, and arguments of `robot.launch.py`."""

    duration: float | None = None
    """When emulating, stop after this many emulated seconds."""
    lockstep: bool = False
    """When emulating, run as fast as the computer can, and not in real time."""
    wiring: Path | None = None
    """A wiring file to use in place of the character's. The calibration lies beside it."""
    emulate: bool = False
    """Run the drivers on emulated devices, with a simulated robot behind them."""
    corrupt: float = 0.0
    """When emulating, the share of frames that are damaged, from 0 to 1."""
    bus_rate: float | None = None
    """When emulating, the highest rate of a bus in Hz; by default as the computer allows."""
    seed: int = 0
    """When emulating, the seed of the robot's imperfections, encoder zeros and noise."""
    priority: int | None = None
    """Real-time priority of the drivers, from 2 to 98, or 0 for none; the policy and supervisor get
    one less. By default a real robot takes 40, or as much of it as is allowed."""
    ros2_control: bool = False
    """Start no policy, and follow the controllers of ros2_control. Nothing then balances him."""

    def real_time_priority(self) -> int:
        if self.priority is not None:
            return self.priority
        return 0 if self.emulate else best_priority()

    def load_wiring(self) -> Wiring:
        return load_wiring(load_character(self.character), self.wiring)

    def check(self) -> None:
        if self.sim != "mujoco":
            raise OlafError("sim applies only to `olaf sim`; the emulators always run on MuJoCo")
        if self.scene:
            raise OlafError("scene applies only to `olaf sim`")
        if self.visitors:
            raise OlafError("visitors applies only to `olaf sim`")
        if self.autonomous and self.ros2_control:
            raise OlafError("give autonomous or ros2_control; they never run together")
        if not 0 <= self.corrupt <= 1:
            raise OlafError(f"corrupt must be a share from 0 to 1, found {self.corrupt}")
        if self.bus_rate is not None and not 50 <= self.bus_rate <= 10_000:
            raise OlafError(f"bus_rate must be from 50 to 10000 Hz, found {self.bus_rate}")
        if not 0 <= self.seed < 2**63:
            raise OlafError(f"seed must be from 0 to 2^63 - 1, found {self.seed}")
        for name in ("duration", "lockstep", "corrupt", "bus_rate", "seed"):
            if getattr(self, name) and not self.emulate:
                raise OlafError(f"{name} applies only with emulate, and not to a real robot")
        check_priority(self.priority)
        super().check()
        wiring = self.load_wiring()
        if not self.emulate and (missing := _missing(wiring, read_parts(self.part))):
            raise OlafError(
                f"{wiring.path}: {'; '.join(missing)}. `olaf doctor` gives the remedies, and "
                "`olaf robot --emulate` runs without hardware"
            )
        balances = not self.emulate and BODY in read_parts(self.part)
        if balances and not law_named(self.controller).trained:
            character, _ = choose_gait(load_character(self.character), self.gait)
            print(f"trying '{self.controller}' in simulation first", file=sys.stderr)
            print(f"warning: {require_walking(character, self.controller)}", file=sys.stderr)

    def _check_policies(self, character: Character) -> None:
        if not self.ros2_control:
            super()._check_policies(character)
        elif self.policies:
            raise OlafError("give policies or ros2_control; they never run together")
        elif self.controller != DEFAULT:
            raise OlafError("give controller or ros2_control; they never run together")


def _missing(wiring: Wiring, parts: tuple[str, ...]) -> list[str]:
    """What can be seen to be missing on this computer without opening a port."""
    here = {bus for node, own in wiring.drivers().items() if part_of(node) in parts for bus in own}
    buses = [bus for name, bus in wiring.buses.items() if name in here]
    ports = {f"bus {bus.name}": bus.port for bus in buses}
    if BODY in parts:
        ports["the IMU"] = wiring.imu.port or ""
    missing = []
    for user, port in ports.items():
        if port and not os.access(port, os.R_OK | os.W_OK):
            lack = "no access to" if os.access(port, os.F_OK) else "no"
            missing.append(f"{lack} port {port} for {user}")
    calibrated, path = load_calibration(wiring).joints, calibration_path(wiring)
    joints = [each.joint for bus in buses for each in bus.actuators]
    if left := [joint for joint in joints if joint not in calibrated]:
        which = f" of {', '.join(left)}" if calibrated else ""
        missing.append(f"no calibration{which} in {path} (run `olaf calibrate`)")
    return missing
