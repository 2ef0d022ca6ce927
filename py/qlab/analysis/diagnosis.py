"""Says, from evidence, why the greedy policy is not optimal yet."""

import math
from collections.abc import Iterator

from qlab.agents.mistakes import Table
from qlab.analysis.policy import best_moves, policy_path, reachable
from qlab.analysis.solver import Solution, ending_chances, policy_value, solve
from qlab.cells import MOVES
from qlab.episode import Run
from qlab.errors import listed
from qlab.figures import counted, short
from qlab.history import TIME_OUT
from qlab.world.routes import shortest

Finding = tuple[str, str]  # a name for scripts, and the sentence


def diagnose(run: Run, table: Table, uses_alpha: bool) -> tuple[bool, list[Finding]]:
    """Whether the greedy policy is optimal, and what stands in the way or is worth knowing."""
    world, gamma = run.world, run.settings["gamma"]
    solution = solve(world, gamma)
    best = short(solution.values[world.start])
    findings = list(_about_the_world(run, solution))
    if solution.optimum.is_met(world, table.__getitem__):
        verdict = f"The greedy policy is optimal: from the start it is worth V* = {best}."
        return True, [("optimal", verdict), *findings]
    value = short(policy_value(world, gamma, lambda s: best_moves(table[s])))
    verdict = f"Not optimal yet: from the start the greedy policy is worth {value}; V* is {best}."
    findings += [
        f for f in _about_the_learner(run, table, solution) if uses_alpha or f[0] != "alpha"
    ]
    return False, [("gap", verdict), *findings]


def _about_the_world(run: Run, solution: Solution) -> Iterator[Finding]:
    world, cap, steps = run.world, run.map.cap, shortest(run.world)
    goals = {s for s in range(world.size) if world.is_goal(s)}
    open_states = reachable(world, lambda s: range(4))
    if not any(to.s2 in goals for s in open_states for to in world.landings[s]):
        yield "unreachable", "The goal is unreachable: no route leads from the start to one."
        return
    if steps and steps > cap:
        yield (
            "cap",
            (
                f"The cap is too short: an episode ends after {counted(cap, 'step')} and "
                "the shortest "
                f"route takes {steps}. Try /set cap {min(100_000, 10 * steps)}."
            ),
        )
    goal, trap = ending_chances(world, solution.policy.__getitem__, 10 * world.size + 1000)
    if goal < 0.5 and trap >= 0.5 and (not world.slip or _prefers_trap(run, solution)):
        yield (
            "trap",
            (
                "These rewards make the trap the best policy: ending there is worth more than the "
                "walk to the goal. Raise the step reward or lower the trap's with /set."
            ),
        )
    elif goal + trap < 0.5:
        worth = "without bound" if math.isinf(solution.values[world.start]) else "at least as much"
        yield (
            "loop",
            (
                f"These rewards make a loop the best policy: never finishing is worth {worth}. "
                "Lower what the loop pays, or raise γ or the goal's reward."
            ),
        )


def _prefers_trap(run: Run, solution: Solution) -> bool:
    """In a strong wind the best policy may end in a trap without ever aiming for one."""
    return policy_path(run.world, solution.policy.__getitem__).outcome == "trap"


def _about_the_learner(run: Run, table: Table, solution: Solution) -> Iterator[Finding]:
    world, history, agent, name = run.world, run.history, run.agent, run.map.name
    if not run.steps:
        yield "untrained", "The agent has not taken a step yet. Try /episode 100."
        return
    if history.kept and shortest(world) and not history.count(run.map.goals):
        yield (
            "never-found",
            (
                f"The goal was never found in {counted(history.kept, 'episode')}, "
                "so there is no reward "
                "to spread. Try more episodes, a higher ε, or /explore 5000."
            ),
        )
    recent = min(20, history.kept)
    if recent and (late := history.count(TIME_OUT, -recent)) > recent / 2:
        yield (
            "time-outs",
            (
                f"{late} of the last {recent} episodes ran into the cap of {run.map.cap:,} steps. "
                "If the cap is too short for a lost agent to arrive, raise it with /set cap."
            ),
        )
    route = reachable(world, solution.policy.__getitem__)
    untried = [s for s in route if not any(run.tries[s][a] for a in solution.optimum.moves[s])]
    if untried:
        cells = [name(s) for s in untried[:5]] + [f"{len(untried) - 5} more"] * (len(untried) > 5)
        yield (
            "untried",
            (
                f"On the optimal route, the best move was never tried in {listed(cells, 'and')}. "
                f"At ε {short(agent.epsilon)} that can take long: raise ε, or try /explore 5000."
            ),
        )
    if (world.slip or any(pay.sd for pay in run.map.letters.values())) and agent.alpha > 0.15:
        yield (
            "alpha",
            (
                f"α {short(agent.alpha)} is too high for "
                f"{'the wind' if world.slip else 'noisy rewards'}"
                ": each value is mostly its last "
                f"{counted(round(2 / agent.alpha - 1), 'outcome')}, so "
                "luck reorders the moves. Try /alpha 0.05, or /set alpha_decay 0.995."
            ),
        )
    for s in reachable(world, lambda s: best_moves(table[s])):
        right = solution.optimum.moves[s]
        if wrong := [a for a in best_moves(table[s]) if a not in right]:
            a, b = wrong[0], right[0]
            yield (
                "wrong-move",
                (
                    f"The first wrong turn is at {name(s)}: "
                    f"it rates {MOVES[a]} at {short(table[s][a])} "
                    f"(truly {short(solution.q[s][a])}) and {MOVES[b]} at "
                    f"{short(table[s][b])} (truly "
                    f"{short(solution.q[s][b])}, tried {counted(run.tries[s][b], 'time')})."
                ),
            )
            break
