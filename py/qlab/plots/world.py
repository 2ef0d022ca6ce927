"""The world's picture as a Matplotlib figure."""

from matplotlib.figure import Figure

from qlab.drawing.kinds import portrait
from qlab.plots.pen import FigurePen
from qlab.wire.messages import Frame


def world_figure(frame: Frame) -> Figure:
    """The same picture as the page's PNG, with its title and its caption."""
    return portrait(FigurePen, frame).figure
