"""The pen that writes SVG. It needs only the standard library, as the rest of the build does."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from html import escape
from itertools import groupby

from qlab.drawing.pen import Area, Glow, Paint, Pen, Ramp, Text, span_of, typeset
from qlab.drawing.shapes import box

ANCHORS = {"left": "start", "center": "middle", "right": "end"}


class SvgPen:
    """Each colour is a CSS variable, so that one drawing can take the colours of either theme."""

    def __init__(self, name: str) -> None:
        """`name` begins each id, and must be unique in the page."""
        self._name, self._size, self._font = name, 0.0, ""
        self.clear()

    @property
    def markup(self) -> str:
        return "".join(self._parts) + "</g>" * self._shifts

    @property
    def variables(self) -> str:
        return ";".join(f"--c{number}:{colour}" for number, colour in enumerate(self._colours))

    def clear(self, colour: str = "") -> None:
        """The background is left to whatever holds the SVG."""
        self._parts, self._colours, self._shifts = list[str](), list[str](), 0

    def shift(self, right: float, down: float) -> None:
        self._parts.append(f'<g transform="translate({right:g} {down:g})">')
        self._shifts += 1

    def fill(self, path: str, paint: Paint) -> None:
        if path:
            fill = self._variable(paint) if isinstance(paint, str) else self._gradient(paint)
            self._parts.append(f'<path d="{_rounded(path)}" style="fill:{fill}"/>')

    def stroke(self, path: str, colour: str, width: float, dashes: tuple[float, ...] = ()) -> None:
        if not path:
            return
        style = f"fill:none;stroke:{self._variable(colour)};stroke-width:{width:.3g}"
        ends = f"dasharray:{' '.join(f'{d:g}' for d in dashes)}" if dashes else "linecap:round"
        self._parts.append(
            f'<path d="{_rounded(path)}" style="{style};stroke-linejoin:round;stroke-{ends}"/>'
        )

    def font(self, size: float, colour: str, weight: int = 400, align: str = "center") -> None:
        self._size = size
        self._font = (
            f"font-size:{size:.1f}px;font-weight:{weight};text-anchor:{ANCHORS[align]};"
            f"fill:{self._variable(colour)}"
        )

    def write(self, texts: Sequence[Text], room: float = 1e5) -> None:
        drop, found = 0.3 * self._size, []  # from a canvas's middle of a line to its base
        for text, x, y in texts:
            squeeze = f' textLength="{room:.1f}" lengthAdjust="spacingAndGlyphs"'
            place = f'x="{x:.1f}" y="{y + drop:.1f}"{squeeze if self.width_of(text) > room else ""}'
            found.append(f"<text {place}>{escape(typeset(text))}</text>")
        if found:
            self._parts.append(f'<g style="{self._font}">{"".join(found)}</g>')

    def write_upward(self, text: str, x: float, y: float, room: float) -> None:
        self._parts.append(f'<g transform="matrix(0 -1 1 0 {x:g} {y:g})">')
        self.write([(text, 0, 0)], room)
        self._parts.append("</g>")

    def width_of(self, text: str) -> float:
        return span_of(text) * self._size

    def pixels(
        self, codes: bytes | bytearray, channels: Sequence[bytes], columns: int, area: Area
    ) -> None:
        rows, by_code = len(codes) // columns, dict[int, str]()
        width, height = area.width / columns, area.height / rows
        for row in range(rows):
            x, y = area.x, area.y + row * height
            for code, same in groupby(codes[row * columns : (row + 1) * columns]):
                length = len([*same]) * width
                by_code[code] = by_code.get(code, "") + box(x, y, length, height)
                x += length
        self._parts.append('<g shape-rendering="crispEdges">')
        for code, path in by_code.items():
            self.fill(path, "#" + bytes(channel[code] for channel in channels).hex())
        self._parts.append("</g>")

    def kept(self, draw: Callable[[Pen], None]) -> Callable[[], None]:
        return partial(draw, self)

    def _variable(self, colour: str) -> str:
        self._colours.append(colour)
        return f"var(--c{len(self._colours) - 1})"

    def _gradient(self, paint: Ramp | Glow) -> str:
        if isinstance(paint, Glow):
            tag, names = "radialGradient", ("fx", "fy", "cx", "cy", "r")
            numbers: tuple[float, ...] = (*paint.light, *paint.centre, paint.r)
        else:
            tag, names = "linearGradient", ("x1", "y1", "x2", "y2", "")
            numbers = (*paint.start, *paint.end)
        name = f"{self._name}-{len(self._parts)}"
        place = " ".join(f'{key}="{x:.1f}"' for key, x in zip(names, numbers, strict=False))
        stops = "".join(
            f'<stop offset="{share:g}" style="stop-color:{self._variable(colour)}"/>'
            for share, colour in paint.stops
        )
        self._parts.append(
            f'<{tag} id="{name}" gradientUnits="userSpaceOnUse" {place}>{stops}</{tag}>'
        )
        return f"url(#{name})"


def _rounded(path: str) -> str:
    return re.sub(r"\d+\.\d{3,}(?![\de])", lambda number: f"{float(number[0]):.2f}", path)
