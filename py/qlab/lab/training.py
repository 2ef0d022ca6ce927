"""Runs a long command's training in slices, between which it can be drawn, saved or stopped."""

import math
from collections.abc import Callable, Generator

from qlab.lab.core import Lab
from qlab.lab.lessons import tutor
from qlab.lab.pacing import Advance, Pacer
from qlab.text.numbers import counted
from qlab.wire.messages import Progress

KEPT = "What was learned is kept."


def train(
    lab: Lab, pacer: Pacer, advance: Advance, done: Callable[[], int], total: int, unit: str
) -> Generator[Progress, None, None]:
    """Slices until `done` reaches the total, or the user stops it."""
    lab.changed()
    lab.secure()
    tutor.before_training(lab)
    lab.last_step = ""
    while True:
        yield Progress(done=done() / max(total, 1), text=f"{done():,} of {counted(total, unit)}")
        if done() >= total or lab.stopping:
            return
        pacer.slice(lab.state, advance, math.inf if unit == "episode" else total - done())
        if lab.is_commit_due:
            lab.commit()
