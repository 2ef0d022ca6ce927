"""A job that only loads a user's files, where a loop or a crash in them can do no harm."""

from typing import Any

from qlab.running.blueprints import from_stored
from qlab.running.starting import start_run


def probe(seed: int, source: str, world: dict[str, Any]) -> None:
    blueprint = from_stored(world)
    start_run(source, blueprint, blueprint.settings | {"seed": seed}, review=True).table()
