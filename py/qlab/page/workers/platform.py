"""The browser's workers and clock, as the engine needs them."""

from collections.abc import Callable

from pyscript import window

from qlab.page.dom import Timer, commands, glue
from qlab.page.workers.connection import WebWorker
from qlab.page.workers.pool import Pool
from qlab.wire.messages import FromWorker, ToWorker


class Browser:
    def __init__(self) -> None:
        self.address = window.location.href.partition("#")[0].partition("?")[0]
        self.spellings = {word: name for name, c in commands().items() for word in c["spellings"]}
        self._spare = glue.firstWorker  # it was started before this Python was

    def connect(self, hear: Callable[[FromWorker], None], lose: Callable[[str], None]) -> WebWorker:
        self.start_spare()
        handle, self._spare = self._spare, None
        return WebWorker(handle, hear, lose)

    def start_spare(self) -> None:
        """Starts the worker that `connect` will use next."""
        self._spare = self._spare or glue.spawn("lab")

    def drop_spare(self) -> None:
        if self._spare:
            self._spare.kill()
        self._spare = None

    def delay(self, action: Callable[[], None]) -> Timer:
        return Timer(action)

    def pool(self, report: Callable[[ToWorker], None]) -> Pool:
        return Pool(report)

    def fail(self, reason: str) -> None:
        glue.fail(reason)
