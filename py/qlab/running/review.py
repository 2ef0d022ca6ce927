"""Mistakes in a user's class that Python would not report, or would report with no line.

An agent's are looked for when code is applied or checked. A lab saved with one still opens.
"""

import inspect
import math
from types import FunctionType

from qlab.agents.base import Agent
from qlab.agents.planner import Planner
from qlab.agents.predictor import Predictor
from qlab.running.loading import FILENAME, Program
from qlab.running.parameter import Parameter
from qlab.text.errors import CodeError
from qlab.world.base import World

# The methods that the lab calls, with the arguments that follow `self`.
METHODS = {
    "learn": "s, a, r, s2, done",
    "act": "s",
    "start_episode": "",
    "end_episode": "",
    "__init__": "",
    "best_move": "s",
    "values": "s",
}
PLANNER_METHODS = {"sweep": "", "__init__": "", "policy": "s"}
WORLD_METHODS = {"actions": "state", "outcomes": "state, action", "place": "state", "__init__": ""}
RARELY_MISSPELT = ("best_move", "values", "policy")  # a name like these is usually a helper's


def review_class(program: Program) -> None:
    cls = program.main_class
    methods = _methods_of(cls)
    own = {
        name: member
        for owner in reversed(cls.__mro__)
        for name, member in vars(owner).items()
        if isinstance(member, FunctionType) and member.__code__.co_filename == FILENAME
    }
    outside = {n: f for n, f in program.namespace.items() if isinstance(f, FunctionType)}
    used = {name for f in (*own.values(), *outside.values()) for name in f.__code__.co_names}
    for name, function in own.items():
        if name in methods:
            _check_arguments(name, function, methods[name])
        elif name not in used and (meant := _meant_by(name, cls)):
            raise _at(function, f"The lab never calls {name}. Did you mean {meant}?")
    _review_kind(cls, {name: function for name, function in own.items() if name not in used})
    for name in outside.keys() & methods.keys() - used - own.keys():
        raise _at(outside[name], f"{name} is outside the class. Indent it to make it a method.")
    _review_parameters(cls)


def _review_kind(cls: type[Agent], uncalled: dict[str, FunctionType]) -> None:
    """A method that would never run, because the class has the wrong base."""
    if "sweep" in uncalled and not issubclass(cls, Planner) and cls.learn is Agent.learn:
        raise _at(
            uncalled["sweep"],
            f"The lab calls sweep only in a planner. Write class {cls.__name__}(Planner):, and "
            "import Planner from qlab.",
        )
    if "learn" in uncalled and issubclass(cls, Planner) and cls.sweep is Planner.sweep:
        raise _at(
            uncalled["learn"],
            "A planner takes no steps, so the lab never calls its learn. Write def sweep(self):, "
            "or make the class a Predictor or an Agent.",
        )


def review_world(cls: type[World]) -> None:
    for name, arguments in WORLD_METHODS.items():
        method = getattr(cls, name)
        is_missing = name in ("actions", "outcomes") and method is getattr(World, name)
        if is_missing or not callable(method):
            raise CodeError(f"The world needs a method: def {name}(self, {arguments}):")
        if isinstance(inspect.getattr_static(cls, name), FunctionType):
            _check_arguments(name, method, arguments)
    for name in ("start", "states"):
        if isinstance(method := getattr(cls, name, None), FunctionType):
            raise _at(method, f"{name} is a value and not a method. Write {name} = …")
    _review_parameters(cls)


def _review_parameters(cls: type) -> None:
    for name, value in vars(cls).items():
        if isinstance(value, tuple) and value and isinstance(value[0], Parameter):
            raise at_line(value[0].line, f"Remove the comma after the Parameter {name}.")
        if isinstance(value, Parameter) and not math.isfinite(value.high - value.low):
            raise at_line(value.line, f"The limits of the Parameter {name} must be finite.")


def review_instance(made: Agent | World) -> None:
    for name, value in vars(made).items():
        if isinstance(value, Parameter):
            raise at_line(
                value.line,
                f"A Parameter belongs in the class, not in a method. Write {name} = Parameter(…) "
                "under the class line.",
            )


def at_line(line: int, message: str) -> CodeError:
    return CodeError(f"{message}\n  line {line}", line)


def _at(function: FunctionType, message: str) -> CodeError:
    return at_line(function.__code__.co_firstlineno, message)


def _methods_of(cls: type[Agent]) -> dict[str, str]:
    if issubclass(cls, Planner):
        return PLANNER_METHODS
    return METHODS | {"policy": "s"} if issubclass(cls, Predictor) else METHODS


def _meant_by(name: str, cls: type[Agent]) -> str:
    from difflib import get_close_matches

    unwritten = [
        method
        for method in _methods_of(cls)
        if method not in RARELY_MISSPELT and getattr(cls, method) is getattr(Planner, method)
    ]
    return "".join(get_close_matches(name.lower(), unwritten, n=1, cutoff=0.8))


def _check_arguments(name: str, function: FunctionType, expected: str) -> None:
    arguments = ["self", *filter(None, expected.split(", "))]
    signature = inspect.signature(function)
    try:
        signature.bind(*arguments)
    except TypeError:
        advice = f"Write def {name}({', '.join(arguments)}):"
        if list(signature.parameters)[:1] != ["self"]:
            raise _at(function, f"{name} has no self. {advice}") from None
        raise _at(function, f"{name} has the wrong arguments. {advice}") from None
