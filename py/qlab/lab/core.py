"""The Lab: runs a request so that it happens whole, or falls back to the last checkpoint."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from time import monotonic
from typing import TYPE_CHECKING

from qlab.agents.mistakes import reporting_mistakes
from qlab.errors import CodeError, LabError, LibrariesNeeded, clipped, listed
from qlab.lab import tutor
from qlab.lab.grammar import Reply, Slices, parse
from qlab.lab.pacing import Playback
from qlab.lab.saving import snapshot
from qlab.lab.saving.timeline import Timeline
from qlab.lab.state import DEFAULT_AGENT, DEFAULT_GRID, State
from qlab.messages import Attachment, Request, split_command
from qlab.pulse import pulse
from qlab.world.builtin import builtin_map

if TYPE_CHECKING:
    from qlab.analysis.experiment import Experiment

CHECKPOINT_SECONDS = 1.0


@dataclass
class Host:
    """What differs between the page and the terminal."""

    address: str = ""  # where links point
    read: Callable[[str], bytes] | None = None  # files by name, where there is a file system
    trusts_code: bool = True  # to run what arrives in a saved lab, a link or a script
    draws: bool = False  # PNG pictures
    default_agent: str = DEFAULT_AGENT


class Lab:
    def __init__(
        self, host: Host | None = None, timeline: Timeline | None = None, with_code: bool = True
    ) -> None:
        self.host = host or Host()
        if timeline:
            with reporting_mistakes():
                self.state = snapshot.restore(timeline.current, with_code=with_code)
                self.state.table()
        else:
            self.state = State()
            self.state.restart(builtin_map(DEFAULT_GRID))
        current, self.unsaved = snapshot.take(self.state)
        self.timeline = timeline or Timeline(current)
        self.timeline.current = current
        self.playback: Playback | None = None
        self.speed = 8.0
        self.experiment: Experiment | None = None
        self.stopping = False  # set by the host, between slices
        self.stopped = False  # the last command was cut short
        self.file: Attachment | None = None
        self.last_step = ""  # what the latest step did to its entry, for the grid
        self._undo: tuple[str, str] | None = None  # the entry that a change would make
        self._changed = False
        self._committed = monotonic()

    def perform(self, request: Request) -> Slices:
        """Never raises for a user's mistake: the reply says what it was."""
        before, unsaved = None, self.unsaved
        self.stopping, self.file = False, request.get("file")
        try:
            with reporting_mistakes():
                if self.playback:
                    self.commit()
                    self.playback.interrupt()
                before = self.timeline.current, self.timeline.entries.copy()
                self._undo, self._changed = (_label(request), request.get("gesture", "")), False
                reply = yield from self.execute(request["text"])
                self.stopped = self.stopping
                if not self.stopping:
                    tutor.after_command(self, request["text"], reply)
                self.commit()
        except LibrariesNeeded:
            if before:
                self.timeline.current, self.timeline.entries = before
            self._fall_back()
            raise
        except LabError as error:
            if before and not isinstance(error, CodeError):
                self.timeline.current, self.timeline.entries = before
            return self._failure(error, ran=self._undo is None)
        finally:
            self._undo = self.file = None
        if self.unsaved and self.unsaved != unsaved:
            reply.text += f"\n{self.unsaved_note()}"
        return reply

    def execute(self, text: str) -> Slices:
        command, arguments = parse(text)
        result = command.handler(self, *arguments)
        return result if isinstance(result, Reply) else (yield from result)

    def run_at_once(self, text: str) -> Reply:
        """Runs a command within another, as a lesson's set-up does."""
        slices = self.execute(text)
        while True:
            try:
                next(slices)
            except StopIteration as end:
                reply: Reply = end.value
                return reply
            pulse()

    def tick(self) -> Reply | None:
        """Advances /play. There is a reply only when that ends by itself."""
        playback = self.playback
        assert playback
        try:
            with reporting_mistakes():
                if ended := playback.advance(self):
                    self.playback = None
                if ended or monotonic() - self._committed > CHECKPOINT_SECONDS:
                    self._commit_play(playback)
        except LibrariesNeeded:
            playback.interrupt()
            self._fall_back()
            raise
        except LabError as error:
            return self._failure(error, ran=True)
        return Reply(ended) if ended else None

    def changed(self, *script: str) -> None:
        """A command calls this to be undoable, with the lines that would repeat it."""
        self._changed = True
        self.state.record += script

    def secure(self) -> None:
        """Makes the undo entry now, before any code runs that might never return."""
        if self._undo:
            self.timeline.remember(*self._undo)
            self._undo = None

    def commit(self) -> None:
        """Takes a checkpoint, but never of a table that has gone bad."""
        self.state.table()
        current, self.unsaved = snapshot.take(self.state)
        if self._changed:
            self.secure()
        self.timeline.current, self._committed = current, monotonic()

    def commit_if_due(self) -> None:
        if monotonic() - self._committed > CHECKPOINT_SECONDS:
            self.commit()

    @contextmanager
    def rehearsal(self, saved: snapshot.Snapshot | None = None) -> Iterator[State]:
        """A throw-away copy of a state, by default of this one."""
        own = snapshot.take(self.state)[0]
        try:
            yield snapshot.restore(saved or own)
        finally:
            if self.state.program.generators:  # the copy shared them: wind them back
                snapshot.restore(own)

    def unsaved_note(self) -> str:
        names = listed([f"self.{name}" for name in self.unsaved], "and")
        return (
            f"{names} cannot be saved, so undo and saving will start that afresh. Numbers, text, "
            "lists, tuples, dicts, sets, deques and arrays can be."
        )

    def _commit_play(self, playback: Playback) -> None:
        playback.interrupt()
        self.commit()
        step = self.state.course.step
        self._undo, self._changed = ("the lesson's set-up", ""), False
        tutor.after_play(self)
        if self.state.course.step != step:
            self.commit()
        self._undo = None

    def _failure(self, error: LabError, ran: bool) -> Reply:
        if ran and isinstance(error, CodeError) and not error.line:
            try:  # the lab's own code tripped over something: most likely the table
                with reporting_mistakes():
                    self.state.table()
            except CodeError as cause:
                error = cause if cause.line else error
        self._fall_back()
        reply = Reply(str(error), ok=False)
        if isinstance(error, CodeError):
            reply.line, reply.fatal = error.line, error.fatal
            if ran:
                self.playback = None
                reply.text += (
                    f"\nThe lab is back at its last checkpoint, step {self.state.run.steps:,}. "
                    "/undo returns to before the command."
                )
        return reply

    def _fall_back(self) -> None:
        self._changed = False
        try:
            with reporting_mistakes():
                if snapshot.take(self.state)[0] == self.timeline.current:
                    return
        except (LabError, AttributeError):
            pass  # too broken even to compare
        try:
            with reporting_mistakes():
                self.state = snapshot.restore(self.timeline.current)
        except CodeError:  # it loaded once, and now it does not
            self.state = snapshot.restore(self.timeline.current, with_code=False)
            self.commit()


def _label(request: Request) -> str:
    name, rest = split_command(request["text"][:200])
    return clipped(" ".join([f"/{name}", *rest.split()]))
