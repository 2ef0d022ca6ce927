"""Gets Chromium to free what drawing leaves behind, which it would let grow to over 200 MB."""

from contextlib import suppress

from pyodide.ffi import JsException
from pyscript import window

EVERY = 120  # frames from the worker: two seconds of /play
PRESSURE = 128 * 2**20  # bytes. A new buffer of this size makes V8 collect garbage.


class Collector:
    def __init__(self) -> None:
        self._frames = 0

    def count_frame(self) -> None:
        """A page cannot ask for a collection. A buffer that is never written to takes no memory."""
        self._frames += 1
        if self._frames % EVERY == 0 and "Chrome/" in window.navigator.userAgent:
            with suppress(JsException):  # a device with little memory may refuse
                window.ArrayBuffer.new(PRESSURE)
