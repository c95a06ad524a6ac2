"""The web server: viser's, with the precautions that a page which moves a robot needs."""

import asyncio
import io
import secrets
from contextlib import redirect_stdout, suppress
from http import HTTPStatus

import viser
from websockets import ConnectionClosed, Request, Response
from websockets.asyncio.server import ServerConnection

from olaf_console.access import is_loopback, is_own_request
from olaf_console.ports import SPARE_PORTS, free_port
from olaf_console.viser_internals import Handler, on_socket, requests_through

PING_PERIOD = 0.5  # s
PING_TIMEOUT = 2.0  # s; TCP alone would take most of a minute to notice a lost link

_REMEDY = "Open the whole address that the robot printed when it started.\n"


class Server(viser.ViserServer):
    """Serves on `port`, or on the next free one above it. Port 0 takes any.

    With `secret`, and always beyond loopback, it answers only under the random path in `url`.
    """

    def __init__(self, host: str, port: int, label: str, secret: bool = False) -> None:
        port = free_port(host, port, SPARE_PORTS)  # viser waits for ever on one that it cannot bind
        self._served = host
        self._root = f"/{secrets.token_hex(16)}" if secret or not is_loopback(host) else ""
        self._answering: set[int] = set()
        self._pings: set[asyncio.Task[None]] = set()
        # viser prints a banner; the caller announces `url`.
        with requests_through(self._guard), redirect_stdout(io.StringIO()):
            super().__init__(host, port, label, verbose=False)
        on_socket(self, self._attend)
        self.gui.configure_theme(show_logo=False, show_share_button=False, control_width="large")

    @property
    def url(self) -> str:
        host = self.get_host()
        host = "localhost" if host in ("0.0.0.0", "::") else host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.get_port()}{self._root}"

    @property
    def attended(self) -> bool:
        """Whether any browser is connected and still answers."""
        return bool(self._answering)

    def answers(self, browser: int) -> bool:
        """The same for one browser, by viser's client id."""
        return browser in self._answering

    def stop(self) -> None:
        with redirect_stdout(io.StringIO()):  # standard output is kept for reports
            super().stop()

    def request_share_url(self, verbose: bool = True) -> None:
        """Never: viser's tunnel would put the controls on the internet."""

    def _guard(
        self, handle: Handler, connection: ServerConnection, request: Request
    ) -> Response | None:
        hosts, origins = map(request.headers.get_all, ("Host", "Origin"))
        if not is_own_request(self._served, hosts, origins):
            return connection.respond(HTTPStatus.FORBIDDEN, f"This is not its address. {_REMEDY}")
        start, rest = request.path[: len(self._root)], request.path[len(self._root) :]
        if not secrets.compare_digest(start.encode(errors="replace"), self._root.encode()):
            return connection.respond(HTTPStatus.FORBIDDEN, f"This page needs a secret. {_REMEDY}")
        if response := handle(connection, Request(rest, request.headers)):
            # No site may frame the buttons. Nor may a link's `?websocket=` join the page to
            # another server, which viser would allow to run scripts in it.
            response.headers["Content-Security-Policy"] = (
                f"frame-ancestors 'none'; connect-src 'self' ws://{hosts[0]} blob: data:"
            )
        return response

    async def _attend(self, browser: int, connection: ServerConnection) -> None:
        task = asyncio.create_task(self._ping(connection, browser))
        self._pings.add(task)
        task.add_done_callback(self._pings.discard)

    async def _ping(self, connection: ServerConnection, browser: int) -> None:
        self._answering.add(browser)
        closed = asyncio.ensure_future(connection.wait_closed())
        with suppress(ConnectionClosed):
            while not closed.done():
                try:
                    async with asyncio.timeout(PING_TIMEOUT):
                        await (await connection.ping())
                    self._answering.add(browser)
                except TimeoutError:
                    self._answering.discard(browser)
                await asyncio.wait([closed], timeout=PING_PERIOD)
        self._answering.discard(browser)
