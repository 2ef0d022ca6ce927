"""The simple markup that lessons use. It becomes spans of plain text, never HTML."""

import re

from qlab.wire.messages import Span

MARK = re.compile(
    r"`(?P<code>[^`]+)`|\*\*(?P<strong>[^*]+)\*\*|(?<![\w*])\*(?P<em>\w[^*]*)\*(?!\w)"
    r"|\[\[(?P<term>[^\[\]|]+)(?:\|(?P<target>[^\[\]]+))?\]\]"
)


def paragraphs(text: str) -> list[list[Span]]:
    return [spans(" ".join(part.split())) for part in re.split(r"\n\s*\n", text.strip())]


def spans(text: str) -> list[Span]:
    found, position = [], 0
    for match in MARK.finditer(text):
        found.append(Span(kind="text", text=text[position : match.start()], target=""))
        position = match.end()
        if code := match["code"]:
            found.append(Span(kind="command" if code[0] == "/" else "code", text=code, target=""))
        elif term := match["term"]:
            found.append(Span(kind="term", text=term, target=match["target"] or term))
        elif match["em"]:
            found.append(Span(kind="em", text=match["em"], target=""))
        else:
            found.append(Span(kind="strong", text=match["strong"], target=""))
    found.append(Span(kind="text", text=text[position:], target=""))
    return [span for span in found if span["text"]]


def plain(text: str) -> str:
    return "\n".join("".join(span["text"] for span in part) for part in paragraphs(text))
