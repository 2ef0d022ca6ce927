"""What a world's file says about its picture."""

import pytest

from drawing.recording import applying, frame_of, ring

PLACED = "def place(self, n):\n    return divmod(n, 6)\n"


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("def place(self, n):\n    return n", "The place of the state 0 is 0"),
        ("def place(self, n):\n    return [n], 0", "each of them a number or a text"),
        ("def place(self, n):\n    return 0, n % 7", "The states 0 and 7 have the same place"),
        ("def place(self, n):\n    return 1 // (n - 3), n", "This was in the state 3"),
        ("picture_agent = 'dog'", '"ball", "car" or "mouse"'),
        (PLACED + "picture_axes = ['a', 'b']", "needs two titles"),
        (PLACED + "picture_axes = {'a': [0, 1], 'b': []}", "place gives (2, 0)"),
        (PLACED + "picture_axes = {'a': 5, 'b': []}", "but it should give a list"),
        (PLACED + "picture_walls = [((0, 0), (1, 1))]", "side by side"),
        (PLACED + "picture_walls = [(0, 0)]", "which is not (row, column)"),
        (PLACED + "def picture_signs(self, n):\n    yield 'A'", "A sign is a place and a text"),
        (PLACED + "def picture_signs(self, n):\n    yield (9, 9), 'A'", "no such row or column"),
        (
            PLACED + "def picture_signs(self, n):\n    while True:\n        yield None, 'A'",
            "more than one picture can hold",
        ),
    ],
)
def test_a_mistake_in_the_picture_is_named(lab, more, words):
    new, apply = applying(ring(30, more=more))
    lab(new)
    reply = lab.attempt(apply)
    assert (reply.ok, words in reply.text) == (False, True), reply.text


def test_whole_numbers_keep_their_gaps_and_text_keeps_its_order(lab):
    lab(
        *applying(
            ring(
                30,
                more="def place(self, n):\n    return ('top', 'middle', 'low')[n % 3], n // 3 + (n > 14)",
            )
        )
    )
    panels = frame_of(lab)["scene"]["panels"]
    assert panels["rows"]["labels"] == ["top", "middle", "low"]
    assert panels["columns"]["labels"] == [*map(str, range(11))]
