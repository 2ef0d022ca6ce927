"""The small world in which an agent is checked, and how its table is filled and read there."""

from contextlib import suppress
from random import Random
from typing import Any, NoReturn

from qlab.agents.base import Agent
from qlab.agents.policy_agent import PolicyAgent
from qlab.agents.predictor import Predictor
from qlab.course.cases.plans import END, STATES, WIDTH
from qlab.course.checking.student import Settings, Student, fill
from qlab.running import dict_tables
from qlab.running.episode import Run
from qlab.running.mistakes import QTable
from qlab.text.directions import MOVES
from qlab.world.table import GOAL, Outcome, Table

SIDE = 3
KEYS = [divmod(s, SIDE) for s in range(len(STATES))]
ACTIONS = [MOVES[:WIDTH]] * END + [()]
USUAL_ACTS = (Agent.act, PolicyAgent.act, Predictor.act)


class Stage(Table):
    """It looks like a grid to the agent. A subclass decides what each move leads to."""

    def __init__(self) -> None:
        super().__init__(KEYS, STATES, ACTIONS, _no_choices, {0: 1.0}, cap=10**5)
        self.shape = SIDE, SIDE

    def step(self, s: int, a: int, rng: Random) -> Outcome:
        return outcome((s + 1) % END, 0.0)


def outcome(s2: int, reward: float) -> Outcome:
    return Outcome(1.0, s2, reward, 0.0, GOAL if s2 == END else "", s2, s2 == END, 0)


def _no_choices(s: int) -> NoReturn:
    raise NotImplementedError


class Actor:
    """Starts one file's agent, as often as the cases need."""

    def __init__(self, source: str, own_settings: bool = False) -> None:
        self.source, self.own_settings, self.stage = source, own_settings, Stage()
        agent = Student(source, {}).fresh(self.stage, Settings(0.5, 0.9, 0.1), 1).agent
        self.has_own_act = type(agent).act not in USUAL_ACTS
        self.sets_next_action = False  # as far as has been seen
        self.tables = _tables_behind_values(agent)
        self.scale = 1  # `values` may give the sum of several tables, in place of their mean

    def start(self, table: QTable, settings: Settings, values: dict[str, float], seed: int) -> Run:
        """With no table, it starts from its own."""
        run = Student(self.source, values).fillable(self.stage, settings, seed)
        agent: Any = run.agent
        if table and self.tables[1:]:
            self._fill_each(run, table)
        elif table:
            fill(run, table)
        if table and isinstance(agent, PolicyAgent):
            self._put(run, agent.H, table)
        return run

    def read(self, run: Run) -> list[float]:
        """A predictor's V, a policy's chances, or Q. A policy's V shows in its later episodes."""
        table = run.entries() if run.follows else run.table()
        if isinstance(run.agent, PolicyAgent):  # the last chance follows from the others
            table = [[*row[:-1], 0.0] for row in table]
        return [value / self.scale for row in table[:END] for value in row]

    def hold(self, agent: Agent, settings: Settings) -> None:
        """Code may decay α or ε. That is undone, unless the solution does it too."""
        if not self.own_settings:
            agent.alpha, agent.gamma, agent.epsilon = settings

    def _fill_each(self, run: Run, table: QTable) -> None:
        for name in self.tables:
            self._put(run, getattr(run.agent, name), table)
        total = len(self.tables) * table[0][0]
        is_sum = abs(run.agent.values(0)[0] - total) < 1e-6 * abs(total)
        self.scale = len(self.tables) if is_sum else 1

    def _put(self, run: Run, own: Any, table: QTable) -> None:
        dict_tables.make_entries(own, run.world.widths, {})
        for s, row in enumerate(table):
            for a, value in enumerate(row):
                dict_tables.put(own, s, a, value)


def _tables_behind_values(agent: Agent) -> list[str]:
    """The attributes that `values` reads as tables. Double Q-learning has two. It spoils them."""
    if type(agent).values in dict_tables.READERS or not hasattr(agent, "Q"):
        return []
    names = []
    for name, own in [*vars(agent).items()]:
        with suppress(Exception):  # most attributes are not tables
            before = agent.values(END)[WIDTH - 1]
            dict_tables.make_entries(own, [WIDTH] * len(STATES), {})
            dict_tables.put(own, END, WIDTH - 1, 12345.0)
            if agent.values(END)[WIDTH - 1] - before > 1000:
                names.append(name)
    return names
