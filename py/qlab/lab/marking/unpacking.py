"""Finds the files in a zip or a folder, and in the zips inside those. It writes nothing."""

import io
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import islice
from posixpath import dirname
from typing import NamedTuple

from qlab.lab.marking.names import ending_of
from qlab.text.errors import LabError, clipped
from qlab.wire.messages import MAX_FILE

MAX_UNPACKED = 100_000_000  # bytes in one /mark, with all its zips unpacked
MAX_FILES = 10_000  # and folders, in one /mark
MAX_DEPTH = 3  # a zip, a zip in that, and a zip in that
TOO_LARGE = f"It is too large: the limit is {MAX_UNPACKED // 10**6} MB at a time, unpacked."
TOO_MANY = f"It has too many files: the limit is {MAX_FILES:,} at a time."
DAMAGED = "The zip is damaged or incomplete."
CLUTTER = {"__macosx", ".ds_store", "thumbs.db", "desktop.ini"}  # of macOS and Windows
DOCUMENTS = {"docx", "xlsx", "pptx", "odt", "ods", "odp", "pages", "numbers", "key"}  # also zips
ENTRY_START = b"PK\x01\x02"  # of each line in a zip's list of files
ENCRYPTED = 1  # a bit of that line's flags
LAST_RECORD = b"PK\x05\x06"
DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, ValueError, OverflowError, NotImplementedError)


class Member(NamedTuple):
    """A file that has not been read yet. A folder's name ends with a slash."""

    name: str
    size: int  # `read` gives no more than this
    read: Callable[[], bytes]


class Found(NamedTuple):
    name: str
    data: bytes = b""
    problem: str = ""  # why there is no data


class Unpacker:
    """Only the outermost zip or folder is refused. One inside it is listed with the reason."""

    def __init__(self) -> None:
        self.done = 0.0  # the share of the outermost files
        self._bytes, self._files = MAX_UNPACKED, MAX_FILES

    def file(self, name: str, data: bytes) -> Iterator[Found]:
        """The names in a zip that comes alone do not start with its own."""
        if len(data) > MAX_FILE:
            raise _refusal(name, f"It is too large: the limit is {MAX_FILE // 10**6} MB.")
        if not _is_zip(name, data):
            return iter([Found(_tidy(name), data)])
        try:
            members = self._members(data)
        except LabError as error:
            raise _refusal(name, str(error)) from None
        return self._outermost(name, members, 1)

    def folder(self, name: str, members: Iterable[Member]) -> Iterator[Found]:
        try:
            return self._outermost(name, self._admitted(members), 0)
        except LabError as error:
            raise _refusal(name, str(error)) from None

    def _outermost(self, name: str, members: list[Member], depth: int) -> Iterator[Found]:
        if not members:
            raise _refusal(name, "It has no files in it.")
        for number, member in enumerate(members, 1):
            yield from self._found(member, depth)
            self.done = number / len(members)

    def _found(self, member: Member, depth: int) -> Iterator[Found]:
        name = member.name
        if name.endswith("/"):
            yield Found(name, problem="The folder is empty.")
            return
        try:
            data = member.read()
            if not _is_zip(name, data):
                yield Found(name, data)
                return
            if depth == MAX_DEPTH:
                raise LabError(f"The lab unpacks zips inside zips only {MAX_DEPTH} deep.")
            if not (inner := self._members(data)):
                raise LabError("The zip has no files in it.")
        except LabError as error:
            yield Found(name, problem=str(error))
            return
        for found in inner:
            yield from self._found(found._replace(name=f"{name}/{found.name}"), depth + 1)

    def _members(self, data: bytes) -> list[Member]:
        if data.count(ENTRY_START) > MAX_FILES:  # reading a huge list would itself be slow
            raise LabError(TOO_MANY)
        try:
            archive = zipfile.ZipFile(io.BytesIO(data))
        except DAMAGE:
            raise LabError(DAMAGED) from None
        if len(archive.infolist()) < _stated_count(data):  # zipfile skips the others in silence
            raise LabError(DAMAGED)
        return self._admitted(
            Member(
                _name_of(entry),
                max(entry.file_size, entry.compress_size),
                partial(_read, archive, entry),
            )
            for entry in archive.infolist()
        )

    def _admitted(self, given: Iterable[Member]) -> list[Member]:
        """Counts them against the limits before any is read. Gives the files and empty folders."""
        members = [m._replace(name=_tidy(m.name)) for m in islice(given, self._files + 1)]
        if len(members) > self._files:
            raise LabError(TOO_MANY)
        if (size := sum(member.size for member in members)) > self._bytes:
            raise LabError(TOO_LARGE)
        self._files -= len(members)
        self._bytes -= size
        return _without_clutter(members)


def _without_clutter(members: list[Member]) -> list[Member]:
    """A folder is kept only if nothing else shows that it is there."""
    files = [m for m in members if not (m.name.endswith("/") or _is_clutter(m.name))]
    folders = {f"{dirname(m.name)}/" for m in members if dirname(m.name).strip("/")}
    folders = {name for name in folders if not _is_clutter(name)}
    for name in [*folders, *(member.name for member in files)]:
        folders.difference_update(_folders_above(name))
    return [*files, *(Member(name, 0, bytes) for name in sorted(folders))]


def _is_zip(name: str, data: bytes) -> bool:
    if ending_of(name) == "zip" and b"{" not in data[:8]:  # a hand-in may only be renamed
        return True
    return data.startswith((b"PK\x03\x04", LAST_RECORD)) and ending_of(name) not in DOCUMENTS


def _stated_count(data: bytes) -> int:
    """The number of files that the zip's last record gives. 0xFFFF means that it does not say."""
    end = data.rindex(LAST_RECORD)
    return int.from_bytes(data[end + 10 : end + 12], "little") % 0xFFFF


def _read(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    """It stops at the size that the zip states, so a false size cannot get past the limit."""
    if entry.flag_bits & ENCRYPTED:
        raise LabError("It is locked with a password. Unpack it yourself, and mark what it holds.")
    # Python cannot stop the other methods at a size.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise LabError("It is packed in an unusual way. Unpack it yourself, and mark it.")
    try:
        with archive.open(entry) as file:
            return file.read(entry.file_size)
    except DAMAGE:
        raise LabError("Its data in the zip is damaged.") from None


def _name_of(entry: zipfile.ZipInfo) -> str:
    """Many programs write names in UTF-8 and do not say so."""
    with suppress(UnicodeError):
        return entry.filename.encode("cp437").decode()
    return entry.filename


def _tidy(name: str) -> str:
    name = unicodedata.normalize("NFC", name[-300:]).replace("\\", "/")
    return clipped(name.removeprefix("./"), 300)


def _is_clutter(name: str) -> bool:
    parts = name.lower().split("/")
    return not name or bool(CLUTTER.intersection(parts)) or parts[-1].startswith("._")


def _folders_above(name: str) -> Iterator[str]:
    name = name.strip("/")
    while name := dirname(name):
        yield f"{name}/"


def _refusal(name: str, reason: str) -> LabError:
    return LabError(f"{clipped(name, 80)} is not marked. {reason}")
