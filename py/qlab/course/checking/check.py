"""The job behind /check."""

from qlab.course.checking import moves, updates
from qlab.course.checking.exercises import mistakes_of, read_exercise
from qlab.course.checking.student import Student
from qlab.running.loading import Program
from qlab.running.mistakes import table_of
from qlab.running.review import review_class, review_instance

ANY_SETTINGS = {"alpha": 0.5, "gamma": 0.9, "epsilon": 0.1, "q0": 0}


def check(
    seed: int, source: str, exercise: str, parameters: dict[str, float] | None = None
) -> list[str]:
    """What is wrong with the code; nothing if it passes. No exercise tests only that it loads."""
    student, program = Student(source, parameters or {}), Program(source, seed)
    review_class(program)
    agent = program.create(2, 3, student.parameters | ANY_SETTINGS | {"seed": seed})
    review_instance(agent)
    table_of(agent, 6)
    if not exercise:
        return []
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
