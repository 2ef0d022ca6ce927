"""Commands that choose an agent, and put edited code to work."""

import json
import re

from qlab.agents.loading import AGENTS, ON_THE_AGENT
from qlab.agents.mistakes import reporting_mistakes
from qlab.analysis.checks import EXERCISES
from qlab.analysis.jobs import Batch
from qlab.errors import CodeError, LabError, clipped, listed
from qlab.figures import exact
from qlab.lab.commands.maps import unquoted
from qlab.lab.commands.settings import RESTARTED
from qlab.lab.core import Lab
from qlab.lab.files import attached, name_from
from qlab.lab.grammar import Choice, Reply, Slices, Text, command
from qlab.lab.saving.snapshot import NAME
from qlab.lab.settings import parameters_of
from qlab.lab.state import STUBS, State, original_source
from qlab.messages import Effect, Job, JobResult
from qlab.shapes import checked

GROUP = "Agents and code"
MAX_AGENTS = 30
ORIGINAL = "original"  # /compare's word for an edited agent's first form
CODE_TAB = Effect(kind="tab", name="code", data="")
NEW_CODE = Effect(kind="applied", name="", data="")
UNTRUSTED = (
    "That holds Python code, and the terminal has no sandbox. If you trust it, run again with "
    "--trust-code."
)


def agent_names(state: State) -> Choice:
    names = tuple(dict.fromkeys([*state.agents, *STUBS]))
    spellings = {name.replace("-", ""): name for name in names}
    return Choice(
        names, spellings | {"q": "q-learning", "dyna": "dyna-q", "dyna-q+": "dyna-q-plus"}
    )


@command(
    "agent",
    GROUP,
    Text("name"),
    help=f"Switches to {listed([*AGENTS, 'one of your own'])}.",
    restarts=True,
    examples=AGENTS,
    in_setup=True,
)
def agent(lab: Lab, text: str = "") -> Reply:
    state = lab.state
    if not text:
        return Reply(
            f"The agent is {state.agent}. There is {listed(state.agents, 'and')}.",
            {"agent": state.agent},
        )
    before = state.run.settings
    state.agent = agent_names(state).read(text, "/agent")
    lab.changed(f"/agent {state.agent}")
    state.restart()
    _stop_dropping(lab)
    after = state.run.settings
    notes = [f"{name} {exact(after[name])}" for name in ON_THE_AGENT if before[name] != after[name]]
    notes += [f"{name} {s.show(after[name])}" for name, s in parameters_of(state.program).items()]
    with_notes = f", with {listed(notes, 'and')}" if notes else ""
    edited = " (edited)" * (state.agent in state.code)
    return Reply(
        f"The agent is now {state.agent}{edited}{with_notes}. {RESTARTED}", {"agent": state.agent}
    )


@command("code", GROUP, help="Opens the current agent's source.", aliases=("edit",), in_setup=True)
def code(lab: Lab) -> Reply:
    source = lab.state.source(lab.state.agent)
    return Reply(
        f"This is the code that {lab.state.agent} runs.",
        {"source": source},
        "The source",
        source,
        [CODE_TAB],
    )


@command(
    "apply",
    GROUP,
    Text("file", long=True),
    help="Puts the editor's text to work (Ctrl+Enter). In the terminal, name a file.",
    restarts=True,
)
def apply(lab: Lab, text: str = "") -> Reply:
    if (source := unquoted(text)) is None:
        found = attached(lab.file, lab.host.read, text)
        if not found:
            raise LabError(
                "/apply needs code: edit it in the Code tab or, in the terminal, name a file."
            )
        source = found[1]
    elif not lab.host.trusts_code:
        raise LabError(UNTRUSTED)
    return _put_to_work(lab, lab.state.agent, source)


@command(
    "new",
    GROUP,
    Text("name"),
    help="Starts an agent of your own from a template. It joins the agent list.",
    restarts=True,
)
def new(lab: Lab, text: str = "") -> Reply:
    taken = {*lab.state.agents, *STUBS, ORIGINAL}
    free = (
        name for n in range(1, 100) if (name := f"my-agent-{n}".removesuffix("-1")) not in taken
    )
    name = re.sub(r"[\s_]+", "-", text.lower()) or next(free)
    if not re.fullmatch(NAME, name):
        raise LabError(f'An agent\'s name is letters, digits and hyphens, not "{clipped(text)}".')
    if name in taken:
        raise LabError(f"The name {name} is taken. Choose another.")
    _make_room(lab.state)
    _switch(lab, name, original_source(name))
    lab.changed(f"/new {name}")
    return Reply(
        f"{name} is a new agent, yours to edit. {RESTARTED}", {"agent": name}, effects=[CODE_TAB]
    )


@command("restore", GROUP, help="Puts the current agent's original code back.", restarts=True)
def restore(lab: Lab) -> Reply:
    name = lab.state.agent
    _switch(lab, name, original_source(name))
    lab.changed("/restore")
    effects = [NEW_CODE]
    return Reply(
        f"{name} has its original code again; /undo brings yours back. {RESTARTED}", effects=effects
    )


@command(
    "check",
    GROUP,
    Choice(tuple(EXERCISES), {"qlearning": "q-learning", "ε-greedy": "epsilon-greedy"}),
    help="Tests the applied code by its behaviour, and names the mistake if there is one.",
)
def check(lab: Lab, exercise: str = "") -> Slices:
    state = lab.state
    exercise = exercise or state.agent.removeprefix("my-")
    if exercise not in EXERCISES:
        raise LabError(f"Say what to check {state.agent} against: /check {listed(EXERCISES)}.")
    batch = checking(state.source(state.agent), exercise)
    while not batch.finished:
        if lab.stopping:
            return Reply("The check was stopped.")
        yield batch
    return verdict(exercise, batch.results[0], state.agent)


def checking(source: str, exercise: str) -> Batch:
    return Batch([{"source": source, "exercise": exercise}], [Job(kind="check", group=0, seed=1)])


def verdict(exercise: str, result: JobResult, name: str) -> Reply:
    findings = (
        [result["error"]] if "error" in result else checked(result["value"], list[str], "A check")
    )
    data = {"exercise": exercise, "passed": not findings, "findings": findings}
    if findings:
        return Reply("\n".join([f"✗ {name} does not pass {exercise} yet.", *findings]), data)
    return Reply(f"✓ {name} passes every {exercise} check.", data)


def open_agent(lab: Lab, file: str, source: str) -> Reply:
    """A .py file becomes the agent that bears its name."""
    name = name_from(file, "my-agent").replace(ORIGINAL, "first")
    if name in agent_names(lab.state).options:
        lab.changed(f"/agent {name}")
    else:
        _make_room(lab.state)
        lab.changed(f"/new {name}")
    reply = _put_to_work(lab, name, source)
    reply.effects.append(CODE_TAB)
    return reply


def _put_to_work(lab: Lab, name: str, source: str) -> Reply:
    previous = lab.state.agent
    try:
        with reporting_mistakes():
            _switch(lab, name, source)
    except CodeError as error:
        message = f"{error}\nNothing was applied: the previous {previous} is still running."
        raise CodeError(message, error.line, fatal=error.fatal) from None
    lab.changed(f"/apply {json.dumps(source)}")
    whose = "your" if name in lab.state.code else "its original"
    return Reply(
        f"Applied: {name} now runs {whose} code. {RESTARTED}{lab.state.in_use_note}",
        {"agent": name},
        effects=[NEW_CODE],
    )


def _switch(lab: Lab, name: str, source: str) -> None:
    state = lab.state
    state.agent = name
    state.set_source(name, source)
    state.aside.pop(name, None)
    state.restart()
    state.table()
    _stop_dropping(lab)


def _stop_dropping(lab: Lab) -> None:
    if lab.playback and lab.playback.verb == "explore":
        lab.playback = None  # drops may make no sense for the new agent


def _make_room(state: State) -> None:
    if len(state.code) >= MAX_AGENTS:
        raise LabError(
            f"A lab holds up to {MAX_AGENTS} agents of your own. Reuse one of their names."
        )
