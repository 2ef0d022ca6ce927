from statistics import mean

import pytest

from qlab.lab.frames import Framer
from qlab.lab.saving.snapshot import without_comparison
from support import STOCK, Session, agent_source


def labels(reply):
    return [series["label"] for series in reply.data["series"]]


def test_the_cliff_has_two_winners(lab):
    data = lab("/grid cliff", "/compare q-learning sarsa runs=50 episodes=500").data
    q, sarsa = data["series"]
    assert [mean(s["mean_return"][400:]) for s in (q, sarsa)] == pytest.approx([-50, -27], abs=3)
    assert (data["winner_training"], data["winner_greedy"]) == ("sarsa", "q-learning")
    assert (len(q["path"]) - 1, len(sarsa["path"]) - 1, q["optimal_share"]) == (13, 17, 1)


@pytest.mark.parametrize(("grid", "episodes"), [("medium", 33), ("maze", 49)])
def test_episodes_until_the_greedy_path_is_first_optimal(lab, grid, episodes):
    [series] = lab(f"/grid {grid}", "/compare runs=100 episodes=100").data["series"]
    assert series["episodes_to_optimal"] == pytest.approx(episodes, abs=3)


def test_runs_are_the_labs_own_numbers_and_leave_it_alone(lab):
    before = lab("/seed 5", "/slip 0.1", "/episode 7") and lab.snapshot
    [series] = lab("/compare runs=2 episodes=30").data["series"]
    runs = [
        Session()(f"/seed {n}", "/slip 0.1", "/episode 30", "/status").data["lengths"]
        for n in (5, 6)
    ]
    assert series["mean_length"] == [mean(pair) for pair in zip(*runs, strict=True)]
    assert without_comparison(lab.snapshot) == before


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("alpha=0.1,0.5", ["q-learning alpha=0.1", "q-learning alpha=0.5"]),
        ("α = 0,1; 0,5", ["q-learning alpha=0.1", "q-learning alpha=0.5"]),
        ("alpha=0.1, 0.5", ["q-learning alpha=0.1", "q-learning alpha=0.5"]),
        ("alpha=0.1,0.2, 0.5", [f"q-learning alpha={x}" for x in (0.1, 0.2, 0.5)]),
        ("SARSA vs dyna-q planning=0,5", ["sarsa", "dyna-q planning=0", "dyna-q planning=5"]),
        ("q-learning, monte-carlo", ["q-learning", "monte-carlo alpha=0.1"]),
        ("dqn replay=on,off", ["dqn replay=on", "dqn replay=off"]),
    ],
)
def test_variants(lab, text, expected):
    assert labels(lab(f"/compare {text} runs=2 episodes=2")) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("runs=1000 episodes=100000", "the limit for these agents on this map is 1,000,000"),
        ("dqn runs=1000 episodes=1000", "too many to finish"),
        ("alpha=.1,.2,.3,.4 epsilon=0,.1,.2,.3", "the limit is 12"),
        ("alpha=0,5", "from 0.01 to 1"),
        ("epsilon=0,1,0,1", "Write decimals with a point"),
        ("sarsa planning=5", 'no setting "planning"'),
        ("dyna-q planning=1,000", "without one"),
        ("sarza", "Did you mean /compare sarsa?"),
    ],
)
def test_refusals(lab, text, words):
    assert words in lab.refusal(f"/compare {text}")


def test_no_winner_is_called_between_equals_or_on_few_runs(lab):
    for text in ("q-learning dyna-q planning=0 runs=20", "epsilon=0.1,0.9 runs=4"):
        data = lab(f"/compare {text} episodes=50").data
        assert (data["winner_training"], data["winner_greedy"]) == (None, None)


def test_an_edited_agent_against_its_original(lab):
    lab.apply(STOCK.replace("max(", "min("))
    reply = lab("/compare original runs=8 episodes=60")
    assert labels(reply) == ["q-learning (edited)", "q-learning (original)"]
    assert reply.data["winner_training"] == "q-learning (original)"


def test_a_broken_agent_fails_its_own_series_only(lab):
    lab("/new broken"), lab.apply(agent_source("1 / 0"))
    broken, sound = lab("/compare broken sarsa runs=3 episodes=5").data["series"]
    assert "seed 1: ZeroDivisionError" in broken["error"]
    assert (broken["mean_return"], sound["runs"]) == ([], 3)


def test_stop_keeps_the_finished_runs(lab):
    stopped = lab.attempt("/compare q-learning sarsa runs=50 episodes=20", stop_after=6)
    assert "3 of 50 runs" in stopped.text
    assert stopped.data == lab("/compare q-learning sarsa runs=3 episodes=20").data


def shown(lab):
    return Framer().changes(lab.lab)["comparison"], lab.download("/export compare")


def test_a_comparison_lasts_through_a_reload_a_saved_file_and_undo(lab):
    first = shown(lab("/compare alpha=0.1,0.5 runs=3 episodes=9") and lab)
    other = Session()
    other.open("lab.json", lab.download("/save"))
    assert shown(lab.reload()) == shown(other) == first
    assert shown(lab("/compare sarsa runs=2 episodes=2") and lab) != first
    assert "another comparison" in lab("/undo").text
    assert shown(lab) == first
    lab("/undo")
    assert Framer().changes(lab.lab)["comparison"] is None


def test_a_comparison_with_no_finished_run_leaves_the_last_one(lab):
    first = shown(lab("/compare sarsa runs=2 episodes=2") and lab)
    assert "as it was" in lab.attempt("/compare q-learning runs=9", stop_after=0).text
    lab.apply(agent_source("1 / 0"))
    assert not lab.attempt("/compare q-learning runs=2").ok
    assert shown(lab) == first


def test_where_every_return_is_the_same_the_quicker_variant_wins(lab):
    reply = lab("/grid dyna", "/compare dyna-q planning=0,20 runs=10 episodes=5")
    assert "Fewest steps while training (episodes 5–5): dyna-q planning=20 wins" in reply.text


def test_the_csv_has_each_episodes_mean_and_interval(lab):
    [series] = lab("/compare runs=3 episodes=4").data["series"]
    head, *rows = (
        line.split(",") for line in lab.download("/export compare").decode("utf-8-sig").splitlines()
    )
    assert [float(row[head.index("steps_mean")]) for row in rows] == series["mean_length"]
    assert all(float(row[head.index("steps_ci95")]) > 0 for row in rows)
