"""A student's agent in the real loop, on a table and with settings that the checker chooses."""

from contextlib import suppress
from itertools import product
from typing import Any, NamedTuple

from qlab.agents.base import ACTIONS
from qlab.agents.planner import Planner
from qlab.agents.policy_agent import PolicyAgent
from qlab.agents.predictor import Predictor
from qlab.running import dict_tables
from qlab.running.episode import Run
from qlab.running.following import Following
from qlab.running.loading import Program
from qlab.running.mistakes import QTable
from qlab.running.starting import run_of
from qlab.running.state_runs import Predicting
from qlab.text.errors import CodeError
from qlab.text.numbers import short
from qlab.wire.pulse import pulse
from qlab.world.grid.map import Map
from qlab.world.grid.rules import GridTable
from qlab.world.table import Table

ANY_WORLD = Following("random")  # a policy in the student's file may suit only one world
KINDS = {
    "Agent": "an Agent, which learns Q values",
    "Predictor": "a Predictor, which learns the V of a given policy",
    "Planner": "a Planner, which calculates V from the world's table",
    "PolicyAgent": "a PolicyAgent, which learns chances and no Q values",
}
NEEDS_ROWS = "It needs a separate row of floats for each state."


class Settings(NamedTuple):
    alpha: float
    gamma: float
    epsilon: float


class PredictingWithoutRms(Predicting):
    def rms(self) -> float:
        """A check needs no exact values, so it does not wait for NumPy."""
        return 0.0


class Student(NamedTuple):
    source: str
    parameters: dict[str, float]
    learns: bool = True  # an exercise on moves alone leaves `learn` out
    n: int = 1  # the rewards in each of its targets

    def with_n(self, n: int) -> "Student":
        return self._replace(parameters=self.parameters | {"n": n}, n=n)

    def run(self, map: Map, table: QTable, settings: Settings, slip: float, seed: int) -> Run:
        """A run that is about to start from that table. If it keeps V, a row's first entry."""
        run = self.fillable(GridTable(map, slip), settings, seed)
        fill(run, table)
        return run

    def fillable(self, world: Table, settings: Settings, seed: int) -> Run:
        """A fresh run. If its table is a dict, that has every entry."""
        run = self.fresh(world, settings, seed)
        if not run.has_v and isinstance(getattr(run.agent, "Q", None), dict):
            played = self.fresh(world, settings, seed)
            played.play(3)
            run = self.fresh(world, settings, seed)
            dict_tables.make_entries(run.agent.Q, run.world.widths, played.agent.Q)
        return run

    def fresh(self, world: Table, settings: Settings, seed: int, q0: float = 0) -> Run:
        pulse()
        fixed = {"seed": seed, "slip": world.slip, "q0": q0, "alpha_decay": 1, "epsilon_decay": 1}
        given, program = self.parameters | settings._asdict() | fixed, Program(self.source, seed)
        start = PredictingWithoutRms if issubclass(program.main_class, Predictor) else run_of
        run = start(program, world, given, ANY_WORLD)
        run.entries()
        # As /alpha does. Values that __init__ chooses are only where the settings start.
        run.agent.alpha, run.agent.gamma, run.agent.epsilon = settings
        return run


def base_of(program: Program) -> Any:
    """A key of KINDS."""
    bases = (Planner, Predictor, PolicyAgent)
    return next((base.__name__ for base in bases if issubclass(program.main_class, base)), "Agent")


def fill(run: Run, table: QTable) -> None:
    """V is left as it is at the endings, because an update may depend on the 0 there."""
    if run.has_v:
        places = [(s, 0) for s in run.world.states]
    else:
        places = [*product(range(len(table)), ACTIONS)]
    for s, a in places:
        write(run, s, a, table[s][a])
    held = run.entries()
    for s, a in places:
        if abs(held[s][a] - table[s][a]) > 1e-6 * abs(table[s][a]):
            entry = f"self.V[{s}]" if run.has_v else f"self.Q[{s}][{a}]"
            needs = "V must hold floats." if run.has_v else NEEDS_ROWS
            raise CodeError(
                f"The table does not hold what is put in it: {entry} should be "
                f"{short(table[s][a])}, and your code gave {short(held[s][a])}. {needs}"
            )


def write(run: Run, s: int, a: int, value: float) -> None:
    """Into `Q`, and into the row that `values` gives, in case the table is kept elsewhere."""
    agent: Any = run.agent
    if run.has_v:
        agent.V[s] = value
        return
    with suppress(AttributeError, LookupError, TypeError):
        dict_tables.put(agent.Q, s, a, value)
    with suppress(TypeError):
        agent.values(s)[a] = value


def read(run: Run) -> QTable:
    """Its entries, with whatever V holds at the endings, where the lab shows 0."""
    table, agent = run.entries(), run.agent
    if isinstance(agent, Predictor):
        for s in (s for s, actions in enumerate(run.world.actions) if not actions):
            with suppress(LookupError, TypeError, ValueError):
                table[s] = [float(agent.V[s])]
    return table


def settings_of(run: Run) -> Settings:
    """As they are now, since an agent may change them as it goes."""
    return Settings(float(run.agent.alpha), float(run.agent.gamma), float(run.agent.epsilon))


def alphas_of(run: Run) -> list[float]:
    """A list that gains the agent's α at each call of `learn`. `start_episode` may decay it."""
    agent: Any = run.agent
    alphas, learn = [], agent.learn

    def noting(*step: Any) -> None:
        alphas.append(float(agent.alpha))
        learn(*step)

    agent.learn = noting
    return alphas


def row_text(q: list[float] | tuple[float, ...]) -> str:
    return f"[{', '.join(short(value, 6) for value in q)}]"
