"""What an assignment adds to the lesson's card: the row of questions, and a box for the answer."""

from collections.abc import Callable
from typing import Any

from pyscript import document

from qlab.page import dom
from qlab.page.workers.engine import Engine
from qlab.wire.card import Homework
from qlab.wire.messages import MAX_ANSWER, Request

BOXES = {"line": "question-line", "essay": "question-essay"}


class QuestionPanel:
    """What is typed in the box is a draft, so it is saved at once, as the editor's text is."""

    def __init__(self, engine: Engine, drafted: Callable[[], None]) -> None:
        self._engine, self._drafted = engine, drafted
        self._shown: Homework | None = None
        self._place = ""
        self._tabs: object = None  # as they are drawn
        dom.on("question-form", "input", self._typed)
        dom.on("question-form", "submit", self._submit)

    @property
    def box(self) -> Any:
        return dom.by_id(BOXES[self._shown["box"]]) if self._shown and self._shown["box"] else None

    def show(self, homework: Homework | None, place: str) -> None:
        self._shown, self._place = homework, place
        dom.by_id("lesson").classList.toggle("homework", bool(homework))
        dom.by_id("questions").hidden = not homework
        dom.by_id("question-form").hidden = not self.box
        status = dom.by_id("question-status")
        status.textContent = homework["status"] if homework else ""
        if not homework:
            return
        if self._tabs != (tabs := (homework["tabs"], homework["last"])):
            self._tabs = tabs
            self._show_tabs(homework)
        for kind, name in BOXES.items():
            dom.by_id(name).hidden = kind != homework["box"]
        text = self._engine.drafts.get(homework["key"], homework["text"])
        if self.box and self.box.value != text:
            self.box.value = text
        if text != homework["text"]:
            self._mark_tab(text)

    def _show_tabs(self, homework: Homework) -> None:
        row = dom.by_id("questions")
        row.replaceChildren()
        for tab in homework["tabs"]:
            button = _button(tab["label"], f"/question {tab['label']}")
            button.className, button.title = tab["state"], tab["words"]
            button.ariaLabel = f"Question {tab['label']}. {tab['words']}"
            button.setAttribute("aria-current", str(tab["is_open"]).lower())
            row.append(button)
        row.append(_button(f"{homework['last']}…", "/question"))
        if current := row.querySelector('[aria-current="true"]'):
            dom.scroll_to(current)

    def _typed(self, event: Any) -> None:
        if self._shown and self.box:
            text = self._engine.drafts[self._shown["key"]] = self.box.value
            self._drafted()
            self._mark_tab(text)
            is_long = len(text) > MAX_ANSWER
            self.box.setCustomValidity(
                f"The limit is {MAX_ANSWER:,} characters." if is_long else ""
            )

    def _mark_tab(self, text: str) -> None:
        """The lab hears of typed text only with the next command."""
        if tab := document.querySelector('#questions [aria-current="true"]'):
            tab.className, self._tabs = "given" if text.strip() else "blank", None

    def _submit(self, event: Any) -> None:
        event.preventDefault()
        if self.box and (typed := self.box.value.strip()):
            self._engine.submit(Request(text=f"/answer {typed}", card=self._place))


def _button(label: str, command: str) -> Any:
    button = dom.element("button")
    button.textContent, button.dataset.command = label, command
    return button
