"""/compare: finds out what each variant really does, runs them all, and keeps the result."""

import math
from collections.abc import Generator
from typing import TYPE_CHECKING

from qlab.analysis.compare import variants
from qlab.analysis.compare.traits import Traits
from qlab.analysis.compare.variants import SIZES, Entrant, Rival
from qlab.analysis.jobs import Batch, run_job
from qlab.lab.commands.agents import GROUP, NOT_APPLIED, agent_names
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices, Text, command
from qlab.lab.lessons.facts import configuration
from qlab.lab.shelf import ORIGINAL, original_source
from qlab.lab.state import State
from qlab.lab.views import captions
from qlab.running.loading import AGENTS
from qlab.running.settings import SETTINGS
from qlab.text.errors import LabError
from qlab.text.numbers import counted
from qlab.wire.checking import checked
from qlab.wire.messages import Effect, Job, JobResult, Progress

if TYPE_CHECKING:
    from qlab.analysis.compare.experiment import Experiment

MAX_EPISODES, MAX_WORK = 1_000_000, 500_000_000  # in all the runs; work is in steps of Q-learning
STOPPED = "Stopped before any run had finished. The Compare tab is as it was."


@command(
    "compare",
    GROUP,
    Text("agents name=values runs=n episodes=n"),
    help="Runs variants over the same seeds on the current map, without touching the learner: "
    "/compare q-learning sarsa runs=50 episodes=500, or /compare alpha=0.1,0.5,0.9. "
    "NAME:original is an edited agent's first form.",
    examples=("q-learning sarsa runs=50 episodes=500", "alpha=0.1,0.5,0.9"),
)
def compare(lab: Lab, typed: str = "") -> Slices:
    state, tab = lab.state, Effect(kind="tab", name="compare", data="")
    if not typed and not state.is_edited:
        return Reply("Say what to compare, as in /compare q-learning sarsa.", effects=[tab])
    from qlab.lab.views import report

    names, lists = variants.split_request(typed or f"{state.agent} {ORIGINAL}")
    rivals = _rivals(lab, names)
    runs, episodes = (variants.size(lists, setting) for setting in SIZES.values())
    with lab.state.program.undisturbed():
        entrants, swept = variants.entrants(state, rivals, lists)
    _refuse_past(MAX_EPISODES, len(entrants) * runs * episodes)
    results = yield from _traits_of(lab, entrants)
    if lab.stopping:
        return Reply(STOPPED)
    cost = _take_in(entrants, results)
    entrants = variants.without_idle_settings(entrants)
    # A lost agent wanders for about as many steps as there are cells.
    steps = min(state.run.world.cap, len(state.run.world.states))
    _refuse_past(MAX_WORK / steps / max(cost, 1), len(entrants) * runs * episodes)

    lab.experiment = experiment = _experiment(state, entrants, swept, runs, episodes)
    batch = experiment.batch
    while batch.results or not (batch.finished or lab.stopping):
        if experiment.fold_one():
            done, total = experiment.folded, len(batch.jobs)
            yield Progress(done=done / total, text=f"{done:,} of {counted(total, 'run')}")
        else:
            yield batch
    experiment.over, lab.experiment = True, None
    lines = [report.text(experiment)]
    if experiment.has_runs:
        asked = typed if batch.finished else ""
        state.comparison = report.stored(experiment, asked, configuration(lab))
        lab.changed()
    if not batch.finished:
        lines = (
            ["Stopped early; the finished runs are kept.", *lines]
            if experiment.has_runs
            else [STOPPED]
        )
    if any(lab.shelf.agent(rival.name).shown != lab.source_of(rival.name) for rival in rivals):
        lines.append(NOT_APPLIED)
    any_ran = not all(series.error for series in experiment.series)
    return Reply("\n".join(lines), report.data(experiment), effects=[tab], ok=any_ran)


def _rivals(lab: Lab, words: list[str]) -> list[Rival]:
    """`original` alone stands for the agent before it, both as it is and as it was."""
    found, name = [], lab.state.agent
    for word in words or [name]:
        stem, _, last = word.rpartition(":")
        stem = stem if last == ORIGINAL else word
        name = agent_names(lab).read(stem, "/compare") if stem else name
        source, original = lab.source_of(name), lab.shelf.agent(name).original
        if last != ORIGINAL or not stem:
            label = f"{name} (edited)" if name in AGENTS and source != original else name
            found.append(Rival(label, name, source))
        if last == ORIGINAL:
            found.append(Rival(f"{name} (original)", name, original))
    return list({rival.label: rival for rival in found}.values())


def _traits_of(lab: Lab, entrants: list[Entrant]) -> Generator[Batch, None, list[JobResult]]:
    """Edited code might hang, so it runs where it can be killed. Built-in code runs here."""
    world, built_in = lab.state.blueprint.stored, {original_source(name) for name in AGENTS}
    groups = [{"source": e.rival.source, "world": world, "settings": e.settings} for e in entrants]
    jobs = [Job(kind="traits", group=number, seed=1) for number in range(len(groups))]
    batch = Batch(groups, [job for job in jobs if groups[job["group"]]["source"] not in built_in])
    with lab.state.program.undisturbed():
        results = {
            job["group"]: run_job(job, groups[job["group"]])
            for job in jobs
            if job not in batch.jobs
        }
    while batch.jobs and not (batch.finished or lab.stopping):
        yield batch
    results |= {batch.jobs[number]["group"]: result for number, result in batch.results.items()}
    return [results.get(number, {}) for number in range(len(groups))]


def _take_in(entrants: list[Entrant], results: list[JobResult]) -> float:
    """Returns the mean cost of a step. An agent that has failed here will fail in its runs too."""
    cost = 0.0
    for entrant, result in zip(entrants, results, strict=True):
        if "value" in result:
            traits = checked(result["value"], Traits, "An agent's traits")
            entrant.own, entrant.unused = traits["own"], traits["unused"]
            cost += traits["cost"] / len(entrants)
    return cost


def _experiment(
    state: State, entrants: list[Entrant], swept: str, runs: int, episodes: int
) -> "Experiment":
    from qlab.analysis.compare.experiment import Experiment, Variant

    on_screen, seed = dict(state.run.settings), int(state.run.settings["seed"])
    found = [Variant(e.label(on_screen), e.rival.source, e.settings) for e in entrants]
    for variant, entrant in zip(found, entrants, strict=True) if swept else ():
        # An agent that lacks the parameter has no place along its axis.
        at = entrant.settings[swept] if swept in entrant.asked else math.nan
        variant.sweep = entrant.label(on_screen, without=swept), at
    told = dict(on_screen)
    for name in SETTINGS:  # whatever a label leaves out is as it is on screen
        values = {
            (e.settings | e.own)[name]
            for e in entrants
            if name.removesuffix("_decay") not in e.unused
        }
        if len(values) == 1:
            [told[name]] = values
        elif (
            not values
            or any(name in entrant.asked for entrant in entrants)
            or on_screen[name] not in values
        ):
            del told[name]
    details = ", ".join(captions.of_settings(told) + captions.of_world(state))
    place = f"{state.place} ({details})" if details else state.place
    return Experiment(
        found,
        state.blueprint.map,  # type: ignore
        range(seed, seed + runs),
        episodes,
        swept,
        place,
    )


def _refuse_past(limit: float, total: int) -> None:
    if total > limit:
        raise LabError(
            f"That is {total:,} episodes in all, too many to finish: the limit for these agents "
            f"on this map is {int(limit):,}. Ask for fewer runs or episodes."
        )
