"""The first lines of a lab's script: the commands that set a new lab up like this one."""

import json
from dataclasses import replace

from qlab.lab.shelf import GIVEN, original_source
from qlab.text.numbers import exact
from qlab.world.grid.builtin import GRIDS, builtin_map
from qlab.world.grid.map import RULES, Map

DEFAULTS = ("/agent q-learning", "/grid small")


def opening(agent: str, source: str, grid: str, map: Map, settings: dict[str, float]) -> list[str]:
    lines = [f"/agent {agent}" if agent in GIVEN else f"/new {agent}"]
    if source != original_source(agent):
        lines.append(f"/apply {json.dumps(source)}")
    lines += _loading(grid, map)
    if settings:
        # The seed comes last because it restarts the agent, whose __init__ may read the others.
        seed = settings.get("seed", 1)
        lines += [f"/set {name} {exact(x)}" for name, x in settings.items() if name != "seed"]
        lines.append(f"/seed {exact(seed)}")
    return [line for line in lines if line not in DEFAULTS]


def is_built_in(grid: str, map: Map) -> bool:
    """The map is that grid's own, apart from its rewards and its cap."""
    return grid in GRIDS and layout(map) == layout(builtin_map(grid))


def layout(map: Map) -> Map:
    """The cells and what they do."""
    return replace(map, title="", **{name: getattr(Map, name) for name in RULES})


def _loading(grid: str, map: Map) -> list[str]:
    if not is_built_in(grid, map):
        text = map.text.strip()
        return [f"/map {json.dumps(text) if '/' in text else text.replace(chr(10), ' / ')}"]
    changed = [name for name in RULES if getattr(map, name) != getattr(builtin_map(grid), name)]
    return [f"/grid {grid}", *(f"/set {name} {exact(getattr(map, name))}" for name in changed)]
