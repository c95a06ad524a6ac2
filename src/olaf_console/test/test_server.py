import socket
import time

import pytest
import viser
from websockets import ConnectionClosed
from websockets.sync.client import connect

from olaf_console import server as module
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


def test_only_its_own_page_may_connect(server):
    with open_socket(server, "http://127.0.0.1:1") as other, pytest.raises(ConnectionClosed) as end:
        other.recv(timeout=30)
    assert end.value.rcvd.code == 1008 and not server.attended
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
        assert server._websock_server._live_connections
