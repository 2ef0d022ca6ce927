"""Moves files and links in and out of the page: picking, dropping, pasting and downloading."""

import re
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from pyodide.ffi import create_proxy
from pyscript import window

from qlab.page import dom
from qlab.text.errors import LabError, clipped
from qlab.wire.messages import ANY_LINK, LINK_MARK, Attachment, Frame, Request
from qlab.wire.packing import encoded
from qlab.wire.scripts import script_in

if TYPE_CHECKING:
    from qlab.page.storage.dropped import Found

WRITERS = ("save", "export", "work", "handout", "handin")  # the commands that can download a file
DOWNLOADS = (".json", ".csv", ".npy", ".txt", ".png", ".py", ".toml", ".zip")
MAX_PASTED_COMMANDS, MAX_OPENED = 10_000, 10
NOT_OPENED = (
    f"Nothing was opened. The lab opens up to {MAX_OPENED} files at a time, and no folder. "
    "To mark hand-ins, first open the teacher's copy of the assignment, and then drop them again."
)
RESTORED_DEMO = "This lab has your changes. To start again, open its link in a new tab."


class Intake:
    def __init__(
        self, submit: Callable[[Request], None], complain: Callable[[str], None], frame: Frame
    ) -> None:
        self._submit, self._complain, self._frame = submit, complain, frame
        dom.on(window, "change", self._picked)
        dom.on(window, "dragover", self._dragged)
        window.addEventListener("drop", create_proxy(self._dropped), True)  # ahead of the editor
        dom.on(window, "paste", self._pasted)
        dom.on(window, "hashchange", lambda _: self._open_link())

    def _open_link(self) -> None:
        """Only a demo's link stays in the address: a reload would open it over later work."""
        location = window.location
        if demo := dom.glue.storage.demoLink():
            self._submit(Request(text=f"/open {demo}"))
        elif location.hash.startswith(LINK_MARK):
            self._submit(Request(text=f"/open {location.hash}"))
            window.history.replaceState(None, "", location.href.partition("#")[0])

    def start(self, is_restored: bool, notify: Callable[[str], None]) -> None:
        """A demo that was restored holds the visitor's changes, so its link does not run again."""
        if is_restored and dom.glue.storage.demoLink():
            notify(RESTORED_DEMO)
        else:
            self._open_link()

    def open_text(self, text: str) -> None:
        self._submit(
            Request(
                text="/open pasted text", file=attachment("pasted", text.encode(errors="replace"))
            )
        )

    def _picked(self, event: Any) -> None:
        if (chooser := event.target).matches("input[type=file]"):
            from qlab.page.storage import dropped

            if chosen := dropped.picked(chooser):
                dom.start(self._take(chosen, are_handins=chooser.hasAttribute("data-marks")))
            chooser.value = ""

    def _dragged(self, event: Any) -> None:
        if "Files" in event.dataTransfer.types:
            event.preventDefault()

    def _dropped(self, event: Any) -> None:
        if event.dataTransfer.files.length:
            from qlab.page.storage import dropped

            event.preventDefault()
            event.stopPropagation()
            dom.start(self._take(dropped.dropped(event.dataTransfer), are_handins=False))

    async def _take(self, chosen: "list[Found]", are_handins: bool) -> None:
        """While a teacher's copy is open, several files or a folder are hand-ins."""
        from qlab.page.storage import dropped

        has_folder = any(map(dropped.is_folder, chosen))
        are_handins |= bool(self._frame.get("marks")) and (has_folder or len(chosen) > 1)
        if not are_handins and (has_folder or len(chosen) > MAX_OPENED):
            self._complain(NOT_OPENED)
            return
        try:
            files = await dropped.attachments(chosen)
        except LabError as error:
            self._complain(str(error))
            return
        if are_handins:
            self._submit(Request(text="/mark", files=files))
        else:
            self._open(files)

    def _open(self, files: list[Attachment]) -> None:
        for file in files:
            name = clipped(file["name"], 200)
            if "problem" in file:
                self._complain(f"{name} was not opened. {file['problem']}")
            else:
                self._submit(Request(text=f"/open {name}", file=file))

    def _pasted(self, event: Any) -> None:
        """Several lines are a script if they are commands, and otherwise a map or a lesson."""
        in_box = event.target == dom.by_id("command")
        if not in_box and event.target.closest("input, textarea, #editor"):
            return
        text = event.clipboardData.getData("text")
        lines = [line.strip() for line in text.splitlines() if line.strip(" ")]
        is_quoted_link = ANY_LINK.search(text) and text.lstrip().startswith(">")
        # An empty row of a spreadsheet is only tabs, and it counts as a line.
        is_one_line = len(lines) == 1 and "\t" not in lines[0]
        if not text.strip() or (in_box and is_one_line and not is_quoted_link):
            return
        commands = script_in(text)
        if len(commands) > MAX_PASTED_COMMANDS:
            self._complain(f"A pasted script can have up to {MAX_PASTED_COMMANDS:,} commands.")
        elif commands:
            for line in commands:
                self._submit(Request(text=line))
        elif ANY_LINK.search(text):
            self._submit(Request(text=f"/open {text}"))
        else:
            self.open_text(re.sub(r"^\s*/map *", "", text))
        event.preventDefault()
        if in_box and event.target.value.strip().lower() in ("/map", "/open"):
            event.target.value = ""


def attachment(name: str, data: bytes) -> Attachment:
    return Attachment(name=name, data=encoded(data))


def download(name: str, data: bytes) -> None:
    """Only the lab's own kinds of file, whatever a worker may ask for."""
    if name.lower().endswith(DOWNLOADS):
        link = dom.element("a")
        url = window.URL.createObjectURL(
            window.Blob.new(dom.js([data]), dom.js({"type": "application/octet-stream"}))
        )
        link.href, link.download = url, name
        link.click()
        window.setTimeout(window.URL.revokeObjectURL.bind(window.URL, url), 60_000)
