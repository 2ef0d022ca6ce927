"""Small conveniences over the browser."""

import asyncio
import json
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import cache
from typing import Any

from pyodide.ffi import JsException, create_proxy, to_js
from pyscript import document, window

from qlab.page.literals import Literals

glue = window.qlabGlue  # static/js/boot.js
COMPOSING = 229  # the key code of a key that an input method has taken
_tasks: set[Any] = set()


@cache
def by_id(name: str) -> Any:
    return document.getElementById(name)


@cache
def commands() -> dict[str, Any]:
    """Each command's usage, examples and spellings, which the build writes into the page."""
    return {found["name"]: found for found in json.loads(by_id("commands").textContent)}


def select(selector: str) -> list[Any]:
    return list(document.querySelectorAll(selector))


def element(tag: str, text: str = "", style: str = "", parent: Any = None) -> Any:
    made = document.createElement(tag)
    if text:
        made.textContent = text
    if style:
        made.className = style
    if parent:
        parent.append(made)
    return made


def literal(tag: str, text: str, style: str = "", parent: Any = None) -> Any:
    """An element whose text stays as it is when the browser translates the page."""
    made = element(tag, text, style, parent)
    made.translate = False
    return made


def prose(tag: str, text: str, style: str = "", parent: Any = None) -> Any:
    """An element whose text may be translated, apart from the commands, code and names in it."""
    made = element(tag, "", style, parent)
    for kind, part in _literals().split(text):
        made.append(part if kind == "prose" else literal("span", part, kind))
    return made


@cache
def _literals() -> Literals:
    return Literals(text for c in commands().values() for text in (c["usage"], *c["examples"]))


def on(target: Any, event: str, handler: Callable[[Any], object], first: bool = False) -> None:
    """For listeners that last as long as the page. Elements that come and go use delegation.

    With `first`, it hears the event before the elements inside the target do.
    """
    (by_id(target) if isinstance(target, str) else target).addEventListener(
        event, create_proxy(handler), first
    )


def on_click(container: Any, attribute: str, handler: Callable[[str], object]) -> None:
    """Calls the handler with the `data-` attribute of whatever was clicked inside."""

    def clicked(event: Any) -> None:
        if found := event.target.closest(f"[data-{attribute}]"):
            handler(found.getAttribute(f"data-{attribute}"))

    on(container, "click", clicked)


def on_key(target: Any, handler: Callable[[Any], object], first: bool = False) -> None:
    """Leaves keys to an input method while it composes text, as for Chinese or Japanese."""

    def pressed(event: Any) -> None:
        # Autofill sends this event with no key. Safari ends a composition before its last key.
        if hasattr(event, "key") and not event.isComposing and event.keyCode != COMPOSING:
            handler(event)

    on(target, "keydown", pressed, first)


def on_font_loaded(handler: Callable[[], object]) -> None:
    """Waits for each font, because Safari does not send the `loadingdone` event."""

    async def wait_for(font: Any) -> None:
        with suppress(JsException):  # the text stays in a fallback font
            await font.loaded
            handler()

    for font in document.fonts:
        if font.status != "loaded":
            start(wait_for(font))


def on_resize(target: Any, handler: Callable[[], object]) -> None:
    window.ResizeObserver.new(create_proxy(lambda *_: handler())).observe(target)


def reveal(*parts: str) -> None:
    """Adds parts of the page to those that are on show."""
    glue.parts.reveal(" ".join(parts))


def is_shown(target: Any) -> bool:
    return bool(target.getClientRects().length)


def scroll_to(target: Any) -> None:
    """Moves only the lab's own lists. `scrollIntoView` would move the page around a frame too."""
    holder = target.parentElement.closest(".scrolls")
    while holder:
        inner, outer = target.getBoundingClientRect(), holder.getBoundingClientRect()
        holder.scrollBy(
            min(inner.left - outer.left, max(inner.right - outer.right, 0)),
            min(inner.top - outer.top, max(inner.bottom - outer.bottom, 0)),
        )
        holder = holder.parentElement.closest(".scrolls")


def press(container: str, attribute: str, value: str) -> None:
    """Marks the one button of a group whose `data-` attribute has this value."""
    for button in select(f"#{container} [aria-pressed]"):
        is_chosen = button.getAttribute(f"data-{attribute}") == value
        button.setAttribute("aria-pressed", str(is_chosen).lower())


def js(value: Any) -> Any:
    return to_js(value, dict_converter=window.Object.fromEntries)


def start(work: Coroutine[Any, Any, object]) -> None:
    """Runs a coroutine in the background."""
    task = asyncio.ensure_future(work)
    _tasks.add(task)
    task.add_done_callback(_tasks.discard)


def rem() -> float:
    return float(window.getComputedStyle(document.documentElement).fontSize.removesuffix("px"))


class Timer:
    """A restartable delay, with one proxy for its whole life."""

    def __init__(self, action: Callable[[], object]) -> None:
        self._action = create_proxy(action)
        self._handle = 0

    def set(self, seconds: float) -> None:
        self.cancel()
        self._handle = window.setTimeout(self._action, seconds * 1000)

    def cancel(self) -> None:
        window.clearTimeout(self._handle)


class NextFrame:
    """Runs an action before the next paint, once however often it is asked for."""

    def __init__(self, action: Callable[[], object]) -> None:
        self._action, self._asked = action, False
        self._proxy = create_proxy(self._run)

    def ask(self) -> None:
        if not self._asked:
            self._asked = True
            window.requestAnimationFrame(self._proxy)

    def _run(self, time: float) -> None:
        self._asked = False
        self._action()
