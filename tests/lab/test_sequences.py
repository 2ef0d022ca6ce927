"""Seeded random sequences of all the commands."""

import re

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from qlab.lab.frames import Framer
from qlab.lab.grammar import COMMANDS
from qlab.messages import Frame
from qlab.shapes import checked
from sequences import SAMPLES
from support import Session


def test_the_samples_cover_every_command():
    assert {text.split()[0] for text in SAMPLES} >= {f"/{name}" for name in COMMANDS}


class Sequences(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.lab, self.framer = Session(), Framer()

    @rule(texts=st.lists(st.sampled_from(SAMPLES), min_size=1, max_size=4))
    def commands(self, texts):
        for text in texts:
            before, depth = self.lab.snapshot, len(self.lab.lab.timeline.entries)
            reply = self.lab.attempt(text)
            assert not re.search(r"[A-Z]\w+Error\b(?<!SyntaxError)", reply.text), reply.text
            if not reply.ok:
                assert self.lab.snapshot == before
            elif len(self.lab.lab.timeline.entries) > depth and text != "/undo":
                assert self.lab.lab.timeline.entries[-1].before == before

    @precondition(lambda self: self.lab.lab.playback)
    @rule()
    def time_passes(self):
        ended = self.lab.lab.tick()
        assert ended is None or ended.ok

    @precondition(lambda self: self.lab.lab.timeline.entries)
    @rule()
    def undo_restores_exactly(self):
        expected = self.lab.lab.timeline.entries[-1].before
        self.lab("/undo")
        assert self.lab.snapshot == expected

    @rule()
    def saving_then_opening_changes_nothing(self):
        data = self.lab.download("/save")
        before = self.lab.snapshot
        assert self.lab.open("lab.json", data).ok
        assert self.lab.snapshot == before

    @invariant()
    def the_page_can_draw_it(self):
        assert isinstance(checked(self.framer.changes(self.lab.lab), Frame, "The frame"), dict)

    def teardown(self):
        script = self.lab.download("/export script").decode().splitlines()[1:]
        assert Session()(*script, "/status").data == self.lab("/stop", "/status").data


TestSequences = Sequences.TestCase
TestSequences.settings = settings(max_examples=60, stateful_step_count=25)
