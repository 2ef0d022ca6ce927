"""Sends commands to the lab's worker in turn, and replaces that worker when it is lost.

It knows no browser: a Platform gives it its workers and its clock.
"""

from collections import deque
from collections.abc import Callable
from typing import Literal, Protocol

from qlab.wire.messages import (
    Answer,
    Checkpoint,
    FromWorker,
    Jobs,
    OtherShelf,
    Request,
    Start,
    ToWorker,
    split_command,
)
from qlab.wire.patching import patched

STOP_SECONDS = 0.3  # a worker that has not heard /stop by then is killed
SPARE_SECONDS = 0.04  # and if it has not by then, its replacement starts meanwhile
# These run a user's code in the pool, and killing the lab would lose the results so far.
POOLED = ("compare", "figure", "check", "mark", "handout")
RUNS = ("step", "episode", "explore", "play", *POOLED)
RECOVERED = "The lab is back at its last checkpoint, and the editor's text is as you left it."
# What to leave out of a checkpoint that will not start, in turn, and what to say of that.
ATTEMPTS: tuple[tuple[Literal["", "code", "bench"], str], ...] = (
    ("", ""),
    ("code", "Any edited code is set aside in the Code tab, and is not applied."),
    (
        "bench",
        "This is a new experiment, with your files. The saved lab is under File, Earlier work.",
    ),
    ("", "This is a new lab. The saved lab is under File, Earlier work."),
)


class Listener(Protocol):
    def began(self, request: Request) -> None: ...
    def heard(self, message: FromWorker) -> None: ...
    def answered(self, request: Request, answer: Answer) -> None: ...
    def checkpointed(self, checkpoint: Checkpoint) -> None: ...
    def noticed(self, text: str, ok: bool) -> None: ...
    def settled(self) -> None: ...
    def started_over(self) -> None: ...


class Worker(Protocol):
    is_up: bool
    is_waiting: bool

    def send(self, message: ToWorker) -> None: ...
    def expect(self, work: bool) -> None: ...
    def kill(self) -> None: ...


class Delay(Protocol):
    def set(self, seconds: float) -> None: ...
    def cancel(self) -> None: ...


class JobPool(Protocol):
    def warm(self) -> None: ...
    def run(self, work: Jobs) -> None: ...
    def cancel(self) -> None: ...


class Platform(Protocol):
    address: str
    spellings: dict[str, str]  # every word that runs a command → that command's name

    def connect(
        self, hear: Callable[[FromWorker], None], lose: Callable[[str], None]
    ) -> Worker: ...
    def start_spare(self) -> None: ...
    def drop_spare(self) -> None: ...
    def delay(self, action: Callable[[], None]) -> Delay: ...
    def pool(self, report: Callable[[ToWorker], None]) -> JobPool: ...
    def fail(self, reason: str) -> None: ...


class Engine:
    def __init__(self, listener: Listener, platform: Platform, drafts: dict[str, str]) -> None:
        self.is_started = False
        self.is_playing = False
        self.drafts = drafts  # typed text, by agent. It goes with each request until it arrives.
        self.pool = platform.pool(self.send)
        self._listener, self._platform = listener, platform
        self._connection: Worker | None = None
        self._checkpoint: Checkpoint | None = None  # whole: `put` holds every piece
        self._others: list[OtherShelf] = []
        self._queue: deque[Request] = deque()
        self._active: Request | None = None
        self._cancelled: list[Request] = []  # runs that were waiting when /stop came
        self._card = ""
        self._attempt = 0
        self._stop_deadline = platform.delay(self._force_stop)
        self._spare_due = platform.delay(platform.start_spare)

    @property
    def is_busy(self) -> bool:
        return bool(self._active or self._queue) or not self.is_started

    @property
    def waiting(self) -> int:
        """The number of commands behind the one that runs."""
        return len(self._queue)

    def start(self, checkpoint: Checkpoint | None, others: list[OtherShelf]) -> None:
        self._checkpoint, self._others = checkpoint, others
        self._connect()

    def submit(self, request: Request, replaces: bool = True) -> None:
        """Commands queue behind a run, except /stop. Only a drag's latest command waits."""
        request["name"] = self._platform.spellings.get(split_command(request["text"])[0], "")
        if _is_stop(request) and self.is_started and (self._active or self.is_playing):
            self._cancelled = [waiting for waiting in self._queue if waiting["name"] in RUNS]
            self._queue.appendleft(request)
            if not (self._active and _is_stop(self._active)):
                self.send(ToWorker(stop=True))
                if not (self._active and self._active["name"] in POOLED):
                    self._stop_deadline.set(STOP_SECONDS)
                    self._spare_due.set(SPARE_SECONDS)
                self.pool.cancel()
        elif replaces and self.is_queued(request.get("gesture")):
            self._queue[-1] = request
        else:
            self._queue.append(request)
        self._advance()

    def is_queued(self, gesture: str | None) -> bool:
        return bool(gesture and self._queue and self._queue[-1].get("gesture") == gesture)

    def is_sending(self, command: str) -> bool:
        """A drag's request for that command, such as `/gamma`, has not been answered yet."""
        requests = filter(None, (self._active, *self._queue))
        return any("gesture" in r and r["text"].startswith(f"{command} ") for r in requests)

    def send(self, message: ToWorker) -> None:
        if self._connection and self.is_started:
            self._connection.send(message)

    def _connect(self) -> None:
        self.is_started = self.is_playing = False
        connection = self._connection = self._platform.connect(self._hear, self._lose)
        without = ATTEMPTS[self._attempt][0]
        start = Start(
            address=self._platform.address,
            checkpoint=self._checkpoint,
            others=self._others,
            without=without,
        )
        connection.send(ToWorker(start=start))
        connection.expect(True)

    def _advance(self) -> None:
        while self.is_started and not self._active and self._queue:
            request = self._queue.popleft()
            if request.get("card", self._card) != self._card:
                continue  # pressed on a step that is no longer on show, as in a double click
            if self.drafts:
                request["drafts"] = dict(self.drafts)
            self._active = request
            self._listener.began(request)
            if any(request is cancelled for cancelled in self._cancelled):
                self._finish(_failure("Not run, because of /stop.") | {"ok": True})
            else:
                self.send(ToWorker(request=request))
        if self._connection:
            self._connection.expect(self.is_busy or self.is_playing)
        self._listener.settled()

    def _hear(self, message: FromWorker) -> None:
        if "unusable" in message and not self.is_started:
            self._replace(message["unusable"])
            return
        if controls := message.get("frame", {}).get("controls"):
            self.is_playing = controls["playing"]
        if lesson := message.get("frame", {}).get("lesson"):
            self._card = lesson["place"]
        self._listener.heard(message)
        if "stopping" in message and self._connection and not self._connection.is_waiting:
            self._stop_deadline.cancel()
            self._spare_due.cancel()
            self._platform.drop_spare()
        if "jobs" in message and self._active:
            self.pool.run(message["jobs"])
        if "checkpoint" in message:
            self._keep(message["checkpoint"])
        if "answer" in message and self._active:
            self._forget_delivered(self._active)
        if "checkpoint" in message and self._checkpoint:
            self._listener.checkpointed(self._checkpoint)
        if "answer" in message:
            self._finish(message["answer"])
        if "started" in message:
            self.is_started, self._attempt, self._others = True, 0, []
        if (outcome := message.get("answer") or message.get("notice")) and outcome["fatal"]:
            self._restart()
        if message.keys() & {"answer", "notice", "started"}:
            self._advance()

    def _keep(self, news: Checkpoint) -> None:
        pieces = self._checkpoint["put"] if self._checkpoint else {}
        pieces |= news["put"]
        patches = news["patch"]
        bases = {patch["base"]: key for key, patch in patches.items()}  # each is used only once
        pieces |= {
            key: patched(pieces.get(base, ""), patches[key]["splices"])
            for base, key in bases.items()
        }
        for key in news["drop"]:
            pieces.pop(key, None)
        self._checkpoint = news | {"put": pieces, "patch": {}, "drop": []}

    def _forget_delivered(self, request: Request) -> None:
        """Whatever was typed while the request was on its way is still to be sent."""
        for name, text in request.get("drafts", {}).items():
            if self.drafts.get(name) == text:
                del self.drafts[name]

    def _finish(self, answer: Answer) -> None:
        request, self._active = self._active, None
        if request:
            self.pool.cancel()
            self._listener.answered(request, answer)

    def _force_stop(self) -> None:
        if self._active and not _is_stop(self._active):
            self._finish(
                _failure(f"The code would not stop by itself, so it was stopped. {RECOVERED}")
            )
            self._active = self._queue.popleft()
            self._listener.began(self._active)
        self._finish(_failure(f"Stopped. {RECOVERED}") | {"ok": True})
        self._restart()
        self._advance()

    def _lose(self, reason: str) -> None:
        if not self.is_started:
            self._replace(reason)
            return
        if self._active:
            self._finish(_failure(f"{reason}\n{RECOVERED}"))
        else:
            self._listener.noticed(f"{reason}\n{RECOVERED}", ok=False)
        self._restart()
        self._advance()

    def _replace(self, reason: str) -> None:
        """The checkpoint would not start. Tries it with less and less in it."""
        assert self._connection
        if not self._checkpoint or not self._connection.is_up or self._connection.is_waiting:
            self._connection.kill()
            self._platform.fail(reason)
            return
        self._attempt += 1
        self._listener.started_over()
        if self._attempt == len(ATTEMPTS) - 1:
            self._checkpoint = None
        notice = f"The saved lab would not start. {ATTEMPTS[self._attempt][1]}\n{reason}"
        self._listener.noticed(notice, ok=False)
        self._restart()

    def _restart(self) -> None:
        assert self._connection
        self._connection.kill()
        self._stop_deadline.cancel()
        self._spare_due.cancel()
        self.pool.cancel()
        self._connect()


def _is_stop(request: Request) -> bool:
    return request["name"] == "stop" and not split_command(request["text"])[1]


def _failure(text: str) -> Answer:
    return Answer(
        ok=False,
        text=text,
        more_title="",
        more="",
        effects=[],
        line=None,
        in_world=False,
        fatal=False,
    )
