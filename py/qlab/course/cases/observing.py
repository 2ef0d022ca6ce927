"""The job that runs a student's code on the cases. It never holds what is expected."""

from typing import Any

from qlab.course.cases import plans
from qlab.course.cases.choosing import all_counts
from qlab.course.cases.learning import Learner
from qlab.course.cases.shapes import Cases, Changes, Observed
from qlab.course.cases.stage import Actor
from qlab.course.checking.models import table_of_model
from qlab.course.checking.student import KINDS, Settings, Student, base_of
from qlab.running.loading import Program
from qlab.running.mistakes import reporting_mistakes
from qlab.running.review import review_class
from qlab.running.sweeping import Sweeping
from qlab.running.user_file import OtherRoleError
from qlab.text.errors import CodeError
from qlab.world.policy import Policy


def observe(seed: int, source: str, cases: Any) -> Any:
    """The cases carry their own seed."""
    try:
        with reporting_mistakes():
            return observed(source, cases)
    except OtherRoleError:
        wanted = "a World" if cases["base"] == "World" else KINDS[cases["base"]]
        return Observed(error=f"The question is for {wanted}. The file has no such class.")
    except CodeError as error:
        if error.fatal:
            raise
        cause = error.__cause__
        return Observed(error=str(error), raised=type(cause).__name__ if cause else "")


def observed(source: str, cases: Cases) -> Observed:
    if cases["base"] == "World":
        from qlab.course.cases.walking import observed_world

        return observed_world(source, cases)
    program = Program(source)
    if (base := base_of(program)) != cases["base"]:
        raise CodeError(
            f"The question is for {KINDS[cases['base']]}. This file's class is {KINDS[base]}."
        )
    review_class(program)
    runner = Runner(source, cases)
    changes = [
        [runner.changes(number, plans.luck_of(cases, number, run)) for run in range(runs)]
        for number, runs in zip(cases["numbers"], cases["runs"], strict=True)
    ]
    seen = Observed(parameters=[*program.parameters], changes=changes, counts=[])
    if cases.get("moves"):
        seen["counts"] = all_counts(runner.learner.actor, cases)
        seen["resists"] = runner.learner.is_forced and not cases.get("forced")
    return seen


class Runner:
    """Runs one file on the cases of learning, or of planning."""

    def __init__(self, source: str, cases: Cases) -> None:
        self.source, self.cases = source, cases
        self._plays: dict[int, plans.Play] = {}
        if cases["base"] != "Planner":
            actor = Actor(source, cases.get("own_settings", False))
            self.learner = Learner(actor, cases.get("forced", False))

    def changes(self, number: int, luck: int) -> Changes:
        if self.cases["base"] == "Planner":
            return self.swept(plans.sweep_of(self.cases, number), luck)
        if number not in self._plays:
            self._plays[number] = plans.play_of(self.cases, number)
        return self.learner.changes(self._plays[number], luck)

    def swept(self, sweep: plans.Sweep, luck: int) -> Changes:
        """V is never written to, so a planner may keep its numbers in any way that it likes."""
        world, settings = table_of_model(sweep.model), Settings(0.7, sweep.gamma, 0.2)
        run = Student(self.source, sweep.values).fresh(world, settings, luck, sweep.start)
        assert isinstance(run, Sweeping)
        run.agent._policy = Policy(sweep.policy)
        for _ in range(sweep.sweeps):
            run.sweep()
        return {str(s): value for s, value in enumerate(run.state_values()) if value}
