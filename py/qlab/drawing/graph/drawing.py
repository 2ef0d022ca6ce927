"""A graph: a line runs from a state to each of its actions, and arrows from there to outcomes."""

from qlab.drawing.base import Drawing, Pose, Shape, Surface, require
from qlab.drawing.graph.layout import Fork, Layout, Link
from qlab.drawing.graph.room import Box
from qlab.drawing.graph.sketch import NAME, SMALL
from qlab.drawing.items import Entry, Item, items_of
from qlab.drawing.legend import Meaning
from qlab.drawing.pen import Pen, span_of
from qlab.drawing.shapes import Curve, cross, pill, point
from qlab.text.directions import OFFSETS
from qlab.wire.pictures import MAX_CHOICES, MAX_EDGES, MAX_NODES, Picture, Scene, Step


class GraphDrawing(Drawing):
    def __init__(self, scene: Scene, surface: Surface) -> None:
        super().__init__(scene, surface)
        graph = scene["graph"]
        edges = sum(len(choice["edges"]) for choice in graph["choices"])
        require(len(graph["nodes"]) <= MAX_NODES and len(graph["choices"]) <= MAX_CHOICES)
        require(edges <= MAX_EDGES)
        require(all(0 <= node["x"] <= 1 and 0 <= node["y"] <= 1 for node in graph["nodes"]))
        self.layout, self._nodes = Layout(graph, self.area, surface.em), graph["nodes"]
        self.unit = self.layout.unit
        self._forks: list[list[Fork]] = [[] for _ in self._nodes]
        for fork in self.layout.forks:
            self._forks[fork.choice["s"]].append(fork)

    @staticmethod
    def shape(scene: Scene) -> Shape:
        return Shape(1.6 if len(scene["graph"]["nodes"]) > 2 else 1.3, (1500, 820))

    def _draw(self, picture: Picture, agent: int | None) -> None:
        pen, theme = self.pen, self.theme
        items = self._items = {item.s: item for item in items_of(picture)}
        pairs = [(self._forks[i.s][e.code], e) for i in items.values() for e in i.entries]
        for is_best, colour, width in ((False, theme.faint, 0.09), (True, theme.ink, 0.15)):
            forks = [fork for fork, entry in pairs if entry.is_best == is_best]
            links = [link for fork in forks for link in fork.links]
            self._draw_lines(pen, forks, links, colour, width)
        self._write_labels(pen, [link for fork, _ in pairs for link in fork.links])
        for fork, entry in pairs:
            self._draw_action(pen, fork, entry)
        for s in range(len(self._nodes)):
            self._draw_state(pen, s, items.get(s))
        self._draw_legend(self._meanings())

    def _draw_lines(
        self, pen: Pen, forks: list[Fork], links: list[Link], colour: str, width: float
    ) -> None:
        shafts = [fork.stem.path for fork in forks] + [link.shaft for link in links]
        pen.stroke("".join(shafts), colour, max(1, width * self.unit))
        pen.fill("".join(link.head for link in links), colour)

    def _write_labels(self, pen: Pen, links: list[Link]) -> None:
        theme, size = self.theme, SMALL * self.unit
        labelled = [(link.edge, link.label) for link in links if link.label]
        pen.fill("".join(_outline(box) for _, box in labelled), theme.card)
        for edge, box in labelled:
            (x, y), half = point(box.centre), box.size.real / 2 - 0.15 * self.unit
            if chance := edge["chance"]:
                width = span_of(chance) * size
                pen.font(size, theme.soft, 500)
                pen.write([(chance, x - half + width / 2, y)], width * 1.05)
            if reward := edge["reward"]:
                width = span_of(reward) * size
                pen.font(size, theme.bad if reward.startswith("-") else theme.good, 750)
                pen.write([(reward, x + half - width / 2, y)], width * 1.25)

    def _draw_action(self, pen: Pen, fork: Fork, entry: Entry, edge: str = "") -> None:
        """Its place has room for a number, which only some views show."""
        theme, unit, name = self.theme, self.unit, self.layout.sketch.name_of(fork.choice)
        box = Box(fork.box.centre, self.layout.sketch.size_of(fork.choice, bool(entry.label)))
        strong = theme.bad if entry.is_wrong else theme.ink
        is_solid = entry.is_best and not entry.label
        plain = strong if is_solid else theme.card
        pen.fill(_outline(box), self.tinted.shade(entry.shade) if entry.label else plain)
        edge = edge or (strong if entry.is_best else theme.faint)
        pen.stroke(_outline(box), edge, max(1, unit * (0.08 if edge == theme.faint else 0.15)))
        pen.font(SMALL * unit, theme.card if is_solid else theme.ink, 700 if entry.is_best else 500)
        is_tall, row = box.size.imag > 2 * unit, f"{name}  {entry.label}".strip()
        _write_lines(pen, [name, entry.label] if is_tall else [row], box, 0.88 * unit)
        if entry.is_wrong:
            mark = cross(*point(box.centre + box.size / 2), 0.22 * unit)
            pen.stroke(mark, theme.card, 0.34 * unit)
            pen.stroke(mark, theme.bad, 0.14 * unit)

    def _draw_state(self, pen: Pen, s: int, item: Item | None) -> None:
        """An ending is dark, and a start has a ring."""
        theme, unit, box = self.theme, self.unit, self.layout.nodes[s]
        (x, y), room = point(box.centre), box.size.real - 0.6 * unit
        lines = self.layout.sketch.names[s]
        if not item:
            pen.fill(_outline(box), theme.wall)
            pen.font(NAME * unit, theme.card, 600)
            _write_lines(pen, lines, box, 1.05 * unit)
            return
        pen.fill(_outline(box), self.tinted.shade(item.shade))
        pen.stroke(_outline(box), theme.soft, max(1, 0.07 * unit))
        if self._nodes[s]["starts"]:
            pen.stroke(_outline(box.grown(-0.2 * unit)), theme.soft, max(1, 0.07 * unit))
        pen.font(NAME * unit, theme.ink, 700)
        pen.write([(lines[0], x, y - 0.5 * unit)], room)
        pen.font(NAME * unit, theme.ink, 450)
        pen.write([(item.label, x, y + 0.58 * unit)], room * 0.85)

    def _meanings(self) -> list[Meaning]:
        pen, theme, em = self.pen, self.theme, self.em

        def sample(text: str, colour: str, weight: int, meaning: str) -> Meaning:
            def draw(x: float, y: float) -> None:
                pen.font(0.8 * em, colour, weight)
                pen.write([(text, x, y)])

            return draw, meaning

        def start(x: float, y: float) -> None:
            pen.stroke(pill(x, y, em, em) + pill(x, y, 0.62 * em, 0.62 * em), theme.soft, em / 14)

        def best(x: float, y: float) -> None:
            middle = complex(x, y)
            shaft, head = Curve.bent(middle - 0.6 * em, middle + 0.6 * em, 0).arrow(0.6 * em)
            pen.stroke(shaft, theme.ink, 0.15 * em)
            pen.fill(head, theme.ink)

        edges = [link.edge for fork in self.layout.forks for link in fork.links]
        meanings: list[Meaning] = [(start, "start"), (best, self.picture["best"])]
        if any(edge["chance"] for edge in edges):
            meanings.append(sample("0.5", theme.ink, 500, "chance"))
        return [*meanings, sample("+1", theme.good, 750, "reward")]

    def state_at(self, x: float, y: float) -> int | None:
        """Pointing at an action, or at the agent, finds its state."""
        boxes = [*enumerate(self.layout.nodes)]
        boxes += [(fork.choice["s"], fork.box) for fork in self.layout.forks]
        boxes += [(s, self.layout.perch(s)) for s in range(len(self._nodes))]
        return next((s for s, box in boxes if box.holds(complex(x, y), 0.3 * self.unit)), None)

    def beside(self, s: int, move: int) -> int:
        """The states are read in order along the picture, so that every one can be reached."""
        nodes = self._nodes
        order = sorted(range(len(nodes)), key=lambda n: (nodes[n]["x"], nodes[n]["y"]))
        position = order.index(s) + sum(OFFSETS[move]) if s in order else 0
        return order[min(max(position, 0), len(order) - 1)]

    def outline(self, s: int) -> str:
        return _outline(self.layout.nodes[s].grown(0.2 * self.unit)) if s < len(self._nodes) else ""

    def pose(self, s: int) -> Pose:
        perch = self.layout.perch(s)
        return point(perch.centre), perch.size.imag / 2

    def _links_of(self, step: Step) -> tuple[Fork, list[Link]]:
        fork = self._forks[step["s"]][step["a"]]
        links = [link for link in fork.links if link.edge["to"] == step["entered"]]
        paid = [link for link in links if (link.edge["reward"] or "0") == step["reward"]]
        return fork, paid or links

    def _glide(self, step: Step, share: float) -> Pose:
        """It goes by way of its action."""
        fork, [link, *_] = self._links_of(step)
        z = fork.stem.at(2 * share) if share < 0.5 else link.curve.at(2 * share - 1)
        s, nearness = step["s" if share < 0.5 else "entered"], (2 * share - 1) ** 2
        shoulder, r = self.pose(s)
        return point(z + nearness * (complex(*shoulder) - self.layout.nodes[s].centre)), r

    def _mark_step(self, pen: Pen, step: Step) -> None:
        fork, links = self._links_of(step)
        item = self._items[step["s"]]
        self._draw_lines(pen, [fork], links, self.theme.accent, 0.22)
        self._write_labels(pen, links)
        self._draw_action(pen, fork, item.entries[step["a"]], self.theme.accent)
        self._draw_state(pen, step["s"], item)
        pen.stroke(_outline(self.layout.nodes[step["s"]]), self.theme.accent, 0.18 * self.unit)


def _write_lines(pen: Pen, lines: list[str], box: Box, spacing: float) -> None:
    x, y = point(box.centre)
    top = y - (len(lines) - 1) * spacing / 2
    texts = [(line, x, top + i * spacing) for i, line in enumerate(lines)]
    pen.write(texts, box.size.real - 0.6 * spacing)


def _outline(box: Box) -> str:
    return pill(*point(box.centre), *point(box.size))
