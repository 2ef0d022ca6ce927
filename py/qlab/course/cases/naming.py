"""Runs code that is known to be wrong, so that a verdict can name code that does the same."""

from collections.abc import Iterator
from contextlib import suppress

from qlab.course.cases import matching, plans
from qlab.course.cases.choosing import all_counts
from qlab.course.cases.observing import Runner
from qlab.course.cases.shapes import Counts, Known, Recorded
from qlab.course.cases.stage import Actor
from qlab.course.checking import exercises
from qlab.course.checking.exercises import EXERCISES, Subject, mistakes_of, read_exercise
from qlab.course.checking.student import base_of
from qlab.running.loading import AGENTS, Program, builtin_source
from qlab.running.mistakes import reporting_mistakes
from qlab.text.errors import CodeError

STUB = "It does the same as the stub."
NOT_PLAYED = "It learns from one next action and plays a different one."
CONSTANTS = (
    0,
    -1,
    0.1,
    0.5,
    0.8,
    0.9,
    0.95,
    0.99,
)  # that students write, where an exercise lists none
# An exercise's reference is given these by its own checker. It also holds V as a table Q.
REFERENCE = """
CONSTANT = {constant}
from qlab import Predictor
Solution.is_cut = False
Solution.total_so_far = 0.0
learn = Solution.learn

def learn_with_total(self, s, a, r, s2, done):
    self.total_so_far += r
    learn(self, s, a, r, s2, done)
    self.total_so_far *= not done

Solution.learn = learn_with_total
"""
# Where a reference leaves a choice to the student, this takes the first way, or the last.
WAY = """
Solution.__init__ = lambda self: setattr(self.rng, "choice", lambda ways: ways[{way}])
"""
FORGETFUL = """
class Forgetful(Solution):
    def learn(self, *step):
        learn(self, *step)
        self.next_action = None
"""
PREDICTOR = """
class WithV(Predictor):
    is_cut, total_so_far = False, 0.0

    def learn(self, s, a, r, s2, done):
        self.Q = [[value] for value in self.V]
        learn_with_total(self, s, 0, r, s2, done)
        self.V = [value for [value] in self.Q]
"""


def add_names(recorded: Recorded, stub: str) -> None:
    cases = recorded["cases"]
    recorded["telling"] = [
        place
        for place, number in enumerate(cases["numbers"])
        if _is_telling(recorded, place, number)
    ]
    known: list[Known] = []
    for says, source in _wrong_updates(recorded, stub):
        sums = _sums(recorded, source)
        if sums and not _are_right(recorded, sums) and all(sums != k["sums"] for k in known):
            known.append({"says": says, "sums": sums})
    recorded["known"] = [*known, *_wrong_moves(recorded, stub)]


def _is_telling(recorded: Recorded, place: int, number: int) -> bool:
    """The case has one right result."""
    cases = recorded["cases"]
    if cases["base"] == "Planner":
        return True
    return plans.play_of(cases, number).steps[-1].then == "ending" and (
        "share" not in recorded["expected"][place]
        and not plans.play_of(cases, number).first_compared
    )


def _wrong_updates(recorded: Recorded, stub: str) -> Iterator[tuple[str, str]]:
    yield STUB, stub
    for name in EXERCISES:
        exercise = read_exercise(name)
        if exercise["judges"] != "moves" and _are_right(recorded, _sums(recorded, _runnable(name))):
            for says, source in _variants(name, exercise["judges"]):
                yield from ((says, source + WAY.format(way=way)) for way in (0, -1))
            yield NOT_PLAYED, _runnable(name) + FORGETFUL
    for name in AGENTS:
        if name != "dqn":  # it would fetch NumPy, and no other code does the same
            yield f"It learns as the built-in agent {name} does.", builtin_source(name)


def _wrong_moves(recorded: Recorded, stub: str) -> Iterator[Known]:
    if not recorded["counts"]:
        return
    wrong = [(STUB, stub)]
    if _choose_alike(recorded, _counts(recorded, _runnable("epsilon-greedy"))):
        wrong += _variants("epsilon-greedy", "moves")
    for says, source in wrong:
        counts = _counts(recorded, source)
        if counts and not _choose_alike(recorded, counts):
            yield {"says": says, "counts": counts}


def _variants(name: str, subject: Subject) -> Iterator[tuple[str, str]]:
    for mistake in mistakes_of(read_exercise(name), subject):
        for constant in mistake.get(
            "constants", CONSTANTS if "CONSTANT" in mistake["new"] else [0]
        ):
            yield exercises.in_words(mistake, constant), _runnable(name, mistake, constant)


def _runnable(name: str, mistake: exercises.Mistake | None = None, constant: float = 0) -> str:
    """An exercise's reference, or a variant of it, as a student's file."""
    exercise = read_exercise(name)
    source = exercises.edited(exercise["solution"], mistake) if mistake else exercise["solution"]
    source += REFERENCE.format(constant=constant)
    return source + PREDICTOR if exercise.get("base") == "Predictor" else source


def _sums(recorded: Recorded, source: str) -> list[float]:
    """Empty if the code fails, or is of another kind."""
    cases = recorded["cases"]
    with suppress(CodeError), reporting_mistakes():
        if base_of(Program(source)) == cases["base"]:
            runner = Runner(source, cases)
            numbers = [cases["numbers"][place] for place in recorded["telling"]]
            sums = [matching.checksum(runner.changes(n, plans.luck_of(cases, n))) for n in numbers]
            return sums if all(abs(total) < 1e300 for total in sums) else []
    return []


def _are_right(recorded: Recorded, sums: list[float]) -> bool:
    cases = recorded["cases"]
    for place, total in zip(recorded["telling"], sums, strict=False):
        right = recorded["expected"][place]["changes"]
        within = matching.tolerance(cases, cases["numbers"][place], right)
        if abs(total - matching.checksum(right)) > within:
            return False
    return bool(sums)


def _counts(recorded: Recorded, source: str) -> list[Counts]:
    cases = recorded["cases"]
    with suppress(CodeError), reporting_mistakes():
        if base_of(Program(source)) == cases["base"]:
            return all_counts(Actor(source), cases | {"length": 0})
    return []


def _choose_alike(recorded: Recorded, counts: list[Counts]) -> bool:
    return (
        bool(counts) and matching.largest_surprise(counts, recorded["counts"]) <= matching.SURPRISE
    )
