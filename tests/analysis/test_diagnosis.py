import re

import pytest

from qlab.analysis.why.on_policy import is_on_policy
from qlab.running.loading import AGENTS, builtin_source
from qlab.world.textbook import TEXTBOOK
from support import STOCK, agent_source, edit, world_source


@pytest.mark.parametrize(
    ("commands", "reason"),
    [
        ([], "untrained"),
        (["/episode 200"], "optimal"),
        (["/map S.#G", "/episode 5"], "unreachable"),
        (["/set cap 5", "/episode 50"], "cap"),
        (["/grid random 21", "/set cap 200", "/episode 3"], "never-found"),
        (["/grid maze", "/step 30"], "untried"),
        (["/slip 0.3", "/alpha 0.9", "/episode 300"], "alpha"),
        (["/set step -1", "/episode 100"], "trap"),
        (["/set step 0.2", "/episode 100"], "loop"),
        (["/episode 3"], "wrong-move"),
    ],
)
def test_why(lab, commands, reason):
    assert reason in lab(*commands, "/why").data["reasons"]


def test_alpha_is_not_blamed_for_an_agent_that_has_none(lab):
    assert "does not use α" in lab("/agent dqn", "/slip 0.3", "/alpha 0.9").text
    assert "alpha" not in lab("/episode 2", "/why").data["reasons"]


def test_it_blames_nothing_without_evidence(lab):
    assert lab("/episode 200", "/why").data["reasons"] == ["optimal"]
    reasons = lab("/grid lake", "/alpha 0.1", "/episode 300", "/why").data["reasons"]
    assert not {"trap", "loop", "alpha", "cap", "unreachable"} & set(reasons)


def test_its_figures_show_the_gap_and_its_advice_helps(lab):
    verdict = lab("/grid maze", "/gamma 0.5", "/episode 3", "/why").text.splitlines()[0]
    worth, best = verdict.split("worth ")[1].removesuffix(".").split(", and V* is ")
    assert float(worth) < float(best)
    assert (
        "Lower the rewards in the loop, or raise the goal's"
        in lab("/reset", "/set step 0.2", "/why").text
    )


@pytest.mark.parametrize("agent", [*AGENTS[: AGENTS.index("reinforce")], "dqn"])
def test_the_agents_that_value_their_own_exploring_are_found_by_running_them(lab, agent):
    lab(f"/agent {agent}")
    state = lab.state
    expected = agent in ("sarsa", "expected-sarsa", "monte-carlo", "n-step-sarsa", "sarsa-lambda")
    assert is_on_policy(state.program, state.run.settings) == expected


@pytest.mark.parametrize("agent", ["sarsa", "expected-sarsa"])
def test_the_detour_on_the_cliff_is_explained_whatever_the_agent_is_called(lab, agent):
    lab("/grid cliff"), lab.apply(builtin_source(agent).replace("Sarsa", "Mine"))
    reply = lab("/episode 400", "/why")
    assert "include the cost of its own random moves" in reply.text
    assert "up at A3 is worth -16.73 and right is worth only -19.37" in reply.text
    assert "raise ε" not in reply.text


def test_a_detour_that_has_another_cause_is_not_put_down_to_exploring(lab):
    reasons = lab("/grid cliff", "/agent double-q", "/episode 200", "/why").data["reasons"]
    assert "wrong-move" in reasons
    assert "own-exploring" not in reasons


def test_a_goal_that_explore_found_counts_as_found(lab):
    lab("/grid maze", "/set cap 30", "/episode 2")
    assert "never found in 60 steps" in lab("/why").text
    lab("/explore 600")
    assert max(map(max, lab.state.table())) > 0
    assert "never-found" not in lab("/why").data["reasons"]


def test_impossible_values_are_blamed_on_the_code_first(lab):
    lab.apply(STOCK.replace("(target - Q[s][a])", "target"))
    reply = lab("/episode 25", "/why")
    assert reply.data["reasons"][:2] == ["impossible-values", "check"]
    assert "raise ε" not in reply.text
    assert "every return here is between -1.4 and 1." in reply.text
    assert "/check" in reply.text
    assert "/compare original" in reply.text


@pytest.mark.parametrize(("order", "first"), [("0, 1, 2, 3", "up"), ("3, 2, 1, 0", "left")])
def test_ties_that_go_one_way_are_blamed_on_the_code_first(lab, capsys, order, first):
    method = f"def best_move(self, s):\n    print(s)\n    return max(({order}), key=self.Q[s].__getitem__)"
    lab("/grid lake"), lab.apply(agent_source(methods=method)), lab("/episode 20")
    before, _ = lab.snapshot, capsys.readouterr()
    reply = lab("/why")
    assert reply.data["reasons"] == ["one-way-ties", "check", "gap"]
    assert f"60 of 60 ties in a fixed order, with {first} first" in reply.text
    assert (lab.snapshot, capsys.readouterr().out) == (before, "")


@pytest.mark.parametrize("grid", ["small", "lake", "cliff", "bandit"])
@pytest.mark.parametrize(
    "source",
    [
        edit("mine"),
        builtin_source("sarsa") + "# mine\n",
        STOCK + "\n    def __init__(self):\n        self.Q = [[500.0] * 4 for _ in self.Q]\n",
    ],
    ids=["q-learning", "sarsa", "optimistic"],
)
def test_right_code_is_not_suspected(lab, grid, source):
    lab(f"/grid {grid}"), lab.apply(source)
    assert "check" not in lab("/episode 5", "/why").data["reasons"]


@pytest.mark.parametrize("world", [*TEXTBOOK, "jumps"])
@pytest.mark.parametrize("commands", [[], ["/episode 2"], ["/gamma 0", "/episode 30"]])
def test_goals_and_routes_are_not_mentioned_where_there_are_none(lab, world, commands):
    reply = lab(f"/world {world}", *commands, "/why")
    assert not re.search(r"goal|trap|route|path|wind|loop", reply.text)
    assert ("gap" in reply.data["reasons"]) != reply.data["optimal"]


@pytest.mark.parametrize(
    ("commands", "reason", "is_given"),
    [
        (["/world racing", "/alpha 0.9", "/step 1"], "alpha", True),
        (["/world testbed", "/alpha 0.9", "/step 1"], "alpha", True),
        (["/world taxi", "/alpha 0.9", "/step 1"], "alpha", False),
        (["/world taxi", "/episode 5"], "time-outs", True),
        (["/world river", "/episode 5"], "time-outs", False),
        (["/world racing", "/set cap 1", "/epsilon 0", "/step 1"], "time-outs", False),
        (["/world gambler", "/episode 3"], "untried", True),
        (["/world racing", "/gamma 1"], "gamma", True),
        (["/world racing", "/gamma 0"], "gamma", True),
        (["/world testbed", "/gamma 0"], "gamma", False),
    ],
)
def test_why_on_other_worlds(lab, commands, reason, is_given):
    reasons = lab(*commands, "/why").data["reasons"]
    assert "gap" in reasons
    assert (reason in reasons) == is_given


def test_the_first_wrong_choice_has_the_worlds_own_names(lab):
    lab("/world racing", "/step 1")
    lab.state.run.agent.Q[:2] = [[0.0, 1.0], [2.0, 3.0]]
    assert (
        "The first wrong choice is in warm. The agent's values are 3 for Q(warm, fast) and 2 for "
        "Q(warm, slow). The exact values are -10 and 14.5. It has tried Q(warm, slow) 0 times."
    ) in lab("/why").text


def test_tied_actions_that_never_finish_are_explained(lab):
    lab("/world walk", "/step 1")
    lab.state.run.agent.Q[1:6] = [[0.0, 1.0] for _ in range(4)] + [[1.0, 0.0]]
    assert lab("/why").data["reasons"][-1] == "stalls"


def test_the_limits_on_returns_come_from_the_table(lab):
    lab("/world racing"), lab.apply(STOCK.replace("(target - Q[s][a])", "target"))
    assert "every return here is between -10 and 20." in lab("/episode 3", "/why").text


@pytest.mark.parametrize(
    ("choice", "is_blamed"),
    [("tied[0]", True), ("tied[-1]", True), ("self.rng.choice(tied)", False)],
)
def test_ties_are_judged_among_any_number_of_actions(lab, choice, is_blamed):
    """Each arm is tried once here, so even fair choices fit one fixed order."""
    lab.apply_world(world_source("yield 1, 1, -1", "[] if state else range(200)"))
    method = (
        "def best_move(self, s):\n    best = max(self.Q[s])\n"
        f"    tied = [a for a in self.actions(s) if self.Q[s][a] == best]\n    return {choice}"
    )
    lab.apply(agent_source("self.Q[s][a] = r", methods=method))
    assert ("one-way-ties" in lab("/episode 3", "/why").data["reasons"]) == is_blamed


@pytest.mark.parametrize("world", [*TEXTBOOK, "jumps", "exits", "blocking"])
def test_right_code_is_not_suspected_on_any_world(lab, world):
    lab(f"/world {world}"), lab.apply(edit("mine"))
    assert "check" not in lab("/step 300", "/why").data["reasons"]
