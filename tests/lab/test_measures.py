"""What /compare measures, by episode, by time step and against a parameter."""

import csv
import json
import math
from itertools import accumulate
from statistics import mean

import pytest

import qlab
from qlab.analysis.jobs import Batch, run_job
from qlab.drawing.charts import curve_plot
from qlab.drawing.comparison import comparison_plot, styles_of
from qlab.drawing.palette import LIGHT
from qlab.lab import perform
from qlab.lab.views.frames import Framer
from qlab.running.loading import builtin_source
from qlab.wire.waiting import Waiting
from qlab.world.exact.solver import solve
from support import STOCK, Session, agent_source

# At γ 1, V* is 5 in a and 4 in b. Always taking the first action plays slow, then on.
LINE = """
from qlab import World

class Line(World):
    gamma, start = 1, "a"
    def actions(self, s): return {"a": ["slow", "go Out"], "b": ["on"]}.get(s)
    def outcomes(self, s, a):
        yield {"slow": (1, "b", -1), "go Out": (1, "end", 5), "on": (1, "end", 4)}[a]
"""
FIRST = STOCK + "    def act(self, s): return 0\n"
WALK19 = "/compare td-lambda lambda=0.4,1 alpha=0.02,0.2,1 runs=5 episodes=10"


def ys(reply):
    return [series["y"] for series in reply.data["series"]]


def frame(lab):
    return Framer().changes(lab.lab)


def table(lab):
    return [*csv.DictReader(lab.download("/export compare").decode("utf-8-sig").splitlines())]


def rms(a, b):
    return math.sqrt(((5 - a) ** 2 + (4 - b) ** 2) / 2)


@pytest.mark.parametrize(
    ("measure", "by_episode", "by_step"),
    [
        ("return", [3, 3], [-1, 4, -1, 4, -1]),
        ("steps", [2, 2], [1, 2, 2, 2, 2]),
        ("success", [1, 1], [0, 1, 1, 1, 1]),
        ("value", [0, 0.25], [0, 0, 0.25, 0.25, 1.125]),
        ("rms", [rms(0, 2), rms(0.25, 3)], [*map(rms, (0, 0, 0.25, 0.25, 1.125), (0, 2, 2, 3, 3))]),
        ("optimal", [0.5, 0.5], [0, 1, 0, 1, 0]),
        ("total", [3, 6], [-1, 3, 2, 6, 5]),
        ("episodes", None, [0, 1, 1, 2, 2]),
        ("slow", [1, 1], [1, None, 1, None, 1]),
        ('"go Out"', [0, 0], [0, None, 0, None, 0]),
    ],
)
def test_each_measure_on_paper(lab, measure, by_episode, by_step):
    assert lab.open("line.py", LINE).ok and lab.apply(FIRST)
    [series] = lab(f"/compare runs=2 steps=5 y={measure}").data["series"]
    assert (series["x"], series["y"]) == ([1, 2, 3, 4, 5], pytest.approx(by_step))
    if by_episode:
        assert ys(lab(f"/compare runs=2 episodes=2 y={measure}")) == [pytest.approx(by_episode)]


@pytest.mark.parametrize(
    "setup",
    [
        ("/world testbed", "/alpha 1/n"),
        ("/map S.G/.../after 20 steps: B1 wall", "/agent sarsa"),
        ("/map S.G/.../after 3: B1 wall", "/agent actor-critic"),
        ("/world small", "/episode 30", "/agent td", "/follow greedy"),
    ],
)
def test_measures_by_step_are_those_of_the_same_seed_on_the_bench(lab, setup):
    lab(*setup, "/seed 3")
    found = [ys(lab(f"/compare runs=1 steps=60 y={y}"))[0] for y in ("optimal", "rms", "total")]
    run, best, errors, rewards = lab.state.run, [], [], []
    for _ in range(60):
        moves = solve(run.world, run.settings["gamma"]).optimum.moves
        run.play(1)
        s, a, outcome = run.last
        best.append(a in moves[s]), errors.append(run.rms()), rewards.append(outcome.reward)
    assert found == [best, errors, pytest.approx([*accumulate(rewards)])]


def test_predictors_have_their_own_settings_and_no_greedy_figures(lab):
    typed = "td(alpha=0.05, 0.1) mc-prediction(every_visit=on) td(n=2) runs=5 episodes=8"
    reply = lab("/world walk", "/agent td", "/follow optimal", f"/compare {typed}")
    assert [series["label"] for series in reply.data["series"]] == [
        *("td alpha=0.05", "td alpha=0.1", "mc-prediction every_visit=on", "td n=2")
    ]
    assert "(α 0.1, γ 1, following the optimal policy)" in reply.text
    assert "Lowest RMS error (episodes 8–8): mc-prediction every_visit=on wins" in reply.text
    assert "greedy" not in reply.text + str(frame(lab)["comparison"]["columns"]).lower()
    runs = [lab(f"/seed {n}", "/episode 8") and lab.state.run.history.errors for n in range(1, 6)]
    assert ys(reply)[1] == pytest.approx([*map(mean, zip(*runs, strict=True))])


def test_planners_compare_by_sweep_in_one_run(lab):
    reply = lab("/world blocking", "/compare value-iteration policy-iteration sweeps=6")
    assert reply.text.startswith("1 run of 6 sweeps each on blocking (γ 0.95, wind 0)")
    assert (reply.data["winner_training"], reply.data["unit"]) == ("policy-iteration", "sweep")
    lab("/agent value-iteration")
    assert ys(reply)[0] == [lab("/iterate 1") and lab.state.run.rms() for _ in range(6)]
    assert frame(lab)["comparison"]["charts"]["rms"]["x_label"] == "sweep"
    lab("/world book"), lab.apply(builtin_source("policy-iteration") + "# mine\n")
    assert "does not use alpha" in lab.refusal("/compare alpha=0.1,0.2")


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("sarsa value-iteration", "no axis in common"),
        ("value-iteration y=return", "y is rms or value"),
        ("value-iteration alpha=0.1,0.2", "does not use alpha"),
        ("sarsa td(epsilon=0.2)", "td does not use epsilon"),
        ("ucb epsilon_min=0,0.1", "ucb does not use epsilon"),
        ("y=episodes", "Add steps=n"),
        ("y=rmse", "Did you mean y=rms?"),
        ("steps=5 episodes=5", "not more than one"),
        ("alpha=0.1,1/n x=alpha", "two or more numbers"),
        ("dqn replay=on,off x=replay", "cannot be an axis"),
        ("over=half", "end or all"),
        ("td(n=2", "Brackets come"),
        ("td(sarsa)", "Brackets come"),
        ("td(runs=2)", "outside any brackets"),
        ("alpha=0,0.3,...,1", "does not lead to 1"),
        ("alpha=0.1...1", "dots need two values"),
        ("q0=0,1e-9,...,1000", "the limit is 150"),
        ("q0=1,2,...,100 runs=2000", "the limit is 60,000"),
        ("q0=1,2,...,100 runs=1 episodes=20000", "the limit is 1,000,000"),
    ],
)
def test_refusals(lab, text, words):
    assert words in lab.refusal(f"/compare {text}")


def test_a_sweep_has_a_line_for_each_of_the_other_things_varied(lab):
    typed = "td n=1,2,4,...,16 alpha=0,0.1,...,0.3,1/n x=alpha over=all runs=2 episodes=3"
    reply = lab("/world walk", f"/compare {typed}")
    series, rows = reply.data["series"], table(lab)
    assert [one["parameter"] for one in series] == [0, 0.1, 0.2, 0.3, None] * 5
    assert [one["average"] for one in series] == pytest.approx([*map(mean, ys(reply))])
    assert [float(row["rms_mean"]) for row in rows] == [one["average"] for one in series]
    styles = styles_of(frame(lab)["comparison"], "sweep", LIGHT)
    assert [*styles][-2:] == ["td n=16", "td n=16 alpha=1/n"]
    assert len({style.colour for style in styles.values()}) == 10
    assert (len(reply.more.splitlines()), "e-300" in reply.text + reply.more) == (10 + 25, False)


def test_a_variant_that_diverges_loses_only_its_own_points(lab):
    reply = lab("/world walk19", WALK19)
    *_, sound, _, lost = series = json.loads(json.dumps(reply.data, allow_nan=False))["series"]
    assert [bool(one["diverged"]) for one in series] == [False] * 4 + [True] * 2
    assert (lost["y"][-1], lost["average"], table(lab)[-1]["rms_mean"]) == (None, None, "")
    assert 1000 < series[-2]["y"][-1] < 1e100
    assert "alpha=1: diverged in" in reply.text and "Diverged, and so left out" in reply.text
    assert comparison_plot(frame(lab.reload())["comparison"], "rms", LIGHT).y_range[1] < 2
    assert ys(lab("/compare td-lambda lambda=1 alpha=0.02 runs=5 episodes=10")) == [sound["y"]]
    lab(f"{WALK19} x=alpha")
    assert comparison_plot(frame(lab)["comparison"], "sweep", LIGHT).y_range[1] < 2


def test_a_value_that_is_not_finite_is_named_and_the_points_before_it_stay(lab):
    lab("/map SG", "/new mine")
    count = "self.n = getattr(self, 'n', 0) + done"
    lab.apply(agent_source(f"{count}; self.Q[s][a] = 1e999 if self.n > 2 else 0.0"))
    reply = lab("/compare mine sarsa runs=5 episodes=4 y=success")
    assert ys(reply) == [[1, 1, None, None], [1] * 4]
    assert "mine: diverged in 5 of 5 runs. With seed 1: Q(A1, right) became infinity" in reply.text


def test_there_is_no_error_where_no_exact_value_is_finite(lab):
    reply = lab("/world river", "/gamma 1", "/compare td runs=2 episodes=2")
    assert (ys(reply), reply.data["series"][0]["diverged"]) == ([[None, None]], 0)
    assert "there is no RMS error" in reply.text


def test_an_action_has_no_winner_and_each_chart_has_its_own_verdict(lab):
    reply = lab("/world bias", "/compare q-learning double-q y=left runs=20 episodes=40")
    assert "Highest share of “left” (episodes 33–40): q-learning.\n" in reply.text
    assert [float(row["left_share_mean"]) for row in table(lab)[:40]] == ys(reply)[0]
    assert frame(lab)["comparison"]["charts"]["steps"]["verdict"].startswith("Fewest steps")


def test_a_parameter_keeps_a_name_that_an_option_has_too(lab):
    lab.apply(
        STOCK.replace("import Agent", "import Agent, Parameter")
        + "    steps = Parameter(1, 1, 9)\n"
    )
    reply = lab("/compare steps=1,2 --steps=7 runs=1")
    assert [(s["label"][-7:], len(s["y"])) for s in reply.data["series"]] == [
        ("steps=1", 7),
        ("steps=2", 7),
    ]


def test_results_do_not_depend_on_the_order_in_which_they_arrive(lab):
    typed = "/compare q-learning sarsa runs=7 episodes=9 y=rms"
    slices = perform(lab.lab, {"text": typed})
    batch = next(news for news in slices if isinstance(news, Batch))
    for number, job in reversed([*enumerate(batch.jobs)]):
        batch.results[number] = run_job(job, batch.groups[job["group"]])
    batch.finished = True
    list(slices)
    twin = Session()
    assert twin(typed) and lab.state.comparison == twin.state.comparison


def test_bundles_deal_each_job_once_and_are_single_at_both_ends():
    waiting, bundles = Waiting([{"group": 0}] * 5000), []
    while waiting:
        bundles.append(waiting.take(2))
    assert [number for bundle in bundles for number in bundle] == [*range(5000)]
    assert (len(bundles[0]), max(map(len, bundles)), len(bundles[-1])) == (1, 50, 1)


def test_a_planners_curve_has_two_lines_on_a_log_axis_that_bears_zeros(lab):
    curve = lab("/agent value-iteration", "/iterate 12") and frame(lab)["curve"]
    plot, history = curve_plot(curve, LIGHT), lab.state.run.history
    assert (plot.y_scale, plot.crosses, curve["summary"][:9]) == ("log", [], "12 sweeps")
    assert [column[:3] for column in plot.columns] == [
        [*history.errors[:3]],
        [*history.returns[:3]],
    ]
    assert [plot.log_ticks[column[-1]] for column in plot.columns] == ["0", "0"]


def test_a_predictors_value_curve_aims_at_its_policys_value(lab):
    curve = lab("/world walk", "/agent td", "/curve value") and frame(lab)["curve"]
    assert (curve["line"], curve["line_label"]) == (pytest.approx(0.5), "Vπ: 0.5")


def test_the_library_gives_the_numbers_of_the_commands(lab):
    typed = "td(n=1,3) mc-prediction alpha=0.2,0.4 x=alpha steps=30 runs=3"
    reply = lab("/world small", "/agent td", "/follow optimal", f"/compare {typed}")
    agents, options = [("td", {"n": [1, 3]}), "mc-prediction"], {"x": "alpha", "steps": 30}
    result = qlab.compare(agents, "small", 3, alpha=[0.2, 0.4], follow="optimal", **options)
    assert [variant.y.tolist() for variant in result] == ys(reply)
    assert [one.average for one in result] == [one["average"] for one in reply.data["series"]]

    run = lab("/alpha 1/n", "/episode 5") and lab.state.run
    trained = qlab.train("td", "small", 5, alpha="1/n", follow="optimal")
    assert (trained.values.tolist(), trained.exact.tolist()) == (run.state_values(), run.exact)
    assert (trained.errors.tolist(), trained.settings["alpha"]) == ([*run.history.errors], "1/n")
    assert not hasattr(trained, "q") and trained.chances.shape == (25, 4)

    run = lab("/agent value-iteration", "/iterate 4") and lab.state.run
    planned = qlab.train("value-iteration", "small", sweeps=4)
    assert (planned.values.tolist(), planned.q_rows) == (run.state_values(), run.table())
    assert (planned.changes.tolist(), planned.returns.size) == ([*run.history.returns], 0)
    with pytest.raises(ValueError, match="finds its own policy"):
        qlab.train("sarsa", "small", follow="random")
