"""One contract for every world: each agent and each command works in it."""

import csv
import io
import json

import numpy as np
import pytest

from qlab.lab import tick
from qlab.lab.availability import CURVES, MAP_VIEWS, VIEWS
from qlab.lab.views.frames import Framer
from qlab.lab.views.stage import stage_text
from qlab.running.blueprints import WORLDS
from qlab.running.loading import AGENTS
from qlab.wire.checking import checked
from qlab.wire.messages import Frame
from support import DICT_TABLES, Session, nameless, replayed, world_source

ODD_NAMES = world_source(
    "yield 0.5, (state or '') + action[0], Normal(1, 1)\nyield 0.5, frozenset(), -1",
    "[] if state == frozenset() or len(state or '') > 3 else ['=1+1', '<b>\\n', ' two  words'][len(state or '') % 2:]",
)
OWN = {
    "template": "/new world",
    "king": "/map S.a/.#./X.G/a: jump A2 pay -1/moves: king/endings: exit/slip: 0.2/bump: -1",
    "odd names": f"/apply {json.dumps(ODD_NAMES)}",
}
ENTER = {name: f"/world {name}" for name in WORLDS} | OWN


@pytest.fixture(params=ENTER)
def lab(request):
    lab = Session()
    lab("/lesson close", ENTER[request.param], "/set cap 30")
    return lab


def can_be_drawn(lab):
    frame = json.loads(json.dumps(Framer().changes(lab.lab), allow_nan=False))
    return checked(frame, Frame, "The frame") and stage_text(lab.state)


def test_every_agent_learns_and_explains_its_step(lab):
    world = lab.state.run.world
    for agent in AGENTS:
        lab(f"/agent {agent}", "/set passes 2" if agent == "policy-iteration" else "/stop")
        step = lab("/episode 2", "/step")
        if lab.state.run.kind == "planner":
            assert step.data["sweep"] == 3
        else:
            s = world.names.index(step.data["s"])
            assert step.data["action"] in world.actions[s]
            assert f"{world.name(s)} → " in step.text
        assert [*map(len, lab.state.table())] == world.widths
        before = lab.experiment
        assert lab.reload().experiment == before
    lab("/agent q-learning")
    lab.apply(DICT_TABLES["nested defaults"].replace("range(4)", "self.actions(s2)"))
    assert lab("/step 20", "/status").data["steps"] == 20


def test_the_user_can_play_every_action(lab):
    for move in Framer().changes(lab.lab)["moves"]:
        s, step = lab.state.run.s, lab(move["command"])
        a = lab.state.run.world.actions[s].index(step.data["action"])
        assert lab.state.run.tries[s][a] == 1
        lab("/undo")
    assert "no action" in lab.refusal("/move fly")


def test_looking_changes_nothing(lab):
    lab("/episode 20", "/explore 50", "/step")
    world, before = lab.state.run.world, lab.experiment
    for view in VIEWS:
        if view in MAP_VIEWS and not world.rows:
            assert "is not a grid" in lab.refusal(f"/view {view}")
        elif view in ("chances", "traces"):
            assert lab.refusal(f"/view {view}").startswith("q-learning ")
        else:
            assert lab(f"/view {view}", "/inspect").text and can_be_drawn(lab)
    for curve in CURVES:
        assert lab.attempt(f"/curve {curve}").ok == (curve != "error") and can_be_drawn(lab)
    for s in (0, world.states[-1], world.size - 1):
        typed = world.names[s] if world.rows else f"#{s + 1}"
        assert world.name(s) in lab(f"/inspect {typed}").text
    for command in ("/policy", "/iterate 2", "/why", "/solve"):
        reply = lab(command)
        assert json.dumps(reply.data, allow_nan=False)
    values = reply.data["values"]
    values = [v for row in values for v in row] if world.rows else [*map(values.get, world.names)]
    assert reply.data["start_value"] == pytest.approx(world.from_start(values.__getitem__))
    assert lab.experiment == before | {"view": "optimal"}


def test_play_undo_and_every_way_of_keeping_it(lab):
    lab("/seed 4", "/episode 3", "/step 2")
    before = lab.experiment
    lab("/play max"), tick(lab.lab), lab("/stop")
    assert lab.status["steps"] > before["steps"]
    assert lab("/undo") and lab.experiment == before
    assert replayed(lab.download("/export script")) == nameless(before)
    opened, linked = Session(), Session()
    assert opened.open("lab.json", lab.download("/save")).ok
    assert linked(lab("/share").data["link"], "/solve").data == lab("/solve").data
    assert opened("/episode 2", "/status").data["q"] == lab("/episode 2", "/status").data["q"]


def test_exports(lab):
    lab("/episode 3")
    world, table = lab.state.run.world, lab.state.table()
    head, *rows = csv.reader(io.StringIO(lab.download("/export q").decode("utf-8-sig")))
    assert [sorted(float(x) for x in row[2:] if x) for row in rows] == [
        sorted(table[s]) for s in world.states
    ]
    assert not any(text.startswith("=") for row in (head, *rows) for text in row)
    q = np.load(io.BytesIO(lab.download("/export npy"))).reshape(world.size, -1)
    assert [row[~np.isnan(row)].tolist() for row in q] == table
    assert len(lab.download("/export episodes").splitlines()) == 4
    other, effect = Session(), lab("/export world").effects[0]
    assert other.open(effect["name"], lab.download("/export world")).ok
    assert other("/solve").data["start_value"] == lab("/solve").data["start_value"]


def test_a_comparison_gives_the_numbers_of_the_lab(lab):
    series = lab("/compare q-learning sarsa runs=2 episodes=4").data["series"]
    assert can_be_drawn(lab) and lab.download("/export compare")
    returns = [lab(f"/seed {n}", "/episode 4", "/status").data["returns"] for n in (1, 2)]
    assert series[0]["mean_return"] == pytest.approx(np.mean(returns, axis=0))
    assert [found["runs"] for found in series] == [2, 2]


@pytest.mark.parametrize(
    "command", ["/cell A1 wall", "/resize 3 3", "/map", "/export map", "/slip 0.1", "/set step 1"]
)
def test_what_only_a_grid_has_is_refused_with_the_reason(command):
    lab = Session()
    lab("/world gambler")
    assert "is not a grid" in lab.refusal(command)
