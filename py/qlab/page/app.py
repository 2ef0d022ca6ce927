"""Wires the page together: the engine's news goes to the panels, and effects are carried out."""

import gc
from typing import TYPE_CHECKING, Any

from pyodide.ffi import create_proxy
from pyscript import window

from qlab.page import dom, keys
from qlab.page.canvas import pictures
from qlab.page.canvas.pen import prefers_dark
from qlab.page.canvas.pointer import Pointer
from qlab.page.canvas.stage import Stage
from qlab.page.panels.card import Card
from qlab.page.panels.command_box import CommandBox
from qlab.page.panels.compare import CompareResults
from qlab.page.panels.compare_form import CompareForm
from qlab.page.panels.controls import ControlPanel
from qlab.page.panels.curve import CurvePanel
from qlab.page.panels.dialogs import Dialogs
from qlab.page.panels.editor import Editor
from qlab.page.panels.inspector import Inspector
from qlab.page.panels.log import Log
from qlab.page.panels.screen import Screen
from qlab.page.panels.side import Side
from qlab.page.panels.stage_choice import StageChoice
from qlab.page.panels.status import Status
from qlab.page.panels.work import MyWork
from qlab.page.storage.autosave import Autosave
from qlab.page.storage.browser import BrowserStorage, why_it_may_not_last
from qlab.page.storage.offline import go_offline
from qlab.page.storage.transfer import WRITERS, Intake, download
from qlab.page.workers.engine import Engine
from qlab.page.workers.platform import Browser
from qlab.text.errors import some_of
from qlab.text.numbers import counted
from qlab.wire.messages import (
    MAX_COMMAND,
    Answer,
    Checkpoint,
    Effect,
    Frame,
    FromWorker,
    Request,
    ToWorker,
    split_command,
)
from qlab.wire.packing import decoded

if TYPE_CHECKING:
    from qlab.page.panels.figure import FigurePanel
    from qlab.page.panels.presenter import Presenter


async def main() -> None:
    storage = BrowserStorage()
    status = Status(why_it_may_not_last(), storage.is_demo)
    autosave = Autosave(storage, status.show_saving)
    App(status, storage, autosave, await autosave.load())


class App:
    def __init__(
        self,
        status: Status,
        storage: BrowserStorage,
        autosave: Autosave,
        checkpoint: Checkpoint | None,
    ) -> None:
        self.status, self.autosave = status, autosave
        self.frame = Frame()
        self._undrawn: set[str] = set()
        self._next_frame = dom.NextFrame(self.draw)
        self._is_up = False
        self.figure: FigurePanel | None = None
        self._presenter: Presenter | None = None

        self.log = Log()
        browser = Browser()
        engine = self.engine = Engine(self, browser, autosave.slot["drafts"])
        # First, so that the worker starts while the panels are built.
        engine.start(checkpoint, autosave.shelves)
        self.stage, self.curve, self.results = Stage(), CurvePanel(), CompareResults()
        self.pointer = Pointer(self.stage, engine, self._show_state)
        self.controls, self.inspector = ControlPanel(engine), Inspector()
        self.form, self.box = CompareForm(engine), CommandBox()
        self.editor, self.work = Editor(engine, autosave.drafted), MyWork(engine.submit)
        self.choice = StageChoice()
        self.side = Side(self._tab_opened)
        self.screen = Screen(browser.spellings, lambda: self.choice.show_chart(False))
        self.card = Card(engine, self.log.announce, self.pointer.take_keys, autosave.drafted)
        intake = Intake(engine.submit, lambda text: self.noticed(text, ok=False))
        Dialogs(engine.submit, intake, autosave, storage)
        keys.listen(engine.submit)
        dom.glue.storage.onRemoved(create_proxy(autosave.removed))

        dom.on(prefers_dark, "change", self._refresh)
        dom.on(window, "resize", self._refresh)  # zooming changes the pixel ratio
        dom.on_font_loaded(self._refresh)
        dom.on("command", "input", self._anticipate)
        intake.start(checkpoint is not None, self.log.notice)
        dom.glue.commands.connect(create_proxy(self._submit))

    # What the engine tells its listener.

    def began(self, request: Request) -> None:
        self.autosave.began(request)
        if request["name"] in WRITERS:
            request["downloads"] = dom.glue.storage.downloads()
        if request["name"] == "compare" and split_command(request["text"])[1]:
            self.engine.pool.warm()
        self.log.begin(request)

    def heard(self, message: FromWorker) -> None:
        if parts := message.get("frame"):
            self.frame.update(parts)
            self._undrawn |= parts.keys()
            self._next_frame.ask()
        if "printed" in message:
            self.log.printed(message["printed"])
        if "progress" in message:
            self.status.show_progress(message["progress"])
        if message.get("waiting"):
            self.status.show_progress({"done": 0, "text": "Loading a library"})
        if "notice" in message:
            self.noticed(message["notice"]["text"], message["notice"]["ok"])
            self.editor.mark(message["notice"], in_draft=False)
        if "started" in message:
            self._start()

    def answered(self, request: Request, answer: Answer) -> None:
        if "drafts" in request:  # the command may have replaced what was typed
            self._undrawn |= {"code", "lesson"}
        self.draw()
        name = request["name"]
        if name == "show" and answer["effects"]:
            dom.glue.parts.allowAny()
        for effect in answer["effects"][:5]:
            self._carry_out(effect, asked=name in WRITERS)
        if not answer["ok"]:
            self.editor.mark(answer, in_draft=name == "apply")
        if not answer["ok"] or request["text"].endswith(" "):  # a refusal, or an emptied field
            self.controls.revert()
        self.log.reply(answer)
        self.screen.answered(request, answer)

    def checkpointed(self, checkpoint: Checkpoint) -> None:
        controls, files = self.frame["controls"], [file["file"] for file in self.frame["work"]]
        agent = f"{controls['agent']} (edited)" if controls["edited"] else controls["agent"]
        played = counted(
            controls["episodes"], "sweep" if controls["kind"] == "planner" else "episode"
        )
        label = f"{agent} on {controls['world_label']}, {played}"
        self.autosave.save(checkpoint, f"{label}; {some_of(files)}" if files else label)

    def noticed(self, text: str, ok: bool) -> None:
        self.log.notice(text, ok)
        if not ok:  # such a notice says where the work is
            dom.reveal("latest", "file", "code")

    def settled(self) -> None:
        if self._is_up:
            self.status.show_busy(self.engine.is_busy)

    def started_over(self) -> None:
        self.autosave.set_aside()

    def draw(self) -> None:
        """Redraws only the panels whose parts of the frame have changed."""
        changed, self._undrawn, frame = self._undrawn, set(), self.frame
        if "scene" in changed:
            self.pointer.show(frame["scene"].get("grid"))
        if changed & {"scene", "picture", "walker"}:
            self.stage.show(frame)
        if "cell" in changed:
            self.inspector.show(frame["cell"])
            if self.pointer.by_keyboard and not self.engine.is_playing:
                self.log.announce(dom.by_id("inspector").innerText)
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
            self.curve.show(frame["curve"])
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
        if "lesson" in changed:
            self.screen.show_lesson(frame["lesson"])

    def _show_state(self) -> None:
        dom.reveal("cell")
        self.side.open_if_needed("state", "inspector")

    def _present(self, has_lesson: bool) -> None:
        from qlab.page.panels.presenter import Presenter

        self._presenter = self._presenter or Presenter(self.engine, self.frame)
        self.side.open("lesson")
        self._presenter.enter(has_lesson)

    def _figure_panel(self) -> "FigurePanel":
        """It is made when the first figure comes, so that start-up does not pay for it."""
        from qlab.page.panels.figure import FigurePanel

        self.figure = self.figure or FigurePanel(self.box.suggest)
        return self.figure

    def _start(self) -> None:
        if not self._is_up:
            self._refresh()
        self.draw()
        if not self._is_up:
            self._is_up = dom.by_id("loading").hidden = True
            dom.by_id("first-picture").remove()
            gc.freeze()  # the objects that start-up made are never freed
            gc.enable()
            dom.glue.started()
            dom.start(go_offline(self.status.show_offline))

    def _submit(self, text: str, gesture: str, card: str) -> None:
        request = Request(text=text[: MAX_COMMAND + 1])
        if card:
            request["card"] = card
        if gesture == "typed":
            self.box.remember(text)
        elif gesture:
            request["gesture"] = gesture
        self.engine.submit(request)

    def _carry_out(self, effect: Effect, asked: bool) -> None:
        """A download needs to have been asked for: an agent's code could forge the effect."""
        match effect["kind"]:
            case "download" if asked:
                download(effect["name"], decoded(effect["data"]))
            case "picture" if asked:
                dom.start(self._export(effect["name"], effect["data"]))
            case "tab":
                self.side.open(effect["name"])
                if effect["data"] in ("agent", "world"):
                    self.editor.choose(effect["data"])
            case "show" if "chart" in effect["name"].split():
                self.choice.show_chart(True)
            case "everything":
                dom.glue.parts.showEverything(effect["name"] == "on")
            case "present":
                self._present(effect["name"] == "lesson")
            case "focus":
                self.side.open_if_needed("lesson", "lesson")
                self.card.focus()
            case "suggest":
                self.box.suggest(effect["data"])
            case "pick":
                dom.by_id("picker").click()

    async def _export(self, name: str, kind: str) -> None:
        download(name, await pictures.png(kind, self.frame, self.stage, self.results.metric))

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

    def _refresh(self, event: Any = None) -> None:
        for panel in (self.stage, self.curve, self.results, self.figure):
            if panel:
                panel.refresh()
