"""Checks an exercise by what the code does, and names the misconception behind a failure."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from qlab.agents.base import ACTIONS, Agent
from qlab.agents.loading import Program
from qlab.agents.mistakes import Table, as_action, table_of
from qlab.analysis.misconceptions import (
    COLUMNS,
    DECOYS,
    ROWS,
    Attempt,
    Case,
    close,
    findings,
    row_text,
)
from qlab.cells import MOVES
from qlab.errors import CodeError
from qlab.pulse import pulse

SIZE = ROWS * COLUMNS
DRAWS = 12_000
TOLERANCE = 0.02  # over four standard errors of a share of that many draws
# Between them, the ordinary steps have their best next value at each of the four moves.
CASES = (
    Case(0, 0, 1.0, 1),
    Case(1, 1, -0.04, 2, alpha=0.1, gamma=0.9),  # every next value is negative
    Case(3, 3, -1.0, 3, alpha=0.5, gamma=0.5),  # a bump: the next state is the same
    Case(3, 0, 0.0, 0, alpha=1.0, gamma=1.0),
    Case(1, 2, 0.5, 4, alpha=0.3, gamma=0.6),
    Case(4, 1, 1.0, 5, done=True),
    Case(1, 2, -1.0, 4, done=True, alpha=0.7),
)


def check(seed: int, source: str, exercise: str) -> list[str]:
    """What is wrong with the code; nothing if it passes. No exercise tests only that it loads."""
    program = Program(source, seed)
    table_of(_blank(program, CASES[0], 0.1, seed), SIZE)
    return list(EXERCISES[exercise](program)) if exercise else []


def _blank(program: Program, case: Case, epsilon: float, seed: int) -> Agent:
    pulse()
    settings = {"alpha": case.alpha, "gamma": case.gamma, "epsilon": epsilon, "seed": seed, "q0": 0}
    return program.create(ROWS, COLUMNS, settings)


def _agent(
    program: Program, case: Case, epsilon: float, seed: int = 1, table: Table = DECOYS
) -> Agent:
    """An agent whose values are those of the table."""
    agent = _blank(program, case, epsilon, seed)
    Q: Any = agent.Q
    by_pair = isinstance(Q, dict) and not hasattr(Q[0] if 0 in Q else _default(Q), "__len__")
    entries = [(s, a) for s in range(SIZE) for a in ACTIONS]
    for s, a in entries:
        if by_pair:
            Q[s, a] = table[s][a]
        else:
            Q[s][a] = table[s][a]
    held = table_of(agent, SIZE)
    for s, a in entries:
        if not close(held[s][a], table[s][a]):
            raise CodeError(
                f"The table does not hold what is put in it: self.Q[{s}][{a}] should be "
                f"{table[s][a]:g}, and your code gave {held[s][a]:g}. It needs a separate row of "
                "floats for each state."
            )
    agent.start_episode()
    return agent


def _default(table: Any) -> object:
    factory = getattr(table, "default_factory", None)
    return factory() if factory else None


def _epsilon_greedy(program: Program) -> Iterator[str]:
    def shares(q: list[float], epsilon: float) -> tuple[list[float], str]:
        agent = _agent(program, CASES[0], epsilon, table=[*DECOYS[:4], q, DECOYS[5]])
        counts = Counter[int]()
        for _ in range(DRAWS):
            pulse()
            counts[as_action(agent, agent.act(4), 4)] += 1
        got = [counts[a] / DRAWS for a in ACTIONS]
        right = [epsilon / 4 + (1 - epsilon) * (x == max(q)) / q.count(max(q)) for x in q]
        a = max(ACTIONS, key=lambda a: abs(got[a] - right[a]))
        case = (
            f"With Q(s,·) = {row_text(q)} and ε {epsilon:g}, {MOVES[a]} should be played "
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


def _q_learning(program: Program) -> list[str]:
    attempts = []
    for case in CASES:
        for seed in range(1, 9):  # at ε 1, a rule that samples the next move gives itself away
            agent = _agent(program, case, 1.0, seed)
            agent.learn(case.s, case.a, case.r, case.s2, case.done)
            attempts.append(Attempt(case, table_of(agent, SIZE)))
    return findings(attempts)


def _sarsa(program: Program) -> list[str]:
    cases = [case for case in CASES if case.s != case.s2]
    attempts = [_sarsa_step(program, case, 1.0, seed) for case in cases for seed in range(1, 31)]
    steps = [attempt for attempt in attempts if not attempt.case.done]
    wrong = [attempt for attempt in steps if not attempt.is_right]
    if wrong and all(replace(attempt, played=None).is_right for attempt in steps):
        mistake = "It learns from the best next move, as Q-learning does, not the one played."
        return [f"{mistake} {wrong[0].in_words()}"]
    if wrong and all(any(replace(one, played=a).is_right for a in ACTIONS) for one in wrong):
        return [f"It learns from one next action and plays a different one. {wrong[0].in_words()}"]
    return findings(attempts) or list(_next_moves(program, steps))[:1]


def _next_moves(program: Program, steps: list[Attempt]) -> Iterator[str]:
    """The update is right for the move that is played. Is that move chosen ε-greedily?"""
    if len({attempt.played for attempt in steps if attempt.case == CASES[0]}) == 1:
        yield (
            "The next move never explores. With ε 1, 30 tries should bring up all 4 moves; "
            "your code played 1."
        )
    for case in dict.fromkeys(attempt.case for attempt in steps):
        values, played = DECOYS[case.s2], _sarsa_step(program, case, 0.0, 1).played or 0
        if values[played] != max(values):
            yield (
                "The next move is chosen for the wrong state, or not ε-greedily. With ε 0 and "
                f"Q(s′,·) = {row_text(values)} it should be {MOVES[values.index(max(values))]}; "
                f"your code played {MOVES[played]}."
            )


def _sarsa_step(program: Program, case: Case, epsilon: float, seed: int) -> Attempt:
    """One update, and the next move that the loop would play."""
    agent = _agent(program, case, epsilon, seed)
    before = table_of(agent, SIZE)
    agent.learn(case.s, case.a, case.r, case.s2, case.done)
    if case.done:
        agent.end_episode()
        return Attempt(case, table_of(agent, SIZE), played=0)
    planned, agent.next_action = agent.next_action, None
    played = as_action(agent, agent.act(case.s2) if planned is None else planned, case.s2)
    table = table_of(agent, SIZE)
    if table == before:  # it may be waiting to see the next move played
        agent.learn(case.s2, played, 0.0, 5, False)
        table = table_of(agent, SIZE)
        table[case.s2][played] = before[case.s2][played]
    return Attempt(case, table, played)


EXERCISES: dict[str, Callable[[Program], Iterable[str]]] = {
    "epsilon-greedy": _epsilon_greedy,
    "q-learning": _q_learning,
    "sarsa": _sarsa,
}
