"""Feeds commands to the lab's worker in turn, and replaces that worker when it is lost."""

from collections import deque
from typing import Any, Protocol

from pyscript import window

from qlab.messages import Answer, Checkpoint, FromWorker, Request, Start, ToWorker, split_command
from qlab.page.connection import Connection
from qlab.page.dom import Timer, glue
from qlab.page.pool import Pool

STOP_SECONDS = 0.4  # a worker that has not heard /stop by then is killed
RUNS = ("step", "episode", "explore", "compare", "play")
RECOVERED = "The lab is back at its last checkpoint, and the editor's text is as you left it."


class Listener(Protocol):
    def began(self, request: Request) -> None: ...
    def heard(self, message: FromWorker) -> None: ...
    def answered(self, request: Request, answer: Answer) -> None: ...
    def checkpointed(self, checkpoint: Checkpoint) -> None: ...
    def noticed(self, text: str, ok: bool) -> None: ...
    def settled(self) -> None: ...
    def started_over(self) -> None: ...


class Engine:
    def __init__(self, listener: Listener) -> None:
        self.is_started = False
        self.is_playing = False
        self.pool = Pool(self.send)
        self._listener = listener
        self._connection: Connection | None = None
        self._checkpoint: Checkpoint | None = None  # whole: `put` holds every piece
        self._queue: deque[Request] = deque()
        self._active: Request | None = None
        self._cancelled: list[Request] = []  # runs that were waiting when /stop came
        self._attempt = 0  # 0: as saved; 1: with its code set aside; 2: a blank lab
        self._unheeded = Timer(self._force_stop)

    @property
    def is_busy(self) -> bool:
        return bool(self._active or self._queue) or not self.is_started

    def start(self, checkpoint: Checkpoint | None) -> None:
        self._checkpoint = checkpoint
        self._connect(glue.firstWorker)

    def submit(self, request: Request) -> None:
        """Commands queue behind a run, except /stop. Of a drag's, only the latest waits."""
        if _is_stop(request) and self.is_started and (self._active or self.is_playing):
            self._cancelled = [waiting for waiting in self._queue if _name(waiting) in RUNS]
            self._queue.appendleft(request)
            if not (self._active and _is_stop(self._active)):
                self.send(ToWorker(stop=True))
                # A comparison's agents run in the pool, and killing the lab would lose its runs.
                if not (self._active and _name(self._active) == "compare"):
                    self._unheeded.set(STOP_SECONDS)
                self.pool.cancel()
        elif self.is_queued(request.get("gesture")):
            self._queue[-1] = request
        else:
            self._queue.append(request)
        self._advance()

    def is_queued(self, gesture: str | None) -> bool:
        return bool(gesture and self._queue and self._queue[-1].get("gesture") == gesture)

    def send(self, message: ToWorker) -> None:
        if self._connection and self.is_started:
            self._connection.send(message)

    def _connect(self, handle: Any = None) -> None:
        self.is_started = self.is_playing = False
        connection = self._connection = Connection(self._hear, self._lose, handle)
        address = window.location.href.partition("#")[0].partition("?")[0]
        start = Start(address=address, checkpoint=self._checkpoint, safe=self._attempt == 1)
        connection.send(ToWorker(start=start))
        connection.expect(True)

    def _advance(self) -> None:
        while self.is_started and not self._active and self._queue:
            request = self._active = self._queue.popleft()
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
        self._listener.heard(message)
        if "stopping" in message and self._connection and not self._connection.is_waiting:
            self._unheeded.cancel()
        if "jobs" in message and self._active:
            self.pool.run(message["jobs"])
        if "checkpoint" in message:
            self._keep(message["checkpoint"])
        if "answer" in message:
            self._finish(message["answer"])
        if "checkpoint" in message and self._checkpoint:
            self._listener.checkpointed(self._checkpoint)
        if "started" in message:
            self.is_started, self._attempt = True, 0
        if (outcome := message.get("answer") or message.get("notice")) and outcome["fatal"]:
            self._restart()
        if message.keys() & {"answer", "notice", "started"}:
            self._advance()

    def _keep(self, news: Checkpoint) -> None:
        pieces = self._checkpoint["put"] if self._checkpoint else {}
        pieces |= news["put"]
        for key in news["drop"]:
            pieces.pop(key, None)
        self._checkpoint = Checkpoint(
            put=pieces, drop=[], current=news["current"], undo=news["undo"]
        )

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
        """The checkpoint would not start. Tries it without its code, and then a blank lab."""
        assert self._connection
        if not self._checkpoint or not self._connection.is_up or self._connection.is_waiting:
            self._connection.kill()
            glue.fail(reason)
            return
        self._attempt += 1
        self._listener.started_over()
        if self._attempt == 1:
            notice = "so any edited code is set aside, unapplied, in the Code tab"
        else:
            self._checkpoint, notice = (
                None,
                "so this is a blank one. The other is under File, Earlier work",
            )
        self._listener.noticed(f"The saved lab would not start, {notice}.\n{reason}", ok=False)
        self._restart()

    def _restart(self) -> None:
        assert self._connection
        self._connection.kill()
        self._unheeded.cancel()
        self.pool.cancel()
        self._connect()


def _is_stop(request: Request) -> bool:
    name, rest = split_command(request["text"])
    return name in ("stop", "pause") and not rest


def _name(request: Request) -> str:
    return split_command(request["text"])[0].removesuffix("s")


def _failure(text: str) -> Answer:
    return Answer(ok=False, text=text, more_title="", more="", effects=[], line=None, fatal=False)
