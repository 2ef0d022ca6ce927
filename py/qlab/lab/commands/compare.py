"""/compare: reads the request, refuses one that is too large, and folds in the runs."""

import math
import re
from itertools import product
from typing import TYPE_CHECKING

from qlab.agents.loading import AGENTS, ON_THE_AGENT, Program
from qlab.errors import LabError, clipped
from qlab.figures import Range, counted, exact, short
from qlab.lab.commands.code import GROUP, agent_names
from qlab.lab.core import Lab
from qlab.lab.facts import configuration
from qlab.lab.grammar import Reply, Slices, Text, command
from qlab.lab.settings import SETTINGS, Setting, find, parameters_of, resolve
from qlab.lab.shelf import ORIGINAL
from qlab.lab.state import State
from qlab.messages import Effect, Progress

if TYPE_CHECKING:
    from qlab.analysis.experiment import Variant

SIZES = {
    "runs": Setting("runs", "Runs", Range(1, 1000, whole=True), 20, "seeds for each variant"),
    "episodes": Setting("episodes", "Episodes", Range(1, 100_000, whole=True), 200, "in each run"),
}
MAX_VARIANTS, MAX_EPISODES, MAX_WORK = 12, 1_000_000, 500_000_000
NETWORK_COST = 100  # a step of DQN, in tabular updates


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
    from qlab.analysis.experiment import Experiment
    from qlab.lab import report

    sources, lists = _read(lab, typed or f"{state.agent} {ORIGINAL}")
    runs, episodes = (_size(lists, setting) for setting in SIZES.values())
    with lab.rehearsal():  # reading an agent's parameters runs its file
        variants, swept = _variants(state, sources, lists)
    _refuse_if_too_large(state, variants, runs, episodes)
    seed = int(state.run.settings["seed"])
    seeds, place = range(seed, seed + runs), _place(state, variants)
    experiment = Experiment(variants, state.run.map, seeds, episodes, swept, place)
    lab.experiment, batch = experiment, experiment.batch
    while batch.results or not (batch.finished or lab.stopping):
        if experiment.fold_one():
            done, total = experiment.folded, len(batch.jobs)
            yield Progress(done=done / total, text=f"{done:,} of {counted(total, 'run')}")
        else:
            yield batch
    experiment.over = True
    lab.experiment = None
    text = report.text(experiment)
    if experiment.has_runs:
        asked = typed if batch.finished else ""
        state.comparison = report.stored(experiment, asked, configuration(lab))
        lab.changed()
        text = text if batch.finished else f"Stopped early; the finished runs are kept.\n{text}"
    elif not batch.finished:
        text = "Stopped before any run had finished. The Compare tab is as it was."
    any_ran = not all(series.error for series in experiment.series)
    return Reply(text, report.data(experiment), effects=[tab], ok=any_ran)


def _read(lab: Lab, text: str) -> tuple[dict[str, str], dict[str, str]]:
    """The agents' sources by label, and each `name=values` as typed."""
    sources: dict[str, str] = {}
    lists: dict[str, str] = {}
    name = lab.state.agent
    for word in re.sub(
        r"\s*=\s*", "=", re.sub(r"([,;]) (?=[-−.\d]|o(n|ff)\b)", r";", text)
    ).split():
        key, equals, values = word.strip(",;").lower().partition("=")
        if equals:
            if lists.setdefault(key, values) != values:
                raise LabError(
                    f"{clipped(key)} is given twice. List its values once, as in alpha=0.1,0.5."
                )
        elif key not in ("vs", "vs.", "and", ""):
            for part in key.split(","):
                stem, _, last = part.rpartition(":")
                stem = stem if last == ORIGINAL else part
                name = agent_names(lab).read(stem, "/compare") if stem else name
                if last != ORIGINAL or not stem:
                    sources[_label(lab, name)] = lab.source_of(name)
                if last == ORIGINAL:
                    sources[f"{name} (original)"] = lab.shelf.agent(name).original
    return sources or {_label(lab, name): lab.source_of(name)}, lists


def _label(lab: Lab, name: str) -> str:
    is_edited = name in AGENTS and lab.source_of(name) != lab.shelf.agent(name).original
    return f"{name} (edited)" if is_edited else name


def _place(state: State, variants: list["Variant"]) -> str:
    """The grid, and the main settings that all the variants share."""
    symbols = {"alpha": "α", "gamma": "γ", "epsilon": "ε", "slip": "wind"}
    values = {symbol: {v.settings[name] for v in variants} for name, symbol in symbols.items()}
    shared = [f"{symbol} {short(min(seen))}" for symbol, seen in values.items() if len(seen) == 1]
    return state.place + f" ({', '.join(shared)})" * bool(shared)


def _size(lists: dict[str, str], setting: Setting) -> int:
    return int(setting.read(lists.pop(setting.name)) if setting.name in lists else setting.default)


def _variants(
    state: State, sources: dict[str, str], lists: dict[str, str]
) -> tuple[list["Variant"], str]:
    from qlab.analysis.experiment import Variant

    programs = {label: Program(source) for label, source in sources.items()}
    own = {label: SETTINGS | parameters_of(program) for label, program in programs.items()}
    known = {name: s for settings in own.values() for name, s in settings.items() if name != "seed"}
    typed = {find(key, known | SIZES).name: values for key, values in lists.items()}
    if misspelt := typed.keys() & SIZES:
        raise LabError(f"Write {min(misspelt)}=n.")
    swept = [name for name, values in typed.items() if len(_values(known[name], values)) > 1]
    axis = swept[0] if len(swept) == 1 and not known[swept[0]].switch else ""
    variants: list[Variant] = []
    for label, program in programs.items():
        for name in typed.keys() & ON_THE_AGENT:
            if _sets_in_init(program, name):
                raise LabError(f"{label} sets {name} in its __init__, so it cannot be varied.")
        choices = {
            name: _values(own[label][name], typed[name]) for name in typed if name in own[label]
        }
        if len(variants) + math.prod(map(len, choices.values())) > MAX_VARIANTS:
            raise LabError(f"That is too many variants: the limit is {MAX_VARIANTS}.")
        for values in product(*choices.values()):
            chosen = dict(zip(choices, values, strict=True))
            settings = resolve(program, state.own | state.from_map | chosen)
            # The label names whatever differs from the lab on screen, asked for or not.
            differing = [
                n for n in SETTINGS if n not in chosen and settings[n] != state.run.settings[n]
            ]
            parts = [f"{n}={own[label][n].show(settings[n])}" for n in (*chosen, *differing)]
            sweep = (label, chosen[axis]) if axis in chosen else None
            variants.append(Variant(" ".join([label, *parts]), program.source, settings, sweep))
    return variants, axis


def _sets_in_init(program: Program, name: str) -> bool:
    """Judged from the text: running an __init__ here could hang the whole comparison."""
    inits = re.findall(r"(?ms)^([ \t]+)def __init__(.*?)(?=^\1\S|^\S|\Z)", program.source)
    return any(re.search(rf"(?m)^\s*self\.{name} *= *[\d.]+\s*(#|$)", body) for _, body in inits)


def _values(setting: Setting, text: str) -> list[float]:
    """Commas part the values, unless semicolons do: then a comma is a decimal one."""
    if re.search(r",0\d", text) and setting.range.whole:
        raise LabError(f"Commas part the values of {setting.name}, so write 1000 without one.")
    has_decimal_commas = ";" in text and "." not in text and not setting.range.whole
    values = [setting.read(part) for part in re.split(";" if has_decimal_commas else "[,;]", text)]
    if len(set(values)) < len(values):
        raise LabError(
            f"{setting.name} lists {exact(max(values, key=values.count))} twice. Write decimals "
            "with a point, as in 0.1,0.5."
        )
    return values


def _refuse_if_too_large(state: State, variants: list["Variant"], runs: int, episodes: int) -> None:
    total = len(variants) * runs * episodes
    # A lost agent wanders for about as many steps as there are cells.
    steps = min(state.run.map.cap, len(state.run.world.states))
    costs = [
        1 + v.settings.get("planning", 0) + NETWORK_COST * ("numpy" in v.source) for v in variants
    ]
    limit = int(min(MAX_EPISODES, MAX_WORK / steps / (sum(costs) / len(costs))))
    if total > limit:
        raise LabError(
            f"That is {total:,} episodes in all, too many to finish: the limit for these agents "
            f"on this map is {limit:,}. Ask for fewer runs or episodes."
        )
