"""The things that move over the grid: the agent, and the marks of its last step."""

import math

from qlab.page.canvas.palette import Theme
from qlab.page.canvas.pen import Pen, Point, arrow, box, circle, line
from qlab.page.canvas.scenery import Layout
from qlab.text.cells import OFFSETS
from qlab.wire.pictures import Step


def draw_agent(pen: Pen, centre: Point, r: float, look: str) -> None:
    x, y = centre
    if look == "mouse":
        _draw_mouse(pen, x, y, r * 1.05)
        return
    pen.fill(circle(x + r * 0.06, y + r * 0.14, r * 1.03), "#0000002e")
    shading = pen.context.createRadialGradient(x - r * 0.35, y - r * 0.4, r * 0.05, x, y, r)
    for share, colour in ((0, "#c9dbff"), (0.45, "#4275ee"), (1, "#1739a3")):
        shading.addColorStop(share, colour)
    pen.fill(circle(x, y, r), shading)


def _draw_mouse(pen: Pen, x: float, y: float, r: float) -> None:
    def pair(dx: float, dy: float, size: float) -> str:
        return "".join(circle(x + side * dx * r, y + dy * r, size * r) for side in (-1, 1))

    head = pair(0.72, -0.55, 0.52) + circle(x, y + r * 0.15, r * 0.8)
    pen.stroke(head, "#39404f", r * 0.16)
    pen.fill(head, "#b4bac6")
    pen.fill(pair(0.76, -0.6, 0.3) + circle(x, y + r * 0.52, r * 0.16), "#f08ca4")
    pen.fill(pair(0.3, 0.06, 0.11), "#161b28")
    whiskers = (
        line([(x + side * r * 0.3, y + r * 0.52), (x + side * r * 1.15, y + r * dy)])
        for side in (-1, 1)
        for dy in (0.35, 0.75)
    )
    pen.stroke("".join(whiskers), "#39404f", max(1, r * 0.05))


def draw_step(pen: Pen, layout: Layout, theme: Theme, step: Step, small: bool) -> None:
    """The move meant is a blue arrow, hollow if it slipped; the move made then is orange."""
    size, start, slipped = layout.size, layout.starts[step["s"]], step["moved"] != step["a"]
    pen.stroke(layout.tile(step["s"]), theme.accent, max(1.5, size * 0.03))
    tail, tip, head = (0.0, 0.17, 0.11) if small else (0.3, 0.66, 0.2)
    for move in dict.fromkeys((step["a"], step["moved"])):
        shape = start + arrow(move, size * tail, size * tip, size * head)
        is_hollow = slipped and move == step["a"]
        pen.stroke(shape, theme.accent if is_hollow else theme.card, max(2, size * 0.045))
        pen.fill(shape, theme.card if is_hollow else theme.slip if slipped else theme.accent)


def draw_change(pen: Pen, layout: Layout, theme: Theme, step: Step) -> None:
    """A tag with the entry that changed, on the side away from where the agent went."""
    (x, y), em = layout.centres[step["s"]], layout.em
    text = f"Q({'↑→↓←'[step['a']]})  {step['label']}"
    pen.font(0.85 * em, theme.card, 600)
    width, height = pen.width_of(text) + em, 1.5 * em
    below = OFFSETS[step["moved"]][0] < 0 or OFFSETS[step["a"]][0] < 0
    y += (1 if below else -1) * max(layout.size * 0.47, layout.size * 0.3 + height / 2)
    x = min(max(x, width / 2), layout.width - width / 2)
    y = min(max(y, height / 2), layout.height - height / 2)
    pen.fill(box(x - width / 2, y - height / 2, width, height, height / 2), theme.ink)
    pen.font(0.85 * em, theme.card, 600)
    pen.write([(text, x, y)])


def glide(layout: Layout, step: Step, share: float) -> Point:
    """Where the agent is, part of the way through a step. A blocked move is a nudge."""
    (x, y), (x2, y2) = layout.centres[step["s"]], layout.centres[step["entered"]]
    if step["entered"] == step["s"]:
        (down, right), reach = OFFSETS[step["moved"]], math.sin(math.pi * share) * layout.size * 0.2
        return x + right * reach, y + down * reach
    eased = share * share * (3 - 2 * share)
    return x + (x2 - x) * eased, y + (y2 - y) * eased
