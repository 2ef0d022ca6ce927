"""What /why says only of a world in which the task is to find a route to a goal."""

from qlab.running.episode import Run
from qlab.running.mistakes import QTable
from qlab.text.numbers import counted, short
from qlab.world.exact.solver import Solution, final_chances
from qlab.world.policy import best_moves
from qlab.world.routes import greedy_path, policy_path, route, shortest


def about_the_route(run: Run, solution: Solution) -> dict[str, str]:
    """Why even the optimal policy does not reach the goal."""
    world, cap, steps, found = run.world, run.world.cap, shortest(run.world), {}
    if not steps:
        return {"unreachable": "The goal is unreachable: no route leads from the start to a goal."}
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
            "trap": "With these rewards, the best policy goes to the trap: ending there is worth "
            "more than walking to the goal. Use /set to raise the step reward or to lower the "
            "trap reward."
        }
    if goal + trap < 0.5:
        if best > 0:
            advice = "Lower the rewards in the loop, or raise the goal's reward."
        else:
            advice = "Make each step cost more, or raise the goal's reward."
        return {
            "loop": "With these rewards, the best policy is a loop: never finishing is worth "
            f"{short(best)}. {advice}"
        }
    return {}


def about_the_path(run: Run, table: QTable) -> dict[str, str]:
    """Explains an optimal policy whose path, as /policy shows it, misses the goal."""
    world = run.world
    if greedy_path(world, table.__getitem__, run.tries).outcome == "goal":
        return {}
    if policy_path(world, lambda s: best_moves(table[s])).outcome == "goal":
        return {
            "path": "It reaches the goal only by picking among tied moves at random, so the one "
            "path that /policy shows does not get there. Here a longer route is worth as much as "
            "a short one."
        }
    if world.slip:
        return {"path": "Its path without slips misses the goal, but its value includes the slips."}
    return {"path": "It does not reach the goal, but with these rewards that loses nothing."}


def never_found_the_goal(run: Run) -> bool:
    """It has not reached the goal in an episode or in a move of /explore."""
    world = run.world
    if not world.is_a_race or run.history.count(world.goals):
        return False
    tried = ((s, a) for s in world.states for a, tries in enumerate(run.tries[s]) if tries)
    return not any(
        world.is_goal(outcome) and run.seen[outcome.via]
        for s, a in tried
        for outcome in world.outcomes(s)[a]
    )
