"""The editor's web server. Since the page writes files, it serves this computer only."""

import json
import sys
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

from olaf_console.access import is_own_request
from olaf_console.gait_editor.editor import Editor
from olaf_console.gait_editor.figure import figure
from olaf_console.ports import free_port
from olaf_core.character import Character
from olaf_core.errors import OlafError

HOST = "127.0.0.1"
MAX_REQUEST = 200_000  # bytes; nine samples with 32 knots in each curve take a quarter of it

_PAGE = Path(__file__).parent / "page"
_JSON = "application/json"
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}


class EditorServer(ThreadingHTTPServer):
    """Serves on `port`, or on the next free one above it. Port 0 takes any."""

    def __init__(self, character: Character, port: int, drafts: Path) -> None:
        port = free_port(HOST, port)
        self.editor = Editor(character, drafts)
        description, meshes = figure(character)
        self.files = {
            f"/{path.name}": (f"{_TYPES[path.suffix]}; charset=utf-8", path.read_bytes())
            for path in _PAGE.iterdir()
            if path.suffix in _TYPES
        }
        self.files |= {
            "/": self.files["/index.html"],
            "/character": (_JSON, json.dumps(description).encode()),
            "/meshes": ("application/octet-stream", meshes),
        }
        super().__init__((HOST, port), _Handler)

    @property
    def url(self) -> str:
        return f"http://{HOST}:{self.server_port}"

    def service_actions(self) -> None:
        """Twice a second, and not with each edit, since it waits for the disk."""
        self.editor.keep_draft()

    def handle_error(self, request: Any, client_address: Any) -> None:
        if not isinstance(sys.exception(), ConnectionError):  # a tab that was closed
            super().handle_error(request, client_address)


class _Handler(BaseHTTPRequestHandler):
    server: EditorServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True  # or a reply waits 40 ms behind its headers
    timeout = 60  # s

    def do_GET(self) -> None:
        if not self._admitted():
            return
        if found := self.server.files.get(self.path.partition("?")[0]):
            self._send(HTTPStatus.OK, *found)
        else:
            self._refuse(HTTPStatus.NOT_FOUND, "no such page")

    def do_POST(self) -> None:
        if not self._admitted():
            return
        length = self.headers.get("Content-Length", "")
        if self.headers.get_content_type() != _JSON:
            self._refuse(HTTPStatus.UNSUPPORTED_MEDIA_TYPE, f"a request must be {_JSON}")
        elif not (length.isdecimal() and len(length) < 10 and int(length) <= MAX_REQUEST):
            limit = f"a request must give its length, of at most {MAX_REQUEST} bytes"
            self._refuse(HTTPStatus.REQUEST_ENTITY_TOO_LARGE, limit)
        else:
            self._answer(self.rfile.read(int(length)))

    def log_message(self, format: str, *args: Any) -> None:
        """A drag makes twenty requests a second."""

    def _answer(self, data: bytes) -> None:
        try:
            body = json.loads(data)
        except (ValueError, RecursionError):
            self._refuse(HTTPStatus.BAD_REQUEST, "the request is not JSON")
            return
        try:
            reply = self.server.editor.answer(self.path.removeprefix("/"), body)
        except OlafError as error:
            self._refuse(HTTPStatus.BAD_REQUEST, str(error))
        else:
            self._send(HTTPStatus.OK, _JSON, json.dumps(reply, separators=(",", ":")).encode())

    def _admitted(self) -> bool:
        hosts, origins = (self.headers.get_all(name, []) for name in ("Host", "Origin"))
        if is_own_request(HOST, hosts, origins):
            return True
        self._refuse(HTTPStatus.FORBIDDEN, "only this server's own page may use it")
        return False

    def _refuse(self, status: HTTPStatus, reason: str) -> None:
        self.close_connection = True  # the request's body may be unread
        self._send(status, _JSON, json.dumps({"error": reason}).encode())

    def _send(self, status: HTTPStatus, kind: str, data: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.send_header("Cache-Control", "no-store")
        self.send_header("X-Content-Type-Options", "nosniff")
        self.send_header(
            "Content-Security-Policy", "default-src 'self'; img-src data:; frame-ancestors 'none'"
        )
        self.end_headers()
        self.wfile.write(data)
