"""Finds what a translator must leave alone in a text: commands, file names, code and formulas."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal

Kind = Literal["prose", "formula", "literal"]
FORMULA = r"^.+(?:\n  = .*)+"  # any line with its working under it
# A line that is indented, is numbered, is an assignment, gives a Q value, or is a row of a map.
LINE = r"^(?: +\S.*|\d+  .*|\S+ [-+*/]?= .*|Q\(.*\): .*|[.#SGXC]{2,}$)"
NAME = r"https?://\S+|(?<![\w-])[\w-]+\.(?:py|json|csv|npy|txt|toml|png|html)\b"
VALUE = r"-?\d+(?:[.,]\d+)*|[A-Z]+\d+|\w+=\S*\w|\w+[-_][\w-]*\w"
MAX_LITERALS = 500  # each one becomes an element


class Literals:
    def __init__(self, usages: Iterable[str]) -> None:
        """A command goes on for as long as its words are values, or are found in `usages`."""
        words = {word for usage in usages for word in re.findall(r"[a-z]\w*", usage)}
        argument = rf"(?:{VALUE}|{'|'.join(sorted(words))})\b"
        command = rf"(?<![^\s(\"])/[a-z]+(?: {argument}| \[.{{1,200}}\])*"
        self._pattern = re.compile(
            rf"(?m)(?P<formula>{FORMULA})|{LINE}(?:\n{LINE})*|{NAME}|{command}"
        )

    def split(self, text: str) -> Iterator[tuple[Kind, str]]:
        """The parts, which join to give the text again."""
        position = 0
        for _, match in zip(range(MAX_LITERALS), self._pattern.finditer(text), strict=False):
            if match.start() > position:
                yield "prose", text[position : match.start()]
            yield "formula" if match["formula"] else "literal", match[0]
            position = match.end()
        if position < len(text):
            yield "prose", text[position:]
