"""Any map as a Gymnasium environment. Needs the optional extra: `pip install ".[gym]"`."""

from functools import cached_property
from random import Random
from typing import Any

import gymnasium
from gymnasium.envs.registration import WrapperSpec
from gymnasium.spaces import Discrete
from gymnasium.utils import RecordConstructorArgs

from qlab.world.grid.builtin import GRIDS, builtin_map
from qlab.world.grid.map import SETTINGS
from qlab.world.grid.reading import read_map
from qlab.world.grid.rules import World

Transition = tuple[float, int, float, bool]  # probability, next state, mean reward, terminated


class GridEnv(gymnasium.Env[int, int]):
    """Actions are up, right, down, left. The map's cap truncates an episode."""

    metadata = {"render_modes": ["ansi"], "render_fps": 4}  # noqa: RUF012 - Gymnasium's convention

    def __init__(
        self, map: str = "small", slip: float | None = None, render_mode: str | None = None
    ) -> None:
        """`map` is a built-in grid's name or a map's text."""
        self.map = builtin_map(map) if map in GRIDS else read_map(map)
        chosen = self.map.settings.get("slip", 0.0) if slip is None else slip
        self.world = World(self.map, SETTINGS["slip"].check(chosen, "slip"))
        self.observation_space: Any = Discrete(self.world.size)
        self.action_space: Any = Discrete(4)
        self.render_mode = render_mode
        self.cap = self.map.cap
        self._rng = Random()
        self._s, self._length, self._episodes = self.world.start, 0, 0

    @cached_property
    def P(self) -> dict[int, dict[int, list[Transition]]]:
        """The transition table, for every state."""
        return {s: {a: self._transitions(s, a) for a in range(4)} for s in range(self.world.size)}

    def _transitions(self, s: int, a: int) -> list[Transition]:
        """As in FrozenLake, an ending leads to itself. As in CliffWalking, a cliff has moves."""
        world = self.world
        if not world.landings[s] and world.map.cells[s] != "C":
            return [(1.0, s, 0.0, True)]
        landings = [(p, world.land(s, moved)) for p, moved in world.odds[a]]
        return [(p, to.s2, to.reward, to.done) for p, to in landings]

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """A seed also winds back the map's `after` changes."""
        super().reset(seed=seed)
        self._rng.seed(int(self.np_random.integers(2**63)))
        self._episodes = 0 if seed is not None else self._episodes
        if (now := self.map.after(self._episodes)).rows != self.world.map.rows:
            self.world = World(now, self.world.slip)
            vars(self).pop("P", None)  # it is built again when it is next used
        self._s, self._length = self.world.start, 0
        return self._s, {}

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"An action is 0, 1, 2 or 3, not {action!r}.")
        if not self.world.landings[self._s]:  # an ending holds the agent until reset
            return self._s, 0.0, True, False, {}
        landing = self.world.step(self._s, int(action), self._rng)
        self._s, self._length = landing.s2, self._length + 1
        truncated = not landing.done and self._length >= self.cap
        self._episodes += landing.done or truncated
        return self._s, landing.reward, landing.done, truncated, {}

    def render(self) -> Any:
        if self.render_mode != "ansi":
            return None
        cells, columns = self.world.map.cells, self.map.columns
        shown = f"{cells[: self._s]}@{cells[self._s + 1 :]}"
        return "\n".join(shown[s : s + columns] for s in range(0, len(shown), columns))


class ChosenCap(gymnasium.Wrapper[int, int, int, int], RecordConstructorArgs):
    """Puts `max_episode_steps` in place of the map's cap. Gymnasium tells only wrappers of it."""

    def __init__(self, env: gymnasium.Env[int, int]) -> None:
        RecordConstructorArgs.__init__(self)
        super().__init__(env)
        if env.spec and env.spec.max_episode_steps and isinstance(env.unwrapped, GridEnv):
            env.unwrapped.cap = env.spec.max_episode_steps


gymnasium.register(
    "qlab/Grid-v0",
    entry_point="qlab.gym:GridEnv",
    additional_wrappers=(WrapperSpec("ChosenCap", "qlab.gym:ChosenCap", {}),),
)
