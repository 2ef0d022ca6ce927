"""What a comparison can measure, and the words for each measure."""

from dataclasses import dataclass, replace
from typing import Literal

from qlab.text.errors import clipped
from qlab.wire.comparison import ChartView

Unit = Literal["episode", "step", "sweep"]
ACTION = "action"  # the measure of an action that was named


@dataclass(frozen=True)
class Measure:
    button: str
    noun: str  # for an axis, a column or a sentence
    contest: str  # heads its verdict
    sign: int = 1  # -1 if the lowest comes first
    has_winner: bool = True  # coming first is better, and not merely different
    is_share: bool = False
    is_running_total: bool = False


MEASURES = {
    "return": Measure("Return", "return", "Return while training"),
    "steps": Measure("Steps", "steps", "Fewest steps while training", sign=-1),
    "success": Measure("Success", "share reaching the goal", "Most successes", is_share=True),
    "value": Measure(
        "Start’s value", "value of the start", "Highest value of the start", has_winner=False
    ),
    "rms": Measure("RMS error", "RMS error", "Lowest RMS error", sign=-1),
    "optimal": Measure(
        "Best actions", "share of best actions", "Highest share of best actions", is_share=True
    ),
    "total": Measure("Total", "total reward", "Most reward in total", is_running_total=True),
    "episodes": Measure(
        "Episodes",
        "episodes finished",
        "Most episodes finished",
        has_winner=False,
        is_running_total=True,
    ),
}
OF_PLAY = ("return", "steps", "success", "value")  # recorded of every agent that plays
OF_VALUES = ("rms", "value")  # recorded of every predictor and planner


def described(name: str, unit: Unit, on_a_map: bool, action: str = "") -> Measure:
    if name == ACTION:
        noun = f"share of “{clipped(action)}”"
        return Measure(clipped(action, 16), noun, f"Highest {noun}", 1, False, is_share=True)
    if name == "success" and not on_a_map:
        return replace(MEASURES[name], noun="share ending with a gain")
    if name == "return" and unit == "step":
        return Measure("Reward", "reward per step", "Reward while training")
    if name == "steps" and unit == "step":
        return replace(MEASURES[name], noun="steps per episode")
    return MEASURES[name]


def chart_of(measure: Measure, unit: Unit, width: int) -> ChartView:
    """`width` is the number of episodes, steps or sweeps that a point averages."""
    name = "time step" if unit == "step" else unit
    return ChartView(
        button=measure.button,
        x_label=f"{name} (a point is the mean of {width:,})" if width > 1 else name,
        y_label=measure.noun,
        is_share=measure.is_share,
        verdict="",
    )
