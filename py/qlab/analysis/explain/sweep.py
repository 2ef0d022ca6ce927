"""Says what a planner's last sweep did for one state, with the numbers that its code used."""

import io
from collections.abc import Callable, Iterator
from contextlib import redirect_stdout, suppress
from typing import Any

from qlab.analysis.explain.recorder import Line, Recorder
from qlab.running import codec, memory
from qlab.running.loading import Program
from qlab.running.sweeping import Sweeping
from qlab.text.numbers import apart, counted

MAX_VISITS = 2  # of a sweep that comes to the state many times, the last ones are shown
MAX_LINES = 60  # in each
Visit = list[Line | int]  # the lines that ran, and before each backup the number of its action


def explain_sweep(run: Sweeping, s: int) -> list[str]:
    """Makes the sweep again, on a copy. Nothing is said if it is unknown, or goes differently."""
    if run.before is None:
        return []
    is_same = False
    with run.program.undisturbed(), redirect_stdout(io.StringIO()), suppress(Exception):
        program = Program(run.program.source, run.program.seed)
        copy = Sweeping(program, run.world, run.settings, run.following)
        fresh = memory.variables(program, copy.agent)
        memory.assign(program, copy.agent, codec.decode(run.before, fresh))
        old, watcher = copy.value(s), _Watcher(copy, s)
        with watcher.recording():
            copy.sweep()
        is_same = copy.state_values() == run.state_values()
    if not is_same:
        return []
    lines = [f"Sweep {run.steps:,}: {run.entry_name(s, 0)}: {' → '.join(apart(old, run.value(s)))}"]
    functions, previous = watcher.functions, None
    for number, visit in enumerate(watcher.visits, watcher.count - len(watcher.visits) + 1):
        if watcher.count > 1:
            lines.append(f"Pass {number:,} of {watcher.count:,} over this state:")
        for item in visit[:MAX_LINES] + visit[MAX_LINES:][-1:]:
            if isinstance(item, int):
                lines.append(f"For {run.world.action_name(s, item)}:")
                continue
            if item is visit[-1] and len(visit) > MAX_LINES + 1:
                lines.append(f"    and {counted(len(visit) - MAX_LINES - 1, 'more line')}")
            if item.statement is not previous:
                lines.append(f"{item.statement.line:>2}  {item.statement.text}")
            lines.append(f"    {item.worked(functions)}")
            previous = item.statement
    return lines


class _Watcher(Recorder):
    """Records from when the planner comes to one state until it goes on to another."""

    def __init__(self, run: Sweeping, s: int) -> None:
        super().__init__(run.program, terms=True)
        self.visits: list[Visit] = []
        self.count, self.is_on, self._s = 0, False, s
        agent: Any = run.agent
        outcomes = agent.outcomes

        def watched_outcomes(state: int, a: int) -> Any:
            self._reach(state)
            if self.is_on:
                self.visits[-1].append(a)
            return outcomes(state, a)

        agent.outcomes, agent.states = watched_outcomes, _States(agent.states, self._reach)

    def _reach(self, state: int | None) -> None:
        if state == self._s and not self.is_on:
            self.visits, self.count = [*self.visits[1 - MAX_VISITS :], []], self.count + 1
        self.is_on = state == self._s

    def _add(self, line: Line) -> None:
        if not line.says_nothing:
            self.visits[-1].append(line)


class _States(list[int]):
    """Tells which state a loop over it has reached, and when the loop is over."""

    def __init__(self, states: list[int], reach: Callable[[int | None], None]) -> None:
        super().__init__(states)
        self._reach = reach

    def __iter__(self) -> Iterator[int]:
        for s in super().__iter__():
            self._reach(s)
            yield s
        self._reach(None)
