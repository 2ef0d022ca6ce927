"""Draws a view of the table on the grid: shades, numbers, arrows, the path and the legend."""

from functools import lru_cache

from pyscript import window

from qlab.page.canvas.palette import Theme
from qlab.page.canvas.pen import Pen, arrow, box, circle, cross, line, turned
from qlab.page.canvas.scenery import Layout, draw_scenery
from qlab.page.dom import js
from qlab.text.cells import OFFSETS
from qlab.wire.packing import decoded
from qlab.wire.pictures import HIDDEN, ZERO, Board, Picture


class GridDrawing:
    """A grid at one size. Its scenery is drawn once, and reused under every picture."""

    def __init__(self, pen: Pen, layout: Layout, board: Board, theme: Theme) -> None:
        self.pen, self.layout, self.board, self.theme = pen, layout, board, theme
        blocked = {"#"} | {
            c for c, special in board["specials"].items() if special["kind"] != "pay"
        }
        self._floor = [s for s, letter in enumerate(layout.cells) if letter not in blocked]
        self._scenery, self._pixels = Pen(None, layout.width, layout.height), Pen()
        draw_scenery(self._scenery, layout, board, theme)

    def draw(self, picture: Picture, agent: int | None) -> None:
        """The number in the agent's cell makes room for it."""
        pen, layout = self.pen, self.layout
        shades, view = decoded(picture["shades"]), picture["view"]
        pen.clear(self.theme.card)
        if view == "q":
            self._draw_quarters(shades)
        else:
            self._stretch(shades, 1)
        pen.context.drawImage(self._scenery.canvas, 0, 0)
        if view == "hidden":
            hidden = (layout.tile(s) for s, shade in enumerate(shades) if shade == HIDDEN)
            pen.fill(fog := "".join(hidden), self.theme.fog)
            pen.stroke(fog, self.theme.fog, 1)
        if view == "q":
            self._write_quarters(picture)
        else:
            has_labels = layout.has_text and bool(picture["labels"])
            if has_labels:
                self._write_labels(picture, shades, agent)
            self._draw_arrows(decoded(picture["arrows"]), beside_labels=has_labels)
        self.draw_path(picture["path"], picture["outcome"], self.theme.accent)
        if not layout.bare:
            self._draw_legend(picture)

    def draw_plain(self) -> None:
        self.pen.clear()
        self._stretch(bytes([ZERO]) * len(self.layout.cells), 1)
        self.pen.context.drawImage(self._scenery.canvas, 0, 0)

    def draw_path(self, path: list[int], outcome: str, colour: str) -> None:
        if not path:
            return
        pen, size = self.pen, self.layout.size
        points, width = [self.layout.centres[s] for s in path], max(1.5, size * 0.085)
        x, y = points[-1]
        if outcome in ("goal", "trap"):  # stops at the edge, so the cell's sign stays clear
            before = points[-2]
            share = 0.5 * size / max(abs(x - before[0]), abs(y - before[1]), 1)
            points[-1] = x + (before[0] - x) * share, y + (before[1] - y) * share
        pen.stroke(line(points), self.theme.card, width * 1.7)
        pen.stroke(line(points), colour, width)
        pen.fill("".join(circle(*point, width * 1.05) for point in points), colour)
        if outcome in ("loop", "unknown") and self.layout.has_text:
            x, y = x + size * 0.26, y - size * 0.26
            pen.fill(circle(x, y, size * 0.17), self.theme.ink)
            pen.font(size * 0.24, self.theme.card, 700)
            pen.write([("?" if outcome == "unknown" else "↺", x, y)])

    def _stretch(self, shades: bytes | bytearray, detail: int) -> None:
        """One pixel a shade, scaled up: the same few calls whatever the size of the grid."""
        layout, rgba = self.layout, bytearray(b"\xff" * (4 * len(shades)))
        for offset, channel in enumerate(self.theme.channels):
            rgba[offset::4] = shades.translate(channel)
        width = layout.columns * detail
        self._pixels.resize(width, layout.rows * detail)
        image = window.ImageData.new(window.Uint8ClampedArray.new(js(rgba)), width)
        self._pixels.context.putImageData(image, 0, 0)
        self.pen.context.imageSmoothingEnabled = False
        self.pen.context.drawImage(
            self._pixels.canvas, layout.x, layout.y, layout.across, layout.down
        )

    def _draw_quarters(self, shades: bytes) -> None:
        layout = self.layout
        if not layout.has_text:  # too small for triangles: a cross of four pixels a cell
            width, pixels = 3 * layout.columns, bytearray([ZERO]) * (9 * len(layout.cells))
            for row in range(layout.rows):
                values = shades[4 * row * layout.columns : 4 * (row + 1) * layout.columns]
                for a, (down, right) in enumerate(OFFSETS):
                    first = (3 * row + 1 + down) * width
                    pixels[first + 1 + right : first + width : 3] = values[a::4]
            self._stretch(pixels, 3)
            return
        half = (layout.size - layout.gap) / 2
        wedges = [turned([(0, 0), (half, half), (half, -half)], a) for a in range(4)]
        by_shade: dict[int, list[str]] = {}
        for s in self._floor:
            for a in range(4):
                by_shade.setdefault(shades[4 * s + a], []).append(layout.starts[s] + wedges[a])
        for shade, paths in by_shade.items():
            self.pen.fill("".join(paths), self.theme.shade(shade))
        self.pen.stroke(
            "".join(cross(*layout.centres[s], half) for s in self._floor), self.theme.card, 1
        )

    def _write_quarters(self, picture: Picture) -> None:
        layout, labels, best = self.layout, picture["labels"], decoded(picture["arrows"])
        if not labels or layout.size < 3.1 * layout.em:
            return
        texts: dict[bool, list[tuple[str, float, float]]] = {False: [], True: []}
        for s in self._floor:
            x, y = layout.centres[s]
            for a, (down, right) in enumerate(OFFSETS):
                is_best = best[s] != 15 and bool(best[s] >> a & 1)
                texts[is_best].append(
                    (
                        labels[4 * s + a],
                        x + right * layout.size * 0.27,
                        y + down * layout.size * 0.33,
                    )
                )
        for is_best, written in texts.items():
            self.pen.font(
                max(layout.size * 0.145, 0.62 * layout.em), self.theme.ink, 800 if is_best else 400
            )
            self.pen.write(written, layout.size * 0.39)

    def _write_labels(self, picture: Picture, shades: bytes, agent: int | None) -> None:
        layout, labels = self.layout, picture["labels"]
        crowded = bool(picture["arrows"])
        self.pen.font(layout.text_size * (0.9 if crowded else 1), self.theme.ink, 600)
        texts = []
        for s in self._floor:
            (x, y), is_under_agent = layout.centres[s], s == agent and not crowded
            if shades[s] != HIDDEN and (layout.is_roomy or not is_under_agent):
                texts.append((labels[s], x, y + layout.size * (0.25 if is_under_agent else 0.01)))
        self.pen.write(texts, layout.size * (0.56 if crowded else 0.86))

    def _draw_arrows(self, arrows: bytes, beside_labels: bool) -> None:
        if not arrows:
            return
        layout, theme = self.layout, self.theme
        shapes = _arrow_shapes(layout.size, beside_labels, layout.has_text)
        sure, blank, wrong, crosses = [], [], [], []
        r = layout.size * 0.075
        for s in self._floor:
            start, moves, marked = layout.starts[s], arrows[s] & 15, arrows[s] >> 4
            if moves == 15:  # nothing learned here yet, so nothing to call wrong
                blank.append(start + shapes[15])
                continue
            sure.append(start + shapes[moves & ~marked])
            if marked:
                (x, y), corner = layout.centres[s], layout.size * 0.31
                wrong.append(start + shapes[marked])
                crosses.append(cross(x + corner, y + corner, r))
        self.pen.fill("".join(blank), theme.soft + "88")
        self.pen.fill("".join(sure), theme.ink)
        if layout.has_text:
            self.pen.stroke("".join(wrong + crosses), theme.card, r * 0.9)
            self.pen.stroke("".join(crosses), theme.bad, r * 0.5)
        self.pen.fill("".join(wrong), theme.bad)

    def _draw_legend(self, picture: Picture) -> None:
        pen, layout, theme, em = self.pen, self.layout, self.theme, self.layout.em
        ticks = picture["ticks"]
        stops = {"both": (254, ZERO, 0), "positive": (254, ZERO), "negative": (0, ZERO)}[
            picture["sign"]
        ]
        shares = [i / (len(ticks) - 1) for i in range(len(ticks))]
        if layout.legend_beside:
            length = min(max(layout.down - 3.2 * em, 6 * em), 22 * em)
            x, y = (
                layout.x + layout.across + 1.1 * em,
                layout.y + (layout.down - length) / 2 + 0.8 * em,
            )
            ends, bar = (x, y, x, y + length), box(x, y, 0.6 * em, length, 0.3 * em)
            pen.font(0.82 * em, theme.soft, 500, "left")
            pen.write([(picture["legend"], x - 0.3 * em, y - 1.3 * em)], 4.3 * em)
            pen.write(
                [
                    (t, x + 0.95 * em, y + share * length)
                    for t, share in zip(ticks, shares, strict=True)
                ],
                3.1 * em,
            )
        else:
            length = min(layout.width - 10 * em, 20 * em)
            x, y = (layout.width - length) / 2 + 2 * em, layout.bottom + 0.6 * em
            ends, bar = (x + length, y, x, y), box(x, y, length, 0.55 * em, 0.27 * em)
            pen.font(0.82 * em, theme.soft, 500)
            pen.write(
                [
                    (t, x + (1 - share) * length, y + 1.3 * em)
                    for t, share in zip(ticks, shares, strict=True)
                ]
            )
            pen.font(0.82 * em, theme.soft, 500, "right")
            pen.write([(picture["legend"], x - 0.8 * em, y + 0.3 * em)])
        gradient = pen.context.createLinearGradient(*ends)
        for i, shade in enumerate(stops):
            gradient.addColorStop(i / (len(stops) - 1), theme.shade(shade))
        pen.fill(bar, gradient)


@lru_cache(maxsize=4)
def _arrow_shapes(size: int, beside_labels: bool, large: bool) -> list[str]:
    """For each set of moves, its arrows relative to a cell's centre."""

    def shape(moves: list[int]) -> str:
        if beside_labels:
            return "".join(arrow(a, size * 0.32, size * 0.43, size * 0.13) for a in moves)
        if not large and len(moves) == 4:
            return "m-1 -1h2v2h-2z"
        if len(moves) == 1:
            return arrow(moves[0], size * -0.25, size * 0.27, size * (0.22 if large else 0.52))
        return "".join(
            arrow(a, size * 0.06, size * 0.34, size * (0.14 if large else 0.3)) for a in moves
        )

    return [shape([a for a in range(4) if bits >> a & 1]) for bits in range(16)]
