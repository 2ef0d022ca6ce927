import pytest

from qlab.page.literals import Literals

LITERALS = Literals(["/set [name value]", "/grid [name]", "cliff", "/explore [n [watch]]"])


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("/undo returns to the lab.", ["/undo"]),
        ("Try /grid cliff, then /explore 200 watch.", ["/grid cliff", "/explore 200 watch"]),
        ("Run /compare dyna-q alpha=0.1,0.5 again.", ["/compare dyna-q alpha=0.1,0.5"]),
        ("/set [name value]\nChanges a reward.", ["/set [name value]"]),
        ("Saved my-lab.json. It takes 8 steps/s and/or less.", ["my-lab.json"]),
        ("See https://example.org/a#b now", ["https://example.org/a#b"]),
        ("A move\n 9  x = max(y)\n    x = 0\n10  z = x\nDone.", [" 9  x = max(y)\n    x = 0\n10  z = x"]),
        ("A move\nQ ← Q + α\n  = 1\nQ(A5, up): 0 → 1", ["Q ← Q + α\n  = 1", "Q(A5, up): 0 → 1"]),
        ("title: Mine\nS.#\n..G", ["S.#\n..G"]),
        ("20 episodes: 14 goals.", []),
    ],
)  # fmt: skip
def test_what_stays_untranslated(text, kept):
    parts = list(LITERALS.split(text))
    assert [part for kind, part in parts if kind != "prose"] == kept
    assert "".join(part for _, part in parts) == text


def test_a_long_text_has_a_limited_number_of_parts():
    text = "/a [ " * 40_000
    parts = [part for _, part in LITERALS.split(text)]
    assert (len(parts), "".join(parts)) == (1000, text)
