import pytest

from drawing.recording import views_of
from qlab.lab.views.stage import stage_text


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("/solve", "The numbers are V*(s)"),
        ("/view values", "The numbers are the learner's V(s)"),
        ("/view error", "|Q − Q*|"),
        ("/iterate 3", "after sweep 3 of value iteration"),
    ],
)
def test_the_text_grid_says_what_its_numbers_are(lab, command, label):
    lab(command, "/episode 2")
    assert label in stage_text(lab.state).splitlines()[0]


def test_each_view_has_a_caption_of_its_own(lab):
    captions = set()
    for view in views_of(lab):
        lab(f"/view {view}")
        captions.add(stage_text(lab.state).splitlines()[0])
    assert len(captions) == len(views_of(lab))


def test_a_king_has_diagonal_arrows_and_eight_values(lab):
    lab("/map S../.../..G/moves: king", "/solve")
    assert "↘" in stage_text(lab.state).splitlines()[2]
    lab("/view q")
    assert "↑0 →0 ↓0 ←0 ↗0 ↘0 ↙0 ↖0" in stage_text(lab.state)


def test_an_exit_has_a_value_and_a_jump_is_explained(lab):
    lab("/world exits", "/solve")
    assert ("G 1.00" in stage_text(lab.state), "X -1.00" in stage_text(lab.state)) == (True, True)
    lab("/world jumps")
    assert "Every move from a jumps to B5 and pays +10." in stage_text(lab.state)
