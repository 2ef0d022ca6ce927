"""The Python side of a worker: holds the lab, or runs jobs for another worker's lab.

The glue passes each message to `receive`, then calls `work` whenever that last asked to be called.
"""

import gc
import json
import sys
from collections import deque
from collections.abc import Callable, Generator
from contextlib import redirect_stderr, redirect_stdout, suppress
from functools import partial
from importlib import import_module, invalidate_caches
from time import monotonic
from typing import Any, TypeVar

from qlab.analysis.jobs import Batch, run_job
from qlab.lab import Host, Lab, Reply, perform, tick
from qlab.lab.lessons.facts import facts_of
from qlab.lab.saving.timeline import Mirror, Timeline
from qlab.lab.views.frames import Framer
from qlab.running.printing import Printer
from qlab.text.errors import CodeError, LabError, LabFaultError, LibrariesNeeded
from qlab.wire.messages import Answer, Job, JobResult, Jobs, Progress, Request, Start, ToWorker
from qlab.wire.pulse import pulse

T = TypeVar("T")
Task = Generator[float | None, None, T]  # yields seconds to sleep, or None to wait for a message
TURN = 0.01  # seconds of work before messages are read
FRAME = 1 / 60
HELD = 0.3  # seconds for which results can wait, and between frames while jobs are out


class LateLibraries:
    """An import hook for the modules that the page sends only when they are needed."""

    def __init__(self, standard: str) -> None:
        self.missing = dict.fromkeys(standard.split(), "stdlib")  # module → the bundle that has it
        if standard:
            self.missing["numpy"] = "numpy"

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name in self.missing:
            raise LibrariesNeeded(self.missing[name])


class Worker:
    def __init__(self, post: Callable[[bytes], object], late_modules: str = "") -> None:
        self._post = post
        self._late = LateLibraries(late_modules)
        sys.meta_path.append(self._late)
        self._inbox: deque[ToWorker] = deque()
        self._printer = Printer(lambda line: self.send(printed=line))
        self._framer, self._mirror = Framer(), Mirror()
        self._lab: Lab | None = None
        self._batch: Batch | None = None
        self._groups: dict[str, str] = {}  # of another lab's jobs, by number
        self._stop, self._fault = False, ""
        self._next_frame = 0.0
        self._loop = self._serve()
        pulse.listener = self.send
        gc.freeze()  # the objects that start-up made are never freed
        gc.enable()

    def receive(self, text: str) -> None:
        message: ToWorker = json.loads(text)
        if "point" in message:
            self._framer.pointed = message["point"]
        if "stop" in message:
            self._stop = True
            self.send(stopping=True)
        elif "results" in message:
            if self._batch:
                results = {int(n): json.loads(result) for n, result in message["results"].items()}
                self._batch.results |= results
                self._batch.finished = message["finished"]
        else:
            self._stop &= "request" not in message
            self._inbox.append(message)

    def arrived(self, bundle: str) -> None:
        self._late.missing = {k: v for k, v in self._late.missing.items() if v != bundle}
        invalidate_caches()

    def work(self) -> float | None:
        """Works for a moment, and returns the seconds until there is more to do, if ever."""
        printer: Any = self._printer
        with redirect_stdout(printer), redirect_stderr(printer):
            began = monotonic()
            try:
                while (delay := next(self._loop, None)) == 0 and monotonic() - began < TURN:
                    pass
            except Exception as error:  # an agent's own errors have all been caught further in
                self.send(fault=str(LabFaultError(error)))
                return None
        return delay

    def send(self, **message: Any) -> None:
        """The keys are those of messages.FromWorker."""
        self._post(json.dumps(message).encode())

    def _serve(self) -> Task[None]:
        while True:
            if self._inbox:
                yield from self._with_libraries(partial(self._handle, self._inbox.popleft()))
            elif self._lab and self._lab.playback:
                yield from self._with_libraries(partial(self._play, self._lab))
            else:
                yield None

    def _with_libraries(self, task: Callable[[], Task[T]]) -> Task[T]:
        """Work that meets a missing library has changed nothing, so it can wait and start again."""
        while True:
            try:
                return (yield from task())
            except LibrariesNeeded as needed:
                bundle = str(needed)
            for wanted in dict.fromkeys(("stdlib", bundle)):  # NumPy needs the standard library
                if wanted in self._late.missing.values():
                    self.send(waiting=wanted)
                while wanted in self._late.missing.values():
                    yield None
            if bundle == "numpy":
                import_module(bundle)  # here, so that it is not mistaken for stuck code
            self.send(waiting="")

    def _handle(self, message: ToWorker) -> Task[None]:
        if "start" in message:
            yield from self._start(message["start"])
        elif "jobs" in message:
            self._groups |= message["groups"]
            yield from self._run_jobs(message["jobs"])
        elif "warm" in message:
            import_module("qlab.lab.views.report")
            if self._lab:
                self._framer.learn_parameters(self._lab)
                yield from self._publish(self._lab)
        elif self._lab and "request" in message:
            yield from self._perform(self._lab, message["request"])
        elif self._lab and not self._lab.playback:
            self.send(frame=self._framer.changes(self._lab, only_cell=True))

    def _run_jobs(self, jobs: list[Job]) -> Task[None]:
        """Their results go together, unless one fails or they have waited for a while."""
        results, sent = [], monotonic()
        for job in jobs:
            result = yield from self._with_libraries(partial(self._run_job, job))
            results.append(json.dumps(result))
            failure = "fatal" if result.get("fatal") else "error" if "error" in result else ""
            if failure or job is jobs[-1] or monotonic() - sent > HELD:
                self.send(results=results, failure=failure)
                results, sent = [], monotonic()

    def _run_job(self, job: Job) -> Task[JobResult]:
        result = run_job(job, json.loads(self._groups[str(job["group"])]))
        yield 0
        return result

    def _start(self, start: Start) -> Task[None]:
        host = Host(address=start["address"])
        try:
            timeline = self._mirror.read(start["checkpoint"]) if start["checkpoint"] else None
            if timeline and start["without"] == "bench":
                timeline = Timeline((), timeline.shelf)
            self._lab = Lab(host, timeline, with_code=not start["without"])
        except (LabError, LookupError, ValueError) as error:
            self.send(unusable=str(error))
        else:
            for other in start["others"]:
                self._lab.gather(tuple(other["texts"]), other["drafts"])
            self._printer.finish()
            yield from self._with_libraries(partial(self._publish, self._lab, started=True))
            yield 0.05
            if not self._inbox and self._lab.state.program.is_builtin:
                with suppress(LibrariesNeeded):  # a dry run, or the first /step would lag
                    facts_of(self._lab)("next_new")

    def _perform(self, lab: Lab, request: Request) -> Task[None]:
        slices, began = perform(lab, request), monotonic()
        self._next_frame, self._batch = began + 0.1, None  # a short command needs only one frame
        while True:
            try:
                news = next(slices)
            except StopIteration as end:
                reply: Reply = end.value
                break
            if checkpoint := self._mirror.news(lab.timeline):
                self.send(checkpoint=checkpoint)
            if isinstance(news, Batch) and news is not self._batch:
                self._batch = news
                groups = [*map(json.dumps, news.groups)]
                self.send(jobs=Jobs(groups=groups, jobs=news.jobs, is_built_in=news.is_built_in))
            elif not isinstance(news, Batch):
                self._show_progress(lab, news)
            pulse()
            # It sleeps while jobs are out, and wakes in time to give the page a sign of life.
            yield 0.5 if isinstance(news, Batch) and not self._stop else 0
            lab.stopping = self._stop
        self._batch = None
        self._printer.finish()
        yield from self._with_libraries(partial(self._publish, lab, answer=_answer(reply)))

    def _play(self, lab: Lab) -> Task[None]:
        steps = lab.state.run.steps
        if reply := tick(lab):
            self._printer.finish()
            yield from self._publish(lab, notice=_answer(reply))
            return
        if monotonic() >= self._next_frame and steps != lab.state.run.steps:
            began = monotonic()
            yield from self._publish(lab)
            self._next_frame = began + max(FRAME * 0.9, 1.5 * (monotonic() - began))
        pulse()
        if lab.playback:
            yield lab.playback.delay(lab.speed)

    def _show_progress(self, lab: Lab, progress: Progress) -> None:
        """A few frames a second, and never more than a tenth of the time."""
        if (began := monotonic()) >= self._next_frame:
            self.send(progress=progress, **self._frame(lab))
            least = HELD if self._batch else 0.1
            self._next_frame = monotonic() + max(least, 10 * (monotonic() - began))

    def _publish(self, lab: Lab, **message: Any) -> Task[None]:
        message |= self._frame(lab)
        if checkpoint := self._mirror.news(lab.timeline):
            message["checkpoint"] = checkpoint
        self.send(**message)
        yield 0

    def _frame(self, lab: Lab) -> dict[str, Any]:
        try:
            return {"frame": self._framer.changes(lab)}
        except LabFaultError as fault:
            if (text := str(fault)) != self._fault:
                self._fault = text
                self.send(notice=_answer(Reply(text, ok=False)))
            return {}
        except CodeError:
            return {}  # the table has a bad value, which the run's next checkpoint reports


def _answer(reply: Reply) -> Answer:
    return Answer(
        ok=reply.ok,
        text=reply.text,
        more_title=reply.more_title,
        more=reply.more,
        effects=reply.effects,
        line=reply.line,
        in_world=reply.in_world,
        fatal=reply.fatal,
    )
