"""Figures against the bars that they must meet."""

import json
from dataclasses import dataclass
from typing import Any, Literal

from rich.console import Console
from rich.table import Table


@dataclass(frozen=True)
class Bar:
    relation: Literal["≤", "≥"]
    bound: float

    def met_by(self, value: float) -> bool:
        return value <= self.bound if self.relation == "≤" else value >= self.bound


def show(figures: dict[str, Any], bars: dict[str, Bar], as_json: bool) -> bool:
    """Print the figures, and return whether every bar is met."""
    missed = [name for name, bar in bars.items() if not bar.met_by(figures[name])]
    if as_json:
        print(json.dumps(figures | {"missed": missed}))
    else:
        table = Table("Figure", "Measured", "Bar", "")
        for name, bar in bars.items():
            verdict = "[red]missed" if name in missed else "[green]met"
            table.add_row(name, f"{figures[name]:.3g}", f"{bar.relation} {bar.bound:g}", verdict)
        Console().print(table)
    return not missed
