"""What a teacher has typed is kept until the lab has it."""

from classes import Teacher, honest, unmarked_in
from qlab.page.panels.marks.entries import Entries, Place
from qlab.wire.messages import Attachment

HERE = Place("key", 2)


def entries_of(kept=""):
    sent, texts = [], []
    entries = Entries(sent.append, texts.append, kept)
    entries.title = "Homework"
    return entries, sent, texts


def test_a_reply_does_not_drop_what_was_typed_since():
    entries, sent, _ = entries_of()
    entries.type(HERE, "3", "")
    assert entries.send(HERE, 5)
    entries.type(HERE, "4", "Better.")
    assert entries.answered(sent[0], {"ok": True})
    assert entries.send(HERE, 5)
    assert entries.send(HERE, 5)
    assert [request["text"] for request in sent] == [
        '/grade key 2 3 ""',
        '/grade key 2 4 "Better."',
    ]
    entries.answered(sent[1], {"ok": False, "text": "No."})
    assert (entries.get(HERE)["comment"], entries.get(HERE)["error"]) == ("Better.", "No.")


def test_a_mark_that_was_waiting_outlives_a_reload_in_its_own_assignment():
    entries, _, texts = entries_of()
    entries.type(HERE, "3", "")
    entries.send(HERE, 5)
    assert entries.interrupted() == []
    reloaded = entries_of(texts[-1])[0]
    assert reloaded.interrupted() == [HERE]
    reloaded.title = "Another"
    assert reloaded.all() == {}


def test_a_file_that_the_page_could_not_read_is_listed_with_the_class():
    teacher = Teacher()
    teacher.mark({"a.json": honest("a", code=None)})
    reply = teacher.attempt("/mark", files=[Attachment(name="b.mp4", data="", problem="Too big.")])
    assert unmarked_in(reply) == {"b.mp4": "Too big."}
