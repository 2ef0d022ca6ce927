"""One state in detail: its values, chances, tries and traces, and the sums behind its value."""

from collections.abc import Sequence
from contextlib import suppress

from qlab.lab.state import State
from qlab.lab.traces import Traces, keeps_traces
from qlab.lab.views.reading import chances_of
from qlab.running.mistakes import QTable, reporting_mistakes
from qlab.running.sweeping import Sweeping
from qlab.text.decimals import decimal
from qlab.text.errors import CodeError
from qlab.text.numbers import counted
from qlab.wire.messages import Cell, CellRow

MAX_ROWS, MAX_TERMS = 100, 12
BEST = "These are the best {} of its {:,} actions."
LIKELIEST = "These are the likeliest {} of its {:,} actions."
Columns = dict[str, Sequence[float]]  # by its title: a number for each action


def cell_of(state: State, table: QTable, s: int) -> Cell:
    run, world = state.run, state.run.world
    title = f"{'Cell' if state.is_on_a_map else 'State'} {world.name(s)}"
    cell = Cell(s=s, title=title, facts={}, heads=[], rows=[], note="", working=[])
    if state.view == "hidden" and not run.seen[s] and s not in (world.start, run.s):
        cell["note"] = "Not visited yet."
        return cell
    if not world.actions[s]:
        cell["note"] = world.description(s)
        return cell
    facts, columns, notes = _facts(state, s), _columns(state, table, s), []
    ranked: Sequence[float] = table[s]
    if state.view == "optimal" or (state.view == "error" and not run.follows):
        from qlab.world.exact.solver import solve

        solution = solve(world, run.settings["gamma"])
        columns.pop("tried", None)
        columns["Q*"] = solution.q[s]
        if run.has_v:
            facts["V*"] = solution.values[s]
        if state.view == "optimal":
            right = set(solution.policy[s])
            ranked = [float(a in right) for a in range(len(ranked))]
            notes.append(_bellman_sum(state, s, solution.policy[s][0], solution.values))
    if keeps_traces(run):
        traces = Traces(run)
        if traces.is_by_action:
            columns["trace"] = traces.row(s)
        else:
            facts["trace"] = traces.values[s]
    low, high, count = min(ranked), max(ranked), len(ranked)
    shown = sorted(sorted(range(count), key=ranked.__getitem__, reverse=True)[:MAX_ROWS])
    cell["facts"], cell["heads"] = {name: _text(name, x) for name, x in facts.items()}, [*columns]
    cell["rows"] = [
        CellRow(
            action=world.action_label(s, a),
            numbers=[_text(name, column[a]) for name, column in columns.items()],
            best=low < ranked[a] == high,
        )
        for a in shown
    ]
    if count > MAX_ROWS:
        notes.append((BEST if run.has_q else LIKELIEST).format(MAX_ROWS, count))
    cell["note"] = "\n".join(notes)
    return cell


def _facts(state: State, s: int) -> dict[str, float]:
    run, facts = state.run, {}
    if run.has_v:
        facts["V"] = run.value(s)
    if run.kind != "agent":
        facts[run.exact_name] = run.exact[s]
    name = state.policies.evaluated
    if state.view == "evaluated" and not (run.follows and name == state.followed):
        from qlab.world.exact.solver import policy_values

        facts[f"Vπ, {name}"] = policy_values(run.world, run.settings["gamma"], state.policy(name))[
            s
        ]
    if run.has_v and run.kind != "planner":
        facts["visits"] = sum(run.tries[s])
    return facts


def _columns(state: State, table: QTable, s: int) -> Columns:
    run, columns = state.run, Columns()
    if run.has_q:
        columns["Q"] = table[s]
    if run.has_chances:
        columns["chance"] = chances_of(run, table)[s]
    if run.kind != "planner":
        columns["tried"] = run.tries[s]
    return columns


def _text(name: str, number: float) -> str:
    if name in ("tried", "visits"):
        return f"{number:,}"
    if name in ("chance", "trace"):
        return decimal(number, 3 if abs(number) >= 0.01 else 1)
    return decimal(number)


def working_of(run: Sweeping, s: int) -> list[str]:
    """The planner's lines for that state in its last sweep, with their numbers."""
    from qlab.analysis.explain.sweep import explain_sweep

    if not run.world.actions[s]:
        return []
    with suppress(CodeError), reporting_mistakes():  # the sweep may go differently a second time
        if lines := explain_sweep(run, s):
            return lines
    return ["Make a sweep to see its lines here."]


class Workings:
    """For the pointer. Each state costs a whole sweep, so it is worked out once, and if quick."""

    def __init__(self) -> None:
        self._sweep: object = None
        self._known: dict[int, list[str]] = {}

    def of(self, run: Sweeping, s: int, is_playing: bool) -> list[str]:
        if is_playing:
            return ["Stop, to see a sweep's lines here."]
        if not run.is_quick_to_explain:
            return ["This sweep is long, so only /inspect shows its lines."]
        if (sweep := (run, run.steps, run.world, run.settings)) != self._sweep:
            self._sweep, self._known = sweep, {}
        if s not in self._known:
            self._known[s] = working_of(run, s)
        return self._known[s]


def _bellman_sum(state: State, s: int, a: int, values: list[float]) -> str:
    world, gamma = state.run.world, state.run.settings["gamma"]
    lines, outcomes = [f"V* = Σ P·(r + γ·V*), {world.action_name(s, a)}:"], world.outcomes(s)[a]
    for to in outcomes[:MAX_TERMS]:
        future = f" + {decimal(gamma)}·{decimal(values[to.s2], 3)}".replace("·-", "·−")
        terms = decimal(to.reward) if to.done else decimal(to.reward) + future
        lines.append(f"{world.name(to.via)} {decimal(to.chance, 3)}·({terms})")
    if outcomes[MAX_TERMS:]:
        lines.append(f"and {counted(len(outcomes) - MAX_TERMS, 'more outcome')}")
    return "\n".join([*lines, f"= {decimal(values[s])}"])
