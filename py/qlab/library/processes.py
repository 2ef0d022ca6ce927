"""Runs a batch on several cores, without the main guard that `multiprocessing` asks of a script.

Each helper is a new Python that imports only this module. A user's class cannot reach one, so its
jobs run in the caller's process.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Iterable, Sequence
from contextlib import ExitStack, suppress
from tempfile import TemporaryFile
from time import monotonic
from typing import Any

from qlab.analysis.jobs import Batch, value_of
from qlab.wire.messages import Job

MAX_WORKERS = 8
SHARE = 0.25  # seconds of work: the least that is worth starting a process for


def run(batch: Batch, labels: Sequence[str], workers: int) -> None:
    """Fills in the results. `labels` names each group, for the note on an exception."""

    def run_here(numbers: Iterable[int]) -> None:
        for number in numbers:
            job = batch.jobs[number]
            try:
                batch.results[number] = {"value": value_of(job, batch.groups[job["group"]])}
            except Exception as error:
                error.add_note(f"This was {labels[job['group']]}, with seed {job['seed']}.")
                raise

    def waiting() -> list[int]:
        return [number for number in range(len(batch.jobs)) if number not in batch.results]

    free = [n for n in waiting() if _can_be_sent(batch.groups[batch.jobs[n]["group"]])]
    first_of_each, began = {batch.jobs[n]["group"]: n for n in reversed(free)}, monotonic()
    run_here(first_of_each.values())
    # Group by group, so that each process gets the same number of the slow jobs.
    free = sorted({*free} - batch.results.keys(), key=lambda n: (batch.jobs[n]["group"], n))
    seconds = (monotonic() - began) * len(free) / max(len(first_of_each), 1)
    count = min(workers or _cores(), int(seconds / SHARE), len(free))
    is_busy = len(free) < len(waiting())  # this process has a class's jobs to run
    shares = [free[i::count] for i in range(0 if is_busy else 1, count)] if count > 1 else []
    with ExitStack() as stack:
        helpers = []
        for share in shares:
            with suppress(OSError):
                helpers.append((share, _start(batch, share, stack)))
        dealt = {number for share, _ in helpers for number in share}
        run_here(number for number in waiting() if number not in dealt)
        for share, helper in helpers:
            output, _ = helper.communicate()
            if helper.returncode == 0:
                batch.results |= zip(share, pickle.loads(output), strict=True)
    run_here(waiting())  # whatever a helper failed at fails here too, with its own traceback
    batch.finished = True


def _can_be_sent(group: dict[str, Any]) -> bool:
    return not any(isinstance(code, type) for code in (group["source"], *group["world"].values()))


def _cores() -> int:
    if getattr(sys, "frozen", False) or not sys.executable:  # there is no Python to start
        return 1
    allowed = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return min(allowed or 1, MAX_WORKERS)


def _start(batch: Batch, share: list[int], stack: ExitStack) -> "subprocess.Popen[bytes]":
    groups = {batch.jobs[n]["group"]: batch.groups[batch.jobs[n]["group"]] for n in share}
    with TemporaryFile() as work:
        pickle.dump((groups, [batch.jobs[n] for n in share]), work)
        work.seek(0)
        helper = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=work,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))},
        )
    stack.enter_context(helper)
    stack.callback(helper.kill)
    return helper


def _help(groups: dict[int, dict[str, Any]], jobs: list[Job]) -> None:
    results = [{"value": value_of(job, groups[job["group"]])} for job in jobs]
    pickle.dump(results, sys.stdout.buffer)


if __name__ == "__main__":
    _help(*pickle.load(sys.stdin.buffer))
