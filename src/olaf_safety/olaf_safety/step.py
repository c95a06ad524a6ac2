"""One tick of the supervisor node, with no ROS: from what was heard to the permit."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol

from olaf_core.character import Character
from olaf_core.signals import Permit
from olaf_hardware.imu.quaternions import angle_between, upward
from olaf_hardware.wiring import BatteryWiring
from olaf_motion.sitting import reaches_seat, sitting_path
from olaf_safety.battery import BatteryWatch
from olaf_safety.drivers import DriverWatch
from olaf_safety.heat import HeatWatch
from olaf_safety.signs import Signs, Source, rising_limit
from olaf_safety.supervisor import Mode, Supervisor
from olaf_thermal.thermometer import States, Thermometer


class PolicyReport(Protocol):
    """The fields of `PolicyState`."""

    @property
    def skill(self) -> str: ...
    @property
    def gait(self) -> str: ...
    @property
    def remark(self) -> str: ...
    @property
    def blocked(self) -> bool: ...
    @property
    def walking(self) -> bool: ...
    @property
    def rested(self) -> bool: ...
    @property
    def armed(self) -> bool: ...
    @property
    def lifted(self) -> bool: ...
    @property
    def unready(self) -> str: ...
    @property
    def failure(self) -> str: ...
    @property
    def can_rise(self) -> bool: ...
    @property
    def cannot_rise(self) -> str: ...
    @property
    def rise_unfit(self) -> str: ...
    @property
    def risen(self) -> bool: ...


@dataclass(frozen=True)
class Heard:
    """One tick's inputs. None is a source that is silent."""

    time: float  # s
    body: States
    orientation: Sequence[float] | None  # of the IMU: w, x, y and z, of any length
    policy: PolicyReport | None
    height: float | None  # m, of the torso as estimated
    asked_to_walk: bool = False
    silent: frozenset[Source] = frozenset()  # beside the IMU and the policy
    imu_trouble: str = ""
    unfit: str = ""  # why the policies must not drive a real robot


class SupervisorStep:
    """The state machine, with the watches that feed it."""

    def __init__(
        self,
        character: Character,
        *,
        starts_standing: bool,
        pose_confirmed: bool = False,
        drivers: Iterable[str] = (),
        battery: BatteryWiring | None = None,
    ) -> None:
        can_sit = reaches_seat(sitting_path(character))
        self.supervisor = Supervisor(
            starts_standing, pose_confirmed, can_sit, rising_limit(character)
        )
        self.drivers = DriverWatch(drivers)
        self.battery = BatteryWatch(battery.low, battery.critical) if battery else None
        self.supervisor.hear_drivers(self.drivers.summary)
        self._heat = HeatWatch(character.joints)
        self._body, self._show = Thermometer(character.body), Thermometer(character.show)
        mounting = character.model.site(character.file.imu).quat
        self._torso_up = upward(tuple(mounting.tolist()))  # in the IMU's frame
        self._standing_height = character.standing_height

    @property
    def permit(self) -> Permit:
        supervisor = self.supervisor
        rest, arm = supervisor.mode == Mode.RESTING, supervisor.mode == Mode.ARMING
        return Permit(supervisor.may_drive, supervisor.may_walk, rest, arm, supervisor.rising)

    def read_show(self, states: States, time: float) -> None:
        """A state of the show functions' actuators, which come at their own pace."""
        self._show.read(states, time)
        self._heat.read(self._show.temperatures())

    def step(self, heard: Heard) -> Permit:
        self._body.read(heard.body, heard.time)
        self._heat.read(self._body.temperatures())
        self.drivers.tick()
        self.supervisor.hear_drivers(self.drivers.summary)
        self.supervisor.observe(self._signs(heard))
        return self.permit

    def _signs(self, heard: Heard) -> Signs:
        policy, battery, heat, time = heard.policy, self.battery, self._heat, heard.time
        orientation = tuple(heard.orientation or ())
        vital = {Source.IMU: heard.orientation, Source.POLICY: policy}
        return Signs(
            silent=heard.silent | {source for source, said in vital.items() if said is None},
            tilt=angle_between(upward(orientation), self._torso_up) if orientation else 0.0,
            height=1.0 if heard.height is None else heard.height / self._standing_height,
            time=time,
            asked_to_walk=heard.asked_to_walk,
            skill=policy.skill if policy else "",
            gait=policy.gait if policy else "",
            remark=policy.remark if policy else "",
            blocked=bool(policy and policy.blocked),
            walking=bool(policy and policy.walking),
            rested=bool(policy and policy.rested),
            armed=bool(policy and policy.armed),
            lifted=bool(policy and policy.lifted),
            bad_pose=policy.unready if policy else "",
            failure=policy.failure if policy else "",
            can_rise=bool(policy and policy.can_rise),
            cannot_rise=policy.cannot_rise if policy else "",
            rise_unfit=policy.rise_unfit if policy else "",
            risen=bool(policy and policy.risen),
            unfit=heard.unfit,
            overheated=heat.overheated,
            drained=battery.drained(time) if battery else "",
            exhausted=heat.critical or bool(battery and battery.critical(time)),
            cautions=tuple(filter(None, [heat.caution, battery.caution(time) if battery else ""])),
            imu_trouble=heard.imu_trouble,
        )
