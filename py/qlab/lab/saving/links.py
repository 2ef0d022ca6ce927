"""A snapshot squeezed into the fragment of a link."""

import json
import re
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from typing import Any

from qlab.errors import LabError
from qlab.lab.saving import snapshot
from qlab.lab.state import State
from qlab.messages import LINK_MARK

MAX_LINK = 8000
MAX_UNPACKED = 2_000_000


def make_link(state: State, address: str) -> tuple[str, str]:
    """The link, and what had to be left out of it."""
    head, _ = snapshot.head_of(state, generators=False)
    lesson = state.course.lesson
    head |= {"record": [], "aside": {}}
    head["course"] |= {
        "reached": {lesson: state.course.step},
        "custom": {name: text for name, text in state.course.custom.items() if name == lesson},
    }
    history = state.run.history
    without_curve = head | {"run": head["run"] | {"forgotten": len(history)}}
    attempts: list[tuple[dict[str, Any], tuple[str, ...], str]] = [
        (head, history.blocks(), ""),
        (without_curve, (), "the curve"),
        (head | {"run": None}, (), "the curve and the table"),
    ]
    for kept, blocks, dropped in attempts:
        text = "\n".join([json.dumps(kept, separators=(",", ":")), *blocks]).encode()
        if len(text) <= MAX_UNPACKED:
            link = address + LINK_MARK + urlsafe_b64encode(zlib.compress(text)).decode().rstrip("=")
            if len(link) <= MAX_LINK:
                return link, dropped
    raise LabError(
        f"The map, code and lesson alone make a link longer than {MAX_LINK:,} characters. "
        "/save writes a file with everything."
    )


def read_link(link: str) -> tuple[snapshot.Snapshot, str]:
    """The snapshot, and the link without its address or the line breaks that mail puts in."""
    code = re.sub(r"\s|%20|%0A|%0D", "", link.partition(LINK_MARK)[2])
    code = re.split(r"[^\w-]", code, maxsplit=1, flags=re.ASCII)[0]
    if len(code) > MAX_LINK:
        raise LabError(
            f"This link is too long: the lab's own have at most {MAX_LINK:,} characters."
        )
    unpacker = zlib.decompressobj()
    try:
        text = unpacker.decompress(urlsafe_b64decode(code + "=="), MAX_UNPACKED + 1).decode()
    except (zlib.error, ValueError):
        text = ""
    if len(text) > MAX_UNPACKED:
        raise LabError(f"This link is too large: it unpacks to over {MAX_UNPACKED // 10**6} MB.")
    if not text or not unpacker.eof:
        raise LabError("This link is cut off or damaged. Ask for it again, or for a saved file.")
    return tuple(text.split("\n")), LINK_MARK + code
