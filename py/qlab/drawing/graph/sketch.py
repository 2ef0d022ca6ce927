"""Gives a graph's states their sizes and places, and finds where each action would like to be."""

import math

from qlab.drawing.graph.room import Box
from qlab.drawing.pen import Area, fitted, span_of
from qlab.wire.pictures import Choice, Graph, Node

NAME, SMALL = 0.92, 0.8  # sizes of text, in units
NUMBER = 2.9  # the room for a number, in font sizes
FAN = 4  # this many actions of a state, all to one other state, are stacked like a fan


class Sketch:
    def __init__(self, graph: Graph, area: Area, em: float) -> None:
        nodes, self.choices = graph["nodes"], graph["choices"]
        edges = sum(len(choice["edges"]) for choice in self.choices)
        need = 42 * len(nodes) + 22 * len(self.choices) + 12 * edges
        fitting = min(math.sqrt(area.width * area.height / need), area.height / 15)
        unit = self.unit = min(max(fitting, 0.74 * em), 1.2 * em)
        self._longest = 11 if len(nodes) <= 4 else 7  # of a name, in font sizes
        self.names = [_lines(node, self._longest) for node in nodes]
        sizes = [_size(node, lines) * unit for node, lines in zip(nodes, self.names, strict=True)]
        # The longer side of the graph lies along the longer side of the area.
        self._is_upright = area.height > area.width * 1.05
        shares = [self._turned(node["x"], node["y"]) for node in nodes]
        reaches = [
            (z.real, size.real / 2 + (0.5 if node["ends"] else 1.3) * unit)
            for z, size, node in zip(shares, sizes, nodes, strict=True)
        ]
        left = max([2.2 * unit] + [reach for x, reach in reaches if x < 0.15])
        right = max([2.2 * unit] + [reach for x, reach in reaches if x > 0.85])
        self._inner, self._area = area.inside(left, 2.2 * unit, right, 2.2 * unit), area
        self.nodes = [Box(self._point(z), size) for z, size in zip(shares, sizes, strict=True)]
        self._pairs = {(c["s"], edge["to"]) for c in self.choices for edge in c["edges"]}
        joined = {frozenset(pair) for pair in self._pairs if pair[0] != pair[1]}
        self.is_chain = all(sum(s in pair for pair in joined) <= 2 for s in range(len(nodes)))
        self._is_straight = len({node["y"] for node in nodes}) == 1
        if self._is_straight:
            self._centre()

    def _centre(self) -> None:
        """Moves a straight chain away from the side on which its actions need more room."""
        across = self._turned(0, 1)
        offsets = [((self.ideal(c) - self.nodes[0].centre) / across).real for c in self.choices]
        shift = (min(0, *offsets) + max(0, *offsets)) / 2 * across
        self.nodes = [Box(box.centre - shift, box.size) for box in self.nodes]

    def _turned(self, x: float, y: float) -> complex:
        return complex(y, x) if self._is_upright else complex(x, y)

    def _point(self, share: complex) -> complex:
        x, y, width, height = self._inner
        return complex(x + share.real * width, y + share.imag * height)

    def name_of(self, choice: Choice) -> str:
        return fitted(choice["name"], self._longest - 1)

    def size_of(self, choice: Choice, numbered: bool = True) -> complex:
        """Of an action. Its number goes under its name or, in a fan, beside it."""
        span = span_of(self.name_of(choice))
        if not numbered:
            return complex(span * SMALL + 1, 1.35) * self.unit
        if self.fan_of(choice):
            return complex((span + NUMBER) * SMALL + 1, 1.35) * self.unit
        return complex(max(span, NUMBER) * SMALL + 1.1, 2.15) * self.unit

    def fan_of(self, choice: Choice) -> list[Choice]:
        def route(c: Choice) -> list[int]:
            return [c["s"], *(edge["to"] for edge in c["edges"])]

        fan = [c for c in self.choices if route(c) == route(choice)]
        return fan if len(fan) >= FAN and len({*route(choice)}) == len(route(choice)) == 2 else []

    def ideal(self, choice: Choice) -> complex:
        """On the way to where it leads, and to one side if there is also a way back."""
        s, unit, home = choice["s"], self.unit, self.nodes[choice["s"]].centre
        way, others = self._way(choice), [edge["to"] for edge in choice["edges"] if edge["to"] != s]
        if fan := self.fan_of(choice):
            return home + way / 2 + self._blade(fan, fan.index(choice), way)
        if choice["at"]:
            return self._point(self._turned(*choice["at"]))
        side = self._side(choice)
        if not others:
            label = max(span_of(edge["chance"] + edge["reward"]) for edge in choice["edges"])
            reach = 5.6 + abs(side.real) * (label * SMALL + 0.5)  # a label is wider than it is high
            return home + (side * reach - self._pull(s) * 0.8) * unit
        has_return = any((edge["to"], s) in self._pairs for edge in choice["edges"])
        sizes = self.nodes[s].size + self.nodes[others[0]].size + 2 * self.size_of(choice, False)
        taken = (abs(way.real) * sizes.real + abs(way.imag) * sizes.imag) / 2 / (abs(way) or 1)
        taken += (6 if any(edge["reward"] for edge in choice["edges"]) else 2.5) * unit
        if not has_return and (others[1:] or abs(way) > taken):
            return home + way * 0.5
        if not choice["edges"][1:]:
            return home + way * 0.5 + side * (3.7 if has_return else 3.2) * unit
        is_tight = abs(way) < 9 * unit
        return home + side * 10 * unit if is_tight else home + way * 0.5 + side * 6 * unit

    def _blade(self, fan: list[Choice], number: int, way: complex) -> complex:
        """From the middle of a fan. Side by side the blades would not fit, so they take turns."""
        size = max(map(self.size_of, fan), key=abs) + self.unit * (0.3 + 0.22j)
        rank = number - (len(fan) - 1) / 2
        if abs(way.real) >= abs(way.imag):
            return complex(0, rank * size.imag)
        rows = math.ceil((len(fan) - 1) * size.real / max(self._area.width - size.real, size.real))
        return complex(rank * size.real / rows, (number % rows - (rows - 1) / 2) * size.imag)

    def _way(self, choice: Choice) -> complex:
        """To the other state that it most likely leads to, or the nearest of several."""
        home = self.nodes[choice["s"]].centre
        ways = [
            (float(edge["chance"] or 1), self.nodes[edge["to"]].centre - home)
            for edge in choice["edges"]
            if edge["to"] != choice["s"]
        ]
        return max(ways, key=lambda found: (found[0], -abs(found[1])), default=(0, 0j))[1]

    def _side(self, choice: Choice) -> complex:
        """The left of its way. Along a straight chain, actions of one name keep to one side."""
        namesakes = [c for c in self.choices if c["name"] == choice["name"] and self._is_straight]
        way = sum(map(self._way, namesakes))
        way = way if abs(way) > self.unit else self._way(choice) or self._turned(1, 0)
        return way / abs(way) * -1j

    def _pull(self, s: int) -> complex:
        """Towards the states that it leads to."""
        ways = [self._way(choice) for choice in self.choices if choice["s"] == s]
        return sum(way / (abs(way) or 1) for way in ways) / len(ways)


def _lines(node: Node, longest: float) -> list[str]:
    """An ending has no number, so its name can take two lines."""
    name = node["name"]
    spaces = [i for i, c in enumerate(name) if c == " "]
    if not node["ends"] or not spaces:
        return [fitted(name, longest)]
    cut = min(spaces, key=lambda i: abs(2 * i - len(name)))
    return [fitted(name[:cut], longest), fitted(name[cut + 1 :], longest)]


def _size(node: Node, lines: list[str]) -> complex:
    height = 2.3 if node["ends"] and not lines[1:] else 3.3
    return complex(max(max(map(span_of, lines)) * NAME + 1.1, height), height)
