"""Commands that work from the map itself, which the learner never sees.

They import the solver only when they run, because NumPy must not delay start-up.
"""

import math

from qlab.lab.commands.looking import as_grid, beyond_the_cap
from qlab.lab.commands.settings import uses_alpha
from qlab.lab.core import Lab
from qlab.lab.grammar import Number, Reply, command
from qlab.lab.lessons import tutor
from qlab.lab.state import MAX_SWEEPS
from qlab.text.errors import LabError
from qlab.text.numbers import Range, counted, short
from qlab.world.policy import policy_path

GROUP = "The exact answer"


@command(
    "solve",
    GROUP,
    help="Computes Q* from the transition table and shows it. The learner's table is left alone.",
    in_setup=True,
)
def solve(lab: Lab) -> Reply:
    from qlab.analysis.exact import solver

    run, world = lab.state.run, lab.state.run.world
    solution = solver.solve(world, run.settings["gamma"])
    values, best = solution.values, solution.values[world.start]
    goal, trap = solver.ending_chances(world, solution.policy.__getitem__, world.map.cap)
    path = policy_path(world, solution.policy.__getitem__)
    own = short(max(run.agent.values(world.start)))
    lines = [f"V*(start) is {short(best, 6)}; the learner has {own}."]
    unbounded = [s for s in world.states if math.isinf(values[s])]
    if rising := sum(values[s] > 0 for s in unbounded):
        lines.append(
            f"Values are unbounded in {counted(rising, 'cell')}: at γ 1, a loop pays for ever. "
            "A γ below 1 keeps them finite."
        )
    if falling := len(unbounded) - rising:
        lines.append(
            f"Values are unbounded in {counted(falling, 'cell')}: at γ 1, no policy is sure to "
            "reach an ending from there, and the costs never stop. A γ below 1 keeps them finite."
        )
    if world.slip:
        lines.append(
            f"The optimal policy reaches the goal within {counted(world.map.cap, 'step')} "
            f"{goal:.1%} of the time, and a trap {trap:.1%} of the time."
        )
    elif path.outcome == "loop":
        lines.append("The optimal policy never finishes: it loops.")
    else:
        lines.append(
            f"The optimal policy reaches the {path.outcome} in "
            f"{counted(len(path.landings), 'step')}."
        )
    lines += beyond_the_cap(world, path)
    lab.state.view = "optimal"
    data = {
        "values": as_grid(world, lambda s: _finite(values[s])),
        "q": as_grid(world, lambda s: list(map(_finite, solution.q[s]))),
        "unbounded": [world.map.name(s) for s in unbounded],
        "chance": goal,
        "trap_chance": trap,
    }
    return Reply("\n".join(lines), data, draws=True)


@command(
    "iterate",
    GROUP,
    Number(Range(0, MAX_SWEEPS, whole=True), "n", "sweep"),
    help="Shows value iteration after n more sweeps. It starts from zero when you come from "
    "another view, or with /iterate 0.",
    examples=("1", "10"),
    in_setup=True,
)
def iterate(lab: Lab, count: int = 1) -> Reply:
    from qlab.analysis.exact.solver import sweeps

    state, world = lab.state, lab.state.run.world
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
    headline = f"Sweep {total:,}: V(start) is {short(max(q[world.start]))}."
    return Reply(
        f"{headline} {news}" if total else headline,
        {"sweep": total, "change": change, "values": as_grid(world, lambda s: max(q[s]))},
        draws=True,
    )


@command("why", GROUP, help="Says, from evidence, why the agent is not optimal yet.")
def why(lab: Lab) -> Reply:
    from qlab.analysis.why.diagnosis import diagnose
    from qlab.analysis.why.on_policy import is_on_policy
    from qlab.analysis.why.symptoms import symptoms

    tutor.refuse_to_reveal(lab)
    state, table, in_code = lab.state, lab.state.table(), {}
    if state.run.steps and not state.program.is_builtin:
        with lab.rehearsal() as copy:
            copy.restart()
            in_code = symptoms(state.run, table, copy.run)

    def tested_on_policy() -> bool:
        with lab.rehearsal() as copy:
            return is_on_policy(copy.program, copy.run.settings)

    found = diagnose(state.run, table, uses_alpha(lab), in_code, tested_on_policy)
    return Reply("\n".join(found.values()), {"optimal": "optimal" in found, "reasons": list(found)})


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
