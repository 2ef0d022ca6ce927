"""A map: its cells, what they pay, and the settings that come with it."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from qlab.text.cells import MAX_SIDE, cell_name, cell_state
from qlab.text.errors import LabError, clipped, listed
from qlab.text.numbers import Range, exact

KINDS = {"floor": ".", "wall": "#", "start": "S", "goal": "G", "trap": "X", "cliff": "C"}
KIND_NAMES = {letter: kind for kind, letter in KINDS.items()}
KIND_SYNONYMS = {"obstacle": "#", "cheese": "G", "hole": "X", "empty": ".", "h": "X", "f": "."}

SIDE = Range(1, MAX_SIDE, whole=True)
REWARD = Range(-1_000_000, 1_000_000)
RULES = {
    "step": REWARD,
    "goal": REWARD,
    "trap": REWARD,
    "cliff": REWARD,
    "cap": Range(1, 100_000, whole=True),
}
SETTINGS = {
    "alpha": Range(0, 1, takes_1_over_n=True),
    "gamma": Range(0, 1),
    "epsilon": Range(0, 1),
    "slip": Range(0, 1),
}


@dataclass(frozen=True)
class Payout:
    """What landing on a cell does."""

    reward: float
    ends: bool = False
    sd: float = 0.0
    jump: str = ""  # the cell that every move from here leads to. The reward is for that move.


@dataclass(frozen=True)
class Change:
    """A cell that turns into something else after a number of episodes, or of steps."""

    after: int
    s: int
    letter: str
    in_steps: bool = False

    def is_due(self, episodes: int, steps: int) -> bool:
        return self.after <= (steps if self.in_steps else episodes)


@dataclass(frozen=True)
class Map:
    rows: tuple[str, ...]
    title: str = ""
    look: str = ""
    step: float = -0.04
    goal: float = 1.0
    trap: float = -1.0
    cliff: float = -100.0
    cap: int = 100
    bump: float | None = None  # the reward for a move that is blocked
    king: bool = False  # there are diagonal moves too
    exits: bool = False  # an ending is stood on, and pays when its one action is taken
    updraft: tuple[int, ...] = ()
    letters: dict[str, Payout] = field(default_factory=dict)
    changes: tuple[Change, ...] = ()
    settings: dict[str, float] = field(default_factory=dict)

    def __hash__(self) -> int:
        return hash(self.rows)

    @cached_property
    def cells(self) -> str:
        """One letter a state: state `row * columns + column`."""
        return "".join(self.rows)

    @property
    def columns(self) -> int:
        return len(self.rows[0])

    @cached_property
    def payouts(self) -> dict[str, Payout]:
        """What each letter pays. A cell's reward replaces the step reward."""
        return {
            ".": Payout(self.step),
            "S": Payout(self.step),
            "G": Payout(self.goal, ends=True),
            "X": Payout(self.trap, ends=True),
            "C": Payout(self.cliff),
            **self.letters,
        }

    @cached_property
    def goals(self) -> str:
        """The letters that count as success: G, and the map's own endings that pay more than 0."""
        return "G" + "".join(c for c, pay in self.letters.items() if pay.ends and pay.reward > 0)

    def name(self, s: int) -> str:
        return cell_name(s, self.columns)

    def state(self, name: str) -> int:
        return cell_state(name, len(self.rows), self.columns)

    def letter(self, kind: str) -> str:
        """The letter for `wall`, `#`, or one that this map defines."""
        known = {letter.lower(): letter for letter in (*KIND_NAMES, *self.letters)}
        if letter := (KINDS | KIND_SYNONYMS | known).get(kind.lower()):
            return letter
        raise LabError(f'A cell can be {listed([*KINDS, *self.letters])}, not "{clipped(kind)}".')

    def after(self, episodes: int, steps: int) -> "Map":
        """The map as it is after that much play."""
        due = [change for change in self.changes if change.is_due(episodes, steps)]
        result = self
        for change in due:
            result = result._with([change.s], change.letter)
        return result

    def painted(self, states: list[int], letter: str, episodes: int, steps: int) -> "Map":
        """The user's paint replaces changes that have already happened to those cells."""
        if letter == "S" and len(states) > 1:
            raise LabError("A map has one start, so name one cell.")
        start = self.cells.index("S")
        if letter != "S" and start in states:
            raise LabError(f"{self.name(start)} is the start. Put the start somewhere else first.")
        kept = tuple(
            c
            for c in self.changes
            if c.s not in states or not (c.is_due(episodes, steps) or letter == "S")
        )
        cleared = self._with([start], ".") if letter == "S" else self
        return replace(cleared._with(states, letter), changes=kept).checked()

    def checked(self) -> "Map":
        """A jump must land, and an agent's table cannot change its shape in the middle of a run."""
        walled = {change.s for change in self.changes if change.letter == "#"}
        for letter, pay in self.letters.items():
            if pay.jump and (self.cells[s := self.state(pay.jump)] == "#" or s in walled):
                raise LabError(f"{letter} jumps to {pay.jump}, so that cell cannot be a wall.")
        for change in self.changes if self.exits else ():
            letters = self.cells[change.s], change.letter
            if len({letter != "#" and self.payouts[letter].ends for letter in letters}) > 1:
                raise LabError(
                    f"With endings: exit, a change cannot make or remove an ending, as it would at "
                    f"{self.name(change.s)}."
                )
        return self

    def resized(self, height: int, width: int) -> "Map":
        """Adds floor, or cuts cells off, at the bottom and on the right."""
        rows = [*self.rows, *[""] * height][:height]
        rows = [row.ljust(width, ".")[:width] for row in rows]
        if "S" not in "".join(rows):
            start = self.name(self.cells.index("S"))
            raise LabError(f"That would remove the start at {start}. Move the start first.")
        for letter, pay in self.letters.items():
            row, column = divmod(self.state(pay.jump) if pay.jump else 0, self.columns)
            if row >= height or column >= width:
                raise LabError(f"That would remove {pay.jump}, the cell that {letter} jumps to.")
        places = [(change, *divmod(change.s, self.columns)) for change in self.changes]
        return replace(
            self,
            rows=tuple(rows),
            updraft=self.updraft and (self.updraft + (0,) * width)[:width],
            changes=tuple(
                replace(change, s=row * width + column)
                for change, row, column in places
                if row < height and column < width
            ),
        )

    def with_rule(self, name: str, value: Any) -> "Map":
        return replace(self, **{name: value})

    @cached_property
    def text(self) -> str:
        """The map file, which `read_map` turns back into an equal map."""
        lines = [f"{key}: {getattr(self, key)}" for key in ("title", "look") if getattr(self, key)]
        lines += self.rows
        numbers = {key: getattr(self, key) for key in RULES} | self.settings
        lines += [f"{k}: {exact(v)}" for k, v in numbers.items() if v != getattr(Map, k, None)]
        if self.bump is not None:
            lines.append(f"bump: {exact(self.bump)}")
        if self.king:
            lines.append("moves: king")
        if self.exits:
            lines.append("endings: exit")
        if self.updraft:
            lines.append(f"updraft: {' '.join(map(str, self.updraft))}")
        for letter, pay in self.letters.items():
            spread = f" sd {exact(pay.sd)}" if pay.sd else ""
            verb = f"jump {pay.jump} pay" if pay.jump else "end" if pay.ends else "pay"
            lines.append(f"{letter}: {verb} {exact(pay.reward)}{spread}")
        for change in self.changes:
            kind = KIND_NAMES.get(change.letter, change.letter)
            unit = " steps" if change.in_steps else ""
            lines.append(f"after {change.after}{unit}: {self.name(change.s)} {kind}")
        return "\n".join(lines) + "\n"

    def _with(self, states: Iterable[int], letter: str) -> "Map":
        cells, width = list(self.cells), self.columns
        for s in states:
            cells[s] = letter
        rows = ("".join(cells[s : s + width]) for s in range(0, len(cells), width))
        return replace(self, rows=tuple(rows))
