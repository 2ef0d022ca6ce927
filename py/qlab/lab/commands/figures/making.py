"""Runs a figure's commands on a spare lab, and collects its panels as they are made."""

import re
from collections.abc import Generator
from itertools import groupby
from time import monotonic
from typing import Any, TypeVar

from qlab.analysis.compare.experiment import Experiment
from qlab.analysis.jobs import Batch
from qlab.course.figures import title_of
from qlab.lab.commands.comparing import Comparing
from qlab.lab.commands.figures import panels, words
from qlab.lab.commands.figures.order import Order
from qlab.lab.core import Lab
from qlab.lab.views.report import series_data
from qlab.lab.views.stage import stage_text
from qlab.text.errors import LabError
from qlab.text.numbers import counted
from qlab.wire.figure import Chart, Figure, Panel
from qlab.wire.messages import Progress, split_command

T = TypeVar("T")
Work = Generator[Progress | Batch, None, T]
REDRAW_SECONDS = 0.35
MEASURE = re.compile(r" y=(\S+)")


class Stopped(Exception):
    """The user has asked for that."""


class Making:
    def __init__(self, order: Order, user: Lab) -> None:
        self.order, self.is_whole, self._recipes = order, False, order.recipe["panel"]
        self.panels = [Panel(heading=recipe["heading"], note="") for recipe in self._recipes]
        self.series: list[dict[str, Any]] = []  # as /compare gives them
        self.pictures: list[dict[str, Any]] = []
        self.texts: list[str] = []  # the pictures, for the terminal
        self._user, self._spare = user, Lab()
        self._current = [0]  # the numbers of the panels that are under way
        self._shown: tuple[float, Figure] | None = None
        self._has_drawn = False  # a panel with something in it

    def run(self) -> Work[None]:
        try:
            yield from self._execute(self.order.setup)
            for _, numbers in groupby(range(len(self.panels)), self._runs_of):
                self._current = [*numbers]
                if "stage" in (recipe := self._recipes[self._current[0]]):
                    yield from self._make_stages()
                elif "axes" in recipe:
                    yield from self._make_charts()
                else:
                    yield from self._make_picture()
        except Stopped:
            return
        self.is_whole = True

    @property
    def has_results(self) -> bool:
        return bool(self.series or self.pictures)

    def so_far(self) -> Figure:
        """Drawing it more often would take time from the runs."""
        if not self._shown or not self._has_drawn or monotonic() - self._shown[0] > REDRAW_SECONDS:
            shown = self._panels_so_far()
            self._has_drawn = any(panel.keys() - {"heading", "note"} for panel in shown)
            self._shown = monotonic(), self._figure(shown, is_running=True)
        return self._shown[1]

    def _panels_so_far(self) -> list[Panel]:
        shown, experiment, run = list(self.panels), self._spare.experiment, self._spare.state.run
        for number in self._current:
            recipe = self._recipes[number]
            if experiment and experiment.has_runs:
                shown[number] = panels.of_runs(
                    recipe, experiment, self._measure(number, experiment)
                )
            elif "axes" not in recipe and run.kind != "planner" and run.steps:
                shown[number] = panels.of_world(recipe, self._spare)
                shown[number]["note"] = f"{counted(len(run.history), 'episode')} so far"
        return shown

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

    def _commands(self, number: int) -> list[str]:
        return self.order.commands_of(self._recipes[number])

    def _runs_of(self, number: int) -> str | int:
        """Neighbours whose comparisons differ only in y= share the runs of the last of them."""
        line = self._commands(number)[-1]
        return MEASURE.sub("", line) if MEASURE.search(line) else number

    def _measure(self, number: int, experiment: Experiment) -> str:
        [name] = MEASURE.findall(self._commands(number)[-1])
        return experiment.measure if number == self._current[-1] else str(name)

    def _make_picture(self) -> Work[None]:
        [number] = self._current
        yield from self._execute(self._commands(number))
        recipe, state = self._recipes[number], self._spare.state
        self.panels[number] = panels.of_world(recipe, self._spare)
        self.pictures.append({"panel": recipe["heading"]} | panels.data_of(state))
        self.texts.append(f"{recipe['heading']}\n{stage_text(state)}")

    def _make_stages(self) -> Work[None]:
        [number] = self._current
        recipe, lines = self._recipes[number], []
        for stage in recipe["stage"]:
            yield from self._execute(stage["commands"])
            state, names = self._spare.state, {"panel": recipe["heading"], "label": stage["label"]}
            lines.append(panels.of_values(stage["label"], state, recipe["axes"]))
            chart = Chart(axes=recipe["axes"], lines=lines.copy())
            self.panels[number] = Panel(heading=recipe["heading"], note="", chart=chart)
            self.pictures.append(names | panels.data_of(state))

    def _make_charts(self) -> Work[None]:
        [line] = self._commands(self._current[-1])
        experiment = yield from self._relay(Comparing(self._spare, split_command(line)[1]).run())
        if not experiment:
            raise Stopped
        if errors := [series.error for series in experiment.series if series.error]:
            raise LabError(f"A run of the figure has failed. {errors[0]}")
        for number in self._current if experiment.has_runs else ():
            recipe, measure = self._recipes[number], self._measure(number, experiment)
            self.panels[number] = panels.of_runs(recipe, experiment, measure)
            place = {"panel": recipe["heading"]}
            self.series += [series_data(series, measure) | place for series in experiment.series]
        if self._spare.stopping:
            raise Stopped

    def _execute(self, lines: list[str]) -> Work[None]:
        for number, line in enumerate(lines):
            yield from self._relay(self._spare.execute(line), number, len(lines))
            if self._spare.stopping:
                raise Stopped

    def _relay(self, work: Work[T], part: int = 0, parts: int = 1) -> Work[T]:
        """Passes the spare lab's progress out as the whole figure's, and the user's /stop in."""
        first, share = self._current[0] / len(self.panels), len(self._current) / len(self.panels)
        while True:
            self._spare.stopping = self._user.stopping
            try:
                news = next(work)
            except StopIteration as end:
                result: T = end.value
                return result
            if isinstance(news, Batch):
                yield news
            else:
                done = first + share * (part + news["done"]) / parts
                yield Progress(done=done, text=news["text"])
