"""`olaf gait`."""

import signal
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated

import tyro

from olaf_console.gait_editor.drafts import default_drafts
from olaf_console.gait_editor.server import EditorServer
from olaf_core.character import load_character
from olaf_core.files import is_installed
from olaf_description import OLAF

DRAFT_PERIOD = 0.5  # s; not with each edit, since it waits for the disk


@dataclass(frozen=True)
class GaitEditOptions:
    """Edit a gait in the browser, on this computer. Ctrl-C ends it, and keeps unsaved edits."""

    character: Annotated[
        Path, tyro.conf.arg(metavar="DIR", help_behavior_hint="(default: Olaf)")
    ] = OLAF
    """The character's folder."""
    gait: Annotated[str, tyro.conf.arg(metavar="NAME", help_behavior_hint="(default: its own)")] = (
        ""
    )
    """One of the character's gaits. To make a new one, open any and use Save as."""
    port: int = 8090
    """The page's port, or the next free one; 0 takes any."""


def main(argv: list[str]) -> int:
    options = tyro.extras.subcommand_cli_from_dict(
        {"edit": GaitEditOptions}, prog="olaf gait", args=argv or ["--help"]
    )
    character = load_character(options.character.absolute())
    character = character.with_gait(options.gait) if options.gait else character
    with EditorServer(character, options.port, default_drafts()) as server:
        editor = server.editor
        if is_installed(editor.first.path):
            print("This is the installed Olaf, so saving needs a copy of him.", file=sys.stderr)
        with suppress(KeyboardInterrupt):
            for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
                signal.signal(number, signal.default_int_handler)
            print(f"Editing {editor.first.path} at {server.url}", flush=True)
            while True:
                time.sleep(DRAFT_PERIOD)
                editor.keep_drafts()
        if editor.keep_drafts() and (names := ", ".join(editor.unsaved)):
            print(f"Unsaved edits of {names} will be back next time.", file=sys.stderr)
    return 0
