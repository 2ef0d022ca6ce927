"""One state in detail: its values, its tries, and its Bellman sum."""

from collections.abc import Sequence

from qlab.lab.state import State
from qlab.running.mistakes import QTable
from qlab.text.numbers import counted, short
from qlab.wire.messages import Cell, CellRow

MAX_ROWS, MAX_TERMS = 100, 12


def cell_of(state: State, table: QTable, s: int) -> Cell:
    run, world = state.run, state.run.world
    title = f"{'Cell' if state.is_on_a_map else 'State'} {world.name(s)}"
    cell = Cell(s=s, title=title, extra_title="tried", rows=[], note="")
    if state.view == "hidden" and not run.seen[s] and s not in (world.start, run.s):
        cell["note"] = "Not visited yet."
        return cell
    if not world.actions[s]:
        cell["note"] = world.description(s)
        return cell
    q, notes = table[s], []
    ranked: Sequence[float] = q
    extras: Sequence[float] = run.tries[s]
    if state.view in ("optimal", "error"):
        from qlab.world.exact.solver import solve

        solution = solve(world, run.settings["gamma"])
        cell["extra_title"], extras = "Q*", solution.q[s]
        if state.view == "optimal":
            right = set(solution.policy[s])
            ranked = [float(a in right) for a in range(len(q))]
            notes.append(_bellman_sum(state, s, solution.policy[s][0], solution.values))
    low, high = min(ranked), max(ranked)
    shown = sorted(sorted(range(len(q)), key=ranked.__getitem__, reverse=True)[:MAX_ROWS])
    cell["rows"] = [
        CellRow(
            action=world.action_label(s, a),
            q=short(q[a]),
            extra=f"{extras[a]:,}" if isinstance(extras[a], int) else short(extras[a]),
            best=low < ranked[a] == high,
        )
        for a in shown
    ]
    if len(q) > MAX_ROWS:
        notes.append(f"These are the best {MAX_ROWS} of its {len(q):,} actions.")
    cell["note"] = "\n".join(notes)
    return cell


def _bellman_sum(state: State, s: int, a: int, values: list[float]) -> str:
    world, gamma = state.run.world, state.run.settings["gamma"]
    lines, outcomes = [f"V* = Σ P·(r + γ·V*), {world.action_name(s, a)}:"], world.outcomes(s)[a]
    for to in outcomes[:MAX_TERMS]:
        future = f" + {short(gamma)}·{short(values[to.s2], 3)}".replace("·-", "·−")
        terms = short(to.reward) if to.done else short(to.reward) + future
        lines.append(f"{world.name(to.via)} {short(to.chance, 3)}·({terms})")
    if outcomes[MAX_TERMS:]:
        lines.append(f"and {counted(len(outcomes) - MAX_TERMS, 'more outcome')}")
    return "\n".join([*lines, f"= {short(values[s])}"])
