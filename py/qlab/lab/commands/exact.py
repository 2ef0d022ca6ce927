"""Commands that work from the world's table, which the learner never sees.

They import the solver only when they run, because NumPy must not delay start-up.
"""

import math

from qlab.lab.core import Lab
from qlab.lab.grammar import Number, Reply, Slices, command
from qlab.lab.state import MAX_SWEEPS
from qlab.lab.sweeps import sweep
from qlab.lab.views.data import by_action, by_state
from qlab.lab.views.policy import beyond_the_cap
from qlab.text.errors import LabError
from qlab.text.numbers import Range, counted, finite, short
from qlab.world.policy import Moves
from qlab.world.routes import policy_path
from qlab.world.table import Table

GROUP = "The exact answer"


@command(
    "solve",
    GROUP,
    help="Computes Q* from the transition table and shows it. The learner's table does not change.",
    in_setup=True,
)
def solve(lab: Lab) -> Reply:
    from qlab.world.exact import solver

    run, world = lab.state.run, lab.state.run.world
    solution = solver.solve(world, run.settings["gamma"])
    values, own = solution.values, short(run.start_value())
    lines = [f"V*(start) is {short(solution.start_value, 6)}. The learner's estimate is {own}."]
    if len(world.starts) > 1:
        lines.append(
            f"Both are averages over the {len(world.starts):,} states in which an episode can "
            "start."
        )
    unbounded = [s for s in world.states if math.isinf(values[s])]
    if rising := sum(values[s] > 0 for s in unbounded):
        lines.append(
            f"Values grow without limit in {counted(rising, 'state')}: at γ 1, a loop gives "
            "rewards for ever. A γ below 1 keeps them finite."
        )
    if falling := len(unbounded) - rising:
        lines.append(
            f"Values fall without limit in {counted(falling, 'state')}: at γ 1, no policy is sure "
            "to reach an ending from there, and the costs never stop. A γ below 1 keeps them "
            "finite."
        )
    chances = {}
    if world.has_routes:
        goal, trap = solver.ending_chances(world, solution.policy.__getitem__, world.cap)
        chances = {"chance": goal, "trap_chance": trap}
    if world.is_a_race:
        lines += _about_the_route(world, solution.policy.__getitem__, goal, trap)
    lab.state.view = "optimal"

    def tables() -> dict[str, object]:
        return {
            "values": by_state(world, lambda s: finite(values[s])),
            "q": by_action(world, solution.q),
            "policy": by_state(world, lambda s: _names(world, s, solution.policy[s])),
            "unbounded": [world.names[s] for s in unbounded],
        }

    data = {"start_value": finite(solution.start_value), **chances}
    return Reply("\n".join(lines), data, draws=True, tables=tables)


def _about_the_route(world: Table, policy: Moves, goal: float, trap: float) -> list[str]:
    path = policy_path(world, policy)
    if world.slip:
        text = (
            f"The optimal policy reaches the goal within {counted(world.cap, 'step')} "
            f"{goal:.1%} of the time, and a trap {trap:.1%} of the time."
        )
    elif path.outcome == "loop":
        text = "The optimal policy never finishes: it loops."
    elif path.outcome == "goal":
        text = f"The optimal policy reaches the goal in {counted(len(path.steps), 'step')}."
    else:
        text = f"The optimal policy reaches the trap in {counted(len(path.steps), 'step')}."
    return [text, *beyond_the_cap(world, path)]


def _names(world: Table, s: int, actions: list[int]) -> list[str]:
    return [world.actions[s][a] for a in actions] if world.actions[s] else []


@command(
    "iterate",
    GROUP,
    Number(Range(0, MAX_SWEEPS, whole=True), "n", "sweep"),
    help="Runs n more sweeps of the planner. With any other agent, it shows value iteration after "
    "n more sweeps. If another view was showing, it counts from zero. /iterate 0 starts again.",
    aliases=("sweep",),
    examples=("1", "10"),
    in_setup=True,
)
def iterate(lab: Lab, count: int = 1) -> Reply | Slices:
    from qlab.world.exact.solver import sweeps

    state, world = lab.state, lab.state.run.world
    if state.run.kind == "planner":
        return sweep(lab, count)
    total = count + state.sweeps if count and state.view == "sweeps" else count
    if total > MAX_SWEEPS:
        raise LabError(
            f"Value iteration is shown for up to {MAX_SWEEPS:,} sweeps. /solve finishes it."
        )
    q, change = sweeps(world, state.run.settings["gamma"], total)
    state.view, state.sweeps = "sweeps", total
    news = (
        f"The largest change was {short(change, 3)}." if change else "Nothing changed: this is V*."
    )
    headline = f"Sweep {total:,}: V(start) is {short(world.from_start(lambda s: max(q[s])))}."
    lines = [f"{headline} {news}" if total else headline]
    if total == count:
        lines.append(f"This is the lab's own value iteration, and it does not use {state.agent}.")
    return Reply(
        "\n".join(lines),
        {"sweep": total, "change": change, "values": by_state(world, lambda s: max(q[s]))},
        draws=True,
    )
