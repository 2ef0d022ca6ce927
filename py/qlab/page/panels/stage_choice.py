"""Chooses what the stage has: the world's picture, a chart or the marks, whichever changed last."""

from pyscript import document

from qlab.page import dom
from qlab.page.storage import tab
from qlab.wire.messages import Frame, Request, split_command

CHART, WORLD = {"comparison", "figure"}, {"scene", "picture", "walker", "curve"}
FOCUS = {"picture": "grid", "chart": "results", "marks": "marks-card"}


class StageChoice:
    def __init__(self) -> None:
        self._has_chart = self._has_marks = self._was_playing = self._may_be_marking = False
        self._step = ""
        self._stage = tab.recall("stage")  # at first, the one that a reload has interrupted
        dom.on_click(document, "shows", self._pressed)

    def began(self, request: Request) -> None:
        self._may_be_marking = self._has_marks and request["name"] in ("mark", "open")

    def follow(self, frame: Frame, changed: set[str], is_new_worker: bool) -> None:
        """A new worker sends every part, so then the last command decides."""
        if changed & CHART:
            self._offer(bool(frame.get("comparison") or frame["figure"]))
        if "marks" in changed:
            self._offer_marks(bool(frame["marks"]))
        controls, lesson = frame["controls"], frame["lesson"]
        is_new_step, self._step = lesson["place"] != self._step, lesson["place"]
        was_playing, self._was_playing = self._was_playing, controls["playing"]
        if is_new_worker and self._has_marks and self._stage == "marks":
            self.show_marks()
        elif is_new_step and "chart" in lesson["wanted"]:
            self.show_chart(True)
        elif is_new_worker:
            self.show_chart(split_command(controls["undo"])[0] in ("compare", "figure"))
        elif changed & CHART:
            self.show_chart(True)
        elif not was_playing and (changed & WORLD or controls["playing"]):
            self.show_chart(False)  # once Play runs, a chart can be read beside it
        elif self._may_be_marking and frame.get("marked") and "marked" in changed:
            self._may_be_marking = False  # once, so that the teacher can leave a long marking
            self.show_marks()

    def show_chart(self, is_wanted: bool) -> None:
        self._show("chart" if is_wanted and self._has_chart else "picture")

    def show_marks(self) -> None:
        if self._has_marks:
            dom.reveal("latest")
            self._show("marks")

    def leave_marks(self) -> None:
        """The marks cover the tabs too."""
        if self._stage == "marks":
            self._show("picture")

    def _show(self, stage: str) -> None:
        if document.documentElement.dataset.stage != stage:
            document.documentElement.dataset.stage = stage
        if self._stage != stage:
            self._stage = stage
            tab.remember("stage", stage)

    def _offer(self, has_chart: bool) -> None:
        self._has_chart, dom.by_id("show-chart").hidden = has_chart, not has_chart
        if has_chart:
            dom.reveal("chart", "compare")

    def _offer_marks(self, has_marks: bool) -> None:
        self._has_marks, dom.by_id("show-marks").hidden = has_marks, not has_marks
        if not has_marks:
            self.leave_marks()

    def _pressed(self, stage: str) -> None:
        """The button goes away, so the focus moves to what it has brought."""
        if stage == "marks":
            self.show_marks()
        else:
            self.show_chart(stage == "chart")
        dom.by_id(FOCUS[stage]).focus(dom.js({"preventScroll": True}))
