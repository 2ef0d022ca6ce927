"""From source text to a working agent. Built-in and edited files take the same road."""

import builtins
import linecache
import random
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any, NoReturn

from qlab.agents.base import Agent
from qlab.running import dict_tables
from qlab.running.parameter import Parameter
from qlab.text.bundled import bundled
from qlab.text.errors import CodeError, LibrariesNeeded

AGENTS = (
    *("q-learning", "sarsa", "expected-sarsa", "double-q", "q-lambda"),
    *("monte-carlo", "dyna-q", "dyna-q-plus", "dqn"),
)
ON_THE_AGENT = ("alpha", "gamma", "epsilon")  # the settings that every agent holds as attributes
FILENAME, MODULE = "<your agent>", "your_agent"
GENERATORS = {"random": "random", "numpy": "numpy.random"}  # by the package that brings each
MAX_SOURCE = 100_000


def builtin_source(name: str) -> str:
    return bundled(f"agents/{name.replace('-', '_')}.py")


class Program:
    """An agent's file, run once in a namespace of its own."""

    def __init__(self, source: str, seed: int = 1) -> None:
        self.source, self.seed = source, seed
        self.is_builtin = any(source == builtin_source(name) for name in AGENTS)
        self.generators: dict[str, Any] = {}  # the shared ones that the file has imported, by name
        self._needed: LibrariesNeeded | None = None
        self.module = ModuleType(MODULE)
        self.namespace = vars(self.module)
        if not self.is_builtin:
            own = {"input": _no_input, "__import__": self._import}
            self.namespace["__builtins__"] = vars(builtins) | own
        self.register()
        try:
            exec(_compiled(source), self.namespace)
        finally:
            if self._needed:  # a bare `except` in the file must not hide the wait for a library
                raise self._needed
        self.agent_class = self._agent_class()
        self.attributes: dict[str, str] = {}  # a parameter's name → its attribute
        self.parameters: dict[str, Parameter[Any]] = {}
        self.read_at_start: set[str] = set()  # the parameters that __init__ has been seen to read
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
        for name, parameter in self.parameters.items():
            value = type(parameter.default)(settings.get(name, parameter.default))
            parameter.value, parameter.was_read = value, False
        rng = random.Random(f"agent{settings['seed']:.0f}")
        given = {name: settings[name] for name in ON_THE_AGENT}
        agent = self.agent_class.create(rows, columns, rng, float(settings["q0"]), **given)
        for name, parameter in self.parameters.items():
            vars(agent).setdefault(self.attributes[name], parameter.value)
            parameter.value = parameter.default
            if parameter.was_read:
                self.read_at_start.add(name)
        dict_tables.adapt(agent)
        return agent

    @contextmanager
    def undisturbed(self) -> Iterator[None]:
        """While other files run, which share this one's generators and its name in tracebacks."""
        states = self.generator_states()
        try:
            yield
        finally:
            self.set_generator_states(states)
            self.register()

    def generator_states(self) -> dict[str, Any]:
        return {
            n: g.getstate() if n == "random" else g.get_state() for n, g in self.generators.items()
        }

    def set_generator_states(self, states: Mapping[str, Any]) -> None:
        for name in GENERATORS.values():
            if name in states:  # a method that has not run yet may be the one to import it
                generator = self._use_generator(name)
                (generator.setstate if name == "random" else generator.set_state)(states[name])

    def _use_generator(self, name: str) -> Any:
        """Students reach for the shared generators. Seeding those keeps their runs repeatable."""
        if name not in self.generators:
            self.generators[name] = import_module(name)
            self.generators[name].seed(self.seed)
        return self.generators[name]

    def _import(self, name: str, *rest: Any, **options: Any) -> ModuleType:
        try:
            if generator := GENERATORS.get(name.partition(".")[0]):
                self._use_generator(generator)
            return __import__(name, *rest, **options)
        except LibrariesNeeded as needed:
            self._needed = needed
            raise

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


def _no_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("input() has nobody to ask here. Declare a Parameter and use /set.")
