import pytest

from qlab.lab.grammar import COMMANDS
from qlab.lab.lessons.labels import MAX_LABEL, SPECIFIC, WORDS, label_of


def test_every_command_has_words_that_fit_on_a_button():
    assert COMMANDS.keys() <= WORDS.keys()
    odd = ("1", "10000000", "{0} {x}", "x" * 5000, "9" * 5000, "a b c", "a\nb")
    for name, command in COMMANDS.items():
        for rest in ("", *command.examples, *odd):
            label = label_of(f"/{name} {rest}")
            assert 0 < len(label) <= MAX_LABEL, label
            assert label[0].isupper() or name == "move", label
    assert max(map(len, SPECIFIC.values())) <= MAX_LABEL


@pytest.mark.parametrize(
    ("command", "label"),
    [
        ("/episode 20", "Play 20 episodes"),
        ("TRAIN 2000", "Play 2,000 episodes"),
        ("/episode 1", "Play one episode"),
        ("/episode 20 episodes", "Play many episodes"),
        ("/step", "Make one move"),
        ("/view Arrows", "Show the arrows"),
        ("/γ=0.5", "Set γ to 0.5"),
        ("/set step -1", "Set step reward to -1"),
        ("/set target_network off", "Change the setting"),
        ("/grid maze", "Go to maze"),
        ("/agent prioritised-sweeping", "Use prioritised-sweeping"),
        ("/compare q-learning sarsa runs=50", "Compare"),
        ("/apply", "Apply my code"),
        ("/move up", "↑ Up"),
        ("/move fast", "Choose fast"),
        ("/no-such-command", "Run the command"),
    ],
)
def test_the_words_say_what_the_command_does(command, label):
    assert label_of(command) == label


def test_a_steps_button_keeps_its_command(lab):
    assert lab.card["actions"] == [{"label": "Next", "command": "/next"}]
    lab("/step")
    assert lab.card["actions"] == [{"label": "Play 20 episodes", "command": "/episode 20"}]
