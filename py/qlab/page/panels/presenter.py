"""/present: the page for a projector, driven by the keys of a clicker."""

from typing import Any

from pyscript import document, window

from qlab.page import dom
from qlab.page.workers.engine import Engine
from qlab.wire.messages import Frame, Request, split_command

KEYS = (" ", "PageDown", "PageUp", "Escape")


class Presenter:
    def __init__(self, engine: Engine, frame: Frame) -> None:
        self._engine, self._frame = engine, frame
        self._page = document.documentElement
        dom.on_key(window, self._key, first=True)
        dom.on_click("clicker", "key", self._press)
        dom.on("command-form", "submit", self._close_the_box)

    @property
    def _is_on(self) -> bool:
        return bool(self._page.hasAttribute("data-present"))

    @property
    def _has_lesson(self) -> bool:
        return bool(self._page.getAttribute("data-present") == "lesson")

    def enter(self, has_lesson: bool) -> None:
        self._page.dataset.present = "lesson" if has_lesson else "steps"
        _take_keys()

    def _close_the_box(self, event: Any) -> None:
        if self._is_on:
            _take_keys()

    def _key(self, event: Any) -> None:
        target, key = event.target, event.key
        if key == "Escape" and target.matches("#command"):
            self._close_the_box(event)
            return
        is_typing = target.matches("input") and target.value
        is_press = key == " " and target.matches("#clicker button")
        has_modifier = event.ctrlKey or event.metaKey or event.altKey
        if key not in KEYS or not self._is_on or is_typing or is_press or has_modifier:
            return
        event.preventDefault()
        event.stopPropagation()
        _take_keys()
        if not (event.repeat and self._engine.is_busy):
            self._press("PageUp" if key == " " and event.shiftKey else key)

    def _press(self, key: str) -> None:
        if key == "Escape":
            self._page.removeAttribute("data-present")
            dom.by_id("step").focus(dom.js({"preventScroll": True}))
        elif command := self._back() if key == "PageUp" else self._forward():
            self._engine.submit(Request(text=command))

    @property
    def _is_in_lesson(self) -> bool:
        """When the lesson is finished, the keys make steps."""
        return self._has_lesson and bool(self._frame["lesson"]["count"])

    def _forward(self) -> str:
        if self._engine.is_playing:
            return "/stop"
        return "/next" if self._is_in_lesson else "/step"

    def _back(self) -> str:
        """It takes back only steps, so that a clicker cannot undo what was set up for the talk."""
        if not self._is_in_lesson and split_command(self._frame["controls"]["undo"])[0] == "step":
            return "/undo"
        return "/lesson back" if self._has_lesson and self._frame["lesson"]["back"] else ""


def _take_keys() -> None:
    """The command box shows only while it has the focus."""
    dom.by_id("main").focus(dom.js({"preventScroll": True}))
