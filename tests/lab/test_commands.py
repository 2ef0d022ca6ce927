import pytest

from qlab.lab import pacing, tick
from qlab.lab.views.frames import Framer
from qlab.wire.packing import decoded, unpacked
from qlab.wire.pictures import HIDDEN, ZERO
from support import STOCK, Session, experiment_after

DEFAULTS = {
    "grid": "small",
    "agent": "q-learning",
    "alpha": 0.5,
    "gamma": 0.9,
    "epsilon": 0.1,
    "slip": 0,
    "seed": 1,
}


def settings(lab):
    return {name: lab.status["settings"][name] for name in DEFAULTS}


def frame(lab):
    return Framer().changes(lab.lab)


def test_a_new_lab(lab):
    status = lab.status
    assert settings(lab) == DEFAULTS
    assert status["map"] == ["....G", ".....", "..X..", ".....", "S...."]
    assert status["q"][2] == [[0] * 4, [0] * 4, None, [0] * 4, [0] * 4]
    assert (status["view"], status["lengths"], status["returns"]) == ("values", [], [])


@pytest.mark.parametrize(
    "command",
    ["/grid small", "/gamma 0.9", "/slip 0", "/seed 1", "/reset", "/agent q-learning", "/set q0 0"],
)
def test_a_restart_says_so_and_repeats_the_same_draws(lab, command):
    first = lab("/episode 10", "/status").data
    assert "↺" in lab(command).text
    assert lab.status["lengths"] == []
    assert lab("/episode 10", "/status").data == first


@pytest.mark.parametrize(
    "command", ["/alpha 0.1", "/epsilon 1", "/set cap 7", "/set epsilon decay 0.5"]
)
def test_other_settings_keep_the_table_and_take_effect(lab, command):
    table = lab("/episode 10", "/status").data["q"]
    assert lab(command, "/status").data["q"] == table
    assert lab("/episode 30", "/status").data["q"] != Session()("/episode 40", "/status").data["q"]


def test_a_settings_name_alone_shows_it_and_changes_nothing(lab):
    before = lab("/episode 3") and lab.snapshot
    assert lab("/gamma").text.startswith("gamma is 0.9")
    assert lab("/set step").data == {"step": -0.04}
    assert lab.snapshot == before


def test_an_unfinished_episode_counts_as_the_first(lab):
    assert lab("/step 2", "/episode 3", "/status").data == Session()("/episode 3", "/status").data


def test_the_tally_adds_up(lab):
    data, status = lab("/set cap 12", "/episode 60").data, lab.status
    endings = [
        round(total + 0.04 * (n - 1), 6)
        for n, total in zip(status["lengths"], status["returns"], strict=True)
    ]
    assert [data[key] for key in ("goals", "traps", "timeouts")] == [
        endings.count(x) for x in (1, -1, -0.04)
    ]
    assert min(data["goals"], data["traps"], data["timeouts"]) > 0


def test_a_maps_settings_revert_and_the_users_stay(lab):
    assert "gamma 1" in lab("/alpha 0.2", "/slip 0.1", "/grid cliff").text
    assert settings(lab) == DEFAULTS | {"grid": "cliff", "gamma": 1, "slip": 0.1}
    assert "go back to alpha 0.2 and gamma 0.9" in lab("/epsilon 0.3", "/grid maze").text
    assert settings(lab) == DEFAULTS | {"grid": "maze", "alpha": 0.2, "epsilon": 0.3, "slip": 0.1}


def test_reset_restores_every_default_but_not_the_code(lab):
    lab.apply(STOCK + "# mine\n")
    lab(
        "/agent dyna-q",
        "/set planning 9",
        "/grid lake",
        "/seed 4",
        "/set q0 2",
        "/view q",
        "/reset",
    )
    assert lab.experiment == Session().experiment | {"edited": True}
    assert lab("/agent dyna-q", "/set planning").data == {"planning": 5}


def test_undo_takes_back_the_last_fifty_changes(lab):
    changes = ["/episode 2", "/gamma 0.5", "/step", "/cell B2 wall", "/grid maze", "/reset"] * 9
    snapshots = [(lab.snapshot, lab(command))[0] for command in changes]
    for expected in snapshots[:-51:-1]:
        lab("/status", "/undo")
        assert lab.snapshot == expected
    lab.refusal("/undo")


def test_a_drag_is_one_change(lab):
    lab("/episode 3")
    before = lab.snapshot
    for value in (0.8, 0.7, 0.6):
        lab.attempt(f"/gamma {value}", gesture="drag 1")
    lab("/undo")
    assert lab.snapshot == before


def test_policy_says_how_the_path_ends(lab):
    reply = lab("/policy")
    assert (reply.data["outcome"], lab.status["view"]) == ("loop", "path")
    assert "learned nothing yet at A5" in reply.text
    data = lab("/episode 120", "/policy").data
    assert (data["outcome"], data["steps"], data["path"][::8]) == ("goal", 8, ["A5", "E1"])
    assert (
        "ends in the trap at C3 after 4 steps"
        in lab("/set step -1", "/episode 100", "/policy").text
    )


def test_a_good_policy_on_the_lake_is_not_called_a_failure(lab):
    lab("/grid lake")
    lab.state.run.agent.Q = [row or [0.0] * 4 for line in lab("/solve").data["q"] for row in line]
    reply = lab("/policy")
    assert (reply.data["outcome"], reply.data["chance"]) == (
        "loop",
        pytest.approx(0.74016, abs=1e-5),
    )
    assert reply.text.startswith(
        "With the wind, this policy reaches the goal within 100 steps 74.0%"
    )


def test_solve_leaves_the_learner_alone_and_reports_unbounded_values(lab):
    table = lab("/episode 5", "/status").data["q"]
    values = lab("/solve").data["values"]
    assert (values[4][0], values[0][4], lab.status["q"]) == (
        pytest.approx(0.269616, abs=1e-6),
        None,
        table,
    )
    assert "grow without limit" in lab("/gamma 1", "/set step 0.1", "/solve").text


def test_iterate_goes_on_from_the_last_sweep(lab):
    assert lab("/iterate", "/iterate 2").data["sweep"] == 3
    assert lab("/iterate 20").data["values"][4][0] == pytest.approx(0.269616, abs=1e-6)


def test_painting_keeps_the_table_and_moves_the_shortest_route(lab):
    table = lab("/episode 50", "/step") and lab.state.table()
    assert lab("/cell A4:D4 wall", "/cell C3 floor", "/cell B2:E2 wall").data["shortest"] == 16
    assert (lab.state.table(), frame(lab)["curve"]["line"]) == (table, 16)
    assert "unreachable" in lab("/cell E4 wall").text
    assert lab("/cell C1 start", "/status").data["map"][0::4] == ["..S.G", "....."]


def test_an_agent_that_is_painted_over_returns_to_the_start(lab):
    assert lab("/move up", "/cell A4 wall", "/status").data["cell"] == "A5"


def test_a_change_comes_again_after_a_restart(lab):
    assert lab("/grid shortcut", "/episode 50", "/status").data["shortest"] == 10
    assert lab("/seed 2", "/status").data["shortest"] == 16


def test_stopping_keeps_what_was_learned(lab):
    assert "Stopped early" in lab.attempt("/episode 100000", stop_after=3).text
    assert lab.experiment == experiment_after(f"/step {lab.status['steps']}")
    assert lab.status["steps"] > 0


def test_play_keeps_its_pace_and_is_recorded_as_steps(lab, monkeypatch):
    clock = [0.0]
    monkeypatch.setattr(pacing, "monotonic", lambda: clock[0])

    def wait(seconds):
        for _ in range(seconds * 64):
            clock[0] += 1 / 64
            tick(lab.lab)

    lab("/play 8"), wait(5), lab("/alpha 0.1"), wait(2), lab("/stop")
    assert lab.state.record == ["/step 41", "/alpha 0.1", "/step 16"]
    assert lab.experiment == experiment_after(*lab.state.record)
    assert lab("/undo", "/undo", "/status").data["steps"] == 0


def test_the_hidden_view_shows_only_visited_cells(lab):
    lab("/view hidden", "/move up", "/move right", "/move up", "/move right")
    shades = decoded(frame(lab)["picture"]["shades"])
    assert [s for s, shade in enumerate(shades) if shade != HIDDEN] == [11, 12, 15, 16, 20]
    assert "G" not in lab("/status").more


def test_the_error_view_marks_wrong_moves_but_not_equally_good_ones(lab):
    lab.state.run.agent.Q[20:23] = [[1.0, 0, 0, 0], [0, 1.0, 0, 0], [0, 1.0, 1.0, 0]]
    lab("/view error")
    assert [*decoded(frame(lab)["picture"]["wrong"])[20:23]] == [0, 0, 0b100]


@pytest.mark.parametrize(
    "commands", [["/grid mouse", "/explore 20000"], ["/grid cliff", "/episode 500"]]
)
def test_colours_and_numbers_stay_readable_at_any_scale(lab, commands):
    lab(*commands)
    picture, states = frame(lab)["picture"], lab.state.run.world.states
    assert all(abs(decoded(picture["shades"])[s] - ZERO) >= 5 for s in states)
    assert all(float(picture["labels"][s]) != 0 for s in states)


def test_a_long_curve_is_reduced_to_true_means(lab):
    lengths, curve = lab("/episode 2000", "/status").data["lengths"], frame(lab)["curve"]
    assert (curve["width"], curve["first"]) == (4, 2.5)
    assert list(unpacked(curve["points"])) == [
        sum(lengths[i : i + 4]) / 4 for i in range(0, 2000, 4)
    ]


def test_the_optimal_view_gives_a_cells_bellman_sum(lab):
    assert lab("/grid book", "/solve", "/inspect A3").text.splitlines()[-4:] == [
        "A2 0.8·(-0.04 + 1·0.802)",
        "A3 0.1·(-0.04 + 1·0.745)",
        "B3 0.1·(-0.04 + 1·0.695)",
        "= 0.7453",
    ]


def test_a_new_agent_joins_the_list_and_can_be_restored(lab):
    template = lab("/new", "/code").data["source"]
    lab.apply(STOCK)
    assert "my-agent" in lab("/agent sarsa", "/agent").text
    assert lab("/agent my-agent", "/restore", "/code").data["source"] == template
    assert lab("/undo", "/code").data["source"] == STOCK
