"""Commands that hand an assignment out, move through it and hand it in."""

from qlab.course.ids import id_key, read_id
from qlab.lab.commands.course import set_up, where
from qlab.lab.commands.files import download, named
from qlab.lab.commands.sharing import link_to_lesson
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices, Text, command
from qlab.lab.lessons import questions
from qlab.lab.lessons.references import options_of
from qlab.lab.lessons.variations import variation_for
from qlab.lab.shelf import File, name_from
from qlab.text.errors import LabError, listed
from qlab.text.numbers import Range, counted, exact
from qlab.wire.messages import Effect

GROUP = "Homework"
NONE_OPEN = "No assignment is open. Open its file or its link first."


@command(
    "id",
    GROUP,
    Text("text"),
    help="Gives your student ID, which decides your seed and your numbers in an assignment.",
)
def id_(lab: Lab, text: str = "") -> Slices:
    shelf, course = lab.shelf, lab.shelf.course
    if not (shelf.in_assignment or any("vary" in step for step in shelf.steps)):
        raise LabError(NONE_OPEN)
    if not text:
        return Reply(f"Your ID is {course.id}." if course.id else questions.NEEDS_ID, _data(lab))
    old, had_none = course.id, questions.lacks_id(shelf)
    course.note(id=read_id(text))
    lines = [f"Your ID is {course.id}."]
    if id_key(old) == id_key(course.id):
        return Reply(lines[0], _data(lab))
    shelf.forget_benches(course.lesson)
    if not had_none and (again := _answered_for_other_numbers(lab, old)):
        lines.append(
            "Your answers are kept, but the new ID gives another seed and may give other values. "
            f"Look again at these questions: {listed(again, 'and')}."
        )
    reply = where(lab, (yield from set_up(lab, afresh=True)))
    reply.text, reply.data = "\n".join([*lines, reply.text]), reply.data | _data(lab)
    return reply


@command(
    "question",
    GROUP,
    Text("number"),
    help="Goes to a question of the assignment. Each keeps its own lab and its answer. /question "
    "alone lists them all.",
)
def question(lab: Lab, text: str = "") -> Slices:
    from qlab.course.assignments import questions_of

    shelf, course = lab.shelf, lab.shelf.course
    _require_an_assignment(lab)
    numbers = questions_of(shelf.lesson(course.lesson))
    course.step = len(shelf.steps)
    if text:
        course.step = numbers[int(Range(1, len(numbers), whole=True).read(text, "/question")) - 1]
    return where(lab, (yield from set_up(lab)))


@command(
    "handin",
    GROUP,
    Text("file"),
    help="Writes your answers to one file, for you to upload, and lists the blank questions.",
    aliases=("submit",),
)
def handin(lab: Lab, name: str = "") -> Reply:
    from qlab.course import handins
    from qlab.lab.homework.work import handin_of
    from qlab.lab.lessons.standing import standings

    shelf, course = lab.shelf, lab.shelf.course
    _require_an_assignment(lab)
    if not course.id:
        raise LabError(questions.NEEDS_ID)
    work, found = handin_of(shelf, course.lesson), list(standings(lab).values())
    usual = f"{_stem(lab)}-{name_from(course.id)}.json"
    reply = download(lab, named(name, usual), handins.write(work), chosen=bool(name))
    blank = [label for label, standing in enumerate(found, 1) if standing.state == "blank"]
    lines = [reply.text, "No question is blank."]
    if blank:
        lines[1] = f"These questions are blank: {listed(map(str, blank), 'and')}."
    lines += [f"Question {n}: {s.words}" for n, s in enumerate(found, 1) if s.state == "wrong"]
    if any(given.get("applied") is False for given in work.answers.values()):
        lines.append("The file has your code as the editor shows it, with unapplied changes.")
    lines += questions.other_copies(shelf)
    lines.append("Upload the file to your course's site. After any change, hand in again.")
    course.note(finished=not blank)
    reply.text, reply.data = "\n".join(lines), reply.data | {"id": course.id, "blank": blank}
    return reply


@command(
    "handout",
    GROUP,
    Text("file"),
    help="For a teacher: proves the open assignment's solutions, then gives a file and a link for "
    "students, with no answer or solution in them.",
)
def handout(lab: Lab, name: str = "") -> Slices:
    from qlab.course.assignments import handout_text
    from qlab.course.lessons import read_lesson
    from qlab.lab.homework.proving import StoppedError, prove

    shelf, course = lab.shelf, lab.shelf.course
    if not shelf.has_teachers_copy_open:
        raise LabError(
            "/handout needs the teacher's copy of an assignment: a lesson whose steps have points "
            "and answers. Open that file first."
        )
    try:
        additions, tried = yield from prove(lab, shelf.lesson_text(course.lesson))
    except StoppedError:
        return Reply("The proof was stopped, so nothing was handed out.")
    text = handout_text(shelf.lesson(course.lesson), additions)
    read_lesson(text)  # with its cases, it may be past the limit
    link, notes = link_to_lesson(lab, File("lesson", f"{_stem(lab)}-handout", text))
    usual = f"{_stem(lab)}-handout.toml"
    reply = download(lab, named(name, usual), text.encode(), chosen=bool(name))
    points = exact(sum(step.get("points", 0) for step in shelf.steps))
    lines = [
        reply.text,
        f"Your solutions earn full marks in {counted(tried, 'variation')} of "
        f"{counted(len(additions), 'question')}, and untouched questions earn none. "
        f"The total of points is {points}.",
        "The file and the link have no answer or solution. Give students either one.",
    ]
    lines += [
        f"Question {questions.label_of(shelf, number)} has vary, but its answer is one fixed "
        "number. If it should differ between students, use a fact such as {best_value}."
        for number, step in enumerate(shelf.steps)
        if "vary" in step and isinstance(step.get("answer"), int | float)
    ]
    reply.text, reply.data["link"] = "\n".join([*lines, *notes]), link
    reply.effects.append(Effect(kind="link", name="Copy the link", data=link))
    return reply


def _require_an_assignment(lab: Lab) -> None:
    if not lab.shelf.in_assignment:
        raise LabError(NONE_OPEN)
    if questions.lacks_id(lab.shelf):
        raise LabError(questions.NEEDS_ID)


def _stem(lab: Lab) -> str:
    return name_from(lab.shelf.lesson(lab.shelf.course.lesson)["title"]) or "assignment"


def _data(lab: Lab) -> dict[str, object]:
    id = lab.shelf.course.id
    return {"id": id or None, "seed": variation_for(id, {}).seed if id else None}


def _answered_for_other_numbers(lab: Lab, old: str) -> list[str]:
    """A typed answer may depend on the seed alone, so each of those is listed."""
    shelf, course = lab.shelf, lab.shelf.course
    found = []
    for number, step in enumerate(shelf.steps):
        options, answer = (
            options_of(shelf.lesson_text(course.lesson), number),
            course.answer(number),
        )
        differs = variation_for(old, options).values != variation_for(course.id, options).values
        if (answer.get("values") and differs) or (answer.get("text") and not step.get("essay")):
            found.append(str(questions.label_of(shelf, number)))
    return found
