"""Ctrl+C and the watchdog, for the code that runs in the terminal's own process."""

import _thread
import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic

from qlab.text.errors import CodeError
from qlab.wire.pulse import PATIENCE, STUCK, pulse


@contextmanager
def guarded(ask_to_stop: Callable[[], object], watchdog: bool) -> Iterator[None]:
    """The first Ctrl+C asks for a stop between slices. A second, or silence, breaks in."""
    heard, asked, stuck = monotonic(), False, False
    over = threading.Event()

    def listen() -> None:
        nonlocal heard
        heard = monotonic()

    def interrupted(number: int, frame: object) -> None:
        nonlocal asked
        if over.is_set():
            return
        if stuck or asked:
            raise CodeError(STUCK if stuck else "The code was interrupted.")
        asked = True
        ask_to_stop()

    def watch() -> None:
        nonlocal stuck
        while not over.wait(0.25):
            if monotonic() - heard > PATIENCE:
                stuck = True
                listen()
                _thread.interrupt_main()

    previous = signal.signal(signal.SIGINT, interrupted), pulse.listener
    pulse.listener = listen
    if watchdog:
        threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        over.set()
        signal.signal(signal.SIGINT, previous[0])
        pulse.listener = previous[1]
