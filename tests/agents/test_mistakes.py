import json
import re

import pytest

from support import DICT_TABLES, STOCK, Session, agent_source


@pytest.mark.parametrize(
    ("source", "words", "line"),
    [
        (agent_source("x = = 1"), "SyntaxError", 5),
        (agent_source(above="import no_such_module"), "ModuleNotFoundError", 2),
        (agent_source(above="raise SystemExit"), "cannot exit", 2),
        ("x = 1", "no agent class", None),
        ("\0", "null bytes", None),
        (agent_source(methods="def __init__(self):\n    self.Q = [[0.0] * 4]"), "needs 25 rows", 6),
        (
            agent_source(methods="def __init__(self):\n    self.Q = [[0] * 3] * 25"),
            "should hold 4 numbers",
            4,
        ),
        (agent_source(methods="def __init__(self):\n    self.Q = [0.0] * 25"), "wrong shape", 4),
        (agent_source(methods="alpha = Parameter(0.1)"), "lab's own settings", 6),
        (agent_source(methods="k = Parameter(0.5, 'help')"), "three numbers", 6),
        (agent_source(methods="k = Parameter(5)"), "between the other two", 6),
        (agent_source(methods="k = Parameter(0.5),"), "Remove the comma", 6),
        (
            agent_source(methods="def __init__(self):\n    self.k = Parameter(0.5)"),
            "belongs in the class",
            7,
        ),
        (agent_source().replace("def learn", "def lern"), "Did you mean learn?", 4),
        (agent_source(methods="def _init_(self):\n    pass"), "Did you mean __init__?", 6),
        (agent_source().replace("(self, ", "("), "learn has no self", 4),
        (agent_source().replace(", done", ""), "Write def learn(self, s, a, r, s2, done):", 4),
        (agent_source() + "def act(self, s):\n    return 0", "outside the class", 6),
        (
            agent_source(methods="def __init__(self):\n    self.Q = {'A1': [0] * 4}"),
            "the key 'A1'",
            6,
        ),
        (
            agent_source(methods="def values(self, s):\n    return dict.fromkeys(range(4), 0)"),
            "should hold 4 numbers",
            6,
        ),
    ],
)
def test_a_failed_apply_leaves_the_previous_code_running(lab, source, words, line):
    lab.apply(STOCK + "# mine\n")
    lab("/episode 3")
    message = lab.refusal(f"/apply {json.dumps(source)}")
    assert words in message
    assert "still running" in message
    assert lab.attempt(f"/apply {json.dumps(source)}").line == line


@pytest.mark.parametrize(
    ("source", "words"),
    [
        (agent_source("self.Q[s][a] = float('nan')"), "became NaN"),
        (agent_source("self.Q[s][a] = (self.Q[s][a] + 1) * 1e200"), "became infinity"),
        (agent_source("self.Q[3][0] = float('inf')"), "Q(D1, up) became infinity"),
        (agent_source("self.Q[s] = 0.5"), "wrong shape"),
        (agent_source("self.Q[s][a] = None"), "wrong shape"),
        (agent_source("self.Q.pop()"), "Q has"),
        (agent_source("self.next_action = -1"), "the action -1"),
        (
            agent_source(methods="def act(self, s):\n    return 4"),
            "In A5 the agent chose the action 4",
        ),
        (agent_source(methods="def act(self, s):\n    return 1.0"), "the action 1.0"),
        (agent_source(methods="def act(self, s):\n    pass"), "the action None"),
        (agent_source("self.learn(s, a, r, s2, done)"), "keeps calling itself"),
        (agent_source("input()"), "input() does not work in the lab"),
        (agent_source("raise KeyboardInterrupt"), "KeyboardInterrupt"),
        (agent_source("del self.epsilon"), "epsilon"),
    ],
)
def test_a_bad_result_is_named_and_the_lab_falls_back(lab, source, words):
    lab.apply(source)
    before = lab.snapshot
    reply = lab.attempt("/episode 50")
    assert not reply.ok
    assert words in reply.text
    assert lab.snapshot == before
    assert lab("/undo").text == "The lab has undone /episode 50."
    assert lab.snapshot == before


def test_a_traceback_has_the_students_frames_only(lab):
    lab.apply(agent_source("helper()", above="import json\ndef helper():\n    json.loads('')"))
    reply = lab.attempt("/step")
    assert reply.line == 4
    assert reply.text.splitlines()[1:5] == [
        "  line 7, in learn",
        "    helper()",
        "  line 4, in helper",
        "    json.loads('')",
    ]
    assert ".py" not in reply.text


def test_a_failed_run_keeps_its_last_checkpoint(lab, monkeypatch):
    monkeypatch.setattr("qlab.lab.core.CHECKPOINT_SECONDS", 0)
    lab.apply(agent_source("self.n += 1\nassert self.n < 5000", methods="n = 0"))
    assert not lab.attempt("/step 9000").ok
    steps = lab.status["steps"]
    assert 0 < steps == lab.state.run.agent.n < 5000
    assert lab.state.record[-1] == f"/step {steps}"
    lab("/undo")
    assert lab.status["steps"] == 0


UPDATE = "self.Q[s][a] += 0.5 * (r + (0 if done else 0.9 * max(self.Q[s2])) - self.Q[s][a])"


@pytest.mark.parametrize(
    ("above", "table"),
    [
        ("import numpy as np", "np.zeros((self.rows * self.columns, 4))"),
        ("from collections import defaultdict", "defaultdict(lambda: [0, 0, 0, 0])"),
        ("", "{s: [0] * 4 for s in range(25)}"),
    ],
)
def test_other_kinds_of_table_give_the_same_numbers(lab, above, table):
    stock = Session()("/episode 30", "/status").data["q"]
    lab.apply(agent_source(UPDATE, above, f"def __init__(self):\n    self.Q = {table}"))
    lab("/episode 10", "/step", "/undo", "/episode 20")
    assert lab.status["q"] == stock


@pytest.mark.parametrize(
    ("above", "draw"),
    [("import random", "random.randrange(4)"), ("import numpy as np", "np.random.randint(4)")],
)
def test_the_shared_random_generators_repeat_and_undo_too(lab, above, draw):
    lab.apply(agent_source(UPDATE, above, f"def act(self, s):\n    return {draw}"))
    first = lab("/episode 9", "/status").data["q"]
    lab("/seed 1", "/episode 4", "/episode 2", "/undo", "/policy")
    assert lab("/episode 5", "/status").data["q"] == first


@pytest.mark.parametrize("name", DICT_TABLES)
def test_a_table_in_dicts_works_everywhere(lab, name):
    stock = Session()
    lab.apply(DICT_TABLES[name])
    lab("/episode 10", "/step", "/undo"), lab.reload()("/episode 20"), stock("/episode 30")
    for command in ("/policy", "/inspect A5", "/compare runs=2 episodes=9"):
        assert lab(command).text.replace(" (edited)", "") == stock(command).text
    assert (lab.download("/export q"), lab.lab.unsaved) == (stock.download("/export q"), [])


def test_a_generator_that_a_method_imports_repeats_and_undoes_too(lab):
    lab.apply(
        agent_source(
            UPDATE,
            methods="def act(self, s):\n    r = __import__('ran' + 'dom')\n    return r.randrange(4)",
        )
    )
    first = lab("/episode 9", "/status").data["q"]
    assert (
        lab("/seed 1", "/episode 4", "/step", "/undo", "/alpha 0.5", "/episode 5", "/status").data[
            "q"
        ]
        == first
    )


def test_a_fault_in_the_lab_is_not_blamed_on_the_student(lab, monkeypatch):
    lab.apply(STOCK + "# mine\n")
    monkeypatch.setattr("qlab.lab.commands.looking.stage_text", None)
    text = lab.refusal("/status")
    assert text.startswith("The lab's own code has failed")
    assert re.search(r"commands/looking.py, line \d+, in status\nTypeError", text)


def test_whether_an_agent_uses_alpha_is_found_by_running_it(lab):
    lab.apply(agent_source("self.Q[s][a] = r  # no alpha here"))
    assert "does not use α" in lab("/step", "/alpha 0.3").text
    lab.apply(agent_source("self.Q[s][a] += getattr(self, 'al' + 'pha') * r"))
    assert "does not use α" not in lab("/step", "/alpha 0.3").text


def test_an_attribute_that_cannot_be_saved_is_named_and_the_agent_still_trains(lab):
    reply = lab.apply(agent_source(UPDATE, methods="def __init__(self):\n    self.f = lambda: 1"))
    assert "self.f cannot be saved" in reply.text
    assert lab("/episode 120", "/policy").data["steps"] == 8
    assert "self.f cannot be saved" in lab("/save").text


def test_a_parameter_that_init_reads_restarts_the_agent(lab):
    methods = "size = Parameter(3, 1, 9)\ndef __init__(self):\n    self.memory = self.blank()\ndef blank(self):\n    return [0] * self.size"
    lab.apply(agent_source(methods=methods))
    assert "↺" in lab("/set size 5").text
    assert lab.state.run.agent.memory == [0] * 5


def test_a_setting_that_the_code_overrides_is_reported_as_it_is_used(lab):
    reply = lab.apply(agent_source(UPDATE, methods="def __init__(self):\n    self.gamma = 0.5"))
    for text in (reply.text, lab("/gamma 0.99").text, lab("/gamma").text, lab("/status").text):
        assert "now using gamma 0.5" in text
    assert "cannot be varied" in lab.refusal("/compare gamma=0.1,0.9")
