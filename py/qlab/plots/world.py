"""The world's picture as a Matplotlib figure."""

from matplotlib.figure import Figure

from qlab.drawing.kinds import portrait
from qlab.plots.pen import FigurePen
from qlab.wire.messages import Frame


def world_figure(frame: Frame) -> Figure:
    """The same picture as the page's PNG. It needs the scene, picture, walker, controls and curve."""
    return portrait(FigurePen, frame).figure
