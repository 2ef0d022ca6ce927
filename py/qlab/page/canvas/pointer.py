"""The mouse, touch and keys on the stage: inspecting states, playing moves and painting."""

from collections.abc import Callable
from typing import Any

from pyscript import document, window

from qlab.page import dom
from qlab.page.canvas.painter import ARROW, Painter
from qlab.page.canvas.stage import Stage
from qlab.page.workers.engine import Engine
from qlab.text.directions import MOVES, direction_of
from qlab.wire.messages import Controls, Move, Request, ToWorker
from qlab.wire.pictures import Board

# In the order of the moves. The last four lie at the corners of a number pad.
KEYS = ("ArrowUp", "ArrowRight", "ArrowDown", "ArrowLeft", "PageUp", "PageDown", "End", "Home")
DIGITS = (*"123456789", "0")
# The arrow keys work on these too.
MOVING = "#pad button, #stage > .bar button, #lesson [data-command^='/move ']"


class Pointer:
    def __init__(self, stage: Stage, engine: Engine, chosen: Callable[[], None]) -> None:
        """`chosen` is called when the user asks for a state's values."""
        self._chosen = chosen
        self.by_keyboard = False  # the state under the cursor should be read out
        self._stage, self._engine = stage, engine
        self.moves: list[Move] = []
        self._board: Board | None = None
        self._painter, self._editing = Painter(engine), False
        self._look, self._start = "", 0
        self._is_planner = False
        self._clicked: int | None = None
        dom.on(stage.canvas, "pointerdown", self._press)
        dom.on(stage.canvas, "pointermove", self._move)
        dom.on(stage.canvas, "pointercancel", lambda _: self._painter.drop())
        dom.on(stage.canvas, "lostpointercapture", lambda _: self._painter.lift())
        dom.on(stage.canvas, "pointerleave", self._leave)
        dom.on(stage.table.holder, "pointerdown", lambda e: self._click(stage.table.state_at(e)))
        for target in stage.canvas, stage.table.holder:
            dom.on(target, "click", lambda _: self._show_values())
        dom.on(stage.table.holder, "pointermove", lambda e: self._point(stage.table.state_at(e)))
        dom.on(stage.table.holder, "pointerleave", self._leave)
        dom.on_key(window, self._key)
        dom.on("edit-map", "click", lambda _: self._edit(not self._editing))
        dom.on("stop-painting", "click", lambda _: self.take_keys())
        dom.on("paint-arrows", "click", self._take_arrow_brush)

    def show(self, board: Board | None) -> None:
        """Only a map has a board, and can be painted."""
        self._board, self._clicked = board, None
        if not self._editing:  # in another world, the same number is another state
            self._point(None)
        if not board or not board["rows"] or not board["rows"][0]:
            self._look = ""
            self._painter.drop()
            self._edit(False)
            return
        self._painter.show(board)
        self._start = max("".join(board["rows"]).find("S"), 0)
        if board["look"] != self._look:  # the mouse's board is there to be drawn on
            self._look = board["look"]
            self._edit(self._look == "mouse")
        dom.by_id("size-rows").defaultValue = len(board["rows"])
        dom.by_id("size-columns").defaultValue = len(board["rows"][0])

    def show_agent(self, controls: Controls) -> None:
        self._is_planner = controls["kind"] == "planner"
        self._painter.offer_arrows(bool(controls["followed"]))

    def take_keys(self) -> None:
        """Makes the arrow keys play moves."""
        self._edit(False)
        self._stage.canvas.focus(dom.js({"preventScroll": True}))

    def _edit(self, editing: bool) -> None:
        self._editing = editing
        if editing:
            dom.reveal("edit")
        dom.by_id("brushes").hidden = not editing
        dom.by_id("edit-map").setAttribute("aria-pressed", str(editing).lower())
        document.documentElement.toggleAttribute("data-painting", editing)

    def _take_arrow_brush(self, event: Any) -> None:
        self._edit(True)
        self._painter.choose(ARROW)
        self._stage.canvas.focus()

    def _point(self, s: int | None, by_keyboard: bool = False) -> None:
        self.by_keyboard = by_keyboard
        if s != self._stage.cursor:
            self._stage.cursor = s
            self._stage.compose()
            self._engine.send(ToWorker(point=s))

    def _click(self, s: int | None) -> None:
        self._clicked = s
        self._point(s)

    def _show_values(self) -> None:
        if self._stage.cursor is not None and not self._editing:
            self._chosen()

    def _press(self, event: Any) -> None:
        s = self._stage.state_at(event)
        self._click(s)
        if self._editing and s is not None and event.button == 0:
            self._stage.canvas.setPointerCapture(event.pointerId)
            self._painter.begin(s)

    def _move(self, event: Any) -> None:
        self._point(s := self._stage.state_at(event))
        is_arrow = self._editing and self._painter.brush == ARROW
        self._painter.reach(self._stage.state_at(event, centred=True) if is_arrow else s)

    def _leave(self, event: Any) -> None:
        """A tapped state stays chosen. For a planner so does a clicked one, to scroll its lines."""
        if event.pointerType == "mouse":
            self._point(self._clicked if self._is_planner else None)

    def _paint_arrow(self, move: int) -> None:
        """At the cursor, which then goes the same way."""
        stage = self._stage
        s = self._start if stage.cursor is None else stage.cursor
        self._painter.point(s, move)
        self._point(stage.beside_cursor(move, self._start), by_keyboard=True)

    def _key(self, event: Any) -> None:
        target, key, stage = event.target, event.key, self._stage
        on_stage = target == stage.canvas
        page = document.documentElement
        is_free = target == document.body and page.scrollHeight <= page.clientHeight
        if event.ctrlKey or event.metaKey or event.altKey:
            return
        paints_arrows = self._editing and self._painter.brush == ARROW and event.shiftKey
        if on_stage and paints_arrows and self._board and key in KEYS[: self._board["moves"]]:
            event.preventDefault()
            self._paint_arrow(KEYS.index(key))
        elif on_stage and key in KEYS[:4] and (self._editing or event.shiftKey or self._is_planner):
            event.preventDefault()
            start = self._start if self._board else None
            self._point(stage.beside_cursor(KEYS.index(key), start), by_keyboard=True)
            stage.table.reveal(stage.cursor)
            self._show_values()
        elif on_stage and self._editing and key in (" ", "Enter") and stage.cursor is not None:
            event.preventDefault()
            self._painter.begin(stage.cursor)
            self._painter.lift()
        elif on_stage and key == "Escape":
            self._click(None)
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
