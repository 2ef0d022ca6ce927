"""The numbers of the state that is pointed at."""

from typing import Any

from qlab.drawing.pen import typeset
from qlab.page import dom
from qlab.wire.messages import Cell


class Inspector:
    def __init__(self) -> None:
        self._heads: list[str] | None = None
        self._rows: list[tuple[Any, list[Any]]] = []  # each with its cells
        self._facts: dict[str, Any] = {}
        self._working: list[str] = []

    def show(self, cell: Cell) -> None:
        dom.by_id("cell-name").textContent = cell["title"]
        dom.by_id("cell-note").textContent = cell["note"]
        dom.by_id("cell-table").hidden = not cell["rows"]
        self._show_facts(cell["facts"])
        if cell["rows"]:
            self._fit(cell["heads"], len(cell["rows"]))
        for (row, cells), shown in zip(self._rows, cell["rows"], strict=False):
            row.className = "best" if shown["best"] else ""
            texts = shown["action"], *map(typeset, shown["numbers"])
            for place, text in zip(cells, texts, strict=False):
                place.textContent = text
        if cell["working"] != self._working:
            self._working = cell["working"]
            _show_working(self._working)

    def _show_facts(self, facts: dict[str, str]) -> None:
        if [*facts] != [*self._facts]:
            holder, self._facts = dom.by_id("cell-facts"), {}
            holder.replaceChildren()
            for name in facts:
                pair = dom.element("div", parent=holder)
                dom.element("dt", name, parent=pair).translate = not name.startswith("V")
                self._facts[name] = dom.element("dd", parent=pair)
        for name, text in facts.items():
            self._facts[name].textContent = typeset(text)

    def _fit(self, heads: list[str], count: int) -> None:
        body = dom.by_id("cell-rows")
        if heads != self._heads:
            self._heads, self._rows, top = heads, [], dom.by_id("cell-heads")
            body.replaceChildren()
            top.replaceChildren()
            for head in ("action", *heads):
                dom.element("th", head, parent=top).translate = not head.startswith("Q")
        for row, _ in self._rows[count:]:
            row.remove()
        del self._rows[count:]
        while len(self._rows) < count:
            row = dom.element("tr", parent=body)
            action = dom.literal("th", "", parent=row)
            action.scope = "row"
            self._rows.append((row, [action, *(dom.element("td", parent=row) for _ in heads)]))


def _show_working(lines: list[str]) -> None:
    """A line of code begins with its number, and the same line with values is indented."""
    holder = dom.by_id("cell-working")
    holder.replaceChildren()
    for line in lines[:400]:
        style = "worked" if line.startswith("    ") else "code" if line[1:2].isdigit() else "said"
        text = line.strip().replace(" * ", "\u00a0*\u00a0").replace("= ", "=\u00a0")
        dom.element("div", text, style, holder)  # it breaks only between the terms of a sum
