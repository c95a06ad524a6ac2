"""Expanding a xacro, with no ROS workspace."""

import re
from collections.abc import Mapping
from contextlib import chdir
from pathlib import Path

from olaf_core.errors import OlafError


def is_template(text: str) -> bool:
    return bool(re.search(r"<xacro:|=\s*[\"'][^\"'<>]*\$\{", text))


def expand(text: str, path: Path, arguments: Mapping[str, str]) -> str:
    """`$(find NAME)` finds the package that holds `path`, one beside it, or a sourced one."""
    from xacrodoc import XacroDoc, packages  # which takes a while to load

    folder = path.resolve().parent
    packages.reset()
    if own := next((p for p in (folder, *folder.parents) if (p / "package.xml").is_file()), None):
        packages.look_in([str(manifest.parent) for manifest in own.parent.glob("*/package.xml")])
    packages.walk_up_from(path)
    try:
        with chdir(folder):  # where it seeks includes
            document = XacroDoc.from_string(text, dict(arguments), resolve_packages=False)
    except Exception as error:  # a template's expressions can raise anything
        cause = " ".join(str(error).split()) or type(error).__name__
        raise OlafError(
            f"its xacro does not expand: {cause}. Give its arguments with --arg NAME=VALUE, and put"
            " the packages that it names beside its own"
        ) from None
    return str(document.dom.documentElement.toxml())
