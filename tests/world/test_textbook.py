"""The textbook worlds, against the values that their books give."""

from statistics import fmean

import gymnasium
import pytest

from qlab.running.blueprints import builtin
from qlab.world.exact.evaluation import evaluate
from qlab.world.exact.model import model_of
from qlab.world.exact.solver import policy_value, solve, sweeps
from qlab.world.routes import shortest
from support import world_of


def values_of(world, moves, gamma):
    model = model_of(world)
    return evaluate(model, model.choices(moves, world.states), gamma).tolist()


def random_values(world, gamma):
    return values_of(world, lambda s: range(world.widths[s]), gamma)


def swept(world, gamma, count):
    return [max(row) for row in sweeps(world, gamma, count)[0]]


def test_racing():
    world = world_of("racing")
    assert solve(world, 0.9).values == pytest.approx([15.5, 14.5, 0])
    assert swept(world, 1, 2) == [3.5, 2.5, 0]


@pytest.mark.parametrize(
    ("name", "values", "middle"),
    [("walk", [n / 6 for n in range(1, 6)], 0.5), ("walk19", [n / 10 for n in range(-9, 10)], 0)],
)
def test_the_random_walks(name, values, middle):
    world = world_of(name)
    assert random_values(world, 1) == pytest.approx([0, *values, 0])
    assert policy_value(world, 1, lambda s: [0, 1]) == pytest.approx(middle)


def test_the_best_arm_of_the_testbed_averages_1_54():
    worlds = (builtin("testbed").table({"seed": seed}) for seed in range(600))
    best = [solve(world, 0.9).start_value for world in worlds]
    assert len(set(best)) == 600
    assert fmean(best) == pytest.approx(1.54, abs=0.07)  # three standard errors


def test_bias():
    world = world_of("bias")
    solution = solve(world, 1)
    assert solution.q[world.state("A")] == pytest.approx([-0.1, 0])
    assert solution.q[world.state("B")] == [-0.1] * 10
    assert solution.start_value == 0


def test_jumps():
    world = world_of("jumps")
    random, best = [3.309, 8.789, 4.428, 5.322, 1.492], [21.978, 24.419, 21.978, 19.419, 17.478]
    assert random_values(world, 0.9)[:5] == pytest.approx(random, abs=1e-3)
    assert solve(world, 0.9).values[:5] == pytest.approx(best, abs=1e-3)


def test_corners():
    world = world_of("corners")
    assert random_values(world, 1)[:4] == pytest.approx([0, -14, -20, -22])
    assert solve(world, 1).values[:4] == [0, -1, -2, -3]


def test_the_gambler():
    world = world_of("gambler")
    solution = solve(world, 1)
    assert [solution.values[s] for s in (25, 50, 75)] == pytest.approx([0.16, 0.4, 0.64])
    assert [world.actions[51][a] for a in solution.optimum.moves[51]] == ["1", "49"]


def test_blackjack():
    world = world_of("blackjack")
    solution, number = solve(world, 1), world.keys.index
    stick, hit = [0], [1]
    assert len(world.states) == 200
    assert solution.start_value == pytest.approx(-0.046556, abs=1e-6)
    cautious = values_of(world, lambda s: stick if world.keys[s][0] >= 20 else hit, 1)
    assert cautious[number((13, 2, True))] == pytest.approx(-0.27720, abs=1e-5)
    for ace, least in [
        (False, [17, 13, 13, 12, 12, 12, 17, 17, 17, 17]),
        (True, [19, 18, 18, 18, 18, 18, 18, 18, 19, 19]),
    ]:
        for card, first in enumerate(least, 1):
            policy = [solution.policy[number((total, card, ace))] for total in range(12, 22)]
            assert policy == [hit] * (first - 12) + [stick] * (22 - first)


def test_the_river():
    values = [2.8016, 3.0473, 3.5407, 4.1436, 4.8528, 5.6839]
    assert solve(world_of("river"), 0.95).values == pytest.approx(values, abs=1e-4)


@pytest.mark.parametrize(("gamma", "value"), [(0.99, 6.327464), (1, 7.93)])
def test_the_value_of_the_taxi(gamma, value):
    assert solve(world_of("taxi"), gamma).start_value == pytest.approx(value, abs=1e-6)


def test_the_taxi_is_gymnasiums_state_for_state():
    world, env = world_of("taxi"), gymnasium.make("Taxi-v4")
    theirs = env.unwrapped
    assert (world.size, world.cap) == (len(theirs.P), env.spec.max_episode_steps)
    starts = [world.starts.get(s, 0) for s in range(world.size)]
    assert starts == pytest.approx(theirs.initial_state_distrib.tolist())
    # Gymnasium also lists moves from the states in which the passenger has been delivered.
    waiting = [s for s in theirs.P if len({*tuple(theirs.decode(s))[2:]}) == 2]
    assert world.states == waiting
    for s in waiting:
        ours = [[(o.chance, o.s2, o.reward, o.done) for o in row] for row in world.outcomes(s)]
        assert ours == [*theirs.P[s].values()]


def test_the_blocking_maze_gets_longer_after_1000_steps():
    world = world_of("blocking")
    stages = [world.at(0, steps) for steps in (0, 999, 1000)]
    assert [*map(shortest, stages)] == [10, 10, 16]
    values = [solve(stage, 0.95).start_value for stage in stages]
    assert values == pytest.approx([0.95**9, 0.95**9, 0.95**15])


def test_the_grid_that_pays_on_exit():
    world = world_of("exits")
    values = [0.64, 0.74, 0.85, 1, 0.57, 0, 0.57, -1, 0.49, 0.43, 0.48, 0.28]
    assert solve(world, 0.9).values == pytest.approx(values, abs=0.005)
    reached = {world.name(s): v for s, v in enumerate(swept(world, 0.9, 2)) if v}
    assert reached == pytest.approx({"C1": 0.72, "D1": 1, "D2": -1})
