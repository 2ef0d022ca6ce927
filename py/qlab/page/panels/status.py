"""What the page says about itself: busy or ready, progress, saved, offline."""

from pyscript import document

from qlab.page import dom
from qlab.wire.messages import Progress

NOT_SAVING = "Not saving: this browser’s storage is blocked or full. Use File, Save."


class Status:
    def __init__(self, doubt: str) -> None:
        """`doubt` is said in place of "Saved", where the storage is known not to last."""
        self._doubt = doubt
        self._busy: bool | None = None
        self._saving: bool | None = None
        self._offline = False
        self._slow = dom.Timer(self._reveal)  # a quick command should not flash a progress bar

    def show_busy(self, busy: bool) -> None:
        if busy == self._busy:
            return
        self._busy = busy
        document.documentElement.dataset.state = "busy" if busy else "ready"
        if busy:
            self._slow.set(0.2)
            dom.by_id("running-bar").removeAttribute("value")
            dom.by_id("running-text").textContent = "Working"
        else:
            self._slow.cancel()
            dom.by_id("running").hidden = True

    def show_progress(self, progress: Progress) -> None:
        dom.by_id("running-bar").value = progress["done"]
        dom.by_id("running-text").textContent = progress["text"][:60]

    def show_saving(self, saving: bool) -> None:
        if saving != self._saving:
            self._saving = saving
            self._write()

    def show_offline(self) -> None:
        self._offline = True
        self._write()

    def _reveal(self) -> None:
        dom.by_id("running").hidden = False

    def _write(self) -> None:
        saved = {None: "", True: self._doubt or "✓ Saved", False: NOT_SAVING}[self._saving]
        label = dom.by_id("status")
        label.textContent = " · ".join(filter(None, [saved, "works offline" * self._offline]))
        label.className = "warning" if self._saving is False else "doubt" if self._doubt else ""
