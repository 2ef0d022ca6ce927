"""A lesson's text with the student's own numbers in it, for the card and for the terminal.

A text is parsed first and filled afterwards, so a fact's value is never read as markup.
"""

import json
import re
import textwrap
from collections.abc import Sequence
from functools import cache, lru_cache

from qlab.course.glossary import look_up
from qlab.course.goals import NUMBER_FACTS, WORD_FACTS, Facts, check_fact
from qlab.text.bundled import bundled
from qlab.text.numbers import short
from qlab.wire.prose import Kind, Node, commands_of, nodes_in, words_of

PARSED_BY_THE_BUILD = "course/parsed.json"
PLACEHOLDER = re.compile(r"\{(\w+)\}")
# Braces that are an argument in LaTeX match the first branch, which has no group.
IN_MATHS = re.compile(r"(?:(?:\\[a-zA-Z]+\*?|[_^]\s*|(?<=[}\]]))\{\w+\})|\{(\w+)\}")
MATHS = ("maths", "maths_block")
LATEX_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "#$%&_{}"}
    | {"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"}
)


def paragraphs(text: str, facts: Facts | None = None) -> list[Node]:
    """What the card shows. With no facts, their names stay in braces."""
    return [_filled(node, facts) for node in _parsed(text)]


def paragraph(literal: str, bold: bool = False) -> Node:
    """Nothing in it is read as markup."""
    return Node(
        kind="paragraph", inside=[Node(kind="strong", inside=[literal]) if bold else literal]
    )


def plain(text: str, facts: Facts | None = None) -> str:
    return as_text(paragraphs(text, facts))


def as_text(blocks: Sequence[str | Node]) -> str:
    """What the terminal prints for a card's paragraphs."""
    return "\n".join(_as_text(block).strip("\n") for block in blocks)


def facts_in(text: str) -> list[str]:
    """The names that filling the text asks for, each once. They may include unknown ones."""
    names: list[str] = []

    def note(name: str) -> str:
        names.append(name)
        return ""

    paragraphs(text, note)
    return list(dict.fromkeys(names))


def commands_in(text: str) -> list[str]:
    """The commands that a step's text offers to click."""
    return commands_of(_parsed(text))


def check_facts(text: str) -> None:
    for name in facts_in(text):
        check_fact(name)


def check_terms(text: str) -> None:
    for node in nodes_in(_parsed(text)):
        if node["kind"] == "term":
            look_up(node["value"])


@lru_cache(maxsize=512)
def _parsed(text: str) -> list[Node]:
    if text in _built_in():
        return _built_in()[text]
    from qlab.course.markdown import parse

    return parse(text)


@cache
def _built_in() -> dict[str, list[Node]]:
    """The lab's own texts, which the build has parsed so that they wait for no library."""
    try:
        found: dict[str, list[Node]] = json.loads(bundled(PARSED_BY_THE_BUILD))
    except OSError:  # a checkout that has not been built
        return {}
    return found


def _filled(node: Node, facts: Facts | None) -> Node:
    kind, filled = node["kind"], node.copy()
    filled["inside"] = [
        _with_facts(part, kind, facts) if isinstance(part, str) else _filled(part, facts)
        for part in node["inside"]
    ]
    if kind in MATHS:
        filled["value"] = _with_facts(words_of(node), kind, facts, as_latex=True)
    return filled


def _with_facts(text: str, kind: Kind, facts: Facts | None, as_latex: bool = False) -> str:
    """Code and maths have braces of their own, so there only a real fact's name is filled."""
    if not facts or kind == "code_block":
        return text

    def shown(found: re.Match[str]) -> str:
        if kind in ("code", *MATHS) and found[1] not in NUMBER_FACTS + WORD_FACTS:
            return found[0]
        value = facts(found[1])
        if isinstance(value, str):
            return rf"\text{{{value.translate(LATEX_ESCAPES)}}}" if as_latex else value
        return _latex_number(short(value)) if as_latex else short(value)

    return (IN_MATHS if kind in MATHS else PLACEHOLDER).sub(shown, text)


def _latex_number(number: str) -> str:
    digits, _, power = number.partition("e")
    return rf"{{{digits} \times 10^{{{int(power)}}}}}" if power else f"{{{digits}}}"


def _as_text(part: str | Node) -> str:
    if isinstance(part, str):
        return part
    kind, inside = part["kind"], part["inside"]
    if kind in ("bullets", "numbers"):
        items = enumerate(inside, int(part.get("value", 1)))
        return "\n".join(_item("- " if kind == "bullets" else f"{n}. ", item) for n, item in items)
    if kind == "item":
        return as_text(inside)
    text = "".join(map(_as_text, inside))
    match kind:
        case "code_block":
            return textwrap.indent(text, "    ")
        case "maths":
            return f"${' '.join(text.split())}$"
        case "maths_block":
            return f"$${text}$$"
        case "link" if part["value"] not in (text, f"mailto:{text}"):
            return f"{text} ({part['value']})"
    return text


def _item(marker: str, item: str | Node) -> str:
    return marker + textwrap.indent(_as_text(item), " " * len(marker))[len(marker) :]
