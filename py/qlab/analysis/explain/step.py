"""Plays one step and says what happened, with the numbers that the agent's code used."""

import ast
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress, count
from operator import ne
from typing import Any

from qlab.analysis.explain.recorder import Line, Recorder
from qlab.analysis.explain.twins import OLD, RESULT
from qlab.analysis.explain.working import adding_up, term
from qlab.running.episode import Run, Watcher
from qlab.running.loading import Program, builtin_source
from qlab.running.mistakes import line_of
from qlab.text.numbers import apart, counted, short, signed
from qlab.world.table import Outcome

SHOWN_LINES, SHOWN_CHANGES, LISTED_CHANGES = 8, 4, 200


@dataclass
class Explanation:
    text: str
    more_title: str  # `more` is folded away under this title
    more: str
    data: dict[str, Any]
    formula: list[str]  # with its numbers, if the rule is Q-learning's own
    ended: bool  # the step was the last of its episode


def explain_step(run: Run, play: Callable[[Watcher], None], how: str) -> Explanation:
    """`how` says who chose the move, if it was not the agent."""
    world, agent, episodes = run.world, run.agent, len(run.history)
    program, planned = run.program, agent.next_action is not None
    before = run.entries()
    ranks = run.table() if run.has_v else before
    recorder = Recorder(program)

    def check(s: int, a: int, outcome: Outcome) -> bool:
        run.check(s, " in this step")
        return True

    with recorder.recording():
        play(check)
    after = run.entries()
    assert run.last
    s, a, outcome = run.last
    name, move = world.name, world.action_name(s, a)
    if run.has_chances:
        how = f"its chance was {short(ranks[s][a], 3)}"
    how = how or _choice(ranks[s], a, planned, own_act=line_of(agent, "act") is not None)
    entry = 0 if run.has_v else a
    was, now = before[s][entry], after[s][entry]
    story = [f"{name(s)} → {name(outcome.s2)}: {move} ({how}), reward {signed(outcome.reward)}"]
    story += world.events(s, a, outcome)
    if ended := len(run.history) > episodes:
        ending = "is over" if outcome.done else "ran out of steps"
        story.append(
            f"Episode {episodes + 1:,} {ending} after {counted(run.history.lengths[-1], 'step')}."
        )

    changes = [
        f"{run.entry_name(state, b)}: {' → '.join(apart(old, new))}"
        for state in sorted(compress(count(), map(ne, before, after)), key=s.__ne__)  # s first
        for b, (old, new) in enumerate(zip(before[state], after[state], strict=True))
        if old != new
    ] or [f"{run.entry_name(s, a)}: {short(was)} → {short(now)}, no change"]
    if run.has_chances and (chance := run.values(s)[a]) != ranks[s][a]:
        chances = " → ".join(apart(ranks[s][a], chance))
        changes.insert(1, f"The chance of {move} in {name(s)}: {chances}")
    is_stock = (
        _is_stock_rule(program, recorder.lines)
        and len(changes) == 1
        and recorder.lines[-1].numbers[RESULT] == now
    )
    shown = [] if is_stock and program.is_builtin else _main_lines(recorder, now)
    formula = _formula(recorder.lines, outcome.done) if is_stock else []
    hidden = [line for line in recorder.lines if all(line is not other for other in shown)]
    hidden_changes, more_lines = changes[SHOWN_CHANGES:], recorder.turns.total() - len(shown)
    titles = []
    if more_lines:
        titles.append(f"{counted(more_lines, 'more line')} ran" if shown else "The Python that ran")
    if hidden_changes:
        titles.append(f"{len(hidden_changes):,} more of the table's values changed")
    more = [*_code(recorder, hidden), *hidden_changes[:LISTED_CHANGES]]
    if unlisted := more_lines + len(hidden_changes) - len(more):
        more.append(f"… and {unlisted:,} more")
    return Explanation(
        text="\n".join([*story, *formula, *_code(recorder, shown), *changes[:SHOWN_CHANGES]]),
        more_title="; ".join(titles),
        more="\n".join(more),
        data={
            "s": world.names[s],
            "s2": world.names[outcome.s2],
            "action": world.actions[s][a],
            "moved": world.actions[s][world.taken(s, a, outcome)],
            "reward": outcome.reward,
            "done": outcome.done,
            "old": was,
            "new": now,
            "future": 0.0 if outcome.done else max(before[outcome.s2]),
        },
        formula=formula,
        ended=ended,
    )


def _main_lines(recorder: Recorder, new: float) -> list[Line]:
    """All the lines if they are few. Otherwise each statement once, up to the update at least."""
    if recorder.turns.total() <= SHOWN_LINES:
        return recorder.lines
    lines = recorder.outline
    stores = [i for i, line in enumerate(lines) if line.statement.stores]
    updates = [i for i in stores if lines[i].numbers[RESULT] == new] or stores or [len(lines) - 1]
    return lines[max(0, updates[-1] + 1 - SHOWN_LINES) :][:SHOWN_LINES]


def _code(recorder: Recorder, lines: list[Line]) -> list[str]:
    texts, functions = [], recorder.functions
    for line in lines:
        text = f"{line.statement.line:>2}  {line.statement.text}\n    {line.worked(functions)}"
        if (turns := recorder.turns[id(line.statement)]) > 1:
            text += f"  (pass {line.turn:,} of {turns:,})"
        texts.append(text)
    return texts


def _choice(q: list[float], a: int, planned: bool, own_act: bool) -> str:
    if q[a] == max(q):
        return "tied for best" if q.count(q[a]) > 1 else "the best move"
    return "chosen a step ago" if planned else "not the best move" if own_act else "exploring"


def _formula(lines: list[Line], done: bool) -> list[str]:
    future, target, update = lines
    old, r = update.numbers[OLD], target.operand("r")
    others = old, update.operand("alpha"), target.operand("gamma"), future.numbers[RESULT]

    def write(digits: int) -> str:
        q, alpha, gamma, best = (term(x, digits) for x in others)
        return f"{short(old, digits)} + {alpha}·({short(r, digits)} + {gamma}·{best} - {q})"

    working, result = adding_up(write, update.numbers[RESULT])
    formula = ["Q ← Q + α·(r + γ·max Q(s′,·) − Q)", f"  = {working}", f"  = {result}"]
    return ["Nothing follows an ending, so max Q(s′,·) is 0.", *formula] if done else formula


def _is_stock_rule(program: Program, lines: list[Line]) -> bool:
    """The method that ran is Q-learning's own, comments aside, and it alone did any arithmetic."""
    learn = _learn_at(program.source, _first_line(program))
    return (
        learn == _learn_at(builtin_source("q-learning"), None)
        and [len(line.numbers) for line in lines[1:]] == [4, 5]
        and "max" not in program.namespace
    )


def _first_line(program: Program) -> int:
    code = getattr(program.main_class.learn, "__code__", None)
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
