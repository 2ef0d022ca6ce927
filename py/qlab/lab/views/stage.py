"""The world's picture: as parts of a frame for the page, and as text."""

from qlab.lab.core import Lab
from qlab.lab.state import State
from qlab.lab.views.grid_text import grid_text
from qlab.lab.views.picture import grid_of, picture_of, scene_of
from qlab.lab.views.reading import Reading
from qlab.running.mistakes import QTable
from qlab.text.numbers import signed
from qlab.wire.messages import Frame
from qlab.wire.pictures import Step, Walker


def stage_parts(lab: Lab, table: QTable) -> Frame:
    state = lab.state
    if state.is_on_a_map:
        scene, picture = scene_of(grid_of(state).map), picture_of(state, table)
    else:
        from qlab.lab.views.kinds.choice import kind_for  # late, so that start-up does not pay

        kind = kind_for(state.run.world)
        scene, picture = kind.scene, kind.picture(Reading(state, table))
    return Frame(scene=scene, picture=picture, walker=_walker(lab))


def stage_text(state: State, table: QTable | None = None) -> str:
    """For the terminal, and for screen readers. Pass the table if you have it."""
    table = table or state.table()
    if state.is_on_a_map:
        return grid_text(state, table)
    from qlab.lab.views.kinds.choice import kind_for

    return kind_for(state.run.world).text(Reading(state, table))


def _walker(lab: Lab) -> Walker:
    run, world, step = lab.state.run, lab.state.run.world, None
    if run.kind == "planner":
        return Walker(s=None, steps=run.steps, last=None)
    if run.last:
        s, a, outcome = run.last
        step = Step(
            s=s,
            a=a,
            moved=world.taken(s, a, outcome),
            entered=outcome.via,
            action=world.action_label(s, a).split()[0] if world.rows else world.action_name(s, a),
            state=world.name(s),
            reward=signed(float(f"{outcome.reward:.3g}")),
            table="V" if run.has_v else "Q",
            label=lab.last_step,
        )
    dropping = step and lab.playback and lab.playback.verb == "explore"
    return Walker(s=step["entered"] if step and dropping else run.s, steps=run.steps, last=step)
