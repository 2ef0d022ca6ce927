"""Chooses whether the stage has the world's picture or a chart: whichever has changed last."""

from pyscript import document

from qlab.page import dom
from qlab.wire.messages import Frame, split_command

CHART, WORLD = {"comparison", "figure"}, {"scene", "picture", "walker", "curve"}


class StageChoice:
    def __init__(self) -> None:
        self._has_chart = self._was_playing = False
        self._step = ""
        dom.on_click("stage", "shows", self._pressed)

    def follow(self, frame: Frame, changed: set[str], is_new_worker: bool) -> None:
        """A new worker sends every part, so then the last command decides."""
        if changed & CHART:
            self._offer(bool(frame.get("comparison") or frame["figure"]))
        controls, lesson = frame["controls"], frame["lesson"]
        is_new_step, self._step = lesson["place"] != self._step, lesson["place"]
        was_playing, self._was_playing = self._was_playing, controls["playing"]
        if is_new_step and "chart" in lesson["wanted"]:
            self.show_chart(True)
        elif is_new_worker:
            self.show_chart(split_command(controls["undo"])[0] in ("compare", "figure"))
        elif changed & CHART:
            self.show_chart(True)
        elif not was_playing and (changed & WORLD or controls["playing"]):
            self.show_chart(False)  # once Play runs, a chart can be read beside it

    def show_chart(self, is_wanted: bool) -> None:
        page, stage = document.documentElement.dataset, "picture"
        if is_wanted and self._has_chart:
            stage = "chart"
        if page.stage != stage:
            page.stage = stage

    def _offer(self, has_chart: bool) -> None:
        self._has_chart, dom.by_id("show-chart").hidden = has_chart, not has_chart
        if has_chart:
            dom.reveal("chart", "compare")

    def _pressed(self, stage: str) -> None:
        """The button goes away, so the focus moves to what it has brought."""
        self.show_chart(stage == "chart")
        dom.by_id("results" if stage == "chart" else "grid").focus(dom.js({"preventScroll": True}))
