"""What every worker does: it takes messages in turn, and waits for libraries that come late.

The glue passes each message to `receive`, then calls `work` whenever that last asked to be called.
"""

import gc
import json
import sys
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Generator
from contextlib import redirect_stderr, redirect_stdout
from importlib import import_module, invalidate_caches
from importlib.machinery import ModuleSpec, PathFinder
from time import monotonic
from typing import Any, Generic, TypeVar

from qlab.running.printing import Printer
from qlab.text.errors import LabFaultError, LibrariesNeeded
from qlab.wire.pulse import pulse

T = TypeVar("T")
M = TypeVar("M")
Task = Generator[float | None, None, T]  # yields seconds to sleep, or None to wait for a message
TURN = 0.01  # seconds of work before messages are read
LATE_ZIP = "/stdlib.zip"  # where the glue puts that bundle


class LateLibraries:
    """An import hook for the modules that the page sends only when they are needed."""

    def __init__(self, modules: str) -> None:
        """Their names. Those on the second line also need NumPy."""
        self._modules = set(modules.split())
        self.missing = dict.fromkeys(self._modules, "stdlib")  # module → the bundle to wait for
        if modules:
            numeric = modules.partition("\n")[2].split()
            self.missing |= dict.fromkeys(["numpy", *numeric], "numpy")

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name in self.missing:
            raise LibrariesNeeded(self.missing[name])
        if name not in self._modules:
            return None
        # Its package came at start-up, and so looks for it in another zip.
        return PathFinder.find_spec(name, ["/".join([LATE_ZIP, *name.split(".")[:-1]])])


class BaseWorker(ABC, Generic[M]):
    """M is the kind of message that it is sent."""

    def __init__(self, post: Callable[[bytes], object], late_modules: str = "") -> None:
        self._post = post
        self._late = LateLibraries(late_modules)
        sys.meta_path.append(self._late)
        self._inbox: deque[M] = deque()
        self._printer = Printer(self._show_printed)
        self._loop = self._serve()
        pulse.listener = self.send
        gc.freeze()  # the objects that start-up made are never freed
        gc.enable()

    def receive(self, text: str) -> None:
        self._inbox.append(json.loads(text))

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

    @abstractmethod
    def _serve(self) -> Task[None]:
        """Handles the inbox for as long as the worker lives."""

    @abstractmethod
    def _show_printed(self, line: str) -> None: ...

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
