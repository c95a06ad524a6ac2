"""`animation.yaml`: which show functions are eyes, lids and jaw, and how he idles."""

from typing import Annotated, Any, Self

from pydantic import Field, field_validator, model_validator

from olaf_animation.channels import Channels
from olaf_animation.check import playable
from olaf_animation.clip import Clip
from olaf_animation.clip_file import Motion
from olaf_animation.roles import FACE
from olaf_core.character import Character
from olaf_core.documents import Document, Section, read_document
from olaf_core.errors import OlafError, unknown_name
from olaf_core.schema import Range

FACE_FILE = "animation.yaml"

_SHORTEST_PAUSE = 0.2  # s


class _Recurring(Section):
    every: Range  # s, from which each pause is drawn

    @model_validator(mode="after")
    def _pauses(self) -> Self:
        if self.every[0] < _SHORTEST_PAUSE:
            raise ValueError(f"every: a pause is {_SHORTEST_PAUSE} s or more")
        return self


class Eyes(_Recurring):
    joints: Annotated[tuple[str, ...], Field(min_length=1)]  # the model says which way each turns
    every: Range = (0.6, 2.5)
    saccade: Annotated[float, Field(ge=0, le=1)] = 0.07  # rad, the size of an idle glance


class Lids(_Recurring):
    closed: dict[str, float]  # rad, by joint
    every: Range = (2.0, 6.0)


class JawRole(Section):
    joint: str
    open: float  # rad, at the loudest; it is shut at its home
    lead: Annotated[float, Field(ge=0, le=0.5)] | None = None  # s; by default its drive's delay


class FaceFile(Document):
    eyes: Eyes | None = None
    lids: Lids | None = None
    jaw: JawRole | None = None
    background: Motion | None = None  # it loops
    # s; in a turn, he looks where he will be facing that much later.
    turn_lead: Annotated[float, Field(ge=0, le=2)] = 0.5
    # For each role, the show functions that play it, and how far each goes for one unit of it.
    roles: dict[str, dict[str, Annotated[float, Field(ge=-1e6, le=1e6)]]] = Field(
        default_factory=dict
    )

    @field_validator("roles", mode="before")
    @classmethod
    def _known_roles(cls, roles: Any) -> Any:
        if not isinstance(roles, dict):
            return {} if roles is None else roles
        for role in roles:
            if str(role).lower() not in FACE:
                raise ValueError(unknown_name("role", role, FACE))
        return {r.lower(): {to: 1} if isinstance(to, str) else to for r, to in roles.items()}


class FaceRoles:
    """The roles, checked against the character. Without the file he has none."""

    def __init__(self, character: Character, channels: Channels) -> None:
        self._path = path = character.folder / FACE_FILE
        file = read_document(path, FaceFile) if path.exists() else FaceFile(format=1)
        self.channels, self.eyes, self.lids, self.jaw = channels, file.eyes, file.lids, file.jaw
        for name in file.eyes.joints if file.eyes else ():
            self._check("eyes.joints", name, among=channels.show)  # the model must give its axis
        self.roles, self.turn_lead = file.roles, file.turn_lead
        for role, gains in file.roles.items():
            for name in gains:
                self._check(f"roles.{role}", name)
        for name, angle in file.lids.closed.items() if file.lids else ():
            self._check("lids.closed", name, angle)
        if file.jaw:
            self._check("jaw", file.jaw.joint, file.jaw.open)
        self.background = None
        if file.background:
            clip = Clip("background", file.background.keyframes())
            self.background = playable(clip, channels, f"{path}: background")

    def _check(
        self, place: str, name: str, angle: float | None = None, among: slice | None = None
    ) -> None:
        channels = self.channels
        joints = channels.names[among or channels.face]
        if name.lower() not in map(str.lower, joints):
            raise OlafError(f"{self._path}: {place}: {unknown_name('show function', name, joints)}")
        lower, upper = channels.lower[channels.index(name)], channels.upper[channels.index(name)]
        if angle is not None and not lower <= angle <= upper:
            raise OlafError(
                f"{self._path}: {place}: {angle:g} is beyond {name}'s range [{lower:g}, {upper:g}]"
            )
