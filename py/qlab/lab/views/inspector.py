"""One cell in detail: its four values, its tries, and its Bellman sum."""

from qlab.lab.state import State
from qlab.running.mistakes import QTable
from qlab.text.cells import MOVES
from qlab.text.numbers import short, signed
from qlab.wire.messages import Cell, CellRow


def cell_of(state: State, table: QTable, s: int) -> Cell:
    run, world = state.run, state.run.world
    cell = Cell(s=s, name=world.map.name(s), extra_title="tried", rows=[], note="")
    if state.view == "hidden" and not run.seen[s] and s not in (world.start, run.s):
        cell["note"] = "Not visited yet."
        return cell
    if not world.landings[s]:
        cell["note"] = _description(state, s)
        return cell
    q, extras = table[s], [f"{tries:,}" for tries in run.tries[s]]
    ranked = q
    if state.view in ("optimal", "error"):
        from qlab.analysis.exact.solver import solve

        solution = solve(world, run.settings["gamma"])
        cell["extra_title"], extras = "Q*", [short(value) for value in solution.q[s]]
        if state.view == "optimal":
            ranked = [float(a in solution.policy[s]) for a in range(4)]
            cell["note"] = _bellman_sum(state, s, solution.policy[s][0], solution.values)
    cell["rows"] = [
        CellRow(q=short(q[a]), extra=extras[a], best=min(ranked) < ranked[a] == max(ranked))
        for a in range(4)
    ]
    return cell


def _description(state: State, s: int) -> str:
    map = state.run.world.map
    if map.cells[s] == "#":
        return "A wall: a move into it stays put."
    payout = map.payouts[map.cells[s]]
    pays = f"pays {signed(payout.reward)}" + (
        f" on average (sd {short(payout.sd)})" * bool(payout.sd)
    )
    if not payout.ends:
        return f"A cliff: it {pays} and sends the agent back to the start."
    return f"A {'goal' if state.run.world.is_goal(s) else 'trap'}: it {pays} and ends the episode."


def _bellman_sum(state: State, s: int, a: int, values: list[float]) -> str:
    world, gamma = state.run.world, state.run.settings["gamma"]
    lines = [f"V* = Σ P·(r + γ·V*), {MOVES[a]}:"]
    for p, to in world.transitions(s, a):
        future = (
            "" if to.done else f" + {short(gamma)}·{short(values[to.s2], 3)}".replace("·-", "·−")
        )
        lines.append(f"{world.map.name(to.entered)} {short(p, 3)}·({short(to.reward)}{future})")
    return "\n".join([*lines, f"= {short(values[s])}"])
