"""The panels together. Each is given its parts of the frame."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyscript import window

from qlab.page import dom
from qlab.page.canvas.pen import prefers_dark
from qlab.page.canvas.pointer import Pointer
from qlab.page.canvas.stage import Stage
from qlab.page.garbage import FRAME, REPLY, Collector
from qlab.page.panels.card import Card
from qlab.page.panels.command_box import CommandBox
from qlab.page.panels.compare import CompareResults
from qlab.page.panels.compare_form import CompareForm
from qlab.page.panels.controls import ControlPanel
from qlab.page.panels.curve import CurvePanel
from qlab.page.panels.editor import Editor
from qlab.page.panels.inspector import Inspector
from qlab.page.panels.log import Log
from qlab.page.panels.screen import Screen
from qlab.page.panels.side import Side
from qlab.page.panels.stage_choice import StageChoice
from qlab.page.panels.work import MyWork
from qlab.page.postponing import Postponer
from qlab.page.workers.engine import Engine
from qlab.wire.messages import Answer, Frame, Request, ToWorker

if TYPE_CHECKING:
    from qlab.page.panels.figure import FigurePanel
    from qlab.page.panels.marks.panel import MarksPanel
    from qlab.page.panels.presenter import Presenter


class View:
    def __init__(
        self, engine: Engine, log: Log, spellings: dict[str, str], drafted: Callable[[], None]
    ) -> None:
        self.engine, self.log = engine, log
        self.frame = Frame()
        self._undrawn: set[str] = set()
        self._next_frame = dom.NextFrame(self.draw)
        self._postponer, self._collector = Postponer(engine), Collector()
        self.figure: FigurePanel | None = None
        self._marks: MarksPanel | None = None
        self._presenter: Presenter | None = None
        self.stage, self.curve, self.results = Stage(), CurvePanel(), CompareResults()
        self.pointer = Pointer(self.stage, engine, self._show_state)
        self.controls, self.inspector = ControlPanel(engine), Inspector()
        self.form, self.box = CompareForm(engine), CommandBox()
        self.editor, self.work = Editor(engine, drafted), MyWork(engine.submit)
        self.choice = StageChoice()
        self.side = Side(self._tab_opened)
        self.screen = Screen(spellings, lambda: self.choice.show_chart(False), self._postponer)
        self.card = Card(engine, self.log.announce, self.pointer.take_keys, drafted)
        dom.on(prefers_dark, "change", self.refresh)
        dom.on(window, "resize", self.refresh)  # zooming changes the pixel ratio
        dom.on_font_loaded(self.refresh)
        dom.on("command", "input", self._anticipate)

    def take(self, parts: Frame) -> None:
        self.frame.update(parts)
        self._undrawn |= parts.keys()
        self._next_frame.ask()
        self._collector.add(FRAME)

    def answered(self, request: Request, answer: Answer) -> None:
        if "drafts" in request:  # the command may have replaced what was typed
            self._undrawn |= {"code", "lesson"}
        self.draw()
        self._collector.add(REPLY)
        self._postponer.do()  # after the last of many commands, nothing is left undrawn
        if self._marks:
            self._marks.answered(request, answer)

    def draw(self) -> None:
        """Redraws only the panels whose parts of the frame have changed."""
        changed, self._undrawn, frame = self._undrawn, set(), self.frame
        if "scene" in changed:
            self.pointer.show(frame["scene"].get("grid"))
            self._draw_stage()
        elif changed & {"picture", "walker"}:
            self._postponer.do(self._draw_stage)
        if "cell" in changed:
            self._postponer.do(self._draw_cell)
        if "controls" in changed:
            self.controls.show(frame["controls"])
            self.pointer.show_agent(frame["controls"])
            self.form.show(frame["controls"])
            self.box.agents = frame["controls"]["agents"]
            self.screen.show_controls(frame["controls"])
        if "moves" in changed:
            self.controls.show_moves(frame["moves"])
            self.pointer.moves = frame["moves"]
        if "curve" in changed:
            self._postponer.do(self._draw_curve)
        if "lesson" in changed:
            self.side.pin(frame["lesson"]["pinned"])
            self.card.show(frame["lesson"])
        if "work" in changed:
            self.work.show(frame["work"])
            if frame["work"]:
                dom.reveal("work")
        if changed & {"code", "world_code"}:
            self.editor.show(frame["code"], frame["world_code"])
        if "comparison" in changed:
            self.results.show(frame["comparison"])
        if "figure" in changed and (frame["figure"] or self.figure):
            self._figure_panel().show(frame["figure"])
        if changed - {"cell"}:
            self.choice.follow(frame, changed, is_new_worker=not self.engine.is_started)
        if changed & {"marks", "marked"} and (frame.get("marks") or self._marks):
            self._show_marks()
        if "lesson" in changed:
            self.screen.show_lesson(frame["lesson"])

    def _draw_stage(self) -> None:
        self.stage.show(self.frame)

    def _draw_curve(self) -> None:
        self.curve.show(self.frame["curve"])

    def _draw_cell(self) -> None:
        self.inspector.show(self.frame["cell"])
        if self.pointer.by_keyboard and not self.engine.is_playing:
            self.log.announce(dom.by_id("inspector").innerText)

    def open_tab(self, name: str) -> None:
        if name == "marks":
            self.choice.show_marks()
        else:
            self.choice.leave_marks()
            self.side.open(name)

    def _show_marks(self) -> None:
        """The panel is made when the first marks come, so that start-up does not pay for it."""
        from qlab.page.panels.marks.panel import MarksPanel

        is_first = not self._marks
        self._marks = self._marks or MarksPanel(self.engine, self.log.announce)
        self._marks.show(self.frame.get("marks"), self.frame.get("marked"))
        if is_first and not self.engine.is_started:
            self._marks.resume()

    def _show_state(self) -> None:
        dom.reveal("cell")
        self.side.open_if_needed("state", "inspector")

    def present(self, has_lesson: bool) -> None:
        from qlab.page.panels.presenter import Presenter

        self._presenter = self._presenter or Presenter(self.engine, self.frame)
        self.open_tab("lesson")
        self._presenter.enter(has_lesson)

    def _figure_panel(self) -> "FigurePanel":
        """It is made when the first figure comes, so that start-up does not pay for it."""
        from qlab.page.panels.figure import FigurePanel

        self.figure = self.figure or FigurePanel(self.box.suggest)
        return self.figure

    def _tab_opened(self, tab: str) -> None:
        if tab in ("code", "compare"):
            self.choice.show_chart(tab == "compare")
        if tab == "code":
            self.editor.open()
        elif tab == "compare":
            self._warm_up()
        elif tab == "work":
            self.work.fill()
            if self.engine.drafts and not self.engine.is_busy:  # any command puts them on the shelf
                self.engine.submit(Request(text="/work"))

    def _anticipate(self, event: Any) -> None:
        if event.target.value[:10].lower().lstrip("/") == "comp":
            self._warm_up()

    def _warm_up(self) -> None:
        """A comparison is coming, so its workers and NumPy can start while the user types."""
        self.engine.pool.warm()
        self.engine.send(ToWorker(warm=True))

    def refresh(self, event: Any = None) -> None:
        for panel in (self.stage, self.curve, self.results, self.figure):
            if panel:
                panel.refresh()
