"""A student's agent in the real loop, on a table and with settings that the checker chooses."""

from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from qlab.agents.base import ACTIONS
from qlab.running import dict_tables
from qlab.running.episode import Run
from qlab.running.loading import Program
from qlab.running.mistakes import QTable
from qlab.text.errors import CodeError
from qlab.text.numbers import short
from qlab.wire.pulse import pulse
from qlab.world.grid.map import Map
from qlab.world.grid.rules import GridTable


class Settings(NamedTuple):
    alpha: float
    gamma: float
    epsilon: float


class Student(NamedTuple):
    source: str
    parameters: dict[str, float]
    learns: bool = True  # an exercise on moves alone leaves `learn` out

    def run(self, map: Map, table: QTable, settings: Settings, slip: float, seed: int) -> Run:
        """A run that is about to start from that table."""
        run = self._fresh(map, settings, slip, seed)
        if isinstance(getattr(run.agent, "Q", None), dict):
            played = self._fresh(map, settings, slip, seed)
            played.play(3)
            run = self._fresh(map, settings, slip, seed)
            dict_tables.make_entries(run.agent.Q, run.world.widths, played.agent.Q)
        for s, row in enumerate(table):
            for a, value in enumerate(row):
                write(run, s, a, value)
        held = run.table()
        for s, a in product(range(len(table)), ACTIONS):
            if abs(held[s][a] - table[s][a]) > 1e-6 * abs(table[s][a]):
                raise CodeError(
                    f"The table does not hold what is put in it: self.Q[{s}][{a}] should be "
                    f"{short(table[s][a])}, and your code gave {short(held[s][a])}. It needs a "
                    "separate row of floats for each state."
                )
        return run

    def _fresh(self, map: Map, settings: Settings, slip: float, seed: int) -> Run:
        pulse()
        fixed = {"seed": seed, "slip": slip, "q0": 0, "alpha_decay": 1, "epsilon_decay": 1}
        given = self.parameters | settings._asdict() | fixed
        run = Run(Program(self.source, seed), GridTable(map, slip), given)
        run.table()
        # As /alpha does. Values that __init__ chooses are only where the settings start.
        run.agent.alpha, run.agent.gamma, run.agent.epsilon = settings
        return run


def write(run: Run, s: int, a: int, value: float) -> None:
    """Into `Q`, and into the row that `values` gives, in case the table is kept elsewhere."""
    agent: Any = run.agent
    with suppress(AttributeError, LookupError, TypeError):
        dict_tables.put(agent.Q, s, a, value)
    with suppress(TypeError):
        agent.values(s)[a] = value


def settings_of(run: Run) -> Settings:
    """As they are now, since an agent may change them as it goes."""
    return Settings(float(run.agent.alpha), float(run.agent.gamma), float(run.agent.epsilon))


def row_text(q: list[float] | tuple[float, ...]) -> str:
    return f"[{', '.join(short(value, 6) for value in q)}]"
