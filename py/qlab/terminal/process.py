"""A worker in a process of its own. Each message is a line of JSON on a socket.

The socket never blocks, so a process that stops reading or writing holds up no other.
"""

import multiprocessing
import os
import signal
import socket
from collections.abc import Callable
from contextlib import suppress

from qlab.wire.connection import CRASHED, NO_START, Connection
from qlab.wire.messages import FromWorker
from qlab.wire.results import TOO_LARGE
from qlab.worker.jobs import Worker

CHUNK = 2**20  # bytes


class Process(Connection):
    def __init__(
        self, on_message: Callable[[FromWorker], None], on_lost: Callable[[str], None]
    ) -> None:
        super().__init__(on_message, on_lost)
        self.unsent, self._unread = bytearray(), b""
        self._socket, far_end = socket.socketpair()
        context = multiprocessing.get_context("spawn")
        self._process = context.Process(target=_serve, args=(far_end,), daemon=True)
        with far_end:
            self._process.start()
        self._socket.setblocking(False)

    def fileno(self) -> int:
        return self._socket.fileno()

    def write(self) -> None:
        with suppress(OSError):  # if it has died, reading from it will say so
            del self.unsent[: self._socket.send(self.unsent)]

    def read(self) -> None:
        try:
            data = self._socket.recv(CHUNK)
        except OSError:
            data = b""
        *lines, self._unread = (self._unread + data).split(b"\n")
        for line in lines:
            self.receive(line.decode(errors="replace"))
        if not data:
            self.lose(CRASHED if self.is_up else NO_START)
        elif self.allowance and len(self._unread) > self.allowance.characters:
            self.lose(TOO_LARGE)

    def _post(self, data: bytes) -> None:
        self.unsent += data + b"\n"
        self.write()

    def _close(self) -> None:
        self._process.kill()
        self._process.join()
        self._socket.close()

    def _provide(self, library: str) -> None:
        self.is_waiting = False  # a process has every library already


def _serve(host: socket.socket) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    worker = Worker(lambda data: host.sendall(data + b"\n"))
    with suppress(OSError):
        worker.send()
        for line in host.makefile(encoding="utf-8"):
            worker.receive(line)
            while worker.work() is not None:
                pass
