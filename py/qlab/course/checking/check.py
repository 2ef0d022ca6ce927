"""The job behind /check."""

from qlab.course.checking import moves, sweeps, updates
from qlab.course.checking.exercises import Exercise, mistakes_of, read_exercise
from qlab.course.checking.student import ANY_WORLD, KINDS, Student, base_of
from qlab.running.blueprints import MapWorld
from qlab.running.loading import Program
from qlab.running.starting import start_run

NEEDS_N = (
    'The check tries several values of n, so the class needs n = Parameter(4, 1, 1000, "…"), '
    "as the exercise's own file has."
)


def check(
    seed: int, source: str, exercise: str, parameters: dict[str, float] | None = None
) -> list[str]:
    """What is wrong with the code. The list is empty if it passes."""
    student, own = Student(source, parameters or {}), read_exercise(exercise)
    if found := _unsuited(Program(source, seed), own, exercise):
        return found
    chosen = student.parameters | {"seed": seed}
    start_run(source, MapWorld(moves.MAP), chosen, review=True, following=ANY_WORLD).entries()
    if own["judges"] == "sweeps":
        return sweeps.findings(student, own)
    if own["judges"] == "moves":
        student = student._replace(learns=False)
    elif (found := updates.findings(student, own)) or "moves" not in own:
        return found
    if "n" in own:
        student = student.with_n(own["n"][0])
    choosing = read_exercise(own.get("moves", exercise))
    mistakes = mistakes_of(choosing, "moves") + (
        [] if own is choosing else mistakes_of(own, "moves")
    )
    return moves.findings(
        student, choosing["solution"], mistakes, own.get("any_exploration", False)
    )


def _unsuited(program: Program, exercise: Exercise, name: str) -> list[str]:
    has = base_of(program)
    if has != (needs := exercise.get("base", "Agent")):
        return [
            f"The exercise {name} is for {KINDS[needs]}. This file's class is {KINDS[has]}. "
            f"/agent my-{name} opens a file to start from."
        ]
    return [NEEDS_N] if len(exercise.get("n", [])) > 1 and "n" not in program.parameters else []
