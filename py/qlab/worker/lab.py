"""The worker that holds the lab."""

import json
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from time import monotonic
from typing import Any

from qlab.analysis.jobs import Batch
from qlab.lab import Host, Lab, Reply, perform, tick
from qlab.lab.lessons.facts import facts_of
from qlab.lab.saving.timeline import Mirror, Timeline
from qlab.lab.views.frames import Extent, Framer
from qlab.text.errors import CodeError, LabError, LabFaultError, LibrariesNeeded
from qlab.wire.messages import Answer, Progress, Request, Start, ToWorker
from qlab.wire.pulse import pulse
from qlab.worker.base import BaseWorker, Task
from qlab.worker.batches import fill_in, jobs_of

FRAME = 1 / 60
WHOLE_FRAME = 0.1  # seconds between the frames of /play that have the curve and the panels too
# Seconds between reports of progress while jobs are out, and the most between their frames.
JOBS_PROGRESS, JOBS_FRAME = 0.3, 1.5


class Worker(BaseWorker[ToWorker]):
    def __init__(self, post: Callable[[bytes], object], late_modules: str = "") -> None:
        self._framer, self._mirror = Framer(), Mirror()
        self._lab: Lab | None = None
        self._batch: Batch | None = None
        self._batches = 0  # sent so far. A report on any but the latest is out of date.
        self._stop, self._fault = False, ""
        self._next_frame = self._next_whole = 0.0
        self._next_chart = self._chart_gap = 0.0
        super().__init__(post, late_modules)

    def receive(self, text: str) -> None:
        message: ToWorker = json.loads(text)
        if "point" in message:
            self._framer.pointed = message["point"]
        if "stop" in message:
            self._stop = True
            self.send(stopping=True)
        elif "report" in message:
            if self._batch and message["report"]["batch"] == self._batches:
                fill_in(self._batch, message["report"])
        else:
            self._stop &= "request" not in message
            self._inbox.append(message)

    def _show_printed(self, line: str) -> None:
        self.send(printed=line)

    def _serve(self) -> Task[None]:
        while True:
            if self._inbox:
                yield from self._with_libraries(partial(self._handle, self._inbox.popleft()))
            elif self._lab and self._lab.playback:
                yield from self._with_libraries(partial(self._play, self._lab))
            else:
                yield None

    def _handle(self, message: ToWorker) -> Task[None]:
        if "start" in message:
            yield from self._start(message["start"])
        elif "warm" in message:
            import_module("qlab.lab.views.report")
            if self._lab:
                self._framer.learn_parameters(self._lab)
                yield from self._publish(self._lab)
        elif self._lab and "request" in message:
            yield from self._perform(self._lab, message["request"])
        elif self._lab and not self._lab.playback:
            self.send(frame=self._framer.changes(self._lab, "cell"))

    def _start(self, start: Start) -> Task[None]:
        host = Host(address=start["address"], reads_data=False)
        try:
            timeline = self._mirror.read(start["checkpoint"]) if start["checkpoint"] else None
            if timeline and start["without"] == "bench":
                timeline = Timeline((), timeline.shelf)
            self._lab = Lab(host, timeline, with_code=not start["without"])
        except (LabError, LookupError, ValueError) as error:
            self.send(unusable=str(error))
        else:
            for other in start["others"]:
                self._lab.gather(other)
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
            is_new = isinstance(news, Batch) and news is not self._batch
            if isinstance(news, Batch) and is_new:
                self._batch, self._batches = news, self._batches + 1
                self._next_chart = self._chart_gap = 0.0
                self.send(jobs=jobs_of(news, self._batches))
            elif not isinstance(news, Batch):
                self._show_progress(lab, news)
            pulse()
            # It sleeps while jobs are out, and wakes in time to give the page a sign of life.
            yield 0.5 if isinstance(news, Batch) and not (is_new or self._stop) else 0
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
            is_whole = began >= self._next_whole or self._mirror.is_behind(lab.timeline)
            yield from self._publish(lab, "all" if is_whole else "stage")
            if is_whole:
                self._next_whole = began + WHOLE_FRAME
            self._next_frame = began + max(FRAME * 0.9, 1.5 * (monotonic() - began))
        pulse()
        if lab.playback:
            yield lab.playback.delay(lab.speed)

    def _show_progress(self, lab: Lab, progress: Progress) -> None:
        """A few frames a second, and never more than a tenth of the time."""
        if (began := monotonic()) >= self._next_frame:
            is_due = not self._batch or self._is_chart_due(progress)
            with suppress(LibrariesNeeded):  # the command's last frame waits for them
                self.send(progress=progress, **(self._frame(lab) if is_due else {}))
            least = JOBS_PROGRESS if self._batch and progress["done"] else 0.1
            self._next_frame = monotonic() + max(least, 10 * (monotonic() - began))

    def _is_chart_due(self, progress: Progress) -> bool:
        """Drawing takes time from the jobs, and each new result changes a mean less."""
        if progress["done"]:
            if monotonic() < self._next_chart:
                return False
            self._chart_gap = min(self._chart_gap + 1.5 * JOBS_PROGRESS, JOBS_FRAME)
            self._next_chart = monotonic() + self._chart_gap
        return True

    def _publish(self, lab: Lab, extent: Extent = "all", **message: Any) -> Task[None]:
        message |= self._frame(lab, extent)
        if checkpoint := self._mirror.news(lab.timeline):
            message["checkpoint"] = checkpoint
        self.send(**message)
        yield 0

    def _frame(self, lab: Lab, extent: Extent = "all") -> dict[str, Any]:
        try:
            return {"frame": self._framer.changes(lab, extent)}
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
