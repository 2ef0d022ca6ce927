"""Tests whether an agent learns the value of its own moves, random ones included."""

from collections.abc import Mapping

from qlab.analysis.why.symptoms import unseen
from qlab.running.episode import Run
from qlab.running.loading import Program
from qlab.running.mistakes import QTable
from qlab.wire.pulse import pulse
from qlab.world.exact.solver import exploring_q, solve
from qlab.world.grid.map import Map
from qlab.world.grid.rules import GridTable

# Here Q* is near 0, as a blank table is, and the values of random play are far below it.
LEDGE = Map(("S.G", "CCC"), step=-1, goal=-1, cap=20)
SETTINGS = {
    "alpha": 0.1,
    "gamma": 0.5,
    "epsilon": 1.0,
    "slip": 0.0,
    "q0": 0.0,
    "alpha_decay": 1.0,
    "epsilon_decay": 1.0,
}
ROUNDS, STEPS = 30, 50


def is_on_policy(program: Program, own_settings: Mapping[str, float]) -> bool:
    """After random play beside a cliff, is a new agent's table nearer to that play's values?"""
    settings, gamma = {**own_settings, **SETTINGS}, SETTINGS["gamma"]
    table = None
    with unseen():
        run = Run(program, GridTable(LEDGE, 0.0), settings)
        for _ in range(ROUNDS):
            pulse()
            run.play(STEPS)
        table = run.table()
    if table is None:
        return False
    world = run.world

    def total(q: QTable) -> float:
        return sum(sum(q[s]) for s in world.states)

    best, exploring = total(solve(world, gamma).q), total(exploring_q(world, gamma, 1))
    return abs(total(table) - exploring) < (best - exploring) / 2
