"""The connection to one of the browser's workers."""

from collections.abc import Callable
from typing import Any

from pyodide.ffi import create_proxy

from qlab.wire.connection import Connection
from qlab.wire.messages import FromWorker

TICK = 0.25  # time is counted in ticks, so that a laptop's sleep is not taken for a hang


class WebWorker(Connection):
    def __init__(
        self, handle: Any, on_message: Callable[[FromWorker], None], on_lost: Callable[[str], None]
    ) -> None:
        super().__init__(on_message, on_lost)
        self._handle = handle
        self._proxies = [*map(create_proxy, (self.receive, self.pass_time, self._miss_library))]
        self._handle.every(TICK, self._proxies[1])
        self._handle.listen(self._proxies[0])

    def _post(self, data: bytes) -> None:
        if self.allowance:
            self._handle.maxLength = self.allowance.characters
        self._handle.send(data)

    def _close(self) -> None:
        self._handle.kill()
        for proxy in self._proxies:
            proxy.destroy()

    def _provide(self, library: str) -> None:
        self._handle.provide(library, self._proxies[2])

    def _miss_library(self, reason: str) -> None:
        self.lacks_library = True
        self.lose(reason)
