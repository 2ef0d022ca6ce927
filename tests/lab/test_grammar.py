import pytest
from hypothesis import given
from hypothesis import strategies as st

from qlab.lab.grammar import COMMANDS, parse
from qlab.text.errors import LabError
from support import ROOT, Session


@pytest.mark.parametrize(
    ("text", "name", "value"),
    [
        ("episode 20", "episode", 20),
        ("/Episode  20", "episode", 20),
        ("/episodes 20", "episode", 20),
        ("/episode20", "episode", 20),
        ("/episode 20 episodes", "episode", 20),
        ("\u00a0/episode\t100,000 ", "episode", 100_000),
        ("/alpha 0,5", "alpha", 0.5),
        ("/alpha=.5", "alpha", 0.5),
        ("alpha = 0.5", "alpha", 0.5),
        ("/epsilon 10%", "epsilon", 0.1),
        ("/γ 0.9", "gamma", 0.9),
        ("/wind 0.2", "slip", 0.2),
        ("/VIEW Arrow", "view", "arrows"),
    ],
)
def test_commands_as_people_type_them(text, name, value):
    assert parse(text) == (COMMANDS[name], [value])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("/epsiode 20", "Did you mean /episode?"),
        ("/arrows", "Did you mean /view arrows?"),
        ("/xyzzy", "/help lists"),
        ("/alpha 2", "from 0 to 1, or 1/n"),
        ("/alpha nan", 'not "nan"'),
        ("/episode 2.5", "a whole number from 1 to 100,000"),
        ("/episode 100001", "100,000"),
        ("/episode 1 2", 'not "1 2"'),
        ("/seed 10000", "1 to 9,999"),
        ("/reset now", 'leave out "now"'),
        ("/grid mase", "Did you mean /world maze?"),
        ("/grid small now", "takes small"),
        ("/grid random 51", "3 to 50"),
        ("/move", "/move action"),
        ("/move sideways", "only up, right, down and left"),
        ("/play 0", "/play max"),
        ("/set planning 5", 'no setting "planning"'),
        ("/cell Z9 wall", "from A1 to E5"),
        ("/cell A5 wall", "is the start"),
        ("/resize 2 2", "remove the start"),
        ("/undo", "nothing to undo"),
        ("/glossary belman", "Did you mean bellman"),
        ("/", "starts with its name"),
        pytest.param("/step " + "9" * 10**6, "too long", id="a megabyte"),
        pytest.param("x" * 200_000, "no command", id="a long word"),
    ],
)
def test_an_error_is_short_names_the_cause_and_changes_nothing(lab, text, words):
    message = lab.refusal(text)
    assert words in message
    assert len(message) < 260


@pytest.mark.parametrize("typed", ["up", "↑", "U", "North", "#1"])
def test_a_move_as_people_type_it(lab, typed):
    assert lab(f"/move {typed}").data["action"] == "up"


@given(st.text())
def test_any_text_parses_or_is_refused_briefly(text):
    try:
        command, _ = parse(text)
    except LabError as error:
        assert len(str(error)) < 300
    else:
        assert command in COMMANDS.values()


@given(
    st.sampled_from(sorted(COMMANDS)), st.text(max_size=12) | st.text('01-., =:/%aAB"', max_size=8)
)
def test_no_argument_gets_past_a_commands_own_checks(name, argument):
    reply = Session().attempt(f"/{name} {argument}", stop_after=2)
    assert reply.ok or "Error" not in reply.text


@given(
    st.integers(1, 100),
    st.sampled_from(["/alpha {}", "ALPHA={}", "/α  {}"]),
    st.sampled_from(".,%"),
)
def test_every_spelling_of_a_number_gives_the_same_value(percent, form, style):
    number = f"{percent}%" if style == "%" else f"{percent / 100:.2f}".replace(".", style)
    assert parse(form.format(number))[1] == [percent / 100]


@pytest.mark.parametrize("name", COMMANDS)
def test_every_command_has_help_and_its_examples_parse(lab, name):
    assert COMMANDS[name].usage in lab(f"/help {name}").text
    assert f"/{name}" in lab("/help").text.split()
    for example in COMMANDS[name].examples:
        assert parse(f"/{name} {example}")[0].name == name


def test_the_reference_page_is_up_to_date():
    from sitebuild.docs import commands_page

    assert (ROOT / "docs/commands.md").read_text(encoding="utf-8") == commands_page()
