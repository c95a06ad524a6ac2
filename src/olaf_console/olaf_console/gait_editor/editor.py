"""The editor's state, and its answers to the page. Kept here, it survives a reload."""

import secrets
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from olaf_console.gait_editor import saving
from olaf_console.gait_editor.findings import Finding, sweep
from olaf_console.gait_editor.gait_file import GaitFile
from olaf_console.gait_editor.history import History
from olaf_console.gait_editor.preview import curves, described, preview
from olaf_console.stage import Puppet
from olaf_core.character import Character
from olaf_core.documents import Section, validate
from olaf_core.errors import OlafError, unknown_name
from olaf_motion.standing import neutral_pose
from olaf_motion.style import Style
from olaf_policy.gaits import gait_names

LARGEST = 100.0  # of any value in a gait, in s, m or rad
LONGEST_NAME = 60  # of a sample

Reply = dict[str, Any]


class Request(Section):
    revision: str = ""  # of the gait that the page showed
    velocity: tuple[float, float, float] = (0, 0, 0)  # to preview
    sample: str = ""  # whose curves to draw
    samples: list[tuple[str, dict[str, Any]]] = Field(default_factory=list)  # after an edit
    gesture: Annotated[str, Field(max_length=100)] = ""
    name: str = ""  # of the gait to open or save
    accepted: list[str] = Field(default_factory=list)  # the concerns about saving


class Editor:
    file: GaitFile
    _kept: Style  # what the next run would find
    _revision: str  # changes with the gait, so that a page which is behind cannot overwrite it
    _notice: str

    def __init__(self, character: Character, drafts: Path) -> None:
        self._drafts = drafts
        self._character, self._puppet = character, Puppet(character, character.model)
        self._lock = threading.Lock()
        self._swept: tuple[Style, list[Finding]] | None = None
        self._warned = False
        self._begin(GaitFile(character, self._drafts))
        self._actions: dict[str, Callable[[Request], Reply | None]] = {
            "view": lambda _: None,
            "edit": self._edit,
            "undo": lambda _: self._history.undo(),
            "redo": lambda _: self._history.redo(),
            "open": self._open,
            "save": self._save,
        }
        neutral_pose(character)  # a character that cannot even stand is refused at the start

    @property
    def style(self) -> Style:
        return self._history.style

    @property
    def unsaved(self) -> bool:
        return self.style != self.file.style

    def answer(self, action: str, body: object) -> Reply:
        """Raises for a malformed request. A refused one is answered with its `error`."""
        request = validate(body, Request, "request")
        if action == "sweep":
            return self._sweep()
        if action not in self._actions:
            raise OlafError(unknown_name("action", action, [*self._actions, "sweep"]))
        with self._lock:
            before = self.style
            self._notice = self._notice if action == "view" else ""
            try:
                if action != "view" and request.revision != self._revision:
                    raise OlafError("The gait was changed in another tab, and is now shown here")
                reply = self._actions[action](request) or {}
            except OlafError as error:
                reply = {"error": str(error)}
            if self.style is not before:
                self._revision = secrets.token_hex(8)
            return self._view(request) | reply

    def keep_draft(self) -> bool:
        """Put unsaved edits where the next run finds them. Returns whether they are there."""
        with self._lock:
            try:
                self._keep_draft()
            except OlafError as error:
                if not self._warned:
                    print(f"olaf: unsaved edits are only in memory: {error}", file=sys.stderr)
                self._warned = True
            return self._kept is self.style

    def _keep_draft(self) -> None:
        if self._kept is not self.style:
            self.file.keep_draft(self.style)
            self._kept = self.style

    def _begin(self, file: GaitFile) -> None:
        self._check(file.style, str(file.path))
        history, notice = History(file.style), ""
        try:
            if (draft := file.draft()) and draft != file.style:
                self._check(draft, str(file.draft_path))
                history.change(draft)
                notice = "Unsaved edits from last time are back. Undo drops them."
        except OlafError as error:
            notice = f"Unsaved edits from last time could not be read. {error}"
        self.file, self._history, self._kept = file, history, history.style
        self._revision = secrets.token_hex(8)
        self._notice = notice
        self._source: Path | None = None  # the policy to fine-tune

    def _edit(self, request: Request) -> None:
        names = [name.lower() for name, _ in request.samples]
        if len(set(names)) < len(names):
            raise OlafError("Not changed: two samples have the same name")
        style = validate({"format": 1, "samples": dict(request.samples)}, Style, "Not changed")
        self._check(style, "Not changed")
        self._history.change(style, request.gesture)

    def _check(self, style: Style, source: str) -> None:
        for name, sample in style.samples.items():
            if not (0 < len(name) <= LONGEST_NAME and name.isprintable()):
                raise OlafError(f"{source}: a sample's name has 1 to {LONGEST_NAME} characters")
            for joint in sample.neck.keys() - self._character.neck.names:
                problem = unknown_name("neck joint", joint, self._character.neck.names)
                raise OlafError(f"{source}: samples.{name}.neck: {problem}")
            for key, value in sample.model_dump().items():
                values = np.hstack([0, *value.values()] if isinstance(value, dict) else [value])
                if np.abs(values).max() > LARGEST:
                    raise OlafError(f"{source}: samples.{name}.{key}: beyond ±{LARGEST:g}")

    def _open(self, request: Request) -> None:
        self._keep_draft()
        self._begin(GaitFile(self._character.with_gait(request.name), self._drafts))

    def _save(self, request: Request) -> Reply:
        file, style = self.file, self.style
        name = request.name.strip().removesuffix(".yaml")
        path, notes = file.path_for(name), []
        self._source = self._source or saving.starting_policy(file)  # before the file changes
        if path != file.path or self.unsaved or file.changed_on_disk or not path.exists():
            concerns = saving.concerns(file, name, style, self._findings(style, lambda: True) or [])
            if set(concerns) - set(request.accepted):
                return {"concerns": concerns}
            if backup := file.write(style, name):
                notes.append(f"What it held before is in {backup}.")
            file.keep_draft(file.style)
            character = file.character if path == file.path else file.character.with_gait(name)
            self.file, self._kept = GaitFile(character, self._drafts), style
            self._revision = secrets.token_hex(8)
        sentence, commands = saving.next_steps(self.file, self._source)
        return {"saved": " ".join([f"Saved {path}.", *notes, sentence]), "commands": commands}

    def _sweep(self) -> Reply:
        """It takes ten previews' time, so it holds no lock and gives way to an edit."""
        with self._lock:
            style, revision = self.style, self._revision
        found = self._findings(style, lambda: self.style is style)
        return {"revision": revision, "findings": None if found is None else described(found)}

    def _findings(self, style: Style, wanted: Callable[[], bool]) -> list[Finding] | None:
        if (swept := self._swept) and swept[0] == style:
            return swept[1]
        if (found := sweep(self._character, style, wanted)) is not None:
            self._swept = (style, found)
        return found

    def _view(self, request: Request) -> Reply:
        character, samples = self._character, self.style.samples
        name = request.sample if request.sample in samples else next(iter(samples))
        velocity = np.clip(request.velocity, *character.commands.velocity.T)
        return {
            "revision": self._revision,
            "gait": self.file.name,
            "gaits": sorted({*gait_names(character), self.file.name}),
            "unsaved": self.unsaved,
            "canUndo": self._history.can_undo,
            "canRedo": self._history.can_redo,
            "notice": self._notice,
            "samples": [(key, sample.model_dump()) for key, sample in samples.items()],
            "sample": name,
            "curves": curves(character, samples[name]),
            "preview": preview(character, self._puppet, self.style, velocity),
        }
