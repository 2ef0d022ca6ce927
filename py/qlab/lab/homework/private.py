"""What a teacher must not pass on by accident: their copies, their solutions and the marks."""

from dataclasses import replace

from qlab.course.assignments import is_teachers_copy
from qlab.lab.core import Lab
from qlab.lab.progress import Course
from qlab.lab.shelf import File, Shelf


def private_files(shelf: Shelf) -> list[File]:
    """The teacher's copies, the files that answer them, and any file that holds a solution."""
    copies = [f for f in shelf if f.kind == "lesson" and is_teachers_copy(shelf.lesson(f.name))]
    steps = [step for copy in copies for step in shelf.lesson(copy.name)["step"]]
    solutions = [str(step["solution"]).split() for step in steps if "stub" in step]
    progress = [found for c in copies if (found := shelf.course.progress.get(c.name))]
    answers = [shelf.file_holding(a) for p in progress for a in p.get("answers", {}).values()]
    return [
        file
        for file in shelf
        if file in (*copies, *answers)
        or (not file.is_untouched and any(t.split() in solutions for t in (file.text, file.shown)))
    ]


def is_bench_private(lab: Lab) -> bool:
    """It may show a puzzle's solution, or run a question's."""
    private = {(file.kind, file.name) for file in private_files(lab.shelf)}
    running = [code[:2] for code in lab.state.code.values() if code.is_edited]
    return lab.shelf.has_teachers_copy_open or not private.isdisjoint(running)


def public_part(shelf: Shelf) -> Shelf:
    private, course = private_files(shelf), shelf.course
    copies = {file.name for file in private if file.kind == "lesson"}
    progress = {name: found for name, found in course.progress.items() if name not in copies}
    return Shelf(
        {key: file for key, file in shelf.files.items() if file not in private},
        Course("", 0, progress) if course.lesson in copies else replace(course, progress=progress),
    )
