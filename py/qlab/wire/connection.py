"""One worker as its host sees it: checked messages, and limits on its time and its messages."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

from qlab.text.errors import LabError, clipped
from qlab.wire.checking import checked
from qlab.wire.messages import Bundle, FromWorker, ToWorker
from qlab.wire.pulse import PATIENCE, STUCK
from qlab.wire.results import MAX_RESULT, TOO_LARGE, UNUSABLE, is_too_deep, printable

START_UP = 90.0  # seconds
LOADING = 30.0  # seconds in a worker's life that are not counted while it loads libraries
JOB_SECONDS = 20.0  # for an isolated job, as are the next two
JOB_MESSAGES = 1000
JOB_CHARACTERS = 2 * MAX_RESULT + 100_000  # a result is quoted, which can double its length
NO_START = "Python did not start."
CRASHED = "The code crashed the interpreter."
FLOODED = "The code flooded the lab with messages, so it was stopped."
TOO_SLOW = (
    f"The code ran for more than {JOB_SECONDS:g} seconds, so it was stopped. "
    "Is there a loop that never ends?"
)


@dataclass
class Allowance:
    """What an isolated job has left."""

    seconds: float = JOB_SECONDS
    messages: int = JOB_MESSAGES
    characters: int = JOB_CHARACTERS


class Connection(ABC):
    """A host passes it what the worker sends, and tells it how much time has passed."""

    def __init__(
        self, on_message: Callable[[FromWorker], None], on_lost: Callable[[str], None]
    ) -> None:
        self.is_alive = True
        self.is_up = False
        self.is_waiting = False  # for a library, as the worker says
        self.lacks_library = False  # a download has failed, as the host knows
        self.allowance: Allowance | None = None
        self._on_message, self._on_lost = on_message, on_lost
        self._expecting, self._silence, self._loading = False, 0.0, 0.0

    def send(self, message: ToWorker | Bundle) -> None:
        if self.is_alive:
            self._post(json.dumps(message).encode())

    def expect(self, work: bool) -> None:
        """While it has work, a worker must keep showing signs of life."""
        if not self._expecting:
            self._silence = 0.0
        self._expecting = work

    def kill(self) -> None:
        if self.is_alive:
            self.is_alive = False
            self._close()

    def lose(self, reason: str) -> None:
        if self.is_alive:
            self.kill()
            self._on_lost(printable(reason))

    def pass_time(self, seconds: float) -> None:
        if not self._expecting:
            return
        if self.is_waiting and self._loading < LOADING:
            self._loading += seconds
            return
        self._silence += seconds
        if self.allowance:
            self.allowance.seconds -= seconds
        if self._silence > (PATIENCE if self.is_up else START_UP):
            self.lose(STUCK if self.is_up else NO_START)
        elif self.allowance and self.allowance.seconds < 0:
            self.lose(TOO_SLOW)

    def receive(self, text: str) -> None:
        if not self.is_alive:
            return
        if self.allowance and (reason := _excess(self.allowance, text)):
            self.lose(reason)
            return
        try:
            message = checked(json.loads(text), FromWorker, "A message")
        except (ValueError, RecursionError, LabError) as error:
            self.lose(f"{UNUSABLE} {error}")
            return
        if "fault" in message:
            self.lose(message["fault"])
        elif "crashed" in message:
            detail = clipped(message["crashed"].strip().rpartition("\n")[2], 200)
            self.lose(detail if self.is_waiting or not self.is_up else f"{CRASHED} {detail}")
        else:
            self._accept(message)

    def _accept(self, message: FromWorker) -> None:
        self.is_up = True
        if "printed" not in message:
            self._silence = 0.0
        if "waiting" in message:
            self.is_waiting = bool(message["waiting"])
            if self.is_waiting:
                self._provide(message["waiting"])
        self._on_message(message)

    @abstractmethod
    def _post(self, data: bytes) -> None: ...

    @abstractmethod
    def _close(self) -> None: ...

    @abstractmethod
    def _provide(self, library: str) -> None: ...


def _excess(left: Allowance, text: str) -> str:
    """Takes a message from the allowance. If it does not fit, says why."""
    left.messages -= 1
    left.characters -= len(text)
    if left.messages < 0:
        return FLOODED
    if left.characters < 0:
        return TOO_LARGE
    return UNUSABLE if is_too_deep(text) else ""
