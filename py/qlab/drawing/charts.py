"""What a chart shows, whichever library draws it: its lines, marks, ranges and words."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

from qlab.drawing.palette import DASHES, Theme
from qlab.text.numbers import short
from qlab.wire.comparison import Comparison, SeriesView
from qlab.wire.messages import Curve
from qlab.wire.packing import unpacked

Y_LABELS = {
    "return": "return",
    "steps": "steps",
    "success": "share reaching the goal",
    "value": "value of the start",
    "error": "error",
}


@dataclass(frozen=True)
class Style:
    colour: str
    dashes: tuple[int, ...] = ()
    banded: bool = False


@dataclass
class Plot:
    x: list[float]
    styles: tuple[Style, ...]
    columns: list[Sequence[float | None]]  # for each style its line, then any band's top and bottom
    x_range: tuple[float, float]
    y_range: tuple[float, float]
    whole_x: bool = True
    dots: list[tuple[float, float]] = field(default_factory=list)
    crosses: list[tuple[float, float]] = field(default_factory=list)
    target: float | None = None
    target_label: str = ""
    key: str = ""  # what a cross means


def curve_plot(curve: Curve, colours: Theme) -> Plot:
    points, mean, missed = (unpacked(curve[name]).tolist() for name in ("points", "mean", "missed"))
    x = [curve["first"] + i * curve["width"] for i in range(len(points))]
    must_show = [0.0] * (curve["kind"] == "steps") + (
        [] if curve["line"] is None else [curve["line"]]
    )
    if curve["kind"] == "steps" and curve["line"]:
        must_show.append(2 * curve["line"])
    marked = [] if curve["kind"] == "value" else list(zip(x, points, missed, strict=True))
    return Plot(
        x=x,
        styles=(Style(colours.accent),),
        columns=[mean],
        x_range=(curve["first"] - curve["width"], max([curve["first"] + 19, *x[-1:]])),
        y_range=span(points, must_show + mean[-1:]),
        dots=[(episode, y) for episode, y, share in marked if share < 0.5],
        crosses=[(episode, y) for episode, y, share in marked if share >= 0.5],
        target=curve["line"],
        target_label=curve["line_label"],
        key="missed the goal" if curve["width"] == 1 else "mostly missed",
    )


def axis_labels(comparison: Comparison, metric: str) -> tuple[str, str]:
    chart = comparison["charts"][metric]
    return chart["x_label"], chart["y_label"]


def styles_of(comparison: Comparison, metric: str, colours: Theme) -> dict[str, Style]:
    """By label: a line for each variant or, against a parameter, for each agent."""
    labels = [line_of(series, metric) for series in comparison["series"]]
    return {
        label: Style(colours.series[i % len(colours.series)], DASHES[i % len(DASHES)], banded=True)
        for i, label in enumerate(dict.fromkeys(filter(None, labels)))
    }


def line_of(series: SeriesView, metric: str) -> str:
    return series["sweep"] if metric == "sweep" else series["label"]


def comparison_plot(comparison: Comparison, metric: str, colours: Theme) -> Plot:
    styles = styles_of(comparison, metric, colours)
    # For each line, its (mean, half-width) by x.
    lines: dict[str, dict[float, tuple[float, float]]] = {label: {} for label in styles}
    x = unpacked(comparison["x"]).tolist()
    if metric == "sweep":  # an agent that lacks the parameter is a level line
        x = sorted({s["point"][0] for s in comparison["series"] if len(s["point"]) == 3}) or [0.0]
    for series in comparison["series"]:
        if metric == "sweep" and series["point"]:
            *at, mean, half = series["point"]
            lines[series["sweep"]] |= dict.fromkeys(at or x, (mean, half))
        elif band := series["bands"].get(metric):
            pairs = zip(unpacked(band["mean"]), unpacked(band["half"]), strict=True)
            lines[series["label"]] = {
                at: p for at, p in zip(x, pairs, strict=True) if not math.isnan(p[0])
            }
    columns: list[Sequence[float | None]] = [
        [points[at][0] + side * points[at][1] if at in points else None for at in x]
        for points in lines.values()
        for side in (0, 1, -1)
    ]
    shown = [
        y for column in columns[:: 1 if metric == "sweep" else 3] for y in column if y is not None
    ]
    finals = [column[-1] for column in columns if column[-1] is not None]
    target = comparison["optimal"] if metric == "value" else None
    pad = (x[-1] - x[0]) * 0.03 or 0.5
    return Plot(
        x=x,
        styles=tuple(styles.values()),
        columns=columns,
        x_range=(x[0] - pad, x[-1] + pad) if metric == "sweep" else (0, max(x[-1], 2)),
        y_range=(0, 1.03)
        if comparison["charts"][metric]["is_share"]
        else span(shown, finals + ([] if target is None else [target])),
        whole_x=metric != "sweep",
        dots=[
            (at, mean)
            for points in lines.values()
            for at, (mean, _) in points.items()
            if metric == "sweep" or len(x) == 1
        ],
        target=target,
        target_label=f"V*: {short(target or 0)}",
    )


def comparison_heading(comparison: Comparison) -> tuple[str, str]:
    title = (comparison["board"] and comparison["board"]["title"]) or "Comparison"
    return title, f"Mean of {comparison['title']}, with 95% bands"


def span(values: list[float], must_show: list[float]) -> tuple[float, float]:
    """A range for the y axis. Wild early episodes may run off it, or the rest would be flat."""
    everything = sorted(values) + must_show or [0.0]
    low, high = min(everything), max(everything)
    if (cut := len(values) // 20) > 1:
        usual = everything[cut : len(values) - cut] + must_show
        reach = 1.5 * (max(usual) - min(usual))
        if 0 < 4 * reach < high - low:
            low, high = max(low, min(usual) - reach), min(high, max(usual) + reach)
    margin = (high - low) * 0.08 if high - low > 1e-9 * abs(high) else abs(high) * 0.1 or 0.5
    return 0 if low == 0 < high else low - margin, high + margin
