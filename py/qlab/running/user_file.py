"""A file of Python, run once in a namespace of its own. Built-in and edited files load alike."""

import builtins
import linecache
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import lru_cache
from importlib import import_module
from types import CodeType, ModuleType
from typing import Any, Literal, NoReturn, TypeVar

from qlab.agents.base import Agent
from qlab.running.parameter import Parameter
from qlab.text.errors import CodeError, LibrariesNeeded
from qlab.world.base import World

T = TypeVar("T")
Role = Literal["agent", "world"]
Code = str | type  # a file's text or, from a script or a notebook, the class itself
BASES: dict[Role, type] = {"agent": Agent, "world": World}
FILENAMES: dict[Role, str] = {"agent": "<your agent>", "world": "<your world>"}
GENERATORS = {"random": "random", "numpy": "numpy.random"}  # by the package that brings each
MAX_SOURCE = 100_000


class OtherRoleError(CodeError):
    """The file holds a world where an agent was expected, or an agent where a world was."""


class UserFile:
    def __init__(self, role: Role, source: Code, seed: int, is_builtin: bool = False) -> None:
        self.role, self.seed, self.is_builtin = role, seed, is_builtin
        self.source = source if isinstance(source, str) else ""
        self.generators: dict[str, Any] = {}  # the shared ones that the file has imported, by name
        self._needed: LibrariesNeeded | None = None
        self.module = ModuleType(f"your_{role}")
        self.namespace = vars(self.module)
        self.main_class: Any = self._run() if isinstance(source, str) else self._adopt(source)
        self.attributes: dict[str, str] = {}  # a parameter's name → its attribute
        self.parameters: dict[str, Parameter[Any]] = {}
        self.read_at_start: set[str] = set()  # the parameters that __init__ has been seen to read
        for owner in reversed(self.main_class.__mro__):
            for attribute, value in vars(owner).items():
                if isinstance(value, Parameter):
                    name = attribute.rstrip("_").lower()
                    self.attributes[name], self.parameters[name] = attribute, value

    def register(self) -> None:
        """Makes this the file that tracebacks quote, and that dataclasses look up."""
        name = FILENAMES[self.role]
        sys.modules[self.module.__name__] = self.module
        linecache.cache[name] = len(self.source), None, self.source.splitlines(True), name

    def instance(self, make: Callable[[], T], values: Mapping[str, float]) -> T:
        """What `make` gives, with these values of the parameters, which its __init__ can read."""
        given = {
            name: type(parameter.default)(values.get(name, parameter.default))
            for name, parameter in self.parameters.items()
        }
        with self._lending(given):
            made = make()
        for name, value in given.items():
            vars(made).setdefault(self.attributes[name], value)
        return made

    @contextmanager
    def noting_reads(self, made: object) -> Iterator[None]:
        """A parameter that is read in here needs a fresh start, as one that __init__ reads."""
        held = {name: vars(made).pop(self.attributes[name]) for name in self.parameters}
        with self._lending(held):
            try:
                yield
            finally:
                vars(made).update({self.attributes[name]: x for name, x in held.items()})

    @contextmanager
    def _lending(self, values: Mapping[str, Any]) -> Iterator[None]:
        """An instance that has no copy of a parameter reads these values, and is seen to."""
        for name, parameter in self.parameters.items():
            parameter.value, parameter.was_read = values[name], False
        try:
            yield
        finally:
            for name, parameter in self.parameters.items():
                parameter.value = parameter.default
                if parameter.was_read:
                    self.read_at_start.add(name)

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

    def _run(self) -> type:
        """Returns the last class in the file, so that it can build on those above it."""
        if not self.is_builtin:
            own = {"input": _no_input, "__import__": self._import}
            self.namespace["__builtins__"] = vars(builtins) | own
        self.register()
        try:
            exec(_compiled(self.source, self.role), self.namespace)
        except Exception as error:
            known = [value for value in self.namespace.values() if isinstance(value, type)]
            imported = [r for r, base in BASES.items() if any(issubclass(c, base) for c in known)]
            if imported and self.role not in imported:
                raise OtherRoleError(f"This file is not for the {self.role}.") from error
            raise
        finally:
            if self._needed:  # a bare `except` in the file must not hide the wait for a library
                raise self._needed
        classes = [value for value in self.namespace.values() if isinstance(value, type)]
        own_classes = [cls for cls in classes if cls.__module__ == self.module.__name__]
        base = BASES[self.role]
        if found := [cls for cls in own_classes if issubclass(cls, base)]:
            return found[-1]
        for role, other in BASES.items():
            if any(issubclass(cls, other) for cls in own_classes):
                option = "--code" if role == "agent" else "--world"
                raise OtherRoleError(f"This file has only a class for the {role}. Use {option}.")
        raise CodeError(
            f"There is no {self.role} class in this file. "
            f'Add "class My{base.__name__}({base.__name__}):".'
        )

    def _adopt(self, given: type) -> type:
        """A subclass, so that the caller's own class is never changed. Its imports are not seen."""
        for package, name in GENERATORS.items():
            if package in sys.modules:
                self._use_generator(name)
        return subclass_of(given)

    def _use_generator(self, name: str) -> Any:
        """Students often use the shared generators. Seeding those keeps their runs repeatable."""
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


def subclass_of(given: type) -> type:
    """A new class that behaves as this one does, and has its name."""
    return type(given.__name__, (given,), {"__doc__": given.__doc__})


@lru_cache(maxsize=16)
def _compiled(source: str, role: Role) -> CodeType:
    if len(source) > MAX_SOURCE:
        raise CodeError(f"A file of Python can have up to {MAX_SOURCE:,} characters.")
    return compile(source, FILENAMES[role], "exec", dont_inherit=True)


def _no_input(prompt: object = "") -> NoReturn:
    raise RuntimeError("input() does not work in the lab. Declare a Parameter and use /set.")
