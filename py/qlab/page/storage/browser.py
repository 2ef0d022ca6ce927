"""The browser's storage, as autosave needs it."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import Any

from pyodide.ffi import JsException
from pyscript import window

from qlab.page.dom import glue, js, start
from qlab.page.storage.autosave import StorageError

IN_A_FRAME = "Saved for now. Inside another site, the browser may erase it: use File, Save."
IN_SAFARI = "Saved for now. Safari erases it after 7 days without a visit: use File, Save."


class BrowserStorage:
    def __init__(self) -> None:
        self.was_reloaded = bool(glue.storage.wasReloaded)
        self.is_demo = bool(glue.storage.demoLink())
        self._has_asked = False

    @property
    def remembered(self) -> str:
        try:
            return str(glue.storage.recall())
        except JsException:
            return ""

    @remembered.setter
    def remembered(self, text: str) -> None:
        with suppress(JsException):
            glue.storage.remember(text)

    async def slots(self) -> list[str]:
        return list(await _answer(glue.storage.labs()))

    async def pieces(self, slot: str) -> dict[str, str]:
        return dict((await _answer(glue.storage.pieces(slot))).to_py())

    def save(
        self,
        slot: str,
        text: str,
        put: dict[str, str],
        drop: list[str],
        done: Callable[[int | None], None],
    ) -> None:
        # As bytes, because Pyodide builds a string one character at a time.
        pieces = [[key, piece.encode(errors="replace")] for key, piece in put.items()]
        saving = glue.storage.save(slot, text, js(pieces), js(drop))

        async def confirm() -> None:
            try:
                count = await saving
            except JsException:
                count = None
            done(count)

        start(confirm())

    def ask_to_keep(self) -> None:
        if not self._has_asked:
            self._has_asked = True
            glue.storage.persist()

    def leave_demo(self) -> None:
        glue.storage.leaveDemo()

    async def remove(self, slot: str) -> None:
        await _answer(glue.storage.remove(slot))

    async def clear(self) -> None:
        await _answer(glue.storage.clear())


def why_it_may_not_last() -> str:
    """What the header says in place of "Saved", where the storage is known not to last."""
    if glue.storage.isInAnotherSite():
        return IN_A_FRAME
    agent = window.navigator.userAgent
    is_safari = "AppleWebKit" in agent and "Chrome/" not in agent and "Chromium/" not in agent
    is_installed = window.matchMedia("(display-mode: standalone)").matches
    return IN_SAFARI if is_safari and not is_installed else ""


async def _answer(request: Awaitable[Any]) -> Any:
    try:
        return await request
    except JsException as error:
        raise StorageError from error
