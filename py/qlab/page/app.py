"""Wires the page together: the engine's news goes to the panels, and effects are carried out."""

import gc
from typing import Any

from pyodide.ffi import create_proxy
from pyscript import document, window

from qlab.messages import (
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
from qlab.packing import decoded
from qlab.page import dom, pictures
from qlab.page.autosave import Autosave
from qlab.page.command_box import CommandBox
from qlab.page.compare import CompareForm, CompareResults
from qlab.page.controls import ControlPanel
from qlab.page.curve import CurvePanel
from qlab.page.dialogs import Dialogs
from qlab.page.drafts import Drafts
from qlab.page.editor import Editor
from qlab.page.engine import Engine
from qlab.page.grid import Grid
from qlab.page.log import Log
from qlab.page.offline import go_offline
from qlab.page.palette import prefers_dark
from qlab.page.pointer import Pointer
from qlab.page.side import Side
from qlab.page.status import Status
from qlab.page.transfer import Intake, download


async def main() -> None:
    status = Status()
    autosave = Autosave(status.show_saving)
    checkpoint = await autosave.load()
    App(status, autosave, checkpoint)


class App:
    def __init__(self, status: Status, autosave: Autosave, checkpoint: Checkpoint | None) -> None:
        self.status, self.autosave = status, autosave
        self.frame = Frame()
        self._undrawn: set[str] = set()
        self._next_frame = dom.NextFrame(self.draw)
        self._is_up = False

        self.log = Log()
        engine = self.engine = Engine(self)
        engine.start(checkpoint)  # first, so that the worker gets on while the panels are built
        self.grid, self.curve, self.results = Grid(), CurvePanel(), CompareResults()
        self.pointer, self.controls = Pointer(self.grid, engine), ControlPanel(engine)
        self.form, self.box = CompareForm(engine), CommandBox()
        self.editor = Editor(engine, autosave.slot["drafts"], autosave.drafted)
        self.drafts = Drafts(self.editor, autosave)
        self.side = Side(engine, self._tab_opened, self.log.announce)
        intake = Intake(engine.submit, lambda text: self.noticed(text, ok=False))
        Dialogs(engine.submit, intake, autosave)

        dom.on(prefers_dark, "change", self._refresh)
        dom.on(window, "resize", self._refresh)  # zooming changes the pixel ratio
        dom.on(document.fonts, "loadingdone", self._refresh)
        dom.on("command", "input", self._anticipate)
        intake.open_link()
        dom.glue.commands.connect(create_proxy(self._submit))

    # What the engine tells its listener.

    def began(self, request: Request) -> None:
        self.drafts.before(request, self.frame["controls"]["undo"])
        name, rest = split_command(request["text"])
        if name == "compare" and rest:
            self.engine.pool.warm()
        self.log.begin(request)

    def heard(self, message: FromWorker) -> None:
        if parts := message.get("frame"):
            self.frame.update(parts)
            self._undrawn |= parts.keys()
            self._next_frame.ask()
        if "jobs" in message and len(message["jobs"]["jobs"]) > 1:
            self.side.open("compare")
            dom.by_id("compare-setup").open = False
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
        self.draw()
        name = split_command(request["text"])[0]
        for effect in answer["effects"][:5]:
            self._carry_out(effect, asked=name in ("save", "export"))
        if self.drafts.after(request, answer):
            self.side.open("code")
        if not answer["ok"] or request["text"].endswith(" "):  # a refusal, or an emptied field
            self.controls.revert()
        self.log.reply(answer, seek=not answer["ok"] or name in ("share", "why", "glossary"))

    def checkpointed(self, checkpoint: Checkpoint) -> None:
        controls, summary = (
            self.frame["controls"],
            self.frame["curve"]["summary"].partition(" ·")[0],
        )
        agent = controls["agent"] + " (edited)" * controls["edited"]
        self.autosave.save(checkpoint, f"{agent} on {controls['grid']}, {summary.lower()}")

    def noticed(self, text: str, ok: bool) -> None:
        self.log.notice(text, ok)

    def settled(self) -> None:
        if self._is_up:
            self.status.show_busy(self.engine.is_busy)

    def started_over(self) -> None:
        self.autosave.set_aside()

    def draw(self) -> None:
        """Redraws only the panels whose parts of the frame have changed."""
        changed, self._undrawn, frame = self._undrawn, set(), self.frame
        if "board" in changed:
            self.pointer.show(frame["board"])
        if changed & {"board", "picture", "walker"}:
            self.grid.show(frame)
            self.controls.show_view(frame["picture"]["view"])
        if "cell" in changed:
            self.controls.show_cell(frame["cell"])
            if self.pointer.by_keyboard and not self.engine.is_playing:
                self.log.announce(dom.by_id("inspector").innerText)
        if "controls" in changed:
            self.controls.show(frame["controls"])
            self.form.show(frame["controls"])
            self.box.agents = frame["controls"]["agents"]
        if "curve" in changed:
            self.curve.show(frame["curve"])
        if "lesson" in changed:
            self.side.show(frame["lesson"])
        if "code" in changed:
            self.editor.show(frame["code"])
        if "comparison" in changed:
            self.results.show(frame["comparison"])

    def _start(self) -> None:
        if not self._is_up:
            self._refresh()
        self.draw()
        if not self._is_up:
            self._is_up = dom.by_id("loading").hidden = True
            gc.freeze()  # all that start-up made is here to stay
            gc.enable()
            dom.glue.started()
            dom.start(go_offline(self.status.show_offline))

    def _submit(self, text: str, gesture: str) -> None:
        request = Request(text=text[: MAX_COMMAND + 1])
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
            case "pick":
                dom.by_id("picker").click()

    async def _export(self, name: str, kind: str) -> None:
        download(name, await pictures.png(kind, self.frame, self.grid, self.results.metric))

    def _tab_opened(self, tab: str) -> None:
        if tab == "code":
            self.editor.open()
        elif tab == "compare":
            self._warm_up()

    def _anticipate(self, event: Any) -> None:
        if event.target.value[:10].lower().lstrip("/") == "comp":
            self._warm_up()

    def _warm_up(self) -> None:
        """A comparison is coming, so its workers and NumPy can start while the user types."""
        self.engine.pool.warm()
        self.engine.send(ToWorker(warm=True))

    def _refresh(self, event: Any = None) -> None:
        for panel in (self.grid, self.curve, self.results):
            panel.refresh()
