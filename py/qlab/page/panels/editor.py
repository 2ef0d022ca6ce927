"""The Code tab: drafts, marks and the files to read. CodeMirror loads when it is first opened."""

import re
from collections.abc import Callable
from typing import Any

from pyodide.ffi import JsException, create_proxy

from qlab.page import dom
from qlab.page.storage.transfer import download
from qlab.page.workers.engine import Engine
from qlab.text.bundled import bundled
from qlab.wire.messages import Answer, Code, Request


class Editor:
    def __init__(self, engine: Engine, drafted: Callable[[], None]) -> None:
        self._engine, self._drafts, self._drafted = engine, engine.drafts, drafted
        self._code = Code(name="", source="", original="", text="")
        self._view: Any = None
        self._loading = self._comparing = self._showing = False
        self._reading = ""  # the path of a file that is only for reading
        self._shown = ""  # the agent's text as the user last saw it
        self._mark = (0, "")
        dom.on_click("files", "file", self._read)
        dom.on("copy-act", "click", lambda _: self._copy_act())
        dom.on("show-changes", "click", lambda _: self._toggle_changes())
        dom.on("download-code", "click", lambda _: self._download())

    @property
    def file_name(self) -> str:
        return f"{self._code['name'].replace('-', '_')}.py"

    @property
    def text(self) -> str:
        return self._drafts.get(self._code["name"], self._code["text"])

    @property
    def has_draft(self) -> bool:
        return self.text != self._code["source"]

    def open(self) -> None:
        if not self._loading:
            self._loading = True
            dom.start(self._load())

    def show(self, code: Code) -> None:
        before, text = self._code, self._shown
        self._code = code
        if (code["name"], code["source"], self.text) != (before["name"], before["source"], text):
            self._reading, self._mark = "", (0, "")
        self._refresh()

    def mark(self, answer: Answer, in_draft: bool) -> None:
        """A run's error is in the applied code, whose lines may have moved in the draft."""
        line: int = answer["line"] or 0
        if not line:
            return
        lines, applied = self.text.split("\n"), self._code["source"].split("\n")
        if not in_draft and lines != applied:
            wanted = applied[line - 1] if 0 < line <= len(applied) else None
            same = [number for number, text in enumerate(lines, 1) if text == wanted]
            line = min(same, key=lambda number: abs(number - line), default=0)
        self._mark, self._reading = (line, answer["text"].partition("\n")[0]), ""
        self._refresh()

    async def _load(self) -> None:
        try:
            library = await dom.glue.library("editor")
        except JsException as error:
            self._loading = False
            dom.by_id("code-state").textContent = f"The editor could not start. {error.message}"
            return
        actions = (
            self._edited,
            lambda: self._engine.submit(Request(text="/apply")),
            lambda: dom.by_id("apply").focus(),
        )
        self._view = library.createEditor(dom.by_id("editor"), *map(create_proxy, actions))
        self._refresh()

    def _refresh(self) -> None:
        self._shown = self.text
        dom.by_id("own-file").textContent = self.file_name
        dom.press("files", "file", self._reading)
        self._show_state()
        if self._view:
            self._showing = True
            text = bundled(self._reading) if self._reading else self.text
            self._view.show(self._reading or self._code["name"], text, bool(self._reading))
            self._view.compareWith(
                self._code["original"] if self._comparing and not self._reading else None
            )
            self._view.mark(*((0, "") if self._reading else self._mark))
            self._showing = False

    def _show_state(self) -> None:
        state = (
            "Original" if self._code["source"] == self._code["original"] else "Edited, and running"
        )
        state = "Not applied yet" if self.has_draft else state
        dom.by_id("code-state").textContent = "To read" if self._reading else state

    def _edited(self, text: str) -> None:
        if not self._showing and not self._reading:
            self._mark = (0, "")
            self._keep(text)
            self._show_state()

    def _keep(self, text: str) -> None:
        self._drafts[self._code["name"]] = self._shown = text
        self._drafted()

    def _download(self) -> None:
        text = bundled(self._reading) if self._reading else self.text
        download(self._reading.rpartition("/")[2] or self.file_name, text.encode(errors="replace"))

    def _read(self, path: str) -> None:
        self._reading = path
        self._refresh()

    def _toggle_changes(self) -> None:
        self._comparing, self._reading = not self._comparing, ""
        dom.by_id("show-changes").setAttribute("aria-pressed", str(self._comparing).lower())
        self._refresh()

    def _copy_act(self) -> None:
        self._keep(with_act(self.text))
        self._reading, self._mark = "", (0, "")
        self._refresh()
        if self._view:
            self._view.goTo(self.text[: self.text.find("def act(")].count("\n") + 1)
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
