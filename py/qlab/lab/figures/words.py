"""What the reply says of a figure."""

import math
import re
from collections.abc import Iterator
from operator import itemgetter

from qlab.course.figures import Summary
from qlab.lab.core import Lab
from qlab.lab.figures.order import USUAL_SEED, Order
from qlab.lab.shelf import GIVEN
from qlab.text.errors import listed
from qlab.text.numbers import counted, short
from qlab.wire.figure import Axes, Figure, Line, name_of
from qlab.wire.packing import unpacked

MOST_VALUES = 5  # of one line, in the reply


def notes(order: Order, is_stopped: bool) -> list[str]:
    found, book = [], order.recipe.get("book_runs", 0)
    if is_stopped:
        found.append("It was stopped early, so it shows only what was finished.")
    elif order.runs < book:
        found.append(f"This uses {counted(order.runs, 'run')}, and the book uses {book:,}.")
    if order.seed != USUAL_SEED:
        found.append(f"The first seed is {order.seed}.")
    return found


def main_numbers(order: Order, figure: Figure) -> Iterator[str]:
    for recipe, panel in zip(order.recipe["panel"], figure["panels"], strict=True):
        if chart := panel.get("chart"):
            heading, note = panel["heading"], panel["note"]
            yield f"{heading} ({note}):" if note else f"{heading}:"
            for line in chart["lines"]:
                yield f"  {line['label']}: {_about(line, chart['axes'], recipe.get('summary'))}"


def _about(line: Line, axes: Axes, summary: Summary | None) -> str:
    def shown(y: float) -> str:
        return f"{y:.0%}" if axes.get("percent") else f"{y:,.0f}" if abs(y) >= 1e3 else short(y, 3)

    pairs = zip(unpacked(line["x"]), unpacked(line["y"]), strict=True)
    points = [(x, y) for x, y in pairs if math.isfinite(y)]
    if not points:
        return "every run diverged"
    if summary == "late":
        late = [y for _, y in points[-max(len(points) // 10, 1) :]]
        return f"{shown(sum(late) / len(late))} over the last tenth"
    if summary == "last":
        return f"{shown(points[-1][1])} at the end"
    if summary == "lowest":
        x, y = min(points, key=itemgetter(1))
        return f"lowest at {axes['x']} {short(x)}, with {shown(y)}"
    if summary == "highest":
        x, y = max(points, key=itemgetter(1))
        return f"highest at {axes['x']} {short(x)}, with {shown(y)}"
    stride = math.ceil(len(points) / MOST_VALUES)
    chosen = points[stride - 1 :: stride]
    return ", ".join(f"V({name_of(x, axes) or short(x)}) = {shown(y)}" for x, y in chosen)


def edited_files(lab: Lab, order: Order) -> str:
    """The names of the agents and worlds that the figure uses and that the user has changed."""
    named = {word for line in order.commands for word in re.findall(r"[\w-]+", line)}
    found = [
        file.name
        for file in lab.shelf
        if file.name in named
        and file.name in GIVEN.get(file.kind, ())
        and file.text != file.original
    ]
    return listed(found, "and") if found else ""
