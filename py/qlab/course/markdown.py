"""Reads a lesson's Markdown with markdown-it-py. The page loads that library late."""

import re
import textwrap

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline, emphasis
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath.index import math_block_dollar, math_inline_dollar

from qlab.wire.prose import Kind, Node, is_safe_address

MAX_DEPTH = 20  # a list takes two levels
CONTAINERS: dict[str, Kind] = {
    "paragraph": "paragraph",
    "bullet_list": "bullets",
    "list_item": "item",
    "strong": "strong",
    "em": "em",
}
TERM = re.compile(r"\[\[([^\[\]|]+)(?:\|([^\[\]]+))?\]\]")
AFTER_OPENING_STAR = re.compile(r"[\w{\[`$]")
STARTS_AT_MARGIN = re.compile(r"\s|[-+*] |\d+[.)] |```|~~~")
_display_maths = math_block_dollar(allow_labels=False)


def parse(text: str) -> list[Node]:
    """The blocks of a text, with its {facts} still in braces."""
    tokens = PARSER.parse(_dedented(text))
    inline = [child for token in tokens for child in token.children or []]
    if any(token.level >= MAX_DEPTH - 1 for token in tokens + inline):
        return [Node(kind="paragraph", inside=[_spaced(text).strip()])]  # or words would be lost
    return [part for part in _inside(SyntaxTreeNode(tokens)) if not isinstance(part, str)]


def _dedented(text: str) -> str:
    """TOML strings are often indented, except for a first line beside the opening quotes."""
    if STARTS_AT_MARGIN.match(text):
        return textwrap.dedent(text)
    first, _, rest = text.partition("\n")
    return f"{first}\n{textwrap.dedent(rest)}"


def _inside(parent: SyntaxTreeNode, in_link: bool = False) -> list[str | Node]:
    parts: list[str | Node] = []
    for child in parent.children:
        parts += _inside(child) if child.type == "inline" else [_converted(child, in_link)]
    return [part for part in parts if part]


def _converted(found: SyntaxTreeNode, in_link: bool) -> str | Node:
    match found.type:
        case kind if kind in CONTAINERS:
            return Node(kind=CONTAINERS[kind], inside=_inside(found, in_link))
        case "ordered_list":
            first = str(found.attrs.get("start", 1))
            return Node(kind="numbers", inside=_inside(found), value=first)
        case "link":
            return Node(kind="link", inside=_inside(found, True), value=str(found.attrs["href"]))
        case "term":
            return Node(kind="term", inside=[_spaced(found.content)], value=_spaced(found.info))
        case "code_inline":
            code = _spaced(found.content)
            is_command = code.startswith("/") and not in_link
            return Node(kind="command" if is_command else "code", inside=[code])
        case "fence":
            return Node(kind="code_block", inside=[found.content.rstrip("\n")])
        case "math_inline":
            return Node(kind="maths", inside=[found.content])
        case "math_block" | "math_inline_double":
            return Node(kind="maths_block", inside=[found.content.strip()])
        case "softbreak" | "hardbreak":
            return " "
    return _spaced(found.content)


def _spaced(text: str) -> str:
    return re.sub(r"\s+", " ", text)


def _term(state: StateInline, silent: bool) -> bool:
    """[[term]] or [[words|term]]."""
    if not (found := TERM.match(state.src, state.pos, state.posMax)):
        return False
    if not silent:
        token = state.push("term", "", 0)
        token.content, token.info = found[1], found[2] or found[1]
    state.pos = found.end()
    return True


def _stars(state: StateInline, silent: bool) -> bool:
    """Bold and italic. Unlike in Markdown, Q*, 2*3*4 and __init__ stay as they are."""
    start = state.pos
    if state.src[start] != "*" or not emphasis.tokenize(state, silent):
        return False
    before, after = state.src[start - 1 : start], state.src[state.pos : state.pos + 1]
    stars = state.delimiters[start - state.pos :]
    for star in stars:
        star.open = len(stars) > 1 or bool(AFTER_OPENING_STAR.match(after) and not _in_word(before))
        star.close = len(stars) > 1 or not _in_word(after)
    return True


def _in_word(character: str) -> bool:
    return character.isalnum() or character == "_"


def _dollar(state: StateInline, silent: bool) -> bool:
    r"""\$ is a dollar sign. Every other backslash stays in the text."""
    if not state.src.startswith("\\$", state.pos, state.posMax):
        return False
    if not silent:
        state.pending += "$"
    state.pos += 2
    return True


def _maths_block(state: StateBlock, start: int, end: int, silent: bool) -> bool:
    """The plug-in's rule, made able to end a paragraph: a formula's line may start with + or -."""
    line, count = state.line, len(state.tokens)
    is_found = _display_maths(state, start, end, silent)
    if silent:
        state.line = line
        del state.tokens[count:]
    return is_found


class LessonParser(MarkdownIt):
    """It starts with no rules, so HTML, pictures, headings and tables stay text."""

    def __init__(self) -> None:
        super().__init__("zero", {"maxNesting": MAX_DEPTH})
        self.enable(["list", "fence", "newline", "backticks", "emphasis", "link", "autolink"])
        self.block.ruler.before("fence", "maths", _maths_block, {"alt": ["paragraph"]})
        maths = math_inline_dollar(allow_space=False, allow_digits=False, allow_double=True)
        for name, rule in {"term": _term, "dollar": _dollar, "maths": maths}.items():
            self.inline.ruler.before("link", name, rule)
        self.inline.ruler.at("emphasis", _stars)

    def validateLink(self, url: str) -> bool:
        return is_safe_address(url)


PARSER = LessonParser()
