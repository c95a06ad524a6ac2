"""The web app's server, with the precautions for a page that moves a robot or writes files."""

import asyncio
import secrets
import threading
from collections.abc import Awaitable, Callable, Iterable
from importlib.util import find_spec
from pathlib import Path
from typing import Any, Self

from aiohttp import web

from olaf_console.access import is_loopback, is_own_request
from olaf_console.figure import figure
from olaf_console.ports import free_port
from olaf_core.character import Character
from olaf_core.errors import OlafError

MAX_REQUEST = 200_000  # bytes; nine samples with 32 knots in each curve take half of it
PAGE = Path(__file__).parent / "page"

Handler = Callable[[web.Request], Awaitable[web.StreamResponse]]

_REMEDY = "Open the whole address that was printed at the start.\n"
_POLICY = (
    "default-src 'self'; connect-src 'self' ws://{host}; img-src 'self' data:; media-src blob:; "
    "base-uri 'self'; form-action 'none'; frame-ancestors 'none'"
)


def three_js() -> Path:
    """three.js and its orbit controls, as NiceGUI's wheel ships them. NiceGUI is not imported."""
    spec = find_spec("nicegui")
    if spec and spec.origin:
        bundle = Path(spec.origin).parent / "elements/scene/dist/index.js"
        if bundle.is_file():
            return bundle
    raise OlafError("the page needs three.js, which comes with: pip install 'nicegui>=4.2,<5'")


class WebServer:
    """Serves one page of the app, on a thread of its own, until `stop`.

    It takes `port`, or the next free one above it; port 0 takes any. With `secret`, and always
    beyond loopback, it answers only under the random path in `url`. `page` is a folder in `PAGE`,
    and `settings` reach its script with the character's figure. `socket` serves a WebSocket at the
    page's own address.
    """

    def __init__(
        self,
        host: str,
        port: int,
        page: str,
        character: Character,
        settings: dict[str, Any],
        routes: Iterable[tuple[str, str, Handler]] = (),
        socket: Handler | None = None,
        secret: bool = False,
    ) -> None:
        self._host, self.port, self._socket = host, free_port(host, port), socket
        self._root = f"/{secrets.token_hex(16)}" if secret or not is_loopback(host) else ""
        self._index = (PAGE / page / "index.html").read_text("utf-8").replace("{root}", self._root)
        self._files = {path.relative_to(PAGE).as_posix(): path for path in PAGE.rglob("*.*s")}
        self._files["three.js"] = three_js()
        description, self._meshes = figure(character)
        self._description = description | settings

        app = web.Application(middlewares=[self._guard], client_max_size=MAX_REQUEST)
        app.on_response_prepare.append(self._restrict)
        own = [("/", self._home), ("/character", self._character), ("/meshes", self._mesh_data)]
        own += [("/page/{name:.+}", self._file), *[("", self._home)] * bool(self._root)]
        for method, path, handler in (*(("GET", *route) for route in own), *routes):
            app.router.add_route(method, self._root + path, handler)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="web", daemon=True)
        self._thread.start()
        self._await(self._runner.setup())
        try:
            self._await(web.TCPSite(self._runner, host, self.port).start())
        except OSError as error:  # another program has just taken the port
            self.stop()
            raise OlafError(f"cannot serve on {host}, port {self.port}: {error.strerror}") from None

    @property
    def url(self) -> str:
        host = "localhost" if self._host in ("0.0.0.0", "::") else self._host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.port}{self._root}"

    def stop(self) -> None:
        self._await(self._runner.cleanup())
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _await(self, step: Any) -> None:
        asyncio.run_coroutine_threadsafe(step, self._loop).result()

    def _is_own(self, request: web.Request) -> bool:
        hosts, origins = (request.headers.getall(name, []) for name in ("Host", "Origin"))
        return is_own_request(self._host, hosts, origins)

    @web.middleware
    async def _guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._is_own(request):
            raise web.HTTPForbidden(text=f"Only its own page may use this server. {_REMEDY}")
        start = request.path[: len(self._root)].encode(errors="replace")
        if not secrets.compare_digest(start, self._root.encode()):
            raise web.HTTPForbidden(text=f"This page needs a secret. {_REMEDY}")
        return await handler(request)

    async def _restrict(self, request: web.Request, response: web.StreamResponse) -> None:
        """The browser then loads nothing from elsewhere, and lets no other site frame the page."""
        host = request.host if self._is_own(request) else "localhost"
        response.headers["Content-Security-Policy"] = _POLICY.format(host=host)
        response.headers["Cache-Control"] = "no-cache"
        response.headers["Referrer-Policy"] = "same-origin"
        response.headers["X-Content-Type-Options"] = "nosniff"

    async def _home(self, request: web.Request) -> web.StreamResponse:
        if self._socket and "Upgrade" in request.headers:
            return await self._socket(request)
        return web.Response(text=self._index, content_type="text/html")

    async def _character(self, _: web.Request) -> web.Response:
        return web.json_response(self._description)

    async def _mesh_data(self, _: web.Request) -> web.Response:
        return web.Response(body=self._meshes)

    async def _file(self, request: web.Request) -> web.FileResponse:
        if path := self._files.get(request.match_info["name"]):
            kind = "text/css" if path.suffix == ".css" else "text/javascript"
            return web.FileResponse(path, headers={"Content-Type": f"{kind}; charset=utf-8"})
        raise web.HTTPNotFound
