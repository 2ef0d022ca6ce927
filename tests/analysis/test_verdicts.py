"""What the lab calls optimal, checked against arithmetic in fractions."""

import math
import re
from fractions import Fraction
from random import Random

import pytest

from qlab.world.exact.solver import policy_value, solve
from qlab.world.policy import best_moves
from qlab.world.routes import policy_path, shortest
from support import LEFT, RIGHT, UP, Session, world_of

ALMOST_1 = 1 - Fraction(1, 10**60)  # stands for γ 1, so a value above 1e40 is unbounded


def winding(side, *rules):
    """One corridor that fills a square."""
    walls = ["#" * (side - 1) + ".", "." + "#" * (side - 1)]
    rows = [walls[row // 2 % 2] if row % 2 else "." * side for row in range(side - 1 + side % 2)]
    cells = "/".join(rows)
    return "/".join([f"S{cells[1:-1]}G", *rules])


class Fractions:
    """Policy iteration with no rounding. It shares only the moves without slips with the solver."""

    def __init__(self, world, gamma):
        self.world, self.gamma = world, min(Fraction(str(gamma)), ALMOST_1)
        slip = Fraction(str(world.slip))
        self.turns = {0: 1 - slip, 1: slip / 2, -1: slip / 2}

    def outcomes(self, s, a):
        for turn, p in self.turns.items():
            to = self.world.usual(s, (a + turn) % 4)
            yield p, Fraction(str(to.reward)), None if to.done else to.s2

    def values(self, moves):
        states = self.world.states
        rows = {s: dict.fromkeys([*states, "r"], Fraction(0)) | {s: Fraction(1)} for s in states}
        for s, row in rows.items():
            for a in moves(s):
                for p, r, s2 in self.outcomes(s, a):
                    row["r"] += p * r / len(moves(s))
                    if s2 is not None:
                        row[s2] -= self.gamma * p / len(moves(s))
        for s in states:
            pivot = rows[s] = {key: x / rows[s][s] for key, x in rows[s].items()}
            for other, row in rows.items():
                if other != s and row[s]:
                    rows[other] = {key: x - row[s] * pivot[key] for key, x in row.items()}
        return {s: row["r"] for s, row in rows.items()}

    def best(self):
        policy = {s: [0] for s in self.world.states}
        while True:
            v, before = self.values(policy.get), policy.copy()
            for s in policy:
                q = [
                    sum(p * (r + self.gamma * v.get(s2, 0)) for p, r, s2 in self.outcomes(s, a))
                    for a in range(4)
                ]
                if max(q) > v[s]:
                    policy[s] = [q.index(max(q))]
            if policy == before:
                return v


def as_float(value):
    return math.copysign(math.inf, value) if abs(value) > 1e40 else float(value)


def random_lab(seed):
    rng = Random(seed)
    height, width = rng.choice([(1, 7), (2, 4), (3, 3), (2, 5)])
    cells = ["S", "G", *rng.choices("......##XCm", k=height * width - 2)]
    rng.shuffle(cells)
    rows = ["".join(cells[s : s + width]) for s in range(0, len(cells), width)]
    rules = [
        f"step: {rng.choice([-0.04, -0.04, -1, 0, 0, 0.1])}",
        f"m: pay {rng.choice([-0.5, 0, 0.04])}",
        f"cap: {rng.choice([1, 2, 40, 40])}",
    ]
    gamma, slip = [
        *[(0, 0), (0, 0.2), (0.0001, 0), (0.2, 0), (0.9, 0), (0.9, 0.2)],
        *[(1, 0), (1, 0.01), (1, 0.01), (1, 0.2)],
    ][seed % 10]
    lab = Session()
    lab(f"/map {'/'.join(rows + rules)}", f"/gamma {gamma}", f"/slip {slip}", f"/seed {seed + 1}")
    return lab, rng.choice([1, 5, 60])


@pytest.mark.parametrize("seed", range(60))
def test_the_commands_agree_with_fractions_and_with_each_other(seed):
    lab, episodes = random_lab(seed)
    lab(f"/episode {episodes}")
    world, gamma, table = lab.state.run.world, lab.state.run.settings["gamma"], lab.state.table()
    exact = Fractions(world, gamma)
    values = exact.best()
    best, worth = values[world.start], exact.values(lambda s: best_moves(table[s]))[world.start]
    why, policy, solved = lab("/why"), lab("/policy"), lab("/solve")
    compared = lab(f"/compare q-learning runs=1 episodes={episodes}").data["series"][0]

    expected = [as_float(values[s]) for s in world.states]
    found = [solve(world, gamma).values[s] for s in world.states]
    assert found == pytest.approx(expected, rel=1e-9, abs=1e-12)
    assert len(solved.data["unbounded"]) == sum(map(math.isinf, expected))
    if math.isfinite(as_float(best)):
        assert why.data["optimal"] == (best - worth <= (1e-40 if gamma == 1 else 0))
    assert compared["optimal_share"] == why.data["optimal"]
    if math.isfinite(as_float(worth)):
        assert compared["greedy_value"] == pytest.approx(float(worth), rel=1e-9, abs=1e-12)
    else:
        assert compared["greedy_value"] is None

    for own, most in re.findall(r"worth (\S+); V\* is (\S+)\.", why.text):
        assert float(own.replace("∞", "inf")) < float(most.replace("∞", "inf"))
    for first, second in re.findall(r"truly (\S+)\).*truly (\S+),", why.text):
        assert first != second
    reasons = set(why.data["reasons"])
    if why.data["optimal"] and policy.data["outcome"] != "goal":
        assert reasons - {"optimal"}, "an optimal policy that misses the goal is explained"
    if not world.slip and gamma and "unreachable" not in reasons:
        assert ("loop" in reasons) == ("never finishes" in solved.text)
        assert ("trap" in reasons) == ("reaches the trap" in solved.text)
    for reply in policy, solved:
        if steps := re.search(r"reaches the goal in (\d+) step", reply.text):
            assert ("The cap ends" in reply.text) == (int(steps[1]) > world.cap)
    if (shortest(world) or 0) > world.cap:
        assert "cap" in reasons
        assert "never-found" not in reasons


@pytest.mark.parametrize(
    ("grid", "gamma", "slip"),
    [
        ("maze", 0.2, 0),
        ("maze", 1e-300, 0),
        (winding(25), 0.9, 0),
        (winding(50), 0.9, 0.2),
        (winding(50), 0.2, 0),
        (winding(50), 0.2, 0.2),
        (winding(50, "step: 0"), 0.5, 0),
        (winding(25).replace(".", "m") + "/m: pay -0.01", 0.2, 0),
    ],
    ids=lambda value: str(value)[:8],
)
def test_a_loop_is_not_optimal_however_far_the_goal_is(grid, gamma, slip):
    world = world_of(grid, slip)
    solution = solve(world, gamma)
    path = policy_path(world, solution.policy.__getitem__)
    assert (path.outcome, len(path.steps)) == ("goal", shortest(world))
    right = [[float(a in moves) for a in range(4)] for moves in solution.policy]
    assert solution.optimum.is_met(world, right.__getitem__)
    for s, step in list(zip(path.states, path.steps, strict=False))[::7]:
        [moved] = [a for a in range(4) if world.usual(s, a) is step]
        assert (moved + 2) % 4 not in solution.optimum.moves[s]
        assert slip or solution.optimum.moves[s] == [moved]


def test_compare_does_not_call_a_loop_optimal(lab):
    reply = lab("/grid maze", "/compare gamma=0.2,0.9 episodes=20 runs=3")
    assert reply.more.count("optimal in 0 of 3, most never get there") == 2


def test_a_gap_too_small_to_print_is_put_in_words(lab):
    text = lab(f"/map {winding(25)}", "/episode 1", "/why").text
    assert "worth less than V* = -0.4, by an amount too small to show" in text
    assert "The exact values are" not in text


def test_an_optimal_policy_that_counts_on_slips_is_explained(lab):
    lab("/grid lake")
    world = lab.state.run.world
    lab.state.run.agent.Q = [row.copy() for row in solve(world, 0.99).q]
    assert lab("/policy").data["outcome"] == "loop"
    assert lab("/why").data["reasons"] == ["optimal", "path"]


def test_a_goal_worth_exactly_a_loop_ties_with_it():
    assert solve(world_of("S.G/step: 0.1"), 0.9).optimum.moves[1] == [0, 1, 2, 3]


def test_at_gamma_0_only_the_first_move_counts():
    world = world_of("GS.G/....", 0.2)
    optimum = solve(world, 0).optimum
    assert optimum.is_met(world, lambda s: [a == LEFT for a in range(4)])
    assert not optimum.is_met(world, lambda s: [a == RIGHT for a in range(4)])


@pytest.mark.parametrize("width", [3, 8, 30])
def test_a_policy_that_needs_many_slips_in_a_row_has_a_finite_value(width):
    """It walks left in the top row and up below it. Only a slip in the lower row goes right."""
    world = world_of(f"S{'.' * (width - 1)}/{'.' * (width - 1)}G", 0.01)

    def moves(s):
        return [LEFT if s < width else UP]

    exact = Fractions(world, 1)
    exact.gamma = 1
    expected = float(exact.values(moves)[world.start])
    assert policy_value(world, 1, moves) == pytest.approx(expected, rel=1e-9)


def test_a_loop_that_pays_0_in_all_has_a_finite_value():
    world = world_of("Sm#G/step: -1/m: pay 1")
    assert policy_value(world, 1, lambda s: [LEFT if s else RIGHT]) == pytest.approx(0.5)


def test_optimal_runs_win_even_by_a_tiny_amount(lab):
    reply = lab("/grid maze", "/gamma 0.35", "/compare planning=0,50 dyna-q episodes=12 runs=6")
    slow, quick = reply.data["series"]
    assert (slow["optimal_share"], quick["optimal_share"]) == (0, 1)
    assert slow["greedy_value"] == pytest.approx(quick["greedy_value"], rel=1e-9)
    assert reply.data["winner_greedy"] == quick["label"]
