"""The record of finished episodes."""

import math
import struct
from array import array
from typing import Any

from qlab.wire.packing import packed, unpacked

BLOCK = 2000  # episodes packed together; a full block never changes, so snapshots share it
KEPT = 500_000  # older episodes are forgotten, so that memory stops growing
TIME_OUT = "-"
NEW_POLICY, SAME_POLICY = "+", "="  # how a sweep can end


class History:
    """A list grows far faster than an array, so new episodes wait in one until they are read."""

    def __init__(self, forgotten: int = 0, blocks: tuple[str, ...] = ()) -> None:
        self.forgotten = forgotten
        self._stored: tuple[array[Any], ...] = array("I"), array("d"), array("d"), array("B")
        self._waiting: list[Any] = []  # four items for each episode
        self.errors = array("d")  # against the exact values; empty if the agent is a learner
        columns: tuple[array[Any], ...] = *self._stored, self.errors
        for block in blocks:
            for column, text in zip(columns, block.split(" "), strict=False):
                column.extend(unpacked(text, column.typecode))
        self.played = forgotten + len(self.lengths)  # the forgotten episodes included
        self.new_estimate = math.nan  # of the latest episode that was added
        self._full = list(blocks[: self.kept // BLOCK])
        self._block_end = forgotten + (len(self._full) + 1) * BLOCK
        if len(set(map(len, self._columns))) > 1 or len(blocks) != math.ceil(self.kept / BLOCK):
            raise ValueError("the episodes' records do not line up")

    def __len__(self) -> int:
        return self.played

    @property
    def kept(self) -> int:
        return self.played - self.forgotten

    @property
    def lengths(self) -> "array[int]":
        return self._store()[0]

    @property
    def returns(self) -> "array[float]":
        return self._store()[1]

    @property
    def estimates(self) -> "array[float]":
        """The agent's value of the start, after each episode."""
        return self._store()[2]

    @property
    def endings(self) -> "array[int]":
        """The code of the letter that ended each episode, or of TIME_OUT."""
        return self._store()[3]

    def add(self, length: int, total: float, estimate: float, ending: str) -> int:
        """Returns the episode's number."""
        waiting = self._waiting
        self.new_estimate = estimate = float(estimate)
        waiting.append(length)
        waiting.append(total)
        waiting.append(estimate)
        waiting.append(ending)
        self.played = number = self.played + 1
        if number == self._block_end:
            self._end_block()
        return number

    def _end_block(self) -> None:
        columns = self._columns
        self._block_end += BLOCK
        if self.kept == KEPT + BLOCK:
            for column in columns:
                del column[:BLOCK]
            del self._full[:1]
            self.forgotten += BLOCK

    def _store(self) -> "tuple[array[Any], ...]":
        if waiting := self._waiting:
            *numbers, endings = self._stored
            for place, column in enumerate(numbers):
                column.frombytes(as_bytes(waiting[place::4], column.typecode))
            endings.frombytes("".join(waiting[3::4]).encode("latin-1"))
            waiting.clear()
        return self._stored

    def count(self, letters: str, start: int = 0, stop: int | None = None) -> int:
        """How many of a slice of the kept episodes ended on one of these letters."""
        return sum(map(self.endings[start:stop].tobytes().count, letters.encode()))

    def blocks(self) -> tuple[str, ...]:
        starts = range(len(self._full) * BLOCK, self.kept, BLOCK)
        blocks = self._full + [
            " ".join(packed(c[start : start + BLOCK], c.typecode) for c in self._columns)
            for start in starts
        ]
        self._full = blocks[: self.kept // BLOCK]
        return tuple(blocks)

    @property
    def _columns(self) -> "tuple[array[Any], ...]":
        return (*self._store(), self.errors) if self.errors else self._store()


def as_bytes(numbers: list[float], code: str = "d") -> bytes:
    """Those of an array with that type code, which would take several times as long to fill."""
    return struct.pack(f"{len(numbers)}{code}", *numbers)
