"""Axes end at labelled ticks, and figures fit their box."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drawing.recording import RecordingPen, frame_of
from qlab.course.figures import FIGURES, recipe_of
from qlab.drawing.charts import RUNS_OFF, curve_plot
from qlab.drawing.comparison import comparison_plot
from qlab.drawing.figure.chart import Scales
from qlab.drawing.figure.sheet import places
from qlab.drawing.legend import draw_curve_key
from qlab.drawing.palette import LIGHT
from qlab.drawing.pen import Area
from qlab.drawing.ticks import ticks_over
from qlab.plots.charts import draw_comparison, draw_curve
from qlab.plots.figures import for_a_file

NUMBERS = st.floats(-1e200, 1e200)


@given(NUMBERS, NUMBERS, st.floats(0, 30), st.booleans())
def test_ticks_cover_any_range_with_different_labels(a, b, most, whole):
    low, high = sorted((a, b))
    ticks = ticks_over(low, high, most, whole=whole)
    rounding = 1e-8 * (max(ticks) - min(ticks))
    assert min(ticks) - rounding <= low <= high <= max(ticks) + rounding
    assert 2 <= len(ticks) == len({*ticks.values()}) <= 11


@pytest.mark.parametrize(
    ("low", "high", "most", "labels"),
    [
        (1, 500, 6, "0 100 200 300 400 500"),
        (-113, -17, 3, "-120 -80 -40 0"),
        (0, 0.00004, 2, "0 0.00002 0.00004"),
        (0, 3000, 3, "0 1,000 2,000 3,000"),
    ],
)
def test_ticks_are_round_and_waste_little_room(low, high, most, labels):
    assert " ".join(ticks_over(low, high, most).values()) == labels


@pytest.mark.parametrize(
    ("world", "asked", "metric"),
    [
        ("cliff", "q-learning sarsa episodes=15", "return"),
        ("bandit", "epsilon=0,0.1 episodes=70", "return"),
        ("walk", "td alpha=0.05,0.1,0.35 x=alpha episodes=9", "sweep"),
    ],
)
def test_a_comparisons_ticks_cover_its_curves(lab, world, asked, metric):
    lab(f"/world {world}", f"/compare {asked} runs=3")
    comparison, (_, ax) = frame_of(lab)["comparison"], for_a_file()
    plot = comparison_plot(comparison, metric, LIGHT)
    means = [y for column in plot.columns[::3] for y in column]
    draw_comparison(ax, comparison, metric)
    for xs, ys in ((plot.x_ticks(20), plot.y_ticks(8)), (ax.get_xticks(), ax.get_yticks())):
        assert min(xs) <= min(plot.x) < max(plot.x) <= max(xs)
        assert min(ys) <= min(means) < max(means) <= max(ys)
    ax.set_ylim(1000, 1010)
    assert 1010 in ax.get_yticks()


@pytest.mark.parametrize(("top", "end"), [(0.9, 1), (1.2, 1.2), (50, 1)])
def test_a_figures_line_is_cut_only_if_it_goes_far_beyond_the_range(top, end):
    axes = {"x": "", "y": "", "y_range": [0, 1]}
    scales = Scales(axes, [[(1, 0.5), (47, top)]], Area(0, 0, 800, 300), 14)
    assert (scales.x_range, scales.y_range) == ((0, 50), (0, end))


@pytest.mark.parametrize("name", FIGURES)
def test_every_figure_fits_a_laptops_stage_and_a_phones_width(lab, name):
    recipe = recipe_of(name)
    for line in recipe["setup"]:
        lab(line)
    world = {"world": frame_of(lab)}
    panels = [{"chart": {}} if "axes" in panel else world for panel in recipe["panel"]]
    figure = {"panels": panels, "across": recipe.get("across", 1)}
    for width, room, tallest in ((880, 440, 440), (370, 330, 330 if len(panels) == 1 else 660)):
        areas = places(figure, width, room, 14)
        assert max(area.right for area in areas) <= width + 1
        assert 300 <= areas[-1].bottom <= tallest


def test_a_curve_says_when_its_first_episodes_are_off_the_chart(lab):
    for episodes, is_cut in ((20, False), (480, True)):
        lab("/curve return" if is_cut else "/world cliff", f"/episode {episodes}")
        ax = draw_curve(for_a_file()[1], frame_of(lab)["curve"], "", "")
        assert (RUNS_OFF in [text.get_text() for text in ax.get_legend().get_texts()]) == is_cut


@pytest.mark.parametrize(("width", "count"), [(400, 2), (175, 1), (60, 0)])
def test_the_curves_key_leaves_out_what_does_not_fit(lab, width, count):
    lab("/episode 30")
    pen, plot = RecordingPen(), curve_plot(frame_of(lab)["curve"], LIGHT)
    draw_curve_key(pen, plot, "", Area(0, 0, width, 16), 12, LIGHT)
    assert pen.texts == ["shortest route: 8", "missed the goal"][:count]
