"""Runs the lab's jobs in workers of their own, sized to the device."""

import json
from collections import deque
from collections.abc import Callable
from functools import partial

from pyscript import window

from qlab.messages import FromWorker, Jobs, ToWorker
from qlab.page.connection import Connection
from qlab.page.dom import Timer

MAX_WORKERS = 4
AHEAD = 3  # jobs that a worker holds, so that it never waits for the page
IDLE_SECONDS = 45


class Hand:
    def __init__(self, pool: "Pool") -> None:
        self.jobs: deque[int] = deque()
        self.connection = Connection(partial(pool.hear, self), partial(pool.lose, self))


class Pool:
    def __init__(self, report: Callable[[ToWorker], None]) -> None:
        self._report = report
        self._size = min(MAX_WORKERS, window.navigator.hardwareConcurrency or 2)
        self._hands: list[Hand] = []
        self._work = Jobs(groups=[], jobs=[])
        self._waiting: deque[int] = deque()
        self._idle = Timer(self.close)

    def warm(self, count: int = MAX_WORKERS) -> None:
        while len(self._hands) < min(self._size, count):
            self._hands.append(Hand(self))
        if not self._is_busy():
            self._idle.set(IDLE_SECONDS)

    def run(self, work: Jobs) -> None:
        self.cancel()
        self._work, self._waiting = work, deque(range(len(work["jobs"])))
        self._idle.cancel()
        self._deal()

    def cancel(self) -> None:
        self._waiting.clear()
        for hand in [hand for hand in self._hands if hand.jobs]:
            hand.connection.kill()
            self._hands.remove(hand)
        if self._hands:
            self._idle.set(IDLE_SECONDS)

    def close(self) -> None:
        for hand in self._hands:
            hand.connection.kill()
        self._hands = []

    def hear(self, hand: Hand, message: FromWorker) -> None:
        if "result" in message and hand.jobs:
            self._finish(hand.jobs.popleft(), message["result"], bool(message.get("failure")))
            if message.get("failure") == "fatal":  # its memory will never shrink again
                hand.connection.kill()
                self._retire(hand)
        self._deal()

    def lose(self, hand: Hand, reason: str) -> None:
        # One that never started has no job, but must fail one, or it would be replaced for ever.
        blamed = hand.jobs or (None if hand.connection.is_up else self._waiting)
        number = blamed.popleft() if blamed else None
        self._retire(hand)
        if number is not None:
            self._finish(number, json.dumps({"error": reason}), failed=True)
        self._deal()

    def _retire(self, hand: Hand) -> None:
        self._hands.remove(hand)
        self._waiting.extendleft(reversed(hand.jobs))

    def _finish(self, number: int, result: str, failed: bool) -> None:
        jobs = self._work["jobs"]
        if failed:
            group = jobs[number]["group"]
            self._waiting = deque(
                n for n in self._waiting if n < number or jobs[n]["group"] != group
            )
        self._report(ToWorker(results={str(number): result}, finished=not self._is_busy()))

    def _deal(self) -> None:
        if self._waiting:
            self.warm(len(self._waiting))
        for hand in self._hands:
            # Near the end, a job held in reserve could leave another worker idle.
            share = AHEAD if len(self._waiting) > AHEAD * len(self._hands) else 1
            while self._waiting and hand.connection.is_up and len(hand.jobs) < share:
                hand.jobs.append(self._waiting.popleft())
                job = self._work["jobs"][hand.jobs[-1]]
                hand.connection.send(ToWorker(job=job, group=self._work["groups"][job["group"]]))
            hand.connection.expect(bool(hand.jobs) or not hand.connection.is_up)

    def _is_busy(self) -> bool:
        return bool(self._waiting) or any(hand.jobs for hand in self._hands)
