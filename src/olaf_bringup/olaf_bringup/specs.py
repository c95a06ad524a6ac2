"""What a run consists of, as plain data that the launch files can read on the system's Python."""

from dataclasses import dataclass, field

from olaf_bringup.parts import BODY, PARTS

Parameters = dict[str, bool | int | float | str]


@dataclass(frozen=True)
class NodeSpec:
    package: str
    name: str  # of the node
    parameters: Parameters
    ends_run: bool = False  # when it exits, the rest are taken down
    program: str = ""  # the executable, where that is not named after the node
    source: str = "node"  # the package's module whose `main` this is
    priority: int = 0  # real-time; 0 is the ordinary scheduler

    @property
    def executable(self) -> str:
        return self.program or self.name

    @property
    def module(self) -> str:
        return f"{self.package}.{self.source}"


@dataclass(frozen=True)
class Graph:
    nodes: list[NodeSpec]  # in the order of activation
    namespace: str = "/"
    environment: dict[str, str] = field(default_factory=dict)
    rest_timeout: float = 0.0  # s that a first signal leaves him to sit down; 0 ends at once
    parts: tuple[str, ...] = PARTS  # of the robot, that these nodes are
    remappings: dict[str, str] = field(default_factory=dict)  # of topics, for every node
    notes: tuple[str, ...] = ()  # to log at the start

    @property
    def manager(self) -> str:
        """The name of its lifecycle manager, of which each computer has one."""
        return "lifecycle_manager" + ("" if BODY in self.parts else f"_{self.parts[0]}")


@dataclass(frozen=True)
class Program:
    """Another project's executable, which only a launch file starts."""

    package: str
    executable: str
    arguments: list[str] = field(default_factory=list)
    parameters: Parameters = field(default_factory=dict)
    parameter_files: list[str] = field(default_factory=list)
    remappings: dict[str, str] = field(default_factory=dict)
    vital: bool = False  # he needs it to sit down, so Ctrl-C must not end it
    our_python: bool = False  # it is a script that needs our dependencies
