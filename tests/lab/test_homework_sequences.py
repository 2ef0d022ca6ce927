"""Whatever a student does between answers, the hand-in has their last ones, and earns their marks."""

import json
import re

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, rule

from homework import RIGHT, TEACHERS, WRONG, answers_of, handout, opened, student
from qlab.lab.views.frames import Framer
from qlab.wire.checking import checked
from qlab.wire.messages import Frame
from support import tab_of

CARELESS = [
    *["/undo", "/undo", "/redo", "/reset", "/next", "/lesson back", "/lesson setup"] * 2,
    *(f"/question {number}" for number in ("1", "2", "3", "4", "")),
    *("/world maze", "/world racing", "/world testbed", "/map S.G", "/cell B2 wall", "/new world"),
    *("/agent td", "/agent value-iteration", "/agent reinforce", "/new", "/gamma 0.3", "/seed 5"),
    *("/episode 2", "/play 1000", "/stop", "/solve", "/compare runs=2 episodes=1", "/share"),
    *("/lesson rewards", "/lesson close", "/lesson homework", "/lesson restart", "/id S 1"),
    *("/work rename homework-3-q3 mine", "/mark", "/handout", "/save"),
]


class Homework(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.lab, self.framer, self.count = student("s1"), Framer(), 0
        self.texts, self.is_solved = {}, False

    def go_to(self, question):
        self.lab("/lesson homework", f"/question {question}")

    @rule(texts=st.lists(st.sampled_from(CARELESS), min_size=1, max_size=4))
    def commands(self, texts):
        for text in texts:
            assert not re.search(
                r"[A-Z]\w+Error\b|own code has failed", self.lab.attempt(text).text
            )

    @rule(question=st.sampled_from([1, 4]), by_command=st.booleans())
    def answer(self, question, by_command):
        self.go_to(question)
        self.count += 1
        self.texts[question] = text = str(self.count)
        if by_command:
            self.lab(f"/answer {text}")
        else:
            self.lab.attempt("/status", drafts={self.lab.card["homework"]["key"]: text})

    @rule(slip=st.sampled_from([0, 0.5]))
    def try_the_puzzle(self, slip):
        self.go_to(2)
        self.is_solved |= slip == 0
        assert "✓" in self.lab("/slip 0.4", f"/slip {slip}").text or slip

    @rule(source=st.sampled_from([RIGHT, WRONG]), is_applied=st.booleans())
    def write_code(self, source, is_applied):
        self.go_to(3)
        self.count += 1
        self.texts[3] = f"{source}# {self.count}\n"
        self.lab.type(self.texts[3])
        if is_applied:
            assert self.lab("/apply").data["passed"] == (source == RIGHT)

    @rule()
    def reload(self):
        self.lab.reload()

    @rule()
    def hear_from_an_idle_tab(self):
        idle = student("s1")
        idle("/question 2", "/question 3")
        self.lab.attempt("", tabs=[tab_of(idle)])

    @rule()
    def open_the_handout_or_the_saved_lab_again(self):
        assert self.lab.open("lab.json", self.lab.download("/save")).ok
        assert self.lab.open("homework.toml", handout()).ok

    @invariant()
    def the_page_can_draw_it(self):
        assert isinstance(checked(self.framer.changes(self.lab.lab), Frame, "The frame"), dict)

    def teardown(self):
        self.go_to("")
        given = answers_of(self.lab)
        assert {n: given[n - 1]["text"] for n in self.texts} == self.texts
        data = self.lab.download("/handin")
        [found] = opened(TEACHERS, trusts_code=False).open("h.json", data).data["students"]
        assert found["marks"][1] == 3 * self.is_solved
        assert json.loads(opened(data, "h.json").download("/handin")) == json.loads(data)


TestHomework = Homework.TestCase
TestHomework.settings = settings(max_examples=8, stateful_step_count=20)
