"""The marks as a whole: which cell is open, and how the keys move through the class."""

from collections.abc import Callable
from functools import partial
from typing import Any

from pyscript import document, window

from qlab.page import dom, html_marks
from qlab.page.panels.marks.answer import AnswerView
from qlab.page.panels.marks.entries import Entries, Place, is_marked
from qlab.page.panels.marks.selection import keys_on_show, next_where
from qlab.page.panels.marks.student import StudentView
from qlab.page.panels.marks.summary import Summary
from qlab.page.panels.marks.table import Table
from qlab.page.storage import tab
from qlab.page.workers.engine import Engine
from qlab.wire.marks import Group, Marks, Row, Work
from qlab.wire.messages import Answer, Request

NO_MARKS = Marks(title="", columns=[], rows=[], unmarked=[], mistakes=[], identical=[])


class MarksPanel:
    def __init__(self, engine: Engine, announce: Callable[[str], None]) -> None:
        dom.by_id("marks").innerHTML = html_marks.PANEL
        self._announce, self._marks = announce, NO_MARKS
        self._rows: dict[str, Row] = {}
        self._work: dict[str, list[Work]] = {}
        self._place: Place | None = None  # of the cell that is open
        self._group: Group | None = None  # only its students are on show
        self._refused: list[Place] = []
        submit = partial(engine.submit, replaces=False)
        self._entries = Entries(submit, partial(tab.remember, "typed"), tab.recall("typed"))
        self._table, self._summary = Table(self._follow, self._choose), Summary()
        self._answer, self._student = AnswerView(), StudentView(submit)
        self._listen()

    def show(self, marks: Marks | None, marked: list[list[Work]] | None) -> None:
        marks = marks or NO_MARKS
        is_other = marks["title"] != self._marks["title"]
        self._work = {r["key"]: work for r, work in zip(marks["rows"], marked or [], strict=False)}
        # A user's code can forge rows that do not fit the columns.
        self._rows = {
            r["key"]: r for r in marks["rows"] if len(r["marks"]) == len(marks["columns"])
        }
        self._marks = marks | {"rows": [*self._rows.values()]}
        if is_other:
            self._entries.title, self._place, self._group = marks["title"], None, None
            dom.by_id("marks-find").value = ""
        for place in filter(self._exists, self._entries.interrupted()):
            self._send(place)
        is_gone = self._place and not self._exists(self._place)
        had_focus = is_gone and dom.by_id("marks-cell").contains(document.activeElement)
        if is_gone:
            self._place = None
        self._summary.show(self._marks)
        self._draw()
        if had_focus:
            self._table.focus()

    def resume(self) -> None:
        """Opens the cell that was open before a reload."""
        key, _, question = tab.recall("cell").partition(" ")
        if question.isdecimal() and self._exists(place := Place(key, int(question))):
            self._choose(place)

    def answered(self, request: Request, answer: Answer) -> None:
        self._student.answered(request, answer)
        if self._entries.answered(request, answer):
            self._draw()

    def _listen(self) -> None:
        dom.on_click("marks-card", "picks", lambda picker: dom.by_id(picker).click())
        dom.on_click("marks-left", "left", lambda question: self._begin(int(question)))
        dom.on_click(
            "marks-mistakes", "group", lambda n: self._only(self._marks["mistakes"][int(n)])
        )
        dom.on_click(
            "marks-identical", "group", lambda n: self._only(self._marks["identical"][int(n)])
        )
        dom.on_click("marks-unsaved", "corrects", lambda n: self._choose(self._refused[int(n)]))
        dom.on_click("marks-unsaved", "discards", lambda n: self._discard(self._refused[int(n)]))
        dom.on("marks-all", "click", lambda _: self._only(None))
        dom.on("marks-find", "input", lambda _: self._draw())
        dom.on("marks-previous", "click", lambda _: self._step(-1))
        dom.on("marks-next", "click", lambda _: self._step(1))
        dom.on("marks-close", "click", lambda _: self._close())
        dom.on("marks-auto", "click", self._put_back)
        dom.on("marks-form", "input", self._typed)
        dom.on("marks-form", "submit", self._submitted)
        dom.on("marks-form", "focusout", self._left)
        dom.on_key("marks", self._key)
        # The browser then asks before it closes a tab that has marks in its queue.
        dom.on(window, "beforeunload", lambda e: self._entries.is_waiting and e.preventDefault())

    def _exists(self, place: Place) -> bool:
        return place.key in self._rows and 0 <= place.question <= len(self._marks["columns"])

    # Drawing.

    def _draw(self) -> None:
        entries, rows, group = self._entries.all(), self._marks["rows"], self._group
        self._table.show(self._marks["columns"], rows, entries)
        self._table.show_only(keys_on_show(rows, group, dom.by_id("marks-find").value))
        dom.by_id("marks-filter").hidden = len(self._table.keys) == len(rows) and not group
        dom.by_id("marks-filter-count").textContent = f"{len(self._table.keys)} of {len(rows)}"
        dom.by_id("marks-filter-text").textContent = group["text"][:300] if group else ""
        self._refused = [
            p for p, e in entries.items() if e["state"] == "refused" and p != self._place
        ]
        self._summary.show_unsaved(
            sum(entry["state"] == "sent" for entry in entries.values()),
            [(self._id_of(p.key), p.question, entries[p]["error"]) for p in self._refused],
        )
        self._draw_cell()

    def _draw_cell(self) -> None:
        place, keys = self._place, self._table.keys
        dom.by_id("marks-cell").hidden, dom.by_id("marks-overview").hidden = not place, bool(place)
        dom.by_id("marks").dataset.open = (
            ("question" if place.question else "student") if place else ""
        )
        if not place:
            return
        row, n = self._rows[place.key], place.question - 1
        dom.by_id("marks-who").textContent = row["id"]
        dom.by_id("marks-which").textContent = f"Question {place.question}" if n >= 0 else ""
        position = f"{keys.index(place.key) + 1} of {len(keys)}" if place.key in keys else ""
        dom.by_id("marks-place").textContent = position
        dom.by_id("marks-notes").innerHTML = html_marks.notes_html(row["notes"])
        if n < 0:
            self._student.show(row)
        else:
            [work] = self._work.get(place.key, [])[n : n + 1] or [Work(given="", finding="")]
            column, entry = self._marks["columns"][n], self._entries.get(place)
            self._answer.show(column, work, row["marks"][n], entry)

    def _id_of(self, key: str) -> str:
        return self._rows[key]["id"] if key in self._rows else key

    # Moving. The page moves at once, and does not wait for the lab's reply.

    def _open(self, place: Place | None) -> None:
        """What was typed in the cell before is saved, or else kept as refused."""
        self._save()
        self._place = place
        self._draw()
        self._table.select(place)
        dom.by_id("marks-work").scrollTop = 0
        tab.remember("cell", f"{place.key} {place.question}" if place else "")

    def _follow(self, place: Place) -> None:
        if self._place:
            self._open(place)

    def _choose(self, place: Place) -> None:
        if self._exists(place):
            self._open(place)
            (self._answer if place.question else self._student).focus()
            self._announce(dom.by_id("marks-cell-bar").firstElementChild.innerText)

    def _close(self) -> None:
        self._open(None)
        self._table.focus()

    def _step(self, by: int) -> None:
        if (place := self._place) and place.key in (keys := self._table.keys):
            position = max(0, min(keys.index(place.key) + by, len(keys) - 1))
            self._choose(Place(keys[position], place.question))

    def _next_unmarked(self, question: int, after: str) -> Place | None:
        def is_left(key: str) -> bool:
            mark = self._rows[key]["marks"][question - 1]
            return not is_marked(mark, self._entries.get(Place(key, question)))

        key = next_where(self._table.keys, after, is_left)
        return None if key is None else Place(key, question)

    def _begin(self, question: int) -> None:
        self._only(None)
        if place := self._next_unmarked(question, after=""):
            self._choose(place)

    def _only(self, group: Group | None) -> None:
        self._group, dom.by_id("marks-find").value = group, ""
        self._draw()
        if group and self._table.keys:
            self._choose(Place(self._table.keys[0], group["question"]))
        else:
            self._table.focus()

    def _key(self, event: Any) -> None:
        key, is_in_form = event.key, bool(event.target.closest("#marks-form"))
        if (event.ctrlKey or event.metaKey) and event.code in ("KeyZ", "KeyY"):
            event.stopPropagation()  # Undo would change the experiment, and not the mark
            return
        if key == "Escape" and self._place:
            self._close()
        elif is_in_form and key in ("ArrowUp", "ArrowDown"):
            self._step(-1 if key == "ArrowUp" else 1)
        elif is_in_form and key in ("PageUp", "PageDown"):
            work = dom.by_id("marks-work")
            work.scrollBy(0, work.clientHeight * (-0.85 if key == "PageUp" else 0.85))
        else:
            return
        event.preventDefault()

    # Marking.

    def _typed(self, event: Any) -> None:
        if self._place:
            self._entries.type(self._place, *self._answer.typed)
            self._draw()

    def _send(self, place: Place) -> bool:
        return self._entries.send(place, self._marks["columns"][place.question - 1]["points"])

    def _save(self) -> bool:
        return not (self._place and self._place.question) or self._send(self._place)

    def _left(self, event: Any) -> None:
        if not (event.relatedTarget and event.currentTarget.contains(event.relatedTarget)):
            self._save()
            self._draw()

    def _submitted(self, event: Any) -> None:
        """After the last essay the fields close, so that no further key can change its mark."""
        event.preventDefault()
        if not (place := self._place):
            return
        if not self._save():
            self._draw()
            self._answer.refuse()
        elif self._marks["columns"][place.question - 1]["kind"] != "essay":
            self._draw()
            if dom.is_shown(dom.by_id("marks-table")):
                self._table.focus()
            else:
                self._close()
        elif following := self._next_unmarked(place.question, place.key):
            self._choose(following)
        else:
            self._open(None)
            dom.by_id("marks-card").focus(dom.js({"preventScroll": True}))
            self._announce("These essays are all marked.")

    def _put_back(self, event: Any) -> None:
        if self._place:
            self._entries.type(self._place, "", self._answer.typed[1])
            self._choose(self._place)

    def _discard(self, place: Place) -> None:
        self._entries.discard(place)
        self._draw()
        self._table.focus()
