"""The latest checkpoint and the ones that /undo goes back to."""

import json
from collections import deque
from hashlib import sha1
from typing import NamedTuple

from qlab.lab.saving.snapshot import Snapshot
from qlab.messages import Checkpoint

UNDO_DEPTH = 50


class Entry(NamedTuple):
    label: str
    gesture: str
    before: Snapshot


class Timeline:
    def __init__(self, current: Snapshot) -> None:
        self.current = current
        self.entries: deque[Entry] = deque(maxlen=UNDO_DEPTH)

    def remember(self, label: str, gesture: str) -> None:
        """Makes the current checkpoint the one that /undo returns to."""
        continues = gesture and self.entries and self.entries[-1].gesture == gesture
        before = self.entries.pop().before if continues else self.current
        self.entries.append(Entry(label, gesture, before))


class Courier:
    """Keeps a copy of a timeline alive outside the worker, sending each piece of text once."""

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}  # text → key, for all that the other side holds
        self._manifests: dict[Entry, str] = {}
        self._sent: tuple[Snapshot, list[Entry]] | None = None

    def unpack(self, checkpoint: Checkpoint) -> Timeline:
        pieces = checkpoint["put"]
        timeline = Timeline(tuple(pieces[key] for key in checkpoint["current"]))
        for manifest in checkpoint["undo"]:
            label, *keys = json.loads(pieces[manifest])
            timeline.entries.append(Entry(label, "", tuple(pieces[key] for key in keys)))
        self._keys = {text: key for key, text in pieces.items()}
        return timeline

    def news(self, timeline: Timeline) -> Checkpoint | None:
        entries = list(timeline.entries)
        if self._sent == (timeline.current, entries):
            return None
        self._sent = timeline.current, entries
        put: dict[str, str] = {}

        def key(text: str) -> str:
            if text not in self._keys:
                self._keys[text] = sha1(text.encode(), usedforsecurity=False).hexdigest()[:20]
                put[self._keys[text]] = text
            return self._keys[text]

        self._manifests = {
            entry: self._manifests.get(entry) or json.dumps([entry.label, *map(key, entry.before)])
            for entry in entries
        }
        undo = [key(self._manifests[entry]) for entry in entries]
        current = list(map(key, timeline.current))
        live = set(timeline.current).union(self._manifests.values(), *(e.before for e in entries))
        drop = [self._keys.pop(text) for text in self._keys.keys() - live]
        return Checkpoint(put=put, drop=drop, current=current, undo=undo)
