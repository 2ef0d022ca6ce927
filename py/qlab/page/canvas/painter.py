"""The brushes. A stroke becomes /cell or /arrow commands, which share one undo entry."""

from itertools import groupby
from operator import itemgetter

from qlab.drawing.grid.strokes import between, way
from qlab.page import dom
from qlab.page.workers.engine import Engine
from qlab.text.cells import cell_name
from qlab.text.directions import MOVES
from qlab.wire.messages import Request
from qlab.wire.pictures import Board

LETTERS = {"wall": "#", "goal": "G", "trap": "X", "cliff": "C", "start": "S", "floor": "."}
ARROW = "arrow"


class Painter:
    def __init__(self, engine: Engine) -> None:
        self.brush = "wall"
        self._engine = engine
        self._cells, self._columns, self._moves = "S", 1, 4
        self._no_choice = {"#"}  # the letters of the cells that take no arrow
        self._stroke: str | None = None  # what the stroke under way paints
        self._strokes, self._at, self._has_moved = 0, 0, False
        self._unsent: tuple[str, list[int]] = "", []  # the latest command's form, and its cells
        dom.on_click("brushes", "brush", self.choose)

    def show(self, board: Board) -> None:
        self._cells, self._columns = "".join(board["rows"]), len(board["rows"][0])
        specials, self._moves = board["specials"], board["moves"]
        self._no_choice = {"#", *(c for c in specials if specials[c]["kind"] != "pay")}

    def choose(self, brush: str) -> None:
        self.brush = brush
        dom.press("brushes", "brush", brush)
        dom.by_id("arrow-help").hidden = brush != ARROW

    def offer_arrows(self, is_offered: bool) -> None:
        dom.by_id("arrow-brush").hidden = not is_offered
        if self.brush == ARROW and not is_offered:
            self.choose("wall")
            self.drop()

    def begin(self, s: int) -> None:
        """A stroke that starts on its own kind lifts it."""
        self._strokes += 1
        self._stroke, self._at, self._has_moved = self.brush, s % len(self._cells), False
        if self.brush != ARROW:
            if self._cells[self._at] == LETTERS[self.brush] and self.brush != "start":
                self._stroke = "floor"
            self._paint_cells([self._at])

    def reach(self, s: int | None) -> None:
        if not self._stroke or s is None or s == self._at:
            return
        before, self._at, self._has_moved = self._at, s, True
        if self._stroke == ARROW:
            for move, steps in groupby(way(before, s, self._columns, self._moves), itemgetter(1)):
                self._paint_arrows([cell for cell, _ in steps], MOVES[move])
        else:
            self._paint_cells(between(before, s, self._columns))

    def point(self, s: int, move: int) -> None:
        """One arrow, as a stroke of its own."""
        self._strokes += 1
        self._paint_arrows([s], MOVES[move])

    def lift(self) -> None:
        """A stroke of arrows that went nowhere removes its cell's arrow."""
        if self._stroke == ARROW and not self._has_moved:
            self._paint_arrows([self._at], "any")
        self.drop()

    def drop(self) -> None:
        self._stroke = None

    def _paint_cells(self, states: list[int]) -> None:
        states = [s for s in states if s < len(self._cells) and self._cells[s] != "S"]
        if self._stroke == "start":  # dragging the start must not plough through what it passes
            states, self._unsent = [s for s in states[-1:] if self._cells[s] == "."], ("", [])
        self._send(f"/cell {{}} {self._stroke}", states)

    def _paint_arrows(self, states: list[int], move: str) -> None:
        states = [s for s in states if s < len(self._cells)]
        self._send(
            f"/arrow {{}} {move}", [s for s in states if self._cells[s] not in self._no_choice]
        )

    def _send(self, form: str, states: list[int]) -> None:
        """More cells join a command of the same form that is still waiting."""
        if not states:
            return
        gesture, (last_form, waiting) = f"stroke {self._strokes}", self._unsent
        if form == last_form and self._engine.is_queued(gesture):
            states = waiting + states
        self._unsent = form, states
        text = form.format(" ".join(cell_name(s, self._columns) for s in states))
        self._engine.submit(Request(text=text, gesture=gesture), replaces=last_form in ("", form))
