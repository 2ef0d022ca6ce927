"""What the textbooks' grids need: jumps, bumps, king's moves, exits, and changes after steps."""

import pytest

from qlab.world.grid.builtin import builtin_map
from qlab.world.grid.reading import read_map
from qlab.world.routes import shortest
from support import Session, new_run, replayed, world_of

ALL = (
    "Sa.\n.#G\na: jump C1 pay 2 sd 1\nbump: -3\nmoves: king\nendings: exit\nafter 9 steps: A2 wall"
)


def moves(world, cell):
    s = world.state(cell)
    return {
        name: [(o.chance, world.name(o.s2), o.reward, o.done) for o in outcomes]
        for name, outcomes in zip(world.actions[s], world.outcomes(s), strict=True)
    }


def test_every_move_from_a_jump_pays_and_lands_on_its_far_cell():
    world = world_of("jumps", slip=0)
    assert {tuple(found) for found in moves(world, "B1").values()} == {((1, "B5", 10, False),)}
    assert moves(world, "A1")["right"] == [(1, "B1", 0, False)]
    assert moves(world, "A1")["up"] == [(1, "A1", -1, False)]


def test_a_bump_pays_at_a_wall_as_at_an_edge():
    found = moves(world_of("S#/.G/bump: -2"), "A1")
    assert [found[move][0][2] for move in ("up", "right", "down")] == [-2, -2, -0.04]


def test_a_king_passes_a_corner_and_slips_a_quarter_turn():
    world = world_of("...\n#S#\n..G\nmoves: king\nslip: 0.2")
    assert moves(world, "B2")["up-right"] == [
        (0.8, "C1", -0.04, False),
        (0.1, "A1", -0.04, False),
        (0.1, "C3", 1, True),
    ]
    assert moves(world, "B1")["up-right"][0][1] == "B1"


def test_a_king_crosses_the_windy_grid_in_7_steps():
    """Sutton and Barto, Exercise 6.9."""
    assert shortest(world_of(builtin_map("windy").text + "moves: king")) == 7


def test_an_exit_is_stood_on_and_pays_when_it_is_left(lab):
    world = world_of("exits", slip=0)
    assert moves(world, "C1")["right"] == [(1, "D1", 0, False)]
    assert moves(world, "D1") == {"exit": [(1, "D1", 1, True)]}
    lab("/map SG/endings: exit", "/move right")
    assert "only exit" in lab.refusal("/move right")
    assert (lab("/move exit").data["new"], lab.status["lengths"]) == (0.5, [2])


def test_painting_an_exit_starts_the_table_again(lab):
    lab("/world exits", "/episode 3", "/cell B3 wall")
    assert lab.status["episodes"] == 3
    assert "are reset" in lab("/cell C3 goal").text
    assert lab("/step 30", "/status").data["q"][2][2] is not None
    assert lab("/undo", "/undo", "/status").data["episodes"] == 3


def test_a_change_comes_at_its_step_however_the_run_is_cut():
    whole, parts = new_run("blocking"), new_run("blocking")
    whole.play(999)
    assert whole.world.rows[3] == "########."
    whole.play(1)
    assert (whole.world.rows[3], shortest(whole.world)) == (".########", 16)
    whole.play(500)
    for _ in range(5):
        parts.play(300)
    assert parts.tries == whole.tries


def test_an_agent_under_a_new_wall_goes_back_to_the_start(lab):
    lab("/map S.G/after 1 step: B1 wall", "/move right")
    assert (lab.reload().status["cell"], lab.status["map"]) == ("A1", ["S#G"])
    assert lab("/undo", "/status").data["map"] == ["S.G"]


def test_drops_count_as_steps(lab):
    lab("/map S..G/after 5 steps: B1 wall", "/explore 50")
    assert sum(lab.state.run.tries[1]) <= 5
    assert replayed(lab.download("/export script"))["q"] == lab.status["q"]


def test_the_text_of_a_map_reads_back():
    assert read_map(read_map(ALL).text) == read_map(ALL)


@pytest.mark.parametrize(
    ("typed", "clean"),
    [
        ("a: Jumps to c1, pays 2", "a: jump C1 pay 2"),
        ("a: jump C1 2", "a: jump C1 pay 2"),
        ("a: pay 1\nbump −1", "a: pay 1\nbump: -1"),
        ("a: pay 1\nMoves = King’s", "a: pay 1\nmoves: king"),
        ("a: pay 1\nafter 1000 Steps A2 wall", "a: pay 1\nafter 1000 steps: A2 wall"),
    ],
)
def test_keys_as_people_type_them(typed, clean):
    assert read_map(f"Sa.\n..G\n{typed}") == read_map(f"Sa.\n..G\n{clean}")


@pytest.mark.parametrize(
    ("commands", "words"),
    [
        (["/map SaG/a: jump D1 pay 1"], "from A1 to C1"),
        (["/map SaG/a: jump C1"], "jump B5 pay 10"),
        (["/map S.G/moves: knight"], "four or king"),
        (["/map S.G/after 2: B1 wall/after 9 steps: B1 floor"], "all in episodes"),
        (["/map S.G/endings: exit/after 2: B1 goal"], "cannot make or remove an ending"),
        (["/world jumps", "/cell B5 wall"], "a jumps to B5"),
        (["/map Sa.G/a: jump C1 pay 1/after 3: C1 wall"], "cannot be a wall"),
        (["/map Sa.G/a: jump D1 pay 1", "/resize 1 3"], "remove D1"),
    ],
)
def test_what_is_refused(commands, words):
    lab = Session()
    lab("/status", *commands[:-1])
    assert words in lab.refusal(commands[-1])
