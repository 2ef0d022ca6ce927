"""/mark and /grade: where marks come from, and what keeps them."""

import json
import math
from functools import cache

import pytest

import support
from classes import RIGHT, STUB, TEACHER, WRONG, Teacher, gamma_of, handin, honest, marks_in
from qlab.analysis.jobs import Batch, run_job
from qlab.lab import perform
from qlab.lab.marking import marker
from qlab.lab.marking.store import forget_class
from qlab.lab.views.frames import Framer
from qlab.wire.checking import checked
from qlab.wire.messages import Frame, Request
from support import Session, file, tab_of


def no_code(id, **changes):
    return honest(id, code=None, **changes)


def student(reply, id):
    return next(found for found in reply.data["students"] if found["id"] == id)


@cache
def result_of(job):
    return run_job(json.loads(job), {})


@pytest.fixture(autouse=True)
def jobs_run(monkeypatch):
    """The kinds of the jobs that have run. Equal jobs share a result, as recording is slow."""
    kinds = []

    def run(job, group):
        kinds.append(job["kind"])
        return result_of(json.dumps(job))

    monkeypatch.setattr(support, "run_job", run)
    return kinds


@pytest.fixture
def teacher():
    teacher = Teacher()
    teacher.mark({"a.json": no_code("s1"), "b.json": no_code("Ada Lovelace", slip=0.2)})
    return teacher


def test_every_mark_comes_from_the_teachers_copy():
    forged = json.loads(handin("forger", 9, 0.2, WRONG))
    forged |= {"marks": [2, 3, 10, 5], "total": 20}
    forged["answers"][1]["values"] |= {"trap": 0}
    forged["assignment"] = forged["assignment"].replace("points = 2", "points = 200")
    reply = Teacher().mark(
        {
            "1": honest("honest"),
            "2": handin("idle", code=STUB, essay=" \n"),
            "3": handin("wrong", 9, 0.2, WRONG.replace("\n", " \r\n"), "So."),
            "4": json.dumps(forged),
        }
    )
    assert marks_in(reply) == {
        "forger": [0, 0, 0, 0],
        "honest": [2, 3, 10, None],
        "idle": [0, 0, 0, 0],
        "wrong": [0, 0, 0, None],
    }
    assert student(reply, "honest")["total"] == 15
    assert [(x["question"], x["ids"]) for x in reply.data["identical"]] == [
        (3, ["forger", "wrong"])
    ]
    shared = [x["question"] for x in reply.data["mistakes"] if x["ids"] == ["forger", "wrong"]]
    assert {2, 3} <= {*shared}
    assert not any("idle" in mistake["ids"] for mistake in reply.data["mistakes"])


def test_a_neighbours_number_earns_nothing():
    other = next(id for id in map(str, range(50)) if gamma_of(id) != gamma_of("s1"))
    reply = Teacher().mark({"a": handin("s1", gamma_of("s1")), "b": handin(other, gamma_of("s1"))})
    assert (marks_in(reply)["s1"][0], marks_in(reply)[other][0]) == (2, 0)


def test_each_students_code_has_a_worker_that_never_holds_the_solution():
    teacher, batches = Teacher(), []
    files = [file(id, handin(id, code=f"{WRONG}# {id}")) for id in "ab"]
    for news in perform(teacher.lab, Request(text="/mark", files=files)):
        if isinstance(news, Batch) and not news.finished:
            batches.append(news)
            results = [{"error": "Python did not start.", "not_run": True}, {"error": "It hangs."}]
            if news.jobs[0]["kind"] == "record":
                results = [support.run_job(news.jobs[0], {})]
            news.results, news.finished = dict(enumerate(results)), True
    recording, observing = batches
    assert recording.is_isolated
    assert observing.is_isolated
    assert [job["group"] for job in observing.jobs] == [0, 1]
    assert "max(" not in json.dumps([observing.groups, observing.jobs])
    assert teacher("/grade a").data["marks"][2] is None, "that was not the student's fault"
    assert teacher("/grade b").data["marks"][2] == 0
    assert marks_in(teacher("/mark"))["a"][2] == 0


def test_a_stop_keeps_what_is_done_and_the_next_mark_goes_on(jobs_run):
    teacher = Teacher()
    files = [file(id, handin(id, code=RIGHT)) for id in "ab"]
    for news in perform(teacher.lab, Request(text="/mark", files=files)):
        if isinstance(news, Batch):
            news.results[0] = result_of(json.dumps(news.jobs[0]))
            news.finished = len(news.jobs) == 1
            teacher.lab.stopping = not news.finished
    teacher.reload()
    assert [teacher(f"/grade {id}").data["marks"][2] for id in "ab"] == [10, None]
    assert [marks[2] for marks in marks_in(teacher("/mark")).values()] == [10, 10]
    assert jobs_run == ["record", "observe"]
    teacher("/mark")
    assert len(jobs_run) == 2


def test_a_crash_keeps_what_is_done(monkeypatch):
    monkeypatch.setattr(marker, "SHEETS_A_SECOND", math.inf)
    teacher = Teacher()
    slices = perform(teacher.lab, Request(text="/mark", file=file("a", no_code("s1"))))
    next(news for news in slices if news["text"].startswith("Marked 1 of"))
    assert teacher.reload()("/grade s1").data["marks"] == [2, None, 0, None]


def test_without_trust_no_code_runs():
    reply = Teacher(trusts_code=False).mark({"a": honest("s1")})
    assert marks_in(reply) == {"s1": [2, 3, None, None]}
    assert "--trust-code" in reply.text


def test_a_broken_solution_costs_the_student_nothing():
    teacher = Teacher()
    name = teacher.shelf.course.lesson
    broken = TEACHER.replace("max(", "nothing(")
    teacher.shelf.put(teacher.shelf.files["lesson", name].with_text(broken))
    reply = teacher.mark({"a": honest("s1")})
    assert marks_in(reply)["s1"][2] is None
    assert "your solution" in reply.text


def test_the_teachers_marks_survive_a_reload_and_a_late_batch(teacher):
    teacher("/grade s1 4 3,5 Good, but short.", "/grade Ada Lovelace 2 1")
    teacher.reload()
    reply = teacher.mark({"a.json": no_code("s1"), "late.json": no_code("s2")})
    assert marks_in(reply) == {
        "Ada Lovelace": [2, 1, 0, None],
        "s1": [2, 3, 0, 3.5],
        "s2": [2, 3, 0, None],
    }
    assert student(reply, "s1")["comments"][3] == "Good, but short."
    assert marks_in(teacher("/mark again")) == marks_in(reply)


def test_auto_and_comments(teacher):
    assert teacher('/grade S1 1 0 "A "b"\n\\theta"', "/grade s1 1 auto").data["marks"][0] == 2
    assert teacher("/grade s1").data["comments"][0] == 'A "b"\n\\theta'
    assert teacher('/grade s1 1 auto ""').data["comments"][0] == ""
    assert teacher("/grade s1 4 5", "/grade s1 4 auto").data["marks"][3] is None
    assert "  | So." in teacher('/grade "ada lovelace" 4').text


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("/grade nobody 1 1", "No hand-in has"),
        ("/grade s1 5 1", "from 1 to 4"),
        ("/grade s1 1 3", "from 0 to 2"),
        ("/grade s1 1 -1", "from 0 to 2"),
        ("/grade s1 1 nan", "from 0 to 2"),
        ("/grade s1 id ...", "An ID needs"),
        ("/grade s1 1 1 " + "x" * 5001, "5,000"),
        ("/mark class.zip", "Drop the hand-ins"),
    ],
    ids=range(8),
)
def test_a_bad_command_changes_nothing(teacher, command, words):
    assert words in teacher.refusal(command)


@pytest.mark.parametrize("command", ["/mark", "/grade s1", "/export marks", "/export gradescope"])
def test_marking_needs_the_teachers_copy(command):
    assert "your own copy" in Session().refusal(command)


def test_two_files_with_one_id_are_both_marked_until_one_is_removed(teacher):
    second = {"again.json": no_code("S 1", number=9)}
    reply = teacher.mark(second)
    both = reply.data["students"][1:]
    assert [(x["marks"][0], "same ID" in x["notes"][0]) for x in both] == [(2, True), (0, True)]
    key = both[1]["key"]
    assert key in teacher.refusal("/grade s1 4 1")
    teacher(f"/grade {key} 4 2", f"/grade {key} remove")
    reply = teacher.mark(second)
    assert [x["notes"] for x in reply.data["students"]] == [[], []]
    assert [x["file"] for x in reply.data["unmarked"]] == ["again.json"]
    assert teacher(f"/grade {key} restore").data["marks"] == [0, 3, 0, 2]


def test_a_corrected_id_keeps_its_variations(teacher):
    new = next(id for id in map(str, range(50)) if gamma_of(id) != gamma_of("s1"))
    teacher(f"/grade s1 id {new}")
    assert marks_in(teacher("/mark again"))[new][0] == 2


def test_a_corrected_copy_shows_no_stale_mark_and_keeps_the_teachers_own(teacher):
    teacher("/grade s1 4 5 Good.")
    head, first, *others = TEACHER.replace("{best_value}", "7").split("[[step]]")
    teacher.use("[[step]]".join([head, *others, first]).replace("points = 5", "points = 6"))
    assert teacher("/grade s1").data["marks"] == [3, 0, 5, None]
    found = student(teacher("/mark"), "s1")
    assert (found["marks"], found["comments"][2]) == ([3, 0, 5, 0], "Good.")
    assert found["notes"] == [
        "The mark for question 3 was given out of 5, and the question is now out of 6."
    ]


def test_an_older_version_is_marked_with_a_note():
    old = TEACHER.replace("Change the wind", "Set the wind").rpartition("[[step]]")[0]
    [found] = Teacher().mark({"a": no_code("s1", teacher=old)}).data["students"]
    assert found["marks"] == [2, 3, 0, None]
    assert "differ: 2. Questions that it does not have: 4." in found["notes"][0]


def test_two_tabs_marks_are_joined(teacher):
    other = Teacher()
    other.lab.gather(tab_of(teacher))
    other("/grade s1 4 1", "/grade adalovelace remove")
    teacher("/grade s1 3 9")
    teacher.reload()
    teacher.lab.gather(tab_of(other))
    assert marks_in(teacher("/mark")) == {"s1": [2, 3, 9, 1]}


@pytest.mark.parametrize("junk", ["", "[]", '{"points": "x"}', "{"])
def test_damaged_storage_breaks_nothing(teacher, junk):
    teacher("/grade s1 4 1")
    whole = dict(teacher.shelf.marking)
    for key in whole:
        teacher.shelf.marking = whole | {key: junk}
        data = teacher("/mark").data
        assert len(data["students"]) + len(data["unmarked"]) == 2
        reply = teacher.mark({"a.json": no_code("s1"), "b.json": no_code("Ada Lovelace", slip=0.2)})
        assert (len(reply.data["students"]), reply.data["unmarked"]) == (2, [])


def test_a_class_belongs_to_its_title_and_can_be_forgotten(teacher):
    lesson = teacher.shelf.lesson(teacher.shelf.course.lesson)
    teacher.use(TEACHER.replace("Homework 3", "Homework 4"))
    assert [effect["kind"] for effect in teacher("/mark").effects] == ["tab", "pick"]
    assert forget_class(teacher.shelf, lesson) == 2
    assert teacher.shelf.marking == {}


def test_the_frame_sends_the_large_part_only_when_it_changes(teacher):
    framer = Framer()
    frame = checked(json.loads(json.dumps(framer.changes(teacher.lab))), Frame, "The frame")
    assert [row["id"] for row in frame["marks"]["rows"]] == ["Ada Lovelace", "s1"]
    assert [work["given"] for work in frame["marked"][0][1:]] == ["slip 0.2", "", "So."]
    teacher("/grade s1 4 1")
    assert framer.changes(teacher.lab).keys() == {"marks"}
    teacher("/lesson close")
    frame = framer.changes(teacher.lab)
    assert (frame["marks"], frame["marked"]) == (None, None)


def test_a_class_outlives_its_copy_until_it_is_forgotten():
    teacher = Teacher()
    teacher.mark({"a.json": handin("a", essay="So.")})
    teacher("/grade a 4 3", "/work delete homework.toml")
    teacher.use(TEACHER)
    assert marks_in(teacher("/mark")) == {"a": [0, 0, 0, 3]}
    assert "1 hand-in" in teacher("/mark forget").text and not teacher.shelf.marking
