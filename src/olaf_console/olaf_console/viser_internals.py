"""All that the console needs of viser beyond its public interface."""

from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any
from unittest.mock import patch

import viser
import websockets.asyncio.server
from websockets import Request, Response
from websockets.asyncio.server import ServerConnection

Handler = Callable[[ServerConnection, Request], Response | None]


@contextmanager
def requests_through(
    guard: Callable[[Handler, ServerConnection, Request], Response | None],
) -> Iterator[None]:
    """A server that is made in this context gives each request, page or socket, to `guard`.

    The guard's first argument is viser's own handler, which it calls for a request that it admits.
    """
    serve = websockets.asyncio.server.serve

    def guarded(*arguments: Any, process_request: Handler, **options: Any) -> Any:
        return serve(*arguments, process_request=partial(guard, process_request), **options)

    with patch.object(websockets.asyncio.server, "serve", side_effect=guarded) as replacement:
        yield
    if not replacement.called:
        raise RuntimeError(f"viser {viser.__version__} starts its server in an unknown way")


def on_socket(
    server: viser.ViserServer, callback: Callable[[int, ServerConnection], Awaitable[None]]
) -> None:
    """Await `callback` with the client id and the socket of each browser that connects."""
    inner = server._websock_server

    async def connected(client: Any) -> None:
        await callback(client.client_id, inner._live_connections[client.client_id])

    inner.on_client_connect(connected)
