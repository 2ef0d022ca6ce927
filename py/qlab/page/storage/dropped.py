"""Reads the files and folders that are dropped or picked."""

from asyncio import gather
from contextlib import suppress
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
    file: Any  # the browser's file or entry, if there is one
    problem: str = UNREADABLE  # what to say if it is not read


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
    files, room = [], MAX_FILE
    for found in sorted(await _files(chosen), key=lambda f: f.file.size if f.file else 0):
        size = found.file.size if found.file else 0
        if size > room:
            files.append(Found(found.name, None, TOO_LARGE if size > MAX_FILE else NO_ROOM))
        else:
            files.append(found)
            room -= size
    return await gather(*map(_read, sorted(files, key=lambda found: found.name)))


async def _read(found: Found) -> Attachment:
    if found.file:
        with suppress(JsException):
            data = (await found.file.arrayBuffer()).to_bytes()
            return Attachment(name=found.name, data=encoded(data))
    return Attachment(name=found.name, data="", problem=found.problem)


async def _files(chosen: list[Found]) -> list[Found]:
    """The folders of one depth are listed together, because each answer takes a while."""
    files: list[Found] = []
    while chosen:
        if len(files) + len(chosen) > MAX_FILES:
            raise LabError(TOO_MANY)
        files += [found for found in chosen if not _is_entry(found)]
        listings = await gather(*map(_inside, filter(_is_entry, chosen)))
        chosen = [found for listing in listings for found in listing]
    return files


def _is_entry(found: Found) -> bool:
    return hasattr(found.file, "isFile")


async def _inside(found: Found) -> list[Found]:
    """A folder's entries, or the file of a file's entry."""
    try:
        if not is_folder(found):
            return [Found(found.name, await _called(found.file, "file"))]
        reader, inside = found.file.createReader(), []
        while entries := list(await _called(reader, "readEntries")):  # it gives some at a time
            inside += [Found(f"{found.name}/{entry.name}", entry) for entry in entries]
    except JsException:
        return [Found(found.name, None)]
    return inside or [Found(f"{found.name}/", None, EMPTY)]  # it may be all that a student sent


def _called(target: Any, method: str) -> Any:
    """A promise for a method that takes one callback for success and one for failure."""
    return window.Promise.new(getattr(target, method).bind(target))
