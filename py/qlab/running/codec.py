"""An agent's attributes as JSON, so that agents need no code for saving.

Numbers, text and None are stored as they are. Anything else is a list that starts with its kind.
Containers are numbered as they are met, so two names for one list are still one list afterwards.
"""

import math
import sys
from collections import Counter, OrderedDict, defaultdict, deque
from itertools import chain
from random import Random
from typing import Any

from qlab.wire.packing import decoded, encoded, packed, unpacked

PLAIN = {int, bool, str, type(None)}
COLUMN_CODES = {float: "d", int: "q", bool: "b"}
MAPPINGS: dict[str, Any] = {k.__name__: k for k in (dict, OrderedDict, Counter, defaultdict)}
FACTORIES: dict[str, Any] = {k.__name__: k for k in (int, float, list, set, dict)}
SEQUENCES: dict[str, Any] = {k.__name__: k for k in (tuple, set, frozenset)}


class UnsupportedError(Exception):
    """A value that the codec cannot hold."""


class TooLargeError(Exception):
    """The attributes are past the limit. Its argument is the name of the largest."""


def encode(attributes: dict[str, Any], limit: float = math.inf) -> tuple[dict[str, Any], list[str]]:
    """The attributes that can be held, and the names of those that cannot.

    `limit` is in bytes: an array's own, one for a character, and eight for any other item.
    """
    encoder, held, left_out, sizes = Encoder(limit), {}, [], Counter[str]()
    for name, value in attributes.items():
        numbered, size = len(encoder.numbers), encoder.size
        try:
            held[name] = encoder.value(value, top=True)
        except (UnsupportedError, RecursionError):
            left_out.append(name)
            encoder.size = size
            while len(encoder.numbers) > numbered:
                encoder.numbers.popitem()
        except TooLargeError:
            break
        finally:
            sizes[name] = encoder.size - size
    if encoder.size > limit:
        raise TooLargeError(sizes.most_common(1)[0][0])
    return held, left_out


def decode(held: dict[str, Any], fresh: dict[str, Any]) -> dict[str, Any]:
    """`fresh` holds a new agent's attributes: a defaultdict takes its function from there."""
    decoder = Decoder()
    attributes = {name: decoder.value(data) for name, data in held.items()}
    for name, value in attributes.items():
        if isinstance(value, defaultdict) and value.default_factory is None:
            value.default_factory = getattr(fresh.get(name), "default_factory", None)
    return attributes


class Encoder:
    def __init__(self, limit: float) -> None:
        self.size, self._limit = 0, limit
        self.numbers: dict[int, int] = {}
        self._alive: list[object] = []  # an id must not be reused while it is numbered

    def value(self, value: Any, top: bool = False) -> Any:
        kind = type(value)
        if kind is float:
            return value if math.isfinite(value) else ["float", repr(value)]
        if kind is str:
            self._count(len(value))
        if kind in PLAIN:
            return value
        if kind in SEQUENCES.values():
            return [kind.__name__, self._items(value if kind is tuple else sorted(value, key=repr))]
        if id(value) in self.numbers:
            return ["same", self.numbers[id(value)]]
        numpy = sys.modules.get("numpy")
        if numpy and isinstance(value, numpy.generic) and value.dtype.kind in "biuf":
            return ["scalar", value.dtype.str, encoded(value.tobytes())]
        self._number([value])
        if kind is list:
            return self._table(value) or ["list", self._items(value)]
        if kind is deque:
            return ["deque", self._items(value), value.maxlen]
        if kind in MAPPINGS.values():
            factory = getattr(value, "default_factory", None)
            name = next((name for name, known in FACTORIES.items() if factory is known), None)
            if factory and not name and not top:
                raise UnsupportedError
            return [kind.__name__, self._items(value), self._items(value.values()), name]
        if kind is Random:
            _, words, spare = value.getstate()
            return ["random", packed(words, "I"), spare]
        if numpy and kind is numpy.ndarray and value.dtype.kind in "biuf":
            self._count(value.nbytes)
            return ["array", value.dtype.str, encoded(value.tobytes()), list(value.shape)]
        if numpy and kind.__name__ == "Generator" and type(value.bit_generator).__name__ == "PCG64":
            return ["generator", value.bit_generator.state]
        raise UnsupportedError

    def _items(self, container: Any) -> Any:
        """Many numbers of one type, or many tuples of one length, are packed by column."""
        self._count(8 * len(container))
        items = list(container)
        kinds = set(map(type, items))
        if len(items) > 8 and len(kinds) == 1:
            [kind] = kinds
            if kind in COLUMN_CODES and (kind is not int or max(map(abs, items)) < 2**63):
                return {COLUMN_CODES[kind]: packed(items, COLUMN_CODES[kind])}
            if kind is tuple and len(set(map(len, items))) == 1 and items[0]:
                return {"columns": [self._items(column) for column in zip(*items, strict=True)]}
        return [self.value(item) for item in items]

    def _table(self, rows: list[Any]) -> Any:
        """The quick way for a Q table: separate rows of floats, all of one length."""
        if set(map(type, rows)) != {list} or len(set(map(len, rows))) != 1:
            return None
        numbers, ids = [*chain.from_iterable(rows)], set(map(id, rows))
        if set(map(type, numbers)) != {float} or len(ids - self.numbers.keys()) < len(rows):
            return None
        self._count(8 * len(numbers))
        self._number(rows)
        return ["table", packed(numbers), len(rows[0])]

    def _count(self, size: int) -> None:
        self.size += size
        if self.size > self._limit:
            raise TooLargeError

    def _number(self, containers: list[Any]) -> None:
        self._alive += containers
        first = len(self.numbers)
        self.numbers.update(zip(map(id, containers), range(first, sys.maxsize), strict=False))


class Decoder:
    """Builds only the kinds named here. Bad data raises ValueError, TypeError or LookupError."""

    def __init__(self) -> None:
        self.containers: list[Any] = []

    def value(self, data: Any) -> Any:
        match data:
            case int() | float() | str() | None:
                return data
            case ["float", str(text)]:
                return float(text)
            case ["same", int(number)]:
                return self.containers[number]
            case [str(kind), items] if kind in SEQUENCES:
                return SEQUENCES[kind](self._items(items))
            case ["list", items] | ["deque", items, _]:
                sequence = self._numbered([] if data[0] == "list" else deque(maxlen=data[2]))
                sequence.extend(self._items(items))
                return sequence
            case ["table", str(text), int(width)]:
                table, numbers = self._numbered([]), unpacked(text).tolist()
                table += [numbers[i : i + width] for i in range(0, len(numbers), width)]
                self.containers += table
                return table
            case [str(kind), keys, values, factory] if kind in MAPPINGS:
                mapping = self._numbered(MAPPINGS[kind]())
                if factory:
                    mapping.default_factory = FACTORIES[factory]
                mapping.update(dict(zip(self._items(keys), self._items(values), strict=True)))
                return mapping
            case ["random", str(words), spare]:
                rng = self._numbered(Random(0))
                rng.setstate((3, tuple(unpacked(words, "I")), spare))
                return rng
            case ["scalar" | "array" | "generator", *_]:
                return self._numpy(data)
        raise ValueError("a value is of no known kind")

    def _numpy(self, data: list[Any]) -> Any:
        import numpy as np

        if data[0] == "generator":
            generator = self._numbered(np.random.default_rng(0))
            generator.bit_generator.state = data[1]
            return generator
        numbers = np.frombuffer(decoded(data[2]), np.dtype(str(data[1])))
        return (
            numbers[0] if data[0] == "scalar" else self._numbered(numbers.reshape(data[3]).copy())
        )

    def _items(self, data: Any) -> list[Any]:
        match data:
            case list():
                return [self.value(item) for item in data]
            case {"columns": columns}:
                return list(zip(*map(self._items, columns), strict=True))
            case {"b": text}:
                return list(map(bool, unpacked(text, "b")))
        [(code, text)] = dict(data).items()
        return unpacked(text, code).tolist()

    def _numbered(self, container: Any) -> Any:
        self.containers.append(container)
        return container
