"""The bench: the experiment on show. Undo and redo step through its snapshots."""

from dataclasses import dataclass, field

from qlab.lab import script
from qlab.lab.shelf import CUSTOM, GIVEN, original_source
from qlab.running.episode import Run
from qlab.running.loading import ON_THE_AGENT, Program
from qlab.running.mistakes import QTable, table_of
from qlab.running.review import review_class, review_instance
from qlab.running.settings import RULES, SETTINGS, Setting, parameters_of, resolve
from qlab.text.errors import listed
from qlab.text.numbers import short
from qlab.world.grid.builtin import GRIDS
from qlab.world.grid.map import Map

DEFAULT_GRID, DEFAULT_AGENT = "small", "q-learning"
VIEWS = ("values", "arrows", "path", "q", "optimal", "error", "visits", "hidden", "sweeps")
CURVES = ("steps", "return", "value")
MAX_SWEEPS = 10_000


@dataclass
class State:
    grid: str = DEFAULT_GRID  # the one that the map began as
    map_name: str = ""  # the map's name on the shelf, once the user has drawn or loaded it
    agent: str = DEFAULT_AGENT
    source: str = original_source(DEFAULT_AGENT)  # the code that the agent runs
    own: dict[str, float] = field(default_factory=dict)  # settings that the user chose
    parameters: dict[str, dict[str, float]] = field(default_factory=dict)  # likewise, by agent
    from_map: dict[str, float] = field(default_factory=dict)  # these last as long as the map
    view: str = VIEWS[0]
    curve: str = CURVES[0]
    sweeps: int = 0
    strayed: bool = False  # it has trained while the lab was not as the open lesson needed
    record: list[str] = field(default_factory=list)  # a script that leads here
    comparison: str = ""  # the latest, a `comparisons.Stored` as JSON
    program: Program = field(init=False)
    run: Run = field(init=False)
    opened_at: int | None = field(init=False)  # the run's steps, if it came from a snapshot

    def restart(self, map: Map | None = None, review: bool = False) -> None:
        """A fresh agent, a blank table and curve, and the random draws from their beginning."""
        map, chosen = map or self.run.map, self.chosen(self.agent)
        self.program = Program(self.source, int(chosen.get("seed", 1)))
        settings = resolve(self.program, chosen)
        if review:
            review_class(self.program)
        self.run = Run(self.program.create(len(map.rows), map.columns, settings), map, settings)
        if review:
            review_instance(self.run.agent)
        self.opened_at, self.strayed = None, False
        # Nothing that came before matters now, so the script begins again and forgets old code.
        own = self.own | self.parameters.get(self.agent, {})
        own = {name: value for name, value in own.items() if settings.get(name) == value}
        self.record = script.opening(self.agent, self.source, self.grid, map, own)

    def chosen(self, agent: str) -> dict[str, float]:
        """What the user and the map have set for that agent."""
        return self.parameters.get(agent, {}) | self.own | self.from_map

    def rename_agent(self, name: str) -> None:
        if name != self.agent and self.agent in self.parameters:
            self.parameters[name] = self.parameters.pop(self.agent)
        self.agent = name

    def table(self) -> QTable:
        return table_of(self.run.agent, self.run.world.size)

    @property
    def grid_name(self) -> str:
        """A map that has been drawn on is no longer the grid that it began as."""
        is_changed = self.grid in GRIDS and not script.is_built_in(self.grid, self.run.map)
        return CUSTOM if self.map_name or is_changed else self.grid

    @property
    def place(self) -> str:
        return self.map_name or self.grid_name

    @property
    def is_edited(self) -> bool:
        return self.agent not in GIVEN or self.source != original_source(self.agent)

    @property
    def label(self) -> str:
        return f"{self.agent} (edited)" if self.is_edited else self.agent

    @property
    def settable(self) -> dict[str, Setting]:
        return SETTINGS | RULES | parameters_of(self.program)

    @property
    def in_use(self) -> dict[str, float]:
        """α, γ or ε where decay, or the agent's own code, has moved it off its setting."""
        live = {name: getattr(self.run.agent, name, None) for name in ON_THE_AGENT}
        numbers = {name: value for name, value in live.items() if isinstance(value, int | float)}
        return {name: value for name, value in numbers.items() if value != self.run.settings[name]}

    @property
    def in_use_note(self) -> str:
        using = [f"{name} {short(value)}" for name, value in self.in_use.items()]
        return f" The agent is now using {listed(using, 'and')}." if using else ""

    @property
    def values(self) -> dict[str, float]:
        """The value of everything in `settable`."""
        return {**self.run.settings} | {name: getattr(self.run.map, name) for name in RULES}
