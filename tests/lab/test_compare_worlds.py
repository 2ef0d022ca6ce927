"""/compare in worlds that are not plain maps."""

import json
import subprocess
import sys
from random import Random
from statistics import mean

import pytest

from qlab.analysis.compare.judging import Judge, answer_of
from qlab.analysis.jobs import Batch
from qlab.lab import perform
from qlab.lab.views.frames import Framer
from qlab.running.blueprints import builtin
from qlab.world.exact.solver import solve
from support import ROOT, Session

ICY = """
from qlab import Parameter, World

class Icy(World):
    slip = Parameter(0.1, 0, 1)
    start = "secret word"
    def actions(self, s): return ["go", "stop"] if s != "end" else []
    def outcomes(self, s, a):
        yield self.slip, "end", -1
        yield 1 - self.slip, "end", int(a == "go")
"""


def view(lab):
    return Framer().changes(lab.lab)["comparison"]


def optimal_value(lab):
    return solve(lab.state.run.world, lab.state.run.settings["gamma"]).start_value


@pytest.mark.parametrize("world", ["testbed", "blackjack", "gambler", "river", "jumps", "blocking"])
def test_each_run_is_the_labs_own_and_is_judged_on_its_own_table(lab, world):
    reply = lab(f"/world {world}", "/seed 4", "/compare runs=3 episodes=12")
    twins = [Session() for _ in range(3)]
    for seed, twin in enumerate(twins, 4):
        twin(f"/world {world}", f"/seed {seed}", "/episode 12")
    runs, [series] = [twin.state.run for twin in twins], reply.data["series"]
    returns = zip(*(run.history.returns for run in runs), strict=True)
    assert series["mean_return"] == pytest.approx([*map(mean, returns)], rel=1e-12)
    assert series["optimal_share"] == mean(
        solve(run.world, run.settings["gamma"]).optimum.is_met(run.world, run.agent.values)
        for run in runs
    )
    assert view(lab)["optimal"] == pytest.approx(mean(map(optimal_value, twins)))
    assert bool(series["path"]) == bool(view(lab)["board"]) == runs[0].world.has_routes
    assert "goal" not in reply.text
    assert view(lab) == view(lab.reload())


@pytest.mark.parametrize(
    ("episodes", "steps", "row"), [(1, 10, "########."), (60, 16, ".########")]
)
def test_a_map_that_changes_after_steps_is_judged_as_the_run_leaves_it(lab, episodes, steps, row):
    lab("/world blocking", "/set cap 900", f"/compare runs=1 episodes={episodes}")
    assert view(lab)["optimal"] == pytest.approx(0.95 ** (steps - 1))
    assert view(lab)["board"]["rows"][3] == row


def test_being_optimal_before_a_change_does_not_count(lab):
    lab("/map S.G/.../after 300 steps: B1 wall")
    firsts = [
        lab(f"/compare runs=1 episodes={n}").data["series"][0]["episodes_to_optimal"]
        for n in (40, 300)
    ]
    assert firsts[0] < 40 < firsts[1]


def test_a_worlds_parameter_is_swept_and_its_greedy_values_are_not_ranked(lab):
    reply = lab("/world gambler", "/compare heads=0.25,0.4,0.55 runs=5 episodes=20")
    assert [s["label"] for s in reply.data["series"]] == [
        f"q-learning heads={x}" for x in (0.25, 0.4, 0.55)
    ]
    assert "on gambler (α 0.5, γ 1, ε 0.1)," in reply.text
    assert "not comparable, as the worlds differ" in reply.text
    shown = view(lab)
    assert (reply.data["winner_greedy"], shown["optimal"], shown["swept"]) == (None, None, "heads")
    assert [series["point"][0] for series in shown["series"]] == [0.25, 0.4, 0.55]
    assert lab.state.values["heads"] == 0.4


def test_a_maps_rules_are_varied_in_the_same_way(lab):
    reply = lab("/compare cap=3,50 step=-0.1 runs=8 episodes=60")
    assert reply.data["series"][0]["mean_length"] == [3] * 60
    assert "step reward -0.1)" in reply.text
    assert reply.data["winner_greedy"] == "q-learning cap=50 step=-0.1"  # it ignores the cap
    assert view(lab)["optimal"] == optimal_value(lab("/set step -0.1") and lab)


def test_slip_is_the_wind_or_the_worlds_own(lab):
    lab("/slip 0.3", "/world river")
    assert "has no wind" in lab.refusal("/compare slip=0,0.1")
    assert lab.open("icy.py", ICY).ok
    reply = lab("/compare slip=0,1 runs=2 episodes=5")
    assert reply.data["series"][1]["mean_return"] == [-1] * 5
    assert "wind" not in reply.text
    assert "secret word" not in lab.state.comparison
    assert json.loads(lab.state.comparison)["map"] == ""


def test_the_limit_counts_episodes_that_never_end(lab):
    lab("/world river", "/set cap 100000")
    assert "in this world is 4,999" in lab.refusal("/compare runs=10 episodes=1000")


@pytest.mark.parametrize("name", ["small", "lake", "gambler", "river", "bias"])
def test_the_judge_agrees_with_a_fresh_test_as_values_change(name):
    world, rng = builtin(name).table({"slip": 0.1, "seed": 1}), Random(1)
    solution = solve(world, 0.9)
    judge, verdicts = Judge(world, answer_of(world, solution.optimum)), set()
    q = [row.copy() for row in solution.q]
    for turn in range(300):
        s = rng.choice([world.start, *world.states])
        q[s] = [rng.randrange(2) for _ in q[s]]
        q = q if turn % 5 else [row.copy() for row in solution.q]
        verdicts.add(expected := solution.optimum.is_met(world, q.__getitem__))
        assert judge.is_optimal(q.__getitem__) == expected
    assert verdicts == {True, False}


def test_stop_is_heard_while_drawn_worlds_are_being_solved(lab, monkeypatch):
    monkeypatch.setattr("qlab.lab.commands.comparing.SLICE_SECONDS", -1)
    lab("/world testbed")
    assert "before any run" in lab.attempt("/compare runs=1000", stop_after=0).text


def test_a_run_in_a_drawn_world_needs_no_numpy(lab):
    lab("/world testbed")
    slices = perform(lab.lab, {"text": "/compare runs=1 episodes=3"})
    batch = next(news for news in slices if isinstance(news, Batch))
    slices.close()
    code = (
        "import json, sys; from qlab.analysis.jobs import run_job;"
        "print(*run_job(*json.load(sys.stdin)), 'numpy' in sys.modules)"
    )
    work = json.dumps([batch.jobs[0], batch.groups[0]])
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input=work, cwd=ROOT / "py", text=True
    )
    assert printed == "value False\n"


def test_runs_that_start_early_give_the_same_numbers(lab, monkeypatch):
    line = "/compare epsilon=0,0.1 steps=20 runs=6"
    whole = lab("/world testbed", line).data
    monkeypatch.setattr("qlab.lab.commands.comparing.HEAD", 5)
    monkeypatch.setattr("qlab.lab.commands.comparing.MANY_RUNS", 12)
    assert lab(line).data == whole
    assert [series["runs"] for series in lab.attempt(line, stop_after=4).data["series"]] == [2, 2]
