"""States with a place: shaded panels. Of many panels, the one that the agent is in."""

from collections.abc import Iterator, Sequence
from operator import add

from qlab.lab.views.kinds.base import Kind, action_names, aligned, size_of
from qlab.lab.views.reading import SURE, Reading, share
from qlab.text.directions import ARROWS, direction_of, initials
from qlab.text.errors import clipped
from qlab.text.numbers import counted
from qlab.wire.packing import encoded, packed
from qlab.wire.pictures import MAX_PANELS, MAX_PLACES, NO_ACTION, Axis, Panels, Picture, Sign
from qlab.world.look import Cell, Look
from qlab.world.table import Table

MAX_DETAILED = 900  # states on show that each get a number and actions
MAX_TOGETHER = 1000  # cells, in panels that are shown side by side
MAX_ACTIONS = 100  # different ones, in the whole world
MAX_TEXT = 20  # rows, and columns


def panels_for(world: Table) -> Kind | None:
    look = world.look
    if not look or not any(s in look.places for s in world.states):
        return None
    is_fit = max(len(axis.positions) for axis in look.axes) <= MAX_PLACES
    return PanelsKind(world, look) if is_fit and len(action_names(world)) <= MAX_ACTIONS else None


class PanelsKind(Kind):
    def __init__(self, world: Table, look: Look) -> None:
        self._look, self._names = look, action_names(world)
        ways = zip(initials(self._names), map(direction_of, self._names), strict=True)
        self._signs = [letter if way is None else ARROWS[way] for letter, way in ways]
        self._members: dict[int, list[int]] = {}  # of each panel in which the agent can stand
        for s in world.states:
            if s in look.places:
                self._members.setdefault(look.places[s][0], []).append(s)
        rows, columns = (
            Axis(title=axis.title, labels=[clipped(str(value), 12) for value in axis.positions])
            for axis in look.axes
        )
        high, wide, count = len(rows["labels"]), len(columns["labels"]), len(self._members)
        self._is_whole = count == 1 or (count <= MAX_PANELS and count * high * wide <= MAX_TOGETHER)
        about = f"{size_of(world)}, in {counted(count, 'panel')} of {high} rows by {wide} columns."
        super().__init__(world, "The states in their places", about)
        codes = {name: code for code, name in enumerate(self._names)}
        lists = {id(actions): actions for actions in world.actions}
        known = {key: [*map(codes.__getitem__, actions)] for key, actions in lists.items()}
        self._coded = [known[id(actions)] for actions in world.actions]

        def number(cell: Cell | None) -> int:
            return cell[0] * wide + cell[1] if cell else -1

        places = [look.places.get(s, (-1, None)) for s in range(world.size)]
        self.scene["panels"] = Panels(
            rows=rows,
            columns=columns,
            titles=look.panels,
            at_once=count if self._is_whole else 1,
            panels=packed((panel for panel, _ in places), "h"),
            cells=packed((number(cell) for _, cell in places), "h"),
            endings=[s for s in look.places if not world.actions[s]],
            actions=[clipped(name) for name in self._names],
            walls=[[*map(number, wall)] for wall in look.walls],
            signs=[
                Sign(panel=panel, cell=number(cell), text=text) for panel, cell, text in look.signs
            ],
        )

    def _codes(self, s: int) -> Sequence[int]:
        return self._coded[s]

    def _focus(self, reading: Reading) -> int:
        return self.world.start if reading.agent is None else reading.agent

    def _shown(self, reading: Reading) -> list[int]:
        if self._is_whole:
            return sorted(self._members)
        place = self._look.places.get(self._focus(reading))
        return [place[0] if place else min(self._members)]

    def picture(self, reading: Reading) -> Picture:
        states = [s for panel in self._shown(reading) for s in self._members[panel]]
        every, is_detailed = reading.is_by_action, len(states) <= MAX_DETAILED
        most = min(MAX_ACTIONS, 9000 // len(states)) if is_detailed else 0
        picture = self._picture(reading, states, every=every, numbered=every, most=most)
        firsts = bytearray()
        for s in states if is_detailed or reading.view == "arrows" else ():
            best = reading.best(s)
            firsts.append(self._coded[s][best[0]] if best else NO_ACTION)
        picture["firsts"] = encoded(firsts)
        return picture

    def _summary(self, reading: Reading) -> str:
        summary = super()._summary(reading)
        if self._is_whole:
            return summary
        return f"{summary} The panel on show is {self._look.panels[self._shown(reading)[0]]}."

    def _lines(self, reading: Reading) -> list[str]:
        lines = [line for panel in self._shown(reading) for line in self._panel(reading, panel)]
        pairs = zip(self._signs, self._names, strict=True)
        key = [f"{sign} is {clipped(name, 20)}" for sign, name in pairs if sign != name]
        return [*lines, clipped(", ".join(key) + ".", 300)] if key else lines

    def _panel(self, reading: Reading, panel: int) -> Iterator[str]:
        """A large panel is cut to the part around the agent."""
        look, side, top = self._look, self.scene["panels"]["rows"], self.scene["panels"]["columns"]
        states = {cell: s for s, (found, cell) in look.places.items() if found == panel}
        _, (row, column) = look.places.get(self._focus(reading), (0, (0, 0)))
        rows, columns = _around(row, len(side["labels"])), _around(column, len(top["labels"]))
        walls = {min(wall): " |" for wall in look.walls if wall[0][0] == wall[1][0]}
        gap = "  " if walls else ""
        table = [["", *(top["labels"][c] + gap for c in columns)]]
        for r in rows:
            cells = (
                self._cell(reading, states.get((r, c))) + walls.get((r, c), gap) for c in columns
            )
            table.append([side["labels"][r], *cells])
        if look.panels[panel]:
            yield look.panels[panel]
        if side["title"]:
            yield f"Rows: {side['title']}. Columns: {top['title']}."
        yield from aligned(table, right=range(len(columns) + 1))
        if len(rows) < len(side["labels"]) or len(columns) < len(top["labels"]):
            yield "This is only a part of the panel. /inspect shows any state."
        signs = [self._sign(cell, text) for found, cell, text in look.signs if found == panel]
        if signs:
            yield clipped(f"Signs: {', '.join(signs)}.", 300)

    def _cell(self, reading: Reading, s: int | None) -> str:
        if s is None or not self.world.actions[s]:
            return "" if s is None else "end"
        signs = [self._signs[code] for code in self._coded[s]]
        best = [signs[a] + ("!" if reading.is_wrong(s, a) else "") for a in reading.best(s)[:4]]
        if reading.is_by_action:
            text = " ".join(map(add, signs, reading.row_labels(reading.row(s)[:6])))
        elif reading.view == "arrows":
            text = "".join(best) or "."
            if reading.ranks_by_chance and max(reading.q[s]) < SURE:
                text = ("".join(best) or "any") + f" {share(max(reading.q[s]))}"
        else:
            [label] = reading.labels([reading.values[s]])
            text = f"{label} {''.join(best) or ' '}"
        return f"[{text}]" if s == reading.agent else text

    def _sign(self, cell: Cell | None, text: str) -> str:
        if cell is None:
            return f"{text} with the agent"
        rows, columns = self.scene["panels"]["rows"], self.scene["panels"]["columns"]
        return f"{text} at ({rows['labels'][cell[0]]}, {columns['labels'][cell[1]]})"


def _around(position: int, count: int) -> range:
    first = max(0, min(position - MAX_TEXT // 2, count - MAX_TEXT))
    return range(first, min(first + MAX_TEXT, count))
