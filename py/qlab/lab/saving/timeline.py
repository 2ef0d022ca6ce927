"""The latest checkpoint of the bench and the shelf, and the benches that undo and redo go to."""

import json
from hashlib import sha1
from typing import NamedTuple

from qlab.lab.saving import format_1, shelving
from qlab.lab.saving.snapshot import Snapshot
from qlab.running.user_file import Role
from qlab.wire.messages import Checkpoint, Patch
from qlab.wire.patching import CHUNK, splices

UNDO_DEPTH = 50
UNDO_SIZE = 32_000_000  # characters in all the entries but the latest


class Entry(NamedTuple):
    label: str  # of the change between this bench and its neighbour nearer the present
    bench: Snapshot
    editor: tuple[Role, str] | None = None  # a file's text in the editor, if the change replaced it
    gesture: str = ""


class Timeline(NamedTuple):
    current: Snapshot
    shelf: Snapshot
    undo: tuple[Entry, ...] = ()
    redo: tuple[Entry, ...] = ()

    def continues(self, gesture: str) -> bool:
        """The latest change was part of this drag or stroke."""
        return bool(gesture and self.undo and self.undo[-1].gesture == gesture)

    def remembering(self, entry: Entry) -> "Timeline":
        """With one more entry to undo, and none to redo."""
        entries = [*self.undo, entry]
        if self.continues(entry.gesture):
            entries[-2:] = [entries[-2]._replace(label=entry.label)]
        counted, size, kept = set(entry.bench), 0, 0
        for older in reversed(entries[-UNDO_DEPTH:]):
            size += sum(map(len, set(older.bench) - counted))
            counted.update(older.bench)
            if size > UNDO_SIZE:
                break
            kept += 1
        return self._replace(undo=tuple(entries[-max(kept, 1) :]), redo=())


class Mirror:
    """Keeps a copy of a timeline outside the worker, sending each piece of text once."""

    def __init__(self) -> None:
        self._keys: dict[str, str] = {}  # text → key, for all that the other side holds
        self._manifests: dict[Entry, str] = {}
        self._sent: Timeline | None = None

    def read(self, checkpoint: Checkpoint) -> Timeline:
        pieces = checkpoint["put"]
        self._keys = {text: key for key, text in pieces.items()}

        def texts(keys: list[str]) -> Snapshot:
            return tuple(pieces[key] for key in keys)

        def entry(manifest: str) -> Entry:
            label, editor, *keys = json.loads(manifest)
            return Entry(label, texts(keys), editor and (editor[0], editor[1]))

        if not checkpoint["shelf"]:  # format 1 had none
            bench, shelf = format_1.from_pieces(texts(checkpoint["current"]))
            return Timeline(bench, shelving.take(shelf))
        undo, redo = (tuple(map(entry, texts(checkpoint[side]))) for side in ("undo", "redo"))
        return Timeline(texts(checkpoint["current"]), texts(checkpoint["shelf"]), undo, redo)

    def is_behind(self, timeline: Timeline) -> bool:
        return self._sent != timeline

    def news(self, timeline: Timeline) -> Checkpoint | None:
        if not self.is_behind(timeline):
            return None
        before, self._sent = self._sent.current if self._sent else (), timeline
        put: dict[str, str] = {}

        def key(text: str) -> str:
            if text not in self._keys:
                data = text.encode(errors="surrogatepass")
                self._keys[text] = sha1(data, usedforsecurity=False).hexdigest()[:20]
                put[self._keys[text]] = text
            return self._keys[text]

        entries = timeline.undo + timeline.redo
        self._manifests = {
            entry: self._manifests.get(entry)
            or json.dumps([entry.label, entry.editor, *map(key, entry.bench)])
            for entry in entries
        }
        live = {*timeline.current, *timeline.shelf, *self._manifests.values()}
        live.update(*(entry.bench for entry in entries))
        current = list(map(key, timeline.current))
        patch = {
            name: Patch(base=key(old), splices=splices(old, put.pop(name)))
            for old, name in zip(before[:2], current, strict=False)  # the head and the run
            if name in put and len(old) > 2 * CHUNK
        }
        return Checkpoint(
            current=current,
            shelf=list(map(key, timeline.shelf)),
            undo=[key(self._manifests[entry]) for entry in timeline.undo],
            redo=[key(self._manifests[entry]) for entry in timeline.redo],
            put=put,
            patch=patch,
            drop=[self._keys.pop(text) for text in self._keys.keys() - live],
        )
