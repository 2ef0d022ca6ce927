"""What each figure claims, over several seeds, and its numbers against other people's.

The numbers are the book's or come from simulations with other random generators. A claim must hold
for each seed. A number is the mean over all the seeds.
"""

from functools import cache
from itertools import combinations
from statistics import fmean

import pytest
from pytest import approx

from drawing.recording import RecordingPen
from qlab.course.figures import FIGURES
from qlab.drawing.base import Surface
from qlab.drawing.figure.sheet import draw_panels, places
from qlab.drawing.palette import LIGHT
from qlab.lab.figures.order import read_order
from qlab.lab.saving.figures import figure_in
from support import Session

SEEDS = (1, 1001, 2001)  # far enough apart to share no run
RUNS = {
    "2.2": 40,
    "2.3": 40,
    "2.4": 30,
    "example 6.2": 30,
    "example 6.6": 6,
    "6.3": 3,
    "6.5": 70,
    "7.2": 4,
    "8.2": 4,
    "8.4": 10,
    "8.5": 2,
    "12.6": 4,
}


@cache
def made(name, seed):
    """The reply's data, and the figure as it is drawn."""
    session, runs = Session(), f"runs={RUNS[name]}" if name in RUNS else ""
    return session(f"/figure {name} {runs} seed={seed}").data, figure_in(session.state.comparison)


def curves(name):
    """For each seed, the y of each series."""
    return [[series["y"] for series in made(name, seed)[0]["series"]] for seed in SEEDS]


def late(curve):
    return fmean(curve[-len(curve) // 10 :])


def pooled(name, number):
    """For each series, a number from its curve, averaged over the seeds."""
    return [fmean(map(number, same)) for same in zip(*curves(name), strict=True)]


def swept(name, seed, panel=0):
    """Each line of a sweep, as its y by its x."""
    data, figure = made(name, seed)
    lines = {}
    for series in data["series"]:
        if series["panel"] == figure["panels"][panel]["heading"]:
            lines.setdefault(series["line"], {})[series["parameter"]] = series["average"]
    return [*lines.values()]


def pictures(name, seed=1):
    return made(name, seed)[0]["pictures"]


def test_2_2_exploring_finds_better_arms():
    for _, _, _, much, little, greedy in curves("2.2"):
        assert late(much) > late(greedy) + 0.15
        assert late(little) > late(greedy)
        assert fmean(much[200:500]) > fmean(little[200:500])
    found = pooled("2.2", late)
    assert found[:3] == approx([1.37, 1.31, 1.03], abs=0.15)
    assert found[3:] == approx([0.80, 0.60, 0.36], abs=0.1)


def test_2_3_optimism_is_worse_at_first_and_better_later_with_a_spike_at_step_11():
    for optimist, plain in curves("2.3"):
        assert fmean(optimist[20:80]) < fmean(plain[20:80])
        assert fmean(optimist[300:]) > fmean(plain[300:])
        assert max(optimist[:20]) == optimist[10]
    assert pooled("2.3", late) == approx([0.86, 0.75], abs=0.08)


def test_2_4_ucb_earns_more_with_a_spike_at_step_11():
    for ucb, plain in curves("2.4"):
        assert late(ucb) > late(plain)
        assert ucb[10] > fmean(ucb[:10]) + 0.6
    assert pooled("2.4", late) == approx([1.49, 1.37], abs=0.15)


def test_3_2_has_the_books_values():
    [picture] = pictures("3.2")
    assert picture["values"][0] == approx([3.309, 8.789, 4.428, 5.322, 1.492], abs=5e-4)


def test_3_5_has_the_books_values_and_every_best_move():
    [picture] = pictures("3.5")
    assert picture["values"][0] == approx([21.978, 24.419, 21.978, 19.419, 17.478], abs=1e-3)
    assert picture["policy"][1] == [["up", "right"], ["up"], ["up", "left"], ["left"], ["left"]]
    assert len(picture["policy"][0][1]) == 4


def test_4_1_has_the_books_values_and_an_optimal_policy_after_three_sweeps():
    _, _, two, three, ten, last = pictures("4.1")
    assert two["values"][0][1:] == [-1.75, -2, -2]
    assert ten["values"][0][1:] == approx([-6.138, -8.352, -8.967], abs=5e-4)
    assert last["values"][0][1:] == approx([-14, -20, -22])
    assert three["policy"] == ten["policy"] == last["policy"] != two["policy"]
    assert three["policy"][0][1:] == [["left"], ["left"], ["down", "left"]]


def test_4_3_reaches_the_exact_values_and_shows_the_ties():
    first, *_, swept_32, exact = pictures("4.3")
    assert first["values"]["20"] == 0
    assert swept_32["values"] == approx(exact["values"], abs=1e-9)
    assert [exact["values"][s] for s in ("25", "50", "75")] == approx([0.16, 0.4, 0.64])
    assert exact["policy"]["51"] == ["1", "49"]


def test_5_1_comes_near_the_exact_values_and_is_slowest_with_an_ace():
    def error(values, has_ace):
        chosen = (s for s in exact if s.endswith(f"{has_ace})"))
        return fmean(abs(values[s] - exact[s]) for s in chosen)

    exact = Session()(*read_order("5.1").setup, "/evaluate").data["values"]
    early, final = (picture["values"] for picture in pictures("5.1"))
    assert final["(13, 2, True)"] == approx(-0.2772, abs=0.1)
    assert error(final, True) < 0.04 < error(early, True)
    for seed in SEEDS:  # its first panel, since the second takes seconds
        order = read_order(f"5.1 seed={seed}")
        session = Session()
        session(*order.commands[: len(order.setup) + 1])
        values = session.status["v"]
        assert error(values, True) > 2 * error(values, False)


def test_5_2_has_the_books_policy():
    def least(ace):
        sticks = [
            [total for total in range(12, 22) if policy[str((total, card, ace))] == ["stick"]]
            for card in range(1, 11)
        ]
        return [*map(min, sticks)]

    policy = pictures("5.2")[0]["policy"]
    assert least(False) == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]
    assert least(True) == [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]


def test_example_6_2_td_beats_monte_carlo():
    for seed, found in zip(SEEDS, curves("example 6.2"), strict=True):
        assert max(td[24] for td in found[:3]) < min(mc[24] for mc in found[3:])
        start, *_, after_100, true = (p["values"] for p in pictures("example 6.2", seed))
        assert [start[s] for s in "ABCDE"] == [0.5] * 5
        assert [true[s] for s in "ABCDE"] == approx([n / 6 for n in range(1, 6)])
        assert after_100 == approx(true, abs=0.15)
    early, final = (pooled("example 6.2", lambda y, i=i: y[i]) for i in (24, 99))
    assert [early[n] for n in (0, 1, 5)] == approx([0.110, 0.057, 0.138], abs=0.015)
    assert [final[n] for n in (0, 1, 5)] == approx([0.035, 0.054, 0.097], abs=0.015)


def test_example_6_5_episodes_come_ever_faster():
    for [finished] in curves("example 6.5"):
        assert 130 < finished[-1] < 210  # the book's run has about 170
        assert finished[-1] - finished[5999] > 4 * finished[1999]


def test_example_6_6_sarsa_earns_more_on_the_cliff():
    assert all(late(sarsa) > late(q) + 10 for sarsa, q in curves("example 6.6"))
    assert pooled("example 6.6", lambda y: fmean(y[400:])) == approx([-27, -50], abs=5)


@pytest.mark.parametrize("seed", SEEDS[:2])
def test_6_3_expected_sarsa_is_best_and_can_use_a_step_size_of_1(seed):
    for panel in (0, 1):
        sarsa, q, expected = (fmean(line.values()) for line in swept("6.3", seed, panel))
        assert expected > max(sarsa, q) + 5
    sarsa, q, expected = swept("6.3", seed, panel=1)
    assert (expected[1], q[0.5]) == (approx(-21, abs=2), approx(-50, abs=8))
    assert sarsa[1] < 2 * q[1]


def test_6_5_q_learning_is_misled_and_double_q_is_not():
    for single, double in curves("6.5"):
        assert fmean(single[10:40]) > 0.85
        assert fmean(double[10:40]) < 0.3
    assert pooled("6.5", lambda y: fmean(y[250:])) == approx([0.12, 0.07], abs=0.03)
    assert pooled("6.5", lambda y: y[19])[0] == approx(0.95, abs=0.04)


def lowest(line):
    return min(y for y in line.values() if y is not None)


def pooled_at(name, points):
    return [fmean(swept(name, seed)[line][alpha] for seed in SEEDS) for line, alpha in points]


def test_7_2_a_middling_n_is_best():
    for seed in SEEDS:
        one, _, four, *_, most = map(lowest, swept("7.2", seed))
        assert four < one < most
    found = pooled_at("7.2", [(0, 0.8), (1, 0.6), (2, 0.4), (5, 0.1)])
    assert found == approx([0.346, 0.278, 0.265, 0.365], abs=0.035)


def test_12_6_a_middling_lambda_is_best_and_large_ones_diverge():
    for seed in SEEDS:
        zero, _, middling, *_, one = lines = swept("12.6", seed)
        assert lowest(middling) < lowest(zero) < lowest(one)
        assert lines[-1][1] is None
    assert pooled_at("12.6", [(1, 0.7), (2, 0.3)]) == approx([0.276, 0.265], abs=0.035)


def test_8_2_planning_shortens_the_learning():
    for none, some, much in curves("8.2"):
        assert sum(none[1:]) > sum(some[1:]) > sum(much[1:])
        assert none[4] > 50 > max(some[4], much[2], late(none))


def test_8_4_dyna_q_plus_gathers_more_after_the_way_is_blocked():
    for plus, plain in curves("8.4"):
        assert plus[-1] - plus[999] > plain[-1] - plain[999]
        assert plus[1199] - plus[1019] < 2


def test_8_5_only_dyna_q_plus_finds_the_shortcut():
    for plus, plain in curves("8.5"):
        assert plus[-1] > plain[-1]
        assert plus[-1] - plus[4999] > 1000 / 16 > plain[-1] - plain[4999]  # the old way has 16
        assert plus[2999] - plus[1999] < 1000 / 16


class OwnTexts(RecordingPen):
    """It leaves out what a world's picture writes, which has tests of its own."""

    is_in_a_world = False

    def clear(self, colour=""):
        pass

    def shift(self, right, down):
        self.is_in_a_world = not self.is_in_a_world

    def write(self, texts, room=1e5):
        super().write([] if self.is_in_a_world else texts, room)

    def write_upward(self, text, x, y, room):
        super().write_upward("" if self.is_in_a_world else text, x, y, room)


@pytest.mark.parametrize(("width", "room"), [(730, 350), (350, 570)])
@pytest.mark.parametrize("name", FIGURES)
def test_its_words_stay_inside_and_apart(name, width, room):
    figure, pen = made(name, 1)[1], OwnTexts()
    areas = places(figure, width, room, 14)
    height = areas[-1].bottom
    draw_panels(figure, areas, Surface(pen, width, height, 14, LIGHT))
    lines = [line for p in figure["panels"] for line in p.get("chart", {"lines": []})["lines"]]
    assert {line["label"] for line in lines} <= set(pen.texts)
    for text, area in pen.written:
        assert -1 <= area.x <= area.right <= width + 1, text
        assert -1 <= area.y <= area.bottom <= height + 1, text
    for (text, a), (other, b) in combinations(pen.written, 2):
        assert a.right <= b.x or b.right <= a.x or a.bottom <= b.y or b.bottom <= a.y, (text, other)
