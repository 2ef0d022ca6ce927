"""The Code tab: drafts, marks and the files to read. CodeMirror loads when it is first opened."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from pyodide.ffi import JsException, create_proxy

from qlab.page import dom
from qlab.page.storage.transfer import download
from qlab.page.workers.engine import Engine
from qlab.text.bundled import bundled
from qlab.wire.messages import Answer, Code, Request

NO_MARK = (0, "")
NO_CODE = Code(key="", file="", source="", original="", text="")
OWN_BUTTONS = {"agent": "own-file", "world": "world-file"}


@dataclass
class OwnFile:
    """A file that the user can edit."""

    code: Code | None = None
    seen: str = ""  # its text as the user last saw it
    mark: tuple[int, str] = NO_MARK


class Editor:
    def __init__(self, engine: Engine, drafted: Callable[[], None]) -> None:
        self._engine, self._drafts, self._drafted = engine, engine.drafts, drafted
        self._files = {"agent": OwnFile(), "world": OwnFile()}
        self._role = "agent"  # of the user's file that is on show, or that was last
        self._reading = ""  # the path of a file that is only for reading
        self._view: Any = None
        self._loading = self._comparing = self._showing = False
        dom.on_click("files", "file", self.choose)
        dom.on("copy-act", "click", lambda _: self._copy_act())
        dom.on("show-changes", "click", lambda _: self._toggle_changes())
        dom.on("download-code", "click", lambda _: self._download())

    def open(self) -> None:
        if not self._loading:
            self._loading = True
            dom.start(self._load())

    def choose(self, file: str) -> None:
        """A role, or the path of a file to read."""
        if file not in self._files:
            self._reading = file
        elif self._files[file].code:
            self._role, self._reading = file, ""
        self._refresh()

    def show(self, agent: Code, world: Code | None) -> None:
        for role, code in (("agent", agent), ("world", world)):
            file = self._files[role]
            before = file.code and (file.code["key"], file.code["source"], file.seen)
            file.code = code
            if before != (code and (code["key"], code["source"], self._text(code))):
                self._reading, file.mark = "", NO_MARK
        if not world:
            self._role = "agent"
        self._refresh()

    def mark(self, answer: Answer, in_draft: bool) -> None:
        """A run's error is in the applied code, whose lines may have moved in the draft."""
        line, role = answer["line"] or 0, "world" if answer["in_world"] else "agent"
        file = self._files[role]
        if not line or not file.code:
            return
        lines, applied = self._text(file.code).split("\n"), file.code["source"].split("\n")
        if not in_draft and lines != applied:
            wanted = applied[line - 1] if 0 < line <= len(applied) else None
            same = [number for number, text in enumerate(lines, 1) if text == wanted]
            line = min(same, key=lambda number: abs(number - line), default=0)
        file.mark = line, answer["text"].partition("\n")[0]
        self.choose(role)

    @property
    def _code(self) -> Code:
        return self._files[self._role].code or NO_CODE

    def _text(self, code: Code) -> str:
        return self._drafts.get(code["key"], code["text"])

    async def _load(self) -> None:
        try:
            library = await dom.glue.library("editor")
        except JsException as error:
            self._loading = False
            dom.by_id("code-state").textContent = f"The editor could not start. {error.message}"
            return
        actions = (
            self._edited,
            lambda: self._engine.submit(Request(text=dom.by_id("apply").dataset.command)),
            lambda: dom.by_id("apply").focus(),
        )
        self._view = library.createEditor(dom.by_id("editor"), *map(create_proxy, actions))
        self._refresh()

    def _refresh(self) -> None:
        for role, file in self._files.items():
            button = dom.by_id(OWN_BUTTONS[role])
            button.hidden = not file.code
            if file.code:
                button.textContent, file.seen = file.code["file"], self._text(file.code)
        dom.press("files", "file", self._reading or self._role)
        for name in ("apply", "restore"):
            which = " world" if self._role == "world" else ""
            dom.by_id(name).dataset.command = f"/{name}{which}"
        dom.by_id("copy-act").hidden = self._role == "world"
        self._show_state()
        if self._view:
            code, self._showing = self._code, True
            text = bundled(self._reading) if self._reading else self._text(code)
            self._view.show(self._reading or code["key"], text, bool(self._reading))
            is_comparing = self._comparing and not self._reading
            self._view.compareWith(code["original"] if is_comparing else None)
            self._view.mark(*(NO_MARK if self._reading else self._files[self._role].mark))
            self._showing = False

    def _show_state(self) -> None:
        code = self._code
        state = "Original" if code["source"] == code["original"] else "Edited, and running"
        state = "Not applied yet" if self._text(code) != code["source"] else state
        dom.by_id("code-state").textContent = "To read" if self._reading else state

    def _edited(self, text: str) -> None:
        if not self._showing and not self._reading:
            self._keep(text)
            self._show_state()

    def _keep(self, text: str) -> None:
        file = self._files[self._role]
        self._drafts[self._code["key"]] = file.seen = text
        file.mark = NO_MARK
        self._drafted()

    def _download(self) -> None:
        text = bundled(self._reading) if self._reading else self._text(self._code)
        name = self._reading.rpartition("/")[2] or self._code["file"]
        download(name, text.encode(errors="replace"))

    def _toggle_changes(self) -> None:
        self._comparing, self._reading = not self._comparing, ""
        dom.by_id("show-changes").setAttribute("aria-pressed", str(self._comparing).lower())
        self._refresh()

    def _copy_act(self) -> None:
        self._keep(text := with_act(self._text(self._code)))
        self.choose("agent")
        if self._view:
            self._view.goTo(text[: text.find("def act(")].count("\n") + 1)
            self._view.focus()


def with_act(source: str) -> str:
    """The source with the base agent's `act` above its `learn`, indented to match."""
    act = re.search(r"(?ms)^    def act\(.*?\n\n", bundled("agents/base.py"))
    assert act
    if re.search(r"(?m)^\s+def act\(", source):
        return source
    learns = list(re.finditer(r"(?m)^(?:[ \t]+@.*\n)*([ \t]+)def learn\(", source))
    if not learns:
        return f"{source.rstrip()}\n\n{act[0].rstrip()}\n"
    place, indent = learns[-1].start(), learns[-1][1]
    return (
        source[:place]
        + re.sub(r"(?m)^(?: {4})+", lambda m: indent * (len(m[0]) // 4), act[0])
        + source[place:]
    )
