"""The pen that draws in a Matplotlib figure."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import count
from typing import Any

import numpy as np
from fontTools.pens.basePen import BasePen  # type: ignore[import-untyped]
from fontTools.svgLib.path import parse_path  # type: ignore[import-untyped]
from matplotlib.colors import to_rgba_array
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.image import AxesImage
from matplotlib.patches import PathPatch
from matplotlib.path import Path
from matplotlib.textpath import text_to_path

from qlab.drawing.pen import Area, Glow, Paint, Pen, Ramp, Text, typeset
from qlab.drawing.shapes import Point

DPI = 144
POINTS = 72 / DPI  # in a pixel
NARROWER = 0.92  # Matplotlib's own font is wider than the page's


class FigurePen:
    def __init__(self, width: int, height: int) -> None:
        self.figure = Figure(figsize=(width / DPI, height / DPI), dpi=DPI)
        self._axes = self.figure.add_axes((0, 0, 1, 1), xlim=(0, width), ylim=(height, 0))
        self._axes.set_axis_off()
        self._axes.set_autoscale_on(False)
        self._origin, self._layers = np.zeros(2), count()
        self.font(12, "#000000")

    def clear(self, colour: str = "") -> None:
        """A figure is drawn once, so there is only its background to set."""
        self.figure.set_facecolor(colour or "none")

    def shift(self, right: float, down: float) -> None:
        self._origin = self._origin + np.array([right, down])

    def fill(self, path: str, paint: Paint) -> None:
        if not path:
            return
        if isinstance(paint, str):
            self._patch(path, facecolor=paint, linewidth=0)
            return
        patch = self._patch(path, facecolor="none", linewidth=0)
        (left, top), (right, bottom) = patch.get_path().get_extents().get_points() - self._origin
        xs, ys = np.meshgrid(np.linspace(left, right, 64), np.linspace(top, bottom, 64))
        shares, colours = zip(*paint.stops, strict=True)
        found = _shares(xs + 1j * ys, paint)
        image = np.dstack([np.interp(found, shares, c) for c in to_rgba_array(colours).T])
        area = Area(left, top, right - left, bottom - top)
        self._image(image, area, "bilinear").set_clip_path(patch)

    def stroke(self, path: str, colour: str, width: float, dashes: tuple[float, ...] = ()) -> None:
        if path:
            self._patch(
                path,
                fill=False,
                edgecolor=colour,
                linewidth=width * POINTS,
                linestyle=(0, [dash / width for dash in dashes]) if dashes else "solid",
                capstyle="butt" if dashes else "round",
                joinstyle="round",
            )

    def font(self, size: float, colour: str, weight: int = 400, align: str = "center") -> None:
        self._size, self._colour, self._align = size * NARROWER, colour, align
        self._weight = "bold" if weight >= 600 else "normal"

    def write(self, texts: Sequence[Text], room: float = 1e5) -> None:
        for text, x, y in texts:
            self._text(text, (x, y), room, 0)

    def write_upward(self, text: str, x: float, y: float, room: float) -> None:
        self._text(text, (x, y), room, 90)

    def width_of(self, text: str) -> float:
        font = self._font(self._size)
        return text_to_path.get_text_width_height_descent(typeset(text), font, ismath=False)[0]

    def pixels(
        self, codes: bytes | bytearray, channels: Sequence[bytes], columns: int, area: Area
    ) -> None:
        planes = [np.frombuffer(codes.translate(channel), np.uint8) for channel in channels]
        self._image(np.stack(planes, axis=1).reshape(-1, columns, 3), area, "nearest")

    def kept(self, draw: Callable[[Pen], None]) -> Callable[[], None]:
        return partial(draw, self)

    def _font(self, size: float) -> FontProperties:
        return FontProperties(family="sans-serif", weight=self._weight, size=size)

    def _text(self, text: str, at: Point, room: float, rotation: float) -> None:
        """A dollar sign in a user's text is no formula. Text that is too wide is made smaller."""
        if not text.strip():
            return
        size = self._size * min(1, room / (self.width_of(text) or 1))
        x, y = self._origin + at
        drop = 0.36 * size  # from the middle of a line to its base
        self._axes.text(
            x + drop if rotation else x,
            y if rotation else y + drop,
            typeset(text),
            fontproperties=self._font(size * POINTS),
            color=self._colour,
            horizontalalignment=self._align,
            verticalalignment="baseline",
            rotation=rotation,
            rotation_mode="anchor",
            parse_math=False,
            usetex=False,
            zorder=next(self._layers),
        )

    def _patch(self, path: str, **style: Any) -> PathPatch:
        outline = Outline()
        parse_path(path, outline)
        shape = Path(np.array(outline.points) + self._origin, outline.codes)
        patch = PathPatch(shape, zorder=next(self._layers), snap=False, **style)
        self._axes.add_artist(patch)
        return patch

    def _image(self, image: Any, area: Area, interpolation: str) -> AxesImage:
        x, y = self._origin + area[:2]
        return self._axes.imshow(
            image,
            extent=(x, x + area.width, y + area.height, y),
            origin="upper",
            aspect="auto",
            interpolation=interpolation,
            zorder=next(self._layers),
        )


class Outline(BasePen):  # type: ignore[misc]
    """Collects the lines and curves that fontTools reads from an SVG path."""

    def __init__(self) -> None:
        super().__init__()
        self.points: list[Point] = []
        self.codes: list[Any] = []

    def _add(self, code: Any, *points: Point) -> None:
        self.points += points
        self.codes += [code] * len(points)

    def _moveTo(self, point: Point) -> None:
        self._add(Path.MOVETO, point)

    def _lineTo(self, point: Point) -> None:
        self._add(Path.LINETO, point)

    def _curveToOne(self, *points: Point) -> None:
        self._add(Path.CURVE4, *points)

    def _closePath(self) -> None:
        self._add(Path.CLOSEPOLY, self.points[-1])


def _shares(points: Any, paint: Ramp | Glow) -> Any:
    """How far each point, as x + yj, is along the colours."""
    if isinstance(paint, Ramp):
        start, end = complex(*paint.start), complex(*paint.end)
        return ((points - start) / (end - start)).real
    # A circle grows from the light to the rim. This is the share at which it reaches each point.
    away, drift = points - complex(*paint.light), complex(*paint.centre) - complex(*paint.light)
    along, growth = (away * drift.conjugate()).real, paint.r**2 - abs(drift) ** 2
    return (np.sqrt(along**2 + growth * abs(away) ** 2) - along) / growth
