"""From source text to a working agent. Built-in and edited files take the same road."""

import linecache
import random
import re
import sys
from collections.abc import Mapping
from functools import lru_cache
from types import CodeType, ModuleType
from typing import Any, NoReturn

from qlab.agents.base import Agent, Parameter
from qlab.bundled import bundled
from qlab.errors import CodeError

AGENTS = (
    *("q-learning", "sarsa", "expected-sarsa", "double-q", "q-lambda"),
    *("monte-carlo", "dyna-q", "dyna-q-plus", "dqn"),
)
ON_THE_AGENT = ("alpha", "gamma", "epsilon")  # the settings that every agent holds as attributes
FILENAME, MODULE = "<your agent>", "your_agent"
MAX_SOURCE = 100_000


def builtin_source(name: str) -> str:
    return bundled(f"agents/{name.replace('-', '_')}.py")


class Program:
    """An agent's file, run once in a namespace of its own."""

    def __init__(self, source: str, seed: int = 1) -> None:
        self.source = source
        self.is_builtin = any(source == builtin_source(name) for name in AGENTS)
        self.uses_alpha = "alpha" in source or "qlab.agents" in source  # itself, or by inheriting
        # Students reach for the shared generators. Seeding those keeps their runs repeatable.
        self.generators = [] if self.is_builtin else _shared_generators(source)
        for generator in self.generators:
            generator.seed(seed)
        self.module = ModuleType(MODULE)
        self.namespace = vars(self.module)
        self.namespace["input"] = _no_input
        self.register()
        exec(_compiled(source), self.namespace)
        self.agent_class = self._agent_class()
        self.attributes: dict[str, str] = {}  # a parameter's name → its attribute
        self.parameters: dict[str, Parameter[Any]] = {}
        for owner in reversed(self.agent_class.__mro__):
            for attribute, value in vars(owner).items():
                if isinstance(value, Parameter):
                    name = attribute.rstrip("_").lower()
                    self.attributes[name], self.parameters[name] = attribute, value

    def register(self) -> None:
        """Makes this the file that tracebacks quote, and that dataclasses look up."""
        sys.modules[MODULE] = self.module
        linecache.cache[FILENAME] = len(self.source), None, self.source.splitlines(True), FILENAME

    def create(self, rows: int, columns: int, settings: Mapping[str, float]) -> Agent:
        given: dict[str, Any] = {name: settings[name] for name in ON_THE_AGENT}
        for name, parameter in self.parameters.items():
            given[self.attributes[name]] = type(parameter.default)(
                settings.get(name, parameter.default)
            )
        rng = random.Random(f"agent{settings['seed']:.0f}")
        return self.agent_class.create(rows, columns, rng, float(settings["q0"]), **given)

    def _agent_class(self) -> type[Agent]:
        """The last one in the file, so that it can build on those above it."""
        found = [
            value
            for value in self.namespace.values()
            if isinstance(value, type) and issubclass(value, Agent)
            if value.__module__ == MODULE
        ]
        if not found:
            raise CodeError('There is no agent class in this file. Add "class MyAgent(Agent):".')
        return found[-1]


@lru_cache(maxsize=16)
def _compiled(source: str) -> CodeType:
    if len(source) > MAX_SOURCE:
        raise CodeError(f"An agent's file can have up to {MAX_SOURCE:,} characters.")
    return compile(source, FILENAME, "exec", dont_inherit=True)


def _shared_generators(source: str) -> list[Any]:
    found: list[Any] = []
    if re.search(r"\bimport\b.*\brandom\b|\bfrom random\b", source):
        found.append(random)
    if re.search(r"\b(import|from)\b.*\bnumpy\b", source):
        import numpy  # ahead of the file, where a bare `except` could hide the wait for it

        if re.search(r"\b(np|numpy)\.random\b|\bfrom numpy import\b.*\brandom\b", source):
            found.append(numpy.random)
    return found


def _no_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("input() has nobody to ask here. Declare a Parameter and use /set.")
