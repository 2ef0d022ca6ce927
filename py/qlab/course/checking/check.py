"""The job behind /check."""

from qlab.course.checking import moves, updates
from qlab.course.checking.exercises import mistakes_of, read_exercise
from qlab.course.checking.student import Student
from qlab.running.blueprints import MapWorld
from qlab.running.starting import start_run


def check(
    seed: int, source: str, exercise: str, parameters: dict[str, float] | None = None
) -> list[str]:
    """What is wrong with the code; nothing if it passes."""
    student = Student(source, parameters or {})
    start_run(source, MapWorld(moves.MAP), student.parameters | {"seed": seed}, review=True).table()
    own = read_exercise(exercise)
    if own["judges"] == "moves":
        student = student._replace(learns=False)
    elif (found := updates.findings(student, own)) or "moves" not in own:
        return found
    choosing = read_exercise(own.get("moves", exercise))
    mistakes = mistakes_of(choosing, "moves") + (
        [] if own is choosing else mistakes_of(own, "moves")
    )
    return moves.findings(
        student, choosing["solution"], mistakes, own.get("any_exploration", False)
    )
