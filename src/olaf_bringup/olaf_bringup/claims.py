"""What only one run on a computer may have: a part of a robot, and `/clock`.

Discovery is too slow to tell, so a claim is a socket's name, freed however the run ends.
"""

import os
import socket
from dataclasses import replace

from olaf_bringup.specs import Graph

OWN_CLOCK = "sim/clock"

_held: list[socket.socket] = []  # until the process ends


def claim(name: str) -> socket.socket | None:
    """The lock, or None if another process has it."""
    lock = socket.socket(socket.AF_UNIX)
    try:
        lock.bind(f"\0olaf-{name}")
    except OSError:
        lock.close()
        return None
    return lock


def claim_clock(graph: Graph) -> Graph:
    """A second simulation leaves `/clock` to the first: between two, time would jump to and fro."""
    if not any(node.package == "olaf_sim" for node in graph.nodes):
        return graph
    if lock := claim(f"{os.environ.get('ROS_DOMAIN_ID') or 0}-clock"):
        _held.append(lock)
        return graph
    topic = f"{graph.namespace.rstrip('/')}/{OWN_CLOCK}"
    return replace(
        graph,
        remappings=graph.remappings | {"/clock": topic},
        notes=(*graph.notes, f"another simulation has /clock, so this one's time is on {topic}"),
    )
