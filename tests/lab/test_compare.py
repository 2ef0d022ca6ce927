from statistics import mean

import pytest

from qlab.lab.saving.snapshot import without_comparison
from qlab.lab.views.frames import Framer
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
        ("q0=1,2, 5", [f"q-learning q0={x}" for x in (1, 2, 5)]),
        ("sarsa dqn alpha=0.1,0.9", ["sarsa alpha=0.1", "sarsa alpha=0.9", "dqn"]),
        ("dqn replay=on,off", ["dqn replay=on", "dqn replay=off"]),
    ],
)
def test_variants(lab, text, expected):
    assert labels(lab(f"/compare {text} runs=2 episodes=2")) == expected


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("runs=1000 episodes=100000", "the limit for these agents on this map is 21,731,130"),
        ("dqn runs=1000 episodes=1000", "too many to finish"),
        ("alpha=0,.05,...,1 epsilon=0,.1,...,1", "the limit is 150"),
        ("alpha=0,5", "from 0 to 1"),
        ("epsilon=0,1,0,1", "Write decimals with a point"),
        ("sarsa planning=5", 'no setting "planning"'),
        ("dyna-q planning=1,000", "without one"),
        ("dqn alpha=0.05,0.9", "dqn does not use alpha"),
        ("sarza", "Did you mean /compare sarsa?"),
    ],
)
def test_refusals(lab, text, words):
    assert words in lab.refusal(f"/compare {text}")


def test_a_refusal_gives_the_very_limit_that_it_applies(lab):
    text = lab.refusal("/compare dqn runs=10 episodes=100000")
    limit = int(text.split("on this map is ")[1].split(".")[0].replace(",", ""))
    assert "too many" in lab.refusal(f"/compare dqn runs=10 episodes={limit // 10 + 1}")
    assert lab.attempt(f"/compare dqn runs=10 episodes={limit // 10}", stop_after=0).ok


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


OWN_ALPHA = STOCK + "    def __init__(self, rate=0.1):\n        setattr(self, 'alpha', rate)\n"


def test_a_setting_that_the_code_replaces_is_never_mislabelled(lab):
    lab.open("own.py", OWN_ALPHA)
    assert "own sets alpha to 0.1 in its own code" in lab.refusal("/compare alpha=0.05,0.9")
    assert labels(lab("/compare own sarsa runs=2 episodes=2")) == ["own alpha=0.1", "sarsa"]
    assert "(α 0.1, γ 0.9" in lab("/compare own runs=2 episodes=2").text


def test_rows_that_are_identical_are_said_to_be(lab):
    lab.apply(
        STOCK.replace("import Agent", "import Agent, Parameter") + "    k: float = Parameter(0.5)\n"
    )
    assert "gave exactly the same runs" in lab("/compare k=0,1 runs=2 episodes=5").text
    assert (
        "k" in Framer().changes(lab("/agent sarsa") and lab.reload().lab)["controls"]["variables"]
    )


def test_the_cost_of_an_agent_is_not_judged_from_its_text(lab):
    lab.apply(STOCK + "# no numpy here\n")
    assert lab.attempt("/compare runs=500 episodes=1000", stop_after=1).ok


def test_a_parameter_belongs_to_its_agent_and_is_named_when_it_is_not_the_default(lab):
    reply = lab("/agent dyna-q", "/set planning 0", "/compare dyna-q dyna-q-plus runs=1 episodes=2")
    assert labels(reply) == ["dyna-q planning=0", "dyna-q-plus"]
    assert lab("/agent dyna-q-plus", "/set planning").data == {"planning": 50}
    assert lab("/agent dyna-q", "/set planning").data == {"planning": 0}


def test_captions_and_exports_name_everything_that_is_not_a_default(lab):
    lab("/grid cliff", "/agent q-lambda", "/set lambda 0.3", "/set q0 2", "/set cliff -5")
    place = "on cliff (α 0.5, γ 1, ε 0.1, wind 0, q0 2, cliff reward -5)"
    assert place in lab("/compare runs=1 episodes=2").text
    assert place in lab.download("/export compare").decode()
    assert (
        Framer().changes(lab.lab)["controls"]["caption"]
        == "α 0.5, γ 1, ε 0.1, wind 0, q0 2, lambda 0.3, cliff reward -5, seed 1"
    )
    text = lab("/cell B1 wall", "/compare runs=1 episodes=2").text
    assert ("on my-map (" in text, lab.status["settings"]["grid"]) == (True, "custom")
    assert b"title" not in lab.download("/export map")


def test_an_agent_that_lacks_the_swept_parameter_keeps_a_line_of_its_own(lab):
    lab("/compare sarsa dyna-q planning=0,5 runs=2 episodes=2")
    lines = [(series["sweep"], len(series["point"])) for series in shown(lab)[0]["series"]]
    assert lines == [("sarsa", 2), ("dyna-q", 3), ("dyna-q", 3)]


@pytest.mark.parametrize("command", ["/step", "/compare q-learning sarsa runs=1 episodes=1"])
def test_a_run_says_when_the_editor_has_unapplied_changes(lab, command):
    assert "not applied" not in lab(command).text
    lab.type(STOCK + "# a draft")
    assert "not applied yet" in lab(command).text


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
    assert "Nothing has changed" in lab.attempt("/compare q-learning runs=9", stop_after=0).text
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


def test_the_reply_has_the_verdict_and_folds_each_variants_numbers(lab):
    reply = lab("/world cliff", "/compare q-learning sarsa runs=5 episodes=20")
    title, *verdict = reply.text.splitlines()
    assert (title.startswith("5 runs of 20 episodes"), len(verdict)) == (True, 2)
    assert [line.split(":")[0] for line in reply.more.splitlines()] == ["q-learning", "sarsa"]
    alone = lab("/compare sarsa runs=5 episodes=20")
    assert (alone.text.splitlines()[1:], alone.more) == (reply.more.splitlines()[1:], "")
