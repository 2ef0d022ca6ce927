"""Finds a state or an action by its name, as a person types it."""

import re
from collections.abc import Callable, Sequence


def position_of(typed: str, names: Sequence[str]) -> int | None:
    """`13 2 true` finds `(13, 2, True)`, unless it fits several names. `#3` is the third name."""
    forms: tuple[Callable[[str], object], ...] = str, visible, str.casefold, _words, _values
    for form in forms:
        wanted = form(typed)
        found = [position for position, name in enumerate(names) if form(name) == wanted]
        if len(found) == 1:
            return found[0]
    number = re.fullmatch(r"#([1-9]\d{0,6})", typed, re.ASCII)
    return int(number[1]) - 1 if number and int(number[1]) <= len(names) else None


def to_type(names: Sequence[str], position: int) -> str:
    """The name itself, if a command can carry it as it is."""
    name = names[position]
    is_plain = name.isprintable() and re.fullmatch(r"(?![=:#])\S{1,40}( \S{1,40}){0,8}", name)
    return name if is_plain else f"#{position + 1}"


def visible(name: str) -> str:
    return re.sub(r"\s", "_", name) or '""'


def _values(name: str) -> list[str]:
    """Without the names of classes and fields, as in `Weather.SUN` and `State(x=1)`."""
    return _words(re.sub(r"\b[^\W\d]\w*[.=(]", " ", name))


def _words(name: str) -> list[str]:
    return re.findall(r"""[^\s,;'"()\[\]]+""", name.casefold().replace("−", "-"))
