"""What the views, the inspector and the controls say of each kind of agent."""

import numpy as np
import pytest

from drawing.recording import frame_of
from qlab.lab.views.frames import Framer
from qlab.lab.views.reading import Reading
from qlab.lab.views.stage import stage_text
from qlab.wire.packing import decoded


def reading_of(lab):
    return Reading(lab.state, lab.state.table())


def test_a_planner_shows_both_columns_of_figure_4_1(lab):
    lab("/world corners", "/agent policy-evaluation", "/iterate 3")
    assert [line.split()[1:] for line in stage_text(lab.state).splitlines()[2:4]] == [
        ["G", "-2.44←", "-2.94←", "-3.00↓←"],
        ["-2.44↑", "-2.88↑←", "-3.00↓←", "-2.94↓"],
    ]
    lab("/view chances")
    assert reading_of(lab).row(1) == (0.25,) * 4


@pytest.mark.parametrize(
    ("agent", "exact", "marks_moves"),
    [
        ("td", "/evaluate random", False),
        ("policy-evaluation", "/evaluate random", False),
        ("actor-critic", "/solve", True),
        ("value-iteration", "/solve", True),
    ],
)
def test_the_error_view_is_against_the_agents_own_aim(lab, agent, exact, marks_moves):
    lab("/world book", f"/agent {agent}", "/episode 1")
    values, own = lab(exact).data["values"], lab.status["v"]
    lab("/view error")
    assert reading_of(lab).values[8] == pytest.approx(abs(own[2][0] - values[2][0]))
    assert any(decoded(frame_of(lab)["picture"]["wrong"])) == marks_moves


def test_the_evaluated_view_follows_the_live_learner(lab):
    before = lab("/evaluate greedy").data["start_value"]
    lab("/explore 5000")
    start = reading_of(lab).values[lab.state.run.world.start]
    assert before < start == pytest.approx(lab("/solve").data["start_value"])
    assert "greedy policy of q-learning" in lab("/view evaluated").text


def test_policy_gives_the_value_of_the_chances_and_not_of_the_likeliest(lab):
    lab("/world testbed", "/agent reinforce", "/episode 30")
    s = lab.state.run.world.start
    chances = lab.state.table()[s]
    value = lab("/policy").data["start_value"]
    lab("/solve")
    assert value == pytest.approx(np.dot(chances, reading_of(lab).row(s)))


def test_a_predictors_path_follows_its_policy_before_any_play(lab):
    lab("/world corners", "/agent td")
    assert "stops at A4, where all moves are equally likely" in lab("/policy").text
    data = lab("/arrow A4:C4 right", "/policy").data
    assert (data["path"], data["start_value"]) == (["A4", "B4", "C4", "D4"], pytest.approx(-3))


def shaped_like_q():
    rows = np.zeros((25, 4))
    rows[3, 1] = 0.5
    return rows


@pytest.mark.parametrize(
    ("traces", "by_action"),
    [
        ({(3, 1): 0.5}, True),
        ({3: {1: 0.5}}, True),
        (shaped_like_q(), True),
        (shaped_like_q().tolist(), True),
        ({np.int64(3): np.float32(0.5)}, False),
        (shaped_like_q().sum(axis=1), False),
        ([0, 0, 0, 0.5], False),
    ],
)
def test_traces_are_read_in_the_shapes_that_students_write(lab, traces, by_action):
    lab.state.run.agent.traces = traces
    lab.state.view = "traces"
    reading = reading_of(lab)
    assert (reading.values[3], sum(reading.values), reading.is_by_action) == (0.5, 0.5, by_action)
    assert reading.row(3)[1] == (0.5 if by_action else 0)


class Failing(dict):
    def items(self):
        raise RuntimeError


@pytest.mark.parametrize("world", ["small", "racing", "testbed"])
def test_no_attribute_called_traces_breaks_a_frame(lab, world):
    lab(f"/world {world}", "/agent q-lambda", "/view traces")
    endless = []
    endless.append(endless)
    for traces in (
        *(None, "text", 3, iter([1.0]), endless, Failing(), np.zeros((2, 2, 2)), np.float64(1)),
        {-1: 1, 10**9: 1, (0, 99): 1, (0, -1): 1, "a": 1, (0, 0, 0): 1, 0.5: 1},
        [float("nan"), float("inf"), "1", 1j, None, 10**400],
    ):
        lab.state.run.agent.traces = traces
        assert frame_of(lab)["picture"]["view"] == "traces"
        assert not any(reading_of(lab).values)
        assert stage_text(lab.state)


def test_inspect_gives_a_predictors_values_chances_and_trace(lab):
    lab("/world corners", "/agent td-lambda", "/arrow A4:C4 right", "/step")
    assert lab("/inspect A4").text.splitlines()[1:4] == [
        "V -0.1, Vπ -3, visits 1, trace 0.8",
        "↑ up    chance 0, tried 0",
        "→ right chance 1, tried 1 (most likely)",
    ]


def test_pointing_replays_a_sweep_once_and_never_during_play(lab, monkeypatch):
    lab("/world corners", "/agent value-iteration", "/iterate 2")
    lines, framer = lab("/inspect A4").more.splitlines(), Framer()
    assert lines[0] == "Sweep 2: V(A4): -1 → -2"
    assert framer.changes(lab.lab)["cell"]["working"] == lines
    monkeypatch.setattr("qlab.analysis.explain.sweep.explain_sweep", None)
    assert framer.changes(lab.lab) == {}
    lab("/play")
    assert len(framer.changes(lab.lab)["cell"]["working"]) == 1


def test_only_inspect_replays_a_long_sweep(lab, monkeypatch):
    monkeypatch.setattr("qlab.running.sweeping.QUICK_BACKUPS", 10)
    lab("/agent value-iteration", "/iterate 1")
    [note] = frame_of(lab)["cell"]["working"]
    assert "/inspect" in note
    assert lab("/inspect").more.startswith("Sweep 1")


@pytest.mark.parametrize(
    ("agent", "views", "curves", "caption"),
    [
        ("q-lambda", "q traces visits", "steps return value", "α 0.5, γ 0.9, ε 0.1, wind 0"),
        ("td", "chances visits", "steps return value error", "α 0.1, γ 0.9, wind 0, following"),
        ("value-iteration", "q", "value error", "γ 0.9, wind 0, seed"),
    ],
)
def test_only_what_suits_the_agent_is_offered(lab, agent, views, curves, caption):
    lab(f"/agent {agent}")
    controls = frame_of(lab)["controls"]
    assert {*controls["views"]} & {"q", "chances", "traces", "visits"} == {*views.split()}
    assert controls["curves"] == curves.split()
    assert controls["caption"].startswith(caption)
