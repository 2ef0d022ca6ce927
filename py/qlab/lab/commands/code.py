"""Commands that choose an agent, and put edited code to work."""

from dataclasses import replace

from qlab.analysis.jobs import Batch
from qlab.course.checking.exercises import EXERCISES
from qlab.lab.commands.maps import unquoted
from qlab.lab.commands.settings import RESTARTED
from qlab.lab.core import Lab
from qlab.lab.files import attached, name_of
from qlab.lab.grammar import Choice, Reply, Slices, Text, command
from qlab.lab.shelf import GIVEN, STUBS, File, original_source
from qlab.running.loading import AGENTS, ON_THE_AGENT
from qlab.running.mistakes import reporting_mistakes
from qlab.running.settings import parameters_of
from qlab.text.errors import CodeError, LabError, listed
from qlab.text.numbers import exact
from qlab.wire.checking import checked
from qlab.wire.messages import Effect, Job, JobResult

GROUP = "Agents and code"
CODE_TAB = Effect(kind="tab", name="code", data="")
UNTRUSTED = (
    "That holds Python code, and the terminal has no sandbox. If you trust it, run again with "
    "--trust-code."
)
UNCHANGED = "The table stays."
NOT_APPLIED = "The editor has changes that are not applied yet, and this went without them."


def agent_names(lab: Lab) -> Choice:
    names = tuple(dict.fromkeys([*lab.shelf.agents, *STUBS]))
    spellings = {name.replace("-", ""): name for name in names}
    return Choice(
        names, spellings | {"q": "q-learning", "dyna": "dyna-q", "dyna-q+": "dyna-q-plus"}
    )


def with_draft_note(lab: Lab, reply: Reply) -> Reply:
    if lab.has_draft:
        reply.text += f"\n{NOT_APPLIED}"
    return reply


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
            f"The agent is {state.agent}. There is {listed(lab.agents, 'and')}.",
            {"agent": state.agent},
        )
    before = state.run.settings
    switch_to(lab, lab.shelf.agent(agent_names(lab).read(text, "/agent")))
    after = state.run.settings
    notes = [f"{name} {exact(after[name])}" for name in ON_THE_AGENT if before[name] != after[name]]
    notes += [f"{name} {s.show(after[name])}" for name, s in parameters_of(state.program).items()]
    with_notes = f", with {listed(notes, 'and')}" if notes else ""
    return Reply(f"The agent is now {state.label}{with_notes}. {RESTARTED}", {"agent": state.agent})


@command("code", GROUP, help="Opens the current agent's source.", aliases=("edit",), in_setup=True)
def code(lab: Lab) -> Reply:
    source = lab.state.source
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
    state, file = lab.state, lab.shelf.agent(lab.state.agent)
    if (source := unquoted(text)) is None and (found := attached(lab.file, lab.host.read, text)):
        source = found[1]
    elif source is None and (text or (lab.host.read and not lab.has_draft)):
        raise LabError(
            "/apply needs code: edit it in the Code tab or, in the terminal, name a file."
        )
    elif not lab.host.trusts_code:  # a draft, too, may have come in a saved lab
        raise LabError(UNTRUSTED)
    file = file.with_text(file.shown if source is None else source)
    if file.text == state.source:
        lab.shelf.put(file)
        return Reply(f"{state.agent} already runs this code. {UNCHANGED}", {"agent": state.agent})
    return _put_to_work(lab, file)


@command(
    "new",
    GROUP,
    Text("name"),
    help="Starts an agent of your own from a template. It joins the agent list.",
    restarts=True,
)
def new(lab: Lab, text: str = "") -> Reply:
    name = lab.shelf.new_name("agent", text) if text else lab.shelf.unused_name("agent", "my-agent")
    switch_to(lab, File("agent", name, original_source(name)))
    return Reply(
        f"{name} is a new agent, yours to edit. {RESTARTED}", {"agent": name}, effects=[CODE_TAB]
    )


@command(
    "restore",
    GROUP,
    help="Puts the current agent's original code back. Yours is kept in My work.",
    restarts=True,
)
def restore(lab: Lab) -> Reply:
    name = lab.state.agent
    file, was_running = lab.shelf.agent(name), lab.state.source
    if file.text == file.shown == file.original == was_running:
        return Reply(f"{name} already has its original code. {UNCHANGED}")
    lab.change_draft(None)
    lab.shelf.put(file := lab.shelf.agent(name).with_text(file.original))
    if was_running != file.original:
        switch_to(lab, file)
    return Reply(
        f"{name} has its original code again. /undo brings yours back, and My work keeps it as an "
        f"earlier version. {UNCHANGED if was_running == file.original else RESTARTED}"
    )


@command(
    "check",
    GROUP,
    Choice(tuple(EXERCISES), {"qlearning": "q-learning", "ε-greedy": "epsilon-greedy"}),
    help="Tests the applied code by its behaviour, and names the mistake if there is one.",
)
def check(lab: Lab, exercise: str = "") -> Slices:
    state = lab.state
    exercise = exercise or (lab.shelf.agent(state.agent).base or state.agent).removeprefix("my-")
    if exercise not in EXERCISES:
        raise LabError(f"Say what to check {state.agent} against: /check {listed(EXERCISES)}.")
    parameters = {name: state.values[name] for name in state.program.parameters}
    batch = checking(state.source, exercise, parameters)
    while not batch.finished:
        if lab.stopping:
            return Reply("The check was stopped.")
        yield batch
    return with_draft_note(lab, verdict(exercise, batch.results[0], state.agent))


def checking(source: str, exercise: str, parameters: dict[str, float] | None = None) -> Batch:
    group = {"source": source, "exercise": exercise, "parameters": parameters or {}}
    return Batch([group], [Job(kind="check", group=0, seed=1)])


def verdict(exercise: str, result: JobResult, name: str) -> Reply:
    findings = (
        [result["error"]] if "error" in result else checked(result["value"], list[str], "A check")
    )
    data = {"exercise": exercise, "passed": not findings, "findings": findings}
    if findings:
        return Reply("\n".join([f"✗ {name} does not pass {exercise} yet.", *findings]), data)
    return Reply(f"✓ {name} passes every {exercise} check.", data)


def open_agent(lab: Lab, path: str, source: str) -> Reply:
    """A .py file becomes the agent that bears its name."""
    name = name_of(path, "my-agent")
    blank = File("agent", name, original_source(name), base=name if name in GIVEN else "")
    file = lab.shelf.add(replace(blank, text=source))
    try:
        reply = _put_to_work(lab, file)
    except CodeError as error:
        kept = lab.keep_though_failing(replace(blank, draft=source))
        note = (
            f"The text is a draft in My work. /work open {kept.file_name} shows it in the editor."
        )
        raise CodeError(f"{error}\n{note}", fatal=error.fatal) from None
    if file.name != name:
        reply.text += f"\nThe name {name} is taken, so this file is called {file.name}."
    reply.effects.append(CODE_TAB)
    return reply


def switch_to(lab: Lab, file: File, is_new_code: bool = False) -> None:
    """Keeps the file on the shelf, and starts it on the bench."""
    state = lab.state
    lab.changed()
    state.agent, state.source = file.name, file.text
    state.restart(review=is_new_code)
    state.table()
    lab.shelf.put(replace(file, parameters=tuple(state.program.parameters)))
    if lab.playback and lab.playback.verb == "explore":
        lab.playback = None  # drops may make no sense for the new agent


def _put_to_work(lab: Lab, file: File) -> Reply:
    previous = lab.state.agent
    try:
        with reporting_mistakes():
            switch_to(lab, file, is_new_code=True)
    except CodeError as error:
        message = f"{error}\nNothing was applied: the previous {previous} is still running."
        raise CodeError(message, error.line, fatal=error.fatal) from None
    whose = "your" if lab.state.is_edited else "its original"
    return Reply(
        f"Applied: {file.name} now runs {whose} code. {RESTARTED}{lab.state.in_use_note}",
        {"agent": file.name},
    )
