"""/why. It imports the solver only when it runs, because NumPy must not delay start-up."""

from collections.abc import Iterator
from contextlib import contextmanager

from qlab.lab.commands.exact import GROUP
from qlab.lab.commands.settings import settings_used
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, command
from qlab.lab.lessons import tutor
from qlab.running.episode import Run
from qlab.running.state_runs import Predicting
from qlab.running.sweeping import Sweeping


@command(
    "why",
    GROUP,
    help="Runs tests to find out why the agent is not optimal yet, or why the values of a "
    "predictor or a planner are not the exact ones.",
)
def why(lab: Lab) -> Reply:
    tutor.refuse_to_reveal(lab)
    found = _reasons(lab)
    data = {"optimal": "optimal" in found, "reasons": list(found)}
    if lab.state.run.kind != "agent":
        data["accurate"] = "accurate" in found
    return Reply("\n".join(found.values()), data)


def _reasons(lab: Lab) -> dict[str, str]:
    from qlab.analysis.why.diagnosis import diagnose
    from qlab.analysis.why.on_policy import is_on_policy
    from qlab.analysis.why.planning import diagnose_planner
    from qlab.analysis.why.prediction import diagnose_predictor
    from qlab.analysis.why.symptoms import symptoms

    run, in_code = lab.state.run, {}
    if isinstance(run, Sweeping):
        return diagnose_planner(run)
    if run.steps and not run.program.is_builtin:
        with lab.rehearsal() as copy:
            copy.restart()
            in_code = symptoms(run, copy.run)

    @contextmanager
    def spare() -> Iterator[Run]:
        with lab.rehearsal() as copy:
            yield copy.run

    if isinstance(run, Predicting):
        return diagnose_predictor(run, "alpha" in settings_used(lab), in_code, spare)

    def tested_on_policy() -> bool:
        with spare() as copy:
            return is_on_policy(copy.program, copy.settings)

    return diagnose(run, run.table(), settings_used(lab), in_code, tested_on_policy)
