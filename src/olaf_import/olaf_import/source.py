"""A model file of either kind, read into a tree."""

import re
from collections.abc import Mapping
from pathlib import Path
from xml.etree import ElementTree

from olaf_core.errors import OlafError
from olaf_core.files import read_text
from olaf_import.from_mjcf import read_mjcf
from olaf_import.from_urdf import read_urdf
from olaf_import.notes import Notes
from olaf_import.templates import expand, is_template
from olaf_import.tree import Tree

MAX_BYTES = 10_000_000


def read_source(path: Path, notes: Notes, arguments: Mapping[str, str] | None = None) -> Tree:
    """The contents decide the kind, whatever the file is called. `arguments` are a xacro's."""
    # The text is decoded already, so a declared encoding would mislead the parser.
    text = re.sub(r"^\s*<\?xml[^>]*\?>", "", read_text(path, MAX_BYTES))
    try:
        bare = _without_comments(text)
        if "<!ENTITY" in bare:
            raise OlafError("declares XML entities; write their values out")
        if is_template(bare):
            text = bare = _without_comments(expand(bare, path, arguments or {}))
            if len(text) > MAX_BYTES:
                raise OlafError(f"expands to more than the limit of {MAX_BYTES:,} bytes")
        if re.search(r"<mujoco[\s/>]", bare) and not re.search(r"<robot[\s>]", bare):
            return read_mjcf(path, text, notes)  # MuJoCo takes XML that a strict parser would not
        root = _parse(bare)
        if root.tag != "robot":
            raise OlafError(f"is <{root.tag}>, but a URDF is <robot> and an MJCF is <mujoco>")
        return read_urdf(root, path.parent, notes)
    except OlafError as error:
        raise OlafError(f"{path}: {error}") from None


def _without_comments(text: str) -> str:
    """Lines keep their numbers. Exporters' comments hold `--`, which XML forbids."""
    return re.sub(r"<!--.*?(-->|\Z)", lambda m: "\n" * m[0].count("\n"), text, flags=re.DOTALL)


def _parse(text: str) -> ElementTree.Element:
    # Extensions such as <sensor:camera> often come with no namespace declared.
    text = re.sub(r"(</?\w+):(?=\w)", r"\1_", re.sub(r"\sxmlns=\"[^\"]*\"", "", text))
    try:
        return ElementTree.fromstring(text)
    except ElementTree.ParseError as error:
        raise OlafError(f"is not readable as URDF or MJCF: {error}") from None
