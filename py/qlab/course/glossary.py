"""The glossary's entries, found by any of their names."""

import re
import tomllib
from functools import cache
from typing import TypedDict

from qlab.text.bundled import bundled
from qlab.text.errors import LabError, clipped, suggestion


class Term(TypedDict):
    title: str
    names: list[str]  # the first is its key
    text: str


@cache
def terms() -> list[Term]:
    found: list[Term] = tomllib.loads(bundled("course/glossary.toml"))["term"]
    return found


def look_up(word: str) -> Term:
    by_name = {_key(name): term for term in terms() for name in (term["title"], *term["names"])}
    key = _key(word)
    if term := by_name.get(key) or by_name.get(key.removesuffix("s")):
        return term
    hint = suggestion(key, by_name) or " /glossary lists the terms."
    raise LabError(f'The glossary has no "{clipped(word)}".{hint}')


def _key(name: str) -> str:
    return re.sub(r"[\s_,–-]+", " ", name.lower()).strip()
