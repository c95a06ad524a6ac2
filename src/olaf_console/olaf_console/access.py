"""Which requests a page that moves a robot, or writes files, may answer.

Any site that the user visits can send requests to this computer, and can point a name of its own
here (DNS rebinding). The browser then gives that site in `Origin`, or that name in `Host`.
"""

import re
import socket
from collections.abc import Sequence
from ipaddress import ip_address

_AUTHORITY = re.compile(r"(?:\[([0-9a-f:.]+)\]|([a-z0-9_.-]+))(?::[0-9]{1,5})?")


def is_loopback(host: str) -> bool:
    """Whether a name or address means this computer to every resolver."""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def is_own_request(served: str, hosts: Sequence[str], origins: Sequence[str]) -> bool:
    """Judge a request by its `Host` and `Origin` headers, for a server that listens on `served`.

    The port in `Host` is free, since a tunnel or a container may change it.
    """
    if len(hosts) != 1 or not (match := _AUTHORITY.fullmatch(hosts[0].lower())):
        return False
    if any(origin.lower() != f"http://{match[0]}" for origin in origins):
        return False
    name = match[1] or match[2]
    if is_loopback(name) or is_loopback(served):
        return is_loopback(name)
    computer = socket.gethostname().lower()
    return _is_address(name) or name in (served.lower(), computer, f"{computer}.local")


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
