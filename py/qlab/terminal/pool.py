"""Runs a batch of jobs in processes, and kills any that stops making progress."""

import multiprocessing
import os
import signal
import sys
from collections import deque
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from time import monotonic
from typing import Any

from qlab.analysis.jobs import Batch, run_job
from qlab.wire.dealing import Waiting
from qlab.wire.messages import JobResult
from qlab.wire.pulse import PATIENCE, STUCK, pulse

MAX_WORKERS = 8
START_UP = 20.0  # seconds more, for a process to start on a busy machine


class Process:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self.pipe, far_end = context.Pipe()
        self._process = context.Process(target=_work, args=(far_end,), daemon=True)
        self._process.start()
        far_end.close()
        self.jobs: deque[int] = deque()
        self.heard = monotonic() + START_UP

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self.pipe.close()


class Pool:
    def __init__(self, batch: Batch, workers: int = 0) -> None:
        self.batch = batch
        self.done = 0
        self._size = min(max(workers, 0) or min(os.cpu_count() or 1, MAX_WORKERS), len(batch.jobs))
        self._waiting = Waiting(batch.jobs)
        self._processes: list[Process] = []

    def poll(self) -> None:
        """Hands out jobs, and waits a moment for results."""
        while len(self._processes) < min(self._size, len(self._waiting)):
            self._processes.append(Process())
        for process in self._processes:
            if not process.jobs and self._waiting:
                process.jobs += self._waiting.take(self._size if self.batch.is_built_in else 0)
                process.heard = max(process.heard, monotonic())
                jobs = [self.batch.jobs[number] for number in process.jobs]
                groups = {job["group"]: self.batch.groups[job["group"]] for job in jobs}
                with suppress(OSError):  # if it has died, reading from it will say so
                    process.pipe.send((jobs, groups))
        busy = [process for process in self._processes if process.jobs]
        ready = wait([process.pipe for process in busy], timeout=0.1) if busy else []
        for process in busy:
            if process.pipe in ready:
                self._hear(process)
            elif monotonic() - process.heard > PATIENCE:
                self._lose(process, STUCK)
        self.batch.finished = not self._waiting and not any(p.jobs for p in self._processes)

    def close(self) -> None:
        for process in self._processes:
            process.kill()
        self._processes = []

    def _hear(self, process: Process) -> None:
        process.heard = monotonic()
        try:
            result = process.pipe.recv()
        except (EOFError, OSError):
            self._lose(process, "The code crashed the interpreter.")
        else:
            if result is not None:
                self._finish(process.jobs.popleft(), result)

    def _lose(self, process: Process, reason: str) -> None:
        process.kill()
        self._processes.remove(process)
        number = process.jobs.popleft()
        self._waiting.put_back(process.jobs)
        self._finish(number, {"error": reason})

    def _finish(self, number: int, result: JobResult) -> None:
        self.batch.results[number] = result
        self.done += 1
        if "error" in result:
            self._waiting.skip_after(number)


def _work(pipe: "Connection[Any, Any]") -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
    with Path(os.devnull).open("w", encoding="utf-8") as nowhere, suppress(EOFError, OSError):
        sys.stdout = sys.stderr = nowhere
        os.dup2(nowhere.fileno(), 1)
        pulse.listener = lambda: pipe.send(None)
        pipe.send(None)
        while True:
            jobs, groups = pipe.recv()
            for job in jobs:
                pipe.send(run_job(job, groups[job["group"]]))
