"""The one loop. Stepping, animation, long runs and experiments all go through `Run.play`."""

import math
from collections.abc import Callable, Mapping
from random import Random

from qlab.running.history import TIME_OUT, History
from qlab.running.loading import Program
from qlab.running.mistakes import QTable, as_action, table_of
from qlab.world.table import Outcome, Table

# Told of each step after its update. It returns True to pause the loop.
Watcher = Callable[[int, int, Outcome], bool]


class Run:
    """A new agent in a world, and how far it has got."""

    def __init__(self, program: Program, world: Table, settings: Mapping[str, float]) -> None:
        self.program, self.agent = program, program.create(world, settings)
        self.world, self.settings = world, settings
        self.rng = Random(f"world{settings['seed']:.0f}")  # the agent has one of its own
        self.history = History()
        self.tries = [[0] * width for width in world.widths]
        self.seen = [False] * world.size
        self.steps = 0
        self.last: tuple[int, int, Outcome] | None = None
        self.s, self.length, self.total = world.first(self.rng), 0, 0.0  # the episode so far

    def play(self, steps: int, until: float = math.inf, watch: Watcher | None = None) -> None:
        """Plays that many steps, or fewer if episode number `until` ends first."""
        agent, world, rng, cap = self.agent, self.world, self.rng, self.world.cap
        tries, seen, changes = self.tries, self.seen, self.world.step_changes
        s2, length, total = self.s, self.length, self.total
        enough = False
        for step in range(self.steps + 1, self.steps + steps + 1):
            if length == 0:
                agent.start_episode()
            s = s2
            if agent.next_action is None:
                a = agent.act(s)
            else:
                a, agent.next_action = agent.next_action, None
            tried = tries[s]
            if type(a) is not int or not 0 <= a < len(tried):
                a = as_action(agent, world, s, a)

            outcome = world.sure[s][a] or world.step(s, a, rng)
            r, s2, done = outcome.reward, outcome.s2, outcome.done
            agent.learn(s, a, r, s2, done)

            tried[a] += 1
            seen[outcome.via] = True
            length += 1
            total += r
            if done or length >= cap:
                s2 = world.first(rng)
                episodes = self.end_episode(length, total, outcome.ending or TIME_OUT, s2)
                length, total, enough = 0, 0.0, episodes >= until
                if episodes in world.episode_changes:
                    world = self.world = world.at(episodes, step)
            if changes and step in changes:
                world = self.world = world.at(len(self.history), step)
                if not world.actions[s2]:  # the change has covered the agent's place
                    s2, agent.next_action = world.first(rng), None
            if (watch and watch(s, a, outcome)) or enough:
                break
        self.s, self.length, self.total, self.steps = s2, length, total, step
        self.last = s, a, outcome

    def end_episode(self, length: int, total: float, ending: str, next_start: int) -> int:
        """Records a finished episode, and returns its number."""
        agent, settings = self.agent, self.settings
        agent.end_episode()
        agent.next_action = None
        agent.epsilon *= settings["epsilon_decay"]
        agent.alpha *= settings["alpha_decay"]
        return self.history.add(length, total, max(agent.values(next_start)), ending)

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
            agent.learn(s, a, outcome.reward, outcome.s2, outcome.done)
            self.tries[s][a] += 1
            self.seen[s] = self.seen[outcome.via] = True
            self.steps += 1
            self.last = s, a, outcome
            if self.steps in world.step_changes:
                self.world = world.at(len(self.history), self.steps)
            if watch and watch(s, a, outcome):
                break
        self.abandon_episode()

    def use(self, world: Table) -> None:
        """Takes up a world with the same states and actions. What was learned is kept."""
        self.world = world.at(len(self.history), self.steps)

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

    def start_value(self) -> float:
        """What the agent thinks that the start is worth, on average over the starts."""
        return self.world.from_start(lambda s: max(self.agent.values(s)))

    def table(self) -> QTable:
        """A checked copy of the agent's values."""
        return table_of(self.agent, self.world)
