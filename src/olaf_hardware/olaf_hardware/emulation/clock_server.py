"""The owner of emulated time. It moves only while every client waits, so load cannot be seen."""

import mmap
import os
import select
import socket
import struct
import time
from collections.abc import Sequence
from pathlib import Path

from olaf_hardware.clock import SECOND
from olaf_hardware.emulation.stepped_clock import (
    ANSWER,
    MAX_DESCRIPTORS,
    REQUEST,
    SHARED_SIZE,
    TIME_SUFFIX,
)

START = SECOND  # ns; not zero, which a stamp that nobody has set reads
TIMEOUT = 5.0  # s of real time
MAX_BACKLOG = SECOND // 4  # ns of lost time that is made up
MAX_LEAD = SECOND // 1000  # ns ahead of real time; shorter sleeps would cost more than they last
_LOOK_AFTER = 0.05  # s of real time, between looks at a client that is slow to come back


class _Client:
    def __init__(self, connection: socket.socket) -> None:
        self.connection = connection
        timeout = struct.pack("ll", 0, round(_LOOK_AFTER * 1e6))
        connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVTIMEO, timeout)
        self.pid = connection.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED)
        self.serial = 0
        self.until: int | None = None  # None unless it waits
        self.readable: list[int] = []  # our copies of its descriptors, while it waits
        self.paused_until = 0  # ns before which nothing wakes it; zero if it is not paused

    @property
    def stopped(self) -> bool:
        """By a signal."""
        try:
            return Path(f"/proc/{self.pid}/stat").read_bytes().rpartition(b") ")[2][:1] == b"T"
        except OSError:
            return False

    def end_wait(self) -> None:
        for descriptor in self.readable:
            os.close(descriptor)
        self.until, self.readable = None, []


class ClockServer:
    """A `Clock` for the emulator. Time passes, for it and its clients, only inside its `wait`.

    A client that dies is dropped. One that a signal has stopped, or that has not come back to wait
    after `patience` seconds of real time, is left behind until it does.
    """

    def __init__(self, address: str, patience: float = TIMEOUT, fast: bool = False) -> None:
        self.address = address
        self.fast = fast  # do not keep to real time, once there is a client
        self.left_behind = 0  # times that a client was
        self._patience = patience
        self._clients: dict[int, _Client] = {}
        self._running: list[_Client] = []
        self._now = START
        self._origin = time.monotonic_ns() - START  # the steady time of our zero
        with Path(address + TIME_SUFFIX).open("w+b") as file:
            file.write(struct.pack("qqq", START, 0, 0))
            file.flush()
            self._shared = memoryview(mmap.mmap(file.fileno(), SHARED_SIZE)).cast("q")
        self._listener = socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET)
        self._listener.bind(address)
        self._listener.listen(64)

    @property
    def clients(self) -> int:
        return len(self._clients)

    def now(self) -> int:
        return self._now

    def pause(self, until: int, pid: int | None = None) -> None:
        """Let time pass without waking that process's clients, or any client, before `until`."""
        self._shared[1] = max(self._shared[1], until)
        for client in self._clients.values():
            if pid in (None, client.pid):
                client.paused_until = max(client.paused_until, until)

    def wait(self, until: int, readable: Sequence[int] = ()) -> list[int]:
        """Serve the clients up to that time. Those that are due just then run in the next call."""
        clients, listener = self._clients, self._listener.fileno()
        while True:
            while self._running:
                self._hear(self._running.pop())
            watched, soonest = [listener, *readable, *clients], until
            for client in clients.values():
                if client.paused_until:
                    soonest = min(soonest, client.paused_until)
                elif client.until is not None:
                    watched += client.readable
                    soonest = min(soonest, client.until)
            # Unlike epoll, select first flushes what is on its way through a pseudo-terminal.
            if ready := select.select(watched, (), (), self._lead(soonest))[0]:
                if ours := [descriptor for descriptor in ready if descriptor in readable]:
                    return ours
                self._serve(ready)
                continue
            self._shared[0] = self._now = now = max(self._now, soonest)
            if now >= until:
                return []
            for client in list(clients.values()):
                if client.paused_until:
                    if client.paused_until <= now:  # the next round sees what it has to read
                        client.paused_until = 0
                elif client.until is not None and client.until <= now:
                    self._wake(client, 0)

    def announce_end(self) -> None:
        """Tell the clients that the ports and the clock are about to go, and that it is meant."""
        self._shared[2] = 1

    def close(self) -> None:
        self._listener.close()
        for client in list(self._clients.values()):
            self._drop(client)
        for path in (self.address, self.address + TIME_SUFFIX):
            Path(path).unlink(missing_ok=True)

    def _lead(self, moment: int) -> float:
        """Seconds until real time reaches a moment of ours."""
        real = time.monotonic_ns()
        if self.fast and self._clients:
            self._origin = real - moment
        self._origin = max(self._origin, real - self._now - MAX_BACKLOG)
        lead = self._origin + moment - real
        return lead / SECOND if lead > MAX_LEAD else 0.0

    def _serve(self, ready: list[int]) -> None:
        if self._listener.fileno() in ready:
            connection = self._listener.accept()[0]
            self._clients[connection.fileno()] = client = _Client(connection)
            self._running.append(client)
            return
        for descriptor, client in list(self._clients.items()):
            if descriptor in ready:  # it has died, come back, or had its wait broken off
                self._running.append(client)
            elif bits := sum(1 << at for at, each in enumerate(client.readable) if each in ready):
                self._wake(client, bits)

    def _hear(self, client: _Client) -> None:
        """Block until it waits."""
        client.end_wait()
        request, waited = None, 0.0
        while request is None:
            try:
                request, client.readable, *_ = socket.recv_fds(
                    client.connection, REQUEST.size, MAX_DESCRIPTORS
                )
            except BlockingIOError:
                waited += _LOOK_AFTER
                if waited >= self._patience or client.stopped:
                    self.left_behind += 1
                    return
            except ConnectionError:
                request = b""
        if len(request) == REQUEST.size:
            client.serial, client.until = REQUEST.unpack(request)
        else:
            self._drop(client)

    def _wake(self, client: _Client, ready: int) -> None:
        client.end_wait()
        try:
            client.connection.send(ANSWER.pack(client.serial, ready), socket.MSG_NOSIGNAL)
        except ConnectionError:
            self._drop(client)
        else:
            self._running.append(client)

    def _drop(self, client: _Client) -> None:
        client.end_wait()
        del self._clients[client.connection.fileno()]
        client.connection.close()
