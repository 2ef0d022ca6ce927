"""Every world in every view, through a pen that knows no browser."""

import io
import re
from itertools import combinations

import pytest

from drawing.recording import LAPTOP, PHONE, applying, drawn, frame_of, ring, views_of
from qlab.drawing.grid.strokes import way
from qlab.drawing.kinds import kind_of
from qlab.drawing.palette import LIGHT
from qlab.drawing.table import arranged
from qlab.lab.views.stage import stage_text
from qlab.plots.world import world_figure
from qlab.text.directions import ARROWS
from qlab.wire.packing import unpacked
from qlab.world.grid.builtin import GRIDS
from qlab.world.textbook import TEXTBOOK

KING = "/map S..X/.#../...G/moves: king"
OWN = {
    "template": ["/new world"],
    "king": [KING],
    "table": applying(ring(30, "(n, 'x')")),
    "many bars": applying(ring(1000)),
    "large panel": applying(ring(1600, more="def place(self, n):\n    return divmod(n, 40)")),
    "many actions": applying(
        ring(36, more="def place(self, n):\n    return divmod(n, 6)", actions="range(12)")
    ),
}
WORLDS = {name: [f"/world {name}"] for name in (*GRIDS, *TEXTBOOK)} | OWN


def overlap(a, b):
    return a.x < b.right and b.x < a.right and a.y < b.bottom and b.y < a.bottom


def assert_stays_inside(frame, size):
    (width, height), drawing = size, drawn(frame, size)
    drawing.draw_moving(drawing.pen, frame["walker"], frame["walker"]["s"], share=0.4)
    areas = [written.area for written in drawing.pen.written] + drawing.pen.images
    corners = [corner for a in areas for corner in ((a.x, a.y), (a.right, a.bottom))]
    assert corners
    outside = [
        (x, y)
        for x, y in corners + drawing.pen.points
        if not (-1 <= x <= width + 1 and -1 <= y <= height + 1)
    ]
    assert outside == [], frame["picture"]["view"]
    return drawing


@pytest.mark.parametrize("world", WORLDS)
def test_every_view_stays_inside_its_canvas(lab, world):
    lab(*WORLDS[world], "/step 150")
    for number, view in enumerate(views_of(lab)):
        lab("/iterate 2" if view == "sweeps" else f"/view {view}")
        assert_stays_inside(frame_of(lab), (LAPTOP, PHONE)[number % 2])


@pytest.mark.parametrize(
    "world",
    "small cliff maze mouse bandit racing walk walk19 testbed gambler blackjack taxi".split(),  # noqa: SIM905
)
def test_a_picture_stays_whole_and_legible_in_a_small_box(lab, world):
    lab(f"/world {world}", "/step 150")
    for size in ((370, 150), (330, 200)):
        assert_stays_inside(frame_of(lab), size)
        written = drawn(frame_of(lab), size).pen.written
        if world != "taxi":  # a sign shares its cell with a number
            assert [(a, b) for a, b in combinations(written, 2) if overlap(a.area, b.area)] == []


@pytest.mark.parametrize("agent", ["td-lambda", "actor-critic", "policy-evaluation", "q-lambda"])
@pytest.mark.parametrize(
    "world", ["exits", "king", "testbed", "racing", "walk19", "many actions", "table"]
)
def test_every_view_suits_the_other_kinds_of_agent(lab, world, agent):
    lab(*WORLDS[world], f"/agent {agent}", "/step 5")
    run = lab.state.run
    for number, view in enumerate(["traces"] if agent == "q-lambda" else views_of(lab)):
        reply, frame = lab(f"/view {view}"), frame_of(lab)
        drawing = assert_stays_inside(frame, (LAPTOP, PHONE)[number % 2])
        texts = reply.text, stage_text(lab.state), frame["picture"]["summary"], *drawing.pen.texts
        said = "\n".join(texts)
        if not run.has_q and view not in ("optimal", "sweeps"):
            assert not re.search(r"Q|learner|[Bb]est|greedy", said), view
        if run.kind == "planner":
            assert not re.search(r"learner|[Tt]he agent|[Vv]isit|\[", said), view
            assert (frame["walker"]["s"], frame["moves"]) == (None, [])


@pytest.mark.parametrize(
    ("world", "sure"),
    [
        ("small", "/arrow A1:E5 up"),
        ("walk19", "/follow optimal"),
        ("blackjack", "/agent stick-on-20"),
    ],
)
def test_a_random_policy_looks_paler_than_a_sure_one(lab, world, sure):
    lab(*WORLDS[world], "/agent td", "/view arrows")
    assert LIGHT.pale in drawn(frame_of(lab)).pen.colours
    lab(sure)
    assert LIGHT.pale not in drawn(frame_of(lab)).pen.colours


def test_chances_are_written_where_they_fit(lab):
    lab("/agent td", "/arrow A1:E5 up", "/arrow B2 up right", "/view chances")
    texts = drawn(frame_of(lab)).pen.texts
    assert (texts.count(".50"), texts.count(".25")) == (2, 0)
    assert ".50" not in drawn(frame_of(lab), (300, 220)).pen.texts


@pytest.mark.parametrize(
    ("moves", "last", "steps"),
    [(4, 2, "0→ 1→"), (4, 12, "0→ 1↓ 6→ 7↓"), (8, 12, "0↘ 6↘"), (8, 7, "0→ 1↘")],
)
def test_a_quick_drag_leaves_an_unbroken_way(moves, last, steps):
    assert " ".join(f"{s}{ARROWS[move]}" for s, move in way(0, last, 5, moves)) == steps


@pytest.mark.parametrize("size", [LAPTOP, PHONE])
@pytest.mark.parametrize("world", [*TEXTBOOK, "template", "exits", "jumps"])
def test_no_two_texts_overlap(lab, world, size):
    lab(*WORLDS[world], "/solve")
    written = drawn(frame_of(lab), size).pen.written
    assert [(a.text, b.text) for a, b in combinations(written, 2) if overlap(a.area, b.area)] == []


@pytest.mark.parametrize("world", ["cliff", *TEXTBOOK, "template", "table", "large panel"])
def test_pointing_and_keys_find_each_state_on_show(lab, world):
    lab(*WORLDS[world])
    frame = frame_of(lab)
    drawing, picture = drawn(frame, (900, 900)), frame["picture"]
    shown = set(
        unpacked(picture["states"], "H") if "states" in picture else lab.state.run.world.states
    )
    assert {s: drawing.state_at(*drawing.pose(s)[0]) for s in shown} == {s: s for s in shown}
    assert drawing.state_at(899, 899) is None
    reached = [frame["walker"]["s"]]
    seen = set(reached)
    for s in reached:
        new = {drawing.beside(s, move) for move in range(4)} - seen
        reached += new
        seen |= new
    assert seen >= shown


@pytest.mark.parametrize(
    ("commands", "kind"),
    [
        (["/world cliff"], "grid"),
        (["/world testbed"], "arms"),
        *(([f"/world {name}"], "graph") for name in ("racing", "walk", "river", "bias")),
        (["/new world"], "graph"),
        (["/world gambler"], "bars"),
        (["/world walk19"], "bars"),
        (["/world blackjack"], "panels"),
        (["/world taxi"], "panels"),
        (["/world bias", "/set choices 50"], "table"),
        (applying(ring(6, "str(n)")), "graph"),
        (applying(ring(30, "str(n)")), "table"),
        (applying(ring(30, "n / 4")), "bars"),
        (applying(ring(1, actions="range(5000)")), "table"),
        (
            applying(ring(30, more="def place(self, n):\n    return 'abcde'[n % 5], n // 5 / 2")),
            "panels",
        ),
        (applying(ring(300, more="def place(self, n):\n    return 0, n")), "bars"),
        (
            applying(
                "start = 0\ndef actions(self, s):\n    return 'ab'\ndef outcomes(self, s, a):\n    return [(0.2, n, n) for n in range(5)]"
            ),
            "bars",
        ),
    ],
)
def test_the_kind_is_chosen_from_the_table(lab, commands, kind):
    lab(*commands)
    assert kind_of(frame_of(lab)["scene"]) == kind


def test_racing_has_the_lectures_labels_in_the_lectures_order(lab):
    lab("/world racing", "/solve")
    pen = drawn(frame_of(lab)).pen
    xs = {written.text: written.area.x for written in pen.written}
    assert xs["cool"] < xs["warm"] < xs["-10"] < xs["overheated"]
    counts = [pen.texts.count(text) for text in ("slow", "fast", "+2", "15.5", "14.5")]
    assert counts == [2, 2, 2, 2, 2]  # a state's value is also that of its best action


def test_an_action_named_left_goes_left(lab):
    lab("/world bias")
    xs = {node["name"]: node["x"] for node in frame_of(lab)["scene"]["graph"]["nodes"]}
    assert sorted(xs, key=xs.get) == ["left end", "B", "A", "right end"]


def test_blackjack_has_the_books_axes_and_policy(lab):
    lab("/world blackjack", "/solve")
    drawing, world = drawn(frame_of(lab), (1400, 800)), lab.state.run.world
    assert {"Player's sum", "Dealer's card", "A", "Usable ace", "No usable ace"} <= {
        *drawing.pen.texts
    }
    letters = {
        drawing.state_at(*w.area.centre): w.text for w in drawing.pen.written if w.text in "SH"
    }
    least = [
        min(
            total for total in range(12, 22) if letters[world.state(f"{total} {card} false")] == "S"
        )
        for card in range(1, 11)
    ]
    assert least == [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]
    (low, _), (high, _) = (drawing.pose(world.state(f"{total} 1 true")) for total in (12, 21))
    assert high[1] < low[1]


def test_taxi_shows_the_panel_that_the_agent_is_in(lab):
    lab("/world taxi")
    world, titles = lab.state.run.world, set()
    for _ in range(4):
        lab("/episode 1")
        frame, (*_, passenger, destination) = frame_of(lab), world.keys[lab.state.run.s]
        shown = {world.keys[s][2:] for s in unpacked(frame["picture"]["states"], "H")}
        assert shown == {(passenger, destination)}
        title = f"Passenger at {passenger}, going to {destination}"
        assert {title, *"RGYB"} <= {*drawn(frame).pen.texts}
        assert title in frame["picture"]["summary"]
        titles.add(title)
    assert len(titles) > 1
    assert len(frame["scene"]["panels"]["walls"]) == 6


def test_arms_stand_against_their_true_values(lab):
    lab("/world testbed", "/view optimal")
    picture = frame_of(lab)["picture"]
    assert unpacked(picture["truths"]) == pytest.approx(unpacked(picture["entries"]["numbers"]))
    lab(
        *applying(
            "start = 0\ngamma = 0.5\ndef actions(self, s):\n    return [] if s else [1, 2]\ndef outcomes(self, s, a):\n    yield 1, a - 1, a * 1.5"
        ),
        "/view values",
    )
    assert [*unpacked(frame_of(lab)["picture"]["truths"])] == [3, 3]  # 1.5 for ever, or 3 once


def test_a_long_table_sorts_as_if_it_held_every_state(lab):
    lab(*applying(ring(2000, "(n, 'x')")))
    for s, row in enumerate(lab.state.run.agent.Q):
        row[0] = s * 7 % 2000 + 1.0
    lab.lab.changed()
    picture = frame_of(lab)["picture"]
    assert len(unpacked(picture["states"], "H")) <= 400
    for descending, values in ((True, range(2000, 1950, -1)), (False, range(1, 51))):
        texts = arranged(picture, 1, descending)["sheet"]["columns"][1]["texts"]
        assert [*map(float, texts)] == [*values]


def test_pooled_bars_keep_a_lone_spike(lab):
    lab(*applying(ring(10_000)))
    lab.state.run.agent.Q[7777][:] = [-5.0, -9.0]
    lab.lab.changed()
    picture = frame_of(lab)["picture"]
    assert len(picture["labels"]) == 400
    assert 7777 in unpacked(picture["states"], "H")


def test_values_without_a_bound_can_be_drawn(lab):
    lab(*applying(ring(30, more="gamma = 1").replace("n % 3 - 1", "1")), "/solve")
    assert "+∞" in drawn(frame_of(lab)).pen.texts


def test_a_forged_scene_that_is_huge_is_refused(lab):
    lab("/world racing")
    frame = frame_of(lab)
    frame["scene"]["graph"]["choices"] *= 10_000
    with pytest.raises(ValueError, match="too large"):
        drawn(frame)


@pytest.mark.parametrize("world", ["jumps", "taxi"])
def test_a_figure_has_the_pictures_colours_and_its_heading(lab, world):
    lab(f"/world {world}", "/solve")
    figure, file = world_figure(frame_of(lab)), io.BytesIO()
    figure.savefig(file, format="raw", dpi=36)
    assert bytes.fromhex("35ab62" if world == "jumps" else "f5b823") in file.getvalue()
    assert f"q-learning on {world}" in [text.get_text() for text in figure.axes[0].texts]


def test_a_dollar_sign_in_a_figure_is_no_formula(lab):
    lab(*applying(ring(3, r"f'$\\x{n}$'")))
    file = io.BytesIO()
    world_figure(frame_of(lab)).savefig(file, format="svg")
    assert rb"$\x1$" in file.getvalue()
