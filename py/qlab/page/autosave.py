"""Saves the lab and the editor's drafts in the browser as the user goes.

Each tab writes to a slot of its own. A reload keeps its slot; any other visit carries on in a copy
of the latest, so no tab can overwrite another's work.
"""

import json
import time
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TypedDict

from pyodide.ffi import JsException
from pyscript import window

from qlab.errors import LabError
from qlab.messages import Checkpoint
from qlab.page.dom import glue, js, start
from qlab.shapes import checked

SPARE_COPIES = 10  # of slots that a later visit has carried on from; no other slot is ever pruned
COPY = "copy of "


class Slot(TypedDict):
    id: str
    saved: float
    label: str
    parent: str  # the version of the slot that this one carries on
    visiting: bool  # someone else's link, not yet worked on
    current: list[str]
    drafts: dict[str, str]


class Autosave:
    def __init__(self, report: Callable[[bool], None]) -> None:
        self.slot = _new_slot()
        self._report = report
        self._pieces: dict[str, str] = {}
        self._stored: set[str] = set()
        self._erased = False
        self.opening_link = False

    async def load(self) -> Checkpoint | None:
        remembered = ""
        with suppress(JsException):
            remembered = glue.storage.recall()
        try:
            slots = await self.slots()
            entries = window.performance.getEntriesByType("navigation")
            reloaded = bool(entries.length) and entries[0].type == "reload"
            own = [
                s
                for s in slots
                if s["id"] == remembered.removeprefix(COPY) and (reloaded or not s["visiting"])
            ]
            found = own or [slot for slot in slots if not slot["visiting"]] or slots
            if not found:
                return None
            source = found[0]
            self._pieces = dict((await glue.storage.pieces(source["id"])).to_py())
        except JsException:
            return None
        if reloaded and source["id"] == remembered:
            self.slot, self._stored = source, set(self._pieces)
        else:
            self.slot = source | {"id": self.slot["id"], "parent": _version(source)}
        start(_prune(slots, keep=source["id"]))
        return Checkpoint(put=dict(self._pieces), drop=[], current=source["current"], undo=[])

    async def slots(self) -> list[Slot]:
        """Newest first."""
        found = []
        for text in await glue.storage.labs():
            with suppress(ValueError, TypeError, LabError):
                found.append(checked(json.loads(text), Slot, "A saved lab"))
        return sorted(found, key=lambda slot: -slot["saved"])

    def save(self, checkpoint: Checkpoint, label: str) -> None:
        current = checkpoint["current"]
        if current != self.slot["current"]:
            self.slot["visiting"], self.opening_link = self.opening_link, False
        elif self._stored == set(current):
            self._report(True)
            return
        self._pieces = {key: checkpoint["put"][key] for key in current}
        self.slot["current"], self.slot["label"] = current, label
        self.write()

    def drafted(self) -> None:
        self.slot["visiting"] = False
        self.write()

    def write(self) -> None:
        if self._erased or not self._pieces:
            return
        self.slot["saved"] = time.time()
        put = [
            [key, text.encode()] for key, text in self._pieces.items() if key not in self._stored
        ]
        drop = list(self._stored - self._pieces.keys())
        self._stored = set(self._pieces)
        with suppress(JsException):
            glue.storage.remember(self.slot["id"])
        saving = glue.storage.save(self.slot["id"], json.dumps(self.slot), js(put), js(drop))
        start(self._confirm(saving, len(self._stored), retry=len(put) < len(self._stored)))

    def set_aside(self, for_link: bool = False) -> None:
        """Leaves the work so far in its slot for good, and carries on in a new one."""
        self.slot = self.slot | {"id": _new_slot()["id"], "parent": ""}
        self._stored, self.opening_link = set(), for_link

    def switch_to(self, slot: str) -> None:
        glue.storage.remember(COPY + slot)
        window.location.reload()

    async def erase(self) -> None:
        self._erased = True
        with suppress(JsException):
            await glue.storage.clear()
        window.location.reload()

    async def _confirm(self, saving: Awaitable[int], pieces: int, retry: bool) -> None:
        try:
            stored = await saving
        except JsException:
            self._stored = set()
            self._report(False)
            return
        if stored < pieces and retry:  # another tab has erased or pruned this slot
            self._stored = set()
            self.write()
        else:
            self._report(True)


def _new_slot() -> Slot:
    name = f"{time.time_ns():x}-{window.Math.random():.9f}"
    return Slot(id=name, saved=0, label="", parent="", visiting=False, current=[], drafts={})


def _version(slot: Slot) -> str:
    return f"{slot['id']}@{slot['saved']}"


async def _prune(slots: list[Slot], keep: str) -> None:
    parents = {slot["parent"] for slot in slots}
    copies = [slot["id"] for slot in slots if _version(slot) in parents and slot["id"] != keep]
    with suppress(JsException):
        for name in copies[SPARE_COPIES:]:
            await glue.storage.remove(name)
