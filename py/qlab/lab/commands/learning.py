"""Commands that make the agent move and learn."""

from qlab.analysis.explain.step import explain_step
from qlab.analysis.explain.words import in_words
from qlab.lab.commands.agents import with_draft_note
from qlab.lab.core import Lab
from qlab.lab.grammar import Number, Reply, Slices, Text, command
from qlab.lab.lessons.tutor import explains_in_words
from qlab.lab.pacing import FULL_SPEED, MAX_STEPS, Advance, Pacer, Playback, step_label
from qlab.lab.sweeps import report, sweep
from qlab.lab.tally import tally
from qlab.lab.training import KEPT, train
from qlab.running.episode import Watcher
from qlab.running.sweeping import Sweeping
from qlab.text.errors import LabError
from qlab.text.names import to_type
from qlab.text.numbers import Range, counted, exact

GROUP = "Learn"
STEPS = Range(1, MAX_STEPS, whole=True)
EPISODES = Range(1, 100_000, whole=True)
SPEEDS = Range(1, 100_000)
YOUR_CHOICE = "your choice"
NAMED_SPEEDS = {"slow": 1.0, "fast": 60.0, "max": FULL_SPEED, "full": FULL_SPEED}


@command(
    "step",
    GROUP,
    Number(STEPS, "n", "step"),
    help=f"Plays one move and explains its update. With n, up to {MAX_STEPS:,}, explains the last.",
    in_setup=True,
)
def step(lab: Lab, count: int = 1) -> Slices:
    run = lab.state.run
    if run.kind == "planner":
        return sweep(lab, count)
    return _explained(
        lab, Pacer(lab.state, "step"), count, lambda n, watch: run.play(n, watch=watch), ""
    )


@command(
    "episode",
    GROUP,
    Number(EPISODES, "n", "episode"),
    help="Plays n episodes, up to 100,000. An unfinished one counts as the first.",
    examples=("20", "100"),
    aliases=("train", "ep"),
    in_setup=True,
)
def episode(lab: Lab, count: int = 1) -> Slices:
    run = lab.state.run
    if run.kind == "planner":
        return (yield from sweep(lab, count))
    first, pacer = len(run.history), Pacer(lab.state, "step", joins=False)

    def played() -> int:
        return len(run.history) - first

    yield from train(
        lab, pacer, lambda n, watch: run.play(n, first + count, watch), played, count, "episode"
    )
    reply = tally(run, played())
    if played() < count:
        reply.text = f"Stopped early. {KEPT}\n{reply.text}"
    else:
        pacer.record(lab.state, f"/episode {count}")
    run.last = None
    return reply


@command(
    "explore",
    GROUP,
    Text("n [watch]"),
    help="Drops the agent in a random state n times, for one random move and its update. "
    "With watch, it goes at the speed of /play.",
    examples=("5000", "200 watch"),
    in_setup=True,
)
def explore(lab: Lab, text: str = "1") -> Slices:
    run = lab.state.run
    number = text.lower().removesuffix("watch").strip()
    count = int(STEPS.read(number or "200", "/explore"))
    _decline(lab, "/explore", run.agent.cannot_explore)
    if text.lower().endswith("watch"):
        return _start(lab, Playback("explore", count), f"Making {counted(count, 'drop')}")
    steps = run.steps
    reply = yield from _explained(
        lab, Pacer(lab.state, "explore"), count, run.drop, "a random drop"
    )
    if count > 1:
        tries = [n for s in run.world.states for n in run.tries[s]]
        tried = len(tries) - tries.count(0)
        reply.text = (
            f"{counted(run.steps - steps, 'drop')}: {tried:,} of the {len(tries):,} "
            f"moves have now been tried. /policy shows the result.\n{reply.text}"
        )
        reply.draws, lab.last_step = True, ""
    return reply


@command(
    "move",
    GROUP,
    Text("action"),
    help="You choose the action, and the table learns from it. On a grid, the arrow keys do this.",
    required=True,
    examples=("up", "right", "down", "left"),
    aliases=("go",),
    in_setup=True,
)
def move(lab: Lab, typed: str) -> Slices:
    run, pacer = lab.state.run, Pacer(lab.state, "step", joins=False)
    _decline(lab, "/move", run.agent.cannot_move)
    a = run.world.action(run.s, typed)
    line = f"/move {to_type(run.world.actions[run.s], a)}"

    def play(count: int, watch: Watcher | None) -> None:
        run.agent.next_action = a
        run.play(count, watch=watch)

    reply = yield from _explained(lab, pacer, 1, play, YOUR_CHOICE)
    if reply.data:
        pacer.record(lab.state, line)
    return reply


@command(
    "play",
    GROUP,
    Text("speed"),
    help=(
        "Animates learning at that many steps a second, from 1 up to max. "
        "Other commands still work."
    ),
    examples=("1", "10", "max"),
)
def play(lab: Lab, speed: str = "") -> Reply:
    if speed:
        try:
            lab.speed = NAMED_SPEEDS.get(speed.lower()) or SPEEDS.read(speed, "/play")
        except LabError as error:
            raise LabError(f"{error} /play max is full speed.") from None
    return _start(lab, lab.playback or Playback("step"), "Playing")


@command(
    "stop", GROUP, help="Stops /play or a long run, and keeps what was learned.", aliases=("pause",)
)
def stop(lab: Lab) -> Reply:
    if not lab.playback:
        return Reply("Stopped." if lab.stopped else "Nothing is running.")
    lab.playback = None
    run = lab.state.run
    if isinstance(run, Sweeping):
        return Reply("\n".join(["Stopped.", *report(run)]))
    return Reply(
        f"Stopped at step {run.steps:,}, after {counted(len(run.history), 'episode')}. {KEPT}"
    )


def _start(lab: Lab, playback: Playback, doing: str) -> Reply:
    if playback is not lab.playback:
        lab.changed()
    lab.playback = playback
    unit = "sweep" if lab.state.run.kind == "planner" else "step"
    units = unit if lab.speed == 1 else f"{unit}s"
    rate = "full speed" if lab.speed == FULL_SPEED else f"{exact(lab.speed)} {units} a second"
    return Reply(f"{doing} at {rate}. /stop ends it.")


def _decline(lab: Lab, name: str, reason: str) -> None:
    if reason:
        raise LabError(f"{name} does not work with {lab.state.agent}: {reason}.")


def _explained(lab: Lab, pacer: Pacer, count: int, advance: Advance, how: str) -> Slices:
    """All but the last step at full speed, then the last one explained."""
    state = lab.state
    yield from train(lab, pacer, advance, lambda: pacer.taken + 1, count, "step")
    if lab.stopping:
        return Reply(f"Stopped early, after {counted(pacer.taken, 'step')}. {KEPT}")
    found = explain_step(state.run, lambda watch: advance(1, watch), how)
    if explains_in_words(lab):
        found = in_words(found, state.run, by_student=how == YOUR_CHOICE and not lab.for_lesson)
    pacer.count(state, 1)
    lab.last_step = step_label(found.data["old"], found.data["new"])
    lead = f"The last of {count:,}:\n" if count > 1 else ""
    reply = Reply(lead + found.text, found.data, found.more_title, found.more, folds=True)
    return with_draft_note(lab, reply)
