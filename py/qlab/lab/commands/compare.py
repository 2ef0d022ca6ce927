"""/compare: finds out what each variant really does, runs them all, and keeps the result."""

import re
from time import monotonic

from qlab.analysis.compare.variants import SIZES, Rival, known_to, setting_named
from qlab.lab.commands.agents import GROUP, NOT_APPLIED, agent_names
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices, Text, command
from qlab.lab.lessons.facts import configuration
from qlab.lab.pacing import SLICE_SECONDS
from qlab.lab.shelf import ORIGINAL
from qlab.lab.views.captions import usual_rules
from qlab.running.loading import AGENTS
from qlab.running.settings import Setting
from qlab.text.errors import LabError, clipped
from qlab.text.numbers import counted
from qlab.wire.messages import Effect, Progress

STOPPED = "Stopped before any run had finished. The Compare tab is as it was."


@command(
    "compare",
    GROUP,
    Text("agents name=values runs=n episodes=n"),
    help="Runs variants over the same seeds in the current world, without touching the learner: "
    "/compare q-learning sarsa runs=50 episodes=500, or /compare alpha=0.1,0.5,0.9. "
    "NAME:original is an edited agent's first form.",
    examples=("q-learning sarsa runs=50 episodes=500", "alpha=0.1,0.5,0.9"),
)
def compare(lab: Lab, typed: str = "") -> Slices:
    state, tab = lab.state, Effect(kind="tab", name="compare", data="")
    if not typed and not state.is_edited:
        return Reply("Say what to compare, as in /compare q-learning sarsa.", effects=[tab])
    from qlab.analysis.compare.planning import Backdrop, Plan
    from qlab.analysis.compare.report import text
    from qlab.lab.views import report

    words, texts = _split(typed or f"{state.agent} {ORIGINAL}")
    rivals, names = _rivals(lab, words)
    runs, episodes = (_size(texts, setting) for setting in SIZES.values())
    with state.program.undisturbed():
        lists = _lists(texts, known_to(rivals, state.blueprint))
        plan = Plan(rivals, state.blueprint, lists, runs, episodes)
        while not (plan.try_out.finished or lab.stopping):
            yield plan.try_out
        if lab.stopping:
            return Reply(STOPPED)
        backdrop = Backdrop(state.world_label, usual_rules(state), state.run.settings)
        lab.experiment = experiment = plan.experiment(backdrop)
        batch, paused = experiment.batch, monotonic()
        for seed in experiment.make_jobs():
            if monotonic() - paused > SLICE_SECONDS:
                yield Progress(done=0, text=f"Solving the world of seed {seed}")
                paused = monotonic()
            if lab.stopping:
                break
        while batch.results or not (batch.finished or lab.stopping):
            if experiment.fold_one():
                done, total = experiment.folded, len(batch.jobs)
                yield Progress(done=done / total, text=f"{done:,} of {counted(total, 'run')}")
            else:
                yield batch
    experiment.over, lab.experiment = True, None
    lines = [text(experiment)]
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
    if any(lab.shelf.agent(name).shown != lab.source_of(name) for name in names):
        lines.append(NOT_APPLIED)
    any_ran = not all(series.error for series in experiment.series)
    return Reply("\n".join(lines), report.data(experiment), effects=[tab], ok=any_ran)


def _rivals(lab: Lab, words: list[str]) -> tuple[list[Rival], set[str]]:
    """And their agents' names. `original` alone stands for both forms of the agent before it."""
    found, names, name = {}, set(), lab.state.agent
    for word in words or [name]:
        stem, _, last = word.rpartition(":")
        stem = stem if last == ORIGINAL else word
        name = agent_names(lab).read(stem, "/compare") if stem else name
        source, original = lab.source_of(name), lab.shelf.agent(name).original
        names.add(name)
        if last != ORIGINAL or not stem:
            label = f"{name} (edited)" if name in AGENTS and source != original else name
            found[label] = source, lab.state.chosen(name)
        if last == ORIGINAL:
            found[f"{name} (original)"] = original, lab.state.chosen(name)
    return [Rival(label, *rest) for label, rest in found.items()], names


def _split(text: str) -> tuple[list[str], dict[str, str]]:
    """The agents' names, and each `name=values` as typed."""
    names: list[str] = []
    lists: dict[str, str] = {}
    joined = re.sub(r"([,;]) (?=[-−.\d]|o(n|ff)\b)", r"\1", re.sub(r"\s*=\s*", "=", text))
    for word in joined.lower().split():
        key, equals, values = word.strip(",;").partition("=")
        if not equals:
            names += [name for name in key.split(",") if name not in ("vs", "vs.", "and", "")]
        elif lists.setdefault(key, values) != values:
            raise LabError(
                f"{clipped(key)} is given twice. List its values once, as in alpha=0.1,0.5."
            )
    return names, lists


def _size(texts: dict[str, str], setting: Setting) -> int:
    return int(setting.read(texts.pop(setting.name)) if setting.name in texts else setting.default)


def _lists(texts: dict[str, str], known: dict[str, Setting]) -> dict[str, list[float]]:
    variable = {name: setting for name, setting in known.items() if name != "seed"} | SIZES
    typed = {setting_named(key, variable).name: text for key, text in texts.items()}
    if misspelt := typed.keys() & SIZES:
        raise LabError(f"Write {min(misspelt)}=n.")
    return {name: _values(variable[name], text) for name, text in typed.items()}


def _values(setting: Setting, text: str) -> list[float]:
    """Commas separate the values, unless semicolons do: then a comma is a decimal one."""
    if re.search(r",0\d", text) and setting.range.whole:
        raise LabError(f"Commas separate the values of {setting.name}, so write 1000 without one.")
    has_decimal_commas = ";" in text and "." not in text and not setting.range.whole
    return [setting.read(part) for part in re.split(";" if has_decimal_commas else "[,;]", text)]
