"""Runs one request to its end, with processes for its jobs and a progress bar."""

import sys
from time import monotonic

from qlab.analysis.jobs import Batch
from qlab.lab import Lab, Reply, perform
from qlab.wire.messages import Progress, Request
from qlab.wire.pulse import pulse

BAR = 30


def drive(lab: Lab, request: Request, workers: int = 0) -> Reply:
    slices, pool = perform(lab, request), None
    shown = monotonic()
    try:
        while True:
            news = next(slices)
            pulse()
            if isinstance(news, Batch):
                from qlab.terminal.pool import Pool

                if pool and pool.batch is not news:
                    pool.run(news)
                pool = pool or Pool(news, workers)
                pool.poll()
            elif monotonic() - shown > 0.1:
                shown = monotonic()
                _show(news)
    except StopIteration as end:
        reply: Reply = end.value
        return reply
    finally:
        _show(None)
        if pool:
            pool.close()


def _show(progress: Progress | None) -> None:
    if (screen := sys.__stderr__) and screen.isatty():
        filled = round(progress["done"] * BAR) if progress else 0
        bar = f"{'█' * filled}{'░' * (BAR - filled)} {progress['text']}" if progress else ""
        print(f"\r\x1b[K{bar}", end="", file=screen, flush=True)
