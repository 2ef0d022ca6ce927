import json
from random import Random

import pytest

from page.parts import Disk, Tab, finished
from qlab.lab.saving.snapshot import VERSION
from support import FIXTURES, STOCK, Session, edit


@pytest.fixture
def disk():
    return Disk()


def apply(tab, text):
    tab.type(text)
    return tab("/apply")


def test_a_reload_keeps_its_slot_its_undo_and_its_redo(disk):
    tab = Tab(disk)("/step 3", "/step 4", "/step 5", "/undo").reloaded()
    assert (tab.steps, tab("/redo").steps, tab("/undo", "/undo").steps) == (7, 12, 3)
    assert len(disk.slots) == 1


def test_one_students_slot_outlasts_another_student_and_many_visits(disk):
    first = apply(Tab(disk), edit("first"))("/step 9")
    Tab(disk)("/restore", "/reset")
    for visit in range(22):
        Tab(disk)(*["/step"] * (visit % 2))
    again = first.reloaded()
    assert (again.editor, again.steps, len(disk.slots)) == (edit("first"), 9, 13)


def test_a_visit_that_changes_nothing_stores_nothing_and_reloads_as_it_was(disk):
    Tab(disk)("/step 3")
    idle = Tab(disk)("/status")
    Tab(disk)("/step 4")
    assert (idle.reports, idle.storage.was_asked_to_keep) == ([True], False)
    assert (idle.reloaded().steps, len(disk.slots)) == (3, 2)
    assert idle("/step").storage.was_asked_to_keep


def test_a_new_visit_has_the_files_and_the_progress_of_every_tab(disk):
    first = apply(Tab(disk), edit("shared"))("/new old")
    second = Tab(disk)("/new essay", "/lesson wind 5", "/agent q-learning")
    apply(second, edit("newer")).type(edit("a draft"))
    first("/step")
    visit = Tab(disk)
    versions = {f["file"]: [v["summary"] for v in f["versions"]] for f in visit.frame["work"]}
    assert versions == {"q-learning.py": ["# a draft", "# shared"], "old.py": [], "essay.py": []}
    assert (visit.steps, visit("/lesson wind").frame["lesson"]["count"]) == (1, "5 of 8")


def test_a_deleted_file_does_not_come_back_from_an_older_slot(disk):
    Tab(disk)("/new one", "/new two")
    Tab(disk)(
        "/new three",
        Session()("/step", "/share").data["link"],
        "/work delete one",
        "/work delete three",
    )
    for _ in range(2):
        assert [file["file"] for file in Tab(disk)("/step").frame["work"]] == ["two.py"]


def test_a_draft_lasts_until_it_is_deleted(disk):
    tab = Tab(disk)
    tab.type(edit("a draft"))
    tab = tab.reloaded()
    assert (tab.editor, tab("/step").reloaded().editor) == (edit("a draft"),) * 2
    tab.type(STOCK)
    assert (tab.reloaded().editor, tab("/step").reloaded().editor) == (STOCK, STOCK)


def test_a_link_is_not_the_next_visits_work_until_it_is_worked_on(disk):
    link = Session()("/step 50", "/share").data["link"]
    tab = Tab(disk)("/step 3", link)
    assert (tab.reloaded().steps, Tab(disk).steps) == (50, 3)
    assert [slot["label"] for slot in finished(tab.autosave.others())] == ["3 steps"]
    tab("/step")
    assert Tab(disk).steps == 51


def test_a_link_that_does_not_open_leaves_the_work_as_the_latest(disk):
    Tab(disk)("/step 3", "#lab=x", "/step")
    assert Tab(disk).steps == 4


def test_a_failed_write_is_reported_and_made_good(disk):
    tab = Tab(disk)
    disk.is_full = True
    assert tab("/episode 3000").reports[-1] is False
    disk.is_full = False
    assert tab("/step").reports[-1] is True
    assert tab.reloaded().steps == tab.steps
    assert set(Tab(None)("/step").reports) == {False}


@pytest.mark.parametrize("is_told", [True, False])
def test_a_tab_whose_slot_is_deleted_saves_itself_again(disk, is_told):
    tab = apply(Tab(disk), edit("mine"))("/step 3")
    disk.remove(slot := tab.autosave.slot["id"])
    tab.autosave.removed(slot) if is_told else tab("/view q")
    assert (tab.reloaded().steps, tab.reloaded().editor) == (3, edit("mine"))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_an_autosave_of_each_format_opens_whole(version):
    disk = Disk(json.loads((FIXTURES / f"autosave-format-{version}.json").read_text()))
    before = dict(disk.slots)
    tab = Tab(disk)("/status").reloaded()
    assert (tab.notices, tab.frame["curve"]["summary"][:11], tab.frame["lesson"]["name"]) == (
        [],
        "12 episodes",
        "week-1",
    )
    drafts = [f["file"] for f in tab.frame["work"] if "draft" in [v["name"] for v in f["versions"]]]
    assert drafts == {1: ["spare.py", "q-learning.py"], 2: ["mine.py"]}[version]
    assert before.items() <= disk.slots.items()


@pytest.mark.parametrize("seed", range(8))
def test_whatever_the_other_tabs_do_each_reloads_to_its_own_work(disk, seed):
    rng, tabs = Random(seed), [Tab(disk)]
    for turn in range(25):
        tab = tabs[number := rng.randrange(len(tabs))]
        match rng.choice(["command", "command", "type", "reload", "new tab", "crash"]):
            case "command":
                tab(
                    rng.choice(
                        ["/step", "/undo", "/redo", "/apply", "/restore", "/reset", "/cell B2 wall"]
                    )
                )
            case "type":
                tab.type(edit(f"text {turn}"))
            case "new tab":
                tabs.append(Tab(disk)("/step"))
            case action:
                before = tab.steps, tab.editor, tab.frame["controls"]
                if action == "crash":
                    tab.lines[-1].lose("It crashed.")
                tab = tabs[number] = tab.wait() if action == "crash" else tab.reloaded()
                assert (tab.steps, tab.editor, tab.frame["controls"]) == before


DEMO = "#run=/map S..G;/step 7&show=grid,step"


@pytest.mark.parametrize("kind", ["commands", "saved lab"])
def test_a_demo_neither_reads_nor_writes_the_visitors_work(disk, kind):
    sender = Session()
    link = sender("/new theirs", "/map S..G", "/step 7", "/share").data["link"]
    apply(Tab(disk), edit("mine"))("/step 3")
    before = json.dumps([disk.slots, disk.pieces])
    demo = Tab(disk, demo=DEMO if kind == "commands" else link)
    assert (demo.steps, demo.editor == edit("mine")) == (7, False)
    demo("/step", "/alpha 0.1", "/episode 2", "/undo", "/agent sarsa", "/grid cliff")
    assert (set(demo.reports), demo.storage.was_asked_to_keep) == ({None}, False)
    assert (demo.reloaded().steps, json.dumps([disk.slots, disk.pieces])) == (7, before)


@pytest.mark.parametrize("own_steps", [0, 3])
@pytest.mark.parametrize("work", ["draft", "/cell B1 trap", "/lesson wind 2"])
def test_work_in_a_demo_is_kept_where_no_other_visit_starts(disk, work, own_steps):
    if own_steps:
        Tab(disk)(f"/step {own_steps}")
    demo = Tab(disk, demo=DEMO)
    demo.type(edit("a draft")) if work == "draft" else demo(work)

    def seen(tab):
        return tab.steps, tab.editor, tab.frame["scene"], tab.frame["lesson"]["count"]

    assert (demo.reports[-1], seen(demo.reloaded())) == (True, seen(demo))
    demo = demo.reloaded()("/step")
    visit = Tab(disk)
    assert (visit.steps, visit.frame["work"], visit.frame["lesson"]["name"]) == (
        own_steps,
        [],
        "tour",
    )
    assert Tab(disk, demo=DEMO).steps == 7
    (slot,) = finished(visit.autosave.others())
    visit.autosave.switch_to(slot["id"])
    visit = visit.reloaded()
    assert seen(visit) == seen(demo)
    assert visit("/step").steps == Tab(disk).steps == demo.steps + 1


def test_choosing_earlier_work_in_a_demo_leaves_the_demo(disk):
    Tab(disk)("/step 3")
    demo = Tab(disk, demo=DEMO)
    demo.autosave.switch_to(finished(demo.autosave.others())[0]["id"])
    assert demo.reloaded()("/step").steps == Tab(disk).steps == 4
