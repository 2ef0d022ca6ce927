"""Moves a student between an assignment's questions. Each keeps its own bench and its answer."""

from contextlib import suppress

from qlab.course.assignments import (
    counterparts,
    is_same_assignment,
    is_teachers_copy,
    questions_of,
)
from qlab.course.ids import id_key
from qlab.course.lessons import free_in
from qlab.lab.core import Lab
from qlab.lab.lessons import stubs
from qlab.lab.lessons.differences import shown, unmet_in_words
from qlab.lab.lessons.facts import configuration
from qlab.lab.lessons.references import (
    Question,
    Reference,
    built,
    commands_for,
    is_unchanged,
    question_for,
    reference,
    unmet,
)
from qlab.lab.progress import Answer, Progress, place_of
from qlab.lab.saving import snapshot
from qlab.lab.shelf import Shelf
from qlab.lab.state import State
from qlab.running.mistakes import reporting_mistakes
from qlab.text.errors import LabError, listed

NEEDS_ID = "First give your student ID, as in /id 12345. Your questions depend on it."
NAMES = {"grid": "the world", "map": "the world", "agent": "the agent"}
NAMES |= dict.fromkeys(("follow", "arrows"), "the policy")


def lacks_id(shelf: Shelf) -> bool:
    """A teacher can look at their own copy without one."""
    return not shelf.course.id and not shelf.has_teachers_copy_open


def question_at(shelf: Shelf, number: int) -> Question:
    return question_for(shelf.course.id, shelf.lesson_text(shelf.course.lesson), number)


def current(shelf: Shelf) -> Question | None:
    """There is none before the student has given an ID, or on the page after the last step."""
    if not shelf.in_assignment or lacks_id(shelf) or shelf.course.step >= len(shelf.steps):
        return None
    return question_at(shelf, shelf.course.step)


def reference_of(lab: Lab, question: Question) -> Reference:
    return reference(lab, commands_for(question))


def label_of(shelf: Shelf, number: int) -> int:
    """A question's number, as people count them."""
    return sum("points" in step for step in shelf.steps[: number + 1])


def visit(lab: Lab, afresh: bool = False) -> list[str]:
    """Gives the current step the bench that it was left with. Returns lines for the reply."""
    shelf, course = lab.shelf, lab.shelf.course
    notes = _carry_over(shelf)
    course.note(reached=len(shelf.steps))  # every step is open
    if not (question := current(shelf)) or (_is_usable(lab, question) and not afresh):
        return notes
    kept = None if afresh else _kept_bench(shelf)
    lab.state, lab.playback, lab.last_step = kept or _new_bench(lab, question), None, ""
    lab.state.question = course.place
    lab.changed()
    if not _is_usable(lab, question):
        notes += stubs.start(lab, question.number)
    return notes


def is_on_the_bench(lab: Lab) -> bool:
    return lab.state.question == lab.shelf.course.place


def _is_usable(lab: Lab, question: Question) -> bool:
    return is_on_the_bench(lab) and ("stub" not in question.step or stubs.is_being_edited(lab))


def follow_the_bench(lab: Lab) -> None:
    """Undo and redo can bring another question's bench, and then the card goes to that one."""
    course = lab.shelf.course
    places = [place_of(course.lesson, number) for number in range(len(lab.shelf.steps))]
    if lab.shelf.in_assignment and lab.state.question in places:
        course.step = places.index(lab.state.question)


def changes(lab: Lab) -> list[str]:
    """Sentences on how the lab differs from the one that the current question is about."""
    if not (question := current(lab.shelf)):
        return []
    step = question.step
    if not is_on_the_bench(lab):
        return ["The lab is not set up for this step."]
    if "stub" in step and not stubs.is_being_edited(lab):
        return ["The editor shows another file. Your answer is kept."]
    if "stub" in step or step.get("essay") or "points" not in step:
        return []
    now, needed = configuration(lab), reference_of(lab, question).configuration
    names = [name for name in needed if now.get(name) != needed[name] and name not in free_in(step)]
    if not (words := [NAMES[name] for name in names if name in NAMES] or names):
        return []
    return [f"Since this question was set up, you changed {listed(dict.fromkeys(words), 'and')}."]


def values_on_the_bench(lab: Lab, question: Question) -> dict[str, float] | None:
    """A puzzle's free values. They are empty while the student has changed none."""
    if "free" not in question.step or changes(lab):
        return None
    values = {name: lab.state.values[name] for name in free_in(question.step)}
    return {} if values.items() <= reference_of(lab, question).configuration.items() else values


def note_values(lab: Lab) -> None:
    """Values that meet the goal stay the answer, until others do. So it is safe to explore."""
    question = current(lab.shelf)
    if not question or (values := values_on_the_bench(lab, question)) is None:
        return
    old = lab.shelf.course.answer(question.number).get("values", {})
    if values != old and (is_solved(lab, question, values) or not is_solved(lab, question, old)):
        lab.shelf.course.note_answer(question.number, Answer(values=values))


def is_solved(lab: Lab, question: Question, values: dict[str, float]) -> bool:
    with suppress(LabError):  # a hand-in may bring values that the lab cannot take
        return bool(values) and not unmet(lab, question, values)
    return False


def puzzle_status(lab: Lab, question: Question) -> str:
    values = values_on_the_bench(lab, question)
    answer = lab.shelf.course.answer(question.number).get("values", {})
    lines = []
    if values is not None and (failing := unmet(lab, question, values)):
        lines.append(f"✗ {unmet_in_words(failing)}")
    if is_solved(lab, question, answer) and lines:
        lines.append(f"Your answer is still {values_in_words(answer)}, which meets the goal.")
    elif is_solved(lab, question, answer):
        lines.append(f"✓ The goal holds with {values_in_words(answer)}.")
    return " ".join(lines)


def values_in_words(values: dict[str, float]) -> str:
    return listed((f"{name[:40]} {shown(x)}" for name, x in values.items()), "and")


def _kept_bench(shelf: Shelf) -> State | None:
    """Not one whose code has been edited since."""
    if not (bench := shelf.benches.get(shelf.course.place)):
        return None
    edited = [code for code in snapshot.code_in(bench).values() if code.is_edited]
    if all(code.source == shelf.code(code.role, code.name).text for code in edited):
        with suppress(LabError), reporting_mistakes():
            return snapshot.restore(bench)
    return None


def _new_bench(lab: Lab, question: Question) -> State:
    values = lab.shelf.course.answer(question.number).get("values", {})
    with suppress(LabError):
        return built(commands_for(question, values)).state
    return built(commands_for(question)).state


def other_copies(shelf: Shelf) -> list[str]:
    """Warns a student whose latest work is in another copy of the open assignment."""
    course, copies = shelf.course, _copies_with_work(shelf)
    own = [n for n in copies if id_key(course.progress[n]["id"]) == id_key(course.id)]
    if not own or _last_change(course.progress[own[-1]]) <= _last_change(course.here):
        return []
    return [f"You have later answers in another copy of this assignment: /lesson {own[-1]}"]


def _copies_with_work(shelf: Shelf) -> list[str]:
    """Students' copies of the open assignment. The one with the latest answer is last."""
    course, lesson = shelf.course, shelf.lesson(shelf.course.lesson)
    names = [
        name
        for name in shelf.names("lesson")
        if "id" in course.progress.get(name, {}) and not is_teachers_copy(shelf.lesson(name))
        if is_same_assignment(lesson, shelf.lesson(name))
    ]
    return sorted(names, key=lambda name: _last_change(course.progress[name]))


def _last_change(progress: Progress) -> float:
    return max(
        (answer.get("time", 0) for answer in progress.get("answers", {}).values()), default=0
    )


def _carry_over(shelf: Shelf) -> list[str]:
    """A student who opens a corrected handout keeps their ID and their answers."""
    course, lesson = shelf.course, shelf.lesson(shelf.course.lesson)
    if not (lacks_id(shelf) and (earlier := _copies_with_work(shelf))):
        return []
    old, progress = shelf.lesson(earlier[-1]), course.progress[earlier[-1]]
    pairs, answers = counterparts(lesson, old), progress.get("answers", {})
    text, old_text = shelf.lesson_text(course.lesson), shelf.lesson_text(earlier[-1])
    course.note(id=progress["id"])
    for number, before in pairs.items():
        answer = answers.get(str(before), {}).copy()
        if lesson["step"][number].get("cases") != old["step"][before].get("cases"):
            answer.pop("checked", None)
        course.note_answer(number, answer)
    changed = [
        str(label_of(shelf, n))
        for n in questions_of(lesson)
        if n not in pairs or not is_unchanged(text, n, old_text, pairs[n])
    ]
    notes = ["This is another version of an assignment that you have. Your answers are copied."]
    if changed:
        notes.append(f"Look again at these questions, which differ: {listed(changed, 'and')}.")
    return notes
