import socket
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
import viser
from websockets import InvalidStatus
from websockets.sync.client import connect

from olaf_console import server as module
from olaf_console.access import is_own_request
from olaf_console.server import Server
from olaf_core.errors import OlafError

PROTOCOL = f"viser-v{viser.__version__}"


@pytest.fixture
def server():
    server = Server("127.0.0.1", 0, "test")
    yield server
    server.stop()


def wait_for(condition):
    deadline = time.monotonic() + 30
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def open_socket(server, origin):
    address = server.url.replace("http", "ws")
    return connect(address, origin=origin, subprotocols=[PROTOCOL], proxy=None, max_queue=None)


def fetch(server, path, **headers):
    with closing(HTTPConnection("127.0.0.1", server.get_port())) as connection:
        connection.request("GET", path, headers=headers)
        return connection.getresponse()


def refuses_socket(server, address, origin=None):
    """The socket always goes to 127.0.0.1. The name in the address is only a header."""
    line = socket.create_connection(("127.0.0.1", server.get_port()))
    with pytest.raises(InvalidStatus) as refusal:
        connect(address, sock=line, origin=origin, subprotocols=[PROTOCOL], proxy=None)
    return refusal.value.response.status_code == 403


def test_busy_port_moves_to_a_free_one(server):
    second = Server("127.0.0.1", server.get_port(), "test")
    second.stop()
    assert server.get_port() < second.get_port() <= server.get_port() + module.SPARE_PORTS
    assert second.url == f"http://127.0.0.1:{second.get_port()}"


def test_no_free_port_is_refused(server, monkeypatch):
    monkeypatch.setattr(module, "SPARE_PORTS", 0)
    with pytest.raises(OlafError, match=f"{server.get_port()} on 127.0.0.1 are all in use"):
        Server("127.0.0.1", server.get_port(), "test")


@pytest.mark.parametrize(
    ("host", "port", "message"),
    [("127.0.0.1", 70000, "port 70000"), ("", 0, "host: is empty"), ("a..b", 0, "host 'a..b'")],
)
def test_impossible_address_is_refused(host, port, message):
    with pytest.raises(OlafError, match=message):
        Server(host, port, "test")


@pytest.mark.parametrize(
    ("served", "host", "admitted"),
    [
        ("127.0.0.1", "LOCALHOST:9000", True),
        ("127.0.0.1", "[::1]:8080", True),
        ("127.0.0.1", "192.0.2.7:8080", False),
        ("127.0.0.1", "127.0.0.1.other.invalid", False),
        ("127.0.0.1", "localhost:80@other.invalid", False),
        ("127.0.0.1", "", False),
        ("0.0.0.0", "192.0.2.7:8080", True),
        ("0.0.0.0", f"{socket.gethostname()}.local", True),
        ("0.0.0.0", "other.invalid:8080", False),
        ("robot.invalid", "robot.invalid:8080", True),
    ],
)
def test_a_host_must_be_an_address_or_a_name_of_this_server(served, host, admitted):
    assert is_own_request(served, [host], [f"http://{host}"]) == admitted
    assert not is_own_request(served, [host], ["null"])
    assert not is_own_request(served, [host, host], []) and not is_own_request(served, [], [])


@pytest.mark.parametrize("beyond_loopback", [False, True])
def test_a_secret_is_needed_for_the_page_and_the_socket(beyond_loopback, monkeypatch):
    monkeypatch.setattr(module, "is_loopback", lambda _: not beyond_loopback)
    server = Server("127.0.0.1", 0, "test", secret=not beyond_loopback)
    try:
        _, place, secret, *_ = urlsplit(server.url)
        assert len(secret) > 32 and fetch(server, f"{secret}?darkMode").status == 200
        for path in ("/", "/index.html", secret[:-1], f"/?{secret}"):
            assert fetch(server, path).status == 403
            assert refuses_socket(server, f"ws://{place}{path}")
        with open_socket(server, f"http://{place}") as own:
            assert own.recv(timeout=30)
    finally:
        server.stop()


def test_only_its_own_page_may_connect(server):
    page = fetch(server, "/")
    assert (
        page.status == 200 and "frame-ancestors 'none'" in page.headers["Content-Security-Policy"]
    )
    assert fetch(server, "/", Host="other.invalid").status == 403
    assert refuses_socket(server, "ws://other.invalid", "http://other.invalid")
    assert refuses_socket(server, server.url.replace("http", "ws"), "http://127.0.0.1:1")
    assert not server.attended
    with open_socket(server, server.url) as own:
        assert own.recv(timeout=30)
        wait_for(lambda: server.attended)
    wait_for(lambda: not server.attended)


def test_browser_that_goes_silent_no_longer_attends(server, monkeypatch):
    monkeypatch.setattr(module, "PING_TIMEOUT", 0.3)
    handshake = (
        "GET / HTTP/1.1\r\nHost: localhost\r\nUpgrade: websocket\r\nConnection: Upgrade\r\n"
        f"Sec-WebSocket-Key: {'A' * 22}==\r\nSec-WebSocket-Version: 13\r\n"
        f"Sec-WebSocket-Protocol: {PROTOCOL}\r\n\r\n"
    )
    with socket.create_connection(("127.0.0.1", server.get_port())) as silent:
        silent.sendall(handshake.encode())
        assert b" 101 " in silent.recv(100)
        wait_for(lambda: server._pings and not server.attended)
