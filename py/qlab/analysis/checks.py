"""Checks an exercise by what the code does, and names the misconception behind a failure."""

import math
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from qlab.agents.base import ACTIONS, Agent
from qlab.agents.loading import Program
from qlab.agents.mistakes import Table, as_action, table_of
from qlab.cells import MOVES, cell_name
from qlab.figures import short
from qlab.pulse import pulse

ROWS, COLUMNS = 2, 3  # not square, so that swapping them shows
UNKNOWN = "The update gives the wrong number."
DRAWS = 12_000
TOLERANCE = 0.02  # over four standard errors of a share of that many draws
# No two values are alike, so a wrong look-up gives a wrong number.
DECOYS = [[0.2, 0.9, -0.3, 0.4], [0.1, 0.3, 0.5, -0.1], [-0.7, -0.25, -0.6, -0.8]]
DECOYS += [[1.5, 0.15, 0.35, 0.05], [0.45, 0.25, -0.15, 0.75], [2.0, 3.0, 5.0, 1.0]]


@dataclass(frozen=True)
class Case:
    s: int
    a: int
    r: float
    s2: int
    done: bool = False
    alpha: float = 0.25
    gamma: float = 0.8


CASES = (
    Case(0, 0, 1.0, 1),
    Case(4, 1, 1.0, 5, done=True),
    Case(1, 1, -0.04, 2, alpha=0.1, gamma=0.9),  # every next value is negative
    Case(3, 3, -1.0, 3, alpha=0.5, gamma=0.5),  # a bump: the next state is the same
    Case(3, 0, 0.0, 0, alpha=1.0, gamma=1.0),
    Case(1, 2, -1.0, 4, done=True, alpha=0.7),
)


def check(seed: int, source: str, exercise: str) -> list[str]:
    """What is wrong with the code; nothing if it passes. No exercise tests only that it loads."""
    program = Program(source, seed)
    table_of(_agent(program, CASES[0], 0.1, seed), ROWS * COLUMNS)
    return list(EXERCISES[exercise](program)) if exercise else []


def _agent(program: Program, case: Case, epsilon: float, seed: int = 1) -> Agent:
    pulse()
    settings = {"alpha": case.alpha, "gamma": case.gamma, "epsilon": epsilon, "seed": seed, "q0": 0}
    agent = program.create(ROWS, COLUMNS, settings)
    table_of(agent, ROWS * COLUMNS)
    for s, row in enumerate(DECOYS):
        for a, value in enumerate(row):
            agent.Q[s][a] = value
    agent.start_episode()
    return agent


def _epsilon_greedy(program: Program) -> Iterator[str]:
    def shares(q: list[float], epsilon: float) -> tuple[list[float], str]:
        agent, counts = _agent(program, CASES[0], epsilon), Counter[int]()
        for a in ACTIONS:
            agent.Q[4][a] = q[a]
        for _ in range(DRAWS):
            pulse()
            counts[as_action(agent, agent.act(4), 4)] += 1
        got = [counts[a] / DRAWS for a in ACTIONS]
        right = [epsilon / 4 + (1 - epsilon) * (x == max(q)) / q.count(max(q)) for x in q]
        a = max(ACTIONS, key=lambda a: abs(got[a] - right[a]))
        case = (
            f"With Q(s,·) = {_row(q)} and ε {epsilon:g}, {MOVES[a]} should be played "
            f"{right[a]:.1%} of the time; your code played it {got[a]:.1%} of the time."
        )
        return got, case if abs(got[a] - right[a]) > TOLERANCE else ""

    plain = [0.1, 0.3, 0.5, -0.1]
    got, case = shares(plain, 0.2)
    if case:
        symptoms = {
            "It explores with chance 1 − ε: the two branches are the wrong way round.": 0.4,
            "It never explores: ε has no effect.": 1.0,
            "It always moves at random, or never looks at this state's values.": 0.25,
            "Exploring leaves out the best move; it should pick among all four.": 0.8,
        }
        named = [text for text, share in symptoms.items() if abs(got[2] - share) < TOLERANCE]
        if max(got) > 0.8 and got[2] < 0.5:
            named = ["The greedy move is not the one with this state's highest value."]
        elif min(got) == 0 and max(got) < 1:
            named = ["Exploring never picks one of the four moves."]
        yield f"{(named or ['The moves do not come up as often as they should.'])[0]} {case}"
        return
    for q, epsilon, mistake in (
        ([-0.7, -0.25, -0.6, -0.8], 0.0, "With ε 0 the best move is missed when all are negative."),
        ([0.0, 0.0, 0.0, 0.0], 0.0, "Ties always go one way, or unevenly: break them at random."),
        ([0.1, 0.5, -0.2, 0.5], 0.0, "A tie is not shared evenly among the tied moves alone."),
        (plain, 0.8, "The chance of exploring does not follow ε."),
    ):
        got, case = shares(q, epsilon)
        if case:
            explores = epsilon == 0 and q[0] < 0 and got[1] > 0.5
            yield f"{'The chance of exploring does not follow ε.' if explores else mistake} {case}"
            return


def _q_learning(program: Program) -> Iterator[str]:
    found: dict[str, str] = {}
    for case in CASES:
        for seed in range(1, 9):  # at ε 1, a rule that samples the next move gives itself away
            agent = _agent(program, case, 1.0, seed)
            agent.learn(case.s, case.a, case.r, case.s2, case.done)
            mistake, example = _judge(case, table_of(agent, len(DECOYS)), max(DECOYS[case.s2]))
            if mistake:
                found.setdefault(mistake, example)
                break
        if found and case.done:  # one ordinary step and one ending are enough to name it
            break
    named = [mistake for mistake in found if mistake != UNKNOWN] or list(found)
    return (f"{mistake} {found[mistake]}" for mistake in named)


def _sarsa(program: Program) -> Iterator[str]:
    for case in (case for case in CASES if case.s != case.s2):
        results = [_sarsa_step(program, case, seed) for seed in range(1, 41)]
        next_values = DECOYS[case.s2]
        for played, table in results:
            mistake, example = _judge(case, table, next_values[played])
            if not mistake:
                continue
            # Which next move, if any, would each run's number have been right for?
            learned = [
                {a2 for a2 in ACTIONS if not _judge(case, t, next_values[a2])[0]}
                for _, t in results
            ]
            if not case.done and all(learned):
                mistake = "It learns from one next action and plays a different one."
                if all(next_values.index(max(next_values)) in moves for moves in learned):
                    mistake = (
                        "It learns from the best next move, as Q-learning does, not the one played."
                    )
            then = "" if case.done else f" The next move played was {MOVES[played]}."
            yield f"{mistake} {example}{then}"
            return
        if not case.done and len({played for played, _ in results}) == 1:
            yield (
                "The next move never explores. With ε 1, 40 tries should bring up all 4 moves; "
                "your code played 1."
            )
            return
        played, best = _sarsa_step(program, case, 1, 0.0)[0], next_values.index(max(next_values))
        if not case.done and played != best:
            yield (
                "The next move is chosen for the wrong state, or not ε-greedily. With ε 0 and "
                f"Q(s′,·) = {_row(next_values)} it should be {MOVES[best]}; your code played "
                f"{MOVES[played]}."
            )
            return


def _sarsa_step(program: Program, case: Case, seed: int, epsilon: float = 1.0) -> tuple[int, Table]:
    """The next move that the loop would play, and the table once the update has been made."""
    agent = _agent(program, case, epsilon, seed)
    agent.learn(case.s, case.a, case.r, case.s2, case.done)
    if case.done:
        agent.end_episode()
        return 0, table_of(agent, len(DECOYS))
    planned, agent.next_action = agent.next_action, None
    played = as_action(agent, agent.act(case.s2) if planned is None else planned, case.s2)
    table = table_of(agent, len(DECOYS))
    if table == DECOYS:  # it may be waiting to see the next move played
        agent.learn(case.s2, played, 0.0, 5, False)
        table = table_of(agent, len(DECOYS))
        table[case.s2][played] = DECOYS[case.s2][played]
    return played, table


def _judge(case: Case, table: Table, next_value: float) -> tuple[str, str]:
    """The misconception behind one update, or no text if it is right, and the case in words."""
    s, a, old = case.s, case.a, DECOYS[case.s][case.a]
    future = 0.0 if case.done else next_value
    expected, actual = _update(case, old, future), table[s][a]
    example = (
        f"With {_entry(s, a)} = {old:g}, reward {case.r:g}, Q({cell_name(case.s2, COLUMNS)},·) = "
        f"{_row(DECOYS[case.s2])}, α {case.alpha:g}, γ {case.gamma:g} and done {case.done}, "
        f"it should become {short(expected)}; your code gave {short(actual)}."
    )
    for other, move in ((i, j) for i in range(len(DECOYS)) for j in ACTIONS if (i, j) != (s, a)):
        if not math.isclose(table[other][move], DECOYS[other][move], abs_tol=1e-6):
            change = f"{DECOYS[other][move]:g} to {short(table[other][move])}"
            return (
                "The wrong entry is updated.",
                f"{example} {_entry(other, move)} went from {change}.",
            )
    if math.isclose(actual, expected, abs_tol=1e-6):
        return "", example
    for mistake, value in _misconceptions(case, old, future):
        if math.isclose(actual, value, abs_tol=1e-6):
            return mistake, example
    return UNKNOWN, example


def _misconceptions(case: Case, old: float, future: float) -> Iterator[tuple[str, float]]:
    """What the entry would become under each of the usual mistakes."""
    target, next_values = case.r + case.gamma * future, DECOYS[case.s2]
    yield "The table does not change.", old
    yield (
        "γ is left out: the future is not discounted.",
        _update(replace(case, gamma=1), old, future),
    )
    yield "α is left out: the value jumps all the way to the target.", target
    yield "The old value is not subtracted from the target.", old + case.alpha * target
    yield "The old value is thrown away, not adjusted.", case.alpha * (target - old)
    yield "The reward is left out.", _update(replace(case, r=0), old, future)
    yield "The value moves away from the target.", old - case.alpha * (target - old)
    yield (
        "α and γ are swapped.",
        _update(replace(case, alpha=case.gamma, gamma=case.alpha), old, future),
    )
    if case.done:
        for value in next_values:
            yield (
                "It bootstraps past an ending, where there is no future.",
                _update(case, old, value),
            )
        return
    yield (
        "γ discounts the old value too.",
        old + case.alpha * (case.r + case.gamma * (future - old)),
    )
    yield "γ discounts the reward too.", old + case.alpha * (case.gamma * (case.r + future) - old)
    yield "The max is over the wrong state.", _update(case, old, max(DECOYS[case.s]))
    if max(next_values) < 0:
        yield "The best next value is never allowed below 0.", _update(case, old, 0)
    yield "The future is left out.", _update(case, old, 0)
    for value in next_values:
        yield "The future is taken from the wrong next move.", _update(case, old, value)
    for value in DECOYS[case.s]:
        yield "The future is read from the wrong state.", _update(case, old, value)
    yield "The future is an average over the next moves.", _update(case, old, sum(next_values) / 4)
    yield (
        "It uses the best move's number, not its value.",
        _update(case, old, next_values.index(max(next_values))),
    )


def _update(case: Case, old: float, future: float) -> float:
    return old + case.alpha * (case.r + case.gamma * future - old)


def _entry(s: int, a: int) -> str:
    return f"Q({cell_name(s, COLUMNS)}, {MOVES[a]})"


def _row(q: list[float]) -> str:
    return f"[{', '.join(f'{value:g}' for value in q)}]"


EXERCISES: dict[str, Callable[[Program], Iterator[str]]] = {
    "epsilon-greedy": _epsilon_greedy,
    "q-learning": _q_learning,
    "sarsa": _sarsa,
}
