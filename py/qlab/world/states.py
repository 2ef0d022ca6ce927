"""What the lab can tell of states whose kind it does not know: their order and their numbers."""

from collections.abc import Iterator, Sequence, Set
from dataclasses import astuple, is_dataclass
from itertools import islice, zip_longest
from numbers import Real
from typing import Any

MAX_NUMBERS = 64


def order_of(value: Any) -> list[tuple[int, Any]]:
    """A key that sorts any values in the same way in every run: numbers by size, then text."""
    return [(0, part) if isinstance(part, float) else (1, part) for part in _parts(value)]


def numbers_in(states: Sequence[Any]) -> list[tuple[float, ...]]:
    """A part that is not a number counts as 0, 1, 2…, by its place in the alphabet."""
    parts = [[*islice(_parts(state), MAX_NUMBERS)] or [0.0] for state in states]
    columns = []
    for column in zip_longest(*parts, fillvalue=0.0):
        words = sorted({part for part in column if isinstance(part, str)})
        codes = {word: float(number) for number, word in enumerate(words)}
        columns.append([codes[part] if isinstance(part, str) else part for part in column])
    return [*zip(*columns, strict=True)]


def _parts(value: Any) -> Iterator[float | str]:
    is_number = isinstance(value, int | float | Real)
    if is_number and abs(value) < 1e300:
        yield float(value)
    elif isinstance(value, tuple | Set):
        for item in value if isinstance(value, tuple) else sorted(value, key=order_of):
            yield from _parts(item)
    elif is_dataclass(value) and not isinstance(value, type):
        yield from _parts(astuple(value))
    else:
        yield str(value)
