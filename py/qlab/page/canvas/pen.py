"""The pen that draws on a canvas, and the colours that the page is in."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

from pyscript import document, window

from qlab.drawing.palette import DARK, LIGHT, Theme
from qlab.drawing.pen import Area, Glow, Paint, Pen, Ramp, Text, typeset
from qlab.page.dom import js

FONT = "Inter, system-ui, sans-serif"
prefers_dark = window.matchMedia("(prefers-color-scheme: dark)")
_path = window.Path2D.new


def theme() -> Theme:
    return DARK if prefers_dark.matches else LIGHT


class CanvasPen:
    def __init__(self, canvas: Any = None, width: int = 0, height: int = 0) -> None:
        self.canvas = canvas or document.createElement("canvas")
        self.context = self.canvas.getContext("2d")
        if width:
            self.resize(width, height)

    def resize(self, width: int, height: int) -> None:
        if (self.canvas.width, self.canvas.height) != (width, height):
            self.canvas.width, self.canvas.height = width, height

    def clear(self, colour: str = "") -> None:
        self.context.clearRect(0, 0, 1e5, 1e5)
        if colour:
            self.context.fillStyle = colour
            self.context.fillRect(0, 0, 1e5, 1e5)

    def shift(self, right: float, down: float) -> None:
        self.context.translate(right, down)

    def fill(self, path: str, paint: Paint) -> None:
        if path:
            self.context.fillStyle = paint if isinstance(paint, str) else self._gradient(paint)
            self.context.fill(_path(path))

    def stroke(self, path: str, colour: str, width: float, dashes: tuple[float, ...] = ()) -> None:
        if not path:
            return
        context = self.context
        context.save()
        context.strokeStyle, context.lineWidth = colour, width
        context.lineCap, context.lineJoin = "butt" if dashes else "round", "round"
        if dashes:
            context.setLineDash(js(dashes))
        context.stroke(_path(path))
        context.restore()

    def font(self, size: float, colour: str, weight: int = 400, align: str = "center") -> None:
        context = self.context
        context.font, context.fillStyle = f"{weight} {size:.1f}px {FONT}", colour
        context.textAlign, context.textBaseline = align, "middle"

    def write(self, texts: Sequence[Text], room: float = 1e5) -> None:
        fill_text = self.context.fillText
        for text, x, y in texts:
            fill_text(typeset(text), x, y, room)

    def write_upward(self, text: str, x: float, y: float, room: float) -> None:
        self.context.save()
        self.context.transform(0, -1, 1, 0, x, y)
        self.write([(text, 0, 0)], room)
        self.context.restore()

    def width_of(self, text: str) -> float:
        return float(self.context.measureText(typeset(text)).width)

    def pixels(
        self, codes: bytes | bytearray, channels: Sequence[bytes], columns: int, area: Area
    ) -> None:
        rgba = bytearray(b"\xff" * (4 * len(codes)))
        for offset, channel in enumerate(channels):
            rgba[offset::4] = codes.translate(channel)
        self._spare.resize(columns, len(codes) // columns)
        image = window.ImageData.new(window.Uint8ClampedArray.new(js(rgba)), columns)
        self._spare.context.putImageData(image, 0, 0)
        self.context.imageSmoothingEnabled = False
        self.context.drawImage(self._spare.canvas, *area)

    def kept(self, draw: Callable[[Pen], None]) -> Callable[[], None]:
        layer = CanvasPen(None, self.canvas.width, self.canvas.height)
        draw(layer)
        return lambda: self.copy(layer)

    def copy(self, other: "CanvasPen") -> None:
        self.context.drawImage(other.canvas, 0, 0)

    @cached_property
    def _spare(self) -> "CanvasPen":
        return CanvasPen()

    def _gradient(self, paint: Ramp | Glow) -> Any:
        if isinstance(paint, Glow):
            circles = *paint.light, paint.r * 0.05, *paint.centre, paint.r
            gradient = self.context.createRadialGradient(*circles)
        else:
            gradient = self.context.createLinearGradient(*paint.start, *paint.end)
        for share, colour in paint.stops:
            gradient.addColorStop(share, colour)
        return gradient
