"""The editor's answers to its pages. Each request names its gait, so each tab keeps to its own."""

import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field

from olaf_console.gait_editor import saving
from olaf_console.gait_editor.drafts import Drafts
from olaf_console.gait_editor.findings import GaitFinding, sweep
from olaf_console.gait_editor.gait_file import GaitFile
from olaf_console.gait_editor.open_gait import OpenGait
from olaf_console.gait_editor.physics import try_gait
from olaf_console.gait_editor.preview import curves, described, poses, preview
from olaf_console.gait_editor.wording import style_of
from olaf_core.character import Character
from olaf_core.documents import Section, validate
from olaf_core.errors import OlafError, unknown_name
from olaf_core.files import is_installed, replace_file
from olaf_motion.standing import neutral_pose
from olaf_motion.style import Style, style_path
from olaf_policy.gaits import gait_names

Reply = dict[str, Any]

_READING = ("view", "train", "watch", "sweep", "physics")  # actions that change nothing


class Request(Section):
    gait: str = ""  # by default, the one that the editor was started with
    run: str = ""  # of the editor that last answered the page
    revision: str = ""  # of the gait that the page showed
    velocity: tuple[float, float, float] = (0, 0, 0)  # to preview
    sample: str = ""  # whose curves to draw
    samples: list[tuple[str, dict[str, Any]]] = Field(default_factory=list)  # after an edit
    gesture: Annotated[str, Field(max_length=100)] = ""
    name: str = ""  # of the gait to save, or of a draft
    accepted: list[str] = Field(default_factory=list)  # the keys of the concerns about saving


class Editor:
    def __init__(self, character: Character, drafts: Path) -> None:
        neutral_pose(character)  # a character that cannot even stand is refused at the start
        self._character, self._drafts = character, Drafts(drafts)
        self._lock = threading.Lock()
        self._swept: tuple[Style, list[GaitFinding]] | None = None
        self._ghost: tuple[object, Any] = None, None  # what it is of, and its poses
        self._draft_problem = ""
        self._gaits: dict[str, OpenGait] = {}
        self.first = self._open(character).file
        self._actions: dict[str, Callable[[OpenGait, Request], Reply | None]] = {
            "view": lambda *_: None,
            "train": lambda gait, _: {"steps": saving.training_steps(gait)},
            "edit": lambda gait, r: gait.edit(style_of(character, r.samples), r.gesture),
            "undo": lambda gait, _: gait.history.undo(),
            "redo": lambda gait, _: gait.history.redo(),
            "revert": lambda gait, _: gait.revert(),
            "restore": lambda gait, r: gait.restore(self._draft(gait, r.name)),
            "discard": lambda gait, r: self._drafts.drop(self._draft(gait, r.name)),
            "save": self._save,
        }

    @property
    def unsaved(self) -> list[str]:
        return [name for name, gait in self._gaits.items() if gait.unsaved]

    def answer(self, action: str, body: object) -> Reply:
        """Raises for a malformed request. A refused one is answered with its `error`."""
        request = validate(body, Request, "request")
        if action not in (known := dict.fromkeys([*self._actions, *_READING])):
            raise OlafError(unknown_name("action", action, known))
        with self._lock:
            name = request.gait or self.first.name
            gait = self._gaits.get(name) or self._open(self._character.with_gait(name))
            gait.refresh()
            if action == "watch":
                return self._summary(gait)
            if action not in ("sweep", "physics"):
                reply = self._attempt(action, gait, request)
                return self._view(self._gaits[reply.get("gait", name)], request) | reply
            style, revision = gait.style, gait.revision
        if action == "physics":  # it takes seconds, so it holds no lock either
            return {"revision": revision} | self._try(style, request)
        # It takes ten previews' time, so it holds no lock and gives way to an edit.
        found = self._findings(style, lambda: gait.style is style)
        return {"revision": revision, "findings": None if found is None else described(found)}

    def keep_drafts(self) -> bool:
        """Put unsaved edits where the next run finds them. Returns whether they are there."""
        with self._lock:
            try:
                for gait in self._gaits.values():
                    gait.keep_draft()
                self._draft_problem = ""
            except OlafError as error:
                if not self._draft_problem:
                    print(f"olaf: unsaved edits are only in memory: {error}", file=sys.stderr)
                self._draft_problem = f"Unsaved edits are only in memory: {error}"
            return not self._draft_problem

    def close(self) -> None:
        """Leave the drafts to the next editor."""
        self.keep_drafts()
        self._drafts.close()

    def _open(self, character: Character) -> OpenGait:
        gait = OpenGait(GaitFile(character), self._drafts)
        self._gaits[gait.file.name] = gait
        try:
            if draft := self._drafts.newest(gait.file.path):
                gait.restore(draft)
        except OlafError as error:
            gait.notice = f"Unsaved edits from last time could not be read. {error}"
        return gait

    def _attempt(self, action: str, gait: OpenGait, request: Request) -> Reply:
        if action not in _READING:
            if request.revision != gait.revision:
                return {"error": f"Not done: {self._why_behind(gait, request)}"}
            gait.notice = ""
        try:
            return self._actions[action](gait, request) or {}
        except OlafError as error:
            return {"error": str(error).replace(f"{self._character.folder}/", "")}

    def _why_behind(self, gait: OpenGait, request: Request) -> str:
        if request.run != self._drafts.run:
            return "the editor was restarted, and this is the gait as it has it."
        return gait.notice or "another tab has changed this gait, which is now shown here too."

    def _draft(self, gait: OpenGait, name: str) -> Path:
        for draft in self._drafts.left(gait.file.path):
            if draft.name == name:
                return draft
        raise OlafError("Another editor has taken those edits")

    def _save(self, gait: OpenGait, request: Request) -> Reply:
        name = request.name.strip().removesuffix(".yaml")
        path, style, notes = gait.file.path_for(name), gait.style, []
        if path == gait.file.path and not (gait.unsaved or gait.behind):
            return {"saved": "There is nothing new to save."}
        if is_installed(path):
            return {"steps": saving.copying_steps(gait, name, self._drafts.folder / "copies")}
        concerns = saving.concerns(gait, name, self._findings(style, lambda: True) or [])
        if concerns.keys() - set(request.accepted):
            return {"concerns": concerns}
        gait.source = gait.source or saving.starting_policy(gait)  # before the file changes
        replaced = self._gaits.get(name) if path != gait.file.path else None
        if replaced:
            replaced.set_aside()
        if backup := replace_file(path, gait.file.contents(style, name)):
            notes.append(f"What it held before is in {backup.parent.name}/{backup.name}.")
        if path != gait.file.path:
            old, gait = gait, OpenGait(GaitFile(self._character.with_gait(name)), self._drafts)
            gait.carry_on_from(old)
            self._gaits[name] = gait
            if old.unsaved and old.file.version.style:
                old.revert(f"The edits of {old.file.name} were saved as {name}.")
                old.keep_draft()
        gait.saved()
        saved = " ".join([f"Saved {path.name}.", *notes])
        return {"gait": name, "saved": saved}

    def _try(self, style: Style, request: Request) -> Reply:
        character = self._character
        velocity = np.clip(request.velocity, *character.commands.velocity.T)
        try:
            return {"take": try_gait(character, style, velocity)}
        except OlafError as error:
            return {"error": str(error).removeprefix(f"{style_path(character)}: ")}

    def _findings(self, style: Style, wanted: Callable[[], bool]) -> list[GaitFinding] | None:
        if (swept := self._swept) and swept[0] == style:
            return swept[1]
        if (found := sweep(self._character, style, wanted)) is not None:
            self._swept = (style, found)
        return found

    def _summary(self, gait: OpenGait) -> Reply:
        file = gait.file
        return {
            "run": self._drafts.run,
            "revision": gait.revision,
            "version": file.version.digest,
            "gait": file.name,
            "gaits": sorted({*gait_names(self._character), file.name}),
            "unsaved": gait.unsaved,
            "behind": gait.behind,
            "unreadable": file.version.problem,
            "canUndo": gait.history.can_undo,
            "canRedo": gait.history.can_redo,
            "notice": gait.notice,
            "draftProblem": self._draft_problem,
            "drafts": [(draft.name, time) for draft, time in self._drafts.left(file.path).items()],
        }

    def _view(self, gait: OpenGait, request: Request) -> Reply:
        character, samples = self._character, gait.style.samples
        name = request.sample if request.sample in samples else next(iter(samples))
        velocity = np.clip(request.velocity, *character.commands.velocity.T)
        saved = gait.file.version.style if gait.unsaved else None
        if saved and self._ghost[0] != (subject := (saved, velocity.tolist())):
            self._ghost = subject, poses(character, saved, velocity)
        was = saved.samples.get(name) if saved else None
        return self._summary(gait) | {
            "samples": [(key, sample.model_dump()) for key, sample in samples.items()],
            "sample": name,
            "curves": curves(character, samples[name]),
            "savedCurves": was and curves(character, was),
            "preview": preview(character, gait.style, velocity),
            "ghost": saved and self._ghost[1],
        }
