"""Moves files and links in and out of the page: picking, dropping, pasting and downloading."""

import re
from collections.abc import Callable
from typing import Any

from pyodide.ffi import JsException, create_proxy
from pyscript import window

from qlab.page import dom
from qlab.text.errors import clipped
from qlab.wire.messages import ANY_LINK, LINK_MARK, MAX_FILE, Attachment, Request
from qlab.wire.packing import encoded
from qlab.wire.scripts import script_in

WRITERS = ("save", "export", "work", "handout", "handin")  # the commands that can download a file
DOWNLOADS = (".json", ".csv", ".npy", ".txt", ".png", ".py", ".toml")
MAX_PASTED_COMMANDS = 10_000
RESTORED_DEMO = "This lab has your changes. To start again, open its link in a new tab."


class Intake:
    def __init__(self, submit: Callable[[Request], None], complain: Callable[[str], None]) -> None:
        self._submit, self._complain = submit, complain
        dom.on("picker", "change", self._picked)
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
        dom.start(self._open(list(event.target.files)))
        event.target.value = ""

    def _dragged(self, event: Any) -> None:
        if "Files" in event.dataTransfer.types:
            event.preventDefault()

    def _dropped(self, event: Any) -> None:
        if files := list(event.dataTransfer.files):
            event.preventDefault()
            event.stopPropagation()
            dom.start(self._open(files[:10]))

    async def _open(self, files: list[Any]) -> None:
        for file in files:
            name = clipped(file.name, 200)
            if file.size > MAX_FILE:
                self._complain(f"{name} is too large: the limit is {MAX_FILE // 10**6} MB.")
                continue
            try:
                data = (await file.arrayBuffer()).to_bytes()
            except JsException:
                self._complain(f"{name} could not be read. Is it a folder?")
            else:
                self._submit(Request(text=f"/open {name}", file=attachment(file.name, data)))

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
