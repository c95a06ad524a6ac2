"""Finding a port for a page."""

import errno
import socket

from olaf_core.errors import OlafError

SPARE_PORTS = 20


def free_port(host: str, first: int, spare: int = SPARE_PORTS) -> int:
    """`first`, or the next free one above it. Port 0 takes any."""
    if not 0 <= first <= 65535:
        raise OlafError(f"port {first}: must be from 0 to 65535")
    if not host:
        raise OlafError("host: is empty; use 127.0.0.1, or 0.0.0.0 for every network")
    last = min(first + spare, 65535)
    for port in range(first, last + 1):
        try:
            family, *_, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
                probe.bind(address)
                return int(probe.getsockname()[1])
        except (OSError, UnicodeError) as error:
            if getattr(error, "errno", None) != errno.EADDRINUSE:
                reason = getattr(error, "strerror", "not a host name")
                raise OlafError(f"cannot serve on host '{host}', port {port}: {reason}") from None
    raise OlafError(f"ports {first} to {last} on {host} are all in use; choose another port")
