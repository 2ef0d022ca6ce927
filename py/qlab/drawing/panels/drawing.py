"""Shaded panels, with each state in its place."""

from array import array
from collections import Counter
from functools import partial

from qlab.drawing.base import PORTRAIT_EM, Drawing, Pose, Shape, Surface, require
from qlab.drawing.items import Item, items_of, tight
from qlab.drawing.legend import Meaning
from qlab.drawing.panels.actions import MAX_KEYED, Actions, corner
from qlab.drawing.panels.layout import Layout
from qlab.drawing.pen import Pen, Text
from qlab.drawing.shapes import Point, arrow, box, cross
from qlab.drawing.sprites import draw_sign
from qlab.text.cells import OFFSETS
from qlab.text.directions import direction_of
from qlab.wire.packing import decoded, unpacked
from qlab.wire.pictures import HIDDEN, MAX_PANELS, MAX_PLACES, NO_ACTION, Picture, Scene, Step


class PanelsDrawing(Drawing):
    def __init__(self, scene: Scene, surface: Surface) -> None:
        super().__init__(scene, surface)
        panels = self._panels = scene["panels"]
        sides = len(panels["rows"]["labels"]), len(panels["columns"]["labels"])
        require(
            max(sides) <= MAX_PLACES
            and panels["at_once"] <= MAX_PANELS
            and len(panels["actions"]) < NO_ACTION
        )
        self._panel_of, self._cell_of = (
            unpacked(panels["panels"], "h"),
            unpacked(panels["cells"], "h"),
        )
        self._states = {
            place: s for s, place in enumerate(zip(self._panel_of, self._cell_of, strict=True))
        }
        self._actions = Actions(panels["actions"], self.theme)
        self.layout = Layout(
            panels, self.area, self.em, self._actions.has_ways or bool(panels["walls"])
        )
        self._draw_frames = self.pen.kept(partial(self.layout.draw_frames, theme=self.theme))
        self._shown: list[int] = []  # the panel in each slot

    @staticmethod
    def shape(scene: Scene) -> Shape:
        panels, em = scene["panels"], PORTRAIT_EM
        rows, columns, count = (
            len(panels["rows"]["labels"]),
            len(panels["columns"]["labels"]),
            panels["at_once"],
        )
        across = count if count <= 3 else -(-count // 2)
        down = -(-count // across)
        cell = min(170, 1600 // (columns * across), 1300 // (rows * down))
        width, height = (
            across * (columns * cell + 5 * em) + 6 * em,
            down * (rows * cell + 4 * em) + 2 * em,
        )
        return Shape(
            min(count, 2) * rows / columns + 0.3, (max(width, 32 * em), max(height, 14 * em))
        )

    def _spot(self, s: int) -> tuple[int, int] | None:
        """Its slot and its cell."""
        if s < len(self._panel_of) and self._panel_of[s] in self._shown:
            return self._shown.index(self._panel_of[s]), self._cell_of[s]
        return None

    def _centre(self, s: int) -> Point:
        return self.layout.centre(self._shown.index(self._panel_of[s]), self._cell_of[s])

    def _draw(self, picture: Picture, agent: int) -> None:
        pen, layout, theme, view = self.pen, self.layout, self.theme, picture["view"]
        states, firsts = unpacked(picture["states"], "H"), decoded(picture["firsts"])
        self._shown = sorted(set(map(self._panel_of.__getitem__, states)))
        items = items_of(picture) if layout.gap else []
        style = self._style(view, bool(items))
        if style == "colours":
            self._stretch(self._images(states, firsts, NO_ACTION - 1), self._actions.channels)
        else:
            self._stretch(self._images(states, decoded(picture["shades"]), HIDDEN), theme.channels)
        if style == "parts":
            self._draw_parts(items)
        elif style == "corners":
            self._draw_corners(items)
        self._draw_frames()
        ends = [spot for s in self._panels["endings"] if (spot := self._spot(s))]
        pen.fill("".join(layout.tile(*spot) for spot in ends), theme.wall)
        if style in ("letters", "corners") and not self._actions.has_ways:
            self._draw_borders(self._images(states, firsts, NO_ACTION))
        self._draw_fixtures()
        has_numbers = layout.has_text and view != "arrows" and style != "parts"
        if has_numbers:
            self._write_numbers(items, agent)
        if style == "letters":
            self._draw_letters(items, has_numbers)
        wrong = [self._centre(i.s) for i in items if any(e.is_wrong for e in i.entries)]
        crosses = "".join(
            cross(x + layout.width * 0.33, y - layout.height * 0.33, layout.size * 0.08)
            for x, y in wrong
        )
        pen.stroke(crosses, theme.card, layout.size * 0.11)
        pen.stroke(crosses, theme.bad, layout.size * 0.06)
        meanings: list[Meaning] = self._actions.meanings(pen, style, self.em)
        if ends:
            side = 0.8 * self.em
            meanings.append(
                (
                    lambda x, y: pen.fill(box(x - side / 2, y - side / 2, side, side), theme.wall),
                    "ending",
                )
            )
        self._draw_legend(meanings)

    def _style(self, view: str, has_items: bool) -> str:
        """How the actions are shown, given the room in a cell."""
        layout = self.layout
        if view == "visits" or not has_items:
            return "colours" if view == "arrows" else ""
        if view == "q":
            return "parts"
        if view == "arrows" or layout.is_roomy or not layout.has_text or self._actions.has_ways:
            return "letters"
        return "corners" if len(self._actions.names) <= MAX_KEYED else ""

    def _images(self, states: "array[int]", codes: bytes, blank: int) -> list[bytearray]:
        """For each slot, a byte for each cell."""
        cells, panel_of, cell_of = (
            self.layout.rows * self.layout.columns,
            self._panel_of,
            self._cell_of,
        )
        images = {panel: bytearray([blank]) * cells for panel in self._shown}
        for s, code in zip(states, codes, strict=True):
            images[panel_of[s]][cell_of[s]] = code
        return [*images.values()]

    def _stretch(self, images: list[bytearray], channels: list[bytes]) -> None:
        for image, area in zip(images, self.layout.slots, strict=True):
            self.pen.pixels(image, channels, self.layout.columns, area)

    def _draw_fixtures(self) -> None:
        """Each panel's title, its walls and its signs."""
        pen, layout, theme, size = self.pen, self.layout, self.theme, self.layout.size
        for slot, panel in enumerate(self._shown):
            layout.write_title(pen, slot, self._panels["titles"][panel], theme)
            if walls := "".join(layout.between(slot, *pair) for pair in self._panels["walls"]):
                pen.stroke(walls + box(*layout.slots[slot]), theme.ink, max(1.5, size * 0.075))
            placed = Counter[int]()
            for sign in self._panels["signs"]:
                if sign["panel"] == panel and sign["cell"] >= 0 and placed[sign["cell"]] < 2:
                    (x, y), side = layout.centre(slot, sign["cell"]), 2 * placed[sign["cell"]] - 1
                    placed[sign["cell"]] += 1
                    spot = x + side * layout.width * 0.31, y - layout.height * 0.29
                    draw_sign(pen, sign["text"], spot, size * 0.14, theme)

    def _draw_borders(self, images: list[bytearray]) -> None:
        """A line runs between two cells whose best actions differ."""
        layout, columns = self.layout, self.layout.columns
        sides = (
            layout.between(slot, cell, other)
            for slot, image in enumerate(images)
            for cell, code in enumerate(image)
            for other in ([cell + 1] if (cell + 1) % columns else []) + [cell + columns]
            if other < len(image) and code != image[other] and NO_ACTION not in (code, image[other])
        )
        self.pen.stroke("".join(sides), self.theme.ink, max(1.5, layout.size * 0.075))

    def _draw_corners(self, items: list[Item]) -> None:
        layout, paths = self.layout, dict[int, list[str]]()
        for item in items:
            for entry in item.best[:1]:
                x, y = self._centre(item.s)
                shape = corner(x - layout.width / 2, y - layout.height / 2, layout.size * 0.36)
                paths.setdefault(entry.code, []).append(shape)
        for code, shapes in paths.items():
            self.pen.fill("".join(shapes), self._actions.colour(code))

    def _draw_parts(self, items: list[Item]) -> None:
        layout, actions = self.layout, self._actions
        width, height = layout.width - layout.gap, layout.height - layout.gap
        parts = [
            (e, actions.part(e.code, self._centre(i.s), width, height))
            for i in items
            for e in i.entries
        ]
        tiles = "".join(self.outline(item.s) for item in items)
        self.pen.fill(tiles, self.theme.card)
        self._fill_shades((entry.shade, box(*area)) for entry, area in parts)
        self.pen.stroke(tiles, self.theme.faint, 2)  # the frames cover its outer half
        _, _, wide, high = actions.part(0, (0, 0), width, height)
        size = min(high * 0.8, wide * 0.46, 0.9 * self.em)
        if size < 0.5 * self.em:
            dots = "".join("M{:g} {:g}h.1".format(*area.centre) for e, area in parts if e.is_best)
            self.pen.stroke(dots, self.theme.ink, min(wide, high) * 0.4)
            return
        for is_best in (False, True):
            self.pen.font(size, self.theme.ink, 800 if is_best else 400)
            self.pen.write(
                [(e.label if wide > 2.6 * self.em else tight(e), *area.centre) for e, area in parts if e.is_best == is_best],
                wide * 0.94,
            )

    def _write_numbers(self, items: list[Item], agent: int) -> None:
        """The number in the agent's cell makes room for it."""
        pen, layout = self.pen, self.layout
        size = min(max(layout.size * 0.23, 0.68 * self.em), 1.3 * self.em)
        pen.font(size, self.theme.ink, 600 if layout.is_roomy else 500)
        texts = [(i.label if layout.is_roomy else tight(i), *self._centre(i.s)) for i in items if i.s != agent]
        pen.write(texts, layout.width * (0.58 if self._actions.has_ways else 0.84))
        for item in (item for item in items if item.s == agent and layout.is_roomy):
            x, y = self._centre(agent)
            pen.font(size * 0.8, self.theme.ink, 600)
            pen.write([(item.label, x + layout.width * 0.26, y + layout.height * 0.33)], layout.width * 0.35)

    def _draw_letters(self, items: list[Item], beside_numbers: bool) -> None:
        """An arrow for an action that points somewhere, and letters for any other."""
        pen, actions, size = self.pen, self._actions, self.layout.size
        arrows: dict[bool, list[str]] = {False: [], True: []}
        texts: dict[bool, list[Text]] = {False: [], True: []}
        for item in items:
            (x, y), best = self._centre(item.s), item.best
            reach = (
                (0.32, 0.43, 0.13)
                if beside_numbers
                else (0.06, 0.34, 0.14)
                if best[1:]
                else (-0.22, 0.24, 0.22)
            )
            for entry in best:
                if (way := actions.ways[entry.code]) is not None:
                    arrows[entry.is_wrong].append(
                        f"M{x:g} {y:g}{arrow(way, *(size * r for r in reach))}"
                    )
            if named := [entry for entry in best if actions.ways[entry.code] is None]:
                is_aside = beside_numbers or len(named) < len(best)
                spot = (
                    (x - size * 0.28, y + size * 0.3)
                    if is_aside and actions.has_ways
                    else (x, y + size * 0.3 * is_aside)
                )
                text = " ".join(actions.letters[entry.code] for entry in named[:2])
                texts[any(entry.is_wrong for entry in named)].append((text, *spot))
        for is_wrong, colour in ((False, self.theme.ink), (True, self.theme.bad)):
            pen.fill("".join(arrows[is_wrong]), colour)
            pen.font(
                size * 0.22 if beside_numbers else min(size * 0.55, size * 0.2 + 0.45 * self.em),
                colour,
                700,
            )
            pen.write(
                texts[is_wrong],
                self.layout.width * (0.36 if beside_numbers and actions.has_ways else 0.85),
            )

    def state_at(self, x: float, y: float) -> int | None:
        spot = self.layout.cell_at(x, y)
        return self._states.get((self._shown[spot[0]], spot[1])) if spot else None

    def beside(self, s: int, move: int) -> int:
        """It skips empty cells, and goes on into the next panel."""
        layout, (down, right) = self.layout, OFFSETS[move]
        if not (spot := self._spot(s)):
            return int(unpacked(self.picture["states"], "H")[0])
        row, column = divmod(spot[1], layout.columns)
        column += spot[0] * layout.columns
        while True:
            row, column = row + down, column + right
            slot, within = divmod(column, layout.columns)
            if not (0 <= row < layout.rows and 0 <= slot < len(self._shown)):
                return s
            if (place := (self._shown[slot], row * layout.columns + within)) in self._states:
                return self._states[place]

    def outline(self, s: int) -> str:
        return self.layout.tile(*spot) if (spot := self._spot(s)) else ""

    def pose(self, s: int) -> Pose | None:
        """The agent keeps clear of whatever its cell has to show."""
        if not self._spot(s):
            return None
        (x, y), layout = self._centre(s), self.layout
        if not layout.has_text:
            return (x, y), max(layout.size * 0.42, 0.3 * self.em)
        if self.picture["view"] == "q":
            return (x, y), layout.size * (0.13 if self._actions.has_ways else 0.25)
        if not layout.is_roomy:
            return (x, y), layout.size * 0.33
        if self.picture["view"] == "arrows":
            return (x - layout.width * 0.22, y + layout.height * 0.3), layout.size * 0.16
        return (x, y), layout.size * 0.21

    def _draw_agent(self, pen: Pen, pose: Pose) -> None:
        (x, y), r = pose
        for sign in self._panels["signs"]:
            if sign["cell"] < 0 and [sign["panel"]] == self._shown:
                draw_sign(pen, sign["text"], (x - r * 0.15, y - r * 0.75), r * 0.75, self.theme)
        super()._draw_agent(pen, pose)

    def _mark_step(self, pen: Pen, step: Step) -> None:
        theme, size = self.theme, self.layout.size
        pen.stroke(self.outline(step["s"]), theme.accent, self.line_width * 1.3)
        is_clear = self._spot(step["s"]) and self.picture["view"] != "q"
        if is_clear and (way := direction_of(step["action"])) is not None:
            shape = "M{:g} {:g}".format(*self._centre(step["s"])) + arrow(
                way, size * 0.3, size * 0.62, size * 0.2
            )
            pen.stroke(shape, theme.card, max(2, size * 0.045))
            pen.fill(shape, theme.accent)

    def _tag_at(self, step: Step, width: float, height: float) -> Point | None:
        """Above its cell or, if the agent went up or there is no room, below it."""
        if not (spot := self._spot(step["s"])):
            return None
        (x, y), way = self._centre(step["s"]), direction_of(step["action"])
        below = (way is not None and OFFSETS[way][0] < 0) or (spot[1] < self.layout.columns and way is None)
        return x, y + (1 if below else -1) * (self.layout.height * 0.42 + height / 2)


