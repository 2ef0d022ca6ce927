"""Signs that an agent's own code is wrong, found by watching it."""

import io
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from itertools import chain, permutations

from qlab.agents.base import ACTIONS
from qlab.running.episode import Run
from qlab.running.mistakes import QTable, table_of
from qlab.text.cells import MOVES
from qlab.text.numbers import short
from qlab.wire.pulse import pulse
from qlab.world.policy import best_moves

WATCHED_STEPS, ENOUGH_TIES, FEWEST_TIES = 400, 60, 16
ONE_WAY = 0.85  # the share of ties; fair choices give a half at most
NOISE = 6  # standard deviations: no noisy reward is further than this from its mean
NEXT = "/check tests the code, and /compare original runs it beside the code that it began as."


def symptoms(run: Run, table: QTable, fresh: Run) -> dict[str, str]:
    """Sentences, by name. `fresh` is an untrained copy of the run, and it is played here."""
    blank = table_of(fresh.agent, fresh.world.size)
    found = _impossible_values(run, table, blank) | _one_way_ties(fresh)
    if found:
        found["check"] = NEXT
    return found


@contextmanager
def unseen() -> Iterator[None]:
    """For a run that the user did not ask for: its prints and its errors are not shown."""
    with redirect_stdout(io.StringIO()), suppress(Exception):
        yield


def _impossible_values(run: Run, table: QTable, blank: QTable) -> dict[str, str]:
    low, high = _returns(run)
    # A value may also be anywhere between a return and what it started as.
    starts = [*chain.from_iterable(blank)]
    least, most = min(low, low + min(starts)), max(high, high + max(starts))
    pairs = [(s, a) for s in run.world.states for a in ACTIONS]
    distance, s, a = max((max(least - table[s][a], table[s][a] - most), s, a) for s, a in pairs)
    if distance <= most - least:
        return {}
    return {
        "impossible-values": (
            f"Check the code first: Q({run.map.name(s)}, {MOVES[a]}) is {short(table[s][a])}, but "
            f"every return here is between {short(low)} and {short(high)}. Unless the code adds "
            "rewards of its own, the update is wrong. It should move the old value towards the "
            "target."
        )
    }


def _returns(run: Run) -> tuple[float, float]:
    """Limits on the discounted return from any cell."""
    gamma, map = run.settings["gamma"], run.map
    steps = 1 / (1 - gamma) if gamma < 1 else math.inf
    steps = min(steps, max(run.steps, map.cap))
    letters = {*map.cells, *(change.letter for change in map.changes)} - {"#"}
    pays = [map.payouts[letter] for letter in letters]

    def limit(sign: int) -> float:
        sizes = [(sign * pay.reward + NOISE * pay.sd, pay.ends) for pay in pays]
        step = max([0.0, *(size for size, ends in sizes if not ends)])
        ending = max([0.0, *(size for size, ends in sizes if ends)])
        return sign * (step * steps + ending)

    return limit(-1), limit(1)


def _one_way_ties(fresh: Run) -> dict[str, str]:
    ties = _ties_met(fresh)

    def explained(order: tuple[int, ...]) -> int:
        return sum(n for (tied, a), n in ties.items() if a == min(tied, key=order.index))

    order = max(permutations(ACTIONS), key=explained)
    if ties.total() < FEWEST_TIES or explained(order) < ONE_WAY * ties.total():
        return {}
    return {
        "one-way-ties": (
            f"Check the code first: its ties go one way. In a test with ε 0, it broke "
            f"{explained(order)} of {ties.total()} ties in a fixed order, with {MOVES[order[0]]} "
            "first. In a new table all moves tie, so the agent repeats one move and explores "
            "very little. Pick among tied moves at random."
        )
    }


def _ties_met(fresh: Run) -> Counter[tuple[tuple[int, ...], int]]:
    """How often each move was played from each set of tied best moves, without exploring."""
    ties: Counter[tuple[tuple[int, ...], int]] = Counter()
    with unseen():
        for _ in range(WATCHED_STEPS):
            pulse()
            fresh.agent.epsilon = 0.0
            tied = tuple(best_moves(fresh.agent.values(fresh.s)))
            fresh.play(1)
            if fresh.last and len(tied) > 1:
                ties[tied, fresh.last[1]] += 1
            if ties.total() == ENOUGH_TIES:
                break
    return ties
