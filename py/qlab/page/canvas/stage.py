"""The world's canvas: keeps any kind of drawing sharp and up to date, and animates the agent."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import monotonic
from typing import Any

from pyscript import document, window

from qlab.drawing.base import Drawing, Surface
from qlab.drawing.kinds import drawing_for, kind_of, portrait
from qlab.page import dom
from qlab.page.canvas.pen import CanvasPen, theme
from qlab.page.canvas.sheet import StateTable
from qlab.wire.messages import Frame

GLIDE_SECONDS = 0.2
REST = 1.6  # glides: the agent lingers on an ending before it returns to the start
WIDE = 0.55  # a picture that is flatter than this gets a projector's whole width
BROKEN = "This picture could not be drawn. Choose another world, or reload the page."
prefers_still = window.matchMedia("(prefers-reduced-motion: reduce)")


class Stage:
    def __init__(self) -> None:
        self.canvas = dom.by_id("grid")
        self.cursor: int | None = None
        self.table = StateTable(self._draw)
        self._drawing: Drawing | None = None
        self._frame = Frame()
        self._screen, self._still = CanvasPen(self.canvas), CanvasPen()
        self._size = (0, 0, 0.0)
        self._moved, self._glide = 0.0, 0.0
        self._animation = dom.NextFrame(self.compose)
        dom.on_resize(self.canvas, self.refresh)

    def show(self, frame: Frame) -> None:
        before, self._frame = self._frame, frame.copy()
        with self._guarded():
            scene, steps = frame["scene"], frame["walker"]["steps"]
            if "walker" in before and steps != before["walker"]["steps"]:
                now = monotonic()
                is_one_step = steps == before["walker"]["steps"] + 1 and not prefers_still.matches
                self._glide = min(GLIDE_SECONDS, (now - self._moved) * 0.6) if is_one_step else 0
                self._moved = now
            dom.by_id("grid-summary").textContent = frame["picture"]["summary"]
            if scene is not before.get("scene"):
                is_wide = drawing_for(scene).shape(scene).tallness < WIDE
                document.documentElement.dataset.shape = "wide" if is_wide else "square"
                dom.by_id("grid-frame").dataset.kind = kind_of(scene)
                self.table.reset(scene.get("table"))
                self.canvas.ariaLabel = scene["name"]
                self.canvas.setAttribute(
                    "aria-roledescription", "grid world" if "grid" in scene else "world"
                )
                dom.by_id("move-keys").textContent = scene["move_keys"]
                dom.by_id("look-keys").textContent = scene["keys"]
                self._measure()
                self._drawing = None
            self._draw()

    def refresh(self) -> None:
        """For a change of size, pixel ratio, theme or font."""
        self._measure()
        self._drawing = None
        self._draw()

    def state_at(self, event: Any, centred: bool = False) -> int | None:
        box = self.canvas.getBoundingClientRect()
        scale = self._size[0] / (box.width or 1)
        x, y = (event.clientX - box.left) * scale, (event.clientY - box.top) * scale
        return self._ask(lambda d: d.state_centred_at(x, y) if centred else d.state_at(x, y))

    def beside_cursor(self, move: int, home: int | None) -> int | None:
        """With no cursor yet, reading begins at `home`, or else at the agent."""
        s = next(s for s in (self.cursor, home, self._frame["walker"]["s"], 0) if s is not None)
        return self._ask(lambda drawing: drawing.beside(s, move))

    def compose(self) -> None:
        """The still picture, and over it whatever moves."""
        if not self._drawing:
            return
        walker, share = self._frame["walker"], None
        if (step := walker["last"]) and self._glide > 0.03:
            passed = (monotonic() - self._moved) / self._glide
            if passed < (1 if step["entered"] == walker["s"] else REST):
                share = min(passed, 1)
                self._animation.ask()
        with self._guarded():
            self._screen.copy(self._still)
            self._drawing.draw_moving(self._screen, walker, self.cursor, share)
            self.table.mark(walker, self.cursor)

    def portrait(self, frame: Frame) -> CanvasPen:
        frame = frame.copy()
        frame["picture"] = self.table.arranged(frame["picture"])
        return portrait(lambda width, height: CanvasPen(None, width, height), frame)

    def _measure(self) -> None:
        ratio, box = window.devicePixelRatio, self.canvas.getBoundingClientRect()
        self._size = round(box.width * ratio), round(box.height * ratio), dom.rem() * ratio

    def _draw(self) -> None:
        (width, height, em), frame = self._size, self._frame
        if not frame or min(width, height) < 4:
            return
        with self._guarded():
            if not self._drawing:
                self._screen.resize(width, height)
                self._still.resize(width, height)
                surface = Surface(self._still, width, height, em, theme())
                self._drawing = drawing_for(frame["scene"])(frame["scene"], surface)
            picture = self.table.arranged(frame["picture"])
            self._drawing.draw(picture, frame["walker"]["s"])
            self.table.show(picture)
            self.compose()

    def _ask(self, question: Callable[[Drawing], int | None]) -> int | None:
        with self._guarded():
            if self._drawing:
                return question(self._drawing)
        return None

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A user's code can forge a frame whose parts do not fit. The next sound one is drawn."""
        try:
            yield
        except Exception as error:
            window.console.error(f"{BROKEN} {error!r}")
            self._drawing, (width, height, em) = None, self._size
            self._screen.clear(theme().card)
            self._screen.font(em, theme().soft)
            self._screen.write([(BROKEN, width / 2, height / 2)], width)
            dom.by_id("grid-summary").textContent = BROKEN
