"""A world as one numbered table. The loop, the solver, the checks and Gymnasium know only this."""

import math
from bisect import bisect
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, chain, islice
from random import Random
from typing import TYPE_CHECKING, Any, NamedTuple

from qlab.text.errors import LabError, clipped, some_of
from qlab.text.names import position_of, visible
from qlab.world.base import standard_normal
from qlab.world.states import numbers_in

if TYPE_CHECKING:  # start-up has no need of it
    from qlab.world.look import Look

MAX_STATES, MAX_OUTCOMES = 10_000, 1_000_000
GOAL, TRAP = "G", "X"  # an ending that pays more than 0, and any other
MAX_NAME = 60  # characters of a name that a sentence or a picture shows


class Choices(NamedTuple):
    """All that can happen in one state, in columns: the first action's outcomes, then the next."""

    counts: Sequence[int]  # of each action's outcomes
    chances: Sequence[float]
    nexts: Sequence[int]
    rewards: Sequence[float]  # their means
    sds: Sequence[float]
    endings: Sequence[str]
    vias: Sequence[int]


@dataclass(slots=True)
class Outcome:
    """One thing that an action can lead to."""

    chance: float
    s2: int
    reward: float
    sd: float
    ending: str  # a letter for how it ends the episode, if it does
    via: int  # the state that the agent walks into: s2, unless that sends it on, as a cliff does
    done: bool
    branch: int  # its place among the action's outcomes

    def drawn(self, rng: Random) -> "Outcome":
        """With the reward that is really paid, this time."""
        reward = self.reward + self.sd * standard_normal(rng)
        return Outcome(
            self.chance, self.s2, reward, 0, self.ending, self.via, self.done, self.branch
        )


class Table:
    """States are numbered from 0, and so are the actions of each state."""

    goals = GOAL  # the endings that count as success
    # The counts of episodes, and of steps, after which the world changes.
    episode_changes: frozenset[int] = frozenset()
    step_changes: frozenset[int] = frozenset()
    has_routes = False  # it has one start, and each action has an outcome that is the one meant
    slip = 0.0  # the chance that an action has another outcome than that
    is_drawn = False  # another seed gives another table
    ends_in_place = False  # an episode can end in a state that has actions, as on an exit
    rows: Sequence[str] = ()  # of letters, if the world is a map
    look: "Look | None" = None

    def __init__(
        self,
        keys: Sequence[Any],
        names: Sequence[str],
        actions: Sequence[Sequence[str]],
        choices: Callable[[int], Choices],
        starts: dict[int, float],
        cap: int,
    ) -> None:
        self.keys, self.names = keys, names  # each state as its author wrote it, and as text
        self.actions = actions  # their names. Where the agent cannot stand, there are none.
        self.choices, self.starts, self.cap = choices, starts, cap
        self.size = len(names)
        self.shape = self.size, 1  # rows and columns, as an agent sees them
        self.states = [s for s in range(self.size) if actions[s]]  # that the agent can stand on
        self.start = max(starts, key=starts.__getitem__)  # the likeliest
        self._start_states, self._start_sums = [*starts], [*accumulate(starts.values())][:-1]
        self._outcomes: list[list[list[Outcome]]] = [[]] * self.size
        # A short cut for the loop: each action's outcome, once it is known to involve no luck.
        self.sure: list[list[Outcome | None]] = [[None] * max(map(len, actions))] * self.size

    def first(self, rng: Random) -> int:
        """The state in which an episode starts."""
        if not self._start_sums:
            return self.start
        return self._start_states[bisect(self._start_sums, rng.random())]

    def step(self, s: int, a: int, rng: Random) -> Outcome:
        """Plays action a in state s."""
        outcomes = (self._outcomes[s] or self.outcomes(s))[a]
        outcome = outcomes[0]
        if len(outcomes) > 1:
            luck = rng.random()
            for outcome in outcomes:
                luck -= outcome.chance
                if luck < 0.0:
                    break
        return outcome.drawn(rng) if outcome.sd > 0.0 else outcome

    def outcomes(self, s: int) -> list[list[Outcome]]:
        """P(s′, r | s, a), for each action. A state is unpacked when it is first needed."""
        if self.actions[s] and not self._outcomes[s]:
            counts, *columns = choices = self.choices(s)
            branches = chain.from_iterable(map(range, counts))
            found = map(Outcome, *columns, map(bool, choices.endings), branches)
            self._outcomes[s] = [[*islice(found, count)] for count in counts]
            self.sure[s] = [
                o[0] if len(o) == 1 and not o[0].sd else None for o in self._outcomes[s]
            ]
        return self._outcomes[s]

    def usual(self, s: int, a: int) -> Outcome:
        """The outcome that a route follows."""
        return max(self.outcomes(s)[a], key=lambda outcome: outcome.chance)

    def at(self, episodes: int, steps: int) -> "Table":
        """The world as it is after that much play."""
        return self

    def is_goal(self, outcome: Outcome) -> bool:
        return outcome.done and outcome.ending in self.goals

    def from_start(self, value: Callable[[int], float]) -> float:
        """The mean over the starts. If some are worth +∞ and some −∞, it counts as +∞."""
        terms = [chance * value(s) for s, chance in self.starts.items()]
        return math.inf if math.inf in terms else math.fsum(terms)

    @cached_property
    def widths(self) -> list[int]:
        """The length of each row of Q. An ending has a row too, so that max(Q[s2]) always works."""
        counts = [*map(len, self.actions)]
        return [count or self.spare_width for count in counts]

    @cached_property
    def spare_width(self) -> int:
        """If every other row has one length, an ending's has it too, and Q can be an array."""
        widths = {len(self.actions[s]) for s in self.states}
        return widths.pop() if len(widths) == 1 else 1

    @cached_property
    def can_end(self) -> bool:
        """Something other than the cap can end an episode."""
        return len(self.states) < self.size

    @property
    def is_a_race(self) -> bool:
        """There is a goal to walk to, so the number of steps shows progress."""
        return self.has_routes and self.can_end

    @cached_property
    def numbers(self) -> list[tuple[float, ...]]:
        """The numbers in each state, as many for one as for another."""
        return numbers_in(self.keys)

    def name(self, s: int) -> str:
        """Where spaces are part of the names, as in a game's board, they are shown as `_`."""
        name = self.names[s]
        return clipped(visible(name) if self._has_odd_spaces else name, MAX_NAME)

    @cached_property
    def _has_odd_spaces(self) -> bool:
        return any(not name or name != " ".join(name.split()) for name in self.names)

    def action_name(self, s: int, a: int) -> str:
        return clipped(self.actions[s][a], MAX_NAME) if self.actions[s] else f"entry {a}"

    def action_label(self, s: int, a: int) -> str:
        """For a list of actions."""
        return self.action_name(s, a)

    def entry_name(self, s: int, a: int) -> str:
        return f"Q({self.name(s)}, {self.action_name(s, a)})"

    def state(self, typed: str) -> int:
        if (s := position_of(typed, self.names)) is None:
            known = some_of([self.name(s) for s in self.states])
            raise LabError(f'There is no state "{clipped(typed)}". This world has {known}.')
        return s

    def action(self, s: int, typed: str) -> int:
        if (a := position_of(typed, self.actions[s])) is None:
            known = some_of([clipped(name) for name in self.actions[s]])
            raise LabError(f'{self.name(s)} has no action "{clipped(typed)}". It has only {known}.')
        return a

    def description(self, s: int) -> str:
        """Of a state in which the agent cannot stand."""
        return "This is an ending. It has no actions, so the episode is over."

    def taken(self, s: int, a: int, outcome: Outcome) -> int:
        """The action that took effect. After a slip, it differs from the one chosen."""
        return a

    def events(self, s: int, a: int, outcome: Outcome) -> list[str]:
        """Sentences on what luck and the world's rules did in a step."""
        chance = sum(other.chance for other in self.outcomes(s)[a] if other.s2 == outcome.s2)
        if math.isclose(chance, 1):
            return []
        return [f"The chance of going to {self.name(outcome.s2)} was {chance:.3g}."]
