"""What the page draws, as parts that are sent only when they change."""

from functools import lru_cache
from typing import TYPE_CHECKING, Any, Literal, cast

from qlab.analysis.captions import unused_settings
from qlab.lab.availability import CURVES, VIEWS, why_no_curve
from qlab.lab.core import Lab
from qlab.lab.lessons import card
from qlab.lab.pacing import FULL_SPEED
from qlab.lab.saving import comparisons, figures
from qlab.lab.state import State
from qlab.lab.views import captions
from qlab.lab.views.catalogue import catalogue
from qlab.lab.views.curve import Reducer
from qlab.lab.views.inspector import Workings, cell_of
from qlab.lab.views.picture import board_of_text
from qlab.lab.views.stage import stage_parts
from qlab.running.episode import Run
from qlab.running.loading import AGENTS, Program, builtin_source
from qlab.running.mistakes import QTable, reporting_mistakes
from qlab.running.settings import parameters_of
from qlab.running.sweeping import Sweeping
from qlab.running.user_file import Role
from qlab.text.names import to_type
from qlab.text.numbers import short
from qlab.wire.comparison import Comparison
from qlab.wire.figure import Figure
from qlab.wire.marks import Marks, Work
from qlab.wire.messages import Code, Controls, Frame, Move
from qlab.world.table import Table

if TYPE_CHECKING:
    from qlab.analysis.compare.experiment import Experiment

MAX_BUTTONS = 200  # for a state's actions. /move takes the others by name.
MAX_ACTIONS = 20  # in the Compare form. /compare takes the others by name.
Extent = Literal["cell", "stage", "all"]  # of a frame. Each includes the ones before it.


class Framer:
    def __init__(self) -> None:
        self.pointed: int | None = None  # the cell under the pointer
        self._reducer, self._workings = Reducer(), Workings()
        self._built_in: list[str] = []  # the parameters of the built-in agents
        self._shown: tuple[Run, QTable] | None = None  # the pointer reads the picture's table
        self._sent: dict[str, Any] = {}
        self._compared: object = None  # so that a new worker clears a chart that it does not have

    def learn_parameters(self, lab: Lab) -> None:
        """For the Compare form, once it is wanted: running dqn's file imports NumPy."""
        if not self._built_in:
            with lab.state.program.undisturbed():
                self._built_in = [n for a in AGENTS for n in Program(builtin_source(a)).parameters]

    def changes(self, lab: Lab, extent: Extent = "all") -> Frame:
        with reporting_mistakes():
            frame = self._frame(lab, extent)
        changed = {name: part for name, part in frame.items() if self._sent.get(name, ...) != part}
        self._sent |= changed
        return cast(Frame, changed)

    def _frame(self, lab: Lab, extent: Extent) -> Frame:
        state, run = lab.state, lab.state.run
        if not (extent == "cell" and self._shown and self._shown[0] is run):
            self._shown = run, lab.table()
        table = self._shown[1]
        s = self.pointed
        if s is None or not 0 <= s < run.world.size:
            s = run.last[0] if run.last and lab.last_step else run.s
        frame = Frame(cell=cell_of(state, table, s))
        if isinstance(run, Sweeping):
            frame["cell"]["working"] = self._workings.of(run, s, lab.playback is not None)
        if extent == "cell":
            return frame
        frame |= stage_parts(lab, table)
        frame["moves"] = _moves(state)
        if extent == "stage":
            return frame
        frame["controls"] = _controls(lab, self._built_in)
        frame["curve"] = self._reducer.curve(state)
        frame["lesson"] = card.view(lab)
        frame["code"] = _code(lab, "agent")
        frame["world_code"] = None if state.is_on_a_map else _code(lab, "world")
        frame["work"] = catalogue(lab)
        frame["marks"], frame["marked"] = _marks(lab)
        experiment = lab.experiment if lab.experiment and lab.experiment.has_runs else None
        stage = (experiment, experiment.stage) if experiment else state.comparison
        if stage != self._compared:
            frame["comparison"], self._compared = _comparison(state, experiment), stage
        frame["figure"] = None if experiment else _figure(lab)
        return frame


def _marks(lab: Lab) -> tuple[Marks | None, list[list[Work]] | None]:
    if not lab.shelf.has_teachers_copy_open:
        return None, None
    from qlab.lab.marking.view import parts_of

    return parts_of(lab.shelf)


def _figure(lab: Lab) -> Figure | None:
    return lab.figure() if lab.figure else figures.figure_in(lab.state.comparison)


def _comparison(state: State, running: "Experiment | None") -> Comparison | None:
    if running:
        from qlab.lab.views.report import comparison_of

        return comparison_of(running)
    if not state.comparison or figures.figure_in(state.comparison):
        return None
    stored = comparisons.read(state.comparison)
    return stored["view"] | {"board": board_of_text(stored["map"]) if stored["map"] else None}


def _moves(state: State) -> list[Move]:
    """A map's moves are shown by their arrows alone."""
    world, s = state.run.world, state.run.s
    if state.run.agent.cannot_move:
        return []
    return [
        Move(
            label=world.action_label(s, a).split()[0] if world.rows else world.action_label(s, a),
            name=world.action_name(s, a),
            command=f"/move {to_type(world.actions[s], a)}",
        )
        for a in range(min(world.widths[s], MAX_BUTTONS))
    ]


@lru_cache(maxsize=1)
def _some_actions(world: Table) -> list[str]:
    names = dict.fromkeys(name for names in world.actions for name in names[:MAX_ACTIONS])
    return [name for name in names if name.isprintable() and '"' not in name][:MAX_ACTIONS]


def _code(lab: Lab, role: Role) -> Code:
    file = lab.file_of(role)
    return Code(
        key=file.key,
        file=f"{file.name.replace('-', '_')}.py",
        source=lab.state.code[role].source,
        original=file.first_text,
        text=file.shown,
    )


def _controls(lab: Lab, built_in: list[str]) -> Controls:
    state, values, agents, timeline = lab.state, lab.state.values, lab.agents, lab.timeline
    declared = [*built_in, *(name for file in lab.shelf for name in file.parameters)]
    own_rules = [rule for name, rule in state.blueprint.rules.items() if name != "cap"]
    return Controls(
        grid=state.place,
        world_label=state.world_label,
        on_a_map=state.is_on_a_map,
        worlds=lab.own_worlds,
        view=state.view,
        views=[view for view in VIEWS if not state.why_no_view(view)],
        curves=[curve for curve in CURVES if not why_no_curve(curve, state.run, state.agent)],
        episodes=len(state.run.history),
        agent=state.agent,
        agents=agents,
        own_agents=[name for name in agents if name not in AGENTS],
        kind=state.run.kind,
        has_v=state.run.has_v,
        followed=state.followed if state.run.follows else "",
        can_explore=not state.run.agent.cannot_explore,
        unused=unused_settings(state.run),
        edited=state.is_edited,
        caption=captions.of_bench(state),
        values=values,
        now={name: short(value, 2) for name, value in state.in_use.items()},
        parameters=[setting.knob() for setting in parameters_of(state.program).values()],
        world_parameters=[rule.knob() for rule in own_rules if not state.is_on_a_map],
        variables=list(dict.fromkeys([*(name for name in values if name != "seed"), *declared])),
        actions=_some_actions(state.run.world),
        speed=None if lab.speed == FULL_SPEED else lab.speed,
        playing=lab.playback is not None,
        undo=timeline.undo[-1].label if timeline.undo else "",
        redo=timeline.redo[-1].label if timeline.redo else "",
    )
