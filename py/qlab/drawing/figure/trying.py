"""Finds out whether a stored picture can be drawn, with a pen that leaves no mark."""

from collections.abc import Callable
from functools import partial

from qlab.drawing.base import PORTRAIT_EM, Surface
from qlab.drawing.kinds import drawing_for
from qlab.drawing.palette import LIGHT
from qlab.drawing.pen import Pen
from qlab.wire.figure import WorldPicture


class DryPen:
    def _ignore(self, *arguments: object, **named: object) -> None:
        pass

    clear = shift = fill = stroke = font = write = write_upward = pixels = _ignore

    def width_of(self, text: str) -> float:
        return len(text)

    def kept(self, draw: Callable[[Pen], None]) -> Callable[[], None]:
        return partial(draw, self)


def can_be_drawn(world: WorldPicture) -> bool:
    scene = world["scene"]
    try:
        kind = drawing_for(scene)
        surface = Surface(DryPen(), *kind.shape(scene).portrait, PORTRAIT_EM, LIGHT)
        kind(scene, surface).draw(world["picture"], agent=None)
    except (ValueError, TypeError, LookupError, ArithmeticError):
        return False
    return True
