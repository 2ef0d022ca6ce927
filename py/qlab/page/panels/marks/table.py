"""The table of students by question. Only the cells that change are written again."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyscript import document

from qlab.page import dom, html_marks
from qlab.page.panels.marks.entries import Entry, Place
from qlab.wire.marks import Column, Row

MOVES = {
    "ArrowUp": (-1, 0),
    "ArrowDown": (1, 0),
    "ArrowLeft": (0, -1),
    "ArrowRight": (0, 1),
    "PageUp": (-10, 0),
    "PageDown": (10, 0),
    "Home": (-(10**6), 0),
    "End": (10**6, 0),
}


@dataclass
class Line:
    """A row as it was last drawn."""

    element: Any
    cells: list[str]
    source: object
    is_hidden: bool = False


class Table:
    def __init__(self, moved: Callable[[Place], None], chosen: Callable[[Place], None]) -> None:
        self.keys: list[str] = []  # of the rows that are on show, in order
        self._moved, self._chosen = moved, chosen
        self._table = dom.by_id("marks-table")
        self._body = self._table.tBodies.item(0)
        self._columns: list[Column] = []
        self._lines: dict[str, Line] = {}
        self._cursor: Any = None  # the one cell that Tab stops at
        dom.on(self._body, "click", self._clicked)
        dom.on_key(self._body, self._key)

    def show(self, columns: list[Column], rows: list[Row], entries: dict[Place, Entry]) -> None:
        if columns != self._columns:
            self._columns, self._lines = columns, {}
            self._table.tHead.innerHTML = html_marks.head_html(columns)
            self._table.style.setProperty("--questions", len(columns))
            self._body.replaceChildren()
        unsaved: dict[str, dict[int, tuple[str, str]]] = {}
        for (key, question), entry in entries.items():
            unsaved.setdefault(key, {})[question] = entry["mark"], entry["state"]
        before, self._lines = self._lines, {}
        for row in rows:
            self._lines[row["key"]] = self._line(row, unsaved.get(row["key"], {}), before)
        if [*before] != [*self._lines]:
            self._arrange(before)

    def show_only(self, keys: list[str]) -> None:
        self.keys, shown = keys, set(keys)
        for key, line in self._lines.items():
            if line.is_hidden == (key in shown):
                line.is_hidden = line.element.hidden = key not in shown
        cursor = self._cursor
        if keys and not (cursor and cursor.isConnected and not cursor.parentElement.hidden):
            self._point_at(self._lines[keys[0]].element.firstElementChild)

    def select(self, place: Place | None) -> None:
        """Marks the cell that is open, and brings it into view."""
        if old := self._body.querySelector("[aria-selected]"):
            old.removeAttribute("aria-selected")
        if place:
            self._point_at(self._lines[place.key].element.cells.item(place.question))
            self._cursor.setAttribute("aria-selected", "true")
            self._scroll()

    def focus(self) -> None:
        if self._cursor and self._cursor.isConnected:
            self._cursor.focus(dom.js({"preventScroll": True}))
            self._scroll()

    def _line(self, row: Row, unsaved: dict[int, tuple[str, str]], before: dict[str, Line]) -> Line:
        line = before.get(row["key"])
        if line and line.source == (row, unsaved):
            return line
        marks = [
            html_marks.unsaved_mark_html(*unsaved[n])
            if n in unsaved
            else html_marks.mark_html(mark, column["points"])
            for n, (mark, column) in enumerate(zip(row["marks"], self._columns, strict=True), 1)
        ]
        cells = [html_marks.student_html(row), *marks, html_marks.total_html(row)]
        if not line:
            self._body.insertAdjacentHTML("beforeend", html_marks.row_html(row["key"], cells))
            return Line(self._body.lastElementChild, cells, (row, unsaved))
        for n, (old, new) in enumerate(zip(line.cells, cells, strict=True)):
            if old != new:
                line.element.cells.item(n).innerHTML = new
        line.cells, line.source = cells, (row, unsaved)
        return line

    def _arrange(self, before: dict[str, Line]) -> None:
        """New rows are at the end. A row that is in order stays, and so keeps the focus."""
        focused = document.activeElement
        for key in before.keys() - self._lines.keys():
            before[key].element.remove()
        staying = [key for key in reversed(before) if key in self._lines]
        for key, line in self._lines.items():
            if staying and key == staying[-1]:
                staying.pop()
            elif staying:
                self._lines[staying[-1]].element.before(line.element)
                if key in before:
                    staying.remove(key)
        if document.activeElement != focused:
            focused.focus(dom.js({"preventScroll": True}))

    def _point_at(self, cell: Any) -> None:
        if self._cursor:
            self._cursor.tabIndex = -1
        self._cursor, cell.tabIndex = cell, 0

    def _scroll(self) -> None:
        """The headings and the first column stay in place, so the cell must be clear of them."""
        holder, cell = dom.by_id("marks-scroller"), self._cursor
        box, frame = cell.getBoundingClientRect(), holder.getBoundingClientRect()
        top = frame.top + self._table.tHead.offsetHeight
        bottom = frame.top + holder.clientHeight - self._table.tFoot.offsetHeight
        left = frame.left + cell.parentElement.firstElementChild.offsetWidth
        across = min(box.left - left, max(box.right - frame.left - holder.clientWidth, 0))
        holder.scrollBy(
            across if cell.cellIndex else 0, min(box.top - top, max(box.bottom - bottom, 0))
        )

    def _place_of(self, cell: Any) -> Place:
        """The total belongs to the student, as the first cell does."""
        return Place(cell.parentElement.dataset.row, cell.cellIndex % (len(self._columns) + 1))

    def _clicked(self, event: Any) -> None:
        if cell := event.target.closest("th, td"):
            self._chosen(self._place_of(cell))

    def _key(self, event: Any) -> None:
        cell = event.target
        if event.key in ("Enter", " "):
            event.preventDefault()
            event.stopPropagation()
            self._chosen(self._place_of(cell))
        elif event.key in MOVES and not event.altKey:
            event.preventDefault()
            down, right = MOVES[event.key]
            row = self.keys.index(cell.parentElement.dataset.row) + down
            cells = self._lines[self.keys[max(0, min(row, len(self.keys) - 1))]].element.cells
            cell = cells.item(max(0, min(cell.cellIndex + right, cells.length - 1)))
            self._moved(self._place_of(cell))
            self._point_at(cell)
            self.focus()
