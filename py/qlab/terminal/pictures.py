"""The pictures that /export writes in the terminal."""

from collections.abc import Iterator
from contextlib import contextmanager
from threading import Event, Thread
from typing import TYPE_CHECKING

from qlab.lab import Lab
from qlab.lab.views.frames import Framer
from qlab.text.errors import LabError
from qlab.wire.messages import Frame
from qlab.wire.pulse import pulse

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def picture_file(lab: Lab, kind: str, format: str) -> bytes:
    """`kind` is grid, curve or chart, and `format` is png, svg or pdf."""
    from qlab.plots import figures

    if not figures.has_matplotlib():
        raise LabError(figures.MISSING)
    frame = Framer().changes(lab)
    with _pulsing():
        return figures.file_of(_figure(frame, kind), format)


@contextmanager
def _pulsing() -> Iterator[None]:
    """Matplotlib's first use lists the computer's fonts, which the watchdog would call a hang."""
    over = Event()

    def beat() -> None:
        while not over.wait(1):
            pulse()

    Thread(target=beat, daemon=True).start()
    try:
        yield
    finally:
        over.set()


def _figure(frame: Frame, kind: str) -> "Figure":
    from qlab.drawing.figure.sheet import report
    from qlab.drawing.kinds import heading_of
    from qlab.plots import charts, figures
    from qlab.plots.pen import FigurePen
    from qlab.plots.world import world_figure

    if kind == "grid":
        return world_figure(frame)
    if kind == "chart" and frame["figure"]:
        return report(FigurePen, frame["figure"]).figure
    figure, ax = figures.for_a_file()
    if kind == "curve":
        charts.draw_curve(ax, frame["curve"], *heading_of(frame))
    else:
        comparison = frame["comparison"]
        assert comparison
        charts.draw_comparison(ax, comparison, comparison["metric"])
    return figure
