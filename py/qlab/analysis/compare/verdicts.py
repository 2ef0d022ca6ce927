"""Which variant comes first, where the runs can tell."""

import math
from collections.abc import Callable

import numpy as np

from qlab.analysis.compare.experiment import Experiment
from qlab.analysis.compare.measures import OF_VALUES
from qlab.analysis.compare.series import Series
from qlab.analysis.compare.statistics import (
    LEVEL,
    MIN_RUNS,
    always_higher,
    higher_more_often,
    higher_on_average,
)
from qlab.running.sweeping import SETTLED
from qlab.text.errors import some_of
from qlab.world.exact.linear import Floats

Test = Callable[[Floats, Floats, float], bool]
NO_ERROR = "Where no state has a finite exact value, there is no RMS error. Try a γ below 1."
OTHER_GAMMA = "not comparable, as γ differs"
OTHER_WORLD = "not comparable, as the worlds differ"
OTHER_POLICY = "not comparable, as they value different policies"


class Verdicts:
    """A variant that has diverged takes no part."""

    def __init__(self, experiment: Experiment) -> None:
        self.experiment, self.seeds = experiment, experiment.common_seeds
        self.rivals = [series for series in experiment.rivals if not series.diverged]
        self.has_enough_runs = len(self.seeds) >= (MIN_RUNS if experiment.has_luck else 1)
        self._judged = [series for series in self.rivals if series.is_judged]
        self._greedy_obstacle = self._why_greedy_values_differ()
        self.greedy_winner = None if self._greedy_obstacle else self._by_greedy_value()

    def winner(self, measure: str) -> str | None:
        if self._obstacle(measure):
            return None
        return self._first(self.rivals, self._scores(measure), higher_on_average)

    def text(self, measure: str) -> str:
        lines = []
        if measure == "rms" and any(math.isnan(s.score(measure)[0]) for s in self.rivals):
            lines.append(NO_ERROR)
        elif self.rivals[1:] and not self.has_enough_runs:
            lines.append(f"It takes at least {MIN_RUNS} runs of each to call a winner.")
        elif self.rivals[1:]:
            contest = self.experiment.described(measure).contest
            lines.append(f"{contest} ({self._stretch(measure)}): {self._result(measure)}.")
        if self._judged[1:] and self.has_enough_runs:
            result = self._greedy_obstacle or _winning(self.greedy_winner)
            lines.append(f"Exact value of the greedy policy: {result}.")
        if diverged := [series.label for series in self.experiment.rivals if series.diverged]:
            lines.append(f"Diverged, and so left out: {some_of(diverged)}.")
        return "\n".join(lines)

    def _result(self, measure: str) -> str:
        if obstacle := self._obstacle(measure):
            return obstacle
        winner = self.winner(measure)
        if not self.experiment.described(measure).has_winner:
            return winner or "none is clearly the highest"
        if winner or not (self.experiment.design.is_a_sweep and self.experiment.has_luck):
            return _winning(winner)
        means = [np.nan_to_num(scores.mean(), nan=-np.inf) for scores in self._scores(measure)]
        return f"no clear winner, though {self.rivals[np.argmax(means)].label} has the best mean"

    def _stretch(self, measure: str) -> str:
        design = self.experiment.design
        if design.over == "end" and self.experiment.described(measure).is_running_total:
            return f"after {design.unit} {design.length:,}"
        first = 1 if design.over == "all" else design.length - design.fifth + 1
        return f"{design.unit}s {first:,}–{design.length:,}"

    def _scores(self, measure: str) -> list[Floats]:
        """The higher, the earlier it comes. A planner's last traces of error are only rounding."""
        sign, is_planned = (
            self.experiment.described(measure).sign,
            self.experiment.design.unit == "sweep",
        )
        scores = [sign * series.scores(measure, self.seeds) for series in self.rivals]
        return [np.round(own / SETTLED) for own in scores] if is_planned else scores

    def _obstacle(self, measure: str) -> str:
        policies = {series.variant.policy or "optimal" for series in self.rivals}
        return OTHER_POLICY if measure in OF_VALUES and len(policies) > 1 else ""

    def _why_greedy_values_differ(self) -> str:
        """They ignore the cap."""
        rivals = self._judged
        if len({series.arena.gamma for series in rivals}) > 1:
            return OTHER_GAMMA
        rules = {tuple((s.variant.world.values | {"cap": 0}).values()) for s in rivals}
        stages = {tuple(s.outcomes[seed].stage for seed in self.seeds) for s in rivals}
        return OTHER_WORLD if len(rules) > 1 or len(stages) > 1 else ""

    def _by_greedy_value(self) -> str | None:
        same_wind = len({series.arena.slip for series in self._judged}) == 1
        runs = ([series.outcomes[seed] for seed in self.seeds] for series in self._judged)
        scores = [np.array([r.rank if same_wind else r.greedy_value for r in own]) for own in runs]
        return self._first(self._judged, scores, higher_more_often)

    def _first(self, rivals: list[Series], scores: list[Floats], test: Test) -> str | None:
        """A variant that beats every other one, seed for seed."""
        if len(rivals) < 2 or not self.has_enough_runs:
            return None
        beats = test if self.experiment.has_luck else always_higher
        level = 2 * LEVEL / len(rivals)  # any of them might be the one to win by luck
        leader = 0  # a variant that beats all the others takes the lead, and never loses it
        for number in range(1, len(rivals)):
            if beats(scores[number], scores[leader], level):
                leader = number
        own = scores[leader]
        if all(other is own or beats(own, other, level) for other in scores):
            return rivals[leader].label
        return None


def _winning(label: str | None) -> str:
    return f"{label} wins" if label else "no clear winner"
