"""Starts an agent in a world. The lab, its experiments and the library all start runs here."""

from collections.abc import Mapping

from qlab.running.blueprints import Blueprint, own_names
from qlab.running.episode import Run
from qlab.running.loading import Program
from qlab.running.review import review_class, review_instance
from qlab.running.settings import SETTINGS, resolve
from qlab.running.user_file import Code


def start_run(
    source: Code, blueprint: Blueprint, chosen: Mapping[str, float], review: bool = False
) -> Run:
    """`chosen` has the settings that are not defaults. `review` is for code that is new."""
    given = {name: chosen.get(name, SETTINGS[name].default) for name in ("slip", "seed")}
    world = blueprint.table(given)  # first, because its file may use the shared generators too
    program = Program(source, int(given["seed"]), own_names(blueprint))
    settings = resolve(program, chosen)
    if review:
        review_class(program)
    run = Run(program, world, settings)
    if review:
        review_instance(run.agent)
    return run
