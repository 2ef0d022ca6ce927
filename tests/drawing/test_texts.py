"""The pictures as text, for the terminal and for screen readers."""

import pytest

from drawing.recording import applying, ring, views_of
from qlab.lab.views.stage import stage_text


@pytest.mark.parametrize(
    "commands",
    [
        *([f"/world {name}"] for name in ("testbed", "racing", "gambler", "blackjack", "taxi")),
        applying(ring(2500)),
        applying(ring(2500, "(n, 'x' * 500)")),
        applying(ring(2500, more="def place(self, n):\n    return divmod(n, 50)")),
    ],
)
def test_each_view_has_a_short_text_of_its_own(lab, commands):
    lab(*commands, "/step 200")
    views, texts = views_of(lab), set()
    for view in views:
        lab(f"/view {view}")
        texts.add(text := stage_text(lab.state))
        assert 3 < len(text.splitlines()) < 50
        assert len(text) < 12_000
    assert len(texts) == (len(views) - 2 if commands == ["/world testbed"] else len(views))


@pytest.mark.parametrize(
    ("world", "line"),
    [
        ("racing", "* fast 15.5 → 0.5 cool (+2), 0.5 warm (+2)"),
        ("gambler", "[50] 0.40 │███████████ 50"),
        (
            "blackjack",
            "12 -0.52 H -0.25 H -0.23 H -0.21 S -0.17 S -0.15 S -0.21 H -0.27 H -0.34 H -0.42 H",
        ),
        ("taxi", "4 3.21 ↑ | 4.25 ↑→ 5.30 ↑ | 10.7 P 9.62 ←"),
    ],
)
def test_the_exact_answer_as_text(lab, world, line):
    lab(f"/world {world}", "/solve")
    assert line in [" ".join(found.split()) for found in stage_text(lab.state).splitlines()]
