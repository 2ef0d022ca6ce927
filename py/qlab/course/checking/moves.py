"""Counts the moves that a student's agent plays, and tests them against their right chances.

Each entry that the agent changes is put back, so that it meets the same rows many times.
"""

from collections import Counter, deque
from random import Random
from typing import Any, NamedTuple

from qlab.agents.base import ACTIONS
from qlab.course.checking.branches import outcomes
from qlab.course.checking.chance import surprise
from qlab.course.checking.exercises import Mistake, in_words, variant
from qlab.course.checking.student import Settings, Student, row_text, write
from qlab.text.directions import MOVES
from qlab.text.numbers import short
from qlab.wire.pulse import pulse
from qlab.world.grid.map import Map
from qlab.world.table import Outcome

Row = tuple[float, ...]
MAP = Map(("....", "S.G.", "...."), cap=10**5)
ROWS: list[Row] = [
    *((0.1, 0.3, 0.5, -0.1), (0.9, 0.2, -0.3, 0.4), (-0.7, -0.25, -0.6, -0.8), (0, -0.5, -1, -2)),
    *((0, 0, 0, 0), (0.1, 0.5, -0.2, 0.5), (-3, -3, -4, -3), (40, 75, 10, 90)),
    *((-7000, -4000, -2000, -3000), (0.5, 0.5002, 0.1, 0.49), (0.001, 0.002, 0.004, 0.003)),
]
# No α or γ equals an ε, so that using one for the other shows.
SETTINGS = [Settings(0.7, 0.9, 0.2), Settings(0.5, 0.6, 0), Settings(0.1, 0.3, 0.8)]
TRIALS, STEPS = 11, 400  # for each of SETTINGS; in each trial every row is in another cell
SURPRISE = 21  # a right agent's count is this surprising less than once in a thousand million
NEAR = 0.05  # a gap between two values that counts as a near tie
UNKNOWN = "The moves are not chosen as often as they should be."
NEAR_TIES = "Values that are close are treated as tied: noise or rounding hides the best move."


class Choice(NamedTuple):
    """What the agent could know when it chose a move."""

    settings: Settings
    row: Row
    moves_so_far: int = 0  # in this episode, counted up to 2
    last_row: Row = ()
    last_move: int = 0


class Mismatch(NamedTuple):
    settings: Settings
    rows: list[Row]
    what: str
    right: float
    got: float


Counts = dict[Choice, Counter[int]]


def findings(
    student: Student, solution: str, mistakes: list[Mistake], only_named: bool
) -> list[str]:
    counts = _counted(student)
    mismatches = _mismatches(counts, variant(solution), remembers=False)
    if not mismatches:
        return []
    named = _named(counts, solution, mistakes)
    if not named and _only_near_ties(counts, solution):
        named = NEAR_TIES
    if only_named and not named:
        return []
    settings, rows, what, right, got = mismatches[0]
    given = f"ε {short(settings.epsilon)}"
    if len(rows) == 1:
        given = f"Q(s,·) = {row_text(rows[0])} and {given}"
    return [
        f"{named or UNKNOWN} With {given}, {what} should be played {right:.1%} of the time. Your "
        f"code played it {got:.1%} of the time."
    ]


def _counted(student: Student) -> Counts:
    counts: Counts = {}
    order = Random(0).sample(ROWS, len(ROWS))
    for seed, settings in enumerate((s for s in SETTINGS for _ in range(TRIALS)), 1):
        rows = [order[(s + seed) % len(order)] for s in range(len(MAP.cells))]
        _count_trial(student, rows, settings, seed, counts)
    return counts


def _count_trial(
    student: Student, rows: list[Row], settings: Settings, seed: int, counts: Counts
) -> None:
    run = student.run(MAP, [list(map(float, row)) for row in rows], settings, 0.7, seed)
    episodes, so_far, last = 0, 0, (0, 0)
    waiting = deque([last], maxlen=student.n + 1)  # for their updates
    if not student.learns:
        run.agent.learn = lambda *step: None  # type: ignore[method-assign]

    def watch(s: int, a: int, outcome: Outcome) -> bool:
        nonlocal episodes, so_far, last
        choice = Choice(settings, rows[s], so_far, *((rows[last[0]], last[1]) if so_far else ()))
        counts.setdefault(choice, Counter())[a] += 1
        waiting.append((s, a))
        for state, move in waiting:
            if run.entry(state, move) != rows[state][move]:
                write(run, state, move, float(rows[state][move]))
        run.agent.epsilon = settings.epsilon  # an agent may decay it
        so_far = min(so_far + 1, 2) if len(run.history) == episodes else 0
        episodes, last = len(run.history), (s, a)
        pulse()
        return False

    run.play(STEPS, watch=watch)


def _chances(agent: Any, choice: Choice) -> list[float]:
    agent.alpha, agent.gamma, agent.epsilon = choice.settings
    agent.Q, agent.last_state = [choice.row, choice.last_row], 1
    agent.moves_so_far, agent.last_move = choice.moves_so_far, choice.last_move
    chances = [0.0] * len(ACTIONS)

    def act(rng: Any) -> int:
        agent.rng = rng
        return int(agent.act(0))

    for chance, a in outcomes(act):
        chances[a] += chance
    return chances


def _mismatches(counts: Counts, agent: Any, remembers: bool) -> list[Mismatch]:
    """Each row is tested alone, and then all the rows together, which shows a smaller error."""
    expected: dict[tuple[Settings, Row | None, str], list[float]] = {}  # [n, right, got]
    known: dict[Choice, list[float]] = {}
    for choice, moves in counts.items():
        key = choice if remembers else Choice(*choice[:2])
        chances = known.get(key) or known.setdefault(key, _chances(agent, key))
        n, row = moves.total(), choice.row
        if any(moves[a] and not chances[a] for a in ACTIONS) and remembers:
            return [Mismatch(choice.settings, [row], "", 0, 1)]
        best = [a for a in ACTIONS if row[a] == max(row)]
        groups = [(row, MOVES[a], [a]) for a in ACTIONS] + [(None, "a best move", best)]
        groups += [
            (None, f"{MOVES[a]} (when it is not best)", [a]) for a in ACTIONS if a not in best
        ]
        for where, what, among in groups:
            sums = expected.setdefault((choice.settings, where, what), [0.0, 0.0, 0.0])
            sums[0] += n
            sums[1] += n * sum(chances[a] for a in among)
            sums[2] += sum(moves[a] for a in among)
    ranked = sorted(expected.items(), key=lambda item: _plainness(item[0][1], item[1]))
    return [
        Mismatch(settings, [row] if row else ROWS, what, right / n, got / n)
        for (settings, row, what), (n, right, got) in ranked
        if surprise(n, right / n, got / n) > SURPRISE
    ]


def _plainness(row: Row | None, sums: list[float]) -> tuple[int, float]:
    """The order of the examples: the simplest row first, and in it the largest error."""
    return ROWS.index(row) if row else len(ROWS), -abs(sums[1] - sums[2]) / sums[0]


def _named(counts: Counts, solution: str, mistakes: list[Mistake]) -> str:
    for mistake in mistakes:
        for constant in mistake.get("constants", [0]):
            pulse()
            if not _mismatches(
                counts, variant(solution, mistake, constant), remembers="of" in mistake
            ):
                return in_words(mistake, constant)
    return ""


def _only_near_ties(counts: Counts, solution: str) -> bool:
    def has_near_tie(row: Row) -> bool:
        return any(0 < max(row) - value <= NEAR for value in row)

    clear = {choice: moves for choice, moves in counts.items() if not has_near_tie(choice.row)}
    return not _mismatches(clear, variant(solution), remembers=False)
