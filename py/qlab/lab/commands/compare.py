"""/compare: finds out what each variant really does, runs them all, and keeps the result."""

from qlab.lab.commands.agents import GROUP, NOT_APPLIED
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices, Text, command
from qlab.lab.lessons.facts import configuration
from qlab.lab.shelf import ORIGINAL
from qlab.lab.showing import show
from qlab.wire.messages import Effect

STOPPED = "Stopped before any run had finished. Nothing has changed."


@command(
    "compare",
    GROUP,
    Text("agents name=values runs=n episodes=n y=measure"),
    help="Runs variants over the same seeds in the current world, without touching the learner: "
    "/compare q-learning sarsa runs=50 episodes=500, or /compare alpha=0.1,0.5,0.9. "
    "Settings in brackets, as in td(n=1,4), are for that agent alone. y= is return, steps, "
    "success, value, rms, optimal, total, episodes or an action's name. steps=n runs by time step. "
    "x=alpha plots against that setting, averaged over=end or over=all. "
    "NAME:original is an edited agent's first form.",
    examples=(
        "q-learning sarsa runs=50 episodes=500",
        "alpha=0.1,0.5,0.9",
        "td mc-prediction y=rms",
        "alpha=0.1,0.2,...,1 x=alpha over=all",
    ),
)
def compare(lab: Lab, typed: str = "") -> Slices:
    state = lab.state
    if not typed and not state.is_edited:
        tab = Effect(kind="tab", name="compare", data="")
        return Reply("Say what to compare, as in /compare q-learning sarsa.", effects=[tab])
    from qlab.analysis.compare.report import Report
    from qlab.analysis.compare.verdicts import Verdicts
    from qlab.lab.commands.comparing import Comparing
    from qlab.lab.views import report

    comparing = Comparing(lab, typed or f"{state.agent} {ORIGINAL}")
    if not (experiment := (yield from comparing.run())):
        return Reply(STOPPED)
    words, verdicts, finished = Report(experiment), Verdicts(experiment), experiment.batch.finished
    lines = [words.summary(verdicts)]
    if experiment.has_runs:
        state.comparison = report.stored(experiment, typed if finished else "", configuration(lab))
        lab.changed()
    if not finished:
        lines = (
            ["Stopped early. The finished runs are kept.", *lines]
            if experiment.has_runs
            else [STOPPED]
        )
    effects = show("chart")
    if any(lab.shelf.agent(name).shown != lab.source_of(name) for name in comparing.names):
        lines.append(NOT_APPLIED)
        effects += show("code")
    any_ran = not all(series.error for series in experiment.series)
    reply = Reply("\n".join(lines), report.data(experiment, verdicts), effects=effects, ok=any_ran)
    if experiment.has_runs or finished:
        reply.more = words.details()
        reply.more_title = "The numbers for each variant" if reply.more else ""
    return reply
