"""What the teacher has typed and the lab does not have yet. It knows no browser.

An entry belongs to one cell from its first key, so no delay can give it to another student. It is
kept until the lab has accepted it.
"""

import json
from collections.abc import Callable
from contextlib import suppress
from typing import Literal, NamedTuple, TypedDict

from qlab.text.errors import LabError
from qlab.text.numbers import Range, exact
from qlab.wire.checking import checked
from qlab.wire.marks import Mark
from qlab.wire.messages import Answer, Request


class Place(NamedTuple):
    key: str  # of the row
    question: int  # from 1. The student's own cells have 0.


class Entry(TypedDict):
    title: str  # of the assignment
    key: str
    question: int
    mark: str  # empty for the lab's own mark
    comment: str
    state: Literal["typed", "sent", "refused"]
    error: str


class Entries:
    def __init__(self, submit: Callable[[Request], None], keep: Callable[[str], None], kept: str):
        """`keep` is given a text that outlives a reload, and `kept` is the last such text."""
        self.title = ""
        self._submit, self._keep = submit, keep
        self._entries: dict[tuple[str, Place], Entry] = {}
        self._sent: list[tuple[Request, Entry]] = []
        with suppress(ValueError, LabError):
            for entry in checked(json.loads(kept), list[Entry], "The typed marks"):
                self._entries[entry["title"], Place(entry["key"], entry["question"])] = entry

    @property
    def is_waiting(self) -> bool:
        return bool(self._sent)

    def get(self, place: Place) -> Entry | None:
        return self._entries.get((self.title, place))

    def all(self) -> dict[Place, Entry]:
        return {place: e for (title, place), e in self._entries.items() if title == self.title}

    def interrupted(self) -> list[Place]:
        """Those that were still waiting when the page was reloaded."""
        waiting = [id(entry) for _, entry in self._sent]
        return [p for p, e in self.all().items() if e["state"] == "sent" and id(e) not in waiting]

    def type(self, place: Place, mark: str, comment: str) -> None:
        self._entries[self.title, place] = Entry(
            title=self.title,
            key=place.key,
            question=place.question,
            mark=mark.strip(),
            comment=comment,
            state="typed",
            error="",
        )
        self._changed()

    def discard(self, place: Place) -> None:
        self._entries.pop((self.title, place), None)
        self._changed()

    def send(self, place: Place, points: float) -> bool:
        """Returns False if the mark is not one that the question can have."""
        entry = self.get(place)
        if not entry or any(entry is sent for _, sent in self._sent):
            return True
        try:
            mark = exact(Range(0, points).read(entry["mark"], "Mark")) if entry["mark"] else "auto"
        except LabError as error:
            entry["state"], entry["error"] = "refused", str(error)
            self._changed()
            return False
        entry["state"], entry["error"] = "sent", ""
        # As one gesture, a run of marks keeps to one reply.
        text = f'/grade {place.key} {place.question} {mark} "{entry["comment"].strip()}"'
        self._sent.append((request := Request(text=text, gesture="grade"), entry))
        self._changed()
        self._submit(request)
        return True

    def answered(self, request: Request, answer: Answer) -> bool:
        """Returns whether the request was an entry's."""
        if not self._sent or self._sent[0][0] is not request:
            return False
        entry = self._sent.pop(0)[1]
        where = entry["title"], Place(entry["key"], entry["question"])
        if not answer["ok"]:
            entry["state"], entry["error"] = "refused", answer["text"][:300]
        elif self._entries.get(where) is entry:  # nothing has been typed there since
            del self._entries[where]
        self._changed()
        return True

    def _changed(self) -> None:
        self._keep(json.dumps([*self._entries.values()]))


def fields_of(mark: Mark, entry: Entry | None) -> tuple[str, str]:
    """The texts of the mark's field and the comment's."""
    if entry:
        return entry["mark"], entry["comment"]
    given = mark["points"] if mark["is_changed"] else None
    return "" if given is None else exact(given), mark["comment"]


def is_marked(mark: Mark, entry: Entry | None) -> bool:
    """A mark that is on its way to the lab counts."""
    if entry and entry["state"] == "sent" and entry["mark"]:
        return True
    return mark["points"] is not None
