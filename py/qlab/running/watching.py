"""Watches a user's code, which can go wrong, or turn slow, at any step."""

from math import inf, isfinite
from time import monotonic

from qlab.running.episode import Run, Watcher
from qlab.wire.pulse import pulse
from qlab.world.table import Outcome

# In the page, reading the clock costs a quarter of a step. So while steps are quick, some skip it.
# This many slow steps and one more can pass with no sign of life, so the number must stay small.
SKIPPED = 3
QUICK = 0.0005  # seconds between two readings


def checking(run: Run, seconds: float = inf, names_action: bool = False) -> Watcher | None:
    """Names a bad value at the step where it arises, and pauses the loop after that long."""
    if run.program.is_builtin:
        return None
    (row_of, widths), latest, skips = run.live_entries(), monotonic(), 0
    deadline, next_pulse = latest + seconds, latest + QUICK

    def watch(s: int, a: int, outcome: Outcome) -> bool:
        nonlocal latest, skips, next_pulse
        try:
            row = row_of(s)
            is_sound = len(row) == widths[s] and isfinite(sum(row, 0.0))
        except (TypeError, ValueError, LookupError, OverflowError):
            is_sound = False
        if not is_sound:
            action = run.world.action_name(s, a)
            run.check(s, f" after the action {action} there" if names_action else "")
        if skips > 0:
            skips -= 1
            return False
        now = monotonic()
        skips = SKIPPED if now - latest < QUICK else 0
        latest = now
        if now > next_pulse:
            next_pulse = now + QUICK
            pulse()
        return now > deadline

    return watch
