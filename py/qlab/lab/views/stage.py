"""The world's picture: as parts of a frame for the page, and as text."""

from qlab.lab.core import Lab
from qlab.lab.state import State
from qlab.lab.views.grid_text import grid_text
from qlab.lab.views.picture import board_of, grid_of, picture_of
from qlab.running.mistakes import QTable
from qlab.wire.messages import Frame
from qlab.wire.pictures import Step, Walker


def stage_parts(lab: Lab, table: QTable) -> Frame:
    state = lab.state
    if not state.is_on_a_map:
        return Frame()
    board = board_of(grid_of(state).map)
    return Frame(board=board, picture=picture_of(state, table), walker=_walker(lab))


def stage_text(state: State) -> str:
    """For the terminal, and for screen readers."""
    return grid_text(state) if state.is_on_a_map else ""


def _walker(lab: Lab) -> Walker:
    run, step = lab.state.run, None
    if run.last:
        s, a, outcome = run.last
        moved = run.world.taken(s, a, outcome)
        step = Step(s=s, a=a, moved=moved, entered=outcome.via, label=lab.last_step)
    dropping = step and lab.playback and lab.playback.verb == "explore"
    return Walker(s=step["entered"] if step and dropping else run.s, steps=run.steps, last=step)
