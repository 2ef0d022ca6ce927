"""When two results count as the same, in spite of rounding and luck."""

from collections.abc import Iterator
from functools import lru_cache
from random import Random

from qlab.course.cases import plans
from qlab.course.cases.shapes import Cases, Changes, Counts, Expected
from qlab.course.checking.chance import surprise

# As shares of a case's largest change. With a tiny α, the order of updates still matters a little.
ROUNDING, REORDERING = 5e-4, 0.03
STRAYS = 5  # runs of a case with luck that may give a result which the solution never gave
# Over all its counts, right code is this surprising less than once in a million. The limit for
# the mark is higher, so that luck seldom fails code there that has passed the public cases.
SURPRISE, SURPRISE_FOR_A_MARK = 19, 25
VARIES = 0.56  # if no result has a larger share, 32 equal runs are too rare to be luck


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
    """Shares are not compared, since a fair draw has several forms. The results must vary."""
    is_constant = not any(differing(runs[0], other, within) for other in runs)
    return is_constant and expected.get("share", 1) <= VARIES


def surprises(got: Counts, right: Counts) -> Iterator[tuple[float, int, int]]:
    """For each state and move. Both are samples, so one is tested against the two together."""
    for s, (own, other) in enumerate(zip(got, right, strict=True)):
        n, both = sum(own), sum(own) + sum(other)
        for a, count in enumerate(own):
            yield surprise(n, (count + other[a]) / both, count / n), s, a


def far_count(got: Counts, right: Counts) -> tuple[int, int] | None:
    """Where luck hardly changes the counts, each must be within about a tenth of the right one."""
    for s, (own, other) in enumerate(zip(got, right, strict=True)):
        for a, count in enumerate(own):
            due = other[a] * sum(own) / sum(other)
            if abs(count - due) > 4 + min(due, sum(own) - due) / 10:
                return s, a
    return None


def largest_surprise(got: list[Counts], right: list[Counts]) -> float:
    pairs = zip(got, right, strict=True)
    return max((found[0] for pair in pairs for found in surprises(*pair)), default=0.0)
