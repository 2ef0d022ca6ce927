"""One run of an experiment: one agent, one seed, from a blank table."""

from typing import Any, TypedDict

from qlab.running.blueprints import from_stored
from qlab.running.mistakes import checked_row
from qlab.running.starting import start_run
from qlab.wire.pulse import pulse
from qlab.world.policy import Optimum, best_moves
from qlab.world.routes import greedy_path
from qlab.world.table import Outcome

CHUNK = 500  # steps between signs of life


class Trial(TypedDict):
    history: list[str]
    first_optimal: int | None  # the episode after which the greedy policy first was
    optimal: bool  # at the end
    policy: list[list[int]]
    path: list[int]
    outcome: str


def trial(
    seed: int,
    source: str,
    world: dict[str, Any],
    settings: dict[str, float],
    episodes: int,
    moves: list[list[int]],
    idle: list[int] | None,
    looks_ahead: bool,
) -> Trial:
    """The same numbers as `/seed` and `/episode` give in the lab."""
    optimum = Optimum(moves, idle, looks_ahead)
    run = start_run(source, from_stored(world), settings | {"seed": seed})
    program, agent = run.program, run.agent
    run.table()
    # The optimum is that of the map as it ends up.
    settled = max((n for n in run.world.episode_changes if n <= episodes), default=1)

    def watch(s: int, a: int, outcome: Outcome) -> bool:
        checked_row(agent, run.world, s)
        pulse()
        return False

    first_optimal, done = None, 0
    while done < episodes:
        until = episodes if first_optimal else max(done + 1, settled)
        run.play(CHUNK, until, None if program.is_builtin else watch)
        pulse()
        done = len(run.history)
        if done == until and not first_optimal and optimum.is_met(run.world, agent.values):
            first_optimal = done
    table = run.table()
    path = greedy_path(run.world, table.__getitem__, run.tries)
    return Trial(
        history=list(run.history.blocks()),
        first_optimal=first_optimal,
        optimal=optimum.is_met(run.world, table.__getitem__),
        policy=[best_moves(q) for q in table],
        path=path.states,
        outcome=path.outcome,
    )
