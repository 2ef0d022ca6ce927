"""From an agent's file to a working agent."""

from collections.abc import Collection, Mapping
from random import Random

from qlab.agents.base import Agent
from qlab.running import dict_tables
from qlab.running.user_file import FILENAMES, Code, UserFile
from qlab.text.bundled import bundled
from qlab.world.table import Table

FAMILIES = {
    "One-step learners": ("q-learning", "sarsa", "expected-sarsa", "double-q", "ucb"),
    "Many-step learners": ("n-step-sarsa", "q-lambda", "sarsa-lambda", "monte-carlo"),
    "Learners with a model": ("dyna-q", "dyna-q-plus", "prioritised-sweeping"),
    "Learners with no Q table": ("reinforce", "actor-critic", "dqn"),
    "Predictors": ("td", "td-lambda", "mc-prediction"),
    "Planners": ("value-iteration", "policy-iteration", "policy-evaluation"),
}
AGENTS = tuple(name for family in FAMILIES.values() for name in family)
EXAMPLES = ("stick-on-20",)  # each is for one world, so the menu leaves them out
ON_THE_AGENT = ("alpha", "gamma", "epsilon")  # the settings that every agent holds as attributes
ASIDE = "agent_"
FILENAME = FILENAMES["agent"]


def builtin_source(name: str) -> str:
    return bundled(f"agents/{name.replace('-', '_')}.py")


class Program(UserFile):
    main_class: type[Agent]

    def __init__(self, source: Code, seed: int = 1, taken: Collection[str] = ()) -> None:
        """A parameter whose name is `taken` by the world is called `agent_NAME`."""
        is_builtin = any(source == builtin_source(name) for name in (*AGENTS, *EXAMPLES))
        super().__init__("agent", source, seed, is_builtin)
        for name in [name for name in self.parameters if name in taken]:
            self.parameters[ASIDE + name] = self.parameters.pop(name)
            self.attributes[ASIDE + name] = self.attributes.pop(name)

    def create(self, world: Table, settings: Mapping[str, float]) -> Agent:
        rng, q0 = Random(f"agent{settings['seed']:.0f}"), float(settings["q0"])
        given = {name: settings[name] for name in ON_THE_AGENT}
        values = {
            n: settings.get(ASIDE + n, settings.get(n, p.default))
            for n, p in self.parameters.items()
        }
        agent = self.instance(lambda: self.main_class.create(world, rng, q0, **given), values)
        dict_tables.adapt(agent)
        return agent
