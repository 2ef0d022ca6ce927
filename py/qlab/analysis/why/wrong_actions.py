"""Finds the actions that make a greedy policy worse than the optimal one."""

import math
from collections.abc import Callable, Iterator

from qlab.analysis.why.goals import never_found_the_goal
from qlab.running.episode import Run
from qlab.running.mistakes import QTable
from qlab.text.errors import some_of
from qlab.text.numbers import apart, counted, short
from qlab.world.exact.solver import Solution, exploring_q, reachable
from qlab.world.policy import best_moves

VISIBLE_GAP = 1e-10  # as a share of V*; a smaller gap may be a rounding error
RARE = 0.001  # a chance
Mistakes = dict[int, list[int]]  # for some states, the greedy actions that are not optimal


def is_visibly_less(a: float, b: float) -> bool:
    return a < b and not math.isclose(a, b, rel_tol=VISIBLE_GAP)


def more_exploring(run: Run, uses_epsilon: bool) -> str:
    if not uses_epsilon:
        return "Try more episodes."
    if run.agent.cannot_explore:
        return "Try more episodes, or raise ε."
    return "Try more episodes, raise ε, or use /explore 5000."


def mistakes_of(run: Run, table: QTable, solution: Solution) -> Mistakes:
    """The mistakes in the states that the greedy policy can reach, nearest first."""
    greedy = [*map(best_moves, table)]
    return {
        s: sorted(wrong)
        for s in reachable(run.world, greedy.__getitem__)
        if (wrong := {*greedy[s]}.difference(solution.optimum.moves[s]))
    }


def detour(
    run: Run, solution: Solution, mistakes: Mistakes, is_on_policy: Callable[[], bool]
) -> dict[str, str]:
    """A choice that is not optimal, but is right for an agent that counts its random moves."""
    world, epsilon = run.world, run.agent.epsilon
    if not 0 < epsilon <= 1 or never_found_the_goal(run) or math.isinf(solution.start_value):
        return {}
    found = next(_safer_choices(run, solution, mistakes), None)
    if not (found and is_on_policy()):
        return {}
    s, a, q = found
    b = solution.policy[s][0]
    safe, direct = apart(q[a], q[b])
    if not world.is_a_race:
        return {
            "own-exploring": (
                "The agent's values include the cost of its own random actions. In a test, it "
                "learned the values of the actions that it really plays, random actions "
                f"included, and not Q*. With random actions at ε {short(epsilon)}, "
                f"{world.entry_name(s, a)} is {safe} and {world.entry_name(s, b)} is only "
                f"{direct}. So more training at this ε will not change that choice."
            )
        }
    return {
        "own-exploring": (
            "The agent takes a longer route because its values include the cost of its own "
            "random moves. In a test, it learned the values of the moves that it really plays, "
            f"random moves included, and not Q*. With random moves at ε {short(epsilon)}, "
            f"{world.action_name(s, a)} at {world.name(s)} is worth {safe} and "
            f"{world.action_name(s, b)} is worth only {direct}. So more training at this ε will "
            "not change the route."
        )
    }


def _safer_choices(
    run: Run, solution: Solution, mistakes: Mistakes
) -> Iterator[tuple[int, int, list[float]]]:
    """Each comes with its state's values for an agent that explores."""
    right = solution.optimum.moves
    visited = {*reachable(run.world, right.__getitem__)}
    states = [s for s in mistakes if s in visited and any(run.tries[s][b] for b in right[s])]
    if states:
        q = exploring_q(run.world, run.settings["gamma"], run.agent.epsilon)
        for s in states:
            direct = max(q[s][b] for b in right[s])
            yield from ((s, a, q[s]) for a in mistakes[s] if is_visibly_less(direct, q[s][a]))


def untried(run: Run, solution: Solution, uses_epsilon: bool) -> dict[str, str]:
    world, right = run.world, solution.optimum.moves
    if solution.optimum.looks_ahead:
        visited = reachable(world, solution.policy.__getitem__)
    else:
        visited = [] if world.is_a_race else [*world.starts]
    names = [world.name(s) for s in visited if not any(run.tries[s][a] for a in right[s])]
    if not names:
        return {}
    if world.is_a_race:
        fact = f"On the optimal route, the best move was never tried in {some_of(names)}."
    else:
        fact = (
            f"The best action was never tried in {some_of(names)}, where the optimal policy goes."
        )
    if uses_epsilon:
        fact += f" At ε {short(run.agent.epsilon)} that can take a long time."
    return {"untried": f"{fact} {more_exploring(run, uses_epsilon)}"}


def unlikely_move(
    run: Run, chances: QTable, solution: Solution, mistakes: Mistakes
) -> dict[str, str]:
    """`first_mistake`, for an agent that learns its chances."""
    if not mistakes:
        return first_mistake(run, chances, solution, mistakes)
    world, s = run.world, next(iter(mistakes))
    a, b = mistakes[s][0], max(solution.optimum.moves[s], key=chances[s].__getitem__)
    (own_a, own_b), wrong = apart(chances[s][a], chances[s][b]), world.action_name(s, a)
    found = {
        "wrong-move": f"The first wrong choice is in {world.name(s)}. The action {wrong} has a "
        f"chance of {own_a}, and the better action {world.action_name(s, b)} has {own_b}."
    }
    if chances[s][b] > RARE:
        return found | {
            "more": "A policy learns only from the actions that it plays. Try more episodes."
        }
    return found | {
        "alpha": "That action is now so rare that the agent will almost never try it. Large "
        "returns and a large α can cause that in a few episodes. Start again with a smaller α, "
        f"such as /alpha {short(run.agent.alpha / 10, 1)}."
    }


def first_mistake(
    run: Run, table: QTable, solution: Solution, mistakes: Mistakes
) -> dict[str, str]:
    if not mistakes:
        return {
            "stalls": "At γ 1, waiting costs nothing here, so each greedy action is as good as "
            "the best. But together they make a loop, which never collects the reward. "
            "Try /gamma 0.99."
        }
    world, s = run.world, next(iter(mistakes))
    a, b, q = mistakes[s][0], solution.policy[s][0], solution.q[s]
    (own_a, own_b), (true_a, true_b) = apart(table[s][a], table[s][b]), apart(q[a], q[b])
    name, tried = world.name(s), counted(run.tries[s][b], "time")
    if world.has_routes:
        place = f"The first wrong move is at {name}."
        wrong, right = world.action_name(s, a), world.action_name(s, b)
    else:  # an action's name may be a number, which would be read as a value
        place = f"The first wrong choice is in {name}."
        wrong, right = world.entry_name(s, a), world.entry_name(s, b)
    if not is_visibly_less(q[a], q[b]):
        return {
            "wrong-move": f"{place} The agent's values are {own_a} for {wrong} and {own_b} for "
            f"{right}, but {right} is better. It has tried {right} {tried}."
        }
    return {
        "wrong-move": f"{place} The agent's values are {own_a} for {wrong} and {own_b} for "
        f"{right}. The exact values are {true_a} and {true_b}. It has tried {right} {tried}."
    }
