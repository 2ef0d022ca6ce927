"""Signs that an agent's own code is wrong, found by watching it."""

import io
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import NamedTuple

from qlab.running.episode import Run
from qlab.running.mistakes import QTable
from qlab.text.numbers import short
from qlab.wire.pulse import pulse
from qlab.world.table import Table

WATCHED_STEPS, ENOUGH_TIES, FEWEST_TIES, FEWEST_REPEATS = 400, 60, 16, 10
ONE_WAY = 0.85  # the share of ties; fair choices give a half at most
NOISE = 6  # standard deviations: no noisy reward is further than this from its mean
NEXT = "/check tests the code, and /compare original compares it with the original code."


class Tie(NamedTuple):
    is_best: bytes  # for each action
    played: int
    name: str  # of the action played

    def offers(self, a: int) -> bool:
        return a < len(self.is_best) and bool(self.is_best[a])


def symptoms(run: Run, fresh: Run) -> dict[str, str]:
    """Sentences, by name. `fresh` is an untrained copy of the run, and it is played here."""
    found = _impossible_values(run, run.entries(), fresh.entries())
    found |= {} if run.has_chances else _one_way_ties(fresh)
    if found:
        found["check"] = NEXT
    return found


@contextmanager
def unseen() -> Iterator[None]:
    """For a run that the user did not ask for: its prints and its errors are not shown."""
    with redirect_stdout(io.StringIO()), suppress(Exception):
        yield


def _impossible_values(run: Run, table: QTable, blank: QTable) -> dict[str, str]:
    world, (low, high) = run.world, _returns(run)
    # A value may also be anywhere between a return and what it started as.
    least, most = low + min(0, *map(min, blank)), high + max(0, *map(max, blank))

    def distance(value: float) -> float:
        return max(least - value, value - most)

    extremes = ((s, value) for s in world.states for value in (min(table[s]), max(table[s])))
    s, value = max(extremes, key=lambda entry: distance(entry[1]))
    if distance(value) <= most - least:
        return {}
    return {
        "impossible-values": (
            f"Check the code first: {run.entry_name(s, table[s].index(value))} is "
            f"{short(value)}, but every return here is between {short(low)} and {short(high)}. "
            "Unless the code adds rewards of its own, the update is wrong. It should move the old "
            "value towards the target."
        )
    }


def _returns(run: Run) -> tuple[float, float]:
    """Limits on the discounted return from any state."""
    gamma, world = run.settings["gamma"], run.world
    steps = 1 / (1 - gamma) if gamma < 1 else math.inf
    steps = min(steps, max(run.steps, world.cap))
    lows, highs = [0.0, 0.0], [0.0, 0.0]  # of a step that goes on, and of one that ends
    for stage in _stages(run):
        for choices in map(stage.choices, stage.states):
            pulse()
            for reward, sd, ending in {
                *zip(choices.rewards, choices.sds, choices.endings, strict=True)
            }:
                ends = bool(ending)
                lows[ends] = min(lows[ends], reward - NOISE * sd)
                highs[ends] = max(highs[ends], reward + NOISE * sd)
    return lows[0] * steps + lows[1], highs[0] * steps + highs[1]


def _stages(run: Run) -> set[Table]:
    """The world as it is now, and as it may have been earlier in the run."""
    world = run.world
    episodes = [0, *(n for n in world.episode_changes if n <= len(run.history))]
    steps = [0, *(n for n in world.step_changes if n <= run.steps)]
    earlier = [*((n, 0) for n in episodes), *((0, n) for n in steps)]
    return {world, *(world.at(*moment) for moment in earlier)}


def _one_way_ties(fresh: Run) -> dict[str, str]:
    ties = _ties_met(fresh)
    order = _fixed_order(ties)
    explained = order.total()
    if len(ties) < FEWEST_TIES or explained < ONE_WAY * len(ties):
        return {}
    # Fair choices fit some order too, if each action is played only once.
    is_plain = [*order] in (sorted(order), sorted(order, reverse=True))
    if not is_plain and explained - len(order) < FEWEST_REPEATS:
        return {}
    first = next(tie.name for tie in ties if tie.played == next(iter(order)))
    return {
        "one-way-ties": (
            "Check the code first: it always picks the same move when moves tie. In a test with "
            f"ε 0, it decided {explained} of {len(ties)} ties in a fixed order, with {first} "
            "first. In a new table all moves tie, so the agent repeats one move and explores "
            "very little. Pick among tied moves at random."
        )
    }


def _fixed_order(ties: list[Tie]) -> Counter[int]:
    """The actions in the order that fits best, each with the number of ties that it explains."""
    order: Counter[int] = Counter()
    while wins := Counter(tie.played for tie in ties if tie.offers(tie.played)):
        shares = {a: (won / sum(tie.offers(a) for tie in ties), won) for a, won in wins.items()}
        best = max(shares, key=shares.__getitem__)
        order[best] = wins[best]
        ties = [tie for tie in ties if not tie.offers(best)]
    return order


def _ties_met(fresh: Run) -> list[Tie]:
    """The ties that the agent breaks when it does not explore."""
    ties: list[Tie] = []
    with unseen():
        for _ in range(WATCHED_STEPS):
            pulse()
            fresh.agent.epsilon = 0.0
            values = fresh.agent.values(fresh.s)
            best = max(values)
            is_best = bytes(bool(value == best) for value in values)
            fresh.play(1)
            if fresh.last and is_best.count(1) > 1:
                s, a, _ = fresh.last
                ties.append(Tie(is_best, a, fresh.world.action_name(s, a)))
            if len(ties) == ENOUGH_TIES:
                break
    return ties
