import numpy as np
import pytest

from qlab.analysis.compare.statistics import (
    Tally,
    higher_more_often,
    higher_on_average,
    interval,
    t_critical,
)


@pytest.mark.parametrize(("freedom", "value"), [(1, 12.706), (4, 2.776), (49, 2.010), (999, 1.962)])
def test_critical_values_match_the_tables(freedom, value):
    assert t_critical(freedom) == pytest.approx(value, abs=1e-3)


def test_intervals_cover_the_true_mean_95_times_in_100():
    samples, tally = np.random.default_rng(1).normal(size=(6, 20_000)), Tally()
    for sample in samples:
        tally.add(sample)
    mean, half = tally.interval()
    assert interval(samples[:, 0]) == pytest.approx((mean[0], half[0]))
    assert (abs(mean) < half).mean() == pytest.approx(0.95, abs=0.005)


@pytest.mark.parametrize("beats", [higher_on_average, higher_more_often])
def test_equals_seldom_give_a_winner(beats):
    pairs = np.random.default_rng(2).normal(size=(2000, 2, 20))
    assert np.mean([beats(a, b, 0.05) or beats(b, a, 0.05) for a, b in pairs]) < 0.06
    assert beats(pairs[0, 0] + 3, pairs[0, 1], 0.05)
    assert not beats(pairs[0, 0], pairs[0, 0], 0.05)
