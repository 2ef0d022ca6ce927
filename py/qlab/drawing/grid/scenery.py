"""Where each cell lies on a canvas, and the parts of a grid that learning never changes."""

from qlab.drawing import legend
from qlab.drawing.palette import Theme
from qlab.drawing.pen import Pen
from qlab.drawing.shapes import Curve, Point, arrow, box, circle, cross, line, pill, point, star
from qlab.text.cells import column_name
from qlab.wire.pictures import Board

INKS = {"goal": "#3d2a00", "trap": "#ffffff", "cliff": "#ffffff"}


class Layout:
    """In device pixels. Cells are whole pixels wide, so that their edges are sharp."""

    def __init__(
        self,
        board: Board,
        width: int,
        height: int,
        em: float,
        bare: bool = False,
        has_scale: bool = True,
    ) -> None:
        self.width, self.height, self.em, self.bare = width, height, em, bare
        self.rows, self.columns = len(board["rows"]), len(board["rows"][0])
        self.cells = "".join(board["rows"])
        left, top, bottom = (
            (0, 0, 0) if bare else (1.5 * em, 1.4 * em, 1.4 * em * bool(board["updraft"]))
        )

        def fitting(beside: float, below: float) -> float:
            across, down = width - left - beside, height - top - bottom - below
            return min(across / self.columns, down / self.rows, 9 * em)

        # The legend goes wherever it costs the cells least.
        beside, below = (0, 0) if bare or not has_scale else (legend.BESIDE * em, legend.BELOW * em)
        self.legend_beside = fitting(beside, 0) >= fitting(0, below)
        beside, below = (beside, 0) if self.legend_beside else (0, below)
        self.size = max(1, int(fitting(beside, below)))
        self.across, self.down = self.size * self.columns, self.size * self.rows
        self.x = int(left + (width - left - beside - self.across) / 2)
        self.y = int(top + (height - top - bottom - below - self.down) / 2)
        self.bottom = self.y + self.down + bottom
        self.gap = 0 if self.size < 0.7 * em else max(1, round(self.size * 0.05))
        half = (self.size - self.gap) / 2
        self.centres: list[Point] = [
            (self.x + column * self.size + half, self.y + row * self.size + half)
            for row in range(self.rows)
            for column in range(self.columns)
        ]
        self.starts = [f"M{x:g} {y:g}" for x, y in self.centres]
        self.has_text = not bare and self.size >= 1.65 * em
        self.is_roomy = self.size >= 3.4 * em  # for the agent and a number in one cell
        self.text_size = min(max(self.size * 0.215, 0.7 * em), 1.5 * em)
        self.number_size = max(self.text_size, min(self.size * 0.28, 1.3 * em))  # alone in a cell

    def tile(self, s: int, share: float = 1) -> str:
        (x, y), side = self.centres[s], (self.size - self.gap) * share
        return box(x - side / 2, y - side / 2, side, side, side * 0.11 if self.has_text else 0)

    def cell_at(self, x: float, y: float) -> int | None:
        row, column = int((y - self.y) // self.size), int((x - self.x) // self.size)
        return (
            row * self.columns + column
            if 0 <= row < self.rows and 0 <= column < self.columns
            else None
        )


def draw_scenery(pen: Pen, layout: Layout, board: Board, theme: Theme) -> None:
    """Laid over the shades: the gaps between tiles, the special cells and the axes."""
    places: dict[str, list[int]] = {}
    for s, letter in enumerate(layout.cells):
        if letter != ".":
            places.setdefault(letter, []).append(s)
    pen.fill(_gaps(layout), theme.card)
    pen.fill("".join(map(layout.tile, places.get("#", []))), theme.wall)
    for letter in board["specials"]:
        if letter in places:
            _draw_special(pen, layout, board, theme, letter, places[letter])
    ring = circle(*layout.centres[layout.cells.index("S")], layout.size * 0.435)
    pen.stroke(ring, "#78819ab0", max(1, layout.size * 0.036))
    if not layout.bare:
        _draw_axes(pen, layout, board, theme)


def _gaps(layout: Layout) -> str:
    x, y, size, gap = layout.x, layout.y, layout.size, layout.gap
    if layout.has_text:  # the frame runs the other way round, which makes the tiles its holes
        frame = box(x + layout.across, y, -layout.across, layout.down)
        return frame + "".join(map(layout.tile, range(len(layout.cells))))
    columns = (box(x + c * size - gap, y, gap, layout.down) for c in range(1, layout.columns + 1))
    rows = (box(x, y + r * size - gap, layout.across, gap) for r in range(1, layout.rows + 1))
    return "".join([*columns, *rows])


def _draw_special(
    pen: Pen, layout: Layout, board: Board, theme: Theme, letter: str, states: list[int]
) -> None:
    kind, label = board["specials"][letter]["kind"], board["specials"][letter]["label"]
    size, centres = layout.size, [layout.centres[s] for s in states]
    if kind == "pay":  # the agent can stand here, so its shade and value still show
        pen.stroke("".join(map(layout.tile, states)), theme.slip, max(1.5, size * 0.035), (5, 4))
        if layout.has_text and label:
            pen.font(layout.text_size * 0.7, theme.ink, 700)
            pen.write([(label, x - size * 0.29, y - size * 0.38) for x, y in centres], size * 0.33)
        return
    if board["exits"] and kind != "cliff":
        _draw_exits(pen, layout, getattr(theme, kind), kind, label, states)
        return
    ink = INKS[kind]
    pen.fill("".join(map(layout.tile, states)), getattr(theme, kind))
    lift, r = (size * 0.13, size * 0.19) if layout.has_text else (0, size * 0.33)
    for x, y in centres if kind == "goal" and board["look"] == "mouse" else []:
        _draw_cheese(pen, x, y - lift, r * 1.45)
    if kind == "goal" and board["look"] != "mouse":
        pen.fill("".join(star(x, y - lift, r) for x, y in centres), ink)
    elif kind == "trap":
        pen.stroke("".join(cross(x, y - lift, r * 0.6) for x, y in centres), ink, max(1, r * 0.3))
    elif kind == "cliff":
        edge = [(-1, 0.4), (-0.5, -0.4), (0, 0.4), (0.5, -0.4), (1, 0.4)]
        jags = (line([(x + dx * r, y - lift + dy * r) for dx, dy in edge]) for x, y in centres)
        pen.stroke("".join(jags), ink, max(1, r * 0.2))
    if layout.has_text:
        pen.font(layout.text_size, ink, 650)
        pen.write([(label, x, y + size * 0.24) for x, y in centres], size * 0.86)


def _draw_exits(
    pen: Pen, layout: Layout, colour: str, kind: str, label: str, states: list[int]
) -> None:
    """The agent stands here before it leaves, so the cell's shade shows inside a frame."""
    size, centres = layout.size, [layout.centres[s] for s in states]
    pen.stroke("".join(layout.tile(s, 0.92) for s in states), colour, max(1.5, size * 0.075))
    if layout.is_roomy:
        width, height, drop = size * 0.62, size * 0.23, size * 0.33
        pen.fill("".join(pill(x, y + drop, width, height) for x, y in centres), colour)
        pen.font(size * 0.14, INKS[kind], 700)
        pen.write([(f"exit {label}", x, y + drop) for x, y in centres], width * 0.9)


def draw_jumps(pen: Pen, layout: Layout, board: Board, theme: Theme) -> None:
    """Each arrow keeps to the side of its cells, where it crosses no number."""
    size, labels = layout.size, []
    for jump in board["jumps"]:
        start, end = (complex(*layout.centres[jump[name]]) for name in ("s", "to"))
        way = (end - start) / abs(end - start) if end != start else 1j
        middle = complex(layout.x + layout.across / 2, layout.y + layout.down / 2)
        side = way * (-1j if ((middle - start) / way).imag <= 0 else 1j) * size
        start, end = start + (0.26 * way * size + 0.3 * side), end + 0.3 * side - 0.2 * way * size
        curve = Curve(start, (start + end) / 2 + 0.45 * side, end)
        shaft, head = curve.arrow(max(size * 0.17, 4))
        pen.stroke(shaft + head, theme.card, max(2.5, size * 0.075))
        pen.stroke(shaft, theme.slip, max(1.2, size * 0.04))
        pen.fill(head + circle(*point(start), size * 0.045), theme.slip)
        # Cells meet half way between their centres, so the label lies between two numbers.
        cells = max(1, round(abs(end - start) / size + 0.46))
        between = ((cells - 1) // 2 + 0.24) / (cells - 0.46)
        labels.append((jump["label"], *point(curve.at(between))))
    if layout.has_text:
        height = layout.text_size * 1.25
        pen.font(layout.text_size * 0.85, INKS["goal"], 700)
        tags = "".join(pill(x, y, pen.width_of(t) + height / 2, height) for t, x, y in labels)
        pen.fill(tags, "#ffb866")
        pen.font(layout.text_size * 0.85, INKS["goal"], 700)
        pen.write(labels)


def _draw_cheese(pen: Pen, x: float, y: float, r: float) -> None:
    wedge = (
        line(
            [
                (x - r, y + r * 0.6),
                (x - r, y),
                (x + r * 0.55, y - r * 0.75),
                (x + r, y - r * 0.1),
                (x + r, y + r * 0.6),
            ]
        )
        + "z"
    )
    pen.fill(wedge, "#fff0a8")
    pen.stroke(wedge + line([(x - r, y), (x + r, y - r * 0.1)]), "#7a5200", max(1, r * 0.09))
    holes = ((-0.5, 0.3, 0.14), (0.1, 0.22, 0.11), (0.6, 0.3, 0.16))
    pen.fill("".join(circle(x + dx * r, y + dy * r, d * r) for dx, dy, d in holes), "#c98f0a")


def _draw_axes(pen: Pen, layout: Layout, board: Board, theme: Theme) -> None:
    em, columns = layout.em, layout.columns
    every = next(n for n in (1, 2, 5, 10, 50) if n * layout.size >= 1.25 * em or n == 50)
    tops, sides = layout.centres[:columns], layout.centres[::columns]
    pen.font(0.82 * em, theme.soft, 500)
    pen.write(
        [
            (column_name(c), x, layout.y - 0.7 * em)
            for c, (x, _) in enumerate(tops)
            if c % every == 0
        ]
    )
    pen.write(
        [(str(r + 1), layout.x - 0.8 * em, y) for r, (_, y) in enumerate(sides) if r % every == 0]
    )
    winds = [(x, lift) for (x, _), lift in zip(tops, board["updraft"], strict=False) if lift]
    y = layout.y + layout.down + 0.6 * em
    pen.write([(str(abs(lift)), x + 0.3 * em, y) for x, lift in winds])
    shafts = (
        f"M{x - 0.35 * em:g} {y:g}{arrow(0 if lift > 0 else 2, -0.4 * em, 0.4 * em, 0.4 * em)}"
        for x, lift in winds
    )
    pen.fill("".join(shafts), theme.accent)
