"""What the kinds of picture share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import chain

from qlab.lab.views.reading import Reading
from qlab.text.directions import direction_of
from qlab.text.errors import clipped, some_of
from qlab.text.numbers import brief, counted
from qlab.wire.packing import encoded, packed
from qlab.wire.pictures import BEST, WRONG, Entries, Picture, Scene
from qlab.world.table import Table

MAX_LINES = 40  # of states, in a text
MAX_LABELS = 1500
CAPTIONS = {
    "values": "The numbers are the learner's V(s): the best of each state's Q values.",
    "arrows": "The actions are the learner's best ones.",
    "q": "The numbers are the learner's Q(s,a), one for each action.",
    "optimal": "The numbers are V*(s), the exact answer, not the learner's values.",
    "error": "The numbers are each state's largest |Q − Q*|. A ! follows a wrong action.",
    "visits": "The numbers are visits: how often the agent has acted in each state.",
    "sweeps": "The numbers are V(s) after sweep {sweeps:,} of value iteration, not the learner's.",
}
MEASURES = {"optimal": "V*(s)", "error": "the largest error", "visits": "the count of visits"}


class Kind(ABC):
    """One world's picture. It is made once, so that each frame costs little."""

    scene: Scene

    def __init__(self, world: Table, name: str, about: str) -> None:
        """`about` is what a screen reader says first."""
        self.world, self._about = world, about
        names = action_names(world)[:200]
        keys = ["The keys 1 to 9 play the first nine actions."]
        if any(direction_of(name) is not None for name in names):
            keys.append("An arrow key plays the action that goes that way.")
        keys.append(
            "Shift and an arrow key reads a state. The command /status gives the picture as text."
        )
        self.scene = Scene(
            name=name, keys=" ".join(keys), look=world.look.agent if world.look else ""
        )

    @abstractmethod
    def picture(self, reading: Reading) -> Picture: ...

    @abstractmethod
    def _lines(self, reading: Reading) -> Iterable[str]: ...

    def text(self, reading: Reading) -> str:
        """A line that says what it shows, then the picture. [Brackets] mark the agent."""
        lines = self._caption(reading), *self._lines(reading)
        return "\n".join(line.rstrip() for line in lines)

    def _caption(self, reading: Reading) -> str:
        return CAPTIONS[reading.view].format(sweeps=reading.sweeps)

    def _codes(self, s: int) -> Sequence[int]:
        """What the drawing calls each action of a state."""
        return range(self.world.widths[s])

    def _picture(
        self, reading: Reading, states: Sequence[int], *, every: bool, numbered: bool, most: int
    ) -> Picture:
        """Shows those states, each with its best actions or with `every` one, up to `most`.

        With `most` at 0, no action is looked at.
        """
        counts, codes, flags, numbers = list[int](), list[int](), bytearray(), list[float]()
        for s in states if most else ():
            best, width = reading.best(s)[:most], self.world.widths[s]
            shown = sorted({*best, *range(0, width, -(-width // most))}) if every else best
            marks = {a: BEST | WRONG if reading.is_wrong(s, a) else BEST for a in best}
            counts.append(len(shown))
            codes += map(self._codes(s).__getitem__, shown)
            flags.extend(marks.get(a, 0) for a in shown)
            if numbered:
                numbers += map(reading.row(s).__getitem__, shown)
        values = [*map(reading.values.__getitem__, states)]
        scale = reading.scale([*map(reading.values.__getitem__, self.world.states), *numbers])
        labels = reading.labels(values) if most else []
        picture = reading.picture(scale, scale.shades(values), labels, self._summary(reading))
        picture["states"], picture["numbers"] = packed(states, "H"), packed(values if most else ())
        picture["entries"] = Entries(
            counts=packed(counts, "H"),
            codes=packed(codes, "H"),
            flags=encoded(flags),
            numbers=packed(numbers),
            shades=encoded(scale.shades(numbers)),
            labels=reading.labels(numbers) if len(numbers) <= MAX_LABELS else [],
        )
        return picture

    def _summary(self, reading: Reading) -> str:
        world, s, measure = self.world, reading.agent, MEASURES.get(reading.view, "V(s)")
        [label] = reading.labels([reading.values[s]])
        names = [world.action_name(s, a) for a in reading.best(s)[:1000]]
        if not names:
            best = "All its actions tie."
        elif names[1:]:
            best = f"Its best actions are {some_of(names)}."
        else:
            best = f"Its best action is {names[0]}."
        return (
            f"{self._about} This is the {reading.view} view. "
            f"The agent is in {world.name(s)}, where {measure} is {label}. {best}"
        )

    def _name(self, reading: Reading, s: int) -> str:
        name = clipped(self.world.name(s), 30)
        return f"[{name}]" if s == reading.agent else name

    def _actions(self, reading: Reading, s: int) -> str:
        """The best actions of a state or, in the q view, its highest values."""
        names, row = self.world.actions[s], reading.q[s]
        if reading.view == "q":
            found = sorted(sorted(range(len(row)), key=row.__getitem__, reverse=True)[:6])
            texts, count = [f"{clipped(names[a], 16)} {brief(row[a])}" for a in found], len(row)
        else:
            best = reading.best(s)
            texts = [
                clipped(names[a], 24) + ("!" if reading.is_wrong(s, a) else "") for a in best[:3]
            ]
            count = len(best)
        if count > len(texts):
            texts.append(f"and {count - len(texts):,} more")
        return ", ".join(texts) or "all tie"


def action_names(world: Table) -> list[str]:
    """Of all the states, in the order in which they first come."""
    lists = {id(actions): actions for actions in world.actions}  # states share equal lists
    return [*dict.fromkeys(chain.from_iterable(lists.values()))]


def size_of(world: Table) -> str:
    states, endings = counted(len(world.states), "state"), world.size - len(world.states)
    return f"{states} and {counted(endings, 'ending')}" if endings else states


def aligned(rows: Sequence[Sequence[str]], right: Sequence[int] = ()) -> list[str]:
    """Lines up columns of text. `right` lists those that hold numbers."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            text.rjust(width) if i in right else text.ljust(width)
            for i, (text, width) in enumerate(zip(row, widths, strict=True))
        )
        for row in rows
    ]


def text_bars(numbers: Sequence[float], length: int = 24) -> list[str]:
    """A bar for each number, to the left or to the right of a line at 0."""
    finite = [0.0, *(x for x in numbers if abs(x) < 1e300)]
    low, high = min(finite), max(finite)
    lengths = [round(min(max(x, low), high) / ((high - low) or 1) * length) for x in numbers]
    left = -min(0, *lengths)
    return [f"{'█' * max(-n, 0):>{left}}│{'█' * max(n, 0)}" for n in lengths]
