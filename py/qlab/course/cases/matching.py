"""When two results count as the same, in spite of rounding and luck."""

import math
from collections.abc import Iterator
from functools import lru_cache
from random import Random

from qlab.course.cases import plans
from qlab.course.cases.shapes import Cases, Changes, Counts, Expected
from qlab.course.checking.chance import surprise

# As shares of a case's largest change. With a tiny α, the order of updates still matters a little.
ROUNDING, REORDERING = 5e-4, 0.03
STRAYS = 5  # runs of a case with luck that may give a result which the solution never gave
SURPRISE = 19  # over all its counts, right code is this surprising less than once in a million


def tolerance(cases: Cases, number: int, changes: Changes) -> float:
    largest = max(map(abs, changes.values()), default=0.0)
    if cases["base"] == "Planner":
        return ROUNDING * largest
    play = plans.play_of(cases, number)
    size = max(abs(value) for row in play.table or [[0.0]] for value in row)
    return (REORDERING if play.revisits else ROUNDING) * largest + 1e-6 * size  # for 32-bit floats


def differing(one: Changes, other: Changes, within: float) -> list[str]:
    entries = sorted(one.keys() | other.keys(), key=int)
    return [e for e in entries if abs(one.get(e, 0) - other.get(e, 0)) > within]


def checksum(changes: Changes) -> float:
    return sum(_weight(entry) * change for entry, change in changes.items())


@lru_cache(maxsize=64)
def _weight(entry: str) -> float:
    return 0.5 + Random(entry).random()


def is_right(changes: Changes, expected: Expected, within: float) -> bool:
    own = checksum(changes)
    is_other = any(abs(own - other) <= within for other in expected.get("others", []))
    return is_other or not differing(changes, expected["changes"], within)


def wrong_run(runs: list[Changes], expected: Expected, within: float) -> Changes | None:
    """One result that the solution cannot give, unless there are so few that it may be luck."""
    wrong = [changes for changes in runs if not is_right(changes, expected, within)]
    return wrong[0] if len(wrong) > min(STRAYS, len(runs) - 1) else None


def lacks_luck(runs: list[Changes], expected: Expected, within: float) -> bool:
    """One result comes far too often. The limit is wide, since a fair draw has several forms."""
    if "share" not in expected:
        return False
    sums = [*map(checksum, runs)]
    share = max(sum(abs(one - other) <= within for other in sums) for one in sums) / len(sums)
    limit = math.sqrt(expected["share"])
    return share > limit and surprise(len(sums), limit, share) > SURPRISE


def surprises(got: Counts, right: Counts) -> Iterator[tuple[float, int, int]]:
    """For each state and move. Both are samples, so one is tested against the two together."""
    for s, (own, other) in enumerate(zip(got, right, strict=True)):
        n, both = sum(own), sum(own) + sum(other)
        for a, count in enumerate(own):
            yield surprise(n, (count + other[a]) / both, count / n), s, a


def largest_surprise(got: list[Counts], right: list[Counts]) -> float:
    pairs = zip(got, right, strict=True)
    return max((found[0] for pair in pairs for found in surprises(*pair)), default=0.0)
