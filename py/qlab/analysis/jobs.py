"""Work that the lab hands to its host, to run in workers or processes that can be killed."""

from dataclasses import dataclass, field
from typing import Any

from qlab.agents.mistakes import reporting_mistakes
from qlab.analysis.checking.check import check
from qlab.analysis.traits import traits
from qlab.analysis.trial import trial
from qlab.errors import CodeError, LabError
from qlab.messages import Job, JobResult

KINDS: dict[str, Any] = {"trial": trial, "check": check, "traits": traits}


@dataclass
class Batch:
    """The host fills in `results`, by job number. Once a job fails, it skips that job's group."""

    groups: list[dict[str, Any]]  # what the jobs of each group have in common
    jobs: list[Job]
    results: dict[int, JobResult] = field(default_factory=dict)
    finished: bool = False


def run_job(job: Job, group: dict[str, Any]) -> JobResult:
    """A pure function: the same job gives the same result in any worker."""
    try:
        with reporting_mistakes():
            return {"value": KINDS[job["kind"]](seed=job["seed"], **group)}
    except LabError as error:
        return {"error": str(error), "fatal": isinstance(error, CodeError) and error.fatal}
