"""/grade: the teacher's own marks, comments and corrections."""

import re
import unicodedata

from qlab.course.ids import id_key, read_id
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply
from qlab.lab.marking import replies
from qlab.lab.marking.gradebook import Gradebook, gradebook_of, store_of
from qlab.lab.marking.sheets import Sheet
from qlab.lab.marking.store import Grade
from qlab.text.errors import LabError, clipped
from qlab.text.numbers import Range, exact

MAX_COMMENT = 5000
MAX_WORDS = 8  # of an ID that is typed without quotes
NO_HAND_INS = "There are no hand-ins yet. /mark takes them in."


def grade(lab: Lab, text: str) -> Reply:
    book = gradebook_of(lab.shelf)
    if not (named := named_in(book, text)):
        raise nobody_in(book, text)
    sheet, rest = named
    word, rest = _first_word(rest)
    if word.lower() in ("remove", "restore") and not rest:
        return _take_out(lab, sheet, word.lower() == "remove")
    if sheet in book.removed:
        raise LabError(f"You removed {sheet.file}. /grade {sheet.key} restore puts it back.")
    if word.lower() == "id":
        return _correct_id(lab, sheet, rest)
    if not word:
        return replies.answers(book, sheet, range(len(sheet.cells)))
    numbers = Range(1, len(sheet.cells), whole=True)
    place = int(numbers.read(word.lower().removeprefix("q"), "The question")) - 1
    return _give(lab, sheet, place, rest) if rest else replies.answers(book, sheet, [place])


def named_in(book: Gradebook, text: str) -> tuple[Sheet, str] | None:
    """The hand-in whose key or ID starts the text, and the rest of the text."""
    quoted = re.match(r'"([^"]+)"(?!\S)', text)
    ends = [word.end() for word in re.finditer(r"\S+", text[:400])][:MAX_WORDS]
    readings = [(quoted[1], quoted.end())] if quoted else []
    for who, end in [*readings, *((text[:end], end) for end in ends)]:
        wanted = id_key(unicodedata.normalize("NFKC", who))
        found = [sheet for sheet in (*book.sheets, *book.removed) if sheet.key == wanted]
        found = found or [sheet for sheet in book.sheets if id_key(sheet.id) == wanted]
        found = found or [sheet for sheet in book.removed if id_key(sheet.id) == wanted]
        if len(found) > 1:
            lines = [f"  {sheet.key} for {sheet.file}" for sheet in found]
            head = f"More than one file has the ID {found[0].id}. Write its key in place of the ID:"
            raise LabError("\n".join([head, *lines]))
        if found:
            return found[0], text[end:].strip()
    return None


def nobody_in(book: Gradebook, text: str) -> LabError:
    if not book.sheets:
        return LabError(NO_HAND_INS)
    return LabError(f'No hand-in has the ID that starts "{clipped(text)}". /mark lists the class.')


def _give(lab: Lab, sheet: Sheet, place: int, text: str) -> Reply:
    cell = sheet.cells[place]
    word, typed = _first_word(text)
    points = None
    if word.lower() != "auto":
        points = Range(0, cell.out_of).read(word, f"The mark for question {place + 1}")
    comment = _unquoted(typed) if typed else cell.comment
    if len(comment) > MAX_COMMENT:
        raise LabError(f"A comment can have up to {MAX_COMMENT:,} characters.")
    comment = comment.strip().encode(errors="replace").decode()
    given = Grade(points=points, out_of=cell.out_of, comment=comment)
    store_of(lab.shelf).put("grade", f"{sheet.key}/{cell.slot}", given)
    sheet = _as_it_is_now(lab, sheet)
    now, total = sheet.cells[place].points, exact(sheet.total)
    if now is None:
        line = f"Question {place + 1} of {sheet.id} is not marked. The total is {total}."
    else:
        line = (
            f"{sheet.id} has {exact(now)} of {exact(cell.out_of)} for question {place + 1}. "
            f"The total is {total}."
        )
    return Reply(line, replies.student_data(sheet))


def _take_out(lab: Lab, sheet: Sheet, is_removed: bool) -> Reply:
    """It is only set aside, so that a later zip with the same file does not bring it back."""
    store_of(lab.shelf).put("removed", sheet.key, "yes" if is_removed else "no")
    if is_removed:
        return Reply(f"Removed {sheet.file}. /grade {sheet.key} restore puts it back.")
    return Reply(f"{sheet.file} is in the class.", replies.student_data(sheet))


def _correct_id(lab: Lab, sheet: Sheet, typed: str) -> Reply:
    id = read_id(_unquoted(typed))
    store_of(lab.shelf).put("id", sheet.key, id)
    return Reply(
        f"{sheet.file} now has the ID {id}. Its variations are still those of {sheet.own_id}.",
        replies.student_data(_as_it_is_now(lab, sheet)),
    )


def _as_it_is_now(lab: Lab, sheet: Sheet) -> Sheet:
    return next(found for found in gradebook_of(lab.shelf).sheets if found.key == sheet.key)


def _unquoted(text: str) -> str:
    """Nothing between the quotes is special, so a comment can hold quotes and backslashes."""
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] == '"' else text


def _first_word(text: str) -> tuple[str, str]:
    first, rest, *_ = [*text.split(maxsplit=1), "", ""]
    return first, rest
