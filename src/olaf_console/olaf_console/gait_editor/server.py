"""The editor's part of the web app. Since the page writes files, it serves this computer only."""

import asyncio
import gc
import json
from http import HTTPStatus
from pathlib import Path
from typing import Any

import numpy as np
from aiohttp import web

from olaf_animation import roles
from olaf_console.gait_editor.editor import Editor
from olaf_console.gait_editor.wording import DEGREES, FIELDS, FieldDisplay, show_parts
from olaf_console.web import MAX_REQUEST, WebServer
from olaf_core import TICK
from olaf_core.character import Character
from olaf_core.errors import OlafError
from olaf_motion.phase import EVENTS
from olaf_motion.style import KNOT_GAP, MAX_SAMPLES, SHOW

HOST = "127.0.0.1"

_JSON = "application/json"


class EditorServer(WebServer):
    """Serves on `port`, or on the next free one above it. Port 0 takes any."""

    def __init__(self, character: Character, port: int, drafts: Path) -> None:
        self.editor = Editor(character, drafts)
        routes = [("POST", "/{action}", self._answer)]
        super().__init__(HOST, port, "editor", character, _settings(character), routes)
        gc.freeze()  # a full collection would stall a preview to look through all that was imported

    def stop(self) -> None:
        super().stop()
        self.editor.close()

    async def _answer(self, request: web.Request) -> web.Response:
        if request.content_type != _JSON:
            return _refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"a request must be {_JSON}")
        if (request.content_length or 0) > MAX_REQUEST:
            limit = f"a request has at most {MAX_REQUEST} bytes"
            return _refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit)
        try:
            body = json.loads(await request.read())
        except (ValueError, RecursionError):
            return _refuse(HTTPStatus.BAD_REQUEST, "the request is not JSON")
        try:
            reply = await asyncio.to_thread(self.editor.answer, request.match_info["action"], body)
        except OlafError as error:
            folder = self.editor.first.path.parent
            return _refuse(HTTPStatus.BAD_REQUEST, str(error).replace(f"{folder}/", ""))
        return web.json_response(reply)


def _refuse(status: HTTPStatus, reason: str) -> web.Response:
    return web.json_response({"error": reason}, status=status)


def _settings(character: Character) -> dict[str, Any]:
    """`mirrors` has the sign with which the second step repeats each curve of the first.

    It is 0 for one that does not repeat. `partners` has, for an arm's curve, the other arm's.
    """
    data, neck = character.zero_pose(), character.neck.names
    mirrors = {"pelvis_height": 1, "pelvis_roll": -1, "pelvis_pitch": 1, "pelvis_yaw": -1}
    # In the mirror image of a step, a nod stays as it is, while a turn or a tilt changes sign.
    mirrors |= {f"neck.{n}": 1 if np.abs(data.joint(n).xaxis).argmax() == 1 else -1 for n in neck}
    fields = FIELDS | {
        f"neck.{n}": FieldDisplay(n.replace("_", " ").capitalize(), *DEGREES) for n in neck
    }
    parts = show_parts(character)
    for name in sorted(parts.names, key=lambda name: name not in roles.ARMS):
        role = name in roles.FACE
        in_rad = role or parts.channels.units[parts.channels.index(name)] == "rad"
        label = name.replace("_", " ").capitalize()
        fields[SHOW + name] = FieldDisplay(label, *DEGREES) if in_rad else FieldDisplay(label)
        mirrors[SHOW + name] = (
            -1 if name in roles.EYES[1:] else int(role and name not in roles.ARMS)
        )
    arms = zip(roles.ARMS, roles.ARMS[2:] + roles.ARMS[:2], strict=True)
    return {
        "partners": {SHOW + arm: SHOW + other for arm, other in arms if other in parts.names},
        "fields": {key: field._asdict() for key, field in fields.items()},
        "mirrors": mirrors,
        "stanceWidth": character.file.stance.width,
        "maxSamples": MAX_SAMPLES,
        "keyGap": KNOT_GAP,
        "eventPhases": EVENTS.tolist(),
        "tick": TICK,
    }
