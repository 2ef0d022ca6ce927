"""Keys that work all over the page: undo, redo, and the way back to the command box."""

from collections.abc import Callable
from typing import Any

from pyscript import document, window

from qlab.page import dom
from qlab.wire.messages import Request

TYPED_IN = "textarea, #editor *, input:not([type=range], [type=checkbox])"


def listen(submit: Callable[[Request], None]) -> None:
    def pressed(event: Any) -> None:
        target, key, box = event.target, event.key, dom.by_id("command")
        is_empty_box = target.matches("#command, #answer") and not target.value
        is_typing = target.matches(TYPED_IN) and not is_empty_box  # text has an undo of its own
        if is_typing or event.altKey or document.querySelector("dialog[open]"):
            return
        if event.ctrlKey or event.metaKey:
            # On a keyboard with other letters, such as Cyrillic, the key's place decides.
            letter = key.lower() if key.isascii() else event.code.removeprefix("Key").lower()
            if letter == "z" or (letter == "y" and event.ctrlKey):
                event.preventDefault()
                submit(Request(text="/redo" if letter == "y" or event.shiftKey else "/undo"))
        elif (key == "/" and not target.matches("select")) or (
            len(key) == 1 and key.isalpha() and target.matches("#lesson button")
        ):
            box.focus()  # a lesson moves the focus, and typing must go on working

    dom.on_key(window, pressed)
