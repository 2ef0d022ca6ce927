"""Commands that change settings or start again."""

import re
from collections.abc import Collection
from functools import partial

from qlab.agents.base import give_setting
from qlab.analysis.compare.traits import settings_read
from qlab.lab.availability import CURVES, VIEWS
from qlab.lab.core import Lab
from qlab.lab.grammar import Number, Reply, Text, command
from qlab.lab.policies import Policies
from qlab.lab.showing import show
from qlab.lab.state import DEFAULT_AGENT, DEFAULT_GRID
from qlab.running.blueprints import builtin
from qlab.running.loading import ON_THE_AGENT
from qlab.running.mistakes import reporting_mistakes
from qlab.running.settings import MAIN, RULES, SETTINGS, Setting, find, resolve
from qlab.text.errors import CodeError, LabError
from qlab.text.numbers import as_data

GROUP = "Settings"
RESTARTED = "↺ The table, the curve and the random numbers are reset."
LETTERS = {"alpha": "α", "epsilon": "ε"}  # the settings that an agent may have no use for
SYMBOLS = {
    "alpha": ("α", "lr"),
    "gamma": ("γ", "discount"),
    "epsilon": ("ε", "ϵ", "eps"),
    "slip": ("wind",),
}


def change(setting: Setting, lab: Lab, value: float | None = None) -> Reply:
    state, name = lab.state, setting.name
    if name not in state.settable:
        raise LabError(
            f"{state.place} is not a grid, so it has no {setting.label.lower()}. Its chances "
            "and rewards are in its code, which /code world shows. /set lists its settings."
        )
    setting = state.settable[name]  # a world's file may have a slip of its own
    if value is None:
        value = state.values[name]
        return Reply(
            f"{name} is {setting.show(value)}: {setting.help}.{state.in_use_note}",
            as_data({name: value}),
        )
    value = setting.range.check(value, name)
    lab.changed(f"/{'' if name in MAIN else 'set '}{name} {setting.show(value)}")
    run = state.run
    if name in state.blueprint.rules:
        state.blueprint = state.blueprint.with_values({name: value})
        if not setting.restarts:
            with state.program.undisturbed():
                run.use(state.blueprint.table(run.settings))
    elif name in state.program.parameters:
        state.parameters[state.agent] = state.parameters.get(state.agent, {}) | {name: value}
    else:
        state.own[name] = value
        state.from_map.pop(name, None)
    if setting.restarts:
        state.restart()
    else:
        run.settings = resolve(state.program, state.chosen(state.agent))
        if name in ("alpha", "epsilon"):
            give_setting(run.agent, name, value, run.tries)
        elif name in state.program.attributes:
            setattr(
                run.agent, state.program.attributes[name], bool(value) if setting.switch else value
            )
    then = RESTARTED if setting.restarts else "It applies from the next step. The table is kept."
    main = name.partition("_")[0] if name in SETTINGS else ""  # epsilon_decay is about epsilon
    if main in LETTERS and main not in settings_used(lab):
        then = f"But {state.agent} does not use {LETTERS[main]}."
    return Reply(
        f"{name} is now {setting.show(value)}. {then}{state.in_use_note}", as_data({name: value})
    )


def settings_used(lab: Lab) -> Collection[str]:
    """Which of α, γ and ε the agent reads. Edited code is tested only after its first step."""
    state = lab.state
    if state.run.kind == "planner":
        return ["gamma"]
    if not (state.program.is_builtin or state.run.steps):
        return ON_THE_AGENT
    try:
        with reporting_mistakes(), lab.state.program.undisturbed():
            return settings_read(state.source, state.run.settings, state.run.world)
    except CodeError:
        return ON_THE_AGENT


for _setting in MAIN.values():
    command(
        _setting.name,
        GROUP,
        Number(_setting.range),
        help=f"{_setting.label}: {_setting.help}. Default {_setting.show(_setting.default)}.",
        restarts=_setting.restarts,
        aliases=SYMBOLS.get(_setting.name, ()),
        in_setup=True,
    )(partial(change, _setting))


@command(
    "set",
    GROUP,
    Text("name value"),
    help="Changes a reward, the step cap, the starting Q value, the decay of ε or α, the smallest "
    "ε, or a parameter of the agent or of the world. /set alone lists them.",
    examples=(
        "step",
        "goal",
        "trap",
        "cliff",
        "cap",
        "q0",
        "epsilon_decay",
        "epsilon_min",
        "alpha_decay",
    ),
    in_setup=True,
)
def set_(lab: Lab, text: str = "") -> Reply:
    settable, values = lab.state.settable, lab.state.values
    if not text:
        lines = [_listed_setting(setting, values[name]) for name, setting in settable.items()]
        return Reply("\n".join(lines), as_data(values))
    match = re.fullmatch(
        r"(?i)([^\s=:]*(?: decay| min| network| place| visit)?)(?: reward)?\s*[=:]?\s*(.*)", text
    )
    assert match
    setting = find(match[1], settable, lacking=SETTINGS | RULES)
    return change(setting, lab, setting.read(match[2]) if match[2] else None)


def _listed_setting(setting: Setting, value: float) -> str:
    if setting.restarts:
        return f"{setting.name} {setting.show(value)} ↺: {setting.help}"
    return f"{setting.name} {setting.show(value)}: {setting.help}"


@command(
    "reset",
    GROUP,
    help="Goes back to the small grid, Q-learning, and the default settings and view. Your code "
    "is kept.",
    restarts=True,
    in_setup=True,
)
def reset(lab: Lab) -> Reply:
    state, own = lab.state, lab.host.own_agent
    file = lab.shelf.agent(own if own in lab.agents else DEFAULT_AGENT)
    lab.changed()
    state.agent, state.source = file.name, file.text
    state.grid, state.map_name, state.own, state.from_map = DEFAULT_GRID, "", {}, {}
    state.parameters, state.policies = {}, Policies()
    state.view, state.curve, state.sweeps = VIEWS[0], CURVES[0], 0
    state.restart(builtin(DEFAULT_GRID))
    state.settle_looks(state.curve)
    lab.playback = None
    headline = "The lab is back on the small grid, with the default settings."
    if lab.shelf.files:
        text = f"{headline} Your code and maps are kept in My work. {RESTARTED}"
        return Reply(text, effects=show("work"))
    return Reply(f"{headline} {RESTARTED}")
