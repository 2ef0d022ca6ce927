"""The log of commands and replies. Everything goes in as text, never as markup."""

from typing import Any

from pyscript import window

from qlab.page import dom
from qlab.text.errors import clipped
from qlab.wire.messages import Answer, Request

# Entries are grouped in pages, so that only the last is ever laid out again.
PAGE, PAGES, SHOWN_PAGES = 50, 200, 4
OFFERS = ("/save", "/share here", "/share frame")  # a reply may put only these on a button
MAX_TEXT, MAX_PRINTED = 200_000, 60


class Log:
    def __init__(self) -> None:
        self._entries, self._latest = dom.by_id("entries"), dom.by_id("latest")
        self._page: Any = None
        self._entry: Any = None
        self._count = self._printed = 0
        self._gesture = ""
        self._unspoken: list[str] = []
        self._speech = dom.Timer(self._speak)
        self._rewind = dom.NextFrame(self._scroll_back)
        dom.on("older", "click", lambda _: self._show_older(True))
        dom.on("log", "click", _copy)

    def begin(self, request: Request) -> None:
        """A drag or a stroke keeps to one entry."""
        gesture = request.get("gesture", "")
        if gesture and gesture == self._gesture:
            self._entry.replaceChildren()
            self._unspoken.clear()
        else:
            self._add_entry()
        self._gesture = gesture
        dom.literal("div", clipped(request["text"], 120), "said", self._entry)

    def printed(self, line: str) -> None:
        if not self._entry:
            self._add_entry()
        self._printed += 1
        if self._printed <= MAX_PRINTED:
            dom.literal("div", line[:1000] or " ", "printed", self._entry)

    def reply(self, answer: Answer) -> None:
        reply = dom.prose(
            "div", answer["text"][:MAX_TEXT], "reply" if answer["ok"] else "reply error"
        )
        if answer["more"]:
            fold = dom.element("details", parent=reply)
            dom.element("summary", answer["more_title"][:200], parent=fold)
            dom.literal("pre", answer["more"][:MAX_TEXT], parent=fold).tabIndex = 0
        offers = dom.element("div", style="offers")
        for effect in answer["effects"][:5]:
            if effect["kind"] == "link":
                reply.append("\n")
                dom.literal("div", effect["data"][:MAX_TEXT], "link", reply)
                dom.element("button", effect["name"][:40], parent=offers).dataset.copy = ""
            elif effect["kind"] == "offer" and effect["data"] in OFFERS:
                button = dom.element("button", effect["name"][:40], parent=offers)
                button.dataset.command = effect["data"]
        self._entry.append(reply)
        if offers.childElementCount:
            self._entry.append(offers)
        self.announce(answer["text"])

    def notice(self, text: str, ok: bool = True) -> None:
        self._add_entry()
        self._gesture = ""
        dom.prose("div", text[:MAX_TEXT], "notice" if ok else "notice error", self._entry)
        self.announce(text)

    def announce(self, text: str) -> None:
        """For screen readers. Of a quick succession, only the last few are read."""
        self._unspoken = [*self._unspoken[-2:], text[:1000]]
        self._speech.set(0.25)

    def _speak(self) -> None:
        dom.by_id("announcer").textContent = "\n".join(self._unspoken)
        self._unspoken = []

    def _add_entry(self) -> None:
        """The latest entry has a box of its own, at the log's end, that shows its beginning."""
        if self._entry:
            self._page.append(self._entry)
        if self._count % PAGE == 0:
            self._page = dom.element("div", parent=self._entries)
            if self._count >= PAGE * SHOWN_PAGES:
                self._show_older(False)
                pages = self._entries.children
                _make_plain(pages.item(pages.length - 1 - SHOWN_PAGES))
            if self._entries.childElementCount > PAGES:
                self._entries.firstElementChild.remove()
        self._count, self._printed = self._count + 1, 0
        self._entry = dom.element("div", style="entry")
        self._latest.replaceChildren(self._entry)
        self._rewind.ask()

    def _scroll_back(self) -> None:
        """It waits for the next paint, because scrolling makes the browser lay the page out."""
        dom.by_id("log").scrollTop = self._latest.scrollTop = 0

    def _show_older(self, shown: bool) -> None:
        dom.by_id("log").classList.toggle("whole", shown)
        dom.by_id("older").hidden = shown


def _make_plain(page: Any) -> None:
    """An old reply keeps its text and loses its styles, which can take hundreds of elements."""
    for reply in page.querySelectorAll(".reply"):
        others = [*reply.querySelectorAll(":scope > :is(details, .link)")]
        for other in others:
            other.remove()
        reply.replaceChildren(reply.textContent, *others)
        reply.translate = False  # nothing marks its commands now


def _copy(event: Any) -> None:
    """Through the selection, because a plain-HTTP address has no clipboard API."""
    if button := event.target.closest("[data-copy]"):
        window.getSelection().selectAllChildren(button.closest(".entry").querySelector(".link"))
        button.textContent = "Copied" if window.document.execCommand("copy") else "Now press Ctrl+C"
