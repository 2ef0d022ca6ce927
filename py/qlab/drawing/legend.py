"""The bar that says which colour is which number, and the key to a picture's marks."""

from collections.abc import Callable, Sequence
from functools import partial

from qlab.drawing.charts import Plot, Style
from qlab.drawing.palette import Theme
from qlab.drawing.pen import Area, Pen, Ramp, fitted, span_of
from qlab.drawing.shapes import box, circle, cross, line
from qlab.wire.pictures import ZERO, Picture

BESIDE, BELOW, KEY = 5.2, 2.6, 1.5  # the room that they take, in ems
SHADES = {
    "both": (254, ZERO, 0),
    "positive": (254, ZERO),
    "negative": (0, ZERO),
    "below zero": (ZERO, 0),
}
Meaning = tuple[Callable[[float, float], object], str]  # draws a mark at (x, y); what it means


def draw_beside(pen: Pen, picture: Picture, of: Area, em: float, theme: Theme) -> None:
    length = min(max(of.height - 3.2 * em, 6 * em), 22 * em)
    x, y = of.right + 1.1 * em, of.centre[1] - length / 2 + 0.8 * em
    pen.font(0.82 * em, theme.soft, 500, "left")
    pen.write([(picture["legend"], x - 0.3 * em, y - 1.3 * em)], 4.3 * em)
    pen.write([(t, x + 0.95 * em, y + share * length) for t, share in _ticks(picture)], 3.1 * em)
    ramp = Ramp((x, y), (x, y + length), _stops(picture, theme))
    pen.fill(box(x, y, 0.6 * em, length, 0.3 * em), ramp)


def draw_below(pen: Pen, picture: Picture, of: Area, em: float, theme: Theme) -> None:
    length = max(min(of.width - 10 * em, 20 * em), em)
    x, y = of.centre[0] - length / 2 + 2 * em, of.bottom + 0.6 * em
    pen.font(0.82 * em, theme.soft, 500)
    pen.write([(t, x + (1 - share) * length, y + 1.3 * em) for t, share in _ticks(picture)])
    pen.font(0.82 * em, theme.soft, 500, "right")
    pen.write([(picture["legend"], x - 0.8 * em, y + 0.3 * em)])
    ramp = Ramp((x + length, y), (x, y), _stops(picture, theme))
    pen.fill(box(x, y, length, 0.55 * em, 0.27 * em), ramp)


def mark(pen: Pen, colour: str, shape: Callable[[float, float], str], meaning: str) -> Meaning:
    """A meaning whose mark is one filled shape."""
    return lambda x, y: pen.fill(shape(x, y), colour), meaning


def uncertain(pen: Pen, em: float, theme: Theme) -> Meaning:
    return mark(pen, theme.pale, partial(circle, r=0.3 * em), "not certain")


def note(text: str) -> Meaning:
    """Words with no mark."""
    return lambda x, y: None, text


def draw_key(pen: Pen, meanings: Sequence[Meaning], row: Area, em: float, theme: Theme) -> None:
    """One line of marks, each with its meaning."""
    size, lead, gap = 0.8 * em, 1.5 * em, 0.7 * em
    texts = [fitted(text, 12 if meanings[1:] else 40) for _, text in meanings]
    wanted = sum(map(span_of, texts)) * size
    squeeze = min(1, max(row.width - len(texts) * (lead + gap), em) / (wanted or 1))
    x = row.centre[0] - (wanted * squeeze + len(texts) * (lead + gap) - gap) / 2
    for (draw, _), text in zip(meanings, texts, strict=True):
        room, y = span_of(text) * size * squeeze, row.centre[1]
        draw(x + 0.6 * em, y)
        pen.font(size * max(squeeze, 0.8), theme.soft, 500, "left")
        pen.write([(text, x + lead, y)], room + gap / 2)
        x += lead + room + gap


def draw_swatch(pen: Pen, style: Style, x: float, y: float, length: float) -> None:
    """A sample of a chart's row."""
    dashes = tuple(dash * length / 26 for dash in style.dashes)
    pen.stroke(line([(x, y), (x + length, y)]), style.colour, length / 10, dashes)


def draw_curve_key(pen: Pen, plot: Plot, note: str, row: Area, em: float, theme: Theme) -> None:
    """From right to left, above a chart. It leaves out what does not fit."""
    entries: list[tuple[str, str, Style | None]] = []  # a text, its colour, and a line or a cross
    if plot.target is not None:
        entries.append((plot.target_label, theme.good, Style(theme.good, (9, 6))))
    if plot.crosses:
        entries.append((plot.key, theme.soft, None))
    named = zip(plot.names, plot.styles, strict=False)
    entries += reversed([(name, theme.soft, style) for name, style in named])
    x, y = row.right, row.centre[1]
    for text, colour, style in entries:
        pen.font(0.82 * em, colour, 500, "right")
        start = x - pen.width_of(text) - (1.6 if style else 0.8) * em
        if start < row.x:
            return
        pen.write([(text, x, y)])
        if style:
            draw_swatch(pen, style, start, y, 1.3 * em)
        else:
            pen.stroke(cross(start + 0.2 * em, y, 0.2 * em), theme.bad, em * 0.09)
        x = start - 0.7 * em
    pen.font(0.82 * em, theme.soft, 400, "left")
    if note and row.x + pen.width_of(note) <= x:
        pen.write([(note, row.x, y)])


def _ticks(picture: Picture) -> list[tuple[str, float]]:
    return [(text, i / (len(picture["ticks"]) - 1)) for i, text in enumerate(picture["ticks"])]


def _stops(picture: Picture, theme: Theme) -> list[tuple[float, str]]:
    shades, theme = SHADES[picture["sign"]], theme.tinted(picture["tint"])
    return [(i / (len(shades) - 1), theme.shade(shade)) for i, shade in enumerate(shades)]
