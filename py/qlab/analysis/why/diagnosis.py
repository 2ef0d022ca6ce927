"""Says, from evidence, why the greedy policy is not optimal yet."""

import math
from collections.abc import Callable

from qlab.analysis.exact.solver import Solution, exploring_q, final_chances, policy_value, solve
from qlab.running.episode import Run
from qlab.running.history import TIME_OUT
from qlab.running.mistakes import QTable
from qlab.text.errors import some_of
from qlab.text.numbers import apart, counted, short
from qlab.world.policy import best_moves, greedy_path, policy_path, reachable
from qlab.world.routes import route, shortest

VISIBLE_GAP = 1e-10  # as a share of V*; a smaller gap may be a rounding error
Turn = tuple[int, int]  # a state, and a greedy move there that is not optimal


def diagnose(
    run: Run,
    table: QTable,
    uses_alpha: bool,
    symptoms: dict[str, str],
    is_on_policy: Callable[[], bool],
) -> dict[str, str]:
    """Any symptoms of wrong code, the verdict, then what stands in the way: sentences, by name."""
    world, solution = run.world, solve(run.world, run.settings["gamma"])
    about_world = _about_the_world(run, solution)
    if solution.optimum.is_met(world, table.__getitem__):
        best = short(solution.start_value)
        verdict = f"The greedy policy is optimal: from the start it is worth V* = {best}."
        found = symptoms | {"optimal": verdict} | about_world
        is_explained = about_world.keys() - {"cap"}
        return found if is_explained else found | _about_the_path(run, table)
    found = symptoms | {"gap": _gap(run, table, solution)} | about_world
    if not run.steps:
        return found | {"untrained": "The agent has not taken a step yet. Try /episode 100."}
    if symptoms:
        return found  # more training or other settings would not mend the code
    if not about_world:  # otherwise the map, not the agent, decides how episodes end
        found |= _about_the_episodes(run)
    turns = _wrong_turns(run, table, solution)
    found |= _detour(run, solution, turns, is_on_policy) or _untried(run, solution)
    return found | _about_alpha(run, uses_alpha) | _first_wrong_turn(run, table, solution, turns)


def _gap(run: Run, table: QTable, solution: Solution) -> str:
    world, gamma = run.world, run.settings["gamma"]
    worth = policy_value(world, gamma, lambda s: best_moves(table[s]))
    best = solution.start_value
    if _is_visibly_less(worth, best):
        own, most = apart(worth, best)
        return f"Not optimal yet: from the start the greedy policy is worth {own}; V* is {most}."
    if math.isinf(best):
        return (
            f"Not optimal yet: V* is {short(best)}, so policies are ranked as for a γ just below "
            "1. There, another policy is worth more than the greedy policy."
        )
    return (
        f"Not optimal yet: from the start the greedy policy is worth less than V* = {short(best)}, "
        f"by an amount too small to show. At γ {short(gamma)}, its mistakes change only rewards "
        "that are very distant or very unlikely."
    )


def _is_visibly_less(a: float, b: float) -> bool:
    return a < b and not math.isclose(a, b, rel_tol=VISIBLE_GAP)


def _about_the_world(run: Run, solution: Solution) -> dict[str, str]:
    world, cap, steps, found = run.world, run.world.cap, shortest(run.world), {}
    if not world.has_routes:
        return {}
    if not steps:
        return {"unreachable": "The goal is unreachable: no route leads from the start to one."}
    path = policy_path(world, solution.policy.__getitem__)
    if steps > cap:
        found["cap"] = (
            f"The cap is too short: an episode ends after {counted(cap, 'step')} and the shortest "
            f"route takes {steps}. Try /set cap {min(100_000, 10 * steps)}."
        )
    elif path.outcome == "goal" and (length := len(path.steps)) > cap:
        found["cap"] = (
            f"The cap is too short: an episode ends after {counted(cap, 'step')} and the optimal "
            f"route takes {length}. Try /set cap {min(100_000, 10 * length)}."
        )
    if not solution.optimum.looks_ahead:
        found["gamma"] = (
            "At γ 0 only the first reward counts. Every policy with a best first move is optimal, "
            "even if it never reaches the goal. Try /gamma 0.9."
        )
    elif path.outcome != "goal":
        found |= _about_the_rewards(run, solution, path.outcome)
    return found


def _about_the_rewards(run: Run, solution: Solution, outcome: str) -> dict[str, str]:
    """`outcome` is where the optimal policy goes without slips. Slips may take it elsewhere."""
    world, best = run.world, solution.start_value
    goal, trap = final_chances(world, solution.policy.__getitem__)
    if outcome == "trap" and trap > goal:
        moves = solution.optimum.moves.__getitem__
        if route(world, moves, world.is_goal):
            return {"trap": "With these rewards, ending in the trap is as good as the goal."}
        return {
            "trap": "These rewards make the trap the best policy: ending there is worth more than "
            "the walk to the goal. Raise the step reward or lower the trap's with /set."
        }
    if goal + trap < 0.5:
        return {
            "loop": "These rewards make a loop the best policy: never finishing is worth "
            f"{short(best)}. "
            f"{'Lower what the loop pays' if best > 0 else 'Make each step cost more'}, "
            "or raise the goal's reward."
        }
    return {}


def _about_the_path(run: Run, table: QTable) -> dict[str, str]:
    """Explains an optimal policy whose path, as /policy traces it, misses the goal."""
    world = run.world
    if not world.has_routes or greedy_path(world, table.__getitem__, run.tries).outcome == "goal":
        return {}
    if policy_path(world, lambda s: best_moves(table[s])).outcome == "goal":
        return {
            "path": "It reaches the goal only by picking among tied moves at random, so the one "
            "path that /policy shows does not get there. Here a longer route is worth no less."
        }
    if world.slip:
        return {"path": "Its path without slips misses the goal, but its value counts the slips."}
    return {"path": "It does not reach the goal, but with these rewards that loses nothing."}


def _about_the_episodes(run: Run) -> dict[str, str]:
    history, found = run.history, {}
    if not _found_the_goal(run):
        found["never-found"] = (
            f"The goal was never found in {counted(run.steps, 'step')}, so there is no "
            f"reward to spread. {_more_exploring(run)}"
        )
    recent = min(20, history.kept)
    if recent and (late := history.count(TIME_OUT, -recent)) > recent / 2:
        found["time-outs"] = (
            f"{late} of the last {recent} episodes ran into the cap of {run.world.cap:,} steps. "
            "If the cap is too short for a lost agent to arrive, raise it with /set cap."
        )
    return found


def _found_the_goal(run: Run) -> bool:
    """In an episode, or in a drop of /explore."""
    was_seen = any(
        run.seen[outcome.via] and run.world.is_goal(outcome)
        for s in run.world.states
        for outcomes in run.world.outcomes(s)
        for outcome in outcomes
    )
    return was_seen or run.history.count(run.world.goals) > 0


def _more_exploring(run: Run) -> str:
    if run.agent.cannot_explore:
        return "Try more episodes, or raise ε."
    return "Try more episodes, raise ε, or use /explore 5000."


def _wrong_turns(run: Run, table: QTable, solution: Solution) -> list[Turn]:
    """Those that the greedy policy can come to make, nearest first."""
    visited = reachable(run.world, lambda s: best_moves(table[s]))
    right = solution.optimum.moves
    return [(s, a) for s in visited for a in best_moves(table[s]) if a not in right[s]]


def _detour(
    run: Run, solution: Solution, turns: list[Turn], is_on_policy: Callable[[], bool]
) -> dict[str, str]:
    """A turn off the optimal route that is right for an agent that counts its random moves."""
    world, epsilon, right = run.world, run.agent.epsilon, solution.optimum.moves
    if not (0 < epsilon <= 1 and _found_the_goal(run)) or math.isinf(solution.start_value):
        return {}
    exploring = exploring_q(world, run.settings["gamma"], epsilon)
    on_route = set(reachable(world, right.__getitem__))
    safer = [
        (s, a)
        for s, a in turns
        if s in on_route and any(run.tries[s][b] for b in right[s])
        if all(_is_visibly_less(exploring[s][b], exploring[s][a]) for b in right[s])
    ]
    if not (safer and is_on_policy()):
        return {}
    s, a = safer[0]
    b = solution.policy[s][0]
    safe, direct = apart(exploring[s][a], exploring[s][b])
    return {
        "own-exploring": (
            "The agent takes a detour because it values its own exploring. In a test, it learned "
            "the values of the moves that it really plays, random ones included, and not Q*. With "
            f"random moves at ε {short(epsilon)}, {run.world.action_name(s, a)} at {run.world.name(s)} is worth {safe} "
            f"and {run.world.action_name(s, b)} only {direct}. So more training at this ε keeps the detour."
        )
    }


def _untried(run: Run, solution: Solution) -> dict[str, str]:
    right, route = solution.optimum.moves, reachable(run.world, solution.policy.__getitem__)
    untried = [run.world.name(s) for s in route if not any(run.tries[s][a] for a in right[s])]
    if not untried or not solution.optimum.looks_ahead:
        return {}
    return {
        "untried": f"On the optimal route, the best move was never tried in {some_of(untried)}. "
        f"At ε {short(run.agent.epsilon)} that can take long. {_more_exploring(run)}"
    }


def _about_alpha(run: Run, uses_alpha: bool) -> dict[str, str]:
    world, agent, found = run.world, run.agent, {}
    is_noisy = world.slip or any(any(world.choices(s).sds) for s in world.states)
    if is_noisy and uses_alpha and agent.alpha > 0.15:
        found["alpha"] = (
            f"α {short(agent.alpha)} is too high for {'the wind' if world.slip else 'such noise'}: "
            f"each value is mostly its last {counted(round(2 / agent.alpha - 1), 'outcome')}, so "
            "luck reorders the moves. Try /alpha 0.05, or /set alpha_decay 0.995."
        )
    return found


def _first_wrong_turn(
    run: Run, table: QTable, solution: Solution, turns: list[Turn]
) -> dict[str, str]:
    if not turns:
        return {}
    s, a = turns[0]
    b, q = solution.policy[s][0], solution.q[s]
    own_a, own_b = apart(table[s][a], table[s][b])
    name, tried = run.world.name(s), counted(run.tries[s][b], "time")
    if not _is_visibly_less(q[a], q[b]):
        return {
            "wrong-move": f"The first wrong turn is at {name}: it rates {run.world.action_name(s, a)} at {own_a} and "
            f"{run.world.action_name(s, b)} at {own_b} (tried {tried}), but {run.world.action_name(s, b)} is better."
        }
    true_a, true_b = apart(q[a], q[b])
    return {
        "wrong-move": f"The first wrong turn is at {name}: it rates {run.world.action_name(s, a)} at {own_a} (truly "
        f"{true_a}) and {run.world.action_name(s, b)} at {own_b} (truly {true_b}, tried {tried})."
    }
