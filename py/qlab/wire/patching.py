"""A long text as its differences from an earlier one, so that a small change is a small message."""

from typing import TypedDict

CHUNK = 512  # characters that are compared at once
DRIFT = 256  # a chunk is looked for this far from where it should be


class Splice(TypedDict):
    """It adds `text`, passes over `skip` characters of the earlier text, and copies `keep`."""

    text: str
    skip: int
    keep: int


def splices(old: str, new: str) -> list[Splice]:
    """`difflib` finds less to send, but it takes seconds on a large table."""
    found: list[Splice] = []
    read = written = 0  # how much of the old text, and of the new, the splices have covered
    for start in range(0, len(new), CHUNK):
        chunk, at = new[start : start + CHUNK], read + start - written
        if not old.startswith(chunk, at):
            at = old.find(chunk, max(read, at - DRIFT), at + DRIFT + len(chunk))
        if at < 0:
            continue
        if not found or (at, start) != (read, written):
            found.append(Splice(text=new[written:start], skip=at - read, keep=0))
        found[-1]["keep"] += len(chunk)
        read, written = at + len(chunk), start + len(chunk)
    return [*found, Splice(text=new[written:], skip=0, keep=0)]


def patched(old: str, changes: list[Splice]) -> str:
    """It reads the old text only forwards, so forged splices cannot multiply it."""
    parts, read = list[str](), 0
    for splice in changes:
        start = read + max(splice["skip"], 0)
        read = start + max(splice["keep"], 0)
        parts += splice["text"], old[start:read]
    return "".join(parts)
