"""How a film is taken: which stretch of time, from what camera, and how finely."""

from dataclasses import dataclass
from typing import Annotated

import tyro

from olaf_core.errors import OlafError


@dataclass(frozen=True, kw_only=True)
class Shot:
    """The options that every command with a film shares."""

    start: Annotated[float, tyro.conf.arg(metavar="SECONDS")] = 0.0
    """Begin the film at this time."""
    end: Annotated[float | None, tyro.conf.arg(metavar="SECONDS")] = None
    """End the film at this time."""
    draft: bool = False
    """Film quickly: smaller, with fewer frames and coarser shapes."""
    stage: bool = False
    """Film from a fixed camera that takes in everywhere he goes, not one that follows him."""

    @property
    def given(self) -> list[str]:
        """The options that differ from their defaults, as they are typed."""
        return [f"--{name}" for name, usual in vars(Shot()).items() if getattr(self, name) != usual]

    def span(self, length: float) -> tuple[float, float]:
        """The start and end in s, within something that lasts `length` s."""
        if not 0 <= self.start < length:
            raise OlafError(f"--start {self.start:g}: must be from 0 to its end at {length:g} s")
        if self.end is not None and not self.end > self.start:
            raise OlafError(f"--end {self.end:g}: must be after the start at {self.start:g} s")
        return self.start, length if self.end is None else min(self.end, length)


WHOLE = Shot()
