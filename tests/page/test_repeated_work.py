"""How often a command reads, encodes and hashes the table, and how much it sends and stores."""

import json
import math
from collections import Counter
from random import Random

import pytest

from page.parts import Disk, Tab
from qlab.lab import core
from qlab.lab.saving import snapshot, timeline
from qlab.running import episode
from qlab.wire.messages import ToWorker
from qlab.wire.patching import CHUNK, patched, splices
from support import agent_source, edit, world_source

CHAIN = world_source("yield 1, (state + 1 + action) % 10_000, -1", "range(2)")
WORLDS = {
    "small": ["/grid small"],
    "50×50": ["/grid random 50"],
    "10,000 states": [f"/apply world {json.dumps(CHAIN)}"],
}


@pytest.fixture(scope="module", params=WORLDS)
def tab(request):
    return Tab(Disk())(*WORLDS[request.param], "/step 50")


@pytest.fixture
def work_of(monkeypatch):
    counts = Counter()

    def count(owner, name, key, size=lambda *_: 1):
        real = getattr(owner, name)

        def counted(*arguments, **options):
            counts[key] += size(*arguments)
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, counted)

    count(episode, "table_of", "read")
    count(snapshot, "_saved_run", "encoded")
    count(timeline, "sha1", "hashed", len)

    def work_of(tab, action):
        count(tab.lines[-1], "hear", "sent", lambda message: len(json.dumps(message)))
        count(tab.storage, "save", "stored", lambda _, __, put, *___: len("".join(put.values())))
        counts.clear()
        action(tab)
        return counts.copy()

    return work_of


def lab_of(tab):
    return tab.lines[-1].worker._lab


def is_stored(tab):
    pieces, slot = tab.disk.pieces[tab.autosave.slot["id"]], tab.autosave.slot
    return tuple(pieces[key] for key in slot["current"]) == snapshot.take(lab_of(tab).state)[0]


def point(tab, s):
    tab.engine.send(ToWorker(point=s))
    tab.lines[-1].turn()


@pytest.mark.parametrize(
    ("command", "read", "encoded", "sent"),
    [
        ("/step", 3, 1, 25_000),  # before the step, after it, and for the checkpoint
        ("/alpha 0.3", 1, 1, 10_000),
        ("/undo", 1, 1, 10_000),
        ("/view q", 1, 0, 45_000),
        ("/view values", 1, 0, 20_000),
        ("/status", 1, 0, 35_000),
    ],
)
def test_a_command_does_no_work_twice(tab, work_of, command, read, encoded, sent):
    tab("/alpha 0.4")  # so that there is something to undo
    work, head_and_run = work_of(tab, lambda tab: tab(command)), lab_of(tab).timeline.current[:2]
    assert (work["read"], work["encoded"]) == (read, encoded)
    assert work["sent"] < sent
    new = head_and_run if encoded and command != "/undo" else head_and_run[:1]
    assert work["hashed"] == work["stored"] < len("".join(new)) + 3000
    assert is_stored(tab)


def test_painting_a_cell_reads_the_table_once(work_of):
    tab = Tab(Disk())("/grid random 50", "/step 50")
    work = work_of(tab, lambda tab: tab("/cell B2 trap"))
    assert (work["read"], work["encoded"]) == (1, 1)
    assert work["sent"] < 25_000


def test_the_pointer_reads_no_table(tab, work_of):
    work = work_of(tab, lambda tab: point(tab, 3))
    assert (work.keys(), tab.frame["cell"]["s"]) == ({"sent"}, 3)
    assert work["sent"] < 1000


def test_a_frame_of_play_reads_the_table_once(tab, work_of, monkeypatch):
    monkeypatch.setattr(core, "CHECKPOINT_SECONDS", math.inf)
    frames, heard = [], tab("/play max").heard
    monkeypatch.setattr(tab, "heard", lambda news: (frames.append(news.get("frame")), heard(news)))

    def watch(tab):
        while sum(map(bool, frames)) < 2:
            tab.lines[-1].turn()

    work = work_of(tab, watch)
    assert (work.keys(), work["read"]) == ({"read", "sent"}, sum(map(bool, frames)))
    assert work["sent"] < 20_000 * work["read"]
    assert is_stored(tab("/stop"))


def test_a_step_copies_only_the_row_that_it_changed(tab):
    before = lab_of(tab).table()
    after = lab_of(tab("/alpha 1", "/step")).table()
    assert sum(old is not new for old, new in zip(before, after, strict=True)) <= 1


def test_what_edited_code_changes_while_it_is_looked_at_is_saved():
    methods = (
        "def values(self, s):\n    self.looks = getattr(self, 'looks', 0) + 1\n    return self.Q[s]"
    )
    tab = Tab(Disk())(f"/apply {json.dumps(agent_source(methods=methods))}")
    before = lab_of(tab).timeline.current[1]
    assert lab_of(tab("/view q")).timeline.current[1] != before


@pytest.mark.parametrize("value", [float("nan"), 0j, None, [0.0], 10**400])
def test_a_bad_value_in_an_edited_table_never_reaches_a_checkpoint(lab, value):
    lab.apply(edit("mine"))
    before = lab.lab.timeline.current
    lab.state.run.agent.Q[7][2] = value
    assert not lab.attempt("/view q").ok
    assert lab.lab.timeline.current == lab.snapshot == before


@pytest.mark.parametrize("seed", range(20))
def test_splices_give_the_new_text_and_hold_little_of_the_old(seed):
    rng = Random(seed)
    old = new = "".join(rng.choices(rng.choice(["A", "AAAB", "ABCDEFGH"]), k=rng.randrange(20_000)))
    for _ in range(edits := rng.randrange(5)):
        at = rng.randint(0, len(new))
        new = new[:at] + "x" * rng.randrange(20) + new[at + rng.randrange(20) :]
    changes = splices(old, new)
    assert patched(old, changes) == new
    assert sum(len(splice["text"]) for splice in changes) <= 2 * CHUNK * edits


def test_forged_splices_cannot_multiply_a_text():
    assert patched("abc", [{"text": "", "skip": -3, "keep": 3}] * 100) == "abc"
