"""All that a lab is at one moment. A snapshot holds exactly this."""

from dataclasses import dataclass, field

from qlab.agents.loading import AGENTS, ON_THE_AGENT, Program, builtin_source
from qlab.agents.mistakes import Table, table_of
from qlab.analysis.checks import EXERCISES
from qlab.bundled import bundled
from qlab.episode import Run
from qlab.errors import listed
from qlab.figures import short
from qlab.lab.settings import RULES, SETTINGS, Setting, parameters_of, resolve
from qlab.world.map import Map

DEFAULT_GRID, DEFAULT_AGENT = "small", "q-learning"
VIEWS = ("values", "arrows", "path", "q", "optimal", "error", "visits", "hidden", "sweeps")
CURVES = ("steps", "return", "value")
STUBS = tuple(f"my-{exercise}" for exercise in EXERCISES)
MAX_SWEEPS = 10_000


def original_source(name: str) -> str:
    """An agent's file before any edit. A new agent starts from the template."""
    if name in STUBS:
        return bundled(f"course/exercises/{name.removeprefix('my-').replace('-', '_')}.txt")
    return builtin_source(name if name in AGENTS else "template")


@dataclass
class Course:
    lesson: str = "tour"
    step: int = 0  # on show; the student may look back from the furthest one reached
    reached: dict[str, int] = field(default_factory=dict)
    prediction: str = ""
    custom: dict[str, str] = field(default_factory=dict)  # teachers' lessons, as TOML


@dataclass
class State:
    grid: str = DEFAULT_GRID
    agent: str = DEFAULT_AGENT
    own: dict[str, float] = field(default_factory=dict)  # settings that the user chose
    from_map: dict[str, float] = field(default_factory=dict)  # these last as long as the map
    code: dict[str, str] = field(default_factory=dict)  # edited and new agents
    aside: dict[str, str] = field(default_factory=dict)  # for the editor alone; never run
    view: str = VIEWS[0]
    curve: str = CURVES[0]
    sweeps: int = 0
    course: Course = field(default_factory=Course)
    record: list[str] = field(default_factory=list)  # a script that leads here
    program: Program = field(init=False)
    run: Run = field(init=False)

    def restart(self, map: Map | None = None) -> None:
        """A fresh agent, a blank table and curve, and the random draws from their beginning."""
        map = map or self.run.map
        chosen = self.own | self.from_map
        self.program = Program(self.source(self.agent), int(chosen.get("seed", 1)))
        settings = resolve(self.program, chosen)
        self.run = Run(self.program.create(len(map.rows), map.columns, settings), map, settings)

    def source(self, name: str) -> str:
        return self.code.get(name, original_source(name))

    def set_source(self, name: str, source: str) -> None:
        self.code[name] = source
        if name in (*AGENTS, *STUBS) and source == original_source(name):
            del self.code[name]

    def table(self) -> Table:
        return table_of(self.run.agent, self.run.world.size)

    @property
    def agents(self) -> list[str]:
        return list(dict.fromkeys([*AGENTS, *self.code, self.agent]))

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
