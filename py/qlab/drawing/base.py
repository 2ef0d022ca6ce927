"""What every kind of picture can do, so that one stage can show any of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple

from qlab.drawing import legend
from qlab.drawing.palette import Theme
from qlab.drawing.pen import Area, Pen, fitted
from qlab.drawing.shapes import Point, box, pill
from qlab.drawing.sprites import draw_agent
from qlab.wire.pictures import Picture, Scene, Step, Walker

PORTRAIT_EM = 28
SMALL, LEAST_EM = 17, 0.84  # in a box that is lower than this many ems, text shrinks to this share
Pose = tuple[Point, float]  # the agent's centre and radius


class Surface(NamedTuple):
    pen: Pen
    width: int
    height: int
    em: float  # the size of ordinary text
    theme: Theme
    has_scale: bool = True  # the bar that says which shade is which number


class Shape(NamedTuple):
    tallness: float  # height over width, on a phone
    portrait: tuple[int, int]  # width and height, in a report


class Drawing(ABC):
    """A scene at one size. Everything but `draw` is about the picture that was drawn last."""

    picture: Picture
    tinted: Theme  # for that picture's shades
    needs_scale = False  # even in a small box, because only its shades may show its numbers

    def __init__(self, scene: Scene, surface: Surface) -> None:
        self.pen, self.width, self.height, em, self.theme, has_scale = surface
        self.look, self.is_small = scene["look"], self.height < SMALL * em
        self.em = em = em_in(self.height, em)
        self.has_scale = has_scale and (self.needs_scale or not self.is_small)
        # The legend goes beside a wide picture, and below a narrow one.
        whole = Area(0, 0, self.width, self.height)
        self.is_wide = self.width > max(0 if self.is_small else 30 * em, self.height)
        beside, below = (legend.BESIDE, 0) if self.is_wide else (0, legend.BELOW)
        beside, below = (beside, below) if self.has_scale else (0, 0)
        self.area = whole.inside(0, 0, beside * em, (below + legend.KEY) * em)

    @staticmethod
    @abstractmethod
    def shape(scene: Scene) -> Shape: ...

    @abstractmethod
    def _draw(self, picture: Picture, agent: int | None) -> None: ...

    @abstractmethod
    def state_at(self, x: float, y: float) -> int | None: ...

    @abstractmethod
    def beside(self, s: int, move: int) -> int:
        """The state that an arrow key leads to, for someone who reads the picture."""

    @abstractmethod
    def outline(self, s: int) -> str:
        """A path around a state. It is empty if the state is not on show."""

    @abstractmethod
    def pose(self, s: int) -> Pose | None: ...

    @abstractmethod
    def _mark_step(self, pen: Pen, step: Step) -> None: ...

    def state_centred_at(self, x: float, y: float) -> int | None:
        """Its corners do not count, so that a drag can pass from corner to corner."""
        return self.state_at(x, y)

    def draw(self, picture: Picture, agent: int | None) -> None:
        """All that stays still between two frames."""
        self.picture, self.tinted = picture, self.theme.tinted(picture["tint"])
        self.pen.clear(self.theme.card)
        self._draw(picture, agent)

    def draw_moving(
        self, pen: Pen, walker: Walker, cursor: int | None = None, share: float | None = None
    ) -> None:
        """The cursor, the last step and the agent, which may be a share of the way through it."""
        step = walker["last"]
        if cursor is not None:
            pen.stroke(self.outline(cursor), self.theme.ink, self.line_width)
        is_learners = self.picture["view"] not in ("path", "optimal", "sweeps", "evaluated")
        shown = step if step and step["label"] and is_learners else None
        if shown:
            self._mark_step(pen, shown)
        pose = self._glide(step, share) if step and share is not None else None
        if walker["s"] is not None and (pose := pose or self.pose(walker["s"])):
            self._draw_agent(pen, pose)
        if shown and not self.is_small:  # there the tag would hide too much
            self._draw_change(pen, shown)

    @property
    def line_width(self) -> float:
        return max(1.5, self.em * 0.14)

    def _draw_agent(self, pen: Pen, pose: Pose) -> None:
        draw_agent(pen, *pose, self.look)

    def _glide(self, step: Step, share: float) -> Pose | None:
        start, end = self.pose(step["s"]), self.pose(step["entered"])
        if not start or not end:
            return start or end
        ((x, y), r), ((x2, y2), _), eased = start, end, share * share * (3 - 2 * share)
        return (x + (x2 - x) * eased, y + (y2 - y) * eased), r

    def _tag_at(self, step: Step, width: float, height: float) -> Point | None:
        """Where the tag of a step goes. With no place, it takes that of the key."""
        return None

    def _draw_change(self, pen: Pen, step: Step) -> None:
        """A tag with the entry of Q or V that changed."""
        em, theme, height = self.em, self.theme, 1.5 * self.em
        action, state = fitted(step["action"], 9), fitted(step["state"], 11)
        pen.font(0.85 * em, theme.card, 600)
        near, far = (
            (f"Q({action})", f"Q({state}, {action})")
            if step["table"] == "Q"
            else ("V", f"V({state})")
        )
        text = f"{near}  {step['label']}"
        if not (spot := self._tag_at(step, pen.width_of(text) + em, height)):
            text, spot = f"{far}  {step['label']}", self._key_line.centre
            pen.fill(box(*self._key_line), theme.card)
            pen.font(0.85 * em, theme.card, 600)
        width = min(pen.width_of(text) + em, self.width)
        x = min(max(spot[0], width / 2), self.width - width / 2)
        y = min(max(spot[1], height / 2), self.height - height / 2)
        pen.fill(pill(x, y, width, height), theme.ink)
        pen.font(0.85 * em, theme.card, 600)
        pen.write([(text, x, y)], width - em / 2)

    @property
    def _key_line(self) -> Area:
        return Area(0, self.area.bottom, self.area.width, legend.KEY * self.em)

    def _draw_legend(self, meanings: Sequence[legend.Meaning], of: Area | None = None) -> None:
        """`of` is the part of the area that the picture fills, if it is not all of it."""
        pen, em, theme = self.pen, self.em, self.theme
        legend.draw_key(pen, meanings, self._key_line, em, theme)
        if not self.has_scale:
            return
        draw = legend.draw_beside if self.is_wide else legend.draw_below
        draw(pen, self.picture, (of or self.area) if self.is_wide else self._key_line, em, theme)


def em_in(height: float, em: float) -> float:
    """The size of ordinary text in a box of that height."""
    return min(max(height / SMALL, LEAST_EM * em), em)


def require(is_within_limits: bool) -> None:
    """A user's code can forge a scene, and a huge one would freeze the page."""
    if not is_within_limits:
        raise ValueError("the picture is too large")
