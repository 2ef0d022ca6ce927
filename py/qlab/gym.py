"""Any world as a Gymnasium environment. Needs the optional extra: `pip install ".[gym]"`."""

from functools import cached_property
from itertools import islice
from random import Random
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import WrapperSpec
from gymnasium.spaces import Discrete
from gymnasium.utils import RecordConstructorArgs
from numpy.typing import NDArray

from qlab.library.arguments import by_setting, checked_values, world_of
from qlab.library.public_calls import public
from qlab.running.settings import SETTINGS
from qlab.world.grid.map import Map
from qlab.world.grid.rules import GridTable
from qlab.world.table import Table

Transition = tuple[float, int, float, bool]  # probability, next state, mean reward, terminated


class WorldEnv(gymnasium.Env[int, int]):
    """States and actions have the lab's numbers. A state plays its last action for one it lacks."""

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012 - Gymnasium's convention
    world: Table
    action_space: Any

    @public
    def __init__(
        self, world: object = "small", render_mode: str | None = None, **settings: float
    ) -> None:
        """`world` is a name, a map's text or a World class. The keywords are its own settings."""
        blueprint = world_of(world).blueprint
        known = {"seed": SETTINGS["seed"]} | blueprint.rules
        if blueprint.has_wind:
            known["slip"] = SETTINGS["slip"]
        given = checked_values(by_setting(settings, known), known)
        self._blueprint = blueprint.with_values(checked_values(given, blueprint.rules))
        self._settings = {"slip": 0.0, "seed": 1} | blueprint.settings | given
        self._follows_the_seed = "seed" not in given
        self._use(self._blueprint.table(self._settings))
        self.render_mode, self.cap = render_mode, self.world.cap
        self._rng = Random()
        self._s, self._length, self._is_over = self.world.start, 0, False
        self._episodes = self._steps = 0

    @cached_property
    def P(self) -> dict[int, dict[int, list[Transition]]]:
        """The transition table, for every state."""
        return {s: self._transitions(s) for s in range(self.world.size)}

    @property
    def initial_state_distrib(self) -> NDArray[np.float64]:
        return np.array([self.world.starts.get(s, 0.0) for s in range(self.world.size)])

    def action_mask(self, s: int) -> NDArray[np.int8]:
        """1 for each action that the state has."""
        return (np.arange(self.action_space.n) < self.world.widths[s]).astype(np.int8)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """A seed also undoes a map's `after` changes, and makes a random world again."""
        super().reset(seed=seed)
        self._rng.seed(int(self.np_random.integers(2**63)))
        if seed is not None:
            self._episodes = self._steps = 0
            if self.world.is_drawn and self._follows_the_seed:
                self._use(public(self._blueprint.table)(self._settings | {"seed": seed % 2**32}))
        self._use(self.world.at(self._episodes, self._steps))
        self._s, self._length, self._is_over = self.world.first(self._rng), 0, False
        return self._s, self._info()

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"An action is from 0 to {self.action_space.n - 1}, not {action!r}.")
        if self._is_over:  # an ending holds the agent until reset
            return self._s, 0.0, True, False, self._info()
        a = min(int(action), self.world.widths[self._s] - 1)
        outcome = self.world.step(self._s, a, self._rng)
        self._s, self._is_over = outcome.s2, outcome.done
        self._length, self._steps = self._length + 1, self._steps + 1
        if self._steps in self.world.step_changes:
            self._use(self.world.at(self._episodes, self._steps))
            if not (outcome.done or self.world.actions[self._s]):  # the change has covered it
                self._s = self.world.first(self._rng)
        if self._length == self.cap or (outcome.done and self._length < self.cap):
            self._episodes += 1
        truncated = not outcome.done and self._length >= self.cap
        return self._s, float(outcome.reward), outcome.done, truncated, self._info()

    def render(self) -> Any:
        """A map with the agent as @, or the name of the state."""
        if self.render_mode != "ansi":
            return None
        if not self.world.rows:
            return self.world.names[self._s]
        cells, columns = "".join(self.world.rows), self.world.shape[1]
        shown = f"{cells[: self._s]}@{cells[self._s + 1 :]}"
        return "\n".join(shown[s : s + columns] for s in range(0, len(shown), columns))

    def _use(self, world: Table) -> None:
        if world is getattr(self, "world", None):
            return
        self.world = world
        vars(self).pop("P", None)  # it is built again when it is next used
        # A space that still fits is kept, since it holds a generator that may have been seeded.
        for name, size in ("observation_space", world.size), ("action_space", max(world.widths)):
            if getattr(self, name, None) != Discrete(size):
                setattr(self, name, Discrete(size))

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self.action_mask(self._s)}

    def _transitions(self, s: int) -> dict[int, list[Transition]]:
        """As in FrozenLake, an ending leads to itself. As in CliffWalking, a cliff has moves."""
        world, found = self.world, [[(1.0, s, 0.0, True)]]
        if world.actions[s] or (isinstance(world, GridTable) and world.map.cells[s] == "C"):
            choices = world.choices(s)
            ends = map(bool, choices.endings)
            outcomes = zip(choices.chances, choices.nexts, choices.rewards, ends, strict=True)
            found = [[*islice(outcomes, count)] for count in choices.counts]
        return {a: found[min(a, len(found) - 1)] for a in range(self.action_space.n)}


class GridEnv(WorldEnv):
    """The same environment, with the world given as `map`."""

    def __init__(
        self,
        map: str = "small",
        slip: float | None = None,
        render_mode: str | None = None,
        **settings: float,
    ) -> None:
        super().__init__(map, render_mode, **settings | ({} if slip is None else {"slip": slip}))

    @property
    def map(self) -> Map | None:
        return self.world.drawn if isinstance(self.world, GridTable) else None


class ChosenCap(gymnasium.Wrapper[int, int, int, int], RecordConstructorArgs):
    """Puts `max_episode_steps` in place of the world's cap. Gymnasium tells only wrappers of it."""

    def __init__(self, env: gymnasium.Env[int, int]) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        if env.spec and env.spec.max_episode_steps and isinstance(env.unwrapped, WorldEnv):
            env.unwrapped.cap = env.spec.max_episode_steps


for _kind in "World", "Grid":
    gymnasium.register(
        f"qlab/{_kind}-v0",
        entry_point=f"qlab.gym:{_kind}Env",
        additional_wrappers=(WrapperSpec("ChosenCap", "qlab.gym:ChosenCap", {}),),
    )
