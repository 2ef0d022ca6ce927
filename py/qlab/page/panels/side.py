"""The side panel's tabs."""

from collections.abc import Callable
from typing import Any

from qlab.page import dom

TABS = ("lesson", "code", "compare", "glossary", "work")


class Side:
    def __init__(self, opened: Callable[[str], None]) -> None:
        self.tab = TABS[0]
        self._opened, self._is_pinned = opened, False
        dom.on_click("tabs", "opens", self.open)
        dom.on_key("tabs", self._key)
        dom.on("side", "click", _stay_on_page)

    def open(self, tab: str) -> None:
        if tab not in TABS:
            return
        self.tab = dom.by_id("main").dataset.tab = tab
        for name in TABS:
            dom.by_id(f"tab-{name}").setAttribute("aria-selected", str(name == tab).lower())
            dom.by_id(f"tab-{name}").tabIndex = 0 if name == tab else -1
            dom.by_id(name).hidden = name != tab
        self.pin(self._is_pinned)
        self._opened(tab)

    def pin(self, is_pinned: bool) -> None:
        """A pinned lesson stays in view beside the Code and Compare tabs."""
        self._is_pinned = is_pinned
        is_beside = is_pinned and self.tab in ("code", "compare")
        dom.by_id("lesson").hidden = not (self.tab == "lesson" or is_beside)

    def _key(self, event: Any) -> None:
        here = TABS.index(self.tab)
        to = {"ArrowLeft": here - 1, "ArrowRight": here + 1, "Home": 0, "End": -1}.get(event.key)
        if to is not None:
            event.preventDefault()
            self.open(TABS[to % len(TABS)])
            dom.by_id(f"tab-{self.tab}").focus()


def _stay_on_page(event: Any) -> None:
    """A term's link runs /glossary, and must not change the address."""
    if event.target.closest("a.term"):
        event.preventDefault()
