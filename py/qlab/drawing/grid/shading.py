"""Draws a view of the table on the grid: shades, numbers, arrows and the path."""

from qlab.drawing.grid.arrows import ROOM_FOR_NUMBERS, Arrows
from qlab.drawing.grid.scenery import Layout, draw_jumps, draw_scenery
from qlab.drawing.palette import Theme
from qlab.drawing.pen import Area, Pen, Text, fill_each
from qlab.drawing.shapes import circle, line
from qlab.text.directions import OFFSETS
from qlab.wire.packing import decoded
from qlab.wire.pictures import HIDDEN, ZERO, Board, Picture, Tint


class Shading:
    """A grid at one size. Its scenery is drawn once, and reused in every picture."""

    def __init__(self, pen: Pen, layout: Layout, board: Board, theme: Theme) -> None:
        self.pen, self.layout, self.theme, self._moves = pen, layout, theme, board["moves"]
        kinds = {"#": "wall"} | {c: special["kind"] for c, special in board["specials"].items()}
        by_cell = [*enumerate(kinds.get(letter, "pay") for letter in layout.cells)]
        self._floor = [s for s, kind in by_cell if kind == "pay"]
        self.exits = [s for s, kind in by_cell if board["exits"] and kind in ("goal", "trap")]
        self._arrows = Arrows(pen, layout, self._floor, self._moves, theme)
        self._draw_scenery = pen.kept(lambda layer: draw_scenery(layer, layout, board, theme))
        self._draw_jumps = None
        if board["jumps"]:
            self._draw_jumps = pen.kept(lambda layer: draw_jumps(layer, layout, board, theme))

    def draw(self, picture: Picture, agent: int | None) -> None:
        """The number in the agent's cell makes room for it."""
        pen, layout = self.pen, self.layout
        shades, view = decoded(picture["shades"]), picture["view"]
        if view == "q":
            self._draw_wedges(shades)
        else:
            self._stretch(shades, 1, picture["tint"])
        self._draw_scenery()
        if view == "hidden":
            hidden = (layout.tile(s) for s, shade in enumerate(shades) if shade == HIDDEN)
            pen.fill(fog := "".join(hidden), self.theme.fog)
            pen.stroke(fog, self.theme.fog, 1)
        elif self._draw_jumps:
            self._draw_jumps()
        if view == "q":
            self._write_wedges(picture)
        else:
            has_labels = layout.has_text and bool(picture["labels"]) and view != "chances"
            if has_labels:
                self._write_labels(picture, shades, agent)
            self._arrows.draw(picture, beside_labels=has_labels)
        self.draw_path(picture["path"], picture["outcome"], self.theme.accent)

    def draw_plain(self) -> None:
        self.pen.clear()
        self._stretch(bytes([ZERO]) * len(self.layout.cells), 1)
        self._draw_scenery()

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

    def _stretch(self, shades: bytes | bytearray, detail: int, tint: Tint = "value") -> None:
        """One pixel a shade, scaled up: the same few calls whatever the size of the grid."""
        layout = self.layout
        area = Area(layout.x, layout.y, layout.across, layout.down)
        self.pen.pixels(shades, self.theme.tinted(tint).channels, layout.columns * detail, area)

    def _draw_wedges(self, shades: bytes) -> None:
        layout, moves = self.layout, self._moves
        if not layout.has_text:  # too small for wedges: three pixels by three for each cell
            width, pixels = 3 * layout.columns, bytearray([ZERO]) * (9 * len(layout.cells))
            for row in range(layout.rows):
                values = shades[moves * row * layout.columns : moves * (row + 1) * layout.columns]
                for a, (down, right) in enumerate(OFFSETS[:moves]):
                    first = (3 * row + 1 + down) * width
                    pixels[first + 1 + right : first + width : 3] = values[a::moves]
            self._stretch(pixels, 3)
            return
        wedges, spokes = _wedges((layout.size - layout.gap) / 2, moves)
        parts = [(shades[moves * s], layout.tile(s)) for s in self.exits]
        for s in self._floor:
            parts += [(shades[moves * s + a], layout.starts[s] + wedges[a]) for a in range(moves)]
        colours = {shade: self.theme.shade(shade) for shade in set(shades)}
        fill_each(self.pen, ((colours[shade], path) for shade, path in parts))
        self.pen.stroke("".join(layout.starts[s] + spokes for s in self._floor), self.theme.card, 1)

    def _write_wedges(self, picture: Picture) -> None:
        layout, labels, best = self.layout, picture["labels"], decoded(picture["arrows"])
        moves, size = self._moves, layout.size
        across, room, height = (0.27, 0.39, 0.145) if moves == 4 else (0.32, 0.29, 0.11)
        if not labels or size < ROOM_FOR_NUMBERS[moves] * layout.em:
            return
        texts: dict[bool, list[Text]] = {False: [], True: []}
        for s in self._floor:
            x, y = layout.centres[s]
            for a, (down, right) in enumerate(OFFSETS[:moves]):
                is_best = best[s] != 2**moves - 1 and bool(best[s] >> a & 1)
                spot = x + right * size * across, y + down * size * 0.33
                texts[is_best].append((labels[moves * s + a], *spot))
        for s in self.exits:
            x, y = layout.centres[s]
            texts[True].append((labels[moves * s], x, y - size * 0.2))
        for is_best, written in texts.items():
            weight = 800 if is_best else 400
            self.pen.font(max(size * height, 0.62 * layout.em), self.theme.ink, weight)
            self.pen.write(written, size * room)

    def _write_labels(self, picture: Picture, shades: bytes, agent: int | None) -> None:
        layout, labels = self.layout, picture["labels"]
        if picture["view"] == "traces":  # only the trail has numbers
            labels = ["" if label == "0" else label for label in labels]
        crowded = bool(picture["arrows"] or picture["sizes"])
        size = layout.text_size * 0.9 if crowded else layout.number_size
        self.pen.font(size, self.theme.ink, 600)
        texts = []
        for s in self._floor:
            (x, y), is_under_agent = layout.centres[s], s == agent and not crowded
            if shades[s] != HIDDEN and (layout.is_roomy or not is_under_agent):
                texts.append((labels[s], x, y + layout.size * (0.25 if is_under_agent else 0.01)))
        for s in self.exits:
            (x, y), lift = layout.centres[s], 0.04 if s == agent else -0.04
            if shades[s] != HIDDEN and (layout.is_roomy or s != agent):
                texts.append((labels[s], x, y + layout.size * lift))
        self.pen.write(texts, layout.size * (0.56 if crowded else 0.86))


def _wedges(half: float, moves: int) -> tuple[list[str], str]:
    """Each move's part of a cell, and the lines between the parts, relative to its centre."""
    reach = half if moves == 4 else half * 0.4
    up, up_right = [-reach - half * 1j, reach - half * 1j], [reach - half * 1j, half - half * 1j]
    rims = [
        [z * 1j**turn for z in rim]
        for rim in (up, [*up_right, half - reach * 1j])
        for turn in range(4)
    ]

    def through(corners: list[complex]) -> str:
        steps = (b - a for a, b in zip([0j, *corners], corners, strict=False))
        return "".join(f"l{z.real:.1f} {z.imag:.1f}" for z in steps) + "z"

    return [*map(through, rims[:moves])], "".join(through(rim[:1]) for rim in rims[:moves])
