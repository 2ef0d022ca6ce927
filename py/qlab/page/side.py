"""The side panel's tabs, and the lesson card."""

from collections.abc import Callable
from typing import Any

from qlab.messages import LessonView, Request
from qlab.page import dom
from qlab.page.engine import Engine
from qlab.page.html import button_html, options_html, paragraphs_html

TABS = ("lesson", "code", "compare", "glossary")


class Side:
    def __init__(
        self, engine: Engine, opened: Callable[[str], None], announce: Callable[[str], None]
    ) -> None:
        self.tab = TABS[0]
        self._engine, self._opened, self._announce = engine, opened, announce
        self._lesson: LessonView | None = None
        for name in TABS:
            dom.on(
                f"tab-{name}",
                "click",
                lambda event: self.open(event.target.id.removeprefix("tab-")),
            )
        dom.on("tabs", "keydown", self._key)
        dom.on("answer-form", "submit", self._answer)
        dom.on("side", "click", _stay_on_page)

    def open(self, tab: str) -> None:
        if tab not in TABS:
            return
        self.tab = dom.by_id("main").dataset.tab = tab
        for name in TABS:
            dom.by_id(f"tab-{name}").setAttribute("aria-selected", str(name == tab).lower())
            dom.by_id(f"tab-{name}").tabIndex = 0 if name == tab else -1
            dom.by_id(name).hidden = name != tab
        self._pin()
        self._opened(tab)

    def show(self, lesson: LessonView) -> None:
        before, self._lesson = self._lesson, lesson
        card = dom.by_id("lesson")
        had_focus = card.matches(":focus-within")
        menu = {e["name"]: e["title"] + " ✓" * e["done"] for e in lesson["lessons"]}
        dom.by_id("lessons").innerHTML = options_html(menu)
        dom.by_id("lessons").value = lesson["name"]
        dom.by_id("lesson-count").textContent = f"{lesson['step']} of {lesson['steps']}"
        dom.by_id("lesson-text").innerHTML = paragraphs_html(lesson["paragraphs"])
        actions = [button_html(text, text, "run") for text in lesson["commands"]]
        actions += [button_html(choice, f"/answer {choice}") for choice in lesson["choices"]]
        dom.by_id("lesson-actions").innerHTML = "".join(actions)
        dom.by_id("answer-form").hidden = not lesson["asks"]
        dom.by_id("lesson-back").hidden = lesson["step"] == 1
        forward = dom.by_id("lesson-next")
        forward.textContent, forward.hidden = lesson["forward"], "/next" in lesson["commands"]
        forward.className = "primary" if lesson["forward"] == "Next" and not actions else "quiet"
        self._pin()
        if before and (before["name"], before["step"]) != (lesson["name"], lesson["step"]):
            dom.by_id("lesson-text").scrollTop = 0
            self._announce(f"Step {lesson['step']}. {dom.by_id('lesson-text').textContent}")
        if had_focus and not card.matches(":focus-within"):  # the button that was pressed is gone
            first = card.querySelector("#lesson-actions button") or forward
            first.focus(dom.js({"preventScroll": True}))

    def _pin(self) -> None:
        is_pinned = self._lesson and self._lesson["pinned"] and self.tab in ("code", "compare")
        dom.by_id("lesson").hidden = not (self.tab == "lesson" or is_pinned)

    def _key(self, event: Any) -> None:
        here = TABS.index(self.tab)
        to = {"ArrowLeft": here - 1, "ArrowRight": here + 1, "Home": 0, "End": -1}.get(event.key)
        if to is not None:
            event.preventDefault()
            self.open(TABS[to % len(TABS)])
            dom.by_id(f"tab-{self.tab}").focus()

    def _answer(self, event: Any) -> None:
        event.preventDefault()
        box = dom.by_id("answer")
        self._engine.submit(Request(text=f"/answer {box.value}"))
        box.value = ""


def _stay_on_page(event: Any) -> None:
    """A term's link runs /glossary, and must not change the address."""
    if event.target.closest("a.term"):
        event.preventDefault()
