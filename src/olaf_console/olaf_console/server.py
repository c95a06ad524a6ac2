"""The web server: viser's, with the precautions that a page which moves a robot needs."""

import asyncio
import io
from contextlib import redirect_stdout, suppress
from urllib.parse import urlsplit

import viser
from viser.infra import WebsockClientConnection
from websockets import CloseCode, ConnectionClosed
from websockets.asyncio.server import ServerConnection

from olaf_console.ports import SPARE_PORTS, free_port

PING_PERIOD = 0.5  # s
PING_TIMEOUT = 2.0  # s; TCP alone would take most of a minute to notice a lost link


class Server(viser.ViserServer):
    """Serves on `port`, or on the next free one above it. Port 0 takes any."""

    def __init__(self, host: str, port: int, label: str) -> None:
        port = free_port(host, port, SPARE_PORTS)  # viser waits for ever on one that it cannot bind
        with redirect_stdout(io.StringIO()):  # viser's banner; the caller announces `url`
            super().__init__(host, port, label, verbose=False)
        self._answering: set[int] = set()
        self._pings: set[asyncio.Task[None]] = set()
        self._websock_server.on_client_connect(self._admit)
        self.gui.configure_theme(show_logo=False, show_share_button=False, control_width="large")

    @property
    def url(self) -> str:
        host = self.get_host()
        host = "localhost" if host in ("0.0.0.0", "::") else host
        return f"http://{f'[{host}]' if ':' in host else host}:{self.get_port()}"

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

    async def _admit(self, client: WebsockClientConnection) -> None:
        # viser has no public way to the socket or to its headers.
        connection = self._websock_server._live_connections[client.client_id]
        assert connection.request is not None
        origin, host = (connection.request.headers.get(key) for key in ("Origin", "Host"))
        # Browsers let any site open a socket to localhost, but they do say which site it is.
        if origin is None or urlsplit(origin).netloc == host:
            task = asyncio.create_task(self._ping(connection, client.client_id))
            self._pings.add(task)
            task.add_done_callback(self._pings.discard)
            return
        await connection.close(CloseCode.POLICY_VIOLATION, "only this server's page may connect")
        with suppress(ConnectionClosed):
            async for _ in connection:
                pass  # or viser would act on what was sent before the close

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
