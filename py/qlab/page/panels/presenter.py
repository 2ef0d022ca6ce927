"""/present: the page for a projector, driven by the keys of a clicker."""

from typing import Any

from pyscript import document, window

from qlab.page import dom
from qlab.page.workers.engine import Engine
from qlab.wire.messages import Frame, Request, split_command

FORWARD, BACK = (" ", "PageDown"), ("PageUp",)


class Presenter:
    def __init__(self, engine: Engine, frame: Frame) -> None:
        self._engine, self._frame = engine, frame
        self._page = document.documentElement
        self._has_lesson = False
        dom.on_key(window, self._key, first=True)
        dom.on("leave", "click", lambda _: self._leave())

    def enter(self, has_lesson: bool) -> None:
        self._has_lesson = has_lesson
        self._page.dataset.present = "lesson" if has_lesson else "steps"
        _take_keys()

    def _leave(self) -> None:
        self._page.removeAttribute("data-present")
        dom.by_id("command").focus(dom.js({"preventScroll": True}))

    def _key(self, event: Any) -> None:
        target, key = event.target, event.key
        is_typing = target.matches("input") and target.value
        is_press = key == " " and target.matches("#leave, summary")
        has_modifier = event.ctrlKey or event.metaKey or event.altKey
        if not self._page.hasAttribute("data-present") or is_typing or is_press or has_modifier:
            return
        if key in ("Escape", *FORWARD, *BACK):
            event.preventDefault()
            event.stopPropagation()
        if key == "Escape":
            self._leave()
        elif key in (*FORWARD, *BACK) and not (event.repeat and self._engine.is_busy):
            goes_back = key in BACK or (key == " " and event.shiftKey)
            if command := self._back() if goes_back else self._forward():
                _take_keys()
                self._engine.submit(Request(text=command))

    def _forward(self) -> str:
        if self._engine.is_playing:
            return "/stop"
        return "/next" if self._has_lesson and self._frame["lesson"]["count"] else "/step"

    def _back(self) -> str:
        """It takes back only steps, so that a clicker cannot undo what was set up for the talk."""
        if split_command(self._frame["controls"]["undo"])[0] == "step" and not (
            self._has_lesson and self._frame["lesson"]["count"]
        ):
            return "/undo"
        return "/lesson back" if self._has_lesson and self._frame["lesson"]["back"] else ""


def _take_keys() -> None:
    """The command box shows only while it has the focus."""
    dom.by_id("main").focus(dom.js({"preventScroll": True}))
