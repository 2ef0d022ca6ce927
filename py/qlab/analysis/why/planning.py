"""Says, from evidence, why a planner's values are not yet the exact ones."""

from qlab.running.sweeping import SETTLED, Sweeping
from qlab.text.numbers import apart, counted, short
from qlab.world.exact.solver import largest_residual, solve

CLOSE = 1e-6  # of the size of the exact values
NEXT = "Use /inspect on that state to see the lines that ran for it."


def diagnose_planner(run: Sweeping) -> dict[str, str]:
    """Sentences, by name: the verdict, then the causes."""
    world, (values, exact) = run.world, run.against_exact()
    if unbounded := len(world.states) - len(exact):
        return {
            "gamma": f"The exact value has no limit in {counted(unbounded, 'state')}: at γ 1, a "
            "loop's rewards add up for ever. So V never stops changing there. Try /gamma 0.9."
        }
    distance, worst = max(
        (abs(x - y), s) for x, y, s in zip(values, exact, world.states, strict=True)
    )
    policy = {} if run.follows else _about_the_policy(run)
    if distance <= CLOSE * max(1, *map(abs, exact)):
        verdict = f"V has reached {run.exact_name}: the largest distance is {short(distance, 3)}."
        return {"accurate": verdict} | policy
    own, right = apart(run.value(worst), run.exact[worst])
    gap = (
        f"V is not {run.exact_name} yet. The largest distance is in {world.name(worst)}: "
        f"V is {own}, and the exact value is {right}."
    )
    return {"gap": gap} | policy | _cause(run, distance)


def _about_the_policy(run: Sweeping) -> dict[str, str]:
    solution = solve(run.world, run.settings["gamma"])
    if solution.optimum.is_met(run.world, run.values):
        best = short(solution.start_value)
        return {"optimal": f"The greedy policy is optimal: from the start it is worth V* = {best}."}
    return {"policy": "The greedy policy is not optimal yet."}


def _cause(run: Sweeping, distance: float) -> dict[str, str]:
    gamma, history = run.settings["gamma"], run.history
    if not history.kept:
        return {"untrained": "The planner has not made a sweep yet. Try /iterate 10."}
    if run.before is None:
        return {"more": "The last sweep was made in another world or lab. Try /iterate 10."}
    # Where V breaks the Bellman equation, a correct sweep would change it.
    policy = run.policy if run.follows else None
    residual, change = (
        largest_residual(run.world, gamma, run.state_values(), policy),
        history.returns[-1],
    )
    if not run.program.is_builtin and change < min(SETTLED, residual / 100):
        return {
            "wrong-values": "Check the code first: its sweeps have stopped changing V, but V does "
            f"not fit the Bellman equation. {NEXT} {_other_aim(run)}".strip()
        }
    if gamma == 1 and not change:
        return {
            "stalls": "At γ 1, a loop that costs nothing keeps any value that is too high, so "
            "more sweeps will not help. Try /set q0 0, or /gamma 0.99."
        }
    if not run.program.is_builtin and gamma < 1 and distance > 2 * max(history.errors[0], SETTLED):
        return {
            "wrong-values": "Check the code first: V is further from the exact values than after "
            f"the first sweep, but a correct sweep always brings it nearer. {NEXT}"
        }
    return {"more": f"The last sweep changed a value by {short(change, 3)}. Try more sweeps."}


def _other_aim(run: Sweeping) -> str:
    if run.follows:
        return ""
    return (
        "If it should find the value of a given policy, and not V*, add follows = True to its "
        "class."
    )
