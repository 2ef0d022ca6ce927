"""`qlab.train`, `qlab.solve` and `qlab.compare`. They give the same numbers as the commands."""

from collections.abc import Iterable, Mapping
from typing import Any

from qlab.agents.base import Agent
from qlab.analysis import captions
from qlab.analysis.compare.design import OPTIONS, take_options
from qlab.analysis.compare.planning import Backdrop, Plan
from qlab.analysis.compare.variants import known_to, policy_name
from qlab.library import processes
from qlab.library.arguments import (
    by_setting,
    following_of,
    is_a_list,
    lists_of,
    plain,
    rival_of,
    rivals_of,
    set_up,
    world_of,
)
from qlab.library.compared import Compared
from qlab.library.public_calls import public
from qlab.library.results import Solved, Trained
from qlab.running.history import KEPT
from qlab.running.loading import AGENTS
from qlab.running.renewing import renew_agent
from qlab.running.settings import resolve
from qlab.running.starting import start_run
from qlab.running.watching import checking
from qlab.text.errors import LabError
from qlab.text.numbers import Range
from qlab.world.exact import solver

AgentLike = str | type[Agent]
WorldLike = object  # a name, a map's text, a World class or a Gymnasium environment
EPISODES = Range(1, KEPT, whole=True)
WORKERS = Range(0, 256, whole=True)


@public
def train(agent: AgentLike, world: WorldLike, episodes: int = 200, **settings: Any) -> Trained:
    """Trains a new agent or predictor as `/episode` does, or runs a planner as `/iterate` does.

    `agent` is a name, such as "sarsa", or a subclass of `Agent`. `world` is a name, a map's text,
    a subclass of `World` or a Gymnasium toy-text environment. The keywords are whatever `/set`
    takes: alpha, gamma, epsilon, seed, cap, a Parameter of the agent or the world, and so on.
    `follow` is "random" or "optimal", for a predictor. `sweeps` is a planner's name for `episodes`.
    """
    rival, named = rival_of(agent), world_of(world)
    known = rival.settable(named.blueprint)
    options = take_options(settings, known, ("follow", "sweeps"))
    following = following_of(options.get("follow"), [rival], named.blueprint)
    unit = "sweeps" if "sweeps" in options else "episodes"
    count = int(EPISODES.check(plain(options.get(unit, episodes)), unit))
    blueprint = set_up(named.blueprint, [rival], by_setting(settings, known))
    run = start_run(rival.source, blueprint, rival.chosen, review=True, following=following)
    if unit == "sweeps" and run.kind != "planner":
        raise LabError(f"{rival.label} is not a planner. Give episodes, and not sweeps.")
    run.table()
    renew_agent(run)
    run.play(count * run.world.cap, count, checking(run))
    used = {n: x for n, x in run.settings.items() if n not in captions.unused_settings(run)}
    policy = policy_name(run.program.main_class, following)
    caption = captions.of_run(run.program, used, blueprint, named.blueprint.values, policy)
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
    agents: AgentLike | Iterable[AgentLike | tuple[AgentLike, Mapping[str, Any]]],
    world: WorldLike,
    runs: int | None = None,
    episodes: int | None = None,
    *,
    workers: int = 0,
    **settings: Any,
) -> Compared:
    """Runs each agent over the same seeds, as `/compare` does.

    The arguments are as for `train`, but a keyword with a list of values is tried with each of
    them, and an agent can be a pair such as `("td", {"n": [1, 4]})` that has keywords of its own.
    `y`, `x`, `over`, `steps` and `sweeps` are the options of `/compare`, whose defaults apply.
    Long comparisons use every core, or as many as `workers` says.
    """
    named = world_of(world)
    rivals = rivals_of(agents, named.blueprint)
    known, sizes = known_to(rivals, named.blueprint), {"runs": runs, "episodes": episodes}
    options = {name: size for name, size in sizes.items() if size is not None}
    options |= take_options(settings, known, (*OPTIONS, "follow"))
    following = following_of(options.pop("follow", None), rivals, named.blueprint)
    workers = int(WORKERS.check(plain(workers), "workers"))
    given: dict[str, Any] = by_setting(settings, known)
    lists = lists_of({name: given.pop(name) for name in [*given] if is_a_list(given[name])})
    usual = rival_of(AGENTS[0])  # as in the page, labels name whatever differs from this one
    blueprint = set_up(named.blueprint, [*rivals, usual], given)
    plan = Plan(rivals, blueprint, lists, {n: plain(x) for n, x in options.items()}, following)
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
