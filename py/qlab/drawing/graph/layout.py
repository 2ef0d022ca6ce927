"""Finds a place for each action, line and label of a graph, among its states.

Each thing in turn tries some places and takes the least crowded. Then all of them try again.
"""

import math
from dataclasses import dataclass, field

from qlab.drawing.graph.room import LINE, SOLID, Box, Room
from qlab.drawing.pen import Area, fitted, span_of
from qlab.drawing.shapes import Curve
from qlab.wire.pictures import Choice, Edge, Graph

NAME, SMALL = 0.92, 0.8  # sizes of text, in units
NUMBER = 2.5  # the room for a number, in font sizes
BENDS = (0, 0.14, -0.14, 0.3, -0.3, 0.5, -0.5)
TURNS = [complex(math.cos(i * math.tau / 16), math.sin(i * math.tau / 16)) for i in range(16)]


@dataclass
class Link:
    """From an action to one of its outcomes."""

    edge: Edge
    curve: Curve  # from centre to centre
    label: Box | None = None


@dataclass
class Fork:
    """An action, the stem from its state, and its outcomes."""

    choice: Choice
    name: str
    box: Box
    stem: Curve
    links: list[Link] = field(default_factory=list)
    claims: list[tuple[list[int], int]] = field(default_factory=list)


class Layout:
    def __init__(self, graph: Graph, area: Area, em: float) -> None:
        self.graph, nodes, choices = graph, graph["nodes"], graph["choices"]
        edges = sum(len(choice["edges"]) for choice in choices)
        need = 42 * len(nodes) + 22 * len(choices) + 12 * edges
        unit = self.unit = min(max(math.sqrt(area.width * area.height / need), 0.74 * em), 1.3 * em)
        self.names = [fitted(node["name"], 7) for node in nodes]
        self.nodes = self._spread(area)
        self._room = Room(area, unit / 2)
        for box in self.nodes:
            self._room.add(self._room.under(box.grown(0.15 * unit)), SOLID)
        self._pairs = {(c["s"], e["to"]) for c in choices for e in c["edges"]}
        self.forks = [self._place(choice) for choice in choices]
        for _ in range(2):
            for number, fork in enumerate(self.forks):
                for squares, cost in fork.claims:
                    self._room.add(squares, -cost)
                self.forks[number] = self._place(fork.choice)
        self._label()

    def _spread(self, area: Area) -> list[Box]:
        """The longer side of the graph lies along the longer side of the area."""
        unit, nodes = self.unit, self.graph["nodes"]
        sizes = [
            complex(
                max(span_of(name) * NAME + 1.3, 2.3 if node["ends"] else 3.3),
                2.3 if node["ends"] else 3.3,
            )
            * unit
            for name, node in zip(self.names, nodes, strict=True)
        ]
        is_upright = area.height > area.width * 1.05
        spots = [complex(n["y"], n["x"]) if is_upright else complex(n["x"], n["y"]) for n in nodes]
        # A state at the edge needs room beyond it if one of its actions leads only back to it.
        loops = {
            c["s"] for c in self.graph["choices"] if all(e["to"] == c["s"] for e in c["edges"])
        }
        wide = max(size.real for size in sizes) / 2 + (1.2 if loops else 0.4) * unit
        inner = area.inside(wide, 2.4 * unit, wide, 2.4 * unit)
        return [
            Box(complex(inner.x + z.real * inner.width, inner.y + z.imag * inner.height), size)
            for z, size in zip(spots, sizes, strict=True)
        ]

    def _place(self, choice: Choice) -> Fork:
        room, unit, name = self._room, self.unit, fitted(choice["name"], 6)
        size = complex((span_of(name) + NUMBER) * SMALL + 0.9, 1.35) * unit
        home, targets = self.nodes[choice["s"]], [self.nodes[e["to"]] for e in choice["edges"]]
        ideal = self._ideal(choice)

        def rough_cost(z: complex) -> float:
            return room.cost(room.under(Box(z, size))) + 3 * math.pow(abs(z - ideal) / unit, 1.5)

        def forked(z: complex) -> tuple[float, Box, list[Curve]]:
            box, cost, curves = Box(z, size), rough_cost(z), list[Curve]()
            is_loop = home in targets
            for start, end in ((home, box), *((box, target) for target in targets)):
                # A line to an action and the line back bow apart. Others flow through the action.
                if is_loop and home in (start, end):
                    wanted = 0.3
                else:
                    through = (z - home.centre) / (
                        (end if start is box else targets[0]).centre - home.centre
                    )
                    wanted = min(max(-through.imag * 0.6, -0.3), 0.3)
                best = min(
                    (self._line_cost(start, end, bend) + 40 * abs(bend - wanted), bend)
                    for bend in (wanted, *BENDS)
                )
                cost += best[0]
                curves.append(Curve.bent(start.centre, end.centre, best[1]))
            return cost, box, curves

        spots = [
            ideal,
            *(
                ideal + complex(x * 1.4, y * 0.8) * unit
                for x in range(-3, 4)
                for y in range(-10, 11, 2)
            ),
        ]
        spots += [home.centre + turn * reach * unit for turn in TURNS for reach in (4.4, 6)]
        spots = [z for z in spots if not home.grown(0.7 * unit).overlaps(Box(z, size))] or spots
        _, box, (stem, *curves) = min(
            map(forked, sorted(spots, key=rough_cost)[:7]), key=lambda found: found[0]
        )
        fork = Fork(choice, name, box, stem, [*map(Link, choice["edges"], curves)])
        fork.claims.append((room.under(box), SOLID))
        for curve, start, end in zip(
            (stem, *curves), (home, *[box] * len(curves)), (box, *targets), strict=True
        ):
            fork.claims.append(
                (room.around(room.along(self._points(curve, start, end, 0.5))), LINE)
            )
        for squares, cost in fork.claims:
            room.add(squares, cost)
        return fork

    def _ideal(self, choice: Choice) -> complex:
        """On the way to where it leads, and to the left of that way if there is also a way back."""
        s, unit, home = choice["s"], self.unit, self.nodes[choice["s"]].centre
        others = [edge for edge in choice["edges"] if edge["to"] != s]
        if not others:
            near = [self.nodes[b].centre for a, b in self._pairs if a == s != b]
            away = home - sum(near) / len(near) if near else 0
            return home + (away / abs(away) * (0.3 + 1j) if abs(away) > unit else -1j) * 4.6 * unit
        weights = [float(edge["chance"] or 1) for edge in others]
        aims = [self.nodes[edge["to"]].centre - home for edge in others]
        way = sum(w * aim for w, aim in zip(weights, aims, strict=True)) / (sum(weights) or 1)
        if abs(way) < 2 * unit:
            way = aims[0]
        has_return = len(others) < len(choice["edges"]) or any(
            (e["to"], s) in self._pairs for e in others
        )
        if not has_return and (len(others) > 1 or abs(way) > 10 * unit):
            return home + way * 0.45
        aside = 4.8 if choice["edges"][1:] else 3.4
        return home + way * (0.3 if others[1:] else 0.5) - way / (abs(way) or 1) * 1j * aside * unit

    def _points(self, curve: Curve, start: Box, end: Box, every: float) -> list[complex]:
        """Along the part of it that lies between the two boxes."""
        count = int(abs(curve.end - curve.start) / (every * self.unit)) + 2
        near, far = (
            start.size / 2 + 0.7 * self.unit * (1 + 1j),
            end.size / 2 + 0.7 * self.unit * (1 + 1j),
        )
        return [
            z
            for z in (curve.at(i / count) for i in range(1, count))
            if abs((away := z - start.centre).real) > near.real or abs(away.imag) > near.imag
            if abs((away := z - end.centre).real) > far.real or abs(away.imag) > far.imag
        ]

    def _line_cost(self, start: Box, end: Box, bend: float) -> float:
        points = self._points(Curve.bent(start.centre, end.centre, bend), start, end, 0.9)
        return self._room.cost(self._room.along(points)) + 0.5 * len(points)

    def _label(self) -> None:
        """Where three or more actions of a state do just the same, only the first is labelled."""
        room, unit, choices = self._room, self.unit, self.graph["choices"]
        for fork in self.forks:
            alike = [
                c
                for c in choices
                if (c["s"], c["edges"]) == (fork.choice["s"], fork.choice["edges"])
            ]
            for link in fork.links if len(alike) < 3 or alike[0] is fork.choice else ():
                if text := f"{link.edge['chance']} {link.edge['reward']}".strip():
                    size = complex(span_of(text) * SMALL + 0.3, 1) * unit
                    curve = self.visible(link.curve, fork.box, self.nodes[link.edge["to"]])
                    options = []
                    for t in (0.5, 0.4, 0.6, 0.3, 0.7, 0.2, 0.8):
                        side = curve.way(t) * -1j
                        reach = (
                            abs(side.real) * size.real + abs(side.imag) * size.imag
                        ) / 2 + 0.25 * unit
                        for shift, dislike in ((0, 0), (reach, 6), (-reach, 8)):
                            box = Box(curve.at(t) + side * shift, size)
                            is_short = (
                                not shift and abs(curve.end - curve.start) < abs(size) + 1.6 * unit
                            )
                            options.append(
                                (
                                    room.cost(room.under(box))
                                    + dislike
                                    + 40 * is_short
                                    + 30 * abs(t - 0.45),
                                    box,
                                )
                            )
                    link.label = min(options, key=lambda option: option[0])[1]
                    room.add(room.under(link.label), SOLID)

    def visible(self, curve: Curve, start: Box, end: Box) -> Curve:
        """The part of a curve between the edges of two boxes."""

        def edge(box: Box, inside: float, outside: float) -> float:
            for _ in range(9):
                middle = (inside + outside) / 2
                inside, outside = (
                    (middle, outside)
                    if box.holds(curve.at(middle), 0.12 * self.unit)
                    else (inside, middle)
                )
            return outside

        last = edge(end, 1, 0)
        return curve.part(edge(start, 0, last), last)

    def faults(self) -> float:
        """How hard it is to read: what overlaps, what is crossed by a line, and lines that cross."""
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
