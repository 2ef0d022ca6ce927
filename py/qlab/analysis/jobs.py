"""Work that the lab hands to its host, to run in workers or processes that can be killed."""

from dataclasses import dataclass, field
from importlib import import_module
from typing import Any

from qlab.running.blueprints import Blueprint, from_stored
from qlab.running.mistakes import reporting_mistakes
from qlab.text.errors import CodeError, LabError
from qlab.wire.messages import Job, JobResult

# Each kind of job is a function of that name. None is imported at start-up.
MODULES = {
    "trial": "qlab.analysis.compare.trial",
    "traits": "qlab.analysis.compare.traits",
    "probe": "qlab.running.probe",
    "check": "qlab.course.checking.check",
    "record": "qlab.course.cases.recording",
    "observe": "qlab.course.cases.observing",
}


@dataclass
class Batch:
    """The host fills in `results`, by job number. Once a job fails, it skips that job's group."""

    groups: list[dict[str, Any]]  # what the jobs of each group have in common
    jobs: list[Job]
    results: dict[int, JobResult] = field(default_factory=dict)
    finished: bool = False
    is_built_in: bool = False  # none of the jobs runs a user's agent
    # Each group gets a new worker, which runs nothing else. A job that fails skips no other.
    is_isolated: bool = False


def run_job(job: Job, group: dict[str, Any]) -> JobResult:
    """A pure function: the same job gives the same result in any worker."""
    try:
        with reporting_mistakes():
            return {"value": value_of(job, group)}
    except LabError as error:
        return {"error": str(error), "fatal": isinstance(error, CodeError) and error.fatal}


def value_of(job: Job, group: dict[str, Any]) -> Any:
    work = getattr(import_module(MODULES[job["kind"]]), job["kind"])
    return work(seed=job["seed"], **group, **job.get("extra", {}))


def blueprint_in(stored: dict[str, Any]) -> Blueprint:
    """A world that only the library can make has no text, so the object itself is passed."""
    return stored.get("itself") or from_stored(stored)
