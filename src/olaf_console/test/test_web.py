"""Who may use the server. Every connection goes to 127.0.0.1; other names are only headers."""

import json
import socket
import time
from contextlib import closing
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from websockets import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from olaf_console import web
from olaf_console.access import is_own_request
from olaf_console.pages import Pages
from olaf_console.ports import SPARE_PORTS, free_port
from olaf_core.character import load_character
from olaf_core.errors import OlafError
from olaf_description import OLAF

CHARACTER = load_character(OLAF)


def serve(host="127.0.0.1", port=0, **options):
    pages = Pages()
    routes = pages.routes
    server = web.WebServer(host, port, "console", CHARACTER, {}, routes, pages.socket, **options)
    server.pages = pages
    return server


@pytest.fixture
def server():
    with serve() as server:
        yield server


def fetch(server, path, method="GET", **headers):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request(method, path, headers=headers)
        return connection.getresponse()


def open_socket(server, address, origin=None):
    line = socket.create_connection(("127.0.0.1", server.port))
    return connect(address, sock=line, origin=origin, proxy=None)


def refuses_socket(server, address, origin=None):
    with pytest.raises(InvalidStatus) as refusal:
        open_socket(server, address, origin)
    return refusal.value.response.status_code == 403


def test_a_busy_port_moves_to_a_free_one(server):
    with serve(port=server.port) as second:
        assert server.port < second.port <= server.port + SPARE_PORTS
        assert second.url == f"http://127.0.0.1:{second.port}"
    with pytest.raises(OlafError, match=f"{server.port} on 127.0.0.1 are all in use"):
        free_port("127.0.0.1", server.port, 0)


@pytest.mark.parametrize(
    ("host", "port", "message"),
    [("127.0.0.1", 70000, "port 70000"), ("", 0, "host: is empty"), ("a..b", 0, "host 'a..b'")],
)
def test_impossible_address_is_refused(host, port, message):
    with pytest.raises(OlafError, match=message):
        serve(host, port)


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
    monkeypatch.setattr(web, "is_loopback", lambda _: not beyond_loopback)
    with serve(secret=not beyond_loopback) as server:
        _, place, secret, *_ = urlsplit(server.url)
        assert len(secret) > 32
        for path in ("", "/", "?query", "/character", "/page/three.js"):
            assert fetch(server, secret + path).status == 200
        for path in ("/", "/character", "/page/app.css", "/voice/1", secret[:-1], f"/?{secret}"):
            assert fetch(server, path).status == 403
            assert refuses_socket(server, f"ws://{place}{path}")
        open_socket(server, f"ws://{place}{secret}", f"http://{place}").close()


def test_only_its_own_page_may_post_an_emergency_stop():
    with serve(secret=True) as server:
        path = f"{urlsplit(server.url).path}/estop"
        assert fetch(server, "/estop", "POST").status == 403
        assert fetch(server, path, "POST", Origin="http://127.0.0.1:1").status == 403
        assert fetch(server, path).status == 405 and server.pages.inbox.empty()
        assert fetch(server, path, "POST").status == 200
        assert server.pages.inbox.get()[1].command == "estop"


def test_only_its_own_page_may_connect(server):
    policy = fetch(server, "/").headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in policy and "default-src 'self'" in policy
    assert fetch(server, "/", Host="other.invalid").status == 403
    assert fetch(server, "/page/../web.py").status == 404
    assert refuses_socket(server, "ws://other.invalid", "http://other.invalid")
    assert refuses_socket(server, server.url.replace("http", "ws"), "http://other.invalid")
    assert refuses_socket(server, server.url.replace("http", "ws"), "http://127.0.0.1:1")
    assert server.pages.open == ()


@pytest.mark.parametrize(
    "wrong", ["{", '{"seen": NaN}', '{"seen": 1, "walk": [2, 0, 0]}', '{"seen": 1, "command": "x"}']
)
def test_a_socket_that_sends_nonsense_is_closed(server, wrong):
    with open_socket(server, server.url.replace("http", "ws"), server.url) as own:
        own.send(json.dumps({"seen": time.monotonic(), "command": "stop"}))
        own.send(wrong)
        with pytest.raises(ConnectionClosed, match="not a message"):
            own.recv(timeout=60)
    assert server.pages.inbox.get()[1].command == "stop" and server.pages.inbox.empty()
