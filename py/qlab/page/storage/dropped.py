"""Reads the files and folders that are dropped or picked."""

from typing import Any, NamedTuple

from pyodide.ffi import JsException
from pyscript import window

from qlab.text.errors import LabError
from qlab.wire.messages import MAX_FILE, Attachment
from qlab.wire.packing import encoded

MAX_FILES = 5000
LIMIT = f"{MAX_FILE // 10**6} MB"
TOO_MANY = f"No file was read, because the limit is {MAX_FILES:,} files and folders at a time."
TOO_LARGE = f"It is too large: the limit is {LIMIT}."
NO_ROOM = f"The files are more than {LIMIT} together. Drop this one again by itself."
EMPTY = "The folder is empty."
UNREADABLE = "The browser could not read it."


class Found(NamedTuple):
    name: str  # with the folders that it is in
    file: Any  # None if the browser could not reach it, and for an empty folder


def picked(chooser: Any) -> list[Found]:
    return [Found(file.webkitRelativePath or file.name, file) for file in chooser.files]


def dropped(transfer: Any) -> list[Found]:
    """A folder's `file` is its entry. The browser gives these only during the drop's event."""
    found = []
    for item in transfer.items:
        if (entry := item.webkitGetAsEntry()) and entry.isDirectory:
            found.append(Found(entry.name, entry))
        elif file := item.getAsFile():
            found.append(Found(file.name, file))
    return found


def is_folder(found: Found) -> bool:
    return bool(getattr(found.file, "isDirectory", False))


async def attachments(chosen: list[Found]) -> list[Attachment]:
    """Every file, in the order of the names. One that was not read has a `problem`.

    The smallest are read first, so that a stray video does not use up the room for hand-ins.
    """
    read, room = [], MAX_FILE
    for name, file in sorted(await _files(chosen), key=lambda f: f.file.size if f.file else 0):
        attachment = Attachment(name=name, data="")
        if not file:
            attachment["problem"] = EMPTY if name.endswith("/") else UNREADABLE
        elif file.size > room:
            attachment["problem"] = TOO_LARGE if file.size > MAX_FILE else NO_ROOM
        else:
            room -= file.size
            try:
                attachment["data"] = encoded((await file.arrayBuffer()).to_bytes())
            except JsException:
                attachment["problem"] = UNREADABLE
        read.append(attachment)
    return sorted(read, key=lambda attachment: attachment["name"])


async def _files(chosen: list[Found]) -> list[Found]:
    everything, files = list(chosen), []
    for found in everything:  # it grows as folders are listed
        if len(everything) > MAX_FILES:
            raise LabError(TOO_MANY)
        try:
            if is_folder(found):
                reader, before = found.file.createReader(), len(everything)
                while entries := list(await _called(reader, "readEntries")):  # some at a time
                    everything += [Found(f"{found.name}/{e.name}", e) for e in entries]
                if len(everything) == before:  # it may be all that a student sent
                    files.append(Found(f"{found.name}/", None))
            elif hasattr(found.file, "isFile"):
                files.append(Found(found.name, await _called(found.file, "file")))
            else:
                files.append(found)
        except JsException:
            files.append(Found(found.name, None))
    return files


def _called(target: Any, method: str) -> Any:
    """A promise for a method that takes one callback for success and one for failure."""
    return window.Promise.new(getattr(target, method).bind(target))
