"""/open: takes in a file or a link, and keeps the user's own files beside those that it brings."""

import json
from dataclasses import replace

from qlab.course.assignments import is_assignment
from qlab.course.lessons import check_markup, for_each_step
from qlab.lab import files
from qlab.lab.commands import course
from qlab.lab.commands.editing import apply, open_code
from qlab.lab.commands.files import GROUP
from qlab.lab.commands.maps import load_map
from qlab.lab.commands.sharing import files_run_by
from qlab.lab.core import UNTRUSTED, Lab
from qlab.lab.grammar import Reply, Slices, Text, command
from qlab.lab.lessons import stubs, tutor
from qlab.lab.progress import Course, Names
from qlab.lab.saving import links, saved, snapshot
from qlab.lab.saving.saved import Saved
from qlab.lab.shelf import GIVEN, Shelf
from qlab.running.mistakes import reporting_mistakes
from qlab.text.errors import CodeError, LabError, clipped
from qlab.text.numbers import counted
from qlab.wire.messages import ANY_LINK, LINK_MARK, Effect
from qlab.wire.scripts import script_in


@command(
    "open",
    GROUP,
    Text("file or link", long=True),
    help="Opens a saved lab (.json), an agent or a world (.py), a lesson (.toml), a map or a "
    "link. It never replaces a file of yours, and /undo returns to your experiment.",
)
def open_(lab: Lab, text: str = "") -> Slices:
    if ANY_LINK.search(text) and not lab.file:
        return (yield from _open_link(lab, text))
    is_zip = (lab.file["name"] if lab.file else text).strip("\"'").lower().endswith(".zip")
    if is_zip and lab.shelf.has_teachers_copy_open:
        return (yield from _mark(lab, text))
    found = files.attached(lab.file, lab.host.read, text)
    if not found:
        if lab.host.read:
            raise LabError("/open needs a file's name or a link.")
        return Reply(
            "Choose a file, or drop one on the page.",
            effects=[Effect(kind="pick", name="", data="")],
        )
    name, content = found
    suffix = name.lower().removesuffix(".txt").rpartition(".")[2]
    if suffix == "py" and stubs.is_being_edited(lab):  # it is the student's answer
        return (yield from apply(lab, json.dumps(content, ensure_ascii=False)))
    if suffix == "py":
        return open_code(lab, name, content, "world" if lab.file and text == "world" else "agent")
    if suffix == "json" or content.lstrip().startswith("{"):
        from qlab.course import handins

        if handins.is_handin(content):
            is_marking = lab.shelf.has_teachers_copy_open
            return (yield from _mark(lab, text) if is_marking else _open_handin(lab, content))
        incoming = saved.read(content)
        if lab.shelf.has_teachers_copy_open and _may_be_a_students(incoming.shelf, lab.shelf):
            return (yield from _mark(lab, text))
        names = _take_in(lab, incoming)
        _take_progress(lab, incoming, names)
        for key in incoming.shelf.marking.keys() - lab.shelf.marking.keys():
            lab.shelf.note_marking(key, incoming.shelf.marking[key])
        return _opened(lab, clipped(name, 60), names, [])
    if suffix == "toml" or "[[step]]" in content:
        return (yield from course.open_lesson(lab, name, content))
    if script_in(content):
        raise LabError(
            f"{clipped(name, 60)} is a script. To run it, paste its text into the page, or use "
            "qlab run --script FILE in a terminal."
        )
    if ANY_LINK.search(content):
        return (yield from _open_link(lab, content))
    return load_map(lab, content, files.name_of(name, ""))


def _may_be_a_students(incoming: Shelf, own: Shelf) -> bool:
    """Its code must not run beside the solutions, and its marks are not believed.

    Only a lab of the teacher's own has their copy in it.
    """
    lessons = incoming.names("lesson")
    is_homework = incoming.marking or any(is_assignment(incoming.lesson(n)) for n in lessons)
    copy = own.lesson_text(own.course.lesson)
    return bool(is_homework) and copy not in map(incoming.lesson_text, lessons)


def _mark(lab: Lab, typed: str) -> Slices:
    return lab.execute("/mark" if lab.file else f"/mark {typed}")


def _open_handin(lab: Lab, text: str) -> Slices:
    from qlab.course import handins
    from qlab.lab.homework.work import take_up

    handin = handins.read(text)
    for_each_step(handin.lesson, check_markup)
    take_up(lab, handin)
    reply = course.where(lab, (yield from course.set_up(lab)))
    reply.text = f"Opened the hand-in of {handin.id}, as it was handed in.\n{reply.text}"
    return reply


def _open_link(lab: Lab, text: str) -> Slices:
    if LINK_MARK in text:
        return (yield from _open_saved_link(lab, links.read_link(text)))
    # These are imported here, so that an ordinary visit starts without them.
    from qlab.lab.commands.demos import open_demo
    from qlab.lab.saving import command_links

    reply = yield from open_demo(lab, command_links.read(text))
    reply.text = "\n".join([reply.text, *_unapplied_edits(lab)])
    return reply


def _open_saved_link(lab: Lab, incoming: Saved) -> Slices:
    note, theirs, notes = incoming.link, incoming.shelf.course, []
    names = _take_in(lab, incoming)
    # The script opens the bench again, and holds nothing else that came with it.
    bench = snapshot.with_head(incoming.bench, record=[])
    again = saved.write(Saved(bench, files_run_by(bench, incoming.shelf)))
    lab.state.record = [f"/open {links.fragment(again)}"]
    if note and note["left_out"]:
        notes.append(f"The link leaves out {links.left_out_of(note)}.")
    if not note or note["here"]:
        _take_progress(lab, incoming, names)
    elif theirs.lesson:
        course.go_to_own_step(lab, names.get(("lesson", theirs.lesson), theirs.lesson))
        if not (note["at_start"] and tutor.suits_first_step(lab)):
            notes = yield from course.set_up(lab)
    if lab.shelf.course == Course() and tutor.mismatch(lab):
        # A newcomer has come for this experiment, and not for the tour.
        lab.shelf.course.lesson = ""
    reply = _opened(lab, "the link", names, notes)
    if theirs.lesson and lab.shelf.course.lesson:
        place = course.where(lab)
        reply.text = f"{reply.text}\n{place.text}"
        reply.data, reply.effects = place.data, place.effects
    return reply


def _take_in(lab: Lab, incoming: Saved) -> Names:
    """Puts the bench in place of the user's, and the files beside theirs."""
    code = snapshot.code_in(incoming.bench).values()
    running = [replace(incoming.shelf.code(role, name), text=text) for role, name, text in code]
    brought = [file for file in (*incoming.shelf, *running) if file.kind in GIVEN]
    known = {file.text for file in lab.shelf if file.kind in GIVEN}
    foreign = {file.text for file in brought if file.text != file.original} - known
    if foreign and not lab.host.trusts_code:
        raise LabError(UNTRUSTED)
    if all(file.text == file.original for file in running):
        _rehearse(lab, incoming.bench)
    state = lab.state = snapshot.restore(incoming.bench)
    lab.playback, state.question = None, ""
    lab.changed()
    names = {(file.kind, file.name): lab.shelf.add(file).name for file in incoming.shelf}
    for role, name, _ in state.code.values():
        state.rename(role, names.get((role, name), name))
    state.map_name = names.get(("map", state.map_name), "")
    return names


def _take_progress(lab: Lab, incoming: Saved, names: Names) -> None:
    """Goes to their step. A question's bench stays that question's, if it has the same ID."""
    theirs, own = incoming.shelf.course, lab.shelf.course
    lab.shelf.take_progress(theirs, names)
    if theirs.lesson:
        own.lesson, own.step = names.get(("lesson", theirs.lesson), theirs.lesson), theirs.step
    was_set_up = snapshot.head_in(incoming.bench).get("question") == theirs.place
    lab.state.question = own.place if was_set_up and theirs.id == own.id else ""


def _opened(lab: Lab, source: str, names: Names, notes: list[str]) -> Reply:
    state = lab.state
    lines = [
        f"Opened {source}: {state.label} on {state.world_label}, after "
        f"{counted(len(state.run.history), state.run.unit)}. "
        "/undo returns to the previous experiment."
    ]
    for (_, name), now in names.items():
        if now != name:
            lines.append(
                f"You have a different {name}, so the new one is called {now}. Both are kept."
            )
    return Reply("\n".join([*lines, *_unapplied_edits(lab), *notes]), draws=True)


def _unapplied_edits(lab: Lab) -> list[str]:
    return [
        f"Your own {name} is in the editor. It is not applied."
        for role, name, running in lab.state.code.values()
        if lab.file_of(role).text != running
    ]


def _rehearse(lab: Lab, bench: snapshot.Snapshot) -> None:
    """Built-in code fails only on damaged data, so a few steps on a copy find the damage."""
    try:
        with reporting_mistakes(), lab.rehearsal(bench) as copy:
            copy.table()
            copy.run.play(3)
            copy.table()
    except CodeError:
        raise LabError("The saved lab is damaged: its agent cannot continue.") from None
