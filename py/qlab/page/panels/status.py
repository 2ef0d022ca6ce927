"""What the page says about itself: busy or ready, progress, saved, offline."""

from pyscript import document

from qlab.page import dom
from qlab.wire.messages import Progress

NOT_SAVING = "Not saving: this browser’s storage is blocked or full. Use File, Save."
BARE_DEMO = "This lab comes from a link, and a reload starts it again"
SAVED = "✓ Saved"
SAVED_DEMO = "✓ Saved under File, Earlier work"


class Status:
    def __init__(self, doubt: str, is_demo: bool) -> None:
        """`doubt` is said in place of "Saved", where the storage is known not to last."""
        saved = (doubt, "doubt") if doubt else (SAVED_DEMO if is_demo else SAVED, "")
        self._labels = {True: saved, False: (NOT_SAVING, "warning"), None: (BARE_DEMO, "")}
        self._label = "", ""  # its text and its class
        self._busy: bool | None = None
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

    def show_saving(self, saving: bool | None) -> None:
        """None is for a demo that holds no work, and so is not stored."""
        if self._labels[saving] != self._label:
            self._label = self._labels[saving]
            if self._label[0] not in (SAVED, BARE_DEMO):  # the others speak of the File menu
                dom.reveal("file")
            self._write()

    def show_offline(self) -> None:
        self._offline = True
        self._write()

    def _reveal(self) -> None:
        dom.by_id("running").hidden = False

    def _write(self) -> None:
        label = dom.by_id("status")
        saved, label.className = self._label
        offline = "works offline" if self._offline else ""
        label.textContent = " · ".join(filter(None, [saved, offline]))
