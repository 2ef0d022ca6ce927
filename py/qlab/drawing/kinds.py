"""Finds the drawing for a scene, and draws it for a report."""

from collections.abc import Callable
from importlib import import_module
from typing import TypeVar

from qlab.drawing.base import PORTRAIT_EM, Drawing, Surface
from qlab.drawing.palette import LIGHT
from qlab.drawing.pen import Pen
from qlab.wire.messages import Frame
from qlab.wire.pictures import Scene

P = TypeVar("P", bound=Pen)
MODULES = {
    "grid": "grid.drawing",
    "arms": "arms",
    "graph": "graph.drawing",
    "bars": "bars",
    "panels": "panels.drawing",
    "table": "table",
}


def kind_of(scene: Scene) -> str:
    [kind] = MODULES.keys() & scene.keys()
    return kind


def drawing_for(scene: Scene) -> type[Drawing]:
    """Each is imported when it is first needed, so that start-up pays only for one."""
    kind = kind_of(scene)
    found: type[Drawing] = getattr(
        import_module(f"qlab.drawing.{MODULES[kind]}"), f"{kind.title()}Drawing"
    )
    return found


def heading_of(frame: Frame) -> tuple[str, str]:
    """A title and a caption."""
    controls = frame["controls"]
    agent = f"{controls['agent']} (edited)" if controls["edited"] else controls["agent"]
    caption = f"{controls['caption']} · {frame['curve']['summary']}"
    return f"{agent} on {controls['world_label']}", caption


def portrait(new_pen: Callable[[int, int], P], frame: Frame) -> P:
    """The world for a report: light, large and titled, whatever the page looks like."""
    scene, walker = frame["scene"], frame["walker"].copy()
    kind, walker["last"] = drawing_for(scene), None
    size = kind.shape(scene).portrait

    def draw(pen: P) -> None:
        drawing = kind(scene, Surface(pen, *size, PORTRAIT_EM, LIGHT))
        drawing.draw(frame["picture"], walker["s"])
        drawing.draw_moving(pen, walker)

    return captioned(new_pen, size, heading_of(frame), draw)


def caption_em(width: int) -> float:
    return max(width / 56, 22)


def captioned(
    new_pen: Callable[[int, int], P],
    size: tuple[int, int],
    heading: tuple[str, str],
    draw: Callable[[P], None],
) -> P:
    """Puts a margin around a picture of that size, and a heading above it."""
    (width, height), (title, caption), em = size, heading, caption_em(size[0])
    left, top = round(em), round(4.4 * em)
    pen = new_pen(width + round(2 * em), height + top + left)
    pen.clear(LIGHT.card)
    pen.shift(left, top)
    draw(pen)
    pen.shift(-left, -top)
    pen.font(1.25 * em, LIGHT.ink, 650, "left")
    pen.write([(title, em, 1.6 * em)], width)
    pen.font(0.85 * em, LIGHT.soft, 400, "left")
    pen.write([(caption, em, 3.1 * em)], width)
    return pen
