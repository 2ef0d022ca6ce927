"""One student's file, with the ways to correct its ID and to remove it."""

from collections.abc import Callable
from typing import Any

from qlab.page import dom
from qlab.wire.marks import Row
from qlab.wire.messages import Answer, Request


class StudentView:
    def __init__(self, submit: Callable[[Request], None]) -> None:
        self._submit, self._field = submit, dom.by_id("marks-id")
        self._key = self._id = ""
        self._correction: Request | None = None
        dom.on("marks-id-form", "submit", self._correct)
        dom.on("marks-remove", "click", self._remove)

    def show(self, row: Row) -> None:
        dom.by_id("marks-file").textContent = row["file"]
        if (self._key, self._id) != (row["key"], row["id"]):
            self._key, self._id = row["key"], row["id"]
            self._field.value, dom.by_id("marks-id-error").textContent = row["id"], ""
            dom.by_id("marks-export-one").dataset.command = f"/export gradescope {row['key']}"
            self._correction = None

    def focus(self) -> None:
        dom.by_id("marks-work").focus(dom.js({"preventScroll": True}))

    def answered(self, request: Request, answer: Answer) -> None:
        if request is self._correction:
            dom.by_id("marks-id-error").textContent = "" if answer["ok"] else answer["text"][:300]

    def _correct(self, event: Any) -> None:
        event.preventDefault()
        self._correction = Request(text=f'/grade {self._key} id "{self._field.value}"')
        self._submit(self._correction)

    def _remove(self, event: Any) -> None:
        self._submit(Request(text=f"/grade {self._key} remove"))
