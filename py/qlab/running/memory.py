"""Where an agent keeps what it has learned: on itself, on its classes, and in its module."""

from collections.abc import Collection
from enum import Enum
from typing import Any

from qlab.agents.base import Agent
from qlab.running.loading import Program
from qlab.world.policy import Policy
from qlab.world.table import Table
from qlab.world.transitions import Transitions

MODULE = "your_agent"
GIVEN = Table, Policy, Transitions  # the lab makes these again


def variables(program: Program, agent: Agent) -> dict[str, Any]:
    """The data under the names that its author would write: `self.Q`, `Mine.visits`, `TABLE`."""
    found = {f"self.{n}": value for n, value in vars(agent).items() if not isinstance(value, GIVEN)}
    for owner, holder in _shared_holders(program).items():
        for name, value in vars(holder).items():
            if not name.startswith("__") and _is_data(value):
                found[f"{owner}.{name}".lstrip(".")] = value
    return found


def assign(program: Program, agent: Agent, values: dict[str, Any]) -> None:
    """Takes names as `variables` gives them."""
    holders = _shared_holders(program) | {"self": agent}
    for path, value in values.items():
        owner, name = path.split(".", 1) if "." in path else ("", path)
        if owner == "self":  # so that they keep their order, and are saved the same way again
            vars(agent).pop(name, None)
        setattr(holders[owner], name, value)


def _shared_holders(program: Program) -> dict[str, object]:
    """Built-in agents keep everything on `self`."""
    if program.is_builtin:
        return {}
    classes = {
        name: value
        for name, value in program.namespace.items()
        if isinstance(value, type) and value.__module__ == MODULE and not issubclass(value, Enum)
    }
    return {"": program.module, **classes}


def _is_data(value: object) -> bool:
    """Functions, classes, modules and Parameters are not: running the file makes them again."""
    kind = type(value)
    if callable(value):
        return False
    return (
        value is None
        or isinstance(value, int | float | Collection)
        or kind.__module__.partition(".")[0] in (MODULE, "numpy", "random")
    )
