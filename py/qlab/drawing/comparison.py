"""The chart of a comparison, whichever library draws it."""

import math
from collections.abc import Sequence

from qlab.drawing.charts import Plot, Style, span
from qlab.drawing.palette import DASHES, Theme
from qlab.text.decimals import decimal
from qlab.wire.comparison import SWEEP, Comparison, SeriesView
from qlab.wire.packing import unpacked

Points = dict[float, tuple[float, float]]  # a line's mean and half-width by x. A lost one is NaN.
MAX_BANDS = 7  # more bands than this would hide the lines
MAX_KEY = 20
BAND_ROOM = 0.2  # the share of its range that the y axis may grow by at each end


def axis_labels(comparison: Comparison, metric: str) -> tuple[str, str]:
    chart = comparison["charts"][metric]
    return chart["x_label"], chart["y_label"]


def styles_of(comparison: Comparison, metric: str, colours: Theme) -> dict[str, Style]:
    """By label: a line for each variant or, against a parameter, for each of the other things."""
    labels = dict.fromkeys(filter(None, (line_of(s, metric) for s in comparison["series"])))
    dotted = metric == SWEEP or len(unpacked(comparison["x"])) == 1
    level = {s["sweep"] for s in comparison["series"] if metric == SWEEP and len(s["point"]) == 2}
    styles = {}
    for i, label in enumerate(labels):
        turn, colour = divmod(i, len(colours.series))
        dashes = DASHES[(colour + turn) % len(DASHES)]
        is_banded, is_dotted = len(labels) <= MAX_BANDS, dotted and label not in level
        styles[label] = Style(colours.series[colour], dashes, is_banded, is_dotted)
    return styles


def key_of(styles: dict[str, Style]) -> list[tuple[str, Style | None]]:
    """A longer key would leave no room for the chart. The table marks every variant's line."""
    key: list[tuple[str, Style | None]] = [*styles.items()]
    if len(key) > MAX_KEY:
        key[MAX_KEY - 1 :] = [(f"and {len(key) - MAX_KEY + 1} more", None)]
    return key


def line_of(series: SeriesView, metric: str) -> str:
    return series["sweep"] if metric == SWEEP else series["label"]


def comparison_plot(comparison: Comparison, metric: str, colours: Theme) -> Plot:
    styles = styles_of(comparison, metric, colours)
    x, lines = _by_parameter(comparison) if metric == SWEEP else _by_time(comparison, metric)
    columns: list[Sequence[float | None]] = [
        [points[at][0] + side * points[at][1] if at in points else None for at in x]
        for label, points in lines.items()
        for side in ((0, 1, -1) if styles[label].banded else (0,))
    ]
    target = comparison["optimal"] if metric == "value" else None
    is_share = comparison["charts"][metric]["is_share"]
    return Plot(
        x=x,
        styles=tuple(styles.values()),
        columns=columns,
        x_range=(x[0], x[-1]) if metric == SWEEP else (0, max(x[-1], 2)),
        y_range=(0, 1) if is_share else _y_range(comparison, metric, lines, target),
        whole_x=all(at % 1 == 0 for at in x) or metric != SWEEP,
        y_scale="share" if is_share else "plain",
        target=target,
        target_label=f"V*: {decimal(target or 0)}",
    )


def _by_time(comparison: Comparison, metric: str) -> tuple[list[float], dict[str, Points]]:
    x, lines = unpacked(comparison["x"]).tolist(), {}
    for series in comparison["series"]:
        band = series["bands"].get(metric)
        pairs = zip(unpacked(band["mean"]), unpacked(band["half"]), strict=True) if band else ()
        lines[series["label"]] = dict(zip(x, pairs, strict=False))
    return x, lines


def _by_parameter(comparison: Comparison) -> tuple[list[float], dict[str, Points]]:
    """An agent that lacks the parameter is a level line."""
    x = sorted({s["point"][0] for s in comparison["series"] if len(s["point"]) in (1, 3)}) or [0.0]
    lines: dict[str, Points] = {}
    for series in comparison["series"]:
        points = lines.setdefault(series["sweep"], {})
        match series["point"]:
            case [at, mean, half]:
                points[at] = mean, half
            case [mean, half]:
                points |= dict.fromkeys(x, (mean, half))
            case [at]:
                points[at] = math.nan, math.nan
    return x, lines


def _y_range(
    comparison: Comparison, metric: str, lines: dict[str, Points], target: float | None
) -> tuple[float, float]:
    """Values that are on their way to diverging may run off it, or the rest would be flat."""
    lost = {series["label"] for series in comparison["series"] if series["error"]}
    sound = [points for label, points in lines.items() if metric == SWEEP or label not in lost]
    found = [
        [p for p in points.values() if not math.isnan(p[0])] for points in sound or lines.values()
    ]
    sizes, usual = [abs(mean) for points in found for mean, _ in points], comparison["usual"]
    is_of_values = (comparison["measure"] if metric == SWEEP else metric) in ("rms", "value")
    is_wild = max(sizes, default=0) > (usual if lost and metric == SWEEP else 10 * usual)
    if is_of_values and is_wild and min(sizes) <= usual:
        found = [[p for p in points if abs(p[0]) <= usual] for points in found]
    means = [mean for points in found for mean, _ in points]
    banded = [p for points in found for p in (points if metric == SWEEP else points[-1:])]
    sides = (-1, 0, 1) if len(lines) <= MAX_BANDS else (0,)
    must_show = [mean + side * half for mean, half in banded for side in sides]
    if target is not None:
        must_show.append(target)
    low, high = span(means, [*must_show, 0.0] if metric in ("rms", "episodes") else must_show)
    # Earlier bands get a little room too, but do not take the axis across 0.
    reach = BAND_ROOM * (high - low)
    least = max(low - reach, 0) if low >= 0 else low - reach
    most = min(high + reach, 0) if high <= 0 else high + reach
    edges = (mean + side * half for points in found for mean, half in points for side in sides)
    near = [low, high, *(y for y in edges if least <= y <= most)]
    return min(near), max(near)


def comparison_heading(comparison: Comparison, styles: dict[str, Style]) -> tuple[str, str]:
    title = (comparison["board"] and comparison["board"]["title"]) or "Comparison"
    if any(style.banded for style in styles.values()):
        return title, f"Mean of {comparison['title']}, with 95% bands"
    return title, f"Mean of {comparison['title']}"
