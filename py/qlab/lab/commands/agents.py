"""Commands that choose an agent, and check its code."""

from dataclasses import replace

from qlab.analysis.jobs import Batch
from qlab.course.checking.exercises import EXERCISES, read_exercise
from qlab.lab.commands.agent_errors import reporting_agent_errors
from qlab.lab.commands.settings import RESTARTED, settings_used
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Slices, Text, command
from qlab.lab.lessons import stubs, tutor
from qlab.lab.shelf import STUBS, File
from qlab.lab.showing import show
from qlab.running.following import POLICIES, policy_method
from qlab.running.loading import AGENTS, EXAMPLES, ON_THE_AGENT
from qlab.running.settings import parameters_of
from qlab.text.errors import LabError, listed
from qlab.text.numbers import exact
from qlab.wire.checking import checked
from qlab.wire.messages import Job, JobResult

GROUP = "Agents and code"
NOT_APPLIED = "The editor has changes that are not applied yet, so they were not used here."
SYNONYMS = {
    "q": "q-learning",
    "dyna": "dyna-q",
    "dyna-q+": "dyna-q-plus",
    "td0": "td",
    "vi": "value-iteration",
    "pi": "policy-iteration",
    "prioritized-sweeping": "prioritised-sweeping",
}


def agent_names(lab: Lab) -> Choice:
    names = tuple(dict.fromkeys([*lab.shelf.agents, *EXAMPLES, *STUBS]))
    spellings = {name.replace("-", ""): name for name in names}
    return Choice(names, spellings | SYNONYMS)


def with_draft_note(lab: Lab, reply: Reply) -> Reply:
    if lab.has_draft:
        reply.text += f"\n{NOT_APPLIED}"
        reply.effects += show("code")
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
            f"The agent is {state.agent}. You can choose {listed(lab.agents)}.",
            {"agent": state.agent},
        )
    before = state.run.settings
    file = lab.shelf.agent(agent_names(lab).read(text, "/agent"))
    advice = "Fix its code, or first choose the world that it was written for."
    with reporting_agent_errors(file.name, advice):
        switch_to(lab, file)
    after = state.run.settings
    changed = [name for name in ON_THE_AGENT if before[name] != after[name]]
    notes = [f"{name} {exact(after[name])}" for name in changed if name in settings_used(lab)]
    notes += [f"{name} {s.show(after[name])}" for name, s in parameters_of(state.program).items()]
    if notes:
        lines = [f"The agent is now {state.label}, with {listed(notes, 'and')}. {RESTARTED}"]
    else:
        lines = [f"The agent is now {state.label}. {RESTARTED}"]
    if state.run.follows:
        lines.append(
            f"It finds the value of {POLICIES[state.followed]}. /follow chooses another policy."
        )
    if state.run.kind == "planner":
        lines.append("/iterate makes a sweep.")
    return Reply("\n".join(lines), {"agent": state.agent})


@command(
    "check",
    GROUP,
    Choice(
        EXERCISES,
        {word: name for word, name in SYNONYMS.items() if name in EXERCISES}
        | {"qlearning": "q-learning", "ε-greedy": "epsilon-greedy", "td(0)": "td"},
    ),
    help="Tests the applied code by its behaviour, and names the mistake if there is one.",
)
def check(lab: Lab, exercise: str = "") -> Slices:
    state, step = lab.state, tutor.current_step(lab)
    if step and "stub" in step and not exercise:
        return (yield from stubs.check(lab, lab.shelf.course.step))
    exercise = exercise or (lab.shelf.agent(state.agent).base or state.agent).removeprefix("my-")
    if exercise not in EXERCISES:
        raise LabError(
            f"Name the exercise to check {state.agent} with: /check {listed(EXERCISES)}."
        )
    parameters = {name: state.values[name] for name in state.program.parameters}
    group = {"source": state.source, "exercise": exercise, "parameters": parameters}
    batch = Batch([group], [Job(kind="check", group=0, seed=1)])
    while not batch.finished:
        if lab.stopping:
            return Reply(stubs.STOPPED)
        yield batch
    reply = verdict(exercise, batch.results[0], state.agent)
    if read_exercise(exercise).get("n") == [1] and parameters.get("n", 1) != 1:
        reply.text += "\nThis exercise is about one-step updates, so the check used n 1."
    return with_draft_note(lab, reply)


def verdict(exercise: str, result: JobResult, name: str) -> Reply:
    findings = (
        [result["error"]] if "error" in result else checked(result["value"], list[str], "A check")
    )
    data = {"exercise": exercise, "passed": not findings, "findings": findings}
    if findings:
        return Reply("\n".join([f"✗ {name} does not pass {exercise} yet.", *findings]), data)
    return Reply(f"✓ {name} passes every {exercise} check.", data)


def switch_to(lab: Lab, file: File, is_new_code: bool = False) -> None:
    """Keeps the file on the shelf, and starts it on the bench."""
    state = lab.state
    lab.changed()
    curve, had_a_policy = state.usual_curve, policy_method(state.run.agent)
    state.agent, state.source, state.policies = (
        file.name,
        file.text,
        state.policies.after(state.run),
    )
    state.restart(review=is_new_code)
    if state.policies.followed and policy_method(state.run.agent) and not had_a_policy:
        state.policies = replace(state.policies, followed="")  # a newly written policy is used
        state.restart()
    if state.run.follows and state.followed == "greedy" and not state.policies.greedy:
        state.policies = state.policies.without("greedy")
        state.restart()
    state.table()
    state.settle_looks(curve)
    lab.shelf.put(replace(file, parameters=tuple(state.program.parameters)))
    if lab.playback and lab.playback.verb == "explore":
        lab.playback = None  # the new agent may refuse /explore
