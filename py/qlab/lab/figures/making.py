"""Runs a figure's commands on a spare lab, and collects its panels as they are made."""

from collections.abc import Generator
from typing import Any

from qlab.analysis.jobs import Batch
from qlab.course.figures import PanelRecipe, title_of
from qlab.lab.core import Lab
from qlab.lab.figures import panels, words
from qlab.lab.figures.order import Order
from qlab.lab.grammar import Reply, Slices
from qlab.lab.views import report
from qlab.lab.views.stage import stage_text
from qlab.text.errors import LabError
from qlab.text.numbers import counted
from qlab.wire.figure import Chart, Figure, Panel
from qlab.wire.messages import Progress

Work = Generator[Progress | Batch, None, None]


class Stopped(Exception):
    """The user has asked for that."""


class Making:
    def __init__(self, order: Order, user: Lab) -> None:
        self.order, self.is_whole = order, False
        self.panels = [Panel(heading=p["heading"], note="") for p in order.recipe["panel"]]
        self.series: list[dict[str, Any]] = []  # as /compare gives them
        self.pictures: list[dict[str, Any]] = []
        self.texts: list[str] = []  # the pictures, for the terminal
        self._user, self._spare, self._number = user, Lab(), 0

    def run(self) -> Work:
        try:
            for line in self.order.setup:
                yield from self._execute(line)
            for number, recipe in enumerate(self.order.recipe["panel"]):
                self._number = number
                if "stage" in recipe:
                    yield from self._make_stages(recipe)
                elif "axes" in recipe:
                    yield from self._make_comparison(recipe)
                else:
                    yield from self._make_picture(recipe)
        except Stopped:
            return
        self.is_whole = True

    @property
    def has_results(self) -> bool:
        return bool(self.series or self.pictures)

    def so_far(self) -> Figure:
        """With the panel that is under way, as far as it has got."""
        shown, spare, number = list(self.panels), self._spare, self._number
        recipe, run = self.order.recipe["panel"][number], spare.state.run
        if spare.experiment and spare.experiment.has_runs:
            shown[number] = panels.of_series(recipe, report.data(spare.experiment)["series"])
        elif "axes" not in recipe and run.kind != "planner" and run.steps:
            shown[number] = panels.of_world(recipe, spare)
            shown[number]["note"] = f"{counted(len(run.history), 'episode')} so far"
        return self._figure(shown, is_running=True)

    def result(self) -> Figure:
        return self._figure(self.panels, is_running=False)

    def _figure(self, shown: list[Panel], is_running: bool) -> Figure:
        order, recipe = self.order, self.order.recipe
        return Figure(
            name=order.name,
            seed=order.seed,
            runs=order.runs,
            title=title_of(order.name),
            caption=" ".join(recipe["caption"].split()),
            notes=words.notes(order, is_stopped=not (is_running or self.is_whole)),
            commands=order.commands,
            across=recipe.get("across", 1),
            panels=shown,
            is_running=is_running,
        )

    def _make_picture(self, recipe: PanelRecipe) -> Work:
        yield from self._execute_all(self.order.commands_of(recipe))
        self.panels[self._number] = panels.of_world(recipe, self._spare)
        self.pictures.append({"panel": recipe["heading"]} | panels.data_of(self._spare.state))
        self.texts.append(f"{recipe['heading']}\n{stage_text(self._spare.state)}")

    def _make_stages(self, recipe: PanelRecipe) -> Work:
        chart = Chart(axes=recipe["axes"], lines=[])
        for stage in recipe["stage"]:
            yield from self._execute_all(stage["commands"])
            state, names = self._spare.state, {"panel": recipe["heading"], "label": stage["label"]}
            chart = chart | {"lines": [*chart["lines"], panels.of_values(stage["label"], state)]}
            self.panels[self._number] = Panel(heading=recipe["heading"], note="", chart=chart)
            self.pictures.append(names | panels.data_of(state))

    def _make_comparison(self, recipe: PanelRecipe) -> Work:
        *before, line = self.order.commands_of(recipe)
        yield from self._execute_all(before)
        found = (yield from self._execute(line)).data.get("series", [])
        if any(series["runs"] for series in found):
            self.panels[self._number] = panels.of_series(recipe, found)
            self.series += [series | {"panel": recipe["heading"]} for series in found]
        self._heed_stop()

    def _execute_all(self, lines: list[str]) -> Work:
        for line in lines:
            yield from self._execute(line)
            self._heed_stop()

    def _heed_stop(self) -> None:
        if self._spare.stopping:
            raise Stopped

    def _execute(self, line: str) -> Slices:
        slices = self._spare.execute(line)
        while True:
            self._spare.stopping = self._user.stopping
            try:
                news = next(slices)
            except StopIteration as end:
                reply: Reply = end.value
                break
            yield news if isinstance(news, Batch) else self._overall(news)
        if not reply.ok:
            raise LabError(reply.text)
        return reply

    def _overall(self, progress: Progress) -> Progress:
        number, count = self._number, len(self.panels)
        text = (
            f"Panel {number + 1} of {count}: {progress['text']}" if count > 1 else progress["text"]
        )
        return Progress(done=(number + progress["done"]) / count, text=text)
