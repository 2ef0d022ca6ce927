"""Plays one step and says what happened, with the numbers that the agent's code used."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from qlab.agents.loading import Program, builtin_source
from qlab.agents.mistakes import checked_row, line_of, table_of
from qlab.analysis.recorder import OLD, RESULT, Line, Recorder
from qlab.cells import MOVES
from qlab.episode import Run, Watcher
from qlab.figures import apart, counted, short, signed
from qlab.world.rules import Landing, World

SHOWN_LINES, SHOWN_CHANGES, LISTED_CHANGES = 6, 4, 200


@dataclass
class Explanation:
    text: str
    more_title: str  # `more` is folded away under this title
    more: str
    data: dict[str, Any]


def explain_step(
    run: Run, program: Program, play: Callable[[Watcher], None], how: str
) -> Explanation:
    """`how` says who chose the move, if it was not the agent."""
    world, agent, episodes = run.world, run.agent, len(run.history)
    planned = agent.next_action is not None
    before = table_of(agent, world.size)
    recorder = Recorder(program)

    def check(s: int, a: int, landing: Landing) -> bool:
        checked_row(agent, s, " in this step")
        return True

    with recorder.recording():
        play(check)
    after = table_of(agent, world.size)
    assert run.last
    s, a, landing = run.last
    name = world.map.name
    how = how or _choice(before[s], a, planned, own_act=line_of(agent, "act") is not None)
    story = [f"{name(s)} → {name(landing.s2)}: {MOVES[a]} ({how}), reward {signed(landing.reward)}"]
    story += _events(world, s, a, landing)
    if len(run.history) > episodes:
        ending = "is over" if landing.done else "ran out of steps"
        story.append(
            f"Episode {episodes + 1:,} {ending} after {counted(run.history.lengths[-1], 'step')}."
        )

    changes = [
        f"Q({name(state)}, {MOVES[move]}): {' → '.join(apart(old, new))}"
        for state in (s, *range(s), *range(s + 1, world.size))
        if before[state] != after[state]
        for move, (old, new) in enumerate(zip(before[state], after[state], strict=True))
        if old != new
    ] or [f"Q({name(s)}, {MOVES[a]}): {short(before[s][a])} → {short(after[s][a])}, no change"]
    code = [f"{r.statement.line:>2}  {r.statement.text}\n    {r.worked()}" for r in recorder.lines]
    is_stock = (
        _is_stock_rule(program, recorder.lines)
        and len(changes) == 1
        and recorder.lines[-1].numbers[RESULT] == after[s][a]
    )
    visible = 0 if is_stock and program.is_builtin else SHOWN_LINES
    formula = _formula(recorder.lines, landing.done) if is_stock else []
    hidden_code, hidden_changes = code[visible:], changes[SHOWN_CHANGES:]
    titles = []
    if hidden_code:
        count = counted(len(hidden_code) + recorder.unrecorded, "more line")
        titles.append(f"{count} ran" if visible else "The Python that ran")
    if hidden_changes:
        titles.append(f"{len(hidden_changes):,} more of the table's values changed")
    unlisted = recorder.unrecorded + len(hidden_changes[LISTED_CHANGES:])
    return Explanation(
        text="\n".join([*story, *formula, *code[:visible], *changes[:SHOWN_CHANGES]]),
        more_title="; ".join(titles),
        more="\n".join(
            [
                *hidden_code,
                *hidden_changes[:LISTED_CHANGES],
                *[f"… and {unlisted:,} more"][:unlisted],
            ]
        ),
        data={
            "s": name(s),
            "s2": name(landing.s2),
            "action": MOVES[a],
            "moved": MOVES[landing.moved],
            "reward": landing.reward,
            "done": landing.done,
            "old": before[s][a],
            "new": after[s][a],
            "future": 0.0 if landing.done else max(before[landing.s2]),
        },
    )


def _choice(q: list[float], a: int, planned: bool, own_act: bool) -> str:
    if q[a] == max(q):
        return "tied for best" if q.count(q[a]) > 1 else "the best move"
    return "chosen a step ago" if planned else "not the best move" if own_act else "exploring"


def _events(world: World, s: int, a: int, landing: Landing) -> list[str]:
    map, events = world.map, []
    if landing.moved != a:
        events.append(f"The wind made it slip {MOVES[landing.moved]}.")
    if map.updraft and map.updraft[s % map.columns]:
        events.append(f"The updraft added {counted(map.updraft[s % map.columns], 'cell')}.")
    if landing.entered == s:
        events.append("The way was blocked, so it stayed put.")
    elif landing.entered != landing.s2:
        events.append(f"It fell off the cliff at {map.name(landing.entered)}: back to the start.")
    elif landing.done:
        events.append("It reached a goal." if world.is_goal(landing.s2) else "It fell into a trap.")
    return events


def _formula(lines: list[Line], done: bool) -> list[str]:
    future, target, update = lines
    old, alpha, gamma, best = (
        f"({short(x)})" if x < 0 else short(x)
        for x in (
            update.numbers[OLD],
            update.operand("alpha"),
            target.operand("gamma"),
            future.numbers[RESULT],
        )
    )
    return [
        *["Nothing follows an ending, so max Q(s′,·) is 0."] * done,
        "Q ← Q + α·(r + γ·max Q(s′,·) − Q)",
        f"  = {old.strip('()')} + {alpha}·({short(target.operand('r'))} + {gamma}·{best} - {old})",
        f"  = {short(update.numbers[RESULT])}",
    ]


def _is_stock_rule(program: Program, lines: list[Line]) -> bool:
    """The method that ran is Q-learning's own, comments aside, and it alone did any arithmetic."""
    learn = _learn_at(program.source, _first_line(program))
    return (
        learn == _learn_at(builtin_source("q-learning"), None)
        and [len(line.numbers) for line in lines[1:]] == [4, 5]
        and "max" not in program.namespace
    )


def _first_line(program: Program) -> int:
    code = getattr(program.agent_class.learn, "__code__", None)
    return code.co_firstlineno if code else 0


@lru_cache(maxsize=8)
def _learn_at(source: str, line: int | None) -> list[str]:
    """A `learn` method's arguments and statements, less its annotations and docstring."""
    for node in ast.walk(ast.parse(source)):
        if (
            isinstance(node, ast.FunctionDef)
            and node.name == "learn"
            and line in (node.lineno, None)
        ):
            body = node.body[1:] if ast.get_docstring(node) else node.body
            return [argument.arg for argument in node.args.args] + [*map(ast.dump, body)]
    return []
