"""Says, from evidence, why a predictor's values are not yet the exact ones of its policy."""

import math
from statistics import fmean

from qlab.analysis.why.diagnosis import has_luck
from qlab.running.state_runs import Predicting
from qlab.text.errors import some_of
from qlab.text.numbers import ONE_OVER_N, apart, counted, short
from qlab.world.policy import reachable

CLOSE = 0.01  # of the size of the exact values
LEAST_EPISODES, STILL_FALLING = 40, 0.9  # for telling whether the error has stopped falling


def diagnose_predictor(
    run: Predicting, uses_alpha: bool, symptoms: dict[str, str]
) -> dict[str, str]:
    """Any symptoms of wrong code, the verdict, then what stands in the way: sentences, by name."""
    world, values, exact = run.world, run.state_values(), run.exact
    reached = reachable(world, run.policy.moves)
    if unbounded := [world.name(s) for s in reached if math.isinf(exact[s])]:
        return {
            "gamma": f"The exact value is unbounded in {some_of(unbounded)}: at γ 1, this policy "
            "can enter a loop whose rewards add up for ever. So V cannot settle. Try /gamma 0.9."
        }
    worst = max(reached, key=lambda s: abs(values[s] - exact[s]))
    own, right = apart(values[worst], exact[worst])
    where = (
        f"The largest error is in {world.name(worst)}: V is {own}, and the exact value is {right}."
    )
    size = max(abs(exact[s]) for s in reached) or 1
    if abs(values[worst] - exact[worst]) <= CLOSE * size:
        verdict = f"V is close to the exact value in every state that the policy reaches. {where}"
        return symptoms | {"accurate": verdict} | _unreached(run, reached)
    found = symptoms | {
        "gap": f"V is not accurate yet: its RMS error is {short(run.rms(), 3)}. {where}"
    }
    if not run.steps:
        return found | {"untrained": "The predictor has not taken a step yet. Try /episode 100."}
    if symptoms:
        return found
    cause = _frozen(run, uses_alpha) or _rarely_visited(run, reached, worst) or _trend(run, reached)
    return found | cause | _unreached(run, reached)


def _unreached(run: Predicting, reached: list[int]) -> dict[str, str]:
    if not (others := sorted({*run.world.states}.difference(reached))):
        return {}
    return {
        "unreached": f"The policy never goes to {some_of([run.world.name(s) for s in others])}. "
        "Nothing can be learned there, and those states count in the RMS error."
    }


def _frozen(run: Predicting, uses_alpha: bool) -> dict[str, str]:
    alpha = run.agent.alpha
    if not uses_alpha or run.settings["alpha"] == ONE_OVER_N or alpha > 1e-4:
        return {}
    return {
        "alpha": f"α is {short(alpha)}, so an update changes little or nothing. Try /alpha 0.1."
    }


def _rarely_visited(run: Predicting, reached: list[int], worst: int) -> dict[str, str]:
    if unvisited := [run.world.name(s) for s in reached if not any(run.tries[s])]:
        return {"untried": f"It has not been in {some_of(unvisited)} yet. Try more episodes."}
    visits = sum(run.tries[worst])
    if visits >= 30:
        return {}
    return {
        "few-visits": f"It has been in {run.world.name(worst)} only {counted(visits, 'time')}. "
        "Try more episodes."
    }


def _trend(run: Predicting, reached: list[int]) -> dict[str, str]:
    """Sets the last quarter of the episodes against the second."""
    errors, quarter = run.history.errors, run.history.kept // 4
    if len(errors) < LEAST_EPISODES:
        return {"more": f"It has had only {counted(len(errors), 'episode')}. Try /episode 100."}
    # The states that the policy never reaches add the same to every one of these errors.
    values, exact = run.against_exact()
    fixed = math.dist(values, exact) ** 2 - sum((run.value(s) - run.exact[s]) ** 2 for s in reached)
    earlier, lately = (
        math.sqrt(max(fmean(e * e for e in part) * len(exact) - fixed, 0) / len(reached))
        for part in (errors[quarter : 2 * quarter], errors[-quarter:])
    )
    if lately < STILL_FALLING * earlier:
        return {
            "more": f"The error is still falling: from {short(earlier, 3)} to {short(lately, 3)} "
            f"in the last {counted(2 * quarter, 'episode')}. Try more episodes."
        }
    if run.settings["alpha"] == ONE_OVER_N:
        return {
            "more": "With α 1/n, each step is smaller than the last, so the error falls slowly. "
            "Try many more episodes, or a fixed α such as /alpha 0.05."
        }
    alpha, world = run.agent.alpha, run.world
    is_noisy = any(run.policy.moves(s)[1:] or has_luck(world.choices(s)) for s in reached)
    if not is_noisy or _is_on_one_side(run, reached):
        return {
            "more": f"The error falls slowly at α {short(alpha)}: the values are still moving "
            "away from where they started. Try more episodes, or a larger α."
        }
    return {
        "alpha": f"The error has stopped falling, at about {short(lately, 2)}. "
        f"At α {short(alpha)}, each value follows the luck of its last few visits. "
        f"Try /alpha {short(alpha / 5, 1)}, or /alpha 1/n, which averages all of them."
    }


def _is_on_one_side(run: Predicting, reached: list[int]) -> bool:
    """Most of the way from the starting value is still to go, which noise would not explain."""
    q0 = run.settings["q0"]
    way = math.fsum((run.exact[s] - q0) ** 2 for s in reached)
    gone = math.fsum((run.value(s) - q0) * (run.exact[s] - q0) for s in reached)
    return gone < way / 2
