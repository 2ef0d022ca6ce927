"""One run of an experiment: one agent, one seed, from a blank table."""

from functools import lru_cache
from typing import TypedDict

from qlab.running.episode import Run
from qlab.running.loading import Program
from qlab.running.mistakes import checked_row, table_of
from qlab.wire.pulse import pulse
from qlab.world.grid.reading import read_map
from qlab.world.grid.rules import Landing
from qlab.world.policy import Optimum, best_moves, greedy_path

CHUNK = 500  # steps between signs of life
_read_map = lru_cache(maxsize=4)(read_map)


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
    map: str,
    settings: dict[str, float],
    episodes: int,
    moves: list[list[int]],
    idle: list[int] | None,
    looks_ahead: bool,
) -> Trial:
    """The same numbers as `/seed` and `/episode` give in the lab."""
    grid, settings = _read_map(map), settings | {"seed": seed}
    optimum = Optimum(moves, idle, looks_ahead)
    program = Program(source, seed)
    agent = program.create(len(grid.rows), grid.columns, settings)
    run = Run(agent, grid, settings)
    table_of(agent, run.world.size)
    # The optimum is that of the map as it ends up.
    settled = max((c.after for c in grid.changes if c.after <= episodes), default=1)

    def watch(s: int, a: int, landing: Landing) -> bool:
        checked_row(agent, s)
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
    table = table_of(agent, run.world.size)
    path = greedy_path(run.world, table.__getitem__, run.tries)
    return Trial(
        history=list(run.history.blocks()),
        first_optimal=first_optimal,
        optimal=optimum.is_met(run.world, table.__getitem__),
        policy=[best_moves(q) for q in table],
        path=path.states,
        outcome=path.outcome,
    )
