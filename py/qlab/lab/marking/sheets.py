"""One student's marks, derived from their hand-in, the teacher's copy and what has been found."""

from functools import lru_cache
from typing import NamedTuple

from qlab.course.assignments import counterparts, kind_of, questions_of
from qlab.course.handins import Given, is_blank
from qlab.course.lessons import Step, read_lesson
from qlab.lab.homework.judging import BLANK
from qlab.lab.lessons.questions import values_in_words
from qlab.lab.lessons.references import is_unchanged, steps_up_to
from qlab.lab.marking.store import Grade, Result, Submission, digest, parsed
from qlab.text.errors import LabError, listed
from qlab.text.numbers import exact
from qlab.wire.marks import QuestionKind
from qlab.wire.results import printable

NOT_JUDGED = "This answer is not marked yet. /mark continues the marking."
NOT_ASKED = "The student's version of the assignment does not have this question."
WORDING = ("text", "points", "hint", "show")  # a change to these changes no verdict


class Cell(NamedTuple):
    """One answer, and its mark."""

    number: int  # of the step in the teacher's copy
    kind: QuestionKind
    out_of: float
    slot: str  # names the teacher's grade. It stays the same when their copy changes.
    basis: str  # names the lab's result, and changes with all that it depends on. It may need none.
    given: Given
    is_blank: bool
    result: Result | None
    grade: Grade | None

    @property
    def is_due(self) -> bool:
        """The lab has still to judge it."""
        return bool(self.basis) and (not self.result or self.result["passed"] is None)

    @property
    def is_changed(self) -> bool:
        return bool(self.grade and self.grade["points"] is not None)

    @property
    def points(self) -> float | None:
        if self.grade and self.is_changed:
            return self.grade["points"]
        if not self.result or self.result["passed"] is None:
            return None
        return self.out_of if self.result["passed"] else 0

    @property
    def comment(self) -> str:
        return self.grade["comment"] if self.grade else ""

    @property
    def finding(self) -> str:
        if self.result:
            return printable(self.result["finding"])
        return NOT_JUDGED if self.is_due else ""

    @property
    def answer(self) -> str:
        if self.kind == "puzzle":
            return values_in_words(self.given["values"]) if self.given.get("values") else ""
        return self.given.get("text", "").encode(errors="replace").decode()


class Sheet(NamedTuple):
    key: str
    id: str  # for the gradebook
    own_id: str  # the one that the student worked with
    file: str
    notes: tuple[str, ...]
    cells: tuple[Cell, ...]

    @property
    def total(self) -> float:
        return round(sum(cell.points or 0 for cell in self.cells), 6)


class Stored(NamedTuple):
    """The texts that a sheet is made from."""

    key: str
    submission: str
    copy: str
    results: str
    id: str
    grades: tuple[tuple[str, str], ...]  # with their slots


class Pairing(NamedTuple):
    """A question of the teacher's copy, in a student's."""

    place: int | None  # among their answers
    theirs: Step
    slot: str
    basis: str


@lru_cache(maxsize=2048)
def sheet_of(teacher: str, stored: Stored) -> Sheet | None:
    """None if the stored hand-in is damaged."""
    submission = parsed(stored.submission, Submission)
    try:
        asked = questions_of(read_lesson(stored.copy))
    except LabError:
        return None
    if not submission or len(submission["answers"]) != len(asked):
        return None
    results, grades = parsed(stored.results, dict[str, Result]) or {}, dict(stored.grades)
    cells = tuple(
        _cell(teacher, number, pairing, submission, results, grades.get(pairing.slot, ""))
        for number, pairing in _pairings(teacher, stored.copy).items()
    )
    id = stored.id or submission["id"]
    notes = [*_version_notes(teacher, stored.copy), *_grade_notes(cells)]
    if submission["is_saved_lab"]:
        notes.append("This is a saved lab, not a hand-in. The answers in it are marked.")
    if id != submission["id"]:
        notes.append(f"The student worked with the ID {submission['id']}.")
    return Sheet(stored.key, id, submission["id"], submission["file"], tuple(notes), cells)


def _cell(
    teacher: str,
    number: int,
    pairing: Pairing,
    submission: Submission,
    results: dict[str, Result],
    grade: str,
) -> Cell:
    step = read_lesson(teacher)["step"][number]
    given = Given() if pairing.place is None else submission["answers"][pairing.place]
    is_empty = is_blank(given, step) or is_blank(given, pairing.theirs)
    basis = "" if is_empty or kind_of(step) == "essay" else pairing.basis
    result = results.get(basis)
    if pairing.place is None:
        result = Result(passed=None, mistake="", finding=NOT_ASKED)
    elif is_empty:
        result = Result(passed=False, mistake="", finding=BLANK.finding)
    kind, out_of, slot = kind_of(step), step["points"], pairing.slot
    return Cell(number, kind, out_of, slot, basis, given, is_empty, result, parsed(grade, Grade))


@lru_cache(maxsize=64)
def _pairings(teacher: str, copy: str) -> dict[int, Pairing]:
    ours, theirs, found = read_lesson(teacher), read_lesson(copy), {}
    pairs, places = counterparts(ours, theirs), questions_of(theirs)
    for number in questions_of(ours):
        step = ours["step"][number]
        if number in pairs:
            place = places.index(pairs[number])
            basis = digest([place, _what_decides(teacher, number)])
            found[number] = Pairing(place, theirs["step"][pairs[number]], str(place), basis)
        else:
            found[number] = Pairing(None, step, digest(step["text"].split()), "")
    return found


def _what_decides(teacher: str, number: int) -> object:
    *earlier, step = steps_up_to(teacher, number)
    if kind_of(step) == "code":
        return step["stub"], step["solution"]
    own = {key: value for key, value in step.items() if key not in WORDING}
    # The order of `vary` is kept, as it is the order of the commands.
    return [(other.get("setup"), [*other.get("vary", {}).items()]) for other in earlier], str(own)


@lru_cache(maxsize=64)
def _version_notes(teacher: str, copy: str) -> list[str]:
    places, pairings = questions_of(read_lesson(copy)), _pairings(teacher, copy)
    changed, missing = [], []
    for label, (number, pairing) in enumerate(pairings.items(), 1):
        if pairing.place is None:
            missing.append(str(label))
        elif not is_unchanged(teacher, number, copy, places[pairing.place]):
            changed.append(str(label))
    used = {pairing.place for pairing in pairings.values()}
    extra = [str(place + 1) for place in range(len(places)) if place not in used]
    lists = {
        "Questions that differ": changed,
        "Questions that it does not have": missing,
        "Its own questions that are not marked": extra,
    }
    details = [f"{title}: {listed(labels, 'and')}." for title, labels in lists.items() if labels]
    if not details:
        return []
    return [" ".join(["This is for an older or different version of the assignment.", *details])]


def _grade_notes(cells: tuple[Cell, ...]) -> list[str]:
    return [
        f"The mark for question {label} was given out of {exact(cell.grade['out_of'])}, "
        f"and the question is now out of {exact(cell.out_of)}."
        for label, cell in enumerate(cells, 1)
        if cell.grade and cell.is_changed and cell.grade["out_of"] != cell.out_of
    ]
