"""Says, from evidence, why the greedy policy is not optimal yet."""

import math
from collections.abc import Callable, Collection
from itertools import islice

from qlab.analysis.why.goals import (
    about_the_path,
    about_the_route,
    never_found_the_goal,
)
from qlab.analysis.why.wrong_actions import (
    detour,
    first_mistake,
    is_visibly_less,
    mistakes_of,
    more_exploring,
    unlikely_move,
    untried,
)
from qlab.running.episode import Run
from qlab.running.history import TIME_OUT
from qlab.running.mistakes import QTable
from qlab.text.numbers import ONE_OVER_N, apart, counted, short
from qlab.wire.pulse import pulse
from qlab.world.exact.solver import Solution, final_chances, policy_value, solve
from qlab.world.policy import best_moves
from qlab.world.table import Choices, Table


def diagnose(
    run: Run,
    table: QTable,
    used: Collection[str],
    symptoms: dict[str, str],
    is_on_policy: Callable[[], bool],
) -> dict[str, str]:
    """Sentences, by name: any signs of wrong code, then the verdict, then the causes.

    `used` has those of α, γ and ε that the agent reads.
    """
    world, solution = run.world, solve(run.world, run.settings["gamma"])
    has_goal = world.is_a_race
    about_world = about_the_route(run, solution) if has_goal else _about_gamma(world, solution)
    if solution.optimum.is_met(world, table.__getitem__):
        best = short(solution.start_value)
        verdict = f"The greedy policy is optimal: from the start it is worth V* = {best}."
        found = symptoms | {"optimal": _with_the_starts(world, verdict)} | about_world
        is_explained = about_world.keys() - {"cap"}
        return found | about_the_path(run, table) if has_goal and not is_explained else found
    found = symptoms | {"gap": _with_the_starts(world, _gap(run, table, solution))} | about_world
    if not run.steps:
        return found | {"untrained": "The agent has not taken a step yet. Try /episode 100."}
    if symptoms:
        return found  # more training or other settings would not fix the code
    if "alpha" in used and run.agent.alpha == 0:
        return found | {"alpha": "α is 0, so no update changes anything. Try /alpha 0.5."}
    advice = more_exploring(run, "epsilon" in used)
    if not about_world:  # otherwise the world, not the agent, decides how episodes end
        found |= _about_the_episodes(run, solution, advice)
    mistakes = mistakes_of(run, table, solution)
    if run.has_chances:
        return found | unlikely_move(run, table, solution, mistakes)
    is_a_detour = "epsilon" in used and detour(run, solution, mistakes, is_on_policy)
    found |= is_a_detour or untried(run, solution, "epsilon" in used)
    return (
        found | _about_alpha(run, "alpha" in used) | first_mistake(run, table, solution, mistakes)
    )


def _with_the_starts(world: Table, verdict: str) -> str:
    if len(world.starts) == 1:
        return verdict
    return (
        f"{verdict} This world has {len(world.starts):,} starts, so each value is the average "
        "over them."
    )


def _gap(run: Run, table: QTable, solution: Solution) -> str:
    world, gamma = run.world, run.settings["gamma"]
    worth = policy_value(world, gamma, lambda s: best_moves(table[s]))
    best = solution.start_value
    if is_visibly_less(worth, best):
        own, most = apart(worth, best)
        return (
            f"The greedy policy is not optimal yet. From the start it is worth {own}, and V* is "
            f"{most}."
        )
    if math.isinf(best):
        return (
            f"The greedy policy is not optimal yet. V* is {short(best)}, so policies are compared "
            "at a γ just below 1. At that γ, another policy is worth more."
        )
    return (
        "The greedy policy is not optimal yet. From the start it is worth less than V* = "
        f"{short(best)}, by an amount too small to show. At γ {short(gamma)}, its mistakes change "
        "only rewards that are very small, very distant or very unlikely."
    )


def _about_gamma(world: Table, solution: Solution) -> dict[str, str]:
    if math.isinf(solution.start_value):
        return {
            "gamma": "At γ 1, the rewards of a policy that never ends add up without limit here, "
            "so the agent's values never stop changing. Try /gamma 0.9."
        }
    if not solution.optimum.looks_ahead and not all(
        all(world.choices(s).endings) for s in world.starts
    ):
        return {
            "gamma": "At γ 0 only the first reward counts. Every policy with a best first action "
            "is optimal, whatever happens later. Try /gamma 0.9."
        }
    return {}


def _about_the_episodes(run: Run, solution: Solution, advice: str) -> dict[str, str]:
    history, found = run.history, {}
    if never_found_the_goal(run):
        found["never-found"] = (
            f"The goal was never found in {counted(run.steps, 'step')}, so the agent cannot learn "
            f"from its reward. {advice}"
        )
    recent = min(20, history.kept)
    late = history.count(TIME_OUT, -recent) if recent else 0
    # A time-out is not a problem where even the optimal policy goes on for ever.
    if late > recent / 2 and sum(final_chances(run.world, solution.policy.__getitem__)) >= 0.5:
        found["time-outs"] = (
            f"{late} of the last {recent} episodes reached the cap of {run.world.cap:,} steps. If "
            "the agent needs more steps to finish, raise it with /set cap."
        )
    return found


def _about_alpha(run: Run, uses_alpha: bool) -> dict[str, str]:
    world, alpha = run.world, run.agent.alpha
    if run.settings["alpha"] == ONE_OVER_N:
        return _about_averaging(run) if uses_alpha else {}
    if not (uses_alpha and alpha > 0.15 and any(_has_luck(world.choices(s)) for s in world.states)):
        return {}
    if world.slip:
        verdict = f"α {short(alpha)} is too high for a world with wind."
    else:
        verdict = f"α {short(alpha)} is too high for a world with such random results."
    outcomes = counted(round(2 / alpha - 1), "outcome")
    return {
        "alpha": f"{verdict} Each value depends mostly on its last {outcomes}, so luck changes "
        "which move looks best. Try /alpha 0.05, or /set alpha_decay 0.995."
    }


def _about_averaging(run: Run) -> dict[str, str]:
    world = run.world
    if not run.settings["gamma"] or all(all(world.choices(s).endings) for s in world.states):
        return {}
    return {
        "alpha": "α 1/n gives the first targets as much weight as the latest. Here the first "
        "targets came from a table that had learned nothing, so the values improve slowly. Try "
        "/alpha 0.1."
    }


def _has_luck(choices: Choices) -> bool:
    """Whether the same action can give different results."""
    pulse()
    if len(choices.nexts) == len(choices.counts):
        return any(choices.sds)
    results = zip(choices.nexts, choices.rewards, strict=True)
    return any(choices.sds) or any(len({*islice(results, n)}) > 1 for n in choices.counts)
