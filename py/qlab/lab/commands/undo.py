"""/undo and /redo step through earlier benches, and say all that changes."""

from qlab.lab.commands.settings import GROUP
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, command
from qlab.lab.lessons.differences import fact_in_words, shown
from qlab.lab.progress import Kind
from qlab.lab.saving import snapshot
from qlab.lab.saving.figures import figure_in
from qlab.lab.saving.timeline import UNDO_DEPTH, Entry
from qlab.lab.showing import show
from qlab.lab.state import State
from qlab.running.following import POLICIES
from qlab.text.errors import LabError, clipped
from qlab.text.numbers import counted


@command(
    "undo",
    GROUP,
    help=f"Undoes the last change, up to {UNDO_DEPTH} times (Ctrl+Z). A command that only shows "
    "something does not count as a change. Your files and your lesson progress are kept.",
)
def undo(lab: Lab) -> Reply:
    timeline, steps = lab.timeline, lab.state.run.steps
    if not timeline.undo:
        raise LabError("There is nothing to undo.")
    way_back, lines, parts = _go_to(lab, timeline.undo[-1])
    lab.timeline = timeline._replace(undo=timeline.undo[:-1], redo=(*timeline.redo, way_back))
    if lab.state.run.steps < steps:
        lines.append("/redo brings it all back.")
    return Reply("\n".join([f"The lab has undone {way_back.label}.", *lines]), effects=show(*parts))


@command("redo", GROUP, help="Brings back the change that /undo removed (Ctrl+Shift+Z or Ctrl+Y).")
def redo(lab: Lab) -> Reply:
    timeline = lab.timeline
    if not timeline.redo:
        raise LabError("There is nothing to redo.")
    way_back, lines, parts = _go_to(lab, timeline.redo[-1])
    lab.timeline = timeline._replace(undo=(*timeline.undo, way_back), redo=timeline.redo[:-1])
    return Reply("\n".join([f"The lab has redone {way_back.label}.", *lines]), effects=show(*parts))


def _go_to(lab: Lab, entry: Entry) -> tuple[Entry, list[str], list[str]]:
    """Returns the entry that leads back, what has changed, and the page's parts that this names."""
    old, shelf = lab.state, lab.shelf
    new = lab.state = snapshot.restore(entry.bench)
    if new.map_name:
        new.map_name = shelf.name_of("map", new.map_name, new.blueprint.stored["map"])
    for role, name, source in new.code.values():
        new.rename(role, shelf.name_of(role, name, source))
    used: list[tuple[Kind, str]] = [(c.role, c.name) for c in new.code.values() if c.is_edited]
    lines = _training(old, new) + _changes(old, new, entry.label)
    parts = ["chart"] if new.comparison not in ("", old.comparison) else []
    for kind, name in [*used, ("map", new.map_name)]:
        if name and (kind, name) not in shelf.files:
            lines.append(f"This experiment uses {name}, which was deleted. It is in My work again.")
            parts.append("work")
    editor = None
    for role, running in new.code.items():
        before = file = lab.file_of(role)
        if file.text != running.source and old.code.get(role) != running:
            file = file.unapplied(running.source)
        if entry.editor and entry.editor[0] == role:
            file, editor = file.with_draft(entry.editor[1]), (role, before.shown)
        shelf.put(file)
        if file.draft != before.draft and file.draft is not None:
            lines.append("Your text is in the editor as a draft. It is not applied.")
            parts.append("code")
        elif before.text not in (file.text, file.draft, file.original):
            lines.append("My work keeps the code that was running as an earlier version.")
            parts.append("work")
    if lab.playback:
        lines.append("The animation has stopped.")
    lab.playback = None
    return Entry(entry.label, lab.timeline.current, editor), lines, parts


def _training(old: State, new: State) -> list[str]:
    counts = (
        (new.run.unit, len(old.run.history), len(new.run.history)),
        ("step", old.run.steps, new.run.steps),
    )
    for unit, was, now in counts:
        training, difference = counted(now, unit), abs(now - was)
        if now < was:
            return [
                f"The table has now had {training} of training: {difference:,} fewer than before."
            ]
        if now > was:
            return [
                f"The table has now had {training} of training: {difference:,} more than before."
            ]
    return []


def _changes(old: State, new: State, label: str) -> list[str]:
    """A sentence for each change, except for the setting that the label names."""
    lines, was, named = [], old.values, label.removeprefix("/").split()[:2]
    if old.place != new.place:
        lines.append(f"The world is now {new.place}, not {old.place}.")
    elif old.blueprint.layout != new.blueprint.layout:
        lines.append("The map has changed." if new.is_on_a_map else "The world's code has changed.")
    if old.agent != new.agent:
        lines.append(f"The agent is now {new.agent}, not {old.agent}.")
    elif old.source != new.source and new.is_edited:
        lines.append(f"{new.agent} now runs a different version of your code.")
    elif old.source != new.source:
        lines.append(f"{new.agent} now runs its original code.")
    for name, value in new.values.items():
        if was.get(name, value) != value and name not in named:
            lines.append(f"{fact_in_words(name)} is now {shown(value)}, not {shown(was[name])}.")
    if old.followed != new.followed and "follow" not in named:
        lines.append(f"A predictor now finds the value of {POLICIES[new.followed]}.")
    if old.comparison != new.comparison:
        lines.append(_chart_change(old, new))
    if old.view != new.view:
        lines.append(f"The view is now {new.view}, not {old.view}.")
    if old.curve != new.curve:
        lines.append(f"The curve now shows {new.curve}, not {old.curve}.")
    return lines


def _chart_change(old: State, new: State) -> str:
    if not new.comparison:
        return "There is now no comparison or figure."
    if figure := figure_in(new.comparison):
        return f"The chart now shows {clipped(figure['title'], 100)}."
    if old.comparison:
        return "The chart now shows another comparison."
    return "The chart now shows a comparison."
