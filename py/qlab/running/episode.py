"""The one loop. Stepping, animation, long runs and experiments all go through `Run.play`."""

import math
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from random import Random

from qlab.running.history import TIME_OUT, History
from qlab.running.loading import Program
from qlab.running.mistakes import QTable, as_action, checked_row, table_of
from qlab.text.numbers import ONE_OVER_N
from qlab.world.policy import Values
from qlab.world.table import Outcome, Table

# It is called for each step, after its update. It returns True to pause the loop.
Watcher = Callable[[int, int, Outcome], bool]


class Run:
    """A new agent in a world, and its progress. `starting.run_of` makes one of any kind."""

    kind = "agent"
    unit = "episode"  # what its history counts
    has_q = True  # its table holds Q values
    has_v = False  # it keeps V apart from that table
    has_chances = False  # it has a policy that gives each action a chance
    follows = False  # that policy is given to it, and it is judged by that policy's value

    def __init__(self, program: Program, world: Table, settings: Mapping[str, float]) -> None:
        self.program, self.agent = program, program.create(world, settings)
        self.world, self.settings = world, settings
        self.rng = Random(f"world{settings['seed']:.0f}")  # the agent has one of its own
        self.history = History()
        self.tries = [[0] * width for width in world.widths]
        self.seen = [False] * world.size
        self._checked: QTable = []
        self.steps = 0
        self.last: tuple[int, int, Outcome] | None = None
        self.s, self.length, self.total = world.first(self.rng), 0, 0.0  # the episode so far

    def play(
        self,
        steps: int,
        until: float = math.inf,
        watch: Watcher | None = None,
        pause: Callable[[], bool] | None = None,
    ) -> None:
        """Plays that many steps, or fewer if episode number `until` ends first.

        After each episode, it also stops if `pause` returns True.
        """
        agent, world, rng, cap = self.agent, self.world, self.rng, self.world.cap
        tries, seen, widths, sure = self.tries, self.seen, world.widths, world.sure
        s2, length, total = self.s, self.length, self.total
        averages, has_v = self.settings["alpha"] == ONE_OVER_N, self.has_v
        decays = self.settings["epsilon_decay"] != 1 or self.settings["alpha_decay"] != 1
        changes = bool(world.step_changes or world.episode_changes)
        last_episode = int(min(until, self.history.played + steps + 1))
        for step in range(self.steps + 1, self.steps + steps + 1):
            if length == 0:
                agent.start_episode()
            s = s2
            if agent.next_action is None:
                a = agent.act(s)
            else:
                a, agent.next_action = agent.next_action, None
            if type(a) is not int or a < 0 or a >= widths[s]:
                a = as_action(agent, world, s, a)

            outcome, tried = sure[s][a] or world.step(s, a, rng), tries[s]
            r, s2, done = outcome.reward, outcome.s2, outcome.done
            if averages:
                agent.alpha = 1.0 / (1 + (sum(tried) if has_v else tried[a]))
            agent.learn(s, a, r, s2, done)

            tried[a] += 1
            seen[outcome.via] = True
            length += 1
            total += r
            if done or length >= cap:
                s2 = world.first(rng)
                agent.end_episode()
                agent.next_action = None
                if decays:
                    self._decay()
                episodes = self.record(length, total, outcome.ending or TIME_OUT, s2)
                length, total = 0, 0.0
            if changes:
                s2 = self._change_world(step, s2, length == 0)
                world, sure = self.world, self.world.sure
            if watch is not None and watch(s, a, outcome):
                break
            if length == 0 and (episodes >= last_episode or (pause is not None and pause())):
                break
        self.s, self.length, self.total, self.steps = s2, length, total, step
        self.last = s, a, outcome

    def record(self, length: int, total: float, ending: str, next_start: int) -> int:
        """Records a finished episode, and returns its number."""
        return self.history.add(length, total, self.value(next_start), ending)

    def _decay(self) -> None:
        agent, settings = self.agent, self.settings
        if (decay := settings["epsilon_decay"]) != 1:
            # A file that has a Parameter of this name applies it for itself.
            floor = 0 if "epsilon_min" in self.program.parameters else settings["epsilon_min"]
            agent.epsilon = max(agent.epsilon * decay, min(agent.epsilon, floor))
        agent.alpha *= settings["alpha_decay"]

    def _change_world(self, step: int, s: int, has_ended: bool) -> int:
        """Makes any change that is due after a step. Returns the agent's state."""
        episodes = self.history.played
        if has_ended and episodes in self.world.episode_changes:
            self.enter(self.world.at(episodes, step))
        if step in self.world.step_changes:
            self.enter(self.world.at(episodes, step))
            if not self.world.actions[s]:  # the change has covered the agent's place
                s, self.agent.next_action = self.world.first(self.rng), None
        return s

    def drop(self, drops: int, watch: Watcher | None = None) -> None:
        """Puts the agent in a random state for one random move and its update, that many times."""
        agent, rng = self.agent, self.rng
        self.abandon_episode()
        for _ in range(drops):
            world = self.world
            s = world.states[int(rng.random() * len(world.states))]
            a = int(rng.random() * world.widths[s])
            outcome = world.step(s, a, rng)
            agent.start_episode()
            if self.settings["alpha"] == ONE_OVER_N:
                agent.alpha = 1 / (1 + self.tries[s][a])
            agent.learn(s, a, outcome.reward, outcome.s2, outcome.done)
            self.tries[s][a] += 1
            self.seen[s] = self.seen[outcome.via] = True
            self.steps += 1
            self.last = s, a, outcome
            if self.steps in world.step_changes:
                self.enter(world.at(len(self.history), self.steps))
            if watch and watch(s, a, outcome):
                break
        self.abandon_episode()

    def use(self, world: Table) -> None:
        """Switches to a world with the same states and actions. What was learned is kept."""
        if (now := world.at(len(self.history), self.steps)) is not self.world:
            self.enter(now)

    def enter(self, world: Table) -> None:
        """Every change of the world goes through here."""
        self.world = world
        for worked_out in ("exact", "_bounded"):
            vars(self).pop(worked_out, None)

    def repaint(self, world: Table) -> None:
        """As `use`, for a world in which the start or the agent's place may have changed."""
        self.use(world)
        self.agent.next_action = self.last = None
        if self.length == 0 or not self.world.actions[self.s]:
            self.abandon_episode()

    def abandon_episode(self) -> None:
        # An episode that has not begun keeps its start, so a pause between drops draws nothing.
        if self.length or self.s not in self.world.starts:
            self.s, self.length, self.total = self.world.first(self.rng), 0, 0.0
        self.agent.next_action = None

    @property
    def values(self) -> Values:
        """Gives a row of `table`, unchecked."""
        return self.agent.values

    def table(self) -> QTable:
        """A checked copy of the numbers that rank each state's actions. Do not change it."""
        self._checked = table_of(self.agent, self.world, self._checked)
        return self._checked

    def trusted(self, table: QTable) -> list[list[int]]:
        """Above 0 for each move that a path may take where the best moves tie."""
        return self.tries

    def value(self, s: int) -> float:
        """What the agent thinks that a state is worth."""
        return max(self.agent.values(s))

    def values_in(self, states: Sequence[int]) -> Sequence[float]:
        """Those of some states, which are in rising order."""
        return [*map(self.value, states)]

    def state_values(self, table: QTable | None = None) -> list[float]:
        """The value of every state, checked. Pass the table if you have it."""
        return [*map(max, table or self.table())]

    def start_value(self) -> float:
        """On average over the starts."""
        return self.world.from_start(self.value)

    def entries(self) -> QTable:
        """A checked copy of the values that it learns. If that is V, each row has one entry."""
        return self.table()

    def entry(self, s: int, a: int) -> float:
        """The value that a step from there is about."""
        return self.agent.values(s)[a]

    def entry_name(self, s: int, a: int) -> str:
        return self.world.entry_name(s, a)

    def live_entries(self) -> tuple[Values, list[int]]:
        """Gives a row of `entries`, unchecked, and the length that each row should have."""
        return self.agent.values, self.world.widths

    def check(self, s: int, when: str = "") -> None:
        """Raises a CodeError if what the agent holds for a state is not finite numbers."""
        checked_row(self.agent, self.world, s, when)

    @cached_property
    def exact(self) -> list[float]:
        """What the value of each state should become."""
        from qlab.world.exact.solver import solve

        return solve(self.world, self.settings["gamma"]).values

    @property
    def exact_name(self) -> str:
        return "Vπ" if self.follows else "V*"

    def against_exact(self) -> tuple[Sequence[float], Sequence[float]]:
        """Its values and the exact ones, in the states where the exact one is finite."""
        states, exact = self._bounded
        return self.values_in(states), exact

    def rms(self) -> float:
        """The root of the mean of the squared errors in its values."""
        own, exact = self.against_exact()
        return math.dist(own, exact) / math.sqrt(len(exact) or 1)

    @cached_property
    def _bounded(self) -> tuple[list[int], tuple[float, ...]]:
        states = [s for s in self.world.states if math.isfinite(self.exact[s])]
        return states, tuple(self.exact[s] for s in states)
