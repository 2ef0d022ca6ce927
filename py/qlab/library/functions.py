"""`qlab.train`, `qlab.solve` and `qlab.compare`. They give the same numbers as the commands."""

from collections.abc import Iterable
from itertools import islice
from typing import Any

from qlab.agents.base import Agent
from qlab.analysis import captions
from qlab.analysis.compare.design import take_options
from qlab.analysis.compare.planning import Backdrop, Plan
from qlab.analysis.compare.recording import checking
from qlab.analysis.compare.variants import MAX_VARIANTS, known_to
from qlab.library import processes
from qlab.library.arguments import (
    by_setting,
    is_a_list,
    plain,
    rival_of,
    rivals_of,
    set_up,
    world_of,
)
from qlab.library.calling import public
from qlab.library.compared import Compared
from qlab.library.results import Solved, Trained
from qlab.running.history import KEPT
from qlab.running.loading import AGENTS
from qlab.running.settings import resolve
from qlab.running.starting import start_run
from qlab.text.errors import LabError
from qlab.text.numbers import Range
from qlab.world.exact import solver

AgentLike = str | type[Agent]
WorldLike = object  # a name, a map's text, a World class or a Gymnasium environment
EPISODES = Range(1, KEPT, whole=True)
WORKERS = Range(0, 256, whole=True)


@public
def train(agent: AgentLike, world: WorldLike, episodes: int = 200, **settings: float) -> Trained:
    """Trains a new agent, as `/episode` does.

    `agent` is a name, such as "sarsa", or a subclass of `Agent`. `world` is a name, a map's text,
    a subclass of `World` or a Gymnasium toy-text environment. The keywords are whatever `/set`
    takes: alpha, gamma, epsilon, seed, cap, a Parameter of the agent or the world, and so on.
    """
    rival, named = rival_of(agent), world_of(world)
    count = int(EPISODES.check(plain(episodes), "episodes"))
    given = by_setting(settings, rival.settable(named.blueprint))
    blueprint = set_up(named.blueprint, [rival], given)
    run = start_run(rival.source, blueprint, rival.chosen, review=True)
    run.table()
    run.play(count * run.world.cap, count, checking(run))
    caption = captions.of_run(run.program, run.settings, blueprint, named.blueprint.values)
    return Trained(run, blueprint, f"{rival.label} on {named.name}", caption)


@public
def solve(world: WorldLike, **settings: float) -> Solved:
    """The exact answer, as `/solve` gives it. The world and the keywords are as for `train`."""
    rival, named = rival_of(AGENTS[0]), world_of(world)
    given = by_setting(settings, rival.settable(named.blueprint))
    blueprint = set_up(named.blueprint, [rival], given)
    values = resolve(rival.program(blueprint), rival.chosen)
    table = blueprint.table(values)
    return Solved(table, solver.solve(table, values["gamma"]), named.name, values["gamma"])


@public
def compare(
    agents: AgentLike | Iterable[AgentLike],
    world: WorldLike,
    runs: int | None = None,
    episodes: int | None = None,
    *,
    workers: int = 0,
    **settings: Any,
) -> Compared:
    """Runs each agent over the same seeds, as `/compare` does.

    The arguments are as for `train`, but a keyword with a list of values is tried with each of
    them. Long comparisons use every core, or as many as `workers` says.
    """
    rivals, named = rivals_of(agents), world_of(world)
    known, sizes = known_to(rivals, named.blueprint), {"runs": runs, "episodes": episodes}
    options = {name: size for name, size in sizes.items() if size is not None}
    options = {name: plain(x) for name, x in (options | take_options(settings, known)).items()}
    workers = int(WORKERS.check(plain(workers), "workers"))
    given: dict[str, Any] = by_setting(settings, known)
    lists = {
        name: [*map(plain, islice(given.pop(name), MAX_VARIANTS + 1))]
        for name in [*given]
        if is_a_list(given[name])
    }
    if "seed" in lists:
        raise LabError("seed takes one number: the first run's. The others count up from it.")
    usual = rival_of(AGENTS[0])  # as in the page, labels name whatever differs from this one
    blueprint = set_up(named.blueprint, [*rivals, usual], given)
    plan = Plan(rivals, blueprint, lists, options)
    processes.run(plan.try_out, [variant.rival.label for variant in plan.tried], workers=1)
    shared = resolve(usual.program(blueprint), usual.chosen)
    experiment = plan.experiment(
        Backdrop(named.name, named.blueprint.values, shared), keeps_curves=True
    )
    for _ in experiment.make_jobs():
        pass
    processes.run(experiment.batch, [series.label for series in experiment.series], workers)
    while experiment.fold_one():
        pass
    experiment.finish()
    return Compared(experiment)
