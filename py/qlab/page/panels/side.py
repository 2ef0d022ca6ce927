"""The side panel's tabs."""

from collections.abc import Callable
from typing import Any

from pyscript import document, window

from qlab.page import dom

PANELS = ("lesson", "code", "compare", "glossary", "work")
IN_PLACE_OF_A_CARD = ("curve", "state", "settings", "replies")  # only a small screen has these tabs
TABS = (*PANELS, *IN_PLACE_OF_A_CARD)


class Side:
    def __init__(self, opened: Callable[[str], None]) -> None:
        self.tab = TABS[0]
        self._opened, self._is_pinned = opened, False
        dom.on_click("tabs", "opens", self.open)
        dom.on_key("tabs", self._key)
        dom.on("side", "click", _stay_on_page)
        dom.on(window, "resize", self._fit)
        dom.on("everything", "change", self._fit)
        if document.documentElement.hasAttribute("data-named") and (
            tabs := dom.select("#tabs > :not([data-away], .compact-only)")
        ):
            self.open(tabs[0].dataset.opens)

    def open(self, tab: str) -> None:
        if tab not in TABS:
            return
        dom.reveal(tab)
        if dom.by_id(f"tab-{tab}").hasAttribute("data-away"):  # a link has left it out
            return
        self.tab = document.documentElement.dataset.tab = tab
        for name in TABS:
            dom.by_id(f"tab-{name}").setAttribute("aria-selected", str(name == tab).lower())
            dom.by_id(f"tab-{name}").tabIndex = 0 if name == tab else -1
        for name in PANELS:
            dom.by_id(name).hidden = name != tab
        self.pin(self._is_pinned)
        dom.scroll_to(dom.by_id(f"tab-{tab}"))
        self._opened(tab)

    def open_if_needed(self, tab: str, card: str) -> None:
        """For a card that a large screen shows all the time."""
        if not dom.is_shown(dom.by_id(card)):
            self.open(tab)

    def pin(self, is_pinned: bool) -> None:
        """A pinned lesson stays in view above the editor."""
        self._is_pinned = is_pinned
        dom.by_id("lesson").hidden = not (
            self.tab == "lesson" or (is_pinned and self.tab == "code")
        )

    def _fit(self, event: Any) -> None:
        """The open tab can go away, when the window grows or the page shows less."""
        is_gone = self.tab != "lesson" and not dom.is_shown(dom.by_id(f"tab-{self.tab}"))
        if is_gone and not document.documentElement.hasAttribute("data-present"):
            self.open("lesson")

    def _key(self, event: Any) -> None:
        tabs = [tab.dataset.opens for tab in dom.select("#tabs > *") if dom.is_shown(tab)]
        here = tabs.index(event.target.dataset.opens)
        to = {"ArrowLeft": here - 1, "ArrowRight": here + 1, "Home": 0, "End": -1}.get(event.key)
        if to is not None:
            event.preventDefault()
            self.open(tabs[to % len(tabs)])
            dom.by_id(f"tab-{self.tab}").focus()


def _stay_on_page(event: Any) -> None:
    """A term's link runs /glossary, and must not change the address."""
    if event.target.closest("a.term"):
        event.preventDefault()
