"""Saves the lab, its undo history and the editor's text as the user goes. It knows no browser.

Each tab writes to a slot of its own. A reload keeps its slot. Any other visit starts from the
latest slot, and gets one of its own at its first change. So no tab can overwrite another's work,
a visit that changes nothing stores nothing, and only the user ever deletes a slot. A new visit also
gathers the shelves of the tabs that were open beside the latest one.

A demo is a lab that the link in the address sets up. It starts from none of the visitor's slots.
It is stored only once its shelf differs from the link's, in a slot that no other visit starts from.
"""

import json
import time
from collections.abc import Callable
from contextlib import suppress
from random import getrandbits
from typing import NotRequired, Protocol, TypedDict

from qlab.text.errors import LabError
from qlab.wire.checking import checked
from qlab.wire.messages import Checkpoint, Keys, OtherShelf, Request, split_command

COPY = "copy of "


class Slot(TypedDict):
    id: str
    saved: float
    label: str
    visiting: bool  # someone else's link, not yet worked on
    drafts: dict[str, str]  # typed since the last command
    current: list[str]
    shelf: NotRequired[list[str]]  # format 1 has none of these five
    undo: NotRequired[list[str]]
    redo: NotRequired[list[str]]
    gathered: NotRequired[float]  # it has the files of every slot that was saved until then
    set_aside: NotRequired[list[str]]  # and of these, which were this tab's own since then
    demo: NotRequired[bool]
    parent: NotRequired[str]  # only in format 1


class StorageError(Exception):
    """The storage is blocked or full."""


class Storage(Protocol):
    was_reloaded: bool
    is_demo: bool
    remembered: str  # lasts as long as the tab; each demo has its own

    async def slots(self) -> list[str]: ...
    async def pieces(self, slot: str) -> dict[str, str]: ...
    def save(
        self,
        slot: str,
        text: str,
        put: dict[str, str],
        drop: list[str],
        done: Callable[[int | None], None],
    ) -> None:
        """All or nothing. `done` gets the number of pieces that the slot has, or None."""

    def ask_to_keep(self) -> None: ...
    def leave_demo(self) -> None: ...


class Autosave:
    def __init__(self, storage: Storage, report: Callable[[bool | None], None]) -> None:
        """`report` is told whether the lab is saved, or None for a demo that holds no work."""
        self.slot = Slot(id=_new_id(), saved=0, label="", visiting=False, drafts={}, current=[])
        self.shelves: list[OtherShelf] = []
        self._storage, self._report = storage, report
        self._pieces: dict[str, str] = {}
        self._stored: set[str] = set()  # in this tab's own slot
        self._source = ""  # the slot that holds all this, while the tab has none of its own
        self._is_link_coming = self._is_unsaved = self._has_stopped = False
        self._is_bare_demo = storage.is_demo  # it holds no work of the visitor's
        self._requests = 0
        self._heard = time.time()  # of other tabs' work

    async def load(self) -> Checkpoint | None:
        storage, remembered = self._storage, self._storage.remembered
        if storage.is_demo and not remembered:
            return None
        try:
            slots = await self.slots()
            if not (found := self._sources(slots, remembered.removeprefix(COPY))):
                return None
            source = found[0]
            self._pieces = await storage.pieces(source["id"])
            if not (storage.was_reloaded or storage.is_demo):
                source = await self._gather(source, slots)
        except StorageError:
            return None
        self._is_bare_demo = False
        if storage.was_reloaded:
            self._heard = source["saved"]
        if storage.was_reloaded and source["id"] == remembered:
            self.slot, self._stored = source, set(self._pieces)
        else:
            self.slot, self._source = source | {"id": self.slot["id"]}, source["id"]
            storage.remembered = COPY + source["id"]
        return Checkpoint(put=dict(self._pieces), patch={}, drop=[], **_keys(source))

    async def slots(self) -> list[Slot]:
        """Newest first."""
        found = []
        for text in await self._storage.slots():
            with suppress(ValueError, TypeError, LabError):
                found.append(checked(json.loads(text), Slot, "A saved lab"))
        return sorted(found, key=lambda slot: -slot["saved"])

    def _sources(self, slots: list[Slot], remembered: str) -> list[Slot]:
        """The slots that this visit can start from, best first."""
        earlier = [slot for slot in slots if slot["id"] == remembered]
        if self._storage.is_demo:
            return earlier
        own = [slot for slot in earlier if self._storage.was_reloaded or not slot["visiting"]]
        labs = [slot for slot in slots if not slot.get("demo")]
        return own or [slot for slot in labs if not slot["visiting"]] or labs

    async def _gather(self, source: Slot, slots: list[Slot]) -> Slot:
        """Returns the source as it will be once the worker has taken the shelves in."""
        known = source["id"], *source.get("set_aside", [])
        for slot in slots:
            is_new = slot["saved"] > source.get("gathered", 0) and slot["id"] not in known
            if is_new and "shelf" in slot and not slot["visiting"]:
                self.shelves.append(await self._shelf_of(slot))
        return source | {"gathered": slots[0]["saved"], "set_aside": []}

    async def news(self) -> list[OtherShelf]:
        """The shelves that other tabs have saved since this one last heard of them."""
        with suppress(StorageError):
            known = self.slot["id"], *self.slot.get("set_aside", [])
            slots = [slot for slot in await self.slots() if slot["id"] not in known]
            new = [s for s in slots if s["saved"] > self._heard and not s["visiting"]]
            self._heard = new[0]["saved"] if new else self._heard
            return [await self._shelf_of(slot) for slot in new if "shelf" in slot]
        return []

    async def _shelf_of(self, slot: Slot) -> OtherShelf:
        pieces = await self._storage.pieces(slot["id"])
        texts = [pieces.get(key, "") for key in slot["shelf"]]
        return OtherShelf(texts=texts, drafts=slot["drafts"], saved=slot["saved"])

    async def others(self) -> list[Slot]:
        """The slots that hold something that this tab does not."""
        found = [self.slot]
        for slot in await self.slots():
            if all((_keys(slot), slot["drafts"]) != (_keys(s), s["drafts"]) for s in found):
                found.append(slot)
        return [slot for slot in found[1:] if slot["id"] != self.slot["id"]]

    def save(self, checkpoint: Checkpoint, label: str) -> None:
        """`put` holds every piece."""
        keys = _keys(checkpoint)
        if self._requests > 1 and keys["shelf"] != self.slot.get("shelf"):
            self._is_bare_demo = False  # a demo's first request is its link
        if keys == _keys(self.slot) and not (self._is_unsaved or self._is_bare_demo):
            self._report(True)
            return
        if self._pieces and not self._is_bare_demo:
            self._storage.ask_to_keep()
        self._pieces = dict(checkpoint["put"])
        self.slot.update(keys)  # type: ignore[typeddict-item]
        self.slot["label"] = f"{label} (from a link)" if self._storage.is_demo else label
        self.slot["visiting"] = self._is_link_coming
        self._write()

    def drafted(self) -> None:
        self.slot["visiting"] = self._is_bare_demo = False
        self._storage.ask_to_keep()
        self._write()

    def began(self, request: Request) -> None:
        """The work is set aside before anything that is opened can run."""
        self._requests += 1
        if is_opening := request["name"] == "open" and bool(split_command(request["text"])[1]):
            self.set_aside()
        self._is_link_coming = is_opening and "file" not in request

    def set_aside(self) -> None:
        """Leaves the work so far in its slot permanently, and continues in a new one."""
        if self._stored:
            self._source, self._stored = self.slot["id"], set()
            self.slot["set_aside"] = [*self.slot.get("set_aside", []), self._source]
            self.slot["id"] = _new_id()
            self._storage.remembered = COPY + self._source

    def removed(self, slot: str) -> None:
        """Another tab has deleted a slot. If this tab relies on it, its work is saved again."""
        if slot in (self.slot["id"], self._source):
            self._stored = set()
            self._write()

    def switch_to(self, slot: str) -> None:
        """It takes effect at the next reload, and nothing more is written until then."""
        self._storage.leave_demo()
        self._has_stopped, self._storage.remembered = True, COPY + slot

    def stop(self) -> None:
        self._has_stopped = True

    def _write(self) -> None:
        if self._has_stopped or not self._pieces:
            return
        if self._is_bare_demo:
            self._report(None)
            return
        slot, count = self.slot, len(self._pieces)
        slot["demo"] = self._storage.is_demo
        slot["visiting"] |= slot["demo"]
        put = {key: text for key, text in self._pieces.items() if key not in self._stored}
        drop = list(self._stored - self._pieces.keys())
        slot["saved"], self._storage.remembered = time.time(), slot["id"]
        self._stored, self._source = set(self._pieces), ""

        def done(stored: int | None) -> None:
            self._is_unsaved = stored is None
            if stored is None or stored < count:
                self._stored = set()
            if stored is not None and stored < count and len(put) < count:
                self._write()  # an earlier write failed, or another tab has deleted the slot
            else:
                self._report(stored is not None)

        self._storage.save(slot["id"], json.dumps(slot), put, drop, done)


def _keys(saved: Slot | Checkpoint) -> Keys:
    return Keys(
        current=saved["current"],
        shelf=saved.get("shelf", []),
        undo=saved.get("undo", []),
        redo=saved.get("redo", []),
    )


def _new_id() -> str:
    return f"{time.time_ns():x}-{getrandbits(48):x}"
