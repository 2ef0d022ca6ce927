"""A worker that runs jobs for the lab. It imports nothing of the lab, so that it starts quickly."""

import json
from collections.abc import Callable
from functools import partial
from importlib import import_module
from time import monotonic

from qlab.analysis.jobs import MODULES, run_job
from qlab.wire.messages import Bundle, Job, JobResult
from qlab.wire.results import MAX_RESULT, TOO_LARGE
from qlab.worker.base import BaseWorker, Task

HELD = 0.3  # seconds for which results can wait


class Worker(BaseWorker[Bundle]):
    def __init__(self, post: Callable[[bytes], object], late_modules: str = "") -> None:
        super().__init__(post, late_modules)
        self._groups: dict[str, str] = {}

    def _serve(self) -> Task[None]:
        while True:
            if self._inbox:
                yield from self._run_all(self._inbox.popleft())
            else:
                yield None

    def _show_printed(self, line: str) -> None:
        """What a job prints is not shown."""

    def _run_all(self, bundle: Bundle) -> Task[None]:
        """The results go together, unless one fails or they have waited for a while."""
        self._groups |= bundle["groups"]
        results, sent = {}, monotonic()
        for count, (number, job) in enumerate(bundle["jobs"].items(), 1):
            if bundle["is_isolated"]:
                yield from self._with_libraries(partial(self._prepare, job))
                self.send(began=True)
            result = yield from self._with_libraries(partial(self._run, job))
            results[number] = json.dumps(result)
            if bundle["is_isolated"] and len(results[number]) > MAX_RESULT:
                results[number] = json.dumps(JobResult(error=TOO_LARGE))
            failure = "fatal" if result.get("fatal") else "error" if "error" in result else ""
            if failure or count == len(bundle["jobs"]) or monotonic() - sent > HELD:
                self.send(results=results, failure=failure)
                results, sent = {}, monotonic()

    def _prepare(self, job: Job) -> Task[None]:
        import_module(MODULES[job["kind"]])
        yield 0

    def _run(self, job: Job) -> Task[JobResult]:
        result = run_job(job, json.loads(self._groups[str(job["group"])]))
        yield 0
        return result
