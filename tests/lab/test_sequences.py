"""Seeded random sequences of all the commands."""

import json
import re

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from qlab.lab import tick
from qlab.lab.grammar import COMMANDS
from qlab.lab.saving.snapshot import with_head
from qlab.lab.shelf import STUBS
from qlab.lab.views.frames import Framer
from qlab.running.loading import AGENTS
from qlab.wire.checking import checked
from qlab.wire.messages import Frame
from sequences import EVERY_KIND, SAMPLES
from support import Session, nameless, replayed


def test_the_samples_cover_every_command():
    assert {text.split()[0] for text in SAMPLES} >= {f"/{name}" for name in COMMANDS}


class Sequences(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.lab, self.framer = Session(), Framer()

    @initialize(world=st.sampled_from(EVERY_KIND), agent=st.sampled_from([*AGENTS, *STUBS]))
    def begin_with_any_world_and_learner(self, world, agent):
        self.lab(world, f"/agent {agent}")

    @rule(texts=st.lists(st.sampled_from(SAMPLES), min_size=1, max_size=4))
    def commands(self, texts):
        for text in texts:
            before, entries = self.lab.snapshot, self.lab.lab.timeline.undo
            reply = self.lab.attempt(text)
            assert not re.search(r"[A-Z]\w+Error\b(?<!SyntaxError)", reply.text), reply.text
            if not reply.ok:
                assert self.lab.snapshot == before
            elif added := self.lab.lab.timeline.undo[len(entries) :]:
                assert added[0].bench == before

    @precondition(lambda self: self.lab.lab.playback)
    @rule()
    def time_passes(self):
        ended = tick(self.lab.lab)
        assert ended is None or ended.ok

    @precondition(lambda self: self.lab.lab.timeline.undo)
    @rule()
    def undo_and_redo_restore_exactly(self):
        """Only a file's name may differ, if it was renamed since."""
        expected, before = self.lab.lab.timeline.undo[-1].bench, self.lab.snapshot
        progress = json.dumps(vars(self.lab.shelf.course))
        for command, bench in (("/undo", expected), ("/redo", before), ("/undo", expected)):
            self.lab(command)
            unnamed = (
                with_head(b, agent="", grid="", map_name="") for b in (self.lab.snapshot, bench)
            )
            assert len(set(unnamed)) == 1
        assert json.dumps(vars(self.lab.shelf.course)) == progress

    @rule()
    def saving_then_opening_changes_nothing(self):
        data = self.lab.download("/save")
        before = self.lab.everything[:2]
        assert self.lab.open("lab.json", data).ok
        assert self.lab.everything[:2] == before

    @rule()
    def reloading_changes_nothing(self):
        self.lab("/stop")
        before = self.lab.everything
        assert self.lab.reload().everything == before

    @invariant()
    def the_page_can_draw_it(self):
        assert isinstance(checked(self.framer.changes(self.lab.lab), Frame, "The frame"), dict)

    def teardown(self):
        self.lab("/stop")
        self.lab.attempt("/lesson close")
        assert replayed(self.lab.download("/export script")) == nameless(self.lab.experiment)


TestSequences = Sequences.TestCase
TestSequences.settings = settings(max_examples=60, stateful_step_count=25)
