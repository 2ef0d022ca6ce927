"""The mouse, touch and keys on the stage: inspecting states, playing moves and painting."""

from typing import Any

from pyscript import document, window

from qlab.page import dom
from qlab.page.canvas.stage import Stage
from qlab.page.workers.engine import Engine
from qlab.text.cells import cell_name
from qlab.text.directions import MOVES, direction_of
from qlab.wire.messages import Move, Request, ToWorker
from qlab.wire.pictures import Board

# In the order of the moves. The last four lie at the corners of a number pad.
KEYS = ("ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft", "PageUp", "PageDown", "End", "Home")
DIGITS = (*"123456789", "0")
MOVING = "#pad button, #stage button, #lesson [data-command^='/move ']"  # arrow keys work on these
LETTERS = {"wall": "#", "goal": "G", "trap": "X", "cliff": "C", "start": "S", "floor": "."}


class Pointer:
    def __init__(self, stage: Stage, engine: Engine) -> None:
        self.by_keyboard = False  # the state under the cursor should be read out
        self._stage, self._engine = stage, engine
        self.moves: list[Move] = []
        self._board: Board | None = None
        self._cells, self._columns, self._look = "S", 1, ""
        self._editing, self._brush = False, "wall"
        self._stroke: str | None = None  # what the stroke under way paints
        self._strokes = 0
        self._unsent: list[int] = []
        dom.on(stage.canvas, "pointerdown", self._press)
        dom.on(stage.canvas, "pointermove", self._move)
        dom.on(stage.canvas, "lostpointercapture", self._lift)
        dom.on(stage.canvas, "pointerleave", self._leave)
        for name in ("pointerdown", "pointermove"):
            dom.on(stage.table.holder, name, lambda event: self._point(stage.table.state_at(event)))
        dom.on(stage.table.holder, "pointerleave", self._leave)
        dom.on_key(window, self._key)
        dom.on("edit-map", "click", lambda _: self._edit(not self._editing))
        dom.on_click("brushes", "brush", self._choose)

    def show(self, board: Board | None) -> None:
        """Only a map has a board, and can be painted."""
        self._board = board
        if not board or not board["rows"] or not board["rows"][0]:
            self._look, self._stroke = "", None
            self._edit(False)
            return
        self._cells, self._columns = "".join(board["rows"]), len(board["rows"][0])
        if board["look"] != self._look:  # the mouse's board is there to be drawn on
            self._look = board["look"]
            self._edit(self._look == "mouse")
        dom.by_id("size-rows").defaultValue = len(board["rows"])
        dom.by_id("size-columns").defaultValue = self._columns

    def take_keys(self) -> None:
        """Makes the arrow keys play moves."""
        self._edit(False)
        self._stage.canvas.focus(dom.js({"preventScroll": True}))

    def _edit(self, editing: bool) -> None:
        self._editing = editing
        dom.by_id("brushes").hidden = not editing
        dom.by_id("edit-map").setAttribute("aria-pressed", str(editing).lower())
        self._stage.canvas.classList.toggle("painting", editing)

    def _choose(self, brush: str) -> None:
        self._brush = brush
        dom.press("brushes", "brush", brush)

    def _point(self, s: int | None, by_keyboard: bool = False) -> None:
        self.by_keyboard = by_keyboard
        if s != self._stage.cursor:
            self._stage.cursor = s
            self._stage.compose()
            self._engine.send(ToWorker(point=s))

    def _press(self, event: Any) -> None:
        s = self._stage.state_at(event)
        self._point(s)
        if self._editing and s is not None and event.button == 0:
            self._stage.canvas.setPointerCapture(event.pointerId)
            self._begin(s)

    def _move(self, event: Any) -> None:
        before, s = self._stage.cursor, self._stage.state_at(event)
        self._point(s)
        if self._stroke and s is not None and s != before:
            self._paint([s] if before is None else self._between(before, s))

    def _lift(self, event: Any = None) -> None:
        self._stroke = None

    def _leave(self, event: Any) -> None:
        if event.pointerType == "mouse":  # a tapped cell stays chosen
            self._point(None)

    def _key(self, event: Any) -> None:
        target, key, stage = event.target, event.key, self._stage
        on_stage = target == stage.canvas
        page = document.documentElement
        is_free = target == document.body and page.scrollHeight <= page.clientHeight
        if event.ctrlKey or event.metaKey or event.altKey:
            return
        if on_stage and key in KEYS[:4] and (self._editing or event.shiftKey):
            event.preventDefault()
            start = max(self._cells.find("S"), 0) if self._board else None
            self._point(stage.beside_cursor(KEYS.index(key), start), by_keyboard=True)
            stage.table.reveal(stage.cursor)
        elif on_stage and self._editing and key in (" ", "Enter") and stage.cursor is not None:
            event.preventDefault()
            self._begin(stage.cursor % len(self._cells))
            self._lift()
        elif on_stage and key == "Escape":
            self._point(None)
        elif (on_stage or is_free or target.matches(MOVING)) and (
            command := self._command(key, on_stage)
        ):
            event.preventDefault()
            if not (event.repeat and self._engine.is_busy):
                self._engine.submit(Request(text=command))

    def _command(self, key: str, on_stage: bool) -> str:
        """What a key plays, if anything."""
        if key in KEYS:
            way = KEYS.index(key)
            if self._board:  # earlier keys may still be on their way, so the moves may be old
                return f"/move {MOVES[way]}" if way < self._board["moves"] else ""
            return next((m["command"] for m in self.moves if direction_of(m["name"]) == way), "")
        if key in DIGITS[: len(self.moves)] and not self._board:
            return self.moves[DIGITS.index(key)]["command"]
        is_only_choice = on_stage and key in (" ", "Enter") and len(self.moves) == 1
        return self.moves[0]["command"] if is_only_choice else ""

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
