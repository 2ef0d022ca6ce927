"""The bench: the current experiment. Undo and redo step through its snapshots."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

from qlab.lab import script
from qlab.lab.availability import CURVES, VIEWS, usual_curve, why_no_curve, why_no_view
from qlab.lab.policies import Policies
from qlab.lab.shelf import CUSTOM, GIVEN, original_source
from qlab.running.blueprints import WORLDS, CodedWorld, MapWorld, is_built_in
from qlab.running.episode import Run
from qlab.running.following import Following, given_policy, policy_method
from qlab.running.loading import ON_THE_AGENT, Program
from qlab.running.mistakes import QTable
from qlab.running.settings import Setting, settable
from qlab.running.starting import start_run, table_for
from qlab.running.state_runs import Predicting
from qlab.running.user_file import Role
from qlab.text.errors import listed
from qlab.text.numbers import ONE_OVER_N, short
from qlab.world.policy import Policy

DEFAULT_GRID, DEFAULT_AGENT = "small", "q-learning"
MAX_SWEEPS = 10_000


class Running(NamedTuple):
    """A file of Python, as the bench runs it."""

    role: Role
    name: str
    source: str

    @property
    def is_edited(self) -> bool:
        role, name, source = self
        return name not in GIVEN[role] or source != original_source(name, role)


@dataclass
class State:
    grid: str = DEFAULT_GRID  # the name of the world's file, or of the grid that the map began as
    map_name: str = ""  # the map's name on the shelf, once the user has drawn or loaded it
    agent: str = DEFAULT_AGENT
    source: str = original_source(DEFAULT_AGENT)  # the code that the agent runs
    own: dict[str, float] = field(default_factory=dict)  # settings that the user chose
    parameters: dict[str, dict[str, float]] = field(default_factory=dict)  # likewise, by agent
    from_map: dict[str, float] = field(default_factory=dict)  # these last as long as the world
    view: str = VIEWS[0]
    curve: str = CURVES[0]
    sweeps: int = 0  # of the lab's own value iteration, which the sweeps view shows
    policies: Policies = field(default_factory=Policies)
    strayed: bool = False  # it has trained while the lab was not as the open lesson needed
    question: str = ""  # the place of the step of an assignment that it was set up for
    record: list[str] = field(default_factory=list)  # a script that leads here
    comparison: str = ""  # the latest, a `comparisons.Stored` as JSON, or else the latest figure
    blueprint: MapWorld | CodedWorld = field(init=False)
    run: Run = field(init=False)
    opened_at: int | None = field(init=False)  # the run's steps, if it came from a snapshot

    def restart(self, blueprint: MapWorld | CodedWorld | None = None, review: bool = False) -> None:
        """Makes a new agent, and resets the table, the curve and the random numbers."""
        blueprint = blueprint or self.blueprint
        chosen, policies = self.chosen(self.agent), self.policies
        policies = policies.within(table_for(blueprint, chosen))
        following = policies.named(policies.followed)
        self.run = start_run(self.source, blueprint, chosen, review, following)
        self.policies = policies if self.run.follows else replace(policies, greedy="")
        if not policy_method(self.run.agent):
            self.policies = self.policies.without("own")
        self.blueprint, self.opened_at, self.strayed = blueprint, None, False
        # Nothing that came before matters now, so the script begins again and forgets old code.
        values, own = self.values, self.own | self.parameters.get(self.agent, {})
        own = {n: x for n, x in own.items() if values.get(n) == x and n not in blueprint.rules}
        self.record = script.opening(self.agent, self.source, self.grid, blueprint, own)
        if self.policies.followed:
            self.record.append(self.policies.command)

    def settle_looks(self, curve_before: str) -> None:
        """After a change of agent or world. `curve_before` was the usual curve until then."""
        if self.why_no_view(self.view):
            self.view = VIEWS[0]
        if self.curve == curve_before or why_no_curve(self.curve, self.run, self.agent):
            self.curve = self.usual_curve
        if self.why_no_view("sweeps"):
            self.sweeps = 0

    def why_no_view(self, view: str) -> str:
        return why_no_view(view, self.run, self.agent, self.place)

    @property
    def followed(self) -> str:
        """The name of the policy that a predictor follows."""
        return self.policies.followed or ("own" if policy_method(self.run.agent) else "random")

    @property
    def following(self) -> Following:
        """What to give to a predictor that is not on the bench."""
        return self.policies.named(self.policies.followed, self.run)

    def policy(self, name: str) -> Policy:
        """One of POLICIES."""
        run = self.run
        if isinstance(run, Predicting) and name == run.following.name != "greedy":
            return run.policy
        if isinstance(run, Predicting) and name == "own":
            return run.own_policy()
        return given_policy(run.world, run.settings["gamma"], self.policies.named(name, run))

    def chosen(self, agent: str) -> dict[str, float]:
        """What the user and the world have set for that agent."""
        return self.own | self.from_map | self.parameters.get(agent, {})

    def rename(self, role: Role, name: str) -> None:
        if role == "world":
            self.grid = name
            return
        if name != self.agent and self.agent in self.parameters:
            self.parameters[name] = self.parameters.pop(self.agent)
        self.agent = name

    def table(self) -> QTable:
        return self.run.table()

    @property
    def program(self) -> Program:
        return self.run.program

    @property
    def code(self) -> dict[Role, Running]:
        """The agent's file and, unless the world is a map, the world's."""
        found: dict[Role, Running] = {"agent": Running("agent", self.agent, self.source)}
        if isinstance(self.blueprint, CodedWorld):
            found["world"] = Running("world", self.grid, str(self.blueprint.source))
        return found

    @property
    def is_on_a_map(self) -> bool:
        return isinstance(self.blueprint, MapWorld)

    @property
    def usual_curve(self) -> str:
        return usual_curve(self.run)

    @property
    def grid_name(self) -> str:
        """A map that has been drawn on is no longer the grid that it began as."""
        if not self.is_on_a_map:
            return self.grid
        is_changed = self.grid in WORLDS and not is_built_in(self.grid, self.blueprint)
        return CUSTOM if self.map_name or is_changed else self.grid

    @property
    def place(self) -> str:
        """The name by which /world finds this world."""
        return self.map_name or self.grid_name

    @property
    def world_label(self) -> str:
        is_changed = self.place in WORLDS and not is_built_in(self.grid, self.blueprint)
        return f"{self.place} (edited)" if is_changed else self.place

    @property
    def is_edited(self) -> bool:
        return self.code["agent"].is_edited

    @property
    def label(self) -> str:
        return f"{self.agent} (edited)" if self.is_edited else self.agent

    @property
    def settable(self) -> dict[str, Setting]:
        return settable(self.program, self.blueprint.rules, self.blueprint.has_wind)

    @property
    def in_use(self) -> dict[str, float]:
        """α, γ or ε where decay, or the agent's own code, has changed it from its setting."""
        live = {name: getattr(self.run.agent, name, None) for name in ON_THE_AGENT}
        numbers = {name: value for name, value in live.items() if isinstance(value, int | float)}
        settings = self.run.settings
        return {n: x for n, x in numbers.items() if settings[n] not in (x, ONE_OVER_N)}

    @property
    def in_use_note(self) -> str:
        using = [f"{name} {short(value)}" for name, value in self.in_use.items()]
        return f" The agent is now using {listed(using, 'and')}." if using else ""

    @property
    def values(self) -> dict[str, float]:
        """The value of everything in `settable`."""
        has_wind = self.blueprint.has_wind
        own = {name: x for name, x in self.run.settings.items() if has_wind or name != "slip"}
        return own | self.blueprint.values
