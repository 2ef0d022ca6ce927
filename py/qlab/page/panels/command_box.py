"""The command box: history on the arrow keys, and completion on Tab."""

from collections import deque
from typing import Any

from qlab.page import dom


class CommandBox:
    def __init__(self) -> None:
        self.agents: list[str] = []
        self._box = dom.by_id("command")
        self._commands = dom.commands()
        self._history: deque[str] = deque(maxlen=200)
        self._back = 0  # how far into the history the box is showing
        self._unsent = ""
        dom.on_key(self._box, self._key)
        dom.on(self._box, "input", lambda _: self._hint())

    def remember(self, text: str) -> None:
        if len(text) < 10_000 and [text] != list(self._history)[-1:]:
            self._history.append(text)
        self._back = 0
        self._hint()

    def suggest(self, text: str) -> None:
        """Puts a command in the box, for the user to change or to send."""
        self._box.value, self._back = text[:1000], 0
        self._box.focus()
        self._hint()

    def _key(self, event: Any) -> None:
        key, box = event.key, self._box
        if key in ("ArrowUp", "ArrowDown"):
            event.preventDefault()
            self._unsent = self._unsent if self._back else box.value
            self._back = min(
                max(self._back + (1 if key == "ArrowUp" else -1), 0), len(self._history)
            )
            box.value = self._history[-self._back] if self._back else self._unsent
        elif key == "Escape":
            box.value = ""
        elif (
            key in ("Tab", "ArrowRight")
            and not event.shiftKey
            and box.selectionStart == len(box.value)
        ):
            if rest := self._completion(box.value)[0]:  # with nothing to add, Tab moves on as ever
                event.preventDefault()
                box.value += rest
        else:
            return
        self._hint()

    def _hint(self) -> None:
        typed = self._box.value
        hint = "".join(self._completion(typed))
        dom.by_id("completion").replaceChildren(dom.element("span", typed if hint else ""), hint)

    def _completion(self, typed: str) -> tuple[str, str]:
        """What Tab would add, and a reminder of what can follow that."""
        word, space, argument = typed.lower().removeprefix("/").partition(" ")
        names = [name for name in self._commands if name.startswith(word)]
        if not word or not names or len(typed) > 40 or (space and word not in names):
            return "", ""
        name = word if word in names else names[0]
        usage = self._commands[name]["usage"][len(name) + 1 :]
        if not space:
            return name[len(word) :], usage
        if not argument:
            return "", usage.strip()
        options = self.agents if name == "agent" else self._commands[name]["examples"]
        fitting = [o for o in options if o.lower().startswith(argument) and not o[0].isdigit()]
        return min(fitting, key=len)[len(argument) :] if fitting else "", ""
