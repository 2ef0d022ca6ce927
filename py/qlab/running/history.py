"""The record of finished episodes."""

import math
from array import array
from typing import Any

from qlab.wire.packing import packed, unpacked

BLOCK = 2000  # episodes packed together; a full block never changes, so snapshots share it
KEPT = 500_000  # older episodes are forgotten, so that memory stops growing
TIME_OUT = "-"
NEW_POLICY, SAME_POLICY = "+", "="  # how a sweep can end


class History:
    def __init__(self, forgotten: int = 0, blocks: tuple[str, ...] = ()) -> None:
        self.forgotten = forgotten
        self.lengths = array("I")
        self.returns = array("d")
        self.estimates = array("d")  # the agent's value of the start, after each episode
        self.endings = array("B")  # the code of the letter that ended it, or of TIME_OUT
        self.errors = array("d")  # against the exact values; empty if the agent is a learner
        columns = *self._columns, self.errors
        for block in blocks:
            for column, text in zip(columns, block.split(" "), strict=False):
                column.extend(unpacked(text, column.typecode))
        self._full = list(blocks[: len(self.lengths) // BLOCK])
        if len(set(map(len, self._columns))) > 1 or len(blocks) != math.ceil(self.kept / BLOCK):
            raise ValueError("the episodes' records do not line up")

    def __len__(self) -> int:
        """Every episode played, the forgotten ones included."""
        return self.forgotten + len(self.lengths)

    @property
    def kept(self) -> int:
        return len(self.lengths)

    def add(self, length: int, total: float, estimate: float, ending: str) -> int:
        """Returns the episode's number."""
        self.lengths.append(length)
        self.returns.append(total)
        self.estimates.append(estimate)
        self.endings.append(ord(ending))
        if len(self.lengths) == KEPT + BLOCK:
            for column in self._columns:
                del column[:BLOCK]
            del self._full[:1]
            self.forgotten += BLOCK
        return self.forgotten + len(self.lengths)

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
        usual = self.lengths, self.returns, self.estimates, self.endings
        return (*usual, self.errors) if self.errors else usual
