"""One student's answer to one question, with the fields for its mark."""

from qlab.page import dom
from qlab.page.html import paragraphs_html
from qlab.page.html_marks import number
from qlab.page.panels.marks.entries import Entry, fields_of
from qlab.wire.marks import Column, Mark, Work


class AnswerView:
    def __init__(self) -> None:
        self._mark, self._comment = dom.by_id("marks-mark"), dom.by_id("marks-comment")
        self._shown: object = None

    @property
    def typed(self) -> tuple[str, str]:
        return self._mark.value, self._comment.value

    def show(self, column: Column, work: Work, mark: Mark, entry: Entry | None) -> None:
        is_essay = column["kind"] == "essay"
        if self._shown != (column, work):  # or else a selection in the text would be lost
            self._shown = column, work
            dom.by_id("marks-question").innerHTML = paragraphs_html(column["paragraphs"])
            dom.by_id("marks-finding").textContent = work["finding"]
            dom.by_id("marks-given").textContent = work["given"]
            dom.by_id("marks-given").className = f"of-question {column['kind']}"
            dom.by_id("marks-blank").hidden = bool(work["given"] or work["finding"])
        typed, comment = fields_of(mark, entry)
        if self._mark.value.strip() != typed:
            self._mark.value = typed
        if self._comment.value != comment:
            self._comment.value = comment
        own = None if mark["is_changed"] else mark["points"]
        out_of = f"of {number(column['points'])}"
        self._mark.placeholder = "" if own is None else number(own)
        dom.by_id("marks-out-of").textContent = out_of
        dom.by_id("marks-save").textContent = "Save, next" if is_essay else "Save"
        put_back = dom.by_id("marks-auto")
        put_back.textContent = "Remove my mark" if is_essay else "Put back the lab’s mark"
        put_back.hidden = not typed
        error = entry["error"] if entry else ""
        self._mark.setAttribute("aria-invalid", str(bool(error)).lower())
        dom.by_id("marks-error").textContent = error

    def focus(self) -> None:
        """What is typed next replaces the mark."""
        self._mark.focus(dom.js({"preventScroll": True}))
        self._mark.select()

    def refuse(self) -> None:
        """The mark is not selected: keys typed ahead for the next student must not replace it."""
        self._mark.focus(dom.js({"preventScroll": True}))
        self._mark.setSelectionRange(end := self._mark.maxLength, end)
