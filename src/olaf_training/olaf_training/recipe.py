"""Training recipes: typed YAML files of named stages. docs/training.md describes the format."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from olaf_core.documents import Document, Section, read_document, validate
from olaf_core.errors import OlafError, unknown_name
from olaf_training.settings import Settings
from olaf_training.tasks import installed_tasks, task_named

SHIPPED = Path(__file__).parent / "recipes"

_OWN_FOLDERS = ("stages", "backups", "curves")  # of a training run

Name = Annotated[str, Field(pattern=r"^\w[\w-]*$", max_length=60)]
Weight = Annotated[float, Field(ge=0, le=1e6)]
Figure = Literal["falls_per_minute", "landing_energy", "excess_heating", "leg_error_deg"]


class Target(Section):
    """A figure that a reward's weight adapts to meet, between two bounds."""

    at_most: float = Field(gt=0)
    weight: str
    between: tuple[Annotated[Weight, Field(gt=0)], Weight]


class Stage(Section):
    """One run of one skill's policy."""

    name: Name
    skill: str
    starts_from: Name | None = None  # an earlier stage; by default nothing
    gait: Name | None = None
    focus: str = Field(default="", max_length=200)  # for `clip`: the one to practise most
    folder: Name | None = None  # within --out
    steps: float | None = Field(default=None, ge=1, le=1e12)
    time_share: float = Field(
        default=1.0, gt=0, le=1
    )  # of --minutes, at most, where there are no steps
    until: tuple[str, ...] = ()  # bars of the acceptance test; without steps, a pass ends it
    test_every: float = Field(default=2e5, ge=1)  # steps
    test_from_push: float = Field(default=0.2, ge=0)  # m/s
    tested_on: Literal["training", "sim"] = "training"  # whose variation of robots and floors
    robots: int = Field(default=512, ge=8, le=16_384)
    optimiser: Literal["adam", "soap"] = "adam"
    rewards: Literal["default", "paper"] = "default"
    weights: dict[str, Weight] = Field(default_factory=dict)
    targets: dict[Figure, Target] = Field(default_factory=dict)
    schedule: tuple[Settings, ...] = Field(default=(), max_length=100)

    @field_validator("schedule", mode="before")
    @classmethod
    def _carry_over(cls, points: Any) -> Any:
        """Each point keeps what the one before it set."""
        if not (isinstance(points, list) and all(isinstance(each, dict) for each in points)):
            return points
        return [
            {key: value for each in points[: end + 1] for key, value in each.items()}
            for end in range(len(points))
        ]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.skill not in installed_tasks():
            raise ValueError(unknown_name("skill", self.skill, installed_tasks()))
        task = task_named(self.skill)
        for name in (*self.weights, *(target.weight for target in self.targets.values())):
            if name not in task.terms:
                raise ValueError(unknown_name("reward", name, task.terms))
        for name in self.until:
            if name not in (bars := (*task.pass_mark, *task.further_bars)):
                raise ValueError(f"until: {unknown_name(f'bar of {self.skill}', name, bars)}")
        if self.folder in _OWN_FOLDERS:
            raise ValueError(f"folder: '{self.folder}' is taken by training's own files")
        for figure, target in self.targets.items():
            if target.between[0] > target.between[1]:
                raise ValueError(f"targets.{figure}.between must rise, found {target.between}")
        if (places := [each.at for each in self.schedule]) != sorted(set(places)):
            raise ValueError(f"each `at` of the schedule must exceed the last, found {places}")
        return self

    def same_as(self, other: "Stage") -> bool:
        """Options may change a stage's values. The quick and full recipes share some names."""
        return (self.name, bool(self.steps)) == (other.name, bool(other.steps))

    def first_weights(self, inherited: dict[str, float]) -> dict[str, float]:
        """Of every reward. One that adapts goes on from its `inherited` value, within bounds."""
        task = task_named(self.skill)
        preset = (task.paper_weights if self.rewards == "paper" else None) or task.weights
        weights = dict.fromkeys(task.terms, 0.0) | preset | self.weights
        for target in self.targets.values():
            low, high = target.between
            first = (self.weights | inherited).get(target.weight, low)
            weights[target.weight] = min(max(first, low), high)
        return weights

    def with_weights(self, weights: dict[str, float]) -> "Stage":
        """The same with these weights fixed, so that no target adapts them."""
        targets = {name: each for name, each in self.targets.items() if each.weight not in weights}
        return self.model_copy(update={"weights": self.weights | weights, "targets": targets})


class Recipe(Document):
    extends: str | None = None  # a shipped recipe, whose stages come first
    stages: tuple[Stage, ...] = Field(min_length=1, max_length=100)

    @model_validator(mode="before")
    @classmethod
    def _resolve(cls, data: Any) -> Any:
        """`like: STAGE` copies an earlier stage. Weights and targets merge, and null drops one."""
        if not (isinstance(data, dict) and isinstance(data.get("stages"), list)):
            return data
        with _as_value_error("extends: "):
            first = _shipped(data["extends"]).stages if data.get("extends") else ()
        known, stages = {s.name: s.model_dump(mode="json") for s in first}, []
        for number, given in enumerate(data["stages"], start=1):
            with _as_value_error(""):
                stage = _read_stage(given, number, known)
            known[stage.name] = stage.model_dump(mode="json")
            stages.append(stage)
        return data | {"stages": [*first, *stages]}

    @model_validator(mode="after")
    def _check(self) -> Self:
        names: list[str] = []
        for stage in self.stages:
            if stage.name in names:
                raise ValueError(f"two stages are named '{stage.name}'")
            if stage.starts_from and stage.starts_from not in names:
                problem = unknown_name("earlier stage", stage.starts_from, names)
                raise ValueError(f"starts_from of '{stage.name}': {problem}")
            names.append(stage.name)
        return self

    def stage(self, name: str) -> Stage:
        for stage in self.stages:
            if stage.name == name:
                return stage
        raise OlafError(unknown_name("stage", name, [stage.name for stage in self.stages]))


def load_recipe(name: str) -> Recipe:
    """A shipped recipe by its name, or a file by its path."""
    is_name = name == Path(name).stem and not Path(name).is_file()
    return _shipped(name) if is_name else read_document(Path(name), Recipe)


def _shipped(name: object) -> Recipe:
    files = {path.stem: path for path in sorted(SHIPPED.glob("*.yaml"))}
    if str(name) not in files:
        raise OlafError(unknown_name("recipe", str(name), files))
    return read_document(files[str(name)], Recipe)


@contextmanager
def _as_value_error(place: str) -> Iterator[None]:
    """So that the reader puts the file's name before the message."""
    try:
        yield
    except OlafError as error:
        raise ValueError(f"{place}{error}") from None


def _read_stage(given: Any, number: int, known: dict[str, dict[str, Any]]) -> Stage:
    keys = given if isinstance(given, dict) else {}
    place = f"stage '{keys['name']}'" if "name" in keys else f"stage {number}"
    if "like" in keys:
        if (like := str(keys["like"])) not in known:
            raise OlafError(f"{place}: like: {unknown_name('earlier stage', like, known)}")
        given = _merged(known[like], keys, place)
    return validate(given, Stage, place)


def _merged(base: dict[str, Any], stage: dict[str, Any], place: str) -> dict[str, Any]:
    """A weight that the stage sets is no longer adapted by a target that it only copies."""
    merged = base | {key: value for key, value in stage.items() if key != "like"}
    fixed = stage["weights"] if isinstance(stage.get("weights"), dict) else {}
    copied = {name: each for name, each in base["targets"].items() if each["weight"] not in fixed}
    for key, kept in (("weights", base["weights"]), ("targets", copied)):
        if isinstance(own := stage.get(key, {}), dict):
            for name in own:
                if own[name] is None and name not in base[key]:
                    problem = unknown_name("entry to drop", name, base[key])
                    raise OlafError(f"{place}: {key}: {problem}")
            merged[key] = {name: each for name, each in (kept | own).items() if each is not None}
    return merged
