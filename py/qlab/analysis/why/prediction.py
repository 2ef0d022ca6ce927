"""Says, from evidence, why a predictor's values are not yet the exact ones of its policy."""

import math
from collections.abc import Callable
from contextlib import AbstractContextManager
from statistics import fmean, pstdev

from qlab.agents.base import give_setting
from qlab.analysis.why.symptoms import NEXT, unseen
from qlab.running.episode import Run
from qlab.running.state_runs import Predicting
from qlab.text.errors import some_of
from qlab.text.numbers import ONE_OVER_N, apart, counted, short
from qlab.wire.pulse import pulse
from qlab.world.exact.solver import reachable

Spare = Callable[[], AbstractContextManager[Run]]  # gives a temporary copy of the run
CLOSE, FAR = 0.01, 0.2  # as shares of the size of the values
FEW_VISITS, MANY_VISITS, MANY_EPISODES = 30, 200, 50
SAMPLES, STEPS_BETWEEN, SMALL_ALPHA, REPEATS = 40, 300, 0.05, 3  # of a test


def diagnose_predictor(
    run: Predicting, uses_alpha: bool, symptoms: dict[str, str], spare: Spare
) -> dict[str, str]:
    """Sentences, by name: any signs of wrong code, then the verdict, then the causes."""
    world, values, exact = run.world, run.state_values(), run.exact
    reached = reachable(world, run.policy.moves)
    if unbounded := [world.name(s) for s in reached if math.isinf(exact[s])]:
        return {
            "gamma": f"The exact value has no limit in {some_of(unbounded)}: at γ 1, this policy "
            "can enter a loop whose rewards add up for ever. So V never stops changing. Try "
            "/gamma 0.9."
        }
    worst = max(reached, key=lambda s: abs(values[s] - exact[s]))
    own, right = apart(values[worst], exact[worst])
    where = f"In {world.name(worst)}, V is {own} and the exact value is {right}."
    if abs(values[worst] - exact[worst]) <= CLOSE * (max(abs(exact[s]) for s in reached) or 1):
        verdict = "V is close to the exact value in every state that the policy reaches."
        return symptoms | {"accurate": verdict} | _unreached(run, reached)
    gap = {"gap": f"V is not accurate yet: its RMS error is {short(run.rms(), 3)}. {where}"}
    if not run.steps:
        return gap | {"untrained": "The predictor has not taken a step yet. Try /episode 100."}
    if symptoms := symptoms or ({} if run.program.is_builtin else _drift(run, reached, spare)):
        return symptoms | gap
    cause = _frozen(run, uses_alpha) or _rarely_visited(run, reached, worst)
    return gap | (cause or _noise_or_time(run, reached, spare)) | _unreached(run, reached)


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
    return {"alpha": f"α is {short(alpha)}, so updates change little or nothing. Try /alpha 0.1."}


def _rarely_visited(run: Predicting, reached: list[int], worst: int) -> dict[str, str]:
    if unvisited := [run.world.name(s) for s in reached if not any(run.tries[s])]:
        return {"untried": f"It has not been in {some_of(unvisited)} yet. Try more episodes."}
    if (visits := sum(run.tries[worst])) >= FEW_VISITS:
        return {}
    return {
        "few-visits": f"It has been in {run.world.name(worst)} only {counted(visits, 'time')}. "
        "Try more episodes."
    }


def _noise_or_time(run: Predicting, reached: list[int], spare: Spare) -> dict[str, str]:
    """The error that α alone causes is the one that grows from the exact values."""
    if run.settings["alpha"] == ONE_OVER_N:
        return {
            "more": "With α 1/n, each update is smaller than the last, so the error falls more "
            "and more slowly. Try many more episodes."
        }
    alpha, exact = run.agent.alpha, [run.exact[s] for s in reached]
    with spare() as copy:
        samples = _from_the_answer(copy, reached, alpha)
    now = math.dist(map(run.value, reached), exact)
    floor = max((math.dist(sample, exact) for sample in samples), default=0)
    if now > 1.5 * floor:
        return {
            "more": f"At α {short(alpha)}, luck alone does not explain such a large error. The "
            "values are still moving towards the exact ones. Try more episodes, or a larger α."
        }
    return {
        "alpha": f"At α {short(alpha)}, each value depends on the random results of its last few "
        "visits. In a test that began with the exact values, the error grew to about the same "
        f"size. So more episodes will not help much. Try /alpha {short(alpha / 5, 1)}."
    }


def _drift(run: Predicting, reached: list[int], spare: Spare) -> dict[str, str]:
    """A correct update keeps the exact values. Luck does not move one the same way in each test."""
    with spare() as copy:
        moved = _moved_values(copy, reached)
        for _ in range(REPEATS):
            again = _moved_values(copy, reached) if moved else {}
            moved = {s: shift for s, shift in moved.items() if shift * again.get(s, 0) > 0}
    if not moved:
        return {}
    s, shift = next(iter(moved.items()))
    return {
        "wrong-values": "Check the code first. In a test that began with the exact values, it "
        f"moved {run.entry_name(s, 0)} from {short(run.exact[s])} to "
        f"{short(run.exact[s] + shift)}. A correct update would have kept it near the exact value.",
        "check": NEXT,
    }


def _moved_values(copy: Run, states: list[int]) -> dict[int, float]:
    """By how much each value has left the exact one, where that is far more than it varies."""
    exact, visits, episodes = copy.exact, [*map(sum, copy.tries)], len(copy.history)
    size = max(abs(x) for s in states for x in (exact[s], *copy.world.choices(s).rewards))
    columns = zip(*_from_the_answer(copy, states, SMALL_ALPHA), strict=True)
    if len(copy.history) - episodes < MANY_EPISODES:
        return {}  # in very long episodes, correct every-visit Monte Carlo favours late visits
    return {
        s: fmean(values) - exact[s]
        for s, values in zip(states, columns, strict=False)
        if sum(copy.tries[s]) - visits[s] >= MANY_VISITS
        and abs(fmean(values) - exact[s]) > max(FAR * size, 3 * pstdev(values))
    }


def _report_progress(*step: object) -> bool:
    pulse()
    return False


def _from_the_answer(copy: Run, states: list[int], alpha: float) -> list[list[float]]:
    """Sets V to the exact values and plays on. Returns V at moments in the second half."""
    assert isinstance(copy, Predicting)
    world, samples = copy.world, []
    with unseen():
        copy.settings = {**copy.settings, "alpha": alpha, "alpha_decay": 1}
        give_setting(copy.agent, "alpha", alpha)
        for s in states:
            copy.agent.V[s] = copy.exact[s]
        for _ in range(SAMPLES):
            copy.play(STEPS_BETWEEN, watch=_report_progress)
            values = copy.state_values()
            if copy.world is not world:
                break
            samples.append([values[s] for s in states])
    return samples[len(samples) // 2 :]
