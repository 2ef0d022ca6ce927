"""A few states: a graph of states, actions, chances and rewards."""

from collections.abc import Iterator

from qlab.drawing.graph.arranging import arrangements, filling
from qlab.drawing.graph.layout import Layout
from qlab.drawing.pen import Area
from qlab.lab.views.kinds.base import Kind, aligned, size_of
from qlab.lab.views.reading import Reading
from qlab.text.directions import direction_of
from qlab.text.errors import clipped
from qlab.text.numbers import short, signed
from qlab.wire.pictures import MAX_CHOICES, MAX_EDGES, MAX_NODES, Choice, Edge, Graph, Node, Picture
from qlab.wire.pulse import pulse
from qlab.world.table import Outcome, Table

LAPTOP = 39, 21  # the room for a graph on a small laptop, in ems
FEW_FAULTS, MAX_FAULTS = 2, 12  # as Layout.faults counts them
KEY = "An outcome has its chance before it, and its reward after it."
SIDES = {1: 1, 3: -1}  # of the moves right and left


def graph_for(world: Table) -> Kind | None:
    """Lays the graph out in several ways. If even the best is hard to read, there is none."""
    has_places = world.look and world.look.places  # then panels soon show it better
    most = MAX_CHOICES // 2 if has_places else MAX_CHOICES
    if world.size > MAX_NODES or sum(map(len, world.actions)) > most:
        return None
    if sum(len(world.choices(s).nexts) for s in world.states) > 20 * MAX_EDGES:
        return None
    choices = [
        Choice(s=s, name=world.action_name(s, a), edges=_edges(outcomes), at=[])
        for s in world.states
        for a, outcomes in enumerate(world.outcomes(s))
    ]
    if sum(len(choice["edges"]) for choice in choices) > MAX_EDGES:
        return None
    faults, graph = min(_trials(world, choices), key=lambda trial: trial[0])
    return GraphKind(world, graph) if faults <= MAX_FAULTS else None


def _edges(outcomes: list[Outcome]) -> list[Edge]:
    chances: dict[tuple[int, float, float], float] = {}
    for o in outcomes:
        chances[o.s2, o.reward, o.sd] = chances.get((o.s2, o.reward, o.sd), 0) + o.chance
    edges = []
    for (s2, reward, sd), chance in chances.items():
        paid = signed(float(f"{reward:.3g}")) if reward or sd else ""
        paid = f"{paid}±{short(sd, 2)}" if sd else paid
        edges.append(Edge(to=s2, chance=short(chance, 3) if len(chances) > 1 else "", reward=paid))
    return edges


def _trials(world: Table, choices: list[Choice]) -> Iterator[tuple[float, Graph]]:
    look = world.look
    if look and len(look.panels) == 1 and len(look.places) == world.size:
        found = [filling([complex(c, r) for _, (r, c) in look.places.values()])]
    else:
        found = [_facing(z, choices) for z in arrangements(world.size, choices, world.start)]
    for points in found:
        nodes = [
            Node(
                name=world.name(s),
                x=z.real,
                y=z.imag,
                ends=not world.actions[s],
                starts=s in world.starts,
            )
            for s, z in enumerate(points[: world.size])
        ]
        graph = Graph(nodes=nodes, choices=[choice.copy() for choice in choices])
        for choice, z in zip(graph["choices"], points[world.size :], strict=False):
            choice["at"] = [z.real, z.imag]
        faults = Layout(graph, Area(0, 0, *LAPTOP), 1).faults()
        pulse()
        yield faults, graph
        if faults <= FEW_FAULTS:  # the tidiest arrangements come first
            return


def _facing(points: list[complex], choices: list[Choice]) -> list[complex]:
    """Mirrors an arrangement if that makes an action named left go left."""
    agreement = sum(
        SIDES.get(direction_of(c["name"]) or 0, 0) * (points[edge["to"]] - points[c["s"]]).real
        for c in choices
        for edge in c["edges"]
    )
    return [1 - z.conjugate() for z in points] if agreement < 0 else points


def _is_numbered(reading: Reading) -> bool:
    """Whether each action shows a number."""
    return reading.shows_chances or (reading.has_rows and reading.view not in ("values", "arrows"))


class GraphKind(Kind):
    def __init__(self, world: Table, graph: Graph) -> None:
        names = ", ".join(clipped(world.name(s), 20) for s in range(world.size))
        super().__init__(world, "The world as a graph", f"A graph of {size_of(world)}: {names}.")
        self.scene["graph"] = graph

    def picture(self, reading: Reading) -> Picture:
        states, numbered = self.world.states, _is_numbered(reading)
        return self._picture(reading, states, every=True, numbered=numbered, most=MAX_CHOICES)

    def _lines(self, reading: Reading) -> list[str]:
        """Each state, and under it each action with where it leads."""
        rows = []
        for s, label in enumerate(reading.labels(reading.values)):
            own = [choice for choice in self.scene["graph"]["choices"] if choice["s"] == s]
            name = self._name(reading, s)
            rows.append((name, label, "") if own else (name, "", "an ending"))
            for a, (choice, number) in enumerate(
                zip(own, reading.row_labels(reading.row(s)), strict=False)
            ):
                mark = "!" if reading.is_wrong(s, a) else "*"
                name = f" {mark if a in reading.best(s) else ' '} {clipped(choice['name'], 30)}"
                leads = clipped(f"→ {', '.join(map(self._outcome, choice['edges']))}", 200)
                rows.append((name, number if _is_numbered(reading) else "", leads))
        star = (
            "A * marks a likeliest action."
            if reading.ranks_by_chance
            else "A * marks a best action."
        )
        return [f"{star} {KEY}", *aligned(rows, right=(1,))]

    def _outcome(self, edge: Edge) -> str:
        name = clipped(self.world.name(edge["to"]), 30)
        return f"{edge['chance']} {name} ({edge['reward'] or 0})".strip()
