"""One worker as the page sees it: checked messages, and a watchdog."""

import json
from collections.abc import Callable
from typing import Any

from pyodide.ffi import create_proxy
from pyscript import window

from qlab.page.dom import glue
from qlab.text.errors import LabError, clipped
from qlab.wire.checking import checked
from qlab.wire.messages import FromWorker, ToWorker
from qlab.wire.pulse import PATIENCE, STUCK

TICK = 0.25  # silence is counted in ticks, so that a laptop's sleep is not taken for a hang
START_UP = 90.0


class Connection:
    def __init__(
        self,
        on_message: Callable[[FromWorker], None],
        on_lost: Callable[[str], None],
        handle: Any = None,
    ) -> None:
        self.is_up = False
        self.is_waiting = False  # for a library to download
        self._on_message, self._on_lost = on_message, on_lost
        self._expecting, self._silence, self._alive = False, 0.0, True
        self._handle = handle or glue.spawn()
        self._proxies = [create_proxy(self._receive), create_proxy(self._tick)]
        self._interval = window.setInterval(self._proxies[1], TICK * 1000)
        self._handle.listen(self._proxies[0])

    def send(self, message: ToWorker) -> None:
        if self._alive:
            self._handle.send(json.dumps(message).encode())

    def expect(self, work: bool) -> None:
        """While it has work, a worker must keep showing signs of life."""
        if not self._expecting:
            self._silence = 0.0
        self._expecting = work

    def kill(self) -> None:
        if self._alive:
            self._alive = False
            self._handle.kill()
            window.clearInterval(self._interval)
            for proxy in self._proxies:
                proxy.destroy()

    def _lose(self, reason: str) -> None:
        self.kill()
        self._on_lost(reason)

    def _tick(self) -> None:
        if self._expecting and not self.is_waiting:
            self._silence += TICK
            if self._silence > (PATIENCE if self.is_up else START_UP):
                self._lose(STUCK if self.is_up else "Python did not start.")

    def _receive(self, text: str) -> None:
        try:
            message = checked(json.loads(text), FromWorker, "A message")
        except (ValueError, RecursionError, LabError) as error:
            self._lose(f"The code sent the page something that it cannot use. {error}")
            return
        if "fault" in message:
            self._lose(message["fault"][:3000])
            return
        if "crashed" in message:
            detail = clipped(message["crashed"].strip().rpartition("\n")[2], 200)
            is_ours = self.is_waiting or not self.is_up
            self._lose(detail if is_ours else f"The code crashed the interpreter. {detail}")
            return
        self.is_up = True
        if "printed" not in message:
            self._silence = 0.0
        if "waiting" in message:
            self.is_waiting = bool(message["waiting"])
            if self.is_waiting:
                self._handle.provide(message["waiting"])
        self._on_message(message)
