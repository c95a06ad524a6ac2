"""The options of a simulation."""

import math
import re
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import ConfigDict, TypeAdapter, ValidationError

from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF
from olaf_policy.policy import load_policies
from olaf_show.controller import ShowController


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
    namespace: str = ""
    """The ROS namespace of every node."""
    host: str = "127.0.0.1"
    """The address that the browser view listens on."""
    port: int = 8080
    """The port of the browser view, or the next free one; 0 takes any."""
    discovery: Literal["localhost", "subnet"] = "localhost"
    """Who can reach the topics."""

    @classmethod
    def launch_arguments(cls) -> dict[str, tuple[str, str]]:
        """Each option's default, as text, and its description."""
        described = TypeAdapter(cls).json_schema()["properties"]
        return {
            name: ("" if default is None else str(default), described[name]["description"])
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
        character = load_character(self.character)
        load_policies(character, self.policies)
        ShowController(character)
