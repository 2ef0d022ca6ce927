"""What a link or a saved file passes on, and what it does to the receiver's own work."""

import base64
import json
import zlib

import pytest

from qlab.running.loading import builtin_source
from support import FIXTURES, STOCK, Session, edit, unpacked_link

MODEL, OWN = edit("the model answer"), edit("my own answer")
LESSON = (FIXTURES / "week-1.toml").read_text(encoding="utf-8")


def link_of(lab, command="/share"):
    return lab(command).data["link"]


def place(lab):
    return tuple(lab.status["lesson"].values())


def test_a_link_shows_what_the_sender_sees_and_draws_afresh(lab):
    lab.apply(STOCK + "# mine\n")
    lab("/slip 0.2", "/seed 8", "/episode 40", "/view q")
    link, first, second = lab("/share").data["link"], Session(), Session()
    first(link), second("/episode 3", f"/open <{link[:90]}\n {link[90:]}>.")
    assert first.experiment == second.experiment == lab.experiment
    assert first("/episode 9", "/status").data["q"] == second("/episode 9", "/status").data["q"]
    assert first.status["q"] != lab("/episode 9", "/status").data["q"]


@pytest.mark.parametrize(
    ("commands", "dropped", "has_table"),
    [
        (["/episode 20000"], "the curve.", True),
        (["/grid random 50", "/step 300000"], "the curve and the table", False),
    ],
)
def test_a_long_link_drops_the_curve_then_the_table(lab, commands, dropped, has_table):
    reply, visitor = lab(*commands, "/share"), Session()
    assert f"leaves out {dropped}" in reply.text
    assert "/save" in reply.text
    assert len(reply.data["link"]) <= 8000
    assert f"leaves out {dropped}" in visitor(reply.data["link"]).text
    status = visitor.status
    assert (status["map"], status["lengths"]) == (lab.status["map"], [])
    assert (status["q"] == lab.status["q"]) == has_table


def test_bad_links(lab):
    link = lab("/episode 5", "/share").data["link"]
    bomb = base64.urlsafe_b64encode(zlib.compress(b" " * 5_000_000)).decode()
    for end in (-1, -2, -3, -4, -200):
        assert "cut off" in lab.refusal(link[:end])
    assert "unpacks to over 2 MB" in lab.refusal(f"#lab={bomb}")
    assert "too long" in lab.refusal("#lab=" + "A" * 101_000)


def test_a_link_from_a_file_does_not_give_its_path_away():
    reply = Session(address="file:///home/someone/q-learning-lab.html")("/share")
    assert reply.data["link"].startswith("q-learning-lab.html#lab=")
    assert "paste the link" in reply.text


def test_a_link_holds_only_the_files_that_the_bench_runs(lab):
    lab("/agent my-q-learning"), lab.apply(MODEL)
    lab.open("homework.py", edit("a student's"))
    lab.type(edit("a draft"))
    lab("/map S.G", "/cell B1 trap")
    lab.open("week-1.toml", LESSON)
    reply = lab("/lesson cliff", "/share")
    assert json.loads(unpacked_link(reply.data["link"]))["files"] == reply.data["files"] == []
    assert "no files of yours" in reply.text

    reply = lab("/agent homework", "/grid my-map", "/share")
    assert reply.text.splitlines()[1] == "Your files in it: homework.py and my-map.txt."
    text = unpacked_link(reply.data["link"])
    assert [word in text for word in ("a student's", "model", "a draft", "S.G", "Week 1")] == [
        True
    ] + [False] * 4


def test_a_link_to_an_exercise_holds_the_answer_only_when_asked(lab):
    lab("/lesson write-it"), lab.apply(MODEL)
    reply = lab("/share")
    assert "leaves out your experiment and your code" in reply.text
    assert "model answer" not in unpacked_link(reply.data["link"])
    assert "model answer" in unpacked_link(link_of(lab, "/share here"))
    student = Session()
    student("/lesson write-it"), student.apply(OWN), student(reply.data["link"])
    assert student.state.source == OWN


def test_a_link_to_a_teachers_lesson_holds_nothing_that_its_set_up_would_replace(lab):
    lab.open("week-1.toml", LESSON), lab.open("homework.py", OWN), lab("/cell B1 wall", "/step")
    reply, student = lab("/share"), Session()
    assert reply.data["files"] == ["week-1.toml"]
    student(reply.data["link"])
    assert (place(student), student.status["steps"]) == (("week-1", 1, True), 0)


def test_a_newcomer_sees_a_shared_experiment_without_the_tour(lab):
    reply, newcomer = lab("/lesson cliff", "/epsilon 0.2", "/share"), Session()
    assert "leaves out the lesson The cliff" in reply.text
    assert newcomer(reply.data["link"], "/status").data["lesson"]["name"] is None


@pytest.mark.parametrize("name", ["my-q-learning", "q-learning", "mine"])
@pytest.mark.parametrize("carrier", ["link", "lab", "agent"])
def test_opening_never_replaces_a_different_file_of_the_same_name(name, carrier):
    sender, receiver = Session(), Session()
    sender.open(f"{name}.py", MODEL), receiver.open(f"{name}.py", OWN)
    for _ in range(2):  # the same file again makes no third one
        reply = {
            "link": lambda: receiver(link_of(sender)),
            "lab": lambda: receiver.open("lab.json", sender.download("/save")),
            "agent": lambda: receiver.open(f"{name}.py", MODEL),
        }[carrier]()
        assert f"called {name}-2" in reply.text
    assert (receiver.state.agent, receiver.editor) == (f"{name}-2", MODEL)
    assert receiver.reload().shelf.names("agent") == [name, f"{name}-2"]
    assert receiver(f"/agent {name}", "/code").data["source"] == OWN


def test_a_renamed_answer_is_still_checked_and_restored_as_that_exercise(lab):
    lab.open("my_sarsa.py", OWN), lab.open("my_sarsa.py", builtin_source("sarsa"))
    assert lab("/check").data == {"exercise": "sarsa", "passed": True, "findings": []}
    assert "Exercise: SARSA" in lab("/restore", "/code").data["source"]


def test_a_link_with_original_code_runs_that_and_leaves_the_receivers_edit(lab):
    lab.apply(OWN)
    assert "not applied" in lab(link_of(Session())).text
    assert (lab.state.source, lab.editor) == (STOCK, OWN)
    assert lab("/agent q-learning", "/code").data["source"] == OWN


def test_maps_and_lessons_of_the_same_name_are_both_kept(lab):
    sender = Session()
    sender.open("week-1.toml", LESSON.replace("30", "40")), sender("/map S..G")
    lab.open("week-1.toml", LESSON), lab("/map S.G", link_of(sender, "/share here"))
    assert [file.file_name for file in lab.shelf] == [
        "week-1.toml",
        "my-map.txt",
        "my-map-2.txt",
        "week-1-2.toml",
    ]
    assert (lab.status["map"], place(lab)) == (["S..G"], ("week-1-2", 1, False))


def test_a_saved_lab_holds_no_removed_text_and_lists_its_files(lab):
    lab.apply(edit("removed")), lab("/episode 3", "/restore", "/reset", "/new mine")
    lab.apply(edit("replaced")), lab.apply(OWN), lab.type(edit("a draft"))
    lab("/map S.....G", "/work delete my-map", "/map S.G")
    assert "Your files in it: mine.py (with its draft) and my-map.txt." in lab("/save").text
    text = lab.download("/save").decode() + lab.download("/export script").decode()
    assert [word in text for word in ("removed", "replaced", "S.....G", "my own", "a draft")] == [
        False
    ] * 3 + [True] * 2


def test_the_script_of_an_opened_link_holds_the_bench_alone(lab):
    sender = Session()
    sender.open("week-1.toml", LESSON), sender("/episode 4")
    lab(link_of(sender), "/episode 3", "/work delete week-1")
    script = lab.download("/export script").decode().splitlines()[1:]
    assert "Week 1" not in unpacked_link(script[0])
    assert Session()(*script, "/status").data["q"] == lab.status["q"]


def test_a_link_says_that_it_leaves_out_the_comparison(lab):
    reply = lab("/compare sarsa runs=2 episodes=2", "/share")
    for text in (reply.text, Session()(reply.data["link"]).text):
        assert "leaves out the comparison" in text


def test_a_link_to_a_lesson_opens_at_the_receivers_step_unless_asked(lab):
    lab("/lesson rewards", "/answer a", "/next", "/next")
    newcomer, returning, guest = Session(), Session(), Session()
    newcomer(link_of(lab))
    assert (place(newcomer), newcomer.status["episodes"]) == (("rewards", 1, True), 0)
    returning("/lesson rewards", "/answer b", "/lesson cliff", "/episode 2", link_of(lab))
    assert place(returning) == ("rewards", 2, True)
    assert "A quicker route" in returning.card_text
    assert returning("/undo", "/status").data["episodes"] == 2
    guest(link_of(lab, "/share here"))
    assert (place(guest), guest.experiment) == (("rewards", 4, True), lab.experiment)


def test_a_link_never_takes_the_receivers_progress_back(lab):
    sender = Session()
    sender("/lesson rewards", "/answer a")
    lab("/lesson rewards 5", link_of(sender, "/share here"))
    assert (place(lab), lab("/lesson rewards").data["step"]) == (("rewards", 2, True), 5)


@pytest.mark.parametrize(
    "commands", [["/episode 20", "/episode 100"], ["/lesson cliff", "/grid maze", "/episode 9"]]
)
def test_an_experiment_is_not_replaced_by_the_tour_or_by_a_lesson_that_was_left(lab, commands):
    receiver = Session()
    receiver("/lesson wind", lab(*commands, "/share").data["link"])
    assert (receiver.experiment, place(receiver)[0]) == (lab.experiment, "wind")
