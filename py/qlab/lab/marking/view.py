"""A class, as the page is sent it."""

from functools import lru_cache

from qlab.course.assignments import kind_of, questions_of
from qlab.course.lessons import read_lesson
from qlab.course.markup import as_text
from qlab.lab.lessons.references import text_for_the_class
from qlab.lab.marking.gradebook import Gradebook, gradebook_of
from qlab.lab.marking.patterns import commonest_mistakes, identical_code
from qlab.lab.marking.sheets import Sheet
from qlab.lab.shelf import Shelf
from qlab.wire.marks import Column, Mark, Marks, Row, Work


def parts_of(shelf: Shelf) -> tuple[Marks, list[list[Work]]]:
    return _parts(gradebook_of(shelf))


@lru_cache(maxsize=1)
def _parts(book: Gradebook) -> tuple[Marks, list[list[Work]]]:
    return _marks(book), [*map(_work, book.sheets)]


def _marks(book: Gradebook) -> Marks:
    return Marks(
        title=book.lesson["title"],
        columns=[_column(book.teacher, number) for number in questions_of(book.lesson)],
        rows=[*map(_row, book.sheets)],
        unmarked=book.unmarked,
        mistakes=commonest_mistakes(book.sheets),
        identical=identical_code(book.sheets),
    )


@lru_cache(maxsize=64)
def _column(teacher: str, number: int) -> Column:
    step, text = read_lesson(teacher)["step"][number], text_for_the_class(teacher, number)
    return Column(kind=kind_of(step), points=step["points"], text=as_text(text), paragraphs=text)


def _row(sheet: Sheet) -> Row:
    marks = [Mark(points=c.points, is_changed=c.is_changed, comment=c.comment) for c in sheet.cells]
    notes = list(sheet.notes)
    return Row(
        key=sheet.key, id=sheet.id, file=sheet.file, notes=notes, marks=marks, total=sheet.total
    )


def _work(sheet: Sheet) -> list[Work]:
    return [Work(given=cell.answer, finding=cell.finding) for cell in sheet.cells]
