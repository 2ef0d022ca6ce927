"""Gets Chromium to free what drawing leaves behind, which it would let grow to over 200 MB."""

from contextlib import suppress

from pyodide.ffi import JsException
from pyscript import window

FRAME, REPLY, ENOUGH = 1, 3, 120  # amounts of garbage. The last is two seconds of /play.
PRESSURE = 128 * 2**20  # bytes. A new buffer of this size makes V8 collect garbage.


class Collector:
    def __init__(self) -> None:
        self._garbage = 0

    def add(self, amount: int) -> None:
        """A page cannot ask for a collection. A buffer that is never written to takes no memory."""
        times, self._garbage = divmod(self._garbage + amount, ENOUGH)
        if times and "Chrome/" in window.navigator.userAgent:
            with suppress(JsException):  # a device with little memory may refuse
                window.ArrayBuffer.new(PRESSURE)
