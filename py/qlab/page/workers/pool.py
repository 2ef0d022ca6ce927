"""Runs the lab's jobs in workers of their own, one for each core up to a limit."""

from collections.abc import Callable

from pyscript import window

from qlab.page.dom import Timer, glue
from qlab.page.workers.connection import WebWorker
from qlab.wire.dealing import Dealer
from qlab.wire.messages import FromWorker, Jobs, ToWorker

MAX_WORKERS = 4
MAX_ISOLATED = 8
IDLE_SECONDS = 45


class Pool:
    def __init__(self, report: Callable[[ToWorker], None]) -> None:
        cores = window.navigator.hardwareConcurrency or 2
        self._size = min(MAX_WORKERS, cores)
        # A worker spends part of its start waiting, so one more keeps every core at work.
        self._isolated_size = min(MAX_ISOLATED, cores + 1)
        self._dealer = Dealer(_connect, lambda news: report(ToWorker(report=news)))
        self._idle = Timer(self._dealer.close)

    def warm(self) -> None:
        if not self._dealer.is_busy:
            self._dealer.warm(self._size)
            self._idle.set(IDLE_SECONDS)

    def run(self, work: Jobs) -> None:
        self._idle.cancel()
        self._dealer.run(work, self._isolated_size if work["is_isolated"] else self._size)

    def cancel(self) -> None:
        self._dealer.cancel()
        if self._dealer.has_workers:
            self._idle.set(IDLE_SECONDS)


def _connect(hear: Callable[[FromWorker], None], lose: Callable[[str], None]) -> WebWorker:
    return WebWorker(glue.spawn("jobs"), hear, lose)
