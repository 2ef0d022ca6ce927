"""Runs the lab's jobs in workers of their own, one for each core up to a limit."""

import json
from collections import deque
from collections.abc import Callable
from functools import partial

from pyscript import window

from qlab.page.dom import Timer
from qlab.page.workers.connection import Connection
from qlab.wire.dealing import Waiting
from qlab.wire.messages import FromWorker, Jobs, ToWorker

MAX_WORKERS = 4
AHEAD = 3  # messages of jobs that a worker holds, so that it never waits for the page
IDLE_SECONDS = 45


class PoolWorker:
    def __init__(self, pool: "Pool") -> None:
        self.jobs: deque[int] = deque()
        self.groups: set[int] = set()  # that it has been sent, of the present work
        self.bundle = 1  # the size of its latest
        self.connection = Connection(partial(pool.hear, self), partial(pool.lose, self))


class Pool:
    def __init__(self, report: Callable[[ToWorker], None]) -> None:
        self._report = report
        self._size = min(MAX_WORKERS, window.navigator.hardwareConcurrency or 2)
        self._workers: list[PoolWorker] = []
        self._work = Jobs(groups=[], jobs=[], is_built_in=False)
        self._waiting = Waiting()
        self._idle = Timer(self.close)

    def warm(self, count: int = MAX_WORKERS) -> None:
        while len(self._workers) < min(self._size, count):
            self._workers.append(PoolWorker(self))
        if not self._is_busy():
            self._idle.set(IDLE_SECONDS)

    def run(self, work: Jobs) -> None:
        self.cancel()
        self._work, self._waiting = work, Waiting(work["jobs"])
        for worker in self._workers:
            worker.groups.clear()
        self._idle.cancel()
        self._deal()

    def cancel(self) -> None:
        self._waiting = Waiting()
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
        if results := message.get("results", [])[: len(worker.jobs)]:
            numbers = [worker.jobs.popleft() for _ in results]
            if message.get("failure") == "fatal":  # its memory will never shrink again
                worker.connection.kill()
                self._retire(worker)
            self._finish(numbers, results, failed=bool(message.get("failure")))
        self._deal()

    def lose(self, worker: PoolWorker, reason: str) -> None:
        # One that never started has no job, but must fail one, or it would be replaced for ever.
        if not (worker.jobs or worker.connection.is_up) and self._waiting:
            worker.jobs += self._waiting.take()
        blamed = [worker.jobs.popleft()] if worker.jobs else []
        self._retire(worker)
        if blamed:
            self._finish(blamed, [json.dumps({"error": reason})], failed=True)
        self._deal()

    def _retire(self, worker: PoolWorker) -> None:
        self._workers.remove(worker)
        self._waiting.put_back(worker.jobs)

    def _finish(self, numbers: list[int], results: list[str], failed: bool) -> None:
        """Only the last can have failed."""
        if failed:
            self._waiting.skip_after(numbers[-1])
        by_number = dict(zip(map(str, numbers), results, strict=True))
        self._report(ToWorker(results=by_number, finished=not self._is_busy()))

    def _deal(self) -> None:
        if self._waiting:
            self.warm(len(self._waiting))
        for worker in self._workers:
            # Near the end, a job held in reserve could leave another worker idle.
            ahead = AHEAD if len(self._waiting) > AHEAD * len(self._workers) else 1
            while self._waiting and worker.connection.is_up:
                if len(worker.jobs) > (ahead - 1) * worker.bundle:
                    break
                self._send(
                    worker, self._waiting.take(self._size if self._work["is_built_in"] else 0)
                )
            worker.connection.expect(bool(worker.jobs) or not worker.connection.is_up)

    def _send(self, worker: PoolWorker, numbers: list[int]) -> None:
        jobs = [self._work["jobs"][number] for number in numbers]
        new = {job["group"] for job in jobs} - worker.groups
        worker.jobs += numbers
        worker.groups |= new
        worker.bundle = len(numbers)
        groups = {str(number): self._work["groups"][number] for number in new}
        worker.connection.send(ToWorker(jobs=jobs, groups=groups))

    def _is_busy(self) -> bool:
        return bool(self._waiting) or any(worker.jobs for worker in self._workers)
