"""The colour scale, and the numbers that are written on a picture."""

import math
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from drawing.recording import drawn, frame_of
from qlab.drawing.items import items_of
from qlab.lab.views.scale import scale_of_values
from qlab.text.decimals import beside_larger, decimal, in_a_cell
from qlab.wire.packing import decoded
from qlab.wire.pictures import ZERO


def test_the_cliffs_scale_follows_the_ordinary_moves(lab):
    lab("/world cliff", "/episode 500", "/view q")
    picture = frame_of(lab)["picture"]
    assert picture["ticks"] == ["0", "-8.7", "≤ -17"]
    shades = decoded(picture["shades"])
    right, down = (shades[4 * 24 + a : 4 * 35 : 4] for a in (1, 2))  # along the cliff's edge
    assert [*right] == sorted(set(right))
    assert right[-1] - right[0] > 60
    assert set(down[1:]) == {0}


@pytest.mark.parametrize("view", ["values", "q"])
def test_the_small_grids_scale_stays_the_same_while_it_learns(lab, view):
    lab(f"/view {view}")
    for command in ("/status", "/step", "/episode 1", "/episode 20", "/episode 300", "/solve"):
        lab(command)
        assert frame_of(lab)["picture"]["ticks"][::2] == ["+1", "0", "-1"]


@pytest.mark.parametrize(("world", "apart"), [("racing", 50), ("jumps", 90), ("taxi", 90)])
def test_large_values_that_are_close_together_have_different_shades(lab, world, apart):
    lab(f"/world {world}", "/solve")
    shades = decoded(frame_of(lab)["picture"]["shades"])
    assert min(shades) > ZERO
    assert max(shades) - min(shades) > apart


def test_a_loss_among_large_gains_is_still_purple(lab):
    lab("/world racing", "/solve")
    picture = frame_of(lab)["picture"]
    assert [e.number for i in items_of(picture) for e in i.entries if e.shade < ZERO] == [-10]
    assert picture["ticks"][2] == "0 to +13.2"


NUMBERS = st.floats(allow_nan=False)


@given(st.lists(NUMBERS, min_size=1), st.lists(NUMBERS, max_size=40))
def test_a_higher_number_never_has_a_lower_shade_or_the_wrong_colour(values, actions):
    scale, numbers = scale_of_values(values, actions), sorted(values + actions)
    shades = [*scale.shades(numbers)]
    assert shades == sorted(shades)
    assert all(math.copysign(1, x) * (s - ZERO) >= 0 for x, s in zip(numbers, shades, strict=True))
    assert "nan" not in "".join(scale.ticks())


@pytest.mark.parametrize(
    ("number", "texts"),
    [
        (0, ["0", "0", "0"]),
        (0.5**15, ["0.00003052", "0.00003", "0.00003"]),
        (-(0.5**20), ["-0.0000009537", "-1×10⁻⁶", "<0"]),
        (3e-20, ["3×10⁻²⁰", "3×10⁻²⁰", ">0"]),
        (12.345, ["12.35", "12.3", "12.3"]),
    ],
)
def test_small_numbers_are_written_as_at_school(number, texts):
    assert [write(number) for write in (decimal, in_a_cell, beside_larger)] == texts


def test_the_mouses_board_has_plain_decimals(lab):
    lab("/world mouse", "/gamma 0.5", "/cell E2:E9 wall", "/curve value", "/solve")
    frame = frame_of(lab)
    texts = drawn(frame).pen.texts
    assert {"0.00003", "0.00002"} & {*texts}
    assert "0" not in {frame["picture"]["labels"][s] for s in lab.state.run.world.states}
    said = [*texts, lab("/inspect A9").text, frame["curve"]["line_label"]]
    assert not re.search(r"\de-|×", " ".join(said))
