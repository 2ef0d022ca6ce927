"""Watches a user's code, which can go wrong, or turn slow, at any step."""

from math import inf, isfinite
from time import monotonic

from qlab.running.episode import Run, Watcher
from qlab.wire.pulse import pulse
from qlab.world.table import Outcome

BETWEEN_PULSES = 0.05  # seconds. Calling `pulse` at every step would read the clock twice.


def checking(run: Run, seconds: float = inf, names_action: bool = False) -> Watcher | None:
    """Names a bad value at the step where it arises, and pauses the loop after that long."""
    if run.program.is_builtin:
        return None
    (row_of, widths), due = run.live_entries(), monotonic()
    deadline = due + seconds

    def watch(s: int, a: int, outcome: Outcome) -> bool:
        nonlocal due
        try:
            row = row_of(s)
            is_sound = len(row) == widths[s] and isfinite(sum(row, 0.0))
        except (TypeError, ValueError, LookupError, OverflowError):
            is_sound = False
        if not is_sound:
            action = run.world.action_name(s, a)
            run.check(s, f" after the action {action} there" if names_action else "")
        if (now := monotonic()) < due:
            return False
        due = min(now + BETWEEN_PULSES, deadline)
        pulse()
        return now > deadline

    return watch
