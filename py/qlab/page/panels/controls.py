"""Keeps the menus, sliders and buttons true to the lab."""

from typing import Any, Final

from pyscript import document

from qlab.page import dom
from qlab.page.html import knob_html, options_html, slider_text
from qlab.page.workers.engine import Engine
from qlab.text.numbers import ONE_OVER_N, counted, exact
from qlab.wire.messages import Controls, Knob, Move, Request

SPEEDS = ("1", "2", "4", "8", "15", "30", "60", "250", "1000", "max")
KNOB_PARTS: Final = ("parameters", "world_parameters", "on_a_map", "unused")
OFFER_PARTS: Final = ("view", "views", "curves", "kind", "has_v", "followed", "can_explore")
LABELS = {  # for an agent that keeps Q, one that keeps V, and a planner
    "label[for='set-q0']": ("Starting Q ↺", "Starting V ↺", "Starting V ↺"),
    "[data-command='/export q']": ("Q table as CSV", "V table as CSV", "V table as CSV"),
    "[data-command='/export npy']": ("Q table for NumPy", "V table for NumPy", "V table for NumPy"),
    "[data-command='/export episodes']": ("Episodes as CSV", "Episodes as CSV", "Sweeps as CSV"),
}


class ControlPanel:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._shown: Controls | None = None
        self._inputs: dict[str, Any] = {}
        self._speed = SPEEDS[int(dom.by_id("speed").value)]
        self._fixed_alpha = 0.1
        dom.on("speed", "input", self._change_speed)

    def show(self, controls: Controls) -> None:
        before, self._shown = self._shown, controls
        if not before or controls["own_agents"] != before["own_agents"]:
            _list_own("own-agents", controls["own_agents"])
        if not before or controls["worlds"] != before["worlds"]:
            _list_own("own-worlds", controls["worlds"])
        if not before or any(controls[part] != before[part] for part in KNOB_PARTS):
            self._show_knobs(controls)
            before = None
        if not before or any(controls[part] != before[part] for part in OFFER_PARTS):
            _show_offers(controls)
            _show_training(controls["kind"] == "planner")
            self._show_speed(self._speed)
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

    def show_moves(self, moves: list[Move]) -> None:
        """The focus stays among the buttons, so that a keyboard can go on playing."""
        holder = dom.by_id("moves")
        dom.by_id("pad").hidden = dom.by_id("move-keys").hidden = not moves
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
        groups = (controls["world_parameters"], "world-"), (controls["parameters"], "")
        dom.by_id("parameters").innerHTML = "".join(
            knob_html(k, f"/set {k['name']}", k["low"], _suits_a_slider(k, controls), prefix)
            for knobs, prefix in groups
            for k in knobs
        )
        of_world = {knob["name"] for knob in controls["world_parameters"]}
        self._inputs = {}
        for found in dom.select("[data-setting]"):
            name = found.dataset.setting
            is_stale = name in of_world and not found.closest("#parameters")
            is_unused = name in controls["unused"] or name not in controls["values"]
            found.parentElement.hidden = is_stale or is_unused
            if not found.parentElement.hidden:
                self._inputs[name] = found
        dom.by_id("tab-state").textContent = "Cell" if controls["on_a_map"] else "State"
        for found in dom.select("[data-only]"):
            found.hidden = found.disabled = (found.dataset.only == "map") != controls["on_a_map"]

    def _show_setting(self, name: str, controls: Controls) -> None:
        control, value = self._inputs[name], controls["values"][name]
        if control.type == "checkbox":
            control.checked = bool(value)
        # A slider that is still being moved is ahead of the lab.
        elif not (control.matches(":active") or self._engine.is_sending(control.dataset.send)):
            control.value = exact(0 if value == ONE_OVER_N else value)
        if name == "alpha":
            self._show_averaging(value)
        if output := document.getElementById(control.id.replace("set-", "shown-", 1)):
            now = f", now {controls['now'][name]}" if name in controls["now"] else ""
            output.textContent = slider_text(value, control.step == "1") + now

    def _show_averaging(self, alpha: float) -> None:
        """Pressed again, the 1/n button goes back to the last fixed α."""
        button, is_on = dom.by_id("averaging"), alpha == ONE_OVER_N
        self._fixed_alpha = self._fixed_alpha if is_on else alpha
        button.setAttribute("aria-pressed", str(is_on).lower())
        button.dataset.command = f"/alpha {exact(self._fixed_alpha if is_on else ONE_OVER_N)}"
        self._inputs["alpha"].ariaValueText = exact(alpha)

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
        unit = "sweep" if self._shown and self._shown["kind"] == "planner" else "step"
        text = "Full speed" if speed == "max" else f"{speed} {unit}s a second"
        text = f"1 {unit} a second" if speed == "1" else text
        slider.ariaValueText = dom.by_id("speed-text").textContent = text


def _suits_a_slider(knob: Knob, controls: Controls) -> bool:
    """A slider has a few hundred places, and none between 0 and 0.01."""
    is_tiny = 0 < abs(controls["values"].get(knob["name"], 0)) < 0.01
    return 0.5 <= knob["high"] - knob["low"] <= 200 and not is_tiny


def _list_own(group: str, names: list[str]) -> None:
    dom.by_id(group).innerHTML = options_html({name: name for name in names})
    dom.by_id(group).hidden = not names


def _show_offers(controls: Controls) -> None:
    """Only the views, curves and buttons that suit the agent."""
    view, views = controls["view"], controls["views"]
    main = dom.by_id("main")
    main.dataset.kind, main.dataset.view = controls["kind"], view
    for group, offered in (("views", views), ("curves", controls["curves"])):
        for button in dom.select(f"#{group} > [aria-pressed]"):
            button.hidden = button.dataset.command.split()[1] not in offered
    for option in dom.select("#more-views option:not([value=''])"):
        # Safari shows a hidden option, so it is disabled too.
        option.hidden = option.disabled = option.value not in views
    dom.press("views", "command", f"/view {view}")
    more, is_more = dom.by_id("more-views"), view not in ("values", "arrows", "path", "q")
    more.value = view if is_more else ""
    more.classList.toggle("chosen", is_more)
    dom.by_id("sweep").hidden = view != "sweeps"
    dom.by_id("drops").hidden = not controls["can_explore"]
    dom.by_id("following").hidden = not controls["followed"]
    dom.by_id("follow").value = controls["followed"]
    column = 2 if controls["kind"] == "planner" else int(controls["has_v"])
    for selector, labels in LABELS.items():
        document.querySelector(selector).textContent = labels[column]


def _show_training(is_planner: bool) -> None:
    step = dom.by_id("step")
    step.textContent, step.dataset.command = (
        ("Sweep", "/iterate") if is_planner else ("Step", "/step")
    )
    for button, episodes, sweeps in zip(
        dom.select(".more-training"), (1, 20, 100), (5, 20, 100), strict=True
    ):
        count, noun, verb = (
            (sweeps, "sweep", "iterate") if is_planner else (episodes, "episode", "episode")
        )
        button.textContent, button.dataset.command = counted(count, noun), f"/{verb} {count}"
