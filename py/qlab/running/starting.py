"""Starts an agent in a world. The lab, its experiments and the library all start runs here."""

from collections.abc import Mapping

from qlab.agents.planner import Planner
from qlab.agents.predictor import Predictor
from qlab.agents.state_learner import StateLearner
from qlab.running.blueprints import Blueprint, own_names
from qlab.running.episode import Run
from qlab.running.following import USUAL, Following
from qlab.running.loading import Program
from qlab.running.review import review_class, review_instance
from qlab.running.settings import SETTINGS, resolve
from qlab.running.state_runs import Predicting, StateRun
from qlab.running.sweeping import Sweeping
from qlab.running.user_file import Code
from qlab.world.table import Table


def start_run(
    source: Code,
    blueprint: Blueprint,
    chosen: Mapping[str, float],
    review: bool = False,
    following: Following = USUAL,
) -> Run:
    """`chosen` has the settings that are not defaults. `review` is for code that is new."""
    world = table_for(blueprint, chosen)  # first, as its file may use the shared generators too
    program = Program(source, int(chosen.get("seed", 1)), own_names(blueprint))
    settings = resolve(program, chosen)
    if review:
        review_class(program)
    run = run_of(program, world, settings, following)
    if review:
        review_instance(run.agent)
    return run


def table_for(blueprint: Blueprint, chosen: Mapping[str, float]) -> Table:
    return blueprint.table({n: chosen.get(n, SETTINGS[n].default) for n in ("slip", "seed")})


def run_of(
    program: Program,
    world: Table,
    settings: Mapping[str, float],
    following: Following = USUAL,
) -> Run:
    """The kind of run that suits the program's class."""
    if issubclass(program.main_class, Planner):
        return Sweeping(program, world, settings, following)
    if issubclass(program.main_class, Predictor):
        return Predicting(program, world, settings, following)
    keeps_v = issubclass(program.main_class, StateLearner)
    return (StateRun if keeps_v else Run)(program, world, settings)
