"""What the page draws, as parts that are sent only when they change."""

import re
from functools import lru_cache
from typing import Any, cast

from qlab.agents.mistakes import reporting_mistakes
from qlab.figures import short
from qlab.lab import tutor
from qlab.lab.core import Lab
from qlab.lab.curve import Reducer
from qlab.lab.inspector import cell_of
from qlab.lab.pacing import FULL_SPEED
from qlab.lab.picture import board_of, picture_of
from qlab.lab.settings import SETTINGS, parameters_of
from qlab.lab.state import original_source
from qlab.messages import Code, Controls, Frame, Step, Walker

VARIABLE = [name for name in SETTINGS if name != "seed"]


class Framer:
    def __init__(self) -> None:
        self.pointed: int | None = None  # the cell under the pointer
        self._reducer = Reducer()
        self._sent: dict[str, Any] = {}
        self._compared: object = None

    def changes(self, lab: Lab, only_cell: bool = False) -> Frame:
        with reporting_mistakes():
            frame = self._frame(lab, only_cell)
        changed = {name: part for name, part in frame.items() if self._sent.get(name) != part}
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
        frame["controls"] = _controls(lab)
        frame["curve"] = self._reducer.curve(state)
        frame["lesson"] = tutor.view(lab)
        frame["code"] = Code(
            name=state.agent,
            source=state.source(state.agent),
            original=original_source(state.agent),
            aside=state.aside.get(state.agent, ""),
        )
        if (experiment := lab.experiment) and (
            stage := (experiment, experiment.stage)
        ) != self._compared:
            from qlab.lab.report import comparison_of

            frame["comparison"], self._compared = comparison_of(experiment), stage
        return frame


def _walker(lab: Lab) -> Walker:
    run, step = lab.state.run, None
    if run.last:
        s, a, landing = run.last
        step = Step(s=s, a=a, moved=landing.moved, entered=landing.entered, label=lab.last_step)
    dropping = step and lab.playback and lab.playback.verb == "explore"
    return Walker(s=step["entered"] if step and dropping else run.s, steps=run.steps, last=step)


def _controls(lab: Lab) -> Controls:
    state, values = lab.state, lab.state.values
    declared = [n for agent in state.agents for n in _declared_in(state.source(agent))]
    return Controls(
        grid=state.grid,
        agent=state.agent,
        agents=state.agents,
        edited=state.agent in state.code,
        values=values,
        now={name: short(value, 2) for name, value in state.in_use.items()},
        parameters=[setting.knob() for setting in parameters_of(state.program).values()],
        variables=list(dict.fromkeys([*VARIABLE, *declared])),
        speed=None if lab.speed == FULL_SPEED else lab.speed,
        playing=lab.playback is not None,
        undo=lab.timeline.entries[-1].label if lab.timeline.entries else "",
    )


@lru_cache(maxsize=64)
def _declared_in(source: str) -> list[str]:
    """Read from the text, since running every agent's file would import NumPy."""
    return re.findall(r"(?m)^[ \t]+(\w+?)_? *= *Parameter\(", source)
