"""The keys of `character.yaml`."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    model_validator,
)

from olaf_core.documents import Document, Section
from olaf_core.elastic import Elastic
from olaf_core.skates import Skates

MAX_DELAY = 0.1  # s
MAX_GAIN = 10.0
MAX_RATIO = 100.0


def _ordered(bounds: tuple[float, float]) -> tuple[float, float]:
    if bounds[0] > bounds[1]:
        raise ValueError(f"a range is [lowest, highest], found {list(bounds)}")
    return bounds


def _around_zero(bounds: tuple[float, float]) -> tuple[float, float]:
    if not bounds[0] <= 0 <= bounds[1]:
        raise ValueError(f"a command range must include 0, found {list(bounds)}")
    return bounds


Range = Annotated[tuple[float, float], AfterValidator(_ordered)]
CommandRange = Annotated[Range, AfterValidator(_around_zero)]
Delay = Annotated[float, Field(ge=0, le=MAX_DELAY)]
Gain = Annotated[float, Field(gt=0, le=MAX_GAIN)]
DampingGain = Annotated[float, Field(ge=0, le=MAX_GAIN)]
# Deleting the last item of a YAML list leaves its key with no value.
Sentences = Annotated[tuple[str, ...] | None, BeforeValidator(lambda items: items or ())]


class Actuator(Section):
    """A type of actuator, seen from the joint."""

    peak_torque: PositiveFloat  # N·m
    corner_speed: PositiveFloat  # rad/s, where torque starts to fall
    top_speed: PositiveFloat  # rad/s, where it reaches zero
    static_friction: NonNegativeFloat  # N·m
    viscous_friction: NonNegativeFloat  # N·m·s/rad
    backlash: Range  # rad
    armature: PositiveFloat  # kg·m²
    # How a real one falls short of what it is told. What it is told stays the joint's kp and kd.
    delay: Delay = 0.0  # s, its own, on top of the bus's
    gain: Gain = 1.0  # the share of kp that it delivers
    damping_gain: DampingGain = 1.0  # the share of kd
    elastic: Elastic | None = None  # a spring in series; the values above are then the motor's

    @model_validator(mode="after")
    def _corner_below_top(self) -> Self:
        if self.corner_speed >= self.top_speed:
            raise ValueError("corner_speed must be below top_speed")
        return self

    @property
    def felt_friction(self) -> tuple[float, float]:
        """The static and viscous friction that reach the joint, for a controller to make up for."""
        share = self.elastic.force_loop.friction_share if self.elastic else 1.0
        return share * self.static_friction, share * self.viscous_friction


class Measured(Section):
    """Where one joint's actuator differs from its type."""

    delay: Delay | None = None
    gain: Gain | None = None
    damping_gain: DampingGain | None = None
    static_friction: NonNegativeFloat | None = None
    viscous_friction: NonNegativeFloat | None = None
    backlash: Range | None = None
    armature: PositiveFloat | None = None


class Thermal(Section):
    """How an actuator heats where it is mounted, and its three limits."""

    cooling: PositiveFloat  # 1/s, the paper's α
    heating: PositiveFloat  # °C/s per (N·m)², the paper's β
    ambient: float  # °C
    hold_below: float  # °C
    rest_at: float  # °C
    cut_off: float  # °C, the drive's own
    friction: NonNegativeFloat = 0.0  # °C/s per rad/s
    housing_share: Annotated[float, Field(ge=0, lt=1)] = 0.0  # of the rise that the housing reaches
    housing_time: PositiveFloat | None = None  # s, that it takes to follow

    @model_validator(mode="after")
    def _limits_rise(self) -> Self:
        if not self.ambient < self.hold_below < self.rest_at < self.cut_off:
            raise ValueError("ambient, hold_below, rest_at and cut_off must rise in that order")
        return self

    @model_validator(mode="after")
    def _housing_is_whole(self) -> Self:
        if self.housing_share and self.housing_time is None:
            raise ValueError("housing_share needs housing_time")
        return self


class Joint(Section):
    actuator: str  # a key of `actuators`
    thermal: str  # a key of `thermal`
    kp: PositiveFloat  # N·m/rad
    kd: PositiveFloat  # N·m·s/rad
    max_torque: PositiveFloat  # N·m, enforced by the gate
    max_speed: PositiveFloat  # rad/s, of the target, enforced by the gate
    home: float = 0.0  # rad; for a leg it also tells inverse kinematics which way the knee bends
    servo: str | None = None  # a name in the catalogue of servos, which `olaf wire` follows
    # Turns of the actuator's shaft for one of the joint. All other values are at the joint.
    ratio: Annotated[float, Field(ge=1 / MAX_RATIO, le=MAX_RATIO)] = 1.0


class Leg(Section):
    joints: Annotated[tuple[str, ...], Field(min_length=5, max_length=6)]  # from hip to foot
    sole: str  # a box geom, whose bottom face meets the floor


class Legs(Section):
    left: Leg
    right: Leg


class Velocities(Section):
    forward: CommandRange  # m/s
    left: CommandRange  # m/s
    turn: CommandRange  # rad/s


class Postures(Section):
    roll: CommandRange  # rad
    pitch: CommandRange  # rad
    yaw: CommandRange  # rad
    height: CommandRange  # m, from the standing height


class Stance(Section):
    height: PositiveFloat  # m, of the torso's origin above the floor
    width: PositiveFloat  # m, between the centres of the soles


class Commands(Section):
    velocity: Velocities
    torso: Postures
    neck: dict[str, CommandRange] = Field(default_factory=dict)  # rad, by joint name


class Foam(Section):
    """A hollow of foam, which pushes a site back once it is `clearance` from the `centre`."""

    centre: str  # a site, usually on the torso
    clearance: PositiveFloat  # m
    stiffness: NonNegativeFloat  # N/m
    damping: NonNegativeFloat = 0.0  # N·s/m, of rubbing, which acts within the clearance too


class Fabric(Section):
    """Cloth across a joint, which pulls it back once its slack is taken up."""

    slack: Range  # rad
    stiffness: NonNegativeFloat  # N·m/rad
    damping: NonNegativeFloat = 0.0  # N·m·s/rad, which acts within the slack too


class Costume(Section):
    """What resists the legs and the neck. Its weight belongs in the model's masses."""

    foam: dict[str, Foam] = Field(default_factory=dict)  # by the site that presses into it
    fabric: dict[str, Fabric] = Field(default_factory=dict)  # by joint

    def __len__(self) -> int:
        return len(self.foam) + len(self.fabric)


class CharacterFile(Document):
    name: str
    placeholders: Sentences = None  # what an import guessed; read them with `placeholders_of`
    model: str  # MJCF file, relative to the folder
    gait: str  # gait file, relative to the folder
    # What a walk's set points make up for: the weight alone, or inertia and friction too.
    feedforward: Literal["weight", "dynamics"] = "weight"
    imu: str  # a site on the torso
    gaze: str | None = None  # a site on the head, looking along its x axis
    legs: Legs
    neck: tuple[str, ...] = ()  # joints, from torso to head
    show: tuple[str, ...] = ()  # joints that no policy drives
    passive: tuple[str, ...] = ()  # joints with no actuator, which move as the model says
    skates: Skates | None = None
    stance: Stance
    commands: Commands
    actuators: dict[str, Actuator]
    thermal: dict[str, Thermal]
    joints: dict[str, Joint]
    measured: dict[str, Measured] = Field(default_factory=dict)  # by joint
    costume: Costume = Costume()

    def actuator_of(self, joint: str) -> Actuator:
        """Its type, with whatever was measured at this joint."""
        own = self.measured.get(joint, Measured()).model_dump(exclude_none=True)
        return self.actuators[self.joints[joint].actuator].model_copy(update=own)
