"""What is inside the cells of a panel: numbers, and actions in a style that fits."""

from qlab.drawing.items import Item, tight
from qlab.drawing.palette import Theme
from qlab.drawing.panels.actions import MAX_KEYED, Actions, Style, corner
from qlab.drawing.panels.layout import Layout
from qlab.drawing.pen import Pen, Text, fill_each
from qlab.drawing.shapes import Point, arrow, box, cross
from qlab.wire.pictures import Picture

Placed = list[tuple[Item, Point]]  # each state on show, with the centre of its cell


class Cells:
    def __init__(self, pen: Pen, layout: Layout, actions: Actions, theme: Theme) -> None:
        self.pen, self.layout, self.actions, self.theme = pen, layout, actions, theme

    def style(self, picture: Picture, has_items: bool) -> Style:
        view = picture["view"]
        if has_items and picture["is_by_action"]:
            return "parts"
        if view in ("visits", "traces") or not has_items:
            return "colours" if view == "arrows" else ""
        if view == "arrows" or not self.layout.has_text:
            return "letters alone"
        if self.layout.is_roomy or self.actions.has_ways:
            return "letters"
        if len(self.actions.names) <= MAX_KEYED:
            return "corners"
        return "letters alone" if view == "optimal" else "borders"

    def draw_corners(self, placed: Placed) -> None:
        """A corner has the colour of the best action."""
        width, height, size = self.layout.width, self.layout.height, self.layout.size * 0.36
        corners = (
            (self.actions.colour(entry.code), corner(x - width / 2, y - height / 2, size))
            for item, (x, y) in placed
            for entry in item.best[:1]
            if not (entry.is_unsure and item.best[1:])
        )
        fill_each(self.pen, corners)

    def draw_parts(self, placed: Placed, tiles: str, picture: Picture) -> None:
        """Each action has a part of the cell, with its own shade and number."""
        pen, em, gap = self.pen, self.layout.em, self.layout.gap
        theme, with_zeros = self.theme.tinted(picture["tint"]), picture["view"] != "traces"
        tile = self.layout.width - gap, self.layout.height - gap
        parts = [(e, self.actions.part(e.code, at, *tile)) for i, at in placed for e in i.entries]
        pen.fill(tiles, theme.card)
        fill_each(pen, ((theme.shade(entry.shade), box(*area)) for entry, area in parts))
        pen.stroke(tiles, theme.faint, 2)  # the frames cover its outer half
        _, _, width, height = self.actions.part(0, (0, 0), *tile)
        size = min(height * 0.8, width * 0.46, 0.9 * em)
        if size < 0.5 * em or not parts or not parts[0][0].label:
            dots = "".join("M{:g} {:g}h.1".format(*area.centre) for e, area in parts if e.is_best)
            pen.stroke(dots, theme.ink, min(width, height) * 0.4)
            return
        texts: dict[bool, list[Text]] = {False: [], True: []}
        for entry, area in parts:
            label = entry.label if width > 2.6 * em else tight(entry)
            if entry.number or with_zeros:
                texts[entry.is_best].append((label, *area.centre))
        for is_best, written in texts.items():
            pen.font(size, theme.ink, 800 if is_best else 400)
            pen.write(written, width * 0.94)

    def write_numbers(self, placed: Placed, agent: int | None) -> None:
        """The number in the agent's cell makes room for it."""
        pen, layout, is_roomy = self.pen, self.layout, self.layout.is_roomy
        size = min(max(layout.size * 0.23, 0.68 * layout.em), 1.3 * layout.em)
        texts = [(i.label if is_roomy else tight(i), *at) for i, at in placed if i.s != agent]
        pen.font(size, self.theme.ink, 600 if is_roomy else 500)
        pen.write(texts, layout.width * (0.58 if self.actions.has_ways else 0.84))
        if is_roomy:
            right, down = layout.width * 0.26, layout.height * 0.33
            texts = [(i.label, x + right, y + down) for i, (x, y) in placed if i.s == agent]
            pen.font(size * 0.8, self.theme.ink, 600)
            pen.write(texts, layout.width * 0.35)

    def draw_arrows(self, placed: Placed, beside_numbers: bool) -> None:
        """For the best actions that point somewhere."""
        alone, among = (-0.22, 0.24, 0.22), (0.06, 0.34, 0.14)  # tail, tip and head
        if beside_numbers:
            alone = among = 0.32, 0.43, 0.13
        elif not self.layout.has_text:
            alone, among = (-0.3, 0.32, 0.4), (0.04, 0.42, 0.3)
        arrows = []
        for item, (x, y) in placed:
            lengths = [self.layout.size * share for share in (among if item.best[1:] else alone)]
            for entry in item.best:
                if (way := self.actions.ways[entry.code]) is not None:
                    arrows.append((entry.ink(self.theme), f"M{x:g} {y:g}{arrow(way, *lengths)}"))
        fill_each(self.pen, arrows)

    def write_letters(self, placed: Placed, beside_numbers: bool, agent: int | None) -> None:
        """For the other best actions. They make room for an arrow, or for the agent's number."""
        actions, size, width = self.actions, self.layout.size, self.layout.width
        texts: dict[tuple[str, float], list[Text]] = {}
        for item, (x, y) in placed:
            if named := [entry for entry in item.best if actions.ways[entry.code] is None]:
                is_shared = actions.has_ways or (beside_numbers and item.s == agent)
                aside = -0.28 * size if is_shared else 0, 0.3 * size
                right, down = aside if beside_numbers or named != item.best else (0, 0)
                colour = max(named, key=lambda entry: entry.is_wrong).ink(self.theme)
                room = width * (0.36 if beside_numbers and is_shared else 0.85)
                text = " ".join(actions.letters[entry.code] for entry in named[:2])
                texts.setdefault((colour, room), []).append((text, x + right, y + down))
        large = min(size * 0.55, size * 0.2 + 0.45 * self.layout.em)
        for (colour, room), written in texts.items():
            self.pen.font(size * 0.22 if beside_numbers else large, colour, 700)
            self.pen.write(written, room)

    def draw_crosses(self, placed: Placed, agent: int | None) -> None:
        """Where a best action is wrong. In the agent's cell, the usual corner has the number."""
        size, right, down = self.layout.size, self.layout.width * 0.33, self.layout.height * 0.33
        crosses = "".join(
            cross(x + right, y - down if item.s == agent else y + down, size * 0.07)
            for item, (x, y) in placed
            if any(entry.is_wrong for entry in item.entries)
        )
        self.pen.stroke(crosses, self.theme.card, size * 0.09)
        self.pen.stroke(crosses, self.theme.bad, size * 0.05)
