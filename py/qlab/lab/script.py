"""The first lines of a lab's script: the commands that set a new lab up like this one."""

import json

from qlab.lab.shelf import GIVEN, original_source
from qlab.running.blueprints import CodedWorld, MapWorld, builtin, is_built_in
from qlab.running.user_file import Role
from qlab.text.numbers import exact

DEFAULTS = ("/agent q-learning", "/world small")


def opening(
    agent: str, source: str, grid: str, world: MapWorld | CodedWorld, settings: dict[str, float]
) -> list[str]:
    """The world comes first, because an agent may have been written for that world alone."""
    lines = _world(grid, world) + _code("agent", agent, source)
    if settings:
        # The seed comes last because it restarts the agent, whose __init__ may read the others.
        seed = settings.get("seed", 1)
        lines += [f"/set {name} {exact(x)}" for name, x in settings.items() if name != "seed"]
        lines.append(f"/seed {exact(seed)}")
    return [line for line in lines if line not in DEFAULTS]


def _code(role: Role, name: str, source: str) -> list[str]:
    which = "world " if role == "world" else ""
    lines = [f"/{role} {name}" if name in GIVEN[role] else f"/new {which}{name}"]
    if source != original_source(name, role):
        lines.append(f"/apply {which}{json.dumps(source)}")
    return lines


def _world(grid: str, world: MapWorld | CodedWorld) -> list[str]:
    if isinstance(world, CodedWorld):
        lines, usual = _code("world", grid, str(world.source)), CodedWorld(world.source).values
    elif is_built_in(grid, world):
        lines, usual = [f"/world {grid}"], builtin(grid).values
    else:
        text = world.map.text.strip()
        return [f"/map {json.dumps(text) if '/' in text else text.replace(chr(10), ' / ')}"]
    return lines + [f"/set {n} {exact(x)}" for n, x in world.values.items() if x != usual[n]]
