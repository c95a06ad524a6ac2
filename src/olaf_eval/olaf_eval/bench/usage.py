"""What processes use, from /proc."""

import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Usage:
    cpu: float  # s, of all its threads
    resident: float  # MB
    proportional: float  # MB, with each shared page divided among its users
    anonymous: float  # MB: the heap and the stacks, where a leak shows


def family(parent: int) -> dict[str, int]:
    """A run's processes, by the names of their nodes. The parent is the lifecycle manager."""
    helpers = [pid for _, pid in children(parent)]  # the fork server is the nodes' parent
    return {"lifecycle_manager": parent} | dict(node for pid in helpers for node in children(pid))


def children(parent: int) -> list[tuple[str, int]]:
    """Names and ids."""
    found = []
    for path in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):  # it has ended
            name, _, fields = path.read_text(errors="replace").partition("(")[2].rpartition(")")
            if int(fields.split()[1]) == parent:
                found.append((name, int(path.parent.name)))
    return found


def usage(pid: int) -> Usage:
    user, system = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    lines = Path(f"/proc/{pid}/smaps_rollup").read_text().splitlines()[1:]
    sizes = {name: int(kib) * 1024 / 1e6 for name, kib, *_ in map(str.split, lines)}
    cpu = (int(user) + int(system)) / os.sysconf("SC_CLK_TCK")
    return Usage(cpu, sizes["Rss:"], sizes["Pss:"], sizes["Anonymous:"])
