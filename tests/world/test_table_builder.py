"""A world's file becomes a table, or its mistake is named."""

import json
from collections import Counter
from random import Random

import pytest

from qlab.running.blueprints import CodedWorld
from qlab.text.errors import WorldError
from qlab.world import table_builder
from support import qlab, world_source


def table(source, seed=1, **values):
    return CodedWorld(source, values).table({"seed": seed})


HERE = "In the state 2, action 'go': "


def wrong_at_2(outcomes):
    return world_source(f"if state == 2:\n    return {outcomes}\nreturn [(1, state + 1, 0)]")


@pytest.mark.parametrize(
    ("outcomes", "words"),
    [
        ("[(1.5, 3, 0), (-0.5, 0, 0)]", "The chance -0.5 is negative."),
        ("[(0.5, 3, 0), (0.4, 0, 0)]", "The chances sum to 0.9."),
        ("[(0.33, 3, 0)] * 3", "The chances sum to 0.99."),
        ("[(float('nan'), 3, 0)]", "The chance nan is not a number"),
        ("[('end', 1, 0)]", "The chance 'end' is not a number"),
        ("[(1, 3, float('inf'))]", "The reward inf is not a finite number."),
        ("[(1, 3, float('nan'))]", "The reward nan is not a finite number."),
        ("[(1, 3, '5')]", "The reward '5' is not a finite number."),
        ("[(1, 3, None)]", "The reward None is not a finite number."),
        ("[(1, 3, 10**400)]", "is not a finite number."),
        ("[(1, 3, 1e200)]", "is too large"),
        ("[(1, 3, Normal(0, -1))]", "has a negative sd."),
        ("[(1, 3, Normal(float('nan'), 1))]", "is not a finite number."),
        ("[(1, [3, 4], 0)]", "The state [3, 4] cannot be hashed,"),
        ("[(1, 3)]", "The outcome (1, 3) has the wrong shape."),
        ("[(1, 3, 0, True)]", "The outcome (1, 3, 0, True) has the wrong shape."),
        ("(1, 3, 0)", "The outcome 1 has the wrong shape."),
        ("{3: 1}", "The outcome 3 has the wrong shape."),
        ("7", "The outcome 7 has the wrong shape."),
        ("[]", "There is no outcome."),
        ("None", "There is no outcome."),
    ],
)
def test_a_mistake_is_named_with_its_state_and_action(lab, outcomes, words):
    lab("/world racing", "/episode 2")
    message = lab.refusal(command := f"/apply world {json.dumps(wrong_at_2(outcomes))}")
    assert message.startswith(HERE)
    assert words in message
    assert message.endswith("the previous racing is still running.")
    reply = lab.attempt(command)
    assert (reply.line, reply.in_world) == (7, True)


@pytest.mark.parametrize(
    ("source", "words", "line"),
    [
        (world_source("yield 1, state + 1, 1 / (2 - state)"), "This was in the state 2, action 'go'.", 8),
        (world_source(actions="{0: ['go']}[state]"), "This was in the state 1.", 6),
        (world_source(actions="2"), "actions gave 2", 5),
        (world_source(actions="('walk') if state < 3 else ()"), "Write ['walk'].", 5),
        (world_source("yield 1, state + 1, self.rng.random() if state == 2 else 0"), HERE + "The code uses a random number", 7),
        (world_source("import random\nyield 1, 3, random.random() < 0.3"), "In the state 0, action 'go': The code uses a random number", 7),
        (world_source(actions="[self.rng.random()] if state < 3 else []"), "In the state 0: The code uses a random number", 5),
        (world_source("yield (1, 2"), "SyntaxError", 8),
        (world_source(actions="['go']"), "Perhaps each state leads to a new one for ever.", 7),
        (world_source("while True: yield 0, 0, 0"), "over 1,000,000 outcomes", 7),
        (world_source(actions="range(10**12)"), "over 1,000,000 outcomes", 7),
        (world_source(actions="[]"), "The start 0 has no actions", 5),
        (world_source(actions="[1, '1']"), "Two actions in 0 have the same name", 5),
        (world_source("yield 1, '0', 0", "['go'] if state == 0 else []"), "Two states have the same name", 7),
        (world_source(more="start = [0, 0]"), "cannot be hashed", None),
        (world_source(more="start = {0: 1, 1: 1}"), "In start: The chances sum to 2.", None),
        (world_source(more="def start(self): return 0"), "start is a value and not a method", 9),
        (world_source().replace("start", "begin"), "The world has no start.", None),
        (world_source().replace("def outcomes", "def outcome"), "def outcomes(self, state, action):", None),
        (world_source(more="actions = ['go']"), "def actions(self, state):", None),
        (world_source().replace("state, action)", "state)"), "has the wrong arguments", 7),
        (world_source(more="states = range(10**9)"), "over 10,000 states", None),
        (world_source(more="states = 4"), "states is 4", None),
        (world_source(more="gamma = 2"), "gamma takes a number from 0 to 1", None),
        (world_source(more="cap = 'long'"), "cap takes a whole number", None),
        (world_source(more="seed = Parameter(1, 1, 5)"), "one of the lab's own settings", 9),
        (world_source(more="def __init__(self): self.p = Parameter(0.5)"), "belongs in the class", 9),
        ("x = 1", "There is no world class", None),
    ],
)  # fmt: skip
def test_other_mistakes(source, words, line):
    with pytest.raises(WorldError) as caught:
        table(source)
    assert words in str(caught.value)
    assert caught.value.line == line


def test_the_limits_are_exact(monkeypatch):
    def chain(states):
        return world_source(actions=f"['go'] if state < {states - 1} else []")

    assert table(chain(10_000)).size == 10_000
    with pytest.raises(WorldError, match="over 10,000 states"):
        table(chain(10_001))
    monkeypatch.setattr(table_builder, "MAX_OUTCOMES", 50)
    assert table(chain(51)).size == 51
    with pytest.raises(WorldError, match="over 50 outcomes"):
        table(chain(52))


def test_what_cannot_happen_leads_to_no_state():
    assert table(world_source("yield 1, state + 1, 0\nyield 0, -state - 1, 0")).size == 4


def test_chances_that_nearly_sum_to_1_are_scaled():
    [outcomes] = table(world_source("for _ in range(3): yield 0.3333333, 3, 0")).outcomes(0)
    assert [outcome.chance for outcome in outcomes] == pytest.approx([1 / 3] * 3, abs=1e-15)


def test_states_are_in_the_order_given_and_then_sorted():
    source = world_source("yield 0.5, 10, 0\nyield 0.5, 9, 0", more="states = [20, 0]")
    assert table(source).names == ("20", "0", "9", "10")


def test_sets_give_the_same_numbers_in_every_process(tmp_path, monkeypatch):
    (file := tmp_path / "sets.py").write_text(
        world_source("yield 1, action, len(action)", "{'a', 'bb', 'ccc', 'dddd'}")
    )
    outputs = set()
    for seed in "12":
        monkeypatch.setenv("PYTHONHASHSEED", seed)
        outputs.add(qlab("run", "--json", "--world", file, "/step 40", "/status").stdout)
    [output] = outputs
    assert json.loads(output.splitlines()[1])["data"]["steps"] == 40


def test_starts_and_outcomes_come_up_by_their_chances():
    world, rng = table(world_source("yield 0.25, 3, Normal(2, 0.5)\nyield 0.75, 4, 0", more="start = {0: 0.2, 1: 0, 2: 0.8}")), Random(1)  # fmt: skip
    starts = Counter(world.names[world.first(rng)] for _ in range(5000))
    assert {name: n / 5000 for name, n in starts.items()} == pytest.approx({"0": 0.2, "2": 0.8}, abs=0.02)  # fmt: skip
    rewards = [world.step(0, 0, rng).reward for _ in range(5000)]
    assert (rewards.count(0) / 5000, sum(rewards) / 5000) == pytest.approx((0.75, 0.5), abs=0.04)


@pytest.mark.parametrize("draw", ["self.rng.random()", "__import__('random').random()"])
def test_a_world_that_draws_is_new_for_each_seed(draw):
    source = world_source("yield 1, 3, self.x", more=f"def __init__(self): self.x = {draw}")
    rewards = [table(source, seed).outcomes(0)[0][0].reward for seed in (1, 2, 3, 4, 5, 6, 1)]
    assert len(set(rewards)) == 6
    assert rewards[0] == rewards[-1]
    assert table(world_source(), 1) is table(world_source(), 2)


def test_text_can_be_one_action_a_letter():
    assert table(world_source("yield 1, 3, action == 'L'", "'LR' if state < 3 else ''")).actions[0] == ("L", "R")  # fmt: skip


@pytest.mark.parametrize(
    ("states", "typed"),
    [
        ("(1, 'a'), (13, True)", "13 true"),
        ("'X  O', 'X O '", "X_O_"),
        ("*__import__('enum').Enum('W', 'RAIN SUN'),", "sun"),
        ("*map(__import__('collections').namedtuple('S', 'x y'), (1, 1), (2.5, -1)),", "1, −1"),
    ],
)
def test_a_state_as_people_type_it(states, typed):
    world = table(world_source("yield 1, 1, 0", "['go'] if state == 0 else []", f"states = {states}"))  # fmt: skip
    assert world.state(typed) == world.state(world.name(1)) == 1


def test_the_numbers_in_a_state():
    source = world_source("yield 1, (2.5, 'b', (True, 7)), 0", "['go'] if state[1] == 'a' else []", "start = (1, 'a')")  # fmt: skip
    assert table(source).numbers == [(1, 0, 0, 0), (2.5, 1, 1, 7)]
