"""Students' programs for an isolated batch, each with the result that any pool must give it."""

from qlab.analysis.jobs import Batch
from qlab.lab import Lab
from qlab.wire.connection import CRASHED
from qlab.wire.messages import Job
from qlab.wire.results import TOO_LARGE, UNUSABLE
from support import STOCK

WORLD = Lab().state.blueprint.stored
SEND = "from qlab.wire.pulse import pulse\nsend = pulse.listener\n"
# It fails in a worker that has run it before, or that holds the lab.
NEEDS_A_NEW_WORKER = """
import sys
assert not hasattr(sys, "was_used")
sys.was_used = True
"""
STUDENTS = [
    [(NEEDS_A_NEW_WORKER, None), (NEEDS_A_NEW_WORKER, "AssertionError"), (SEND + "while True: send(printed='x')", "flooded")],
    [(NEEDS_A_NEW_WORKER + "import os; os._exit(1)", CRASHED), (SEND + "send(results={'4': '[' * 99999})", UNUSABLE),
     (NEEDS_A_NEW_WORKER, None), ("raise SystemExit", "SystemExit"), (SEND + "send(results={'7': 'x' * 3000000})", TOO_LARGE)],
]  # fmt: skip


def batch_of(students):
    """A group for each student, and a job that loads each of the student's programs."""
    jobs = [
        Job(kind="probe", group=group, seed=1, extra={"source": f"{code}\n{STOCK}", "world": WORLD})
        for group, programs in enumerate(students)
        for code, _ in programs
    ]
    return Batch([{} for _ in students], jobs, is_isolated=True)


def assert_results(batch, students):
    errors = [error for programs in students for _, error in programs]
    assert (batch.finished, len(batch.results)) == (True, len(errors))
    for number, error in enumerate(errors):
        result = batch.results[number]
        assert error in result.get("error", "") if error else result == {"value": None}, (
            number,
            result,
        )
        assert "not_run" not in result
