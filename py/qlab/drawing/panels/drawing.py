"""Shaded panels, with each state in its place."""

from collections import Counter
from collections.abc import Iterable
from functools import partial

from qlab.drawing.base import PORTRAIT_EM, Drawing, Pose, Shape, Surface, require
from qlab.drawing.items import items_of
from qlab.drawing.legend import mark, note, uncertain
from qlab.drawing.panels.actions import Actions, Style
from qlab.drawing.panels.cells import Cells
from qlab.drawing.panels.layout import Layout
from qlab.drawing.pen import Pen
from qlab.drawing.shapes import Point, arrow, box, tile
from qlab.drawing.sprites import draw_sign
from qlab.text.directions import OFFSETS, direction_of
from qlab.wire.packing import decoded, unpacked
from qlab.wire.pictures import HIDDEN, MAX_PANELS, MAX_PLACES, NO_ACTION, Picture, Scene, Step


class PanelsDrawing(Drawing):
    needs_scale = True

    def __init__(self, scene: Scene, surface: Surface) -> None:
        super().__init__(scene, surface)
        panels = self._panels = scene["panels"]
        require(max(len(panels["rows"]["labels"]), len(panels["columns"]["labels"])) <= MAX_PLACES)
        require(panels["at_once"] <= MAX_PANELS and len(panels["actions"]) < NO_ACTION)
        self._panel_of = unpacked(panels["panels"], "h")
        self._cell_of = unpacked(panels["cells"], "h")
        places = zip(self._panel_of, self._cell_of, strict=True)
        self._states = {place: s for s, place in enumerate(places)}
        self._actions = Actions(panels["actions"], self.theme)
        is_a_map = self._actions.has_ways or bool(panels["walls"])
        self.layout = Layout(panels, self.area, self.em, is_square=is_a_map)
        self._cells = Cells(self.pen, self.layout, self._actions, self.theme)
        self._draw_frames = self.pen.kept(partial(self.layout.draw_frames, theme=self.theme))
        self._shown: list[int] = []  # the panel in each slot

    @staticmethod
    def shape(scene: Scene) -> Shape:
        panels, em, count = scene["panels"], PORTRAIT_EM, scene["panels"]["at_once"]
        rows, columns = len(panels["rows"]["labels"]), len(panels["columns"]["labels"])
        across, down = (count, 1) if count <= 3 else (-(-count // 2), 2)
        cell = min(170, 1600 // (columns * across), 1300 // (rows * down))
        width = max(across * (columns * cell + 5 * em) + 6 * em, 32 * em)
        height = max(down * (rows * cell + 4 * em) + 2 * em, 14 * em)
        return Shape(min(count, 2) * rows / columns + 0.3, (width, height))

    def _spot(self, s: int) -> tuple[int, int] | None:
        """Its slot and its cell."""
        if s < len(self._panel_of) and self._panel_of[s] in self._shown:
            return self._shown.index(self._panel_of[s]), self._cell_of[s]
        return None

    def _centre(self, s: int) -> Point:
        return self.layout.centre(self._shown.index(self._panel_of[s]), self._cell_of[s])

    def _draw(self, picture: Picture, agent: int | None) -> None:
        layout, cells = self.layout, self._cells
        states, firsts = unpacked(picture["states"], "H"), decoded(picture["firsts"])
        self._shown = sorted(set(map(self._panel_of.__getitem__, states)))
        placed = [(item, self._centre(item.s)) for item in items_of(picture)] if layout.gap else []
        style = cells.style(picture, bool(placed))
        if picture["view"] == "traces":  # only the trail has numbers
            placed = [(item, centre) for item, centre in placed if item.number]
        if style == "colours":
            self._stretch(self._images(states, firsts, NO_ACTION - 1), self._actions.channels)
        else:
            shades = decoded(picture["shades"])
            self._stretch(self._images(states, shades, HIDDEN), self.tinted.channels)
        if style == "parts":
            cells.draw_parts(placed, "".join(self.outline(item.s) for item, _ in placed), picture)
        elif style == "corners":
            cells.draw_corners(placed)
        self._draw_frames()
        endings = "".join(map(self.outline, self._panels["endings"]))
        self.pen.fill(endings, self.theme.wall)
        # Among many actions that are written out, borders would look like walls.
        is_a_choice = len(self._actions.names) == 2 and style not in ("", "colours", "parts")
        if (is_a_choice or style in ("corners", "borders")) and not self._actions.has_ways:
            self._draw_borders(self._images(states, firsts, NO_ACTION))
        self._draw_fixtures()
        has_numbers = layout.has_text and style not in ("parts", "letters alone")
        if has_numbers:
            cells.write_numbers(placed, agent)
        if style in ("letters", "letters alone"):
            cells.draw_arrows(placed, has_numbers)
            cells.write_letters(placed, has_numbers, agent)
        cells.draw_crosses(placed, agent)
        is_unsure = style.startswith("letters") and any(
            e.is_unsure for i, _ in placed for e in i.entries
        )
        self._draw_key(style, agent, bool(endings), is_unsure)

    def _draw_key(
        self, style: Style, agent: int | None, has_endings: bool, is_unsure: bool
    ) -> None:
        meanings, side = self._actions.meanings(self.pen, style, self.em), 0.8 * self.em
        if style == "letters alone" and not meanings and not self._actions.has_ways:
            meanings.append(note(f"Cells show {self.picture['best']} actions"))
        if is_unsure:
            meanings.append(uncertain(self.pen, self.em, self.theme))
        if has_endings:
            square = partial(tile, width=side, height=side)
            meanings.append(mark(self.pen, self.theme.wall, square, "ending"))
        if agent is not None and not self._spot(agent):
            meanings = [note("The agent is in a state that has no place")]
        self._draw_legend(meanings, self.layout.area)

    def _images(self, states: Iterable[int], codes: bytes, blank: int) -> list[bytearray]:
        """For each slot, a byte for each cell."""
        panel_of, cell_of = self._panel_of, self._cell_of
        cells = self.layout.rows * self.layout.columns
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
        if self.picture["is_by_action"]:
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
        is_clear = self._spot(step["s"]) and not self.picture["is_by_action"]
        if is_clear and (way := direction_of(step["action"])) is not None:
            x, y = self._centre(step["s"])
            shape = f"M{x:g} {y:g}{arrow(way, size * 0.3, size * 0.62, size * 0.2)}"
            pen.stroke(shape, theme.card, max(2, size * 0.045))
            pen.fill(shape, theme.accent)

    def _tag_at(self, step: Step, width: float, height: float) -> Point | None:
        """Above its cell or, if the agent went up or there is no room, below it."""
        if not (spot := self._spot(step["s"])):
            return None
        (x, y), way = self._centre(step["s"]), direction_of(step["action"])
        below = spot[1] < self.layout.columns if way is None else OFFSETS[way][0] < 0
        return x, y + (1 if below else -1) * (self.layout.height * 0.42 + height / 2)
