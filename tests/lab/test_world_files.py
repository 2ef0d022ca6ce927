"""A student writes a world as they write an agent."""

import pytest

from qlab.lab import Host, Lab
from qlab.lab.views.frames import Framer
from qlab.world.textbook import builtin_world
from support import STOCK, Session, agent_source, edit, nameless, replayed, replies, world_source

GAMBLER = builtin_world("gambler")
FAIR = GAMBLER.replace("0.4", "0.5")
PAID = world_source("yield 1, state + 1, self.pay", more="pay = Parameter(2.0, 0, 9)\ngamma = 1")


def best(lab):
    return lab("/solve").data["start_value"]


def typed(lab, key, text):
    return lab.attempt("/status", drafts={key: text})


def test_an_edit_of_a_built_in_world_is_kept_undone_and_restored(lab):
    lab("/world gambler")
    typed(lab, "worlds/gambler", FAIR)
    assert "not applied" in lab("/step").text
    assert "gambler (edited)" in lab("/apply").text
    assert best(lab) == pytest.approx(0.5)
    assert lab("/reset", "/world gambler") and best(lab) == pytest.approx(0.5)
    assert lab("/restore world") and best(lab) == pytest.approx(0.4)
    assert lab("/undo") and best(lab.reload()) == pytest.approx(0.5)
    assert lab("/restore world").ok and lab.download("/work download gambler.py 1").decode() == FAIR


def test_undoing_an_apply_leaves_the_text_as_a_draft(lab):
    lab("/world gambler"), lab.apply_world(FAIR), lab("/undo")
    code = Framer().changes(lab.lab)["world_code"]
    assert (code["source"], code["text"]) == (GAMBLER, FAIR)


def test_applying_the_world_twice_leaves_the_agents_draft_alone(lab):
    lab("/world gambler"), lab.type(edit("not ready")), typed(lab, "worlds/gambler", FAIR)
    assert "already runs" in lab("/apply world", "/apply world").text
    assert (lab.state.source, lab.editor) == (STOCK, edit("not ready"))


def test_a_parameter_is_a_setting_and_lasts_through_an_edit(lab):
    lab.apply(PAID)
    assert (best(lab), lab.status["settings"]["gamma"], lab.state.agent) == (6, 1, "q-learning")
    assert lab("/set pay 3") and best(lab) == 9
    assert lab.apply_world(PAID.replace("< 3", "< 4")) and best(lab) == 12
    assert [knob["name"] for knob in Framer().changes(lab.lab)["controls"]["world_parameters"]] == ["pay"]  # fmt: skip
    assert replayed(lab.download("/export script")) == nameless(lab.experiment)
    assert "0 to 9" in lab.refusal("/set pay 10")
    assert lab("/world small").ok and lab.status["settings"]["gamma"] == 0.9


def test_a_value_that_breaks_the_world_changes_nothing(lab):
    lab.apply(world_source("yield self.p, state + 1, 0", more="p = Parameter(1.0, 0, 1)"))
    lab("/episode 3")
    assert "The chances sum to 0.5." in lab.refusal("/set p 0.5")


def test_a_world_can_have_a_slip_and_a_goal_of_its_own(lab):
    lab("/slip 0.3")
    lab.apply(world_source("yield 1, 3, self.slip + self.goal", more="slip = Parameter(0.1, 0, 0.5)\ngoal = Parameter(1, 1, 5)"))  # fmt: skip
    assert lab("/slip 0.25", "/set goal 2") and best(lab) == 2.25
    assert "0 to 0.5" in lab.refusal("/slip 0.9")
    assert replayed(lab.download("/export script")) == nameless(lab.experiment)
    assert lab("/world small", "/status").data["settings"]["slip"] == 0.3


def test_an_agent_and_a_world_can_each_have_a_parameter_of_one_name(lab):
    lab.apply(PAID.replace("pay", "rate"))
    lab("/agent dqn", "/set rate 3", "/set agent_rate 0.01", "/episode 3")
    assert (best(lab), lab.reload().state.run.agent.rate) == (9, 0.01)
    assert replayed(lab.download("/export script")) == nameless(lab.experiment)
    [series] = lab("/compare dqn runs=1 episodes=3").data["series"]
    assert (series["label"], series["mean_value"]) == ("dqn agent_rate=0.01", [*lab.state.run.history.estimates])  # fmt: skip


def test_a_new_default_replaces_a_value_that_was_set(lab):
    lab("/world gambler", "/set heads 0.3")
    assert "You set heads 0.3" in lab.apply_world(f"{GAMBLER}# a remark").text
    assert lab.apply_world(FAIR) and best(lab) == pytest.approx(0.5)


def test_an_agent_for_four_moves_is_told_why_it_fails_elsewhere(lab):
    lab.apply(agent_source("max(self.Q[s2][b] for b in range(4))"))
    assert "self.actions(s)" in lab("/world racing").text + lab.attempt("/step").text
    lab("/world small")
    lab.apply(agent_source(methods="def __init__(self):\n    self.Q = [[0.0] * 4 for _ in self.Q]"))
    assert lab.refusal("/world racing").startswith("q-learning cannot run in this world.")
    lab("/agent sarsa", "/world racing")
    headline, cause, *_ = lab.refusal("/agent q-learning").splitlines()
    assert headline.startswith("q-learning cannot run in this world.")
    assert "wrong shape" in cause


def test_a_file_goes_to_the_role_that_it_is_written_for(lab):
    assert lab.open("My Game.py", PAID).ok
    assert (lab.state.place, lab.state.agent) == ("my-game", "q-learning")
    assert lab.apply_world(edit("mine")) and lab.state.source == edit("mine")
    lab("/restore")
    lab.type(FAIR), lab("/apply")
    assert (lab.state.place, lab.editor, best(lab)) == ("my-world", STOCK, pytest.approx(0.5))
    assert lab("/world my-game") and best(lab) == 6


@pytest.mark.parametrize("wrong", [PAID.replace("yield 1", "yield 2"), PAID.replace("0, 9", "oops")])  # fmt: skip
def test_a_wrong_file_is_kept_as_a_draft_of_a_world(lab, wrong):
    reply = lab.open("game.py", wrong)
    assert not reply.ok and "/work open worlds/game.py" in reply.text
    lab("/work open game.py")
    assert Framer().changes(lab.lab)["world_code"]["text"] == wrong
    assert lab.shelf.names("agent") == []


def test_a_file_that_python_cannot_read_becomes_a_world_once_it_is_mended(lab):
    assert not lab.open("game.py", PAID.replace("yield", "yeild")).ok
    lab("/work open game.py"), lab.type(PAID)
    assert lab("/apply") and best(lab) == 6


def test_an_agent_a_map_and_a_world_with_one_name_are_told_apart(lab):
    for name, text in (("game.py", edit("x")), ("game.py", PAID), ("game.txt", "S.G")):
        assert lab.open(name, text).ok
    assert [file.file_name for file in lab.shelf] == ["game.py", "worlds/game.py", "game-2.txt"]
    assert "already in use" in lab.refusal("/new world game-2")
    lab("/world game", "/work rename worlds/game.py pay", "/step", "/undo", "/undo")
    assert lab("/redo").ok and (lab.state.place, lab.state.agent) == ("pay", "game")
    assert lab("/work delete pay.py").ok and lab.state.place == "small"
    assert lab("/undo") and best(lab) == 6


def test_a_link_brings_its_world_beside_the_receivers_own(lab):
    lab("/world gambler"), lab.apply_world(FAIR), lab("/episode 3")
    link, other = lab("/share").data["link"], Session()
    other("/world gambler"), other.apply_world(GAMBLER.replace("0.4", "0.25"))
    assert "gambler-2" in other(link).text
    assert (best(other), other.status["returns"]) == (pytest.approx(0.5), lab.status["returns"])
    assert other("/world gambler") and best(other) == pytest.approx(0.25)


def test_the_terminal_runs_no_world_that_it_was_not_told_to_trust(lab, tmp_path):
    mark = tmp_path / "ran"
    source = f"open({str(mark)!r}, 'w').close()\n{PAID}"
    lab.apply(source), lab("/compare q-learning sarsa runs=2 episodes=1")
    link, saved, script = lab("/share").data["link"], lab.download("/save"), lab.download("/export script")  # fmt: skip
    (tmp_path / "lab.json").write_bytes(saved)
    mark.unlink()
    found = replies(link, "/open lab.json", *script.decode().splitlines()[1:], "/apply", cwd=tmp_path)  # fmt: skip
    assert ["--trust-code" in reply["reply"] for reply in found[:4]] == [True, True, False, True]
    assert not mark.exists()
    assert replies("--trust-code", link, "/solve")[1]["data"]["start_value"] == 6


def test_a_world_and_an_agent_for_it_in_one_file(tmp_path):
    agent = agent_source(methods="def __init__(self):\n    assert len(self.Q) == 4")
    (file := tmp_path / "homework.py").write_text(f"{PAID}\n{agent.replace('Mine', 'Own')}")
    status, solved = replies("--code", file, "--world", file, "/status", "/solve")
    assert (status["data"]["settings"]["agent"], solved["data"]["start_value"]) == ("homework", 6)


def test_a_wrong_world_fails_every_command_in_the_terminal(tmp_path):
    (file := tmp_path / "wrong.py").write_text(PAID.replace("yield 1", "yield 2"))
    [reply] = replies("--world", file, "/solve")
    assert not reply["ok"] and "In the state 0, action 'go'" in reply["reply"]


def test_a_saved_world_that_will_not_start_is_left_unapplied(lab):
    lab("/world gambler"), lab.apply_world(FAIR), lab("/set heads 0.7", "/step")
    lab.lab = Lab(Host(), lab.lab.timeline, with_code=False)
    assert (best(lab), lab.lab.file_of("world").shown) == (pytest.approx(0.4), FAIR)


def test_the_worlds_code_never_runs_during_training(lab, capsys):
    lab.apply(world_source("print('walked')\nyield 1, state + 1, 0"))
    assert capsys.readouterr().out.count("walked") == 3
    lab("/episode 50", "/solve", "/why", "/undo", "/seed 2", "/agent sarsa", "/step")
    assert not capsys.readouterr().out
