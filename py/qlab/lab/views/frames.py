"""What the page draws, as parts that are sent only when they change."""

from typing import TYPE_CHECKING, Any, cast

from qlab.lab import comparisons
from qlab.lab.core import Lab
from qlab.lab.lessons import card
from qlab.lab.pacing import FULL_SPEED
from qlab.lab.state import State
from qlab.lab.views import captions
from qlab.lab.views.catalogue import catalogue
from qlab.lab.views.curve import Reducer
from qlab.lab.views.inspector import cell_of
from qlab.lab.views.picture import board_of, picture_of
from qlab.running.loading import AGENTS, Program, builtin_source
from qlab.running.mistakes import reporting_mistakes
from qlab.running.settings import SETTINGS, parameters_of
from qlab.text.numbers import short
from qlab.wire.messages import Code, Comparison, Controls, Frame, Step, Walker

if TYPE_CHECKING:
    from qlab.analysis.compare.experiment import Experiment

VARIABLE = [name for name in SETTINGS if name != "seed"]


class Framer:
    def __init__(self) -> None:
        self.pointed: int | None = None  # the cell under the pointer
        self._reducer = Reducer()
        self._built_in: list[str] = []  # the parameters of the built-in agents
        self._sent: dict[str, Any] = {}
        self._compared: object = None  # so that a new worker clears a chart that it does not have

    def learn_parameters(self, lab: Lab) -> None:
        """For the Compare form, once it is wanted: running dqn's file imports NumPy."""
        if not self._built_in:
            with lab.state.program.undisturbed():
                self._built_in = [n for a in AGENTS for n in Program(builtin_source(a)).parameters]

    def changes(self, lab: Lab, only_cell: bool = False) -> Frame:
        with reporting_mistakes():
            frame = self._frame(lab, only_cell)
        changed = {name: part for name, part in frame.items() if self._sent.get(name, ...) != part}
        self._sent |= changed
        return cast(Frame, changed)

    def _frame(self, lab: Lab, only_cell: bool) -> Frame:
        state, run, table = lab.state, lab.state.run, lab.state.table()
        s = self.pointed
        if s is None or not 0 <= s < run.world.size:
            s = run.last[0] if run.last and lab.last_step else run.s
        frame = Frame(cell=cell_of(state, table, s))
        if only_cell:
            return frame
        frame["board"] = board_of(run.world.map)
        frame["picture"] = picture_of(state, table)
        frame["walker"] = _walker(lab)
        frame["controls"] = _controls(lab, self._built_in)
        frame["curve"] = self._reducer.curve(state)
        frame["lesson"] = card.view(lab)
        file = lab.shelf.agent(state.agent)
        frame["code"] = Code(
            name=file.name, source=state.source, original=file.original, text=file.shown
        )
        frame["work"] = catalogue(lab)
        experiment = lab.experiment if lab.experiment and lab.experiment.has_runs else None
        stage = (experiment, experiment.stage) if experiment else state.comparison
        if stage != self._compared:
            frame["comparison"], self._compared = _comparison(state, experiment), stage
        return frame


def _comparison(state: State, running: "Experiment | None") -> Comparison | None:
    if running:
        from qlab.lab.views.report import comparison_of

        return comparison_of(running)
    return comparisons.read(state.comparison)["view"] if state.comparison else None


def _walker(lab: Lab) -> Walker:
    run, step = lab.state.run, None
    if run.last:
        s, a, landing = run.last
        step = Step(s=s, a=a, moved=landing.moved, entered=landing.entered, label=lab.last_step)
    dropping = step and lab.playback and lab.playback.verb == "explore"
    return Walker(s=step["entered"] if step and dropping else run.s, steps=run.steps, last=step)


def _controls(lab: Lab, built_in: list[str]) -> Controls:
    state, values, agents, timeline = lab.state, lab.state.values, lab.agents, lab.timeline
    declared = [*built_in, *(name for file in lab.shelf for name in file.parameters)]
    return Controls(
        grid=state.place,
        maps=lab.shelf.names("map"),
        agent=state.agent,
        agents=agents,
        edited=state.is_edited,
        caption=captions.of_bench(state),
        values=values,
        now={name: short(value, 2) for name, value in state.in_use.items()},
        parameters=[setting.knob() for setting in parameters_of(state.program).values()],
        variables=list(dict.fromkeys([*VARIABLE, *declared, *state.program.parameters])),
        speed=None if lab.speed == FULL_SPEED else lab.speed,
        playing=lab.playback is not None,
        undo=timeline.undo[-1].label if timeline.undo else "",
        redo=timeline.redo[-1].label if timeline.redo else "",
    )
