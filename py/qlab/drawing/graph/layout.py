"""Finds a place for each action, line and label of a graph, among its states.

Each thing in turn tries some places and takes the least crowded. Then all of them try again.
"""

import math
from dataclasses import dataclass, field

from qlab.drawing.graph.room import LINE, SOLID, Box, Room
from qlab.drawing.graph.sketch import SMALL, Sketch
from qlab.drawing.pen import Area, span_of
from qlab.drawing.shapes import Curve
from qlab.wire.pictures import Choice, Edge, Graph

BENDS = (0, 0.14, -0.14, 0.3, -0.3, 0.5, -0.5)
NUDGES = (0, 0.8, -0.8, 1.8, -1.8, 3, -3, 4.5, -4.5)
TURNS = [complex(math.cos(i * math.tau / 16), math.sin(i * math.tau / 16)) for i in range(16)]


@dataclass
class Link:
    """From an action to one of its outcomes."""

    edge: Edge
    curve: Curve  # from centre to centre
    squares: list[int] = field(default_factory=list)  # that it runs through
    label: Box | None = None
    shaft: str = ""
    head: str = ""


@dataclass
class Fork:
    """An action, the stem from its state, and its outcomes."""

    choice: Choice
    box: Box
    stem: Curve
    links: list[Link] = field(default_factory=list)
    claims: list[tuple[list[int], int]] = field(default_factory=list)


class Layout:
    def __init__(self, graph: Graph, area: Area, em: float) -> None:
        self.sketch, choices = Sketch(graph, area, em), graph["choices"]
        self.nodes, self.unit = self.sketch.nodes, self.sketch.unit
        unit = self.unit
        self._room = Room(area, unit / 2)
        for box in self.nodes:
            self._room.add(self._room.under(box.grown(0.15 * unit)), SOLID)
        self.forks = [self._place(choice) for choice in choices]
        for number, fork in enumerate(self.forks):
            for squares, cost in fork.claims:
                self._room.add(squares, -cost)
            self.forks[number] = self._place(fork.choice)
        self._label()
        for fork in self.forks:
            for link in fork.links:  # an arrow starts under its action, whose size can change
                ends = Box(fork.box.centre, 0), self.nodes[link.edge["to"]]
                link.shaft, link.head = self._visible(link.curve, *ends).arrow(0.68 * unit)

    def _place(self, choice: Choice) -> Fork:
        """Tries the few best spots in full, with their lines, and takes the room of the best."""
        room, spots = self._room, self._spots(choice)
        tried = [(cost, *self._fork(choice, box)) for cost, box in spots]
        _, _, fork = min(tried, key=lambda found: found[0] + found[1])
        home = self.nodes[choice["s"]]
        fork.claims = [(room.under(fork.box), SOLID), (self._near(fork.stem, home, fork.box), LINE)]
        for link in fork.links:
            link.squares = self._near(link.curve, fork.box, self.nodes[link.edge["to"]])
            fork.claims.append((link.squares, LINE))
        for squares, cost in fork.claims:
            room.add(squares, cost)
        return fork

    def _spots(self, choice: Choice) -> list[tuple[float, Box]]:
        """The most promising places for an action, each with its cost."""
        unit, home = self.unit, self.nodes[choice["s"]]
        size, ideal = self.sketch.size_of(choice), self.sketch.ideal(choice)
        if self.sketch.fan_of(choice):
            return [(0, Box(ideal, size))]
        centres = [ideal + complex(x, y) * unit for x in NUDGES for y in NUDGES]
        centres += [home.centre + turn * reach * unit for turn in TURNS for reach in (4.4, 6)]
        boxes, crowded = [Box(z, size) for z in centres], home.grown(0.7 * unit)
        pull = 12 if self.sketch.is_straight else 5  # a chain looks best if it repeats itself

        def cost(box: Box) -> float:
            away = abs(box.centre - ideal) / unit
            return self._room.cost(self._room.under(box)) + pull * math.pow(away, 1.5)

        clear = [box for box in boxes if not crowded.overlaps(box)] or boxes
        return sorted(((cost(box), box) for box in clear), key=lambda spot: spot[0])[:5]

    def _fork(self, choice: Choice, box: Box) -> tuple[float, Fork]:
        """An action in that box, and the cost of its lines."""
        home, targets = self.nodes[choice["s"]], [self.nodes[e["to"]] for e in choice["edges"]]
        is_blade, total, curves = bool(self.sketch.fan_of(choice)), 0.0, []
        for start, end in ((home, box), *((box, target) for target in targets)):
            length = abs(end.centre - start.centre) / self.unit or 1
            if home in targets:  # the line to the action and the line back bow apart
                bulge = 1.5 if targets[1:] else 2.2
                wanted = min(0.36, bulge / length) if home in (start, end) else 0
            else:  # the lines flow through the action
                way = (end if start is box else targets[0]).centre - home.centre
                most = 0.3 if is_blade else min(0.3, 1.8 / length)
                wanted = min(
                    max(-0.6 * ((box.centre - home.centre) / (way or 1)).imag, -most), most
                )
            bends = (wanted,) if is_blade else (wanted, *BENDS)
            cost, bend = min(
                (self._line_cost(start, end, b) + 60 * abs(b - wanted), b) for b in bends
            )
            total += cost
            curves.append(Curve.bent(start.centre, end.centre, bend))
        return total, Fork(choice, box, curves[0], [*map(Link, choice["edges"], curves[1:])])

    def _points(self, curve: Curve, start: Box, end: Box, every: float) -> list[complex]:
        """Along the part of it that lies between the two boxes."""
        count = int(abs(curve.end - curve.start) / (every * self.unit)) + 2
        near, far = (box.grown(0.7 * self.unit).size / 2 for box in (start, end))
        return [
            z
            for z in (curve.at(i / count) for i in range(1, count))
            if abs((away := z - start.centre).real) > near.real or abs(away.imag) > near.imag
            if abs((away := z - end.centre).real) > far.real or abs(away.imag) > far.imag
        ]

    def _near(self, curve: Curve, start: Box, end: Box) -> list[int]:
        return self._room.around(self._room.along(self._points(curve, start, end, 0.5)))

    def _line_cost(self, start: Box, end: Box, bend: float) -> float:
        points = self._points(Curve.bent(start.centre, end.centre, bend), start, end, 0.9)
        return self._room.cost(self._room.along(points)) + 0.5 * len(points)

    def _label(self) -> None:
        """Where the blades of a fan do just the same, only the first is labelled."""
        for s in range(len(self.nodes)):
            self._room.add(self._room.under(self.perch(s)), SOLID)
        for fork in self.forks:
            fan = self.sketch.fan_of(fork.choice)
            alike = [choice for choice in fan if choice["edges"] == fork.choice["edges"]]
            for link in fork.links if not alike or alike[0] is fork.choice else ():
                if text := f"{link.edge['chance']} {link.edge['reward']}".strip():
                    self._room.add(link.squares, -LINE)
                    link.label = self._label_box(fork, link, text)
                    self._room.add(link.squares, LINE)
                    self._room.add(self._room.under(link.label), SOLID)

    def _label_box(self, fork: Fork, link: Link, text: str) -> Box:
        """On its line, where there is no doubt which line is meant, or else beside it."""
        unit, options = self.unit, []
        size = complex(span_of(text) * SMALL + 0.3, 1) * unit
        curve = self._visible(link.curve, fork.box, self.nodes[link.edge["to"]])
        length = abs(curve.end - curve.start)
        for t in (0.4, 0.5, 0.3, 0.6, 0.2, 0.7, 0.12):
            way = curve.way(t)
            covered = min(size.real / (abs(way.real) or 1e-9), size.imag / (abs(way.imag) or 1e-9))
            hides_the_head = (1 - t) * length < covered / 2 + 0.9 * unit
            aside = (abs(way.imag) * size.real + abs(way.real) * size.imag) / 2 + 0.15 * unit
            for shift, dislike in ((0, 200 if hides_the_head else 0), (aside, 25), (-aside, 28)):
                box = Box(curve.at(t) - way * 1j * shift, size)
                crowding = self._room.cost(self._room.under(box.grown(-0.12 * unit)))
                options.append((crowding + dislike + 30 * abs(t - 0.38), box))
        return min(options, key=lambda option: option[0])[1]

    def perch(self, s: int) -> Box:
        """Where the agent sits: on the shoulder of its state."""
        box, unit = self.nodes[s], self.unit
        return Box(box.centre - box.size / 2 + unit * (0.2 + 0.2j), unit * (1.5 + 1.2j))

    def _visible(self, curve: Curve, start: Box, end: Box) -> Curve:
        """The part of a curve between the edges of two boxes."""

        def edge(box: Box, inside: float, outside: float) -> float:
            for _ in range(9):
                middle = (inside + outside) / 2
                if box.holds(curve.at(middle), 0.12 * self.unit):
                    inside = middle
                else:
                    outside = middle
            return outside

        last = edge(end, 1, 0)
        return curve.part(edge(start, 0, last), last)

    def faults(self) -> float:
        """How hard it is to read: it counts what overlaps, and what a line crosses."""
        links = [(link, fork) for fork in self.forks for link in fork.links]
        boxes = [*self.nodes, *(f.box for f in self.forks), *(k.label for k, _ in links if k.label)]
        small = [box.grown(-0.1 * self.unit) for box in boxes]
        count = 4.0 * sum(a.overlaps(b) for i, a in enumerate(small) for b in small[:i])
        lines: list[tuple[Curve, Box, Box, Box | None]]
        lines = [(f.stem, self.nodes[f.choice["s"]], f.box, None) for f in self.forks]
        lines += [(k.curve, f.box, self.nodes[k.edge["to"]], k.label) for k, f in links]
        drawn: list[set[int]] = []
        for curve, start, end, label in lines:
            points = self._points(curve, start, end, 0.4)
            others = (box for box in boxes if box not in (start, end, label))
            count += sum(any(map(box.holds, points[::2])) for box in others)
            squares = set(self._room.along(points))
            count += 0.25 * sum(not squares.isdisjoint(other) for other in drawn)
            drawn.append(squares)
        return count
