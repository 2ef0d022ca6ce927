"""A lesson's text as it travels to the page: a tree of plain strings, never HTML."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal, NotRequired, TypedDict

Kind = Literal[
    "paragraph", "bullets", "numbers", "item", "code_block", "maths_block",
    "strong", "em", "code", "command", "term", "link", "maths",
]  # fmt: skip


class Node(TypedDict):
    kind: Kind
    inside: "list[str | Node]"
    # A link's address, a term's name in the glossary, a formula's LaTeX or a list's first number.
    value: NotRequired[str]


def is_safe_address(address: str) -> bool:
    """Whether a link may lead there."""
    return bool(re.fullmatch(r"(?ai)(https?://|mailto:)[!-~]+", address))


def nodes_in(parts: Sequence[str | Node]) -> Iterator[Node]:
    """At every depth, in reading order."""
    waiting = list(reversed(parts))
    while waiting:
        if not isinstance(part := waiting.pop(), str):
            yield part
            waiting += reversed(part["inside"])


def words_of(node: Node) -> str:
    """The text that is directly inside it."""
    return "".join(part for part in node["inside"] if isinstance(part, str))


def commands_of(parts: Sequence[str | Node]) -> list[str]:
    """The commands that the text offers to click."""
    return [words_of(node) for node in nodes_in(parts) if node["kind"] == "command"]
