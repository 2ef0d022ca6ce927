"""The files that /mark takes in, and those that /export writes of a class."""

import csv
import io
import json
import struct
import zipfile

import pytest

from classes import TEACHER, Teacher, handin, handout, honest, marks_in, moodle, unmarked_in, zipped
from qlab.lab.marking import unpacking
from qlab.lab.progress import Course, no_progress
from qlab.lab.saving import saved
from qlab.lab.shelf import File, Shelf
from support import file, replies


def essay(id, text="So."):
    return handin(id, essay=text)


def patched(data, offset, layout, value):
    """Changes a field of the last entry in a zip's list."""
    found = bytearray(data)
    struct.pack_into(layout, found, data.rindex(b"PK\x01\x02") + offset, value)
    return bytes(found)


def rows_of(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"), newline="")))


def test_nobody_in_a_moodle_zip_drops_out():
    text = essay("utf16").decode()
    members = {
        "a/h.json": essay("plain"),
        "b/h.txt": b"\xef\xbb\xbf" + essay("bom").replace(b"\n", b"\r\n"),
        "c/h.json": text.encode("utf-16"),
        "d/h.zip": zipped({"in/h.zip": zipped({"h.json": essay("nested")})}),
        "e/h.pdf": essay("renamed"),
        "f/h.pdf": b"%PDF-1.4\n\xff",
        "g/agent.py": "print(1)",
        "h/": "",
        "i/.DS_Store": "x",
        "j/h.toml": handout(),
        "k/h.json": handin("other", teacher=TEACHER.replace("Homework 3", "Homework 2")),
        "l/h.json": essay("cut")[:300],
        "m/h.json": "",
        "n/h.docx": zipped({"word/document.xml": "x"}),
        "o/h.zip": zipped({"1.zip": zipped({"2.zip": zipped({"h.json": essay("deep")})})}),
        "p/h.zip": zipped({"h.json": essay("broken")})[:-30],
        "q/h.json": essay("plain"),
        "r/h.json": '{"format": "q-learning-lab hand-in", "x": ' + "[" * 10**5,
        "s/h.json": essay("long", "x" * 100_001),
    }
    named = {moodle(name[0], ord(name[0])) + name[1:]: data for name, data in members.items()}
    reply = Teacher().mark_zip(named | {"__MACOSX/a/._h.json": "x", ".DS_Store": "x"})
    assert {*marks_in(reply)} == {"plain", "bom", "utf16", "nested", "renamed"}
    reasons = {name[0]: reason for name, reason in unmarked_in(reply).items()}
    words = {
        "f": ".pdf file",
        "g": ".py file",
        "h": "folder is empty",
        "i": "folder is empty",
        "j": "assignment itself",
        "k": '"Homework 2"',
        "l": "damaged",
        "m": "empty",
        "n": ".docx file",
        "o": "3 deep",
        "p": "zip is damaged",
        "q": "same as",
        "r": "damaged",
        "s": "100,000",
    }
    assert reasons.keys() == words.keys()
    assert [name for name in words if words[name] not in reasons[name]] == []


def test_a_students_other_files_are_notes_on_their_hand_in():
    attempt = "HW 3_{}_attempt_2027-01-04-10-00-00"
    reply = Teacher().mark_zip(
        {
            "lovelaceada_1234_567890_h.json": essay("ada"),
            "lovelaceada_LATE_1234_567999_plot.png": b"\x89PNG",
            attempt.format("bob") + "_h.json": essay("bob"),
            attempt.format("bob") + ".txt": "Name: Bob",
            attempt.format("cy") + ".txt": "Name: Cy",
        }
    )
    ada, bob = reply.data["students"]
    assert ("plot.png" in ada["notes"][0], bob["notes"]) == (True, [])
    assert [*unmarked_in(reply)] == [attempt.format("cy") + ".txt"]


@pytest.mark.parametrize(("encoding", "name"), [("utf-8", "Zoë"), ("cp437", "Zoëx")])
def test_a_name_whose_encoding_is_not_stated(encoding, name):
    data = zipped({"XXXX\\h.json": essay("s1")}).replace(b"XXXX", name.encode(encoding))
    assert Teacher().mark({"c.zip": data}).data["students"][0]["file"] == f"{name}/h.json"


@pytest.mark.parametrize(
    ("offset", "layout", "value", "words"),
    [
        (8, "<H", 1, "password"),
        (10, "<H", 12, "unusual"),
        (16, "<I", 0, "damaged"),
        (24, "<I", 9, "damaged"),
    ],
)
def test_a_bad_member_costs_only_itself(offset, layout, value, words):
    data = patched(zipped({"a.json": essay("a"), "b.json": essay("b")}), offset, layout, value)
    reply = Teacher().mark({"c.zip": data})
    assert [*marks_in(reply)] == ["a"]
    assert words in unmarked_in(reply)["b.json"]


def test_the_same_files_again_add_nothing():
    teacher, members = Teacher(), {"a/h.json": essay("a"), "b/h.json": "{"}
    teacher.mark_zip(members)
    before = dict(teacher.shelf.marking)
    teacher.mark({"class (1).zip": zipped(members), "h.json": essay("a")})
    assert teacher.shelf.marking == before


def test_a_good_file_replaces_only_its_own_damaged_one():
    teacher = Teacher()
    teacher.mark_zip({"a/hw-s1.json": "{", "b/h.json": "{", "h.json": "{{"})
    reply = teacher.mark({"hw-s1 (1).json": essay("s1"), "h.json": essay("s2")})
    assert [*unmarked_in(reply)] == ["b/h.json", "h.json"]
    assert [*unmarked_in(teacher.mark_zip({"b/h.json": essay("s3")}))] == ["h.json"]
    reply = teacher("/mark dismiss", "/mark")
    assert (len(marks_in(reply)), unmarked_in(reply)) == (3, {})


def test_a_zip_past_a_limit_is_refused_and_one_inside_a_zip_is_listed(monkeypatch):
    teacher = Teacher()
    teacher.mark({"a": essay("a")})
    huge = patched(zipped({"b.json": essay("b"), "zeros": "0"}), 24, "<I", 10**9)
    assert "100 MB" in teacher.refusal("/mark", file=file("c.zip", huge))
    assert "damaged" in teacher.refusal("/mark", file=file("c.zip", huge[:-9]))
    assert "no files" in teacher.refusal("/mark", file=file("c.zip", zipped({})))
    monkeypatch.setattr(unpacking, "MAX_UNPACKED", 50_000)
    monkeypatch.setattr(unpacking, "MAX_FILES", 9)
    many = zipped(dict.fromkeys("0123456789", ""))
    assert "too many" in teacher.refusal("/mark", file=file("c.zip", many))
    half = zipped({"zeros": bytes(30_000)})
    reply = teacher.mark_zip({"1.zip": half, "2.zip": half, "c.json": essay("c")})
    assert [*marks_in(reply)] == ["a", "c"]
    assert "too large" in unmarked_in(reply)["2.zip"]


def test_a_saved_lab_is_marked_with_a_note():
    teacher = Teacher()
    progress = no_progress() | {"id": "s1", "answers": {"1": {"values": {"slip": 0}}}}
    shelf = Shelf(
        {("lesson", "hw"): File("lesson", "hw", handout())}, Course("hw", 0, {"hw": progress})
    )
    bench = teacher.snapshot
    labs = {"lab.json": saved.Saved(bench, shelf), "new.json": saved.Saved(bench, Shelf())}
    reply = teacher.mark({name: saved.write(lab) for name, lab in labs.items()})
    assert marks_in(reply) == {"s1": [0, 3, 0, 0]}
    assert "saved lab" in reply.data["students"][0]["notes"][0]
    assert "no work" in unmarked_in(reply)["new.json"]


def test_the_csv_has_everyone_and_students_text_stays_text():
    teacher = Teacher()
    teacher.mark({"@a.json": essay("=1+1", "\ud800"), "b.json": handin("b", slip=0), "+c.pdf": "x"})
    teacher("/grade b 4 1 See me.")
    reply = teacher("/export marks")
    assert "1 answer left" in reply.text
    head, first, second, third = rows_of(teacher.download("/export marks"))
    assert head == ["ID", "source file", "Q1", "Q2", "Q3", "Q4", "total", "feedback"]
    assert first[:7] == ["'=1+1", "'@a.json", "0", "0", "0", "", "0"]
    assert second[:7] == ["b", "b.json", "0", "3", "0", "1", "4"]
    assert second[7].endswith("Question 4: 1 of 5. The question is blank. See me.")
    assert third == ["", "'+c.pdf", *[""] * 5, "Not marked. It is a .pdf file, not a hand-in."]


def test_gradescope_gets_one_results_file_for_each_student():
    teacher = Teacher()
    teacher.mark({"h.pdf": "x"})
    assert "h.pdf is not marked" in json.loads(teacher.download("/export gradescope"))["output"]
    teacher.mark({"a": handin("../a", slip=0)})
    results = json.loads(teacher.download("/export gradescope"))
    scores = [(test["score"], test["max_score"]) for test in results["tests"]]
    assert (results["score"], scores) == (3, [(0, 2), (3, 3), (0, 10), (0, 5)])
    teacher.mark({"b": essay("b"), "b2": essay("b", "Again.")})
    assert json.loads(teacher.download("/export gradescope ../a")) == results
    assert teacher("/export gradescope ../a out.json").data["file"] == "out.json"
    assert "one student" in teacher.refusal("/export gradescope out.json")
    assert "More than one" in teacher.refusal("/export gradescope b out.json")
    archive = zipfile.ZipFile(io.BytesIO(teacher.download("/export gradescope")))
    assert json.loads(archive.read("a/results.json")) == results
    assert len({*archive.namelist()}) == 4


def test_the_terminal_marks_a_folder(tmp_path):
    (tmp_path / "hw.toml").write_text(TEACHER, "utf-8")
    for folder in ("ada", "bob"):
        (tmp_path / "my class" / folder).mkdir(parents=True)
    (tmp_path / "my class/ada/h.zip").write_bytes(zipped({"h.json": honest("ada")}))
    commands = "/open hw.toml", "/mark my class", "/grade ada 4 5", "/export marks", "/mark no"
    _, marked, _, _, missing = replies("--trust-code", *commands, cwd=tmp_path)
    assert marked["data"]["students"][0]["marks"] == [2, 3, 10, None]
    assert "ada        2   3  10   ?     15  ada/h.zip/h.json" in marked["reply"]
    _, ada, bob = rows_of((tmp_path / "homework-3-marks.csv").read_bytes())
    assert (ada[6], bob[1]) == ("20", "bob/")
    assert not missing["ok"]
