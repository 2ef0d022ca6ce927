"""Keeps the menus, sliders, buttons and the inspector true to the lab."""

from typing import Any, Final

from pyscript import document

from qlab.drawing.pen import typeset
from qlab.page import dom
from qlab.page.html import knob_html, options_html, slider_text
from qlab.page.workers.engine import Engine
from qlab.text.numbers import exact
from qlab.wire.messages import Cell, Controls, Knob, Move, Request

SPEEDS = ("1", "2", "4", "8", "15", "30", "60", "250", "1000", "max")
KNOB_PARTS: Final = ("parameters", "world_parameters", "on_a_map")


class ControlPanel:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._shown: Controls | None = None
        self._inputs: dict[str, Any] = {}
        self._speed = SPEEDS[int(dom.by_id("speed").value)]
        self._rows: list[tuple[Any, Any, Any, Any]] = []  # each with its three cells
        dom.select("#cell-table tbody")[0].replaceChildren()
        dom.on("speed", "input", self._change_speed)

    def show(self, controls: Controls) -> None:
        before, self._shown = self._shown, controls
        if not before or controls["agents"] != before["agents"]:
            dom.by_id("agents").innerHTML = options_html(
                {name: name for name in controls["agents"]}
            )
        if not before or controls["worlds"] != before["worlds"]:
            own = dom.by_id("own-worlds")
            own.innerHTML = options_html({name: name for name in controls["worlds"]})
            own.hidden = not controls["worlds"]
        if not before or any(controls[part] != before[part] for part in KNOB_PARTS):
            self._show_knobs(controls)
            before = None
        if not before or controls["view"] != before["view"]:
            _show_view(controls["view"])
        badge, is_world_edited = dom.by_id("edited"), controls["world_label"] != controls["grid"]
        badge.hidden = not (controls["edited"] or is_world_edited)
        badge.dataset.command = "/code" if controls["edited"] else "/code world"
        undo, redo = controls["undo"], controls["redo"]
        dom.by_id("undo").title = f"Take back {undo} (Ctrl+Z)" if undo else "Nothing to undo"
        dom.by_id("redo").title = f"Bring back {redo} (Ctrl+Shift+Z)" if redo else "Nothing to redo"
        if controls["playing"] and not dom.by_id("speed").matches(":active"):
            self._show_speed("max" if controls["speed"] is None else exact(controls["speed"]))
        self._show_play()
        for name in self._inputs:
            if not before or any(
                controls[part].get(name) != before[part].get(name) for part in ("values", "now")
            ):
                self._show_setting(name, controls)
        dom.by_id("grids").value, dom.by_id("agents").value = controls["grid"], controls["agent"]

    def revert(self) -> None:
        """After a refusal, no control goes on showing what was refused."""
        if controls := self._shown:
            self._shown = None
            self.show(controls)

    def show_cell(self, cell: Cell) -> None:
        dom.by_id("cell-name").textContent = cell["title"]
        dom.by_id("cell-extra").textContent = cell["extra_title"]
        dom.by_id("cell-note").textContent = cell["note"]
        dom.by_id("cell-table").hidden = not cell["rows"]
        for row, *_ in self._rows[len(cell["rows"]) :]:
            row.remove()
        del self._rows[len(cell["rows"]) :]
        self._rows += [_new_row() for _ in cell["rows"][len(self._rows) :]]
        for (row, action, q, extra), shown in zip(self._rows, cell["rows"], strict=True):
            row.className, action.textContent = "best" if shown["best"] else "", shown["action"]
            q.textContent, extra.textContent = typeset(shown["q"]), typeset(shown["extra"])

    def show_moves(self, moves: list[Move]) -> None:
        """The focus stays among the buttons, so that a keyboard can go on playing."""
        holder = dom.by_id("moves")
        focused = holder.querySelector(":focus")
        wanted = focused and focused.dataset.command
        holder.replaceChildren()
        for number, move in enumerate(moves):
            button = dom.literal("button", move["label"], parent=holder)
            button.dataset.command = move["command"]
            button.ariaLabel = f"Move {move['name']}"
            if focused and (not number or move["command"] == wanted):
                button.focus(dom.js({"preventScroll": True}))

    def _show_knobs(self, controls: Controls) -> None:
        """Whatever only a map has is hidden in any other world, and the other way round."""
        dom.by_id("parameters").innerHTML = "".join(
            knob_html(knob, f"/set {knob['name']}", knob["low"], _suits_a_slider(knob), prefix)
            for knobs, prefix in (
                (controls["world_parameters"], "world-"),
                (controls["parameters"], ""),
            )
            for knob in knobs
        )
        of_world = {knob["name"] for knob in controls["world_parameters"]}
        self._inputs = {}
        for found in dom.select("[data-setting]"):
            name = found.dataset.setting
            is_stale = name in of_world and not found.closest("#parameters")
            found.parentElement.hidden = is_stale or name not in controls["values"]
            if not found.parentElement.hidden:
                self._inputs[name] = found
        for found in dom.select("[data-only]"):
            found.hidden = found.disabled = (found.dataset.only == "map") != controls["on_a_map"]

    def _show_setting(self, name: str, controls: Controls) -> None:
        control, value = self._inputs[name], controls["values"][name]
        if control.type == "checkbox":
            control.checked = bool(value)
        elif not (control.matches(":active") or self._engine.is_sending(control.dataset.send)):
            control.value = exact(value)  # a slider that is still being moved is ahead of the lab
        if output := document.getElementById(control.id.replace("set-", "shown-", 1)):
            now = f", now {controls['now'][name]}" if name in controls["now"] else ""
            output.textContent = slider_text(value, control.step == "1") + now

    def _show_play(self) -> None:
        button, playing = dom.by_id("play"), self._engine.is_playing
        button.textContent = "Stop" if playing else "Play"
        button.dataset.command = "/stop" if playing else f"/play {self._speed}"

    def _change_speed(self, event: Any) -> None:
        self._show_speed(SPEEDS[int(event.target.value)])
        self._show_play()
        if self._engine.is_playing:
            self._engine.submit(Request(text=f"/play {self._speed}", gesture="speed"))

    def _show_speed(self, speed: str) -> None:
        slider, self._speed = dom.by_id("speed"), speed
        slider.value = sum(speed == "max" or float(step) < float(speed) for step in SPEEDS[:-1])
        slider.ariaValueText = f"{speed} steps a second"
        dom.by_id("speed-text").textContent = speed if speed == "max" else f"{speed}/s"


def _suits_a_slider(knob: Knob) -> bool:
    return 0.5 <= knob["high"] - knob["low"] <= 1000


def _show_view(view: str) -> None:
    dom.press("views", "command", f"/view {view}")
    more, is_more = dom.by_id("more-views"), view not in ("values", "arrows", "path", "q")
    more.value = view if is_more else ""
    more.classList.toggle("chosen", is_more)
    dom.by_id("sweep").hidden = view != "sweeps"


def _new_row() -> tuple[Any, Any, Any, Any]:
    row = dom.element("tr", parent=dom.select("#cell-table tbody")[0])
    action = dom.literal("th", "", parent=row)
    action.scope = "row"
    return row, action, dom.element("td", parent=row), dom.element("td", parent=row)
