"""The mouse, touch and keys on the grid: inspecting cells, playing moves and painting."""

from typing import Any

from pyscript import document, window

from qlab.page import dom
from qlab.page.canvas.grid import Grid
from qlab.page.workers.engine import Engine
from qlab.text.cells import MOVES, OFFSETS, cell_name
from qlab.wire.messages import Request, ToWorker
from qlab.wire.pictures import Board

KEYS = ("ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft")
MOVING = "#pad button, #stage button, #lesson [data-command^='/move ']"  # arrow keys work on these
LETTERS = {"wall": "#", "goal": "G", "trap": "X", "cliff": "C", "start": "S", "floor": "."}


class Pointer:
    def __init__(self, grid: Grid, engine: Engine) -> None:
        self.by_keyboard = False  # the cell under the cursor should be read out
        self._grid, self._engine = grid, engine
        self._cells, self._columns, self._look = "S", 1, ""
        self._editing, self._brush = False, "wall"
        self._stroke: str | None = None  # what the stroke under way paints
        self._strokes = 0
        self._unsent: list[int] = []
        dom.on(grid.canvas, "pointerdown", self._press)
        dom.on(grid.canvas, "pointermove", self._move)
        dom.on(grid.canvas, "lostpointercapture", self._lift)
        dom.on(grid.canvas, "pointerleave", self._leave)
        dom.on_key(window, self._key)
        dom.on("edit-map", "click", lambda _: self._edit(not self._editing))
        dom.on_click("brushes", "brush", self._choose)

    def show(self, board: Board) -> None:
        self._cells, self._columns = "".join(board["rows"]), len(board["rows"][0])
        if board["look"] != self._look:  # the mouse's board is there to be drawn on
            self._look = board["look"]
            self._edit(self._look == "mouse")
        dom.by_id("size-rows").defaultValue = len(board["rows"])
        dom.by_id("size-columns").defaultValue = self._columns

    def take_keys(self) -> None:
        """Makes the arrow keys play moves."""
        self._edit(False)
        self._grid.canvas.focus(dom.js({"preventScroll": True}))

    def _edit(self, editing: bool) -> None:
        self._editing = editing
        dom.by_id("brushes").hidden = not editing
        dom.by_id("edit-map").setAttribute("aria-pressed", str(editing).lower())
        self._grid.canvas.classList.toggle("painting", editing)

    def _choose(self, brush: str) -> None:
        self._brush = brush
        dom.press("brushes", "brush", brush)

    def _point(self, s: int | None, by_keyboard: bool = False) -> None:
        self.by_keyboard = by_keyboard
        if s != self._grid.cursor:
            self._grid.cursor = s
            self._grid.compose()
            self._engine.send(ToWorker(point=s))

    def _press(self, event: Any) -> None:
        s = self._grid.cell_at(event)
        self._point(s)
        if self._editing and s is not None and event.button == 0:
            self._grid.canvas.setPointerCapture(event.pointerId)
            self._begin(s)

    def _move(self, event: Any) -> None:
        before, s = self._grid.cursor, self._grid.cell_at(event)
        self._point(s)
        if self._stroke and s is not None and s != before:
            self._paint([s] if before is None else self._between(before, s))

    def _lift(self, event: Any = None) -> None:
        self._stroke = None

    def _leave(self, event: Any) -> None:
        if event.pointerType == "mouse":  # a tapped cell stays chosen
            self._point(None)

    def _key(self, event: Any) -> None:
        target, key = event.target, event.key
        on_grid = target == self._grid.canvas
        page = document.documentElement
        is_free = target == document.body and page.scrollHeight <= page.clientHeight
        if event.ctrlKey or event.metaKey or event.altKey:
            return
        if key in KEYS and (on_grid or is_free or target.matches(MOVING)):
            event.preventDefault()
            if on_grid and (self._editing or event.shiftKey):
                self._point(self._beside(KEYS.index(key)), by_keyboard=True)
            elif not (event.repeat and self._engine.is_busy):
                self._engine.submit(Request(text=f"/move {MOVES[KEYS.index(key)]}"))
        elif on_grid and self._editing and key in (" ", "Enter") and self._grid.cursor is not None:
            event.preventDefault()
            self._begin(self._grid.cursor % len(self._cells))
            self._lift()
        elif on_grid and key == "Escape":
            self._point(None)

    def _beside(self, move: int) -> int:
        s = self._grid.cursor
        row, column = divmod(self._cells.index("S") if s is None else s, self._columns)
        down, right = OFFSETS[move]
        row = min(max(row + down, 0), len(self._cells) // self._columns - 1)
        return row * self._columns + min(max(column + right, 0), self._columns - 1)

    def _between(self, first: int, last: int) -> list[int]:
        """A quick drag skips cells, and a wall must have no holes."""
        (r1, c1), (r2, c2) = divmod(first, self._columns), divmod(last, self._columns)
        count = max(abs(r2 - r1), abs(c2 - c1))
        return [
            round(r1 + (r2 - r1) * i / count) * self._columns + round(c1 + (c2 - c1) * i / count)
            for i in range(1, count + 1)
        ]

    def _begin(self, s: int) -> None:
        """A stroke that starts on its own kind lifts it."""
        lifts = self._cells[s] == LETTERS[self._brush] and self._brush != "start"
        self._stroke = "floor" if lifts else self._brush
        self._strokes += 1
        self._paint([s])

    def _paint(self, states: list[int]) -> None:
        gesture = f"stroke {self._strokes}"
        states = [s for s in states if s < len(self._cells) and self._cells[s] != "S"]
        if self._stroke == "start":  # dragging the start must not plough through what it passes
            states = [s for s in states[-1:] if self._cells[s] == "."]
        elif self._engine.is_queued(gesture):
            states = self._unsent + states
        if states:
            self._unsent = states
            names = " ".join(cell_name(s, self._columns) for s in states)
            self._engine.submit(Request(text=f"/cell {names} {self._stroke}", gesture=gesture))
