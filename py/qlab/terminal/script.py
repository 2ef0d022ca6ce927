"""The commands that `qlab run` is given: as arguments, in a file or on standard input."""

import re
import sys
from collections.abc import Iterable, Iterator

from qlab.lab.decoding import text_of, utf_8
from qlab.lab.grammar import SPELLINGS
from qlab.lab.saving.links import is_cut_off
from qlab.text.errors import clipped
from qlab.wire.messages import ANY_LINK, LINK_MARK
from qlab.wire.scripts import is_comment

PART_OF_LINK = re.compile(r"[>\s]*[\w-]+(?:\W*|[>).,].*)", re.ASCII)


def from_arguments(words: list[str]) -> list[str]:
    """`qlab run /episode 20`, without quotes, is one command: a number cannot start another."""
    commands: list[str] = []
    for word in words:
        if commands and word[:1] in {*"0123456789."}:
            commands[-1] += f" {word}"
        else:
            commands.append(_without_quoting(word))
    return commands


def from_lines(lines: Iterable[str]) -> Iterator[str]:
    """Each line is a command, but a #lab= link goes on over the lines that mail broke it into."""
    link = ""
    for line in filter(None, map(str.strip, lines)):
        if link and PART_OF_LINK.fullmatch(line):
            line = f"{link}\n{line}"
        elif link:
            yield link
        link, line = "", _without_quoting(line)
        if is_comment(line):
            continue
        if LINK_MARK in line and is_cut_off(line):
            link = line
        else:
            yield line
    if link:
        yield link


def input_lines() -> Iterator[str]:
    """Lines as they arrive. Other encodings than UTF-8 can only be told from the whole input."""
    seen, count = bytearray(), 0
    while True:
        if sys.stdin.isatty():
            print("qlab> ", end="", file=sys.stderr, flush=True)
        if not (data := sys.stdin.buffer.readline()):
            return
        seen += data
        if utf_8(data) is None and not sys.stdin.isatty():
            whole = text_of("Standard input", bytes(seen) + sys.stdin.buffer.read())
            yield from whole.split("\n")[count:]
            return
        lines = text_of("Standard input", data).removesuffix("\n").split("\n")
        count += len(lines)
        yield from lines


def rewritten_by_shell(text: str) -> str:
    """The error for `C:/Program Files/Git/policy`, which Git Bash makes of `/policy`."""
    if not re.match(r"[A-Za-z]:/", text) or ANY_LINK.search(text.split(" ", 1)[0]):
        return ""
    endings = [text[slash.end() :] for slash in re.finditer("/", text[:500])]
    known = (e for e in endings if re.split("[ =]", e)[0].lower() in SPELLINGS)
    return (
        f'Git Bash changed this command into the path "{clipped(text, 80)}". '
        f'Leave out the first slash: qlab run "{clipped(next(known, endings[-1]), 200)}"'
    )


def _without_quoting(text: str) -> str:
    """Mail puts `>` before a link that it quotes."""
    return text.lstrip("> ") if ANY_LINK.search(text) else text
