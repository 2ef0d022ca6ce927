"""Nothing that a person made is lost, whatever happens to the bench."""

import json

import pytest

from qlab.lab import pacing, tick
from qlab.lab.saving import snapshot, timeline
from support import STOCK, Session, agent_source, edit

FIRST, SECOND, DRAFT = edit("first"), edit("second"), edit("a draft")


def earlier(lab, name="q-learning"):
    return lab.shelf.agent(name).earlier


def test_undo_of_apply_runs_the_previous_code_and_leaves_the_text_as_a_draft(lab):
    lab.apply(FIRST), lab("/episode 4"), lab.apply(SECOND)
    assert "as a draft" in lab("/undo").text
    lab.reload()
    assert (lab.state.source, lab.editor, lab.status["episodes"]) == (FIRST, SECOND, 4)
    assert lab("/reset", "/code").data["source"] == FIRST
    assert lab("/apply", "/code").data["source"] == SECOND


def test_redo_applies_the_undone_text_again(lab):
    lab.apply(FIRST), lab("/undo"), lab.reload()("/redo")
    assert (lab.state.source, lab.shelf.agent("q-learning").draft) == (FIRST, None)
    lab.refusal("/redo")
    lab("/undo", "/step")
    assert "nothing to redo" in lab.refusal("/redo")


def test_undo_never_covers_a_newer_draft(lab):
    lab.apply(FIRST), lab.type(DRAFT)
    assert "earlier version" in lab("/undo").text
    assert (lab.state.source, lab.editor, earlier(lab)) == (STOCK, DRAFT, [FIRST])


def test_restore_keeps_the_code_and_the_draft_and_undo_brings_both_back(lab):
    lab.apply(FIRST), lab.type(DRAFT), lab("/restore")
    assert (lab.reload().editor, earlier(lab)) == (STOCK, [DRAFT, FIRST])
    lab("/undo")
    assert (lab.state.source, lab.editor) == (FIRST, DRAFT)
    lab("/redo")
    assert (lab.state.source, lab.editor) == (STOCK, STOCK)


def test_apply_or_restore_with_nothing_changed_keeps_the_table(lab):
    before = lab("/episode 9") and lab.everything
    lab("/apply", "/restore"), lab.apply(STOCK)
    assert lab.everything == before
    lab.type(DRAFT), lab("/restore")
    assert (lab.editor, lab.status["episodes"]) == (STOCK, 9)
    lab("/undo")
    assert (lab.editor, lab.status["episodes"]) == (DRAFT, 9)
    lab("/apply", "/episode 5", "/apply")
    assert lab.status["episodes"] == 5


def test_a_draft_is_kept_when_its_command_fails_and_stays_deleted_once_deleted(lab):
    assert not lab.attempt("/apply", drafts={"q-learning": "def ("}).ok
    assert lab.reload().editor == "def ("
    lab.type(STOCK)
    assert (lab.reload().editor, list(lab.shelf)) == (STOCK, [])


@pytest.mark.parametrize("leave", ["/lesson cliff", "/grid maze", "/reset", "/map S.G"])
def test_a_drawn_map_and_its_training_can_be_got_back_after_a_reload(lab, leave):
    drawn = lab("/cell B2:D2 wall", "/set step -0.1", "/episode 30") and lab.experiment
    lab(leave), lab.reload()("/undo")
    assert lab.experiment == drawn
    status = lab("/grid book", "/grid my-map", "/status").data
    assert (status["map"], status["settings"]["step"]) == (drawn["map"], -0.1)


def test_a_stroke_is_one_version_and_an_undone_one_is_kept(lab):
    for stroke, cells in enumerate((["B2", "B2 C2"], ["B4", "B4 C4", "B4 C4 D4"])):
        for names in cells:
            lab.attempt(f"/cell {names} wall", gesture=f"stroke {stroke}")
    [file] = lab.shelf
    assert [text.count("#") for text in (*file.earlier, file.text)] == [2, 5]
    lab("/undo", "/cell A1 trap", "/work open my-map 2")
    assert "".join(lab.status["map"]).count("#") == 5


def test_a_lessons_own_map_is_not_the_users_work(lab):
    assert list(lab("/lesson be-the-agent", *["/next"] * 4) and lab.shelf) == []


def test_undo_says_that_episodes_played_since_a_stroke_go_back_too(lab, monkeypatch):
    monkeypatch.setattr(pacing, "SLICE_SECONDS", 0.001)
    lab("/lesson close", "/episode 200", "/play max", "/cell B2 wall")
    while len(lab.state.run.history) < 900:
        tick(lab.lab)
    played = lab.experiment
    assert lab("/undo").text.splitlines() == [
        "The lab has undone /cell B2 wall.",
        f"The table has now had 200 episodes of training: {played['episodes'] - 200:,} fewer than before.",
        "The world is now small, not my-map.",
        "The animation has stopped.",
        "/redo brings it all back.",
    ]
    assert lab("/redo") and lab.experiment == played


def test_undo_keeps_fewer_steps_of_a_large_lab(lab, monkeypatch):
    monkeypatch.setattr(timeline, "UNDO_SIZE", 30_000)
    lab(*["/step"] * 9)
    assert 1 < len(lab.lab.timeline.undo) < 9
    assert lab("/episode 5000", "/reset", "/undo", "/status").data["episodes"] == 5000


def test_files_with_names_in_any_script_or_in_digits_are_all_kept(lab):
    names = [
        "Иванов.py",
        "Петров.py",
        "12345.py",
        "67890.py",
        "李雷.py",
        "हिंदी.py",
        "!!!.py",
        "???.py",
        "original.py",
        "the original.py",
    ]
    for name in names:
        assert lab.open(name, edit(name)).ok
    kept = [
        "иванов",
        "петров",
        "12345",
        "67890",
        "李雷",
        "हिंदी",
        "my-agent",
        "my-agent-2",
        "own-original",
        "the-original",
    ]
    other = Session()
    other.open("lab.json", lab.reload().download("/save"))
    assert [other(f"/agent {name}", "/code").data["source"] for name in kept] == list(
        map(edit, names)
    )
    series = other("/compare Иванов 12345 the-original runs=1 episodes=1").data["series"]
    assert [one["label"] for one in series] == ["иванов", "12345", "the-original"]


def test_my_work_opens_downloads_and_deletes_a_version(lab):
    lab("/new mine"), lab.apply(FIRST), lab.apply(SECOND), lab.type(DRAFT), lab("/agent sarsa")
    assert lab("/work").more.splitlines() == [
        "mine.py: An agent.",
        "  draft: # a draft",
        "  1: # first",
    ]
    assert [lab.download(f"/work download mine {v}").decode() for v in ("", "draft", "1")] == [
        SECOND,
        DRAFT,
        FIRST,
    ]
    lab("/work open mine.py 1")
    assert (lab.state.source, lab.editor, earlier(lab, "mine")) == (SECOND, FIRST, [DRAFT])
    lab("/work delete mine 1", "/work delete mine draft")
    assert (lab.reload().editor, earlier(lab, "mine")) == (SECOND, [])


def test_renaming_keeps_the_table_the_progress_and_undo(lab):
    lab.open("a.toml", 'title = "A"\n[[step]]\ntext = "1"\n[[step]]\ntext = "2"')
    lab("/next", "/new a"), lab.apply(FIRST), lab("/map title: a/S.G", "/episode 3", "/episode 4")
    assert "a.toml, a.py or a.txt" in lab.refusal("/work rename a b")
    assert "already in use" in lab.refusal("/work rename a.py sarsa")
    lab(*(f"/work rename a.{ending} My Best" for ending in ("py", "txt", "toml")), "/undo")
    assert (lab.state.agent, lab.state.place, lab.status["episodes"]) == ("my-best", "my-best", 3)
    assert lab.status["lesson"] == {"name": "my-best", "step": 2, "matches": True}
    assert len(list(lab.shelf)) == 3


def test_deleting_a_file_that_is_in_use_takes_it_off_the_bench_too(lab):
    lab.open("mine.py", FIRST), lab("/map S.G", "/work delete mine", "/work delete my-map")
    assert (lab.reload().experiment, list(lab.shelf)) == (Session().experiment, [])
    assert "no file called" in lab.refusal("/work open mine")
    assert "my-map, which was deleted. It is in My work again" in lab("/undo").text


def test_a_file_that_will_not_load_is_kept_under_its_own_name(lab):
    before = lab.open("good.py", FIRST) and lab.snapshot
    for name in ("ivan", "olga"):
        assert f"/work open {name}.py" in lab.open(f"{name}.py", f"def {name}(").text
    assert (lab.reload().snapshot, lab.editor) == (before, FIRST)
    assert lab("/work open olga") and lab.editor == "def olga("
    assert lab.attempt("/apply").line == 1


UPDATE = "{0}[s][a] += {1} * (r + (0 if done else self.gamma * max({0}[s2])) - {0}[s][a])"
SHARED = {
    "a table in the module": agent_source(
        UPDATE.format("TABLE", "self.alpha"),
        "from collections import defaultdict\nTABLE = defaultdict(lambda: [0.0] * 4)",
        "def values(self, s):\n    return TABLE[s]",
    ),
    "counts in the class": agent_source(
        "n = self.visits[s, a] = self.visits.get((s, a), 0) + 1\n"
        + UPDATE.format("self.Q", "1 / n"),
        methods="visits = {}",
    ),
    "a global number": agent_source(
        "global n\nn += 1\n" + UPDATE.format("self.Q", "n ** -0.1"), "n = 0"
    ),
    "one table under two names": agent_source(
        UPDATE.format("TABLE", "self.alpha"),
        "TABLE = [[0.0] * 4 for _ in range(25)]",
        "def __init__(self):\n    self.Q = TABLE",
    ),
    "a helper class, a generator and things that are not data": agent_source(
        "Clock.ticks += 1\n" + UPDATE.format("self.Q", "RNG.random() / (1 + Clock.ticks % 3)"),
        "import enum, random, typing\nfrom math import *\nRNG = random.Random(1)\nRow = list[float]\n"
        "T = typing.TypeVar('T')\nclass Way(enum.Enum):\n    UP = 0\nclass Clock:\n    ticks = 0",
    ),
}


@pytest.mark.parametrize("name", SHARED)
def test_data_in_the_module_and_the_class_is_undone_and_saved(lab, name):
    straight, reopened = Session(), Session()
    straight.apply(SHARED[name]), lab.apply(SHARED[name])
    expected = straight("/episode 30", "/status").data["q"]
    lab("/episode 10", "/step", "/episode 7", "/undo"), lab.reload()
    assert reopened.open("lab.json", lab.download("/save")).ok
    for session in (lab, reopened):
        assert session("/episode 20", "/status").data["q"] == expected
        assert session.lab.unsaved == []


def test_a_variable_of_the_module_that_cannot_be_saved_is_named(lab):
    assert (
        "BOX cannot be saved" in lab.apply(agent_source(above="class Box: pass\nBOX = Box()")).text
    )


HOARDERS = {
    "self.memory": agent_source(
        "self.memory.append((s, a, r, s2, done))",
        methods="def __init__(self):\n    self.memory = []",
    ),
    "Mine.log": agent_source("self.log.append(str(self.Q))", methods="log = []"),
    "SEEN": agent_source("SEEN[len(SEEN)] = [s, a] * 9", "SEEN = {}"),
}


@pytest.mark.parametrize("name", HOARDERS)
def test_data_past_the_limit_stops_the_run_and_is_named(lab, name):
    lab.apply(HOARDERS[name]), lab("/episode 3")
    reply = lab.attempt("/episode 100000")
    assert not reply.ok
    assert reply.text.startswith(f"{name} is too large. An agent can keep 8 MB")
    assert Session().open("lab.json", lab.download("/save")).ok


def test_a_lab_that_was_saved_past_the_limit_opens(lab, monkeypatch):
    lab.apply(HOARDERS["self.memory"]), lab("/step 5000")
    data, other = lab.download("/save"), Session()
    monkeypatch.setattr(snapshot, "MAX_MEMORY", 50_000)
    assert other.open("lab.json", data).ok
    assert len(other.reload()("/view q", "/save") and other.state.run.agent.memory) == 5000
    assert "self.memory is too large" in other.attempt("/step").text


def test_save_never_writes_a_file_that_would_not_open(lab, monkeypatch):
    lab("/compare sarsa runs=2 episodes=2000")
    monkeypatch.setattr("qlab.lab.commands.files.MAX_FILE", 30_000)
    assert "comparison is too large" in lab("/save").text
    assert json.loads(lab.download("/save"))["comparison"] is None
    assert "too large to open again" in lab("/episode 2000").text + lab.refusal("/save")
