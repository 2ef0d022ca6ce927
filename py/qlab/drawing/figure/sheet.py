"""A figure's panels in rows, and the same with its title and caption for a report."""

import math
from collections.abc import Callable
from textwrap import wrap
from typing import TypeVar

from qlab.drawing.base import Surface, require
from qlab.drawing.figure.chart import draw_chart
from qlab.drawing.kinds import drawing_for
from qlab.drawing.palette import LIGHT
from qlab.drawing.pen import Area, Pen
from qlab.drawing.shapes import box
from qlab.wire.figure import MAX_PANELS, Figure, Panel, WorldPicture

P = TypeVar("P", bound=Pen)
HEADING, GAP = 1.7, 1.2  # in ems, as are the sizes of a panel below
LEAST, COMFORTABLE = 12, 19
REPORT_WIDTH, REPORT_EM = 1900, 30
SOURCE = "After Sutton and Barto, Reinforcement Learning: An Introduction, second edition."


def places(figure: Figure, width: float, room: float, em: float) -> list[Area]:
    """Each panel's area. They fit in the room, unless they would then be too small to read."""
    panels, gap = figure["panels"], GAP * em
    require(len(panels) <= MAX_PANELS)
    has_chart = any("chart" in panel for panel in panels) or not any("world" in p for p in panels)

    def most_across(narrowest: float) -> int:
        return min(max(int((width + gap) / (narrowest * em + gap)), 1), len(panels))

    def share(across: int) -> float:
        """The height of a row that fits in the room."""
        return (room + gap) / math.ceil(len(panels) / across) - gap

    usual = min(max(figure["across"], 1), most_across(COMFORTABLE if has_chart else LEAST))
    choices = usual, *range(usual + 1, most_across(COMFORTABLE) + 1)
    fitting = [across for across in choices if share(across) >= LEAST * em]
    across = fitting[0] if fitting else usual
    wide = (width + gap) / across - gap
    natural = [_natural_height(panel, wide, em) for panel in panels if "world" in panel]
    tallest = max([*natural, max(0.5 * wide, 30 * em) if has_chart else 0]) + HEADING * em
    high = math.floor(min(tallest, share(across) if fitting else COMFORTABLE * em))
    return [
        Area(round(i % across * (wide + gap)), round(i // across * (high + gap)), wide, high)
        for i in range(len(panels))
    ]


def _natural_height(panel: Panel, width: float, em: float) -> float:
    scene = panel["world"]["scene"]
    shape = drawing_for(scene).shape(scene)
    is_narrow = width < 30 * em
    return min(
        width * (shape.tallness if is_narrow else shape.portrait[1] / shape.portrait[0]), 40 * em
    )


def draw_panels(figure: Figure, areas: list[Area], surface: Surface) -> None:
    """In reading order, because a world's picture clears all that is below and right of it."""
    pen, em, theme = surface.pen, surface.em, surface.theme
    surface = surface._replace(has_scale=figure["across"] == 1)  # small pictures need the room
    for panel, area in zip(figure["panels"], areas, strict=True):
        inner = area.inside(0, round(HEADING * em), 0, 0)
        if "world" in panel:
            _draw_world(panel["world"], inner, surface)
        elif "chart" in panel:
            draw_chart(pen, panel["chart"], inner, em, theme)
        else:
            pen.fill(box(*inner, em / 2), theme.line + "66")
        y = area.y + 0.7 * em
        pen.font(0.8 * em, theme.soft, 400, "right")
        pen.write([(panel["note"], area.right, y)], area.width * 0.6)
        taken = min(pen.width_of(panel["note"]) + em / 2, area.width * 0.6)
        pen.font(0.95 * em, theme.ink, 650, "left")
        pen.write([(panel["heading"], area.x, y)], area.width - taken)


def _draw_world(world: WorldPicture, area: Area, surface: Surface) -> None:
    scene, pen = world["scene"], surface.pen
    pen.shift(area.x, area.y)
    own = surface._replace(width=int(area.width), height=int(area.height))
    drawing_for(scene)(scene, own).draw(world["picture"], agent=None)
    pen.shift(-area.x, -area.y)


def report(new_pen: Callable[[int, int], P], figure: Figure) -> P:
    """For lecture notes: light, large and captioned, whatever the page looks like."""
    width, em = REPORT_WIDTH, REPORT_EM
    areas = places(figure, width, math.inf, em)
    text = " ".join([figure["caption"], *figure["notes"], SOURCE])
    lines = wrap(text, int(width / (0.8 * em * 0.52)))
    margin, top, height = round(1.3 * em), round(3.6 * em), round(areas[-1].bottom)
    pen = new_pen(width + 2 * margin, top + height + round((1.15 * len(lines) + 2) * em))
    pen.clear(LIGHT.card)
    pen.shift(margin, top)
    draw_panels(figure, areas, Surface(pen, width, height, em, LIGHT))
    pen.font(1.3 * em, LIGHT.ink, 650, "left")
    pen.write([(figure["title"], 0, -1.8 * em)], width)
    pen.font(0.8 * em, LIGHT.soft, 400, "left")
    pen.write([(line, 0, height + (1.4 + 1.15 * i) * em) for i, line in enumerate(lines)], width)
    return pen
