"""Runs a batch of jobs in processes, and kills any that stops making progress."""

import os
from collections.abc import Callable
from select import select
from time import monotonic

from qlab.analysis.jobs import Batch
from qlab.terminal.process import Process
from qlab.wire.dealing import Dealer
from qlab.wire.messages import FromWorker
from qlab.worker.batches import fill_in, jobs_of

MAX_WORKERS = 8
WAIT = 0.1  # seconds, in one poll
MAX_GAP = 0.5  # seconds that count between two polls, so that a laptop's sleep is not a hang


class Pool:
    def __init__(self, batch: Batch, workers: int = 0) -> None:
        self._processes: list[Process] = []
        self._size = max(workers, 0) or min(os.cpu_count() or 1, MAX_WORKERS)
        self._dealer = Dealer(self._connect, lambda report: fill_in(self.batch, report))
        self.run(batch)

    def run(self, batch: Batch) -> None:
        """It takes the place of any earlier batch, whose idle processes are used again."""
        self.batch = batch
        self._dealer.run(jobs_of(batch), self._size)
        self._polled = monotonic()

    def poll(self) -> None:
        """Waits a moment for results, and hands out more jobs."""
        if self.batch.finished:
            return
        self._processes = [process for process in self._processes if process.is_alive]
        sending = [process for process in self._processes if process.unsent]
        readable, writable, _ = select(self._processes, sending, [], WAIT)
        gap, self._polled = min(monotonic() - self._polled, MAX_GAP), monotonic()
        for process in [*self._processes]:
            if process in writable:
                process.write()
            if process in readable:
                process.read()
            process.pass_time(gap)

    def close(self) -> None:
        self._dealer.close()

    def _connect(self, hear: Callable[[FromWorker], None], lose: Callable[[str], None]) -> Process:
        self._processes.append(Process(hear, lose))
        return self._processes[-1]
