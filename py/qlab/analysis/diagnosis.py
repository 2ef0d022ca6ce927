"""Says, from evidence, why the greedy policy is not optimal yet."""

from qlab.agents.mistakes import Table
from qlab.analysis.policy import best_moves, policy_path, reachable
from qlab.analysis.solver import Solution, ending_chances, policy_value, solve
from qlab.cells import MOVES
from qlab.episode import Run
from qlab.errors import some_of
from qlab.figures import apart, counted, short
from qlab.history import TIME_OUT
from qlab.world.routes import shortest


def diagnose(run: Run, table: Table, uses_alpha: bool) -> dict[str, str]:
    """The verdict, then whatever stands in the way or is worth knowing: sentences, by name."""
    world, gamma = run.world, run.settings["gamma"]
    solution = solve(world, gamma)
    best, about_world = solution.values[world.start], _about_the_world(run, solution)
    if solution.optimum.is_met(world, table.__getitem__):
        verdict = f"The greedy policy is optimal: from the start it is worth V* = {short(best)}."
        return {"optimal": verdict} | about_world
    worth, most = apart(policy_value(world, gamma, lambda s: best_moves(table[s])), best)
    verdict = f"Not optimal yet: from the start the greedy policy is worth {worth}; V* is {most}."
    found = {"gap": verdict} | about_world
    if not run.steps:
        return found | {"untrained": "The agent has not taken a step yet. Try /episode 100."}
    return found | _about_the_episodes(run) | _about_the_table(run, table, solution, uses_alpha)


def _about_the_world(run: Run, solution: Solution) -> dict[str, str]:
    world, cap, steps, found = run.world, run.map.cap, shortest(run.world), {}
    open_states = reachable(world, lambda s: range(4))
    if not any(world.is_goal(to.s2) for s in open_states for to in world.landings[s]):
        return {"unreachable": "The goal is unreachable: no route leads from the start to one."}
    if steps and steps > cap:
        found["cap"] = (
            f"The cap is too short: an episode ends after {counted(cap, 'step')} and the shortest "
            f"route takes {steps}. Try /set cap {min(100_000, 10 * steps)}."
        )
    goal, trap = ending_chances(world, solution.policy.__getitem__, 10 * world.size + 1000)
    # In a strong wind the best policy may end in a trap without ever aiming for one.
    aims_for_trap = policy_path(world, solution.policy.__getitem__).outcome == "trap"
    if trap > goal and aims_for_trap:
        found["trap"] = (
            "These rewards make the trap the best policy: ending there is worth more than the "
            "walk to the goal. Raise the step reward or lower the trap's with /set."
        )
    elif goal + trap < 0.5:
        best = solution.values[world.start]
        found["loop"] = (
            f"These rewards make a loop the best policy: never finishing is worth {short(best)}. "
            f"{'Lower what the loop pays' if best > 0 else 'Make each step cost more'}, "
            "or raise the goal's reward."
        )
    return found


def _about_the_episodes(run: Run) -> dict[str, str]:
    history, found = run.history, {}
    if history.kept and shortest(run.world) and not history.count(run.map.goals):
        found["never-found"] = (
            f"The goal was never found in {counted(history.kept, 'episode')}, so there is no "
            "reward to spread. Try more episodes, a higher ε, or /explore 5000."
        )
    recent = min(20, history.kept)
    if recent and (late := history.count(TIME_OUT, -recent)) > recent / 2:
        found["time-outs"] = (
            f"{late} of the last {recent} episodes ran into the cap of {run.map.cap:,} steps. "
            "If the cap is too short for a lost agent to arrive, raise it with /set cap."
        )
    return found


def _about_the_table(
    run: Run, table: Table, solution: Solution, uses_alpha: bool
) -> dict[str, str]:
    world, agent, name, found = run.world, run.agent, run.map.name, {}
    right = solution.optimum.moves
    route = reachable(world, solution.policy.__getitem__)
    if untried := [name(s) for s in route if not any(run.tries[s][a] for a in right[s])]:
        found["untried"] = (
            f"On the optimal route, the best move was never tried in {some_of(untried)}. "
            f"At ε {short(agent.epsilon)} that can take long: raise ε, or try /explore 5000."
        )
    is_noisy = world.slip or any(pay.sd for pay in run.map.letters.values())
    if is_noisy and uses_alpha and agent.alpha > 0.15:
        found["alpha"] = (
            f"α {short(agent.alpha)} is too high for {'the wind' if world.slip else 'such noise'}: "
            f"each value is mostly its last {counted(round(2 / agent.alpha - 1), 'outcome')}, so "
            "luck reorders the moves. Try /alpha 0.05, or /set alpha_decay 0.995."
        )
    visited = reachable(world, lambda s: best_moves(table[s]))
    turns = [(s, a) for s in visited for a in best_moves(table[s]) if a not in right[s]]
    for s, a in turns[:1]:
        b = right[s][0]
        true_a, true_b = apart(solution.q[s][a], solution.q[s][b])
        found["wrong-move"] = (
            f"The first wrong turn is at {name(s)}: it rates {MOVES[a]} at {short(table[s][a])} "
            f"(truly {true_a}) and {MOVES[b]} at {short(table[s][b])} (truly {true_b}, tried "
            f"{counted(run.tries[s][b], 'time')})."
        )
    return found
