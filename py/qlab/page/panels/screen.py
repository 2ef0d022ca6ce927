"""Brings in the parts of the page as they are needed, and shows each control that is spoken of.

An element says in `data-part` which part it belongs to. A command's control is the element that
has it in `data-for`, or else the first one that sends it.
"""

from collections.abc import Callable, Iterable
from functools import lru_cache
from typing import Any

from pyscript import document

from qlab.page import dom
from qlab.page.postponing import Postponer
from qlab.wire.card import LessonView
from qlab.wire.messages import Answer, Controls, Request, split_command
from qlab.wire.prose import commands_of

PLACES = ":is(header > [data-part]:not(.menu), #tools, #training, #numbers, #curves, #tabs)"
BESIDE_THE_PICTURE = "#tools, #numbers, #curves"  # a chart takes their place


class Screen:
    def __init__(
        self, spellings: dict[str, str], show_picture: Callable[[], None], postponer: Postponer
    ) -> None:
        self._postponer = postponer
        self._found: list[Any] = []  # the controls that are wanted
        self._spellings, self._show_picture = spellings, show_picture
        self._of_step: list[str] = []  # selectors, as are the next two
        self._of_reply: list[str] = []
        self._parameters: list[str] = []
        self._has_unfolded = False
        self._step: object = None
        self._controls: Controls | None = None

    def show_controls(self, controls: Controls) -> None:
        """A choice that differs from a new lab's is never out of sight."""
        before, self._controls = self._controls, controls
        changed = {
            "world": controls["grid"] != _first_option("grids"),
            "agent": controls["agent"] != _first_option("agents"),
            "views": controls["view"] != "values",
            "undo": controls["undo"] or controls["redo"],
            "code": controls["edited"] or controls["world_label"] != controls["grid"],
            "parameters": _parameters_of(controls) or controls["followed"],
            "cell": controls["kind"] == "planner",
        }
        parts = [part for part, differs in changed.items() if differs]
        for name, (part, usual) in _usual_settings().items():
            if controls["values"].get(name, usual) != usual:
                parts.append(part)
        dom.reveal(*parts)
        if not before:
            self._parameters = _parameters_of(controls)

    def show_lesson(self, lesson: LessonView) -> None:
        if self._step == (step := (lesson["place"], lesson["wanted"])):
            return
        self._step = step
        commands = [button["command"] for button in lesson["actions"]]
        commands += commands_of(lesson["paragraphs"])
        dom.reveal(*lesson["parts"])
        self._of_step = [*map(_part, lesson["wanted"]), *map(self._control_of, commands)]
        self._of_step += map(_setting, lesson["settings"])
        self._bring_into_view()

    def answered(self, request: Request, answer: Answer) -> None:
        """A reply speaks of its command's control, the parts that it names, and new sliders."""
        named = (effect["name"] for effect in answer["effects"][:5] if effect["kind"] == "show")
        parts = " ".join(named)[:1000].split()
        control = self._control_of(request["text"])
        wanted = [*map(_part, parts), control]
        if answer["ok"] and any(c.closest(BESIDE_THE_PICTURE) for c in _first_of_each([control])):
            self._show_picture()
        if self._controls:
            known, self._parameters = self._parameters, _parameters_of(self._controls)
            if all(effect["kind"] != "focus" for effect in answer["effects"]):  # it is no lesson's
                wanted += [selector for selector in self._parameters if selector not in known]
        if not answer["ok"]:
            dom.reveal("latest")
        if wanted != self._of_reply or parts:
            self._of_reply = wanted
            dom.reveal(*parts)
            self._bring_into_view()

    def _control_of(self, command: str) -> str:
        word, rest = split_command(command[:100])
        name = self._spellings.get(word, "")
        if name == "set":
            return _setting(rest.lower().partition(" ")[0])
        if not name:
            return ""
        if document.querySelector(named := f'[data-for~="{name}"]'):
            return named
        sends = f'[data-send="/{name}"], [data-command="/{name}"], [data-command^="/{name} "]'
        return f"{PLACES} :is({sends})"

    def _bring_into_view(self) -> None:
        """A small screen has room only for the wanted ones. The reply's are scrolled to last."""
        for element in dom.select(".wanted"):
            element.classList.remove("wanted")
        found = list(_first_of_each([*self._of_step, *reversed(self._of_reply)]))
        for control in found:
            dom.reveal(control.closest("[data-part]").dataset.part.split()[0])
            holder = control
            while holder:
                holder.classList.add("wanted")
                holder = holder.parentElement.closest("[data-part]")
        self._unfold()
        self._found = found
        self._postponer.do(self._scroll)

    def _scroll(self) -> None:
        for control in self._found:
            dom.scroll_to(control)

    def _unfold(self) -> None:
        """Opens the further settings for as long as one is wanted, unless the user opened them."""
        fold = dom.by_id("more-settings")
        if fold.querySelector(".wanted"):
            self._has_unfolded, fold.open = self._has_unfolded or not fold.open, True
        elif self._has_unfolded:
            self._has_unfolded = fold.open = False


def _first_of_each(selectors: Iterable[str]) -> Iterable[Any]:
    """A setting comes with its label and its value."""
    for selector in filter(None, selectors):
        usable = (e for e in dom.select(selector) if not e.closest("[hidden]"))
        if element := next(usable, None):
            yield element.closest(".knob") or element


def _part(name: str) -> str:
    return f'[data-part="{name}"]:not(.compact-only)' if name.isalpha() else ""


def _setting(name: str) -> str:
    return f'[data-setting="{name}"]' if name.isidentifier() else ""


def _parameters_of(controls: Controls) -> list[str]:
    return [_setting(k["name"]) for k in controls["world_parameters"] + controls["parameters"]]


@lru_cache
def _first_option(menu: str) -> str:
    return str(document.querySelector(f"#{menu} option").value)


@lru_cache(maxsize=1)
def _usual_settings() -> dict[str, tuple[str, float]]:
    """The part and the first value of each setting that the page is built with."""
    return {
        field.dataset.setting: (
            field.closest("[data-part]").dataset.part,
            float(field.defaultValue),
        )
        for field in dom.select(":is(#controls, #more-settings) > .knob [data-setting]")
    }
