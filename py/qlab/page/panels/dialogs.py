"""The File menu and the dialogs."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from pyodide.ffi import JsException
from pyscript import document, window

from qlab.page import dom
from qlab.page.panels.work import EarlierWork
from qlab.page.storage.autosave import Autosave, StorageError
from qlab.page.storage.browser import BrowserStorage
from qlab.page.storage.transfer import Intake
from qlab.wire.messages import Request


class Dialogs:
    def __init__(
        self,
        submit: Callable[[Request], None],
        intake: Intake,
        autosave: Autosave,
        storage: BrowserStorage,
    ) -> None:
        self._autosave, self._storage = autosave, storage
        self._earlier = EarlierWork(autosave, storage)
        dom.on_click(document, "action", self._act)
        dom.on(window, "click", _close_menu)
        dom.on("main", "focusin", _close_menu)
        dom.on_key("file-menu", _escape_menu)
        rows, columns = dom.by_id("size-rows"), dom.by_id("size-columns")
        _on_yes("size", lambda: submit(Request(text=f"/resize {rows.value} {columns.value}")))
        _on_yes("paste", lambda: intake.open_text(dom.by_id("paste-text").value))
        _on_yes("afresh", lambda: dom.start(self._erase()))

    def _act(self, action: str) -> None:
        if action == "pick":
            dom.by_id("picker").click()
            return
        if action == "earlier":
            dom.start(self._earlier.fill())
        elif action == "licences":
            dom.start(_load_licences())
        elif action == "size":
            dom.by_id("size-rows").form.reset()
        if dom.by_id("file-menu").open:  # a dialog gives the focus back, but not into a closed menu
            dom.by_id("file-menu").firstElementChild.focus()
        dom.by_id(f"{action}-dialog").showModal()

    async def _erase(self) -> None:
        self._autosave.stop()
        with suppress(StorageError):
            await self._storage.clear()
        window.location.reload()


async def _load_licences() -> None:
    try:
        dom.by_id("licences-text").textContent = await dom.glue.text("licences")
    except JsException as error:
        dom.by_id("licences-text").textContent = error.message


def _on_yes(name: str, action: Callable[[], object]) -> None:
    dom.on(f"{name}-dialog", "submit", lambda event: event.submitter.value == "yes" and action())


def _close_menu(event: Any) -> None:
    if not event.target.closest("#file-menu summary"):
        dom.by_id("file-menu").open = False


def _escape_menu(event: Any) -> None:
    if event.key == "Escape":
        event.currentTarget.open = False
        event.currentTarget.firstElementChild.focus()
