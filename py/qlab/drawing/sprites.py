"""The agent in each of its looks, and the signs that a world can show."""

from qlab.drawing.palette import Theme
from qlab.drawing.pen import Glow, Pen
from qlab.drawing.shapes import Point, box, circle, line

DARK_INK = "#161b28"


def draw_agent(pen: Pen, centre: Point, r: float, look: str) -> None:
    x, y = centre
    if look == "mouse":
        _draw_mouse(pen, x, y, r * 1.05)
    elif look == "car":
        _draw_car(pen, x, y, r * 1.3)
    else:
        pen.fill(circle(x + r * 0.06, y + r * 0.14, r * 1.03), "#0000002e")
        stops = (0, "#c9dbff"), (0.45, "#4275ee"), (1, "#1739a3")
        pen.fill(circle(x, y, r), Glow((x - r * 0.35, y - r * 0.4), centre, r, stops))


def _draw_mouse(pen: Pen, x: float, y: float, r: float) -> None:
    def pair(dx: float, dy: float, size: float) -> str:
        return "".join(circle(x + side * dx * r, y + dy * r, size * r) for side in (-1, 1))

    head = pair(0.72, -0.55, 0.52) + circle(x, y + r * 0.15, r * 0.8)
    pen.stroke(head, "#39404f", r * 0.16)
    pen.fill(head, "#b4bac6")
    pen.fill(pair(0.76, -0.6, 0.3) + circle(x, y + r * 0.52, r * 0.16), "#f08ca4")
    pen.fill(pair(0.3, 0.06, 0.11), DARK_INK)
    whiskers = (
        line([(x + side * r * 0.3, y + r * 0.52), (x + side * r * 1.15, y + r * dy)])
        for side in (-1, 1)
        for dy in (0.35, 0.75)
    )
    pen.stroke("".join(whiskers), "#39404f", max(1, r * 0.05))


def _draw_car(pen: Pen, x: float, y: float, r: float) -> None:
    def polygon(*corners: Point) -> str:
        return line([(x + dx * r, y + dy * r) for dx, dy in corners]) + "z"

    def wheels(size: float) -> str:
        return "".join(circle(x + side * 0.55 * r, y + 0.42 * r, size * r) for side in (-1, 1))

    body = box(x - r, y - 0.12 * r, 2 * r, 0.58 * r, 0.18 * r)
    body += polygon((-0.7, 0), (-0.45, -0.6), (0.3, -0.6), (0.68, 0))
    pen.stroke(body + wheels(0.26), "#ffffff", r * 0.16)
    pen.fill(body, "#2f62e0")
    pen.fill(
        polygon((-0.52, -0.12), (-0.37, -0.47), (-0.12, -0.47), (-0.12, -0.12))
        + polygon((0, -0.12), (0, -0.47), (0.23, -0.47), (0.45, -0.12)),
        "#dce8ff",
    )
    pen.fill(wheels(0.26), DARK_INK)
    pen.fill(wheels(0.1), "#dce8ff")


def draw_sign(pen: Pen, text: str, centre: Point, r: float, theme: Theme) -> None:
    """A person or a flag is drawn. Any other text is written."""
    x, y = centre
    if text == "person":
        figure = circle(x, y - 0.52 * r, 0.42 * r)
        figure += f"M{x - 0.7 * r:g} {y + r:g}a{0.7 * r:g} {r:g} 0 0 1 {1.4 * r:g} 0z"
        pen.stroke(figure, DARK_INK, r * 0.22)
        pen.fill(figure, "#ff9838")
    elif text == "flag":
        cloth = line([(x - 0.6 * r, y - r), (x + 0.9 * r, y - 0.4 * r), (x - 0.6 * r, y + 0.2 * r)])
        pen.stroke(line([(x - 0.6 * r, y - r), (x - 0.6 * r, y + r)]), theme.ink, r * 0.2)
        pen.stroke(cloth + "z", DARK_INK, r * 0.2)
        pen.fill(cloth + "z", theme.goal)
    else:
        pen.font(1.6 * r, theme.ink, 750)
        pen.write([(text, x, y)], 2.4 * r)
