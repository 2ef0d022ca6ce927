import json

import pytest

from page.parts import Disk, Tab
from qlab.wire.messages import Request
from support import STOCK, agent_source, edit


@pytest.fixture
def tab():
    return Tab(Disk())


def submit(tab, *texts, **request):
    for text in texts:
        tab.engine.submit(Request(text=text, **request))


def test_commands_run_in_turn_and_only_the_latest_of_a_drag_waits(tab):
    submit(tab, "/step")
    tab("/alpha 0.1", "/alpha 0.2", "/alpha 0.3", gesture="drag")
    assert [text[:16] for text in tab.answers[1:]] == ["alpha is now 0.3"]


def test_a_slider_is_ahead_of_the_lab_until_its_last_request_is_answered(tab):
    submit(tab, "/gamma 0.89", "/gamma 0.88", gesture="keys")
    assert (tab.engine.is_sending("/gamma"), tab.engine.is_sending("/alpha")) == (True, False)
    assert not tab.wait().engine.is_sending("/gamma")


def test_stop_ends_the_run_and_the_runs_that_wait(tab):
    submit(tab, "/step 10000000", "/gamma", "/train 5")
    tab.lines[-1].turn()
    submit(tab, "pause")
    tab.alarms[1].action()
    assert tab.has_spare
    assert not tab.wait().has_spare
    assert [text[:8] for text in tab.answers] == ["Stopped ", "Stopped.", "gamma is", "Not run,"]
    assert (len(tab.lines), [alarm.is_set for alarm in tab.alarms]) == (1, [False, False])


def test_a_worker_that_does_not_hear_stop_is_replaced_with_undo_and_the_draft(tab):
    tab("/step 3", "/step 4")
    tab.lines[-1].is_stuck = True
    tab.type(edit("a draft"))
    submit(tab, "/apply", "/stop")
    deadline, spare_due = tab.alarms
    assert (deadline.is_set, spare_due.is_set) == (True, True)
    deadline.action()
    assert [text[:14] for text in tab.wait().answers[2:]] == ["The code would", "Stopped. The l"]
    assert (len(tab.lines), tab.steps, tab("/undo").steps) == (2, 7, 3)
    assert tab.editor == tab.frame["code"]["text"] == edit("a draft")


def test_what_is_typed_while_a_command_is_on_its_way_stays(tab):
    tab.type(edit("first"))
    submit(tab, "/apply")
    tab.type(edit("second"))
    assert (tab.wait().frame["code"]["source"], tab.editor) == (edit("first"), edit("second"))
    assert (tab("/restore").editor, tab.engine.drafts) == (STOCK, {})


def test_a_second_press_on_a_step_that_has_gone_is_not_run(tab):
    tab("/next", "/next", card=tab.frame["lesson"]["place"])
    assert (len(tab.answers), tab.frame["lesson"]["count"]) == (1, "2 of 13")
    tab("/episode", "/help", card="tour 1 True")
    assert len(tab.answers) == 2


def test_a_fault_in_drawing_is_reported_once_as_the_labs_own(tab, monkeypatch):
    monkeypatch.setattr("qlab.lab.views.frames.stage_parts", None)
    [notice] = tab("/step", "/step").notices
    assert notice.startswith("The lab's own code has failed")


def test_saved_code_that_will_not_start_is_left_unapplied(tab, tmp_path):
    (flag := tmp_path / "flag").touch()
    source = agent_source(above=f"open({str(flag)!r}).close()")
    tab("/grid maze", f"/apply {json.dumps(source)}")
    flag.unlink()
    again = tab.reloaded()
    assert "set aside" in again.notices[0]
    assert (again.frame["code"]["source"], again.editor, again.frame["controls"]["grid"]) == (
        STOCK,
        source,
        "maze",
    )
    assert len(tab.disk.slots) == 2


@pytest.mark.parametrize(("part", "files"), [("current", ["mine.py"]), ("shelf", [])])
def test_a_damaged_part_is_left_out_and_its_slot_is_kept(tab, part, files):
    slot = tab("/new mine", "/step 5").autosave.slot
    tab.disk.pieces[slot["id"]][slot[part][0]] = "{"
    again = tab.reloaded()
    assert "Earlier work" in again.notices[-1]
    assert (again.steps, [file["file"] for file in again.frame["work"]]) == (0, files)
    assert len(tab.disk.slots) == 2
