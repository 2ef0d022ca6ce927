"""Keeps the menus, sliders, buttons and the cell inspector true to the lab."""

from typing import Any

from pyscript import document

from qlab.page import dom
from qlab.page.canvas.pen import typeset
from qlab.page.html import knob_html, options_html, slider_text
from qlab.page.workers.engine import Engine
from qlab.text.numbers import exact
from qlab.wire.messages import Cell, Controls, Request

SPEEDS = ("1", "2", "4", "8", "15", "30", "60", "250", "1000", "max")


class ControlPanel:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._shown: Controls | None = None
        self._inputs: dict[str, Any] = {}
        self._view, self._speed = "values", SPEEDS[int(dom.by_id("speed").value)]
        self._rows = [
            (row, row.children[1], row.children[2]) for row in dom.select("#cell-table tbody tr")
        ]
        dom.on("speed", "input", self._change_speed)

    def show(self, controls: Controls) -> None:
        before, self._shown = self._shown, controls
        if not before or controls["agents"] != before["agents"]:
            dom.by_id("agents").innerHTML = options_html(
                {name: name for name in controls["agents"]}
            )
        if not before or controls["maps"] != before["maps"]:
            for option in dom.select("#grids .own"):
                option.remove()
            for name in controls["maps"]:
                dom.literal("option", name, "own", dom.by_id("grids")).value = name
        if not before or controls["parameters"] != before["parameters"]:
            dom.by_id("parameters").innerHTML = "".join(
                knob_html(
                    knob,
                    f"/set {knob['name']}",
                    knob["low"],
                    slider=0.5 <= knob["high"] - knob["low"] <= 1000,
                )
                for knob in controls["parameters"]
            )
            self._inputs = {found.dataset.setting: found for found in dom.select("[data-setting]")}
            before = None
        dom.by_id("edited").hidden = not controls["edited"]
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
        self.show_view(self._view, force=True)

    def show_view(self, view: str, force: bool = False) -> None:
        if view != self._view or force:
            self._view, more = view, dom.by_id("more-views")
            dom.press("views", "command", f"/view {view}")
            is_more = view not in ("values", "arrows", "path", "q")
            more.value = view if is_more else ""
            more.classList.toggle("chosen", is_more)
            dom.by_id("sweep").hidden = view != "sweeps"

    def show_cell(self, cell: Cell) -> None:
        dom.by_id("cell-name").textContent = f"Cell {cell['name']}"
        dom.by_id("cell-extra").textContent = cell["extra_title"]
        dom.by_id("cell-note").textContent = cell["note"]
        dom.by_id("cell-table").hidden = not cell["rows"]
        for (row, q, extra), shown in zip(self._rows, cell["rows"], strict=False):
            row.className, q.textContent, extra.textContent = (
                "best" * shown["best"],
                typeset(shown["q"]),
                typeset(shown["extra"]),
            )

    def _show_setting(self, name: str, controls: Controls) -> None:
        control, value = self._inputs[name], controls["values"][name]
        if control.type == "checkbox":
            control.checked = bool(value)
        elif not (control.matches(":active") or self._engine.is_sending(control.dataset.send)):
            control.value = exact(value)  # a slider that is still being moved is ahead of the lab
        if output := document.getElementById(f"shown-{name}"):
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
