"""The Compare tab's form. It writes the command that a person could type."""

import re
from typing import Any

from qlab.page import dom
from qlab.page.html import options_html
from qlab.page.workers.engine import Engine
from qlab.wire.messages import Controls, Request

PARTNERS = {
    "agent": ("q-learning", "sarsa"),
    "predictor": ("td", "mc-prediction"),
    "planner": ("value-iteration", "policy-iteration"),
}
USUAL_LENGTHS = {"episodes": "200", "steps": "2000", "sweeps": "30"}
USUAL_RUNS = "20"
OF_A_PLANNER = ("", "rms", "value")
AGAINST = {"end": "{}, at the end", "all": "{}, over the run"}
VARIED = ("", "-2")  # the ends of the ids of the two settings that can be varied


def _field(name: str) -> Any:
    return dom.by_id(f"compare-{name}")


class CompareForm:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._offered: object = None
        self._agent, self._kind, self._unit = "", "agent", "episodes"
        self._variables: list[str] = []
        dom.on("compare-form", "submit", self._submit)
        dom.on("compare-form", "change", lambda _: self._settle())
        dom.on("compare-add", "change", self._add)

    def show(self, controls: Controls) -> None:
        agent, kind, names = controls["agent"], controls["kind"], controls["variables"]
        own = controls["own_agents"].copy()
        if controls["edited"]:
            own.append(f"{agent}:original")
        if (offered := (agent, kind, own, names, controls["actions"])) == self._offered:
            return
        self._offered, self._variables = offered, names
        if (agent, kind) == (self._agent, self._kind):
            ticked = [name for name in self._ticked() if name in (*controls["agents"], *own)]
        else:
            ticked = [agent, next(name for name in PARTNERS[kind] if name != agent)]
        if (kind == "planner") != (self._kind == "planner"):
            _field("unit").value = "sweeps" if kind == "planner" else "episodes"
        self._agent, self._kind = agent, kind
        for label in dom.select("#compare-agents label"):
            label.remove()
        for name in ticked:
            self._tick(name)
        _offer(_field("own"), {name: name for name in own})
        _offer(_field("actions"), {f'"{name}"': name for name in controls["actions"]})
        for end in VARIED:
            _offer(_field(f"name{end}"), {"": "nothing"} | {name: name for name in names})
        self._settle()

    def _ticked(self) -> list[str]:
        return [box.value for box in dom.select("#compare-agents input:checked")]

    def _tick(self, name: str) -> None:
        boxes = [box for box in dom.select("#compare-agents input") if box.value == name]
        if not boxes:
            label = dom.literal("label", "", parent=_field("agents"))
            boxes = [dom.element("input", parent=label)]
            label.append(name)
        boxes[0].type, boxes[0].value, boxes[0].checked = "checkbox", name, True

    def _add(self, event: Any) -> None:
        if name := event.target.value:
            self._tick(name)
        event.target.value = ""

    def _settle(self) -> None:
        """Shows only the choices that make sense after the others."""
        is_varying, unit = bool(_field("name").value), _field("unit").value
        _field("second").hidden = _field("against").parentElement.hidden = not is_varying
        if not is_varying:
            _field("name-2").value = _field("against").value = ""
        for option in dom.select("#compare-against option")[1:]:
            option.textContent = AGAINST[option.value].format(_field("name").value)
        for end in VARIED:
            values = _field(f"values{end}")
            values.required = bool(_field(f"name{end}").value)
            values.hidden = values.disabled = not values.required
        for option in dom.select("#compare-measure option"):
            is_of_play = unit == "sweeps" and option.value not in OF_A_PLANNER
            option.disabled = is_of_play or (option.value == "episodes" and unit != "steps")
            if option.disabled and option.selected:
                _field("measure").value = ""
        if unit != self._unit:
            if _field("episodes").value == USUAL_LENGTHS[self._unit]:
                _field("episodes").value = USUAL_LENGTHS[unit]
            if "sweeps" in (unit, self._unit):  # a planner's runs are all the same
                _field("runs").value = "1" if unit == "sweeps" else USUAL_RUNS
            self._unit = unit

    def _submit(self, event: Any) -> None:
        event.preventDefault()
        words = self._ticked()
        for end in VARIED:
            if name := _field(f"name{end}").value:  # a space alone separates values too
                typed = _field(f"values{end}").value.strip()
                words.append(name + "=" + re.sub(r"\s*([,;])\s*|\s+", lambda m: m[1] or ",", typed))
        options = {"runs": _field("runs").value, self._unit: _field("episodes").value}
        if measure := _field("measure").value:
            options["y"] = measure
        if over := _field("against").value:
            options |= {"x": _field("name").value, "over": over}
        for name, value in options.items():
            words.append(f"--{name}={value}" if name in self._variables else f"{name}={value}")
        self._engine.submit(Request(text=f"/compare {' '.join(words)}"))


def _offer(holder: Any, labels: dict[str, str]) -> None:
    """Fills a menu, or a group of one. What was chosen stays so, if it is still there."""
    menu = holder.closest("select")
    chosen = menu.value
    holder.innerHTML, holder.hidden = options_html(labels), not labels
    menu.value = chosen
    menu.selectedIndex = max(menu.selectedIndex, 0)
