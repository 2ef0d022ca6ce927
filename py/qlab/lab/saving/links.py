"""A saved lab packed into the fragment of a link."""

import re
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode

from qlab.lab.saving import format_1, saved, snapshot
from qlab.lab.saving.saved import LinkNote, Part, Saved
from qlab.lab.saving.snapshot import Snapshot
from qlab.lab.shelf import Shelf
from qlab.text.errors import LabError, listed
from qlab.wire.messages import LINK_MARK

MAX_LINK = 8000
MAX_LESSON_LINK = 100_000  # a handout can leave nothing out, and the longest lesson fits in this
MAX_UNPACKED = 2_000_000


def make_link(
    address: str, bench: Snapshot, shelf: Shelf, note: LinkNote, limit: int = MAX_LINK
) -> str:
    """Adds to the note whatever it has to leave out."""
    if bench[2]:
        note["left_out"].append("comparison")
    bench = snapshot.with_head(snapshot.without_comparison(bench), record=[])
    attempts: list[tuple[Snapshot, list[Part]]] = [
        (bench, []),
        (snapshot.without_curve(bench), ["curve"]),
        (snapshot.untrained(bench), ["table"]),
    ]
    for kept, dropped in attempts:
        note["left_out"] += dropped
        data = saved.write(Saved(kept, shelf, note))
        if len(data) <= MAX_UNPACKED and len(link := address + fragment(data)) <= limit:
            return link
    raise LabError(
        f"The map, code and lesson alone make a link longer than {limit:,} characters. "
        "/save writes a file with everything."
    )


def left_out_of(note: LinkNote) -> str:
    """`the curve and the table`."""
    return listed((f"the {part}" for part in note["left_out"]), "and")


def fragment(data: bytes) -> str:
    return LINK_MARK + urlsafe_b64encode(zlib.compress(data)).decode().rstrip("=")


def read_link(link: str) -> Saved:
    data, is_whole = _unpacked(link)
    if len(data) > MAX_UNPACKED:
        raise LabError(f"This link is too large: it unpacks to over {MAX_UNPACKED // 10**6} MB.")
    if not is_whole and len(_code(link)) > MAX_LESSON_LINK:
        raise LabError(f"This link is too long: the limit is {MAX_LESSON_LINK:,} characters.")
    if not data or not is_whole:
        raise LabError("This link is cut off or damaged. Ask for it again, or for a saved file.")
    text = data.decode(errors="replace")
    return saved.read(text if text.startswith("{\n") else format_1.link_as_document(text))


def is_cut_off(link: str) -> bool:
    return not _unpacked(link)[1]


def _code(link: str) -> str:
    """Ignores the address, and the line breaks and `>` signs that mail puts in."""
    code = re.sub(r"(?i)(?:\s|%20|%0A|%0D)(?:>|%3E)*", "", link.partition(LINK_MARK)[2])
    return re.split(r"[^\w-]", code, maxsplit=1, flags=re.ASCII)[0]


def _unpacked(link: str) -> tuple[bytes, bool]:
    """The data, and whether its end was reached. Words after that end do no harm."""
    code, unpacker = _code(link)[:MAX_LESSON_LINK], zlib.decompressobj()
    if len(code) % 4 == 1:  # base64 cannot end like this
        code = code[:-1]
    try:
        return unpacker.decompress(urlsafe_b64decode(code + "=="), MAX_UNPACKED + 1), unpacker.eof
    except zlib.error:
        return b"", False
