"""Wires the page together: the engine's news goes to the view, the log and autosave."""

import gc

from pyodide.ffi import create_proxy

from qlab.page import dom, keys
from qlab.page.effects import carry_out
from qlab.page.panels.dialogs import Dialogs
from qlab.page.panels.log import Log
from qlab.page.panels.status import Status
from qlab.page.storage.autosave import Autosave
from qlab.page.storage.browser import BrowserStorage, why_it_may_not_last
from qlab.page.storage.offline import go_offline
from qlab.page.storage.transfer import WRITERS, Intake
from qlab.page.view import View
from qlab.page.workers.engine import Engine
from qlab.page.workers.platform import Browser
from qlab.text.errors import some_of
from qlab.text.numbers import counted
from qlab.wire.messages import MAX_COMMAND, Answer, Checkpoint, FromWorker, Request, split_command

NEWS_SECONDS = 0.1  # after another tab's last save, before it is read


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
        self._is_up, self._was_reloaded = False, storage.was_reloaded and not storage.is_demo

        self.log = Log()
        browser = Browser()
        engine = self.engine = Engine(self, browser, autosave.slot["drafts"])
        # First, so that the worker starts while the panels are built.
        engine.start(checkpoint, autosave.shelves)
        self.view = View(engine, self.log, browser.spellings, autosave.drafted)
        intake = Intake(engine.submit, lambda text: self.noticed(text, ok=False), self.view.frame)
        Dialogs(engine.submit, intake, autosave, storage)
        keys.listen(engine.submit)
        dom.glue.storage.onRemoved(create_proxy(autosave.removed))

        self._news = dom.Timer(lambda: dom.start(self._catch_up()))
        if not storage.is_demo:
            dom.glue.storage.onSaved(create_proxy(lambda: self._news.set(NEWS_SECONDS)))

        intake.start(checkpoint is not None, self.log.notice)
        dom.glue.commands.connect(create_proxy(self._submit))

    # What the engine tells its listener.

    def began(self, request: Request) -> None:
        if "tabs" in request:
            return
        self.autosave.began(request)
        if request["name"] in WRITERS:
            request["downloads"] = dom.glue.storage.downloads()
        if request["name"] in ("compare", "figure") and split_command(request["text"])[1]:
            self.engine.pool.warm()
        self.view.choice.began(request)
        self.log.begin(request)

    def heard(self, message: FromWorker) -> None:
        if parts := message.get("frame"):
            self.view.take(parts)
        if "printed" in message:
            self.log.printed(message["printed"])
        if "progress" in message:
            self.status.show_progress(message["progress"])
        if message.get("waiting"):
            self.status.show_progress({"done": 0, "text": "Loading a library"})
        if "notice" in message:
            self.noticed(message["notice"]["text"], message["notice"]["ok"])
            self.view.editor.mark(message["notice"], in_draft=False)
        if "started" in message:
            self._start()

    def answered(self, request: Request, answer: Answer) -> None:
        self.view.answered(request, answer)
        if "tabs" in request:
            return
        name = request["name"]
        if name == "show" and answer["effects"]:
            dom.glue.parts.allowAny()
        for effect in answer["effects"][:5]:
            carry_out(self.view, effect, name)
        if not answer["ok"]:
            self.view.editor.mark(answer, in_draft=name == "apply")
        if not answer["ok"] or request["text"].endswith(" "):  # a refusal, or an emptied field
            self.view.controls.revert()
        self.log.reply(answer)
        self.view.screen.answered(request, answer)

    def checkpointed(self, checkpoint: Checkpoint) -> None:
        frame = self.view.frame
        controls, files = frame["controls"], [file["file"] for file in frame["work"]]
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

    def _start(self) -> None:
        if not self._is_up:
            self.view.refresh()
        self.view.draw()
        if not self._is_up:
            self._is_up = dom.by_id("loading").hidden = True
            dom.by_id("first-picture").remove()
            gc.freeze()  # the objects that start-up made are never freed
            gc.enable()
            dom.glue.started()
            dom.start(go_offline(self.status.show_offline))
            if self._was_reloaded:
                self._news.set(0)

    async def _catch_up(self) -> None:
        """Only a lab that has a lesson's file can have homework."""
        if any(file["file"].endswith(".toml") for file in self.view.frame.get("work", [])):
            typed = self.autosave.slot["saved"]
            if tabs := await self.autosave.news():
                self.engine.submit(Request(text="", tabs=tabs, typed=typed))

    def _submit(self, text: str, gesture: str, card: str) -> None:
        request = Request(text=text[: MAX_COMMAND + 1])
        if card:
            request["card"] = card
        if gesture == "typed":
            self.view.box.remember(text)
        elif gesture:
            request["gesture"] = gesture
        self.engine.submit(request)
