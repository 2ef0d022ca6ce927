"""The one loop. Stepping, animation, long runs and experiments all go through `Run.play`."""

import math
from collections.abc import Callable, Mapping
from random import Random

from qlab.agents.base import Agent
from qlab.running.history import TIME_OUT, History
from qlab.running.mistakes import as_action
from qlab.world.grid.map import Map
from qlab.world.grid.rules import Landing, World

# Told of each step after its update. It returns True to pause the loop.
Watcher = Callable[[int, int, Landing], bool]


class Run:
    """An agent in a world, and how far it has got."""

    def __init__(self, agent: Agent, map: Map, settings: Mapping[str, float]) -> None:
        self.agent = agent
        self.map = map
        self.settings = settings
        self.world = World(map, settings["slip"])
        self.rng = Random(f"world{settings['seed']:.0f}")  # the agent has one of its own
        self.history = History()
        self.tries = [[0, 0, 0, 0] for _ in map.cells]
        self.seen = [False] * len(map.cells)
        self.steps = 0
        self.last: tuple[int, int, Landing] | None = None
        self.s, self.length, self.total = self.world.start, 0, 0.0  # the episode so far

    def play(self, steps: int, until: float = math.inf, watch: Watcher | None = None) -> None:
        """Plays that many steps, or fewer if episode number `until` ends first."""
        agent, world, rng, cap = self.agent, self.world, self.rng, self.map.cap
        tries, seen = self.tries, self.seen
        s2, length, total = self.s, self.length, self.total
        enough = False
        for taken in range(1, steps + 1):  # noqa: B007 - counted after the loop
            if length == 0:
                agent.start_episode()
            s = s2
            if agent.next_action is None:
                a = agent.act(s)
            else:
                a, agent.next_action = agent.next_action, None
            if type(a) is not int or not 0 <= a <= 3:
                a = as_action(agent, a, s)

            landing = world.step(s, a, rng)
            r, s2, done = landing.reward, landing.s2, landing.done
            agent.learn(s, a, r, s2, done)

            tries[s][a] += 1
            seen[landing.entered] = True
            length += 1
            total += r
            if done or length >= cap:
                ending = world.map.cells[s2] if done else TIME_OUT
                enough = self.end_episode(length, total, ending) >= until
                world = self.world  # the map may have changed
                s2, length, total = world.start, 0, 0.0
            if (watch and watch(s, a, landing)) or enough:
                break
        self.s, self.length, self.total = s2, length, total
        self.steps += taken
        self.last = s, a, landing

    def end_episode(self, length: int, total: float, ending: str) -> int:
        """Closes the books on an episode, and returns its number."""
        agent, settings = self.agent, self.settings
        agent.end_episode()
        agent.next_action = None
        agent.epsilon *= settings["epsilon_decay"]
        agent.alpha *= settings["alpha_decay"]
        episodes = self.history.add(length, total, max(agent.values(self.world.start)), ending)
        for change in self.map.changes:
            if change.after == episodes:
                self.rebuild_world()
                break
        return episodes

    def drop(self, drops: int, watch: Watcher | None = None) -> None:
        """Puts the agent on a random cell for one random move and its update, that many times."""
        agent, world, rng = self.agent, self.world, self.rng
        for _ in range(drops):
            s, a = world.states[int(rng.random() * len(world.states))], int(rng.random() * 4)
            landing = world.step(s, a, rng)
            agent.start_episode()
            agent.learn(s, a, landing.reward, landing.s2, landing.done)
            self.tries[s][a] += 1
            self.seen[s] = self.seen[landing.entered] = True
            self.steps += 1
            self.last = s, a, landing
            if watch and watch(s, a, landing):
                break
        self.abandon_episode()

    def repaint(self, map: Map) -> None:
        """Changes the map under the agent, which keeps what it has learned."""
        self.map = map
        self.rebuild_world()
        self.agent.next_action = self.last = None
        if self.length == 0 or not self.world.landings[self.s]:
            self.abandon_episode()

    def rebuild_world(self) -> None:
        self.world = World(self.map.after(len(self.history)), self.world.slip)

    def abandon_episode(self) -> None:
        self.s, self.length, self.total = self.world.start, 0, 0.0
        self.agent.next_action = None
