"""The arrows in a grid's cells: best moves, the chance of each move, and traces."""

import math
from collections.abc import Iterator
from functools import lru_cache

from qlab.drawing.grid.scenery import Layout
from qlab.drawing.palette import Theme
from qlab.drawing.pen import Pen, Text, fill_each
from qlab.drawing.shapes import arrow, cross
from qlab.text.directions import OFFSETS
from qlab.wire.packing import decoded
from qlab.wire.pictures import FULL, Picture

ROOM_FOR_NUMBERS = {4: 3.1, 8: 4.4}  # ems: the least cell that holds one for each move
LONG = FULL / 2  # a likelier move's arrow reaches the place of its number


class Arrows:
    def __init__(
        self, pen: Pen, layout: Layout, floor: list[int], moves: int, theme: Theme
    ) -> None:
        self.pen, self.layout, self.theme = pen, layout, theme
        self._floor, self._moves = floor, moves

    def draw(self, picture: Picture, beside_labels: bool) -> None:
        best, sizes = decoded(picture["arrows"]), decoded(picture["sizes"])
        if picture["view"] == "traces":
            self._draw_traces(sizes, beside_labels)
        elif sizes and self.layout.has_text and not beside_labels:
            self._draw_chances(best, sizes, picture["labels"])
        elif best:
            self._draw_best(best, decoded(picture["wrong"]), sizes, beside_labels)

    def _draw_best(self, best: bytes, marks: bytes, sizes: bytes, beside_labels: bool) -> None:
        layout, theme, count, every = self.layout, self.theme, self._moves, 2**self._moves - 1
        shapes = _best_shapes(layout.size, count, beside_labels, layout.has_text)
        sure, pale, wrong, crosses = [], [], [], []
        r, marks = layout.size * 0.075, marks or bytes(len(best))
        for s in self._floor:
            start, moves, marked = layout.starts[s], best[s], marks[s]
            if moves == every:  # no move is preferred, so none is wrong
                pale.append(start + shapes[every])
            elif sizes and FULL not in sizes[count * s : count * (s + 1)]:
                pale.append(start + shapes[moves])
            else:
                sure.append(start + shapes[moves & ~marked])
                if marked:
                    (x, y), corner = layout.centres[s], layout.size * 0.31
                    wrong.append(start + shapes[marked])
                    spot = (x + corner, y + corner) if count == 4 else (x + corner, y - corner / 2)
                    crosses.append(cross(*spot, r if count == 4 else 0.7 * r))
        self.pen.fill("".join(pale), theme.pale if sizes else theme.soft + "88")
        self.pen.fill("".join(sure), theme.ink)
        if layout.has_text:
            self.pen.stroke("".join(wrong + crosses), theme.card, r * 0.9)
            self.pen.stroke("".join(crosses), theme.bad, r * 0.5)
        self.pen.fill("".join(wrong), theme.bad)

    def _draw_chances(self, best: bytes, sizes: bytes, labels: list[str]) -> None:
        """An arrow's area follows its chance. A move that is certain has the usual arrow."""
        layout, theme, count = self.layout, self.theme, self._moves
        has_numbers = bool(labels) and layout.size >= ROOM_FOR_NUMBERS[count] * layout.em
        reach = layout.size * ({4: 0.35, 8: 0.26}[count] if has_numbers else 0.42)
        certain = _best_shapes(layout.size, count, False, True)
        arrows, texts = [], list[Text]()
        for s, a, size in self._sized(sizes):
            is_likeliest = best[s] >> a & 1 and best[s] != 2**count - 1
            shape = (
                certain[1 << a] if size == FULL and not labels else _chance_shape(a, size, reach)
            )
            arrows.append((theme.ink if is_likeliest else theme.pale, layout.starts[s] + shape))
            if has_numbers:
                way = complex(*OFFSETS[a][::-1])
                z = way * (0.3 + 0.27j if size > LONG and count == 4 else 0.35) * layout.size
                x, y = layout.centres[s]
                texts.append((labels[count * s + a].removeprefix("0"), x + z.real, y + z.imag))
        fill_each(self.pen, arrows)
        self.pen.font(
            max(layout.size * (0.145 if count == 4 else 0.11), 0.62 * layout.em), theme.ink, 500
        )
        self.pen.write(texts, layout.size * 0.25)

    def _draw_traces(self, sizes: bytes, beside_labels: bool) -> None:
        """Each arrow shrinks and fades with its trace."""
        layout, ink = self.layout, self.theme.ink
        arrows = (
            (
                f"{ink}{0x22 + 0x11 * round(13 * math.sqrt(size / FULL)):02x}",
                layout.starts[s] + _trace_shape(a, size, layout.size, beside_labels),
            )
            for s, a, size in self._sized(sizes)
        )
        fill_each(self.pen, arrows)

    def _sized(self, sizes: bytes) -> Iterator[tuple[int, int, int]]:
        """Each cell and move that has an arrow, with its size."""
        count = self._moves
        for s in self._floor if sizes else ():
            if any(own := sizes[count * s : count * (s + 1)]):
                yield from ((s, a, size) for a, size in enumerate(own) if size)


@lru_cache(maxsize=1024)
def _chance_shape(move: int, size: int, reach: float) -> str:
    length = reach * math.sqrt(size / FULL)
    return arrow(move, reach * 0.07, reach * 0.07 + length * 0.97, length * 0.52)


@lru_cache(maxsize=1024)
def _trace_shape(move: int, size: int, cell: int, beside_labels: bool) -> str:
    scale = cell * (0.55 + 0.45 * math.sqrt(size / FULL))
    if not beside_labels:
        return arrow(move, 0, 0.5 * scale, 0.28 * scale)
    tip = 0.53 * cell * math.hypot(*OFFSETS[move])
    return arrow(move, tip - 0.27 * scale, tip, 0.18 * scale)


@lru_cache(maxsize=4)
def _best_shapes(size: int, count: int, beside_labels: bool, large: bool) -> list[str]:
    """For each set of moves, its arrows relative to a cell's centre."""

    def arrows(tail: float, tip: float, head: float, stretch: float = 1) -> list[str]:
        """A diagonal has more room than a straight move."""
        reaches = [size * (1 if a < 4 else stretch) for a in range(count)]
        return [
            arrow(a, r * tip - size * (tip - tail), r * tip, size * head)
            for a, r in enumerate(reaches)
        ]

    alone = arrows(-0.25, 0.27, 0.22 if large else 0.52)
    among = arrows(0.06, 0.34, 0.14 if large else 0.3)
    if count == 8:
        among = arrows(0.13, 0.36, 0.12 if large else 0.2, 1.1)
    if beside_labels:
        # A head alone would not show which way a diagonal points.
        alone = among = arrows(0.32, 0.43, 0.13)[:4] + arrows(0.21, 0.43, 0.11, 1.35)[4:]

    def shape(moves: list[int]) -> str:
        if not large and len(moves) == count:
            return "m-1 -1h2v2h-2z"
        return "".join((among if moves[1:] else alone)[a] for a in moves)

    return [shape([a for a in range(count) if bits >> a & 1]) for bits in range(2**count)]
