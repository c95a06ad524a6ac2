"""Polynomial maps from animation coordinates to actuator angles, and the file that keeps them."""

from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import Field

from olaf_core import Array
from olaf_core.documents import Document, Section, read_document, write_document
from olaf_core.errors import OlafError
from olaf_show.mechanisms import SHOW_FILE, Linkage
from olaf_show.schema import MAX_DEGREE

MAPS_FILE = "show_maps.yaml"

_HEADING = """Written by `olaf show fit`. A motor's angle is the sum of c × swing^i × joint^j
over its terms [i, j, c]."""

Power = Annotated[int, Field(ge=0, le=MAX_DEGREE)]
Coefficient = Annotated[float, Field(ge=-1e12, le=1e12)]


class Map(Section):
    fingerprint: str  # of the linkage that it was fitted to
    terms: Annotated[tuple[tuple[Power, Power, Coefficient], ...], Field(min_length=1)]


class MapsFile(Document):
    maps: dict[str, Map]  # by joint


class Maps:
    """Every linkage's map, evaluated at once."""

    def __init__(self, linkages: Sequence[Linkage], maps: dict[str, Map]) -> None:
        self._driven = np.array([linkage.joint for linkage in linkages], dtype=int)
        self._leads = np.array([linkage.lead for linkage in linkages], dtype=int)
        self._powers = np.arange(MAX_DEGREE + 1)
        self._coefficients = np.zeros((len(linkages), MAX_DEGREE + 1, MAX_DEGREE + 1))
        for table, linkage in zip(self._coefficients, linkages, strict=True):
            for i, j, coefficient in maps[linkage.name].terms:
                table[i, j] += coefficient

    def actuators(self, joints: Array) -> Array:
        """From and to [robots, show functions] rad."""
        powers, angles = joints[..., None] ** self._powers, joints.copy()
        angles[:, self._driven] = np.einsum(
            "lij,nli,nlj->nl", self._coefficients, powers[:, self._leads], powers[:, self._driven]
        )
        return angles


def load_maps(folder: Path, linkages: Sequence[Linkage]) -> Maps:
    """Or raise an `OlafError` that names each linkage whose map is missing or stale."""
    path = folder / MAPS_FILE
    maps = read_document(path, MapsFile).maps if linkages and path.exists() else {}
    remedy = f"run: olaf show fit --character {folder}"
    if missing := [linkage.name for linkage in linkages if linkage.name not in maps]:
        raise OlafError(f"{path}: no map for {', '.join(missing)}; {remedy}")
    if stale := [x.name for x in linkages if maps[x.name].fingerprint != x.fingerprint]:
        raise OlafError(
            f"{path}: stale for {', '.join(stale)}, whose entry in {SHOW_FILE} or whose range has "
            f"changed since the fit; {remedy}"
        )
    return Maps(linkages, maps)


def save_maps(folder: Path, maps: dict[str, Map]) -> Path | None:
    """Returns where the old maps are kept."""
    return write_document(folder / MAPS_FILE, MapsFile(format=MapsFile.FORMAT, maps=maps), _HEADING)
