"""What the kinds of picture share."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from itertools import chain

from qlab.lab.views.reading import Reading, share
from qlab.lab.views.scale import CHANCES
from qlab.text.directions import direction_of
from qlab.text.errors import clipped, some_of
from qlab.text.numbers import counted
from qlab.wire.packing import encoded, packed
from qlab.wire.pictures import BEST, UNSURE, WRONG, ZERO, Entries, Picture, Scene
from qlab.world.table import Table

MAX_LINES = 40  # of states, in a text
MAX_LABELS = 1500
GREEDY = "All its actions tie.", "Its best action is {}.", "Its best actions are {}."
LIKELIEST = (
    "All its actions are equally likely.",
    "Its likeliest action is {}.",
    "Its likeliest actions are {}.",
)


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
        self.scene = Scene(
            name=name,
            move_keys=" ".join(keys),
            keys="Shift and an arrow key reads a state. The command /status gives the picture "
            "as text.",
            look=world.look.agent if world.look else "",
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
        return reading.words.caption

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
            some = range(0, width, -(-width // most))
            if not (best or every) and reading.is_about_a_policy:
                best = [*some]  # a random policy is a policy too
            shown = sorted({*best, *some}) if every else best
            marks = {a: _flags(reading, s, a) for a in best}
            counts.append(len(shown))
            codes += map(self._codes(s).__getitem__, shown)
            flags.extend(marks.get(a, 0) for a in shown)
            if numbered:
                numbers += map(reading.row(s).__getitem__, shown)
        values = [*map(reading.values.__getitem__, states)]
        labels, summary = reading.labels(values) if most else [], self._summary(reading)
        if numbered and not reading.has_rows:  # the colours stand for chances, so states have none
            scale = CHANCES
            picture = reading.picture(scale, bytearray([ZERO]) * len(values), labels, summary)
            picture["legend"] = "chance"
        else:
            scale = reading.scale(values, numbers)
            picture = reading.picture(scale, scale.shades(values), labels, summary)
        picture["states"], picture["numbers"] = packed(states, "H"), packed(values if most else ())
        picture["entries"] = Entries(
            counts=packed(counts, "H"),
            codes=packed(codes, "H"),
            flags=encoded(flags),
            numbers=packed(numbers),
            shades=encoded(scale.shades(numbers)),
            labels=reading.row_labels(numbers) if len(numbers) <= MAX_LABELS else [],
        )
        return picture

    def _summary(self, reading: Reading) -> str:
        world, measure = self.world, reading.words.measure
        s = world.start if reading.agent is None else reading.agent
        [label] = reading.labels([reading.values[s]])
        if reading.agent is None:
            where = f"In {world.name(s)}, {measure} is {label}."
        else:
            where = f"The agent is in {world.name(s)}, where {measure} is {label}."
        names = [world.action_name(s, a) for a in reading.best(s)[:1000]]
        none, one, several = LIKELIEST if reading.ranks_by_chance else GREEDY
        best = (several if names[1:] else one).format(some_of(names)) if names else none
        return f"{self._about} This is the {reading.view} view. {where} {best}"

    def _name(self, reading: Reading, s: int) -> str:
        name = clipped(self.world.name(s), 30)
        return f"[{name}]" if s == reading.agent else name

    def _actions(self, reading: Reading, s: int) -> str:
        """The best actions of a state or, in a view by action, its highest numbers."""
        names, row = self.world.actions[s], reading.row(s)
        if reading.is_by_action:
            every = [a for a, number in enumerate(row) if number or reading.view == "q"]
            found = sorted(sorted(every, key=row.__getitem__, reverse=True)[:6])
            labels, count = reading.row_labels(row[a] for a in found), len(every)
            texts = [f"{clipped(names[a], 16)} {x}" for a, x in zip(found, labels, strict=True)]
        elif best := reading.best(s):
            texts, count = [_marked(reading, s, a) for a in best[:3]], len(best)
        else:
            return "all equally likely" if reading.ranks_by_chance else "all tie"
        if count > len(texts):
            texts.append(f"and {count - len(texts):,} more")
        return ", ".join(texts)


def _flags(reading: Reading, s: int, a: int) -> int:
    """Of a best action."""
    return BEST | WRONG * reading.is_wrong(s, a) | UNSURE * reading.is_unsure(s, a)


def _marked(reading: Reading, s: int, a: int) -> str:
    name = clipped(reading.world.actions[s][a], 24) + ("!" if reading.is_wrong(s, a) else "")
    return f"{name} ({share(reading.q[s][a])})" if reading.is_unsure(s, a) else name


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
