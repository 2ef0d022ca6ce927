"""The table of states, for a world that has no other picture."""

from collections.abc import Callable
from typing import Any

from qlab.drawing.pen import typeset
from qlab.page import dom
from qlab.page.canvas.pen import theme
from qlab.wire.packing import decoded, unpacked
from qlab.wire.pictures import Listing, Picture, Walker

SHADED = 1  # the column
NUMBERS = (1, 3)  # the columns that are sorted with the largest first


class StateTable:
    def __init__(self, redraw: Callable[[], None]) -> None:
        self.holder, self._redraw = dom.by_id("sheet"), redraw
        self._listing: Listing | None = None
        self._column, self._descending = 0, False
        self._states: list[int] = []
        self._rows: list[tuple[Any, list[Any]]] = []  # each with its cells
        self._written: list[tuple[str, ...]] = []  # each row's texts and colour, to skip the same
        self._marks: dict[int, str] = {}
        dom.on_click("sheet", "column", self._sort)

    def reset(self, listing: Listing | None) -> None:
        self._listing, self.holder.hidden = listing, not listing
        self._column, self._descending = 0, False

    def arranged(self, picture: Picture) -> Picture:
        if not self._listing:
            return picture
        from qlab.drawing.table import arranged

        if self._column >= len(picture["sheet"]["columns"]):
            self._column, self._descending = 0, False
        return arranged(picture, self._column, self._descending)

    def show(self, picture: Picture) -> None:
        if not self._listing:
            return
        from qlab.drawing.table import extent_of

        columns, heads = picture["sheet"]["columns"], dom.select("#sheet thead th")
        self._states = unpacked(picture["states"], "H").tolist()
        heads[-1].hidden = len(columns) < len(heads)  # a planner has no visits
        order = "descending" if self._descending else "ascending"
        for number, (head, column) in enumerate(zip(heads, columns, strict=False)):
            head.firstElementChild.textContent = column["title"]
            head.setAttribute("aria-sort", order if number == self._column else "none")
        extent = extent_of(len(self._states), self._listing["states"])
        dom.by_id("sheet-extent").textContent = extent
        self._fit(len(self._states), len(columns))
        colours = map(theme().tinted(picture["tint"]).shade, decoded(picture["shades"]))
        rows = zip(*(column["texts"] for column in columns), colours, strict=True)
        for i, new in enumerate(rows):
            (_, cells), old = self._rows[i], self._written[i]
            for number, cell in enumerate(cells):
                if new[number] != old[number]:
                    cell.textContent = typeset(new[number]) if number else new[number]
            if new[-1] != old[-1]:
                cells[SHADED].style.backgroundColor = new[-1]
            self._written[i] = new

    def mark(self, walker: Walker, cursor: int | None) -> None:
        """The rows of the agent, of its last step and of the cursor."""
        if not self._listing:
            return
        step, marks = walker["last"], dict[int, str]()
        stepped = step["s"] if step and step["label"] else None
        for s, style in ((walker["s"], "agent"), (stepped, "stepped"), (cursor, "cursor")):
            if s is not None and s in self._states:
                row = self._states.index(s)
                marks[row] = f"{marks.get(row, '')} {style}"
        for row in marks.keys() | self._marks.keys():
            if row < len(self._rows) and marks.get(row) != self._marks.get(row):
                self._rows[row][0].className = marks.get(row, "")
        self._marks = marks

    def state_at(self, event: Any) -> int | None:
        row = event.target.closest("tbody tr")
        return self._states[row.sectionRowIndex] if row else None

    def reveal(self, s: int | None) -> None:
        if self._listing and s is not None and s in self._states:
            self._rows[self._states.index(s)][0].scrollIntoView(dom.js({"block": "nearest"}))

    def _fit(self, count: int, columns: int) -> None:
        kept = count if self._rows and len(self._rows[0][1]) == columns else 0
        for row, _ in self._rows[kept:]:
            row.remove()
        del self._rows[kept:], self._written[kept:]
        while len(self._rows) < count:
            row = dom.element("tr", parent=dom.by_id("sheet-rows"))
            cells = [dom.element("td" if number else "th", parent=row) for number in range(columns)]
            cells[0].scope = "row"
            self._rows.append((row, cells))
            self._written.append(("",) * (columns + 1))

    def _sort(self, column: str) -> None:
        is_again = int(column) == self._column
        self._descending = not self._descending if is_again else int(column) in NUMBERS
        self._column = int(column)
        self._redraw()
        self.holder.scrollTop = 0
