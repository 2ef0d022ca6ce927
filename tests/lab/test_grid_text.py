import pytest

from qlab.lab.state import VIEWS
from qlab.lab.views.grid_text import grid_text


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
    assert label in grid_text(lab.state).splitlines()[0]


def test_each_view_has_a_caption_of_its_own(lab):
    captions = set()
    for view in VIEWS:
        lab(f"/view {view}")
        captions.add(grid_text(lab.state).splitlines()[0])
    assert len(captions) == len(VIEWS)
