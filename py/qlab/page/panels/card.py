"""The lesson's card: its text and buttons, and where the keyboard's focus goes."""

from collections.abc import Callable
from typing import Any

from pyscript import document

from qlab.page import dom
from qlab.page.html import actions_html, options_html, paragraphs_html
from qlab.page.panels.question import QuestionPanel
from qlab.page.workers.engine import Engine
from qlab.wire.card import LessonView
from qlab.wire.messages import Request


class Card:
    def __init__(
        self,
        engine: Engine,
        announce: Callable[[str], None],
        focus_grid: Callable[[], None],
        drafted: Callable[[], None],
    ) -> None:
        self._engine, self._announce, self._focus_grid = engine, announce, focus_grid
        self._shown: LessonView | None = None
        self._question = QuestionPanel(engine, drafted)
        dom.on("answer-form", "submit", self._answer)
        for event in ("submit", "change"):  # a corrected ID counts even if Hand in is pressed next
            dom.on("id-form", event, self._give_id)

    def show(self, lesson: LessonView) -> None:
        before, self._shown = self._shown, lesson
        card, text = dom.by_id("lesson"), dom.by_id("lesson-text")
        on_grid = before and before["moves"] and document.activeElement == dom.by_id("grid")
        had_focus = card.matches(":focus-within") or on_grid
        text.innerHTML = paragraphs_html(lesson["paragraphs"])
        self._question.show(lesson["homework"], lesson["place"])
        if before and lesson | {"paragraphs": []} == before | {"paragraphs": []}:
            return  # only the numbers in the text have changed
        self._show_controls(lesson)
        if before and before["place"] != lesson["place"]:
            text.scrollTop, dom.by_id("answer").value = 0, ""
            self._announce(f"{lesson['count']} {text.textContent}")
        if had_focus or (not before and lesson["moves"]):
            self.focus()

    def focus(self) -> None:
        """On whatever the student needs for this step, unless they are typing a command."""
        if not self._shown or not dom.is_shown(dom.by_id("lesson-buttons")):
            return
        if document.activeElement == dom.by_id("command") and dom.by_id("command").value:
            return
        if self._shown["moves"]:
            self._focus_grid()
            return
        wanted = (
            "#lesson-actions button" if self._shown["actions"] else "#lesson-next:not([hidden])"
        )
        first = dom.by_id("answer") if self._shown["asks"] else document.querySelector(wanted)
        if self._shown["id"] == "" and not self._shown["count"]:
            first = dom.by_id("student-id")
        first = self._question.box or first
        (first or dom.by_id("lessons")).focus(dom.js({"preventScroll": True}))

    def _show_controls(self, lesson: LessonView) -> None:
        menu = {
            e["name"]: f"{e['title']} ✓" if e["done"] else e["title"] for e in lesson["lessons"]
        }
        dom.by_id("lessons").innerHTML = options_html(
            menu if lesson["name"] else {"": "Choose a lesson"} | menu
        )
        dom.by_id("lessons").value = lesson["name"]
        document.documentElement.toggleAttribute("data-lesson", bool(lesson["count"]))
        count = dom.by_id("lesson-count")
        count.textContent, count.dataset.place = lesson["count"], lesson["place"]
        dom.by_id("lesson-actions").innerHTML = actions_html(lesson["actions"])
        dom.by_id("lesson").classList.toggle("differs", not lesson["matches"])
        dom.by_id("answer-form").hidden = not lesson["asks"]
        dom.by_id("id-form").hidden = lesson["id"] is None
        dom.by_id("student-id").value = dom.by_id("student-id").defaultValue = lesson["id"] or ""
        dom.by_id("lesson-back").hidden = not lesson["back"]
        for part in ("lesson-text", "lesson-buttons", "lesson-tools"):
            dom.by_id(part).hidden = not lesson["name"]
        forward = dom.by_id("lesson-next")
        forward.textContent, forward.hidden = lesson["forward"], not lesson["forward"]
        is_main = not (lesson["actions"] or lesson["asks"] or lesson["homework"])
        is_main = is_main and lesson["forward"] != "Skip"
        forward.className = "primary" if is_main else "quiet"
        dom.by_id("lesson-buttons" if is_main else "lesson-steps").append(forward)

    def _give_id(self, event: Any) -> None:
        event.preventDefault()
        box = dom.by_id("student-id")
        if (typed := box.value.strip()) and typed != box.defaultValue:
            box.defaultValue = typed
            self._engine.submit(Request(text=f"/id {typed}"))

    def _answer(self, event: Any) -> None:
        event.preventDefault()
        box = dom.by_id("answer")
        if (typed := box.value.strip()) and self._shown:
            text = typed if typed.startswith("/") else f"/answer {typed}"
            self._engine.submit(Request(text=text, card=self._shown["place"]))
        box.value = ""
