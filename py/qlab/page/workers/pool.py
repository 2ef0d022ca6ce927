"""Runs the lab's jobs in workers of their own, sized to the device."""

import json
from collections import deque
from collections.abc import Callable
from functools import partial

from pyscript import window

from qlab.page.dom import Timer
from qlab.page.workers.connection import Connection
from qlab.wire.messages import FromWorker, Jobs, ToWorker

MAX_WORKERS = 4
AHEAD = 3  # jobs that a worker holds, so that it never waits for the page
IDLE_SECONDS = 45


class PoolWorker:
    def __init__(self, pool: "Pool") -> None:
        self.jobs: deque[int] = deque()
        self.connection = Connection(partial(pool.hear, self), partial(pool.lose, self))


class Pool:
    def __init__(self, report: Callable[[ToWorker], None]) -> None:
        self._report = report
        self._size = min(MAX_WORKERS, window.navigator.hardwareConcurrency or 2)
        self._workers: list[PoolWorker] = []
        self._work = Jobs(groups=[], jobs=[])
        self._waiting: deque[int] = deque()
        self._idle = Timer(self.close)

    def warm(self, count: int = MAX_WORKERS) -> None:
        while len(self._workers) < min(self._size, count):
            self._workers.append(PoolWorker(self))
        if not self._is_busy():
            self._idle.set(IDLE_SECONDS)

    def run(self, work: Jobs) -> None:
        self.cancel()
        self._work, self._waiting = work, deque(range(len(work["jobs"])))
        self._idle.cancel()
        self._deal()

    def cancel(self) -> None:
        self._waiting.clear()
        for worker in [worker for worker in self._workers if worker.jobs]:
            worker.connection.kill()
            self._workers.remove(worker)
        if self._workers:
            self._idle.set(IDLE_SECONDS)

    def close(self) -> None:
        for worker in self._workers:
            worker.connection.kill()
        self._workers = []

    def hear(self, worker: PoolWorker, message: FromWorker) -> None:
        if "result" in message and worker.jobs:
            self._finish(worker.jobs.popleft(), message["result"], bool(message.get("failure")))
            if message.get("failure") == "fatal":  # its memory will never shrink again
                worker.connection.kill()
                self._retire(worker)
        self._deal()

    def lose(self, worker: PoolWorker, reason: str) -> None:
        # One that never started has no job, but must fail one, or it would be replaced for ever.
        blamed = worker.jobs or (None if worker.connection.is_up else self._waiting)
        number = blamed.popleft() if blamed else None
        self._retire(worker)
        if number is not None:
            self._finish(number, json.dumps({"error": reason}), failed=True)
        self._deal()

    def _retire(self, worker: PoolWorker) -> None:
        self._workers.remove(worker)
        self._waiting.extendleft(reversed(worker.jobs))

    def _finish(self, number: int, result: str, failed: bool) -> None:
        jobs = self._work["jobs"]
        if failed:
            group = jobs[number]["group"]
            self._waiting = deque(
                n for n in self._waiting if n < number or jobs[n]["group"] != group
            )
        self._report(ToWorker(results={str(number): result}, finished=not self._is_busy()))

    def _deal(self) -> None:
        if self._waiting:
            self.warm(len(self._waiting))
        for worker in self._workers:
            # Near the end, a job held in reserve could leave another worker idle.
            share = AHEAD if len(self._waiting) > AHEAD * len(self._workers) else 1
            while self._waiting and worker.connection.is_up and len(worker.jobs) < share:
                worker.jobs.append(self._waiting.popleft())
                job = self._work["jobs"][worker.jobs[-1]]
                worker.connection.send(ToWorker(job=job, group=self._work["groups"][job["group"]]))
            worker.connection.expect(bool(worker.jobs) or not worker.connection.is_up)

    def _is_busy(self) -> bool:
        return bool(self._waiting) or any(worker.jobs for worker in self._workers)
