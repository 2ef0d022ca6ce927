import re
from fractions import Fraction

import pytest

from support import STOCK, Session, agent_source

FORMULA = "Q ← Q + α·(r + γ·max Q(s′,·) − Q)"


def test_the_stock_rule_is_shown_with_its_real_numbers(lab):
    reply = lab("/map S.G", "/move right", "/move right", "/move right")
    assert reply.text.splitlines() == [
        "A1 → B1: right (your choice), reward -0.04",
        FORMULA,
        "  = -0.02 + 0.5·(-0.04 + 0.9·0.5 - (-0.02))",
        "  = 0.195",
        "Q(A1, right): -0.02 → 0.195",
    ]
    assert "target = (-0.04) + 0.9 * 0.5 = 0.41" in reply.more


def test_it_says_how_the_move_was_chosen_and_any_slip(lab):
    lab("/slip 0.3", "/epsilon 0.5")
    seen = set()
    for _ in range(120):
        q = lab.state.table()[lab.state.run.s]
        reply = lab("/step")
        how = reply.text.split("(")[1].split(")")[0]
        old, slipped = reply.data["old"], reply.data["moved"] != reply.data["action"]
        assert how == (
            "exploring"
            if old < max(q)
            else "tied for best"
            if q.count(old) > 1
            else "the best move"
        )
        assert (f"slip {reply.data['moved']}" in reply.text) == slipped
        seen |= {how, slipped}
    assert len(seen) == 5


@pytest.mark.parametrize(
    "source",
    [
        STOCK.replace("r + gamma", "2 * r + gamma"),
        STOCK.replace("max(", "min("),
        STOCK.replace("self.alpha, self.gamma", "self.gamma, self.alpha"),
        STOCK + "\nmax = min\n",
        STOCK
        + "\nclass Twice(QLearning):\n    def learn(self, *step):\n        super().learn(*step)\n        super().learn(*step)\n",
        STOCK + "\n    def end_episode(self):\n        self.Q[0][:] = [0.0] * 4\n",
    ],
)
def test_another_rule_never_gets_the_stock_formula(lab, source):
    lab("/map SG"), lab.apply(source)
    assert FORMULA not in lab("/move right").text


def test_the_stock_rule_keeps_its_formula_in_an_edited_file(lab):
    lab.apply(
        STOCK.replace("* future", "* future  # mine")
        + "\n    def act(self, s):\n        return 0\n"
    )
    text = lab("/step").text
    assert FORMULA in text
    assert "target = r + gamma * future  # mine" in text


def test_the_students_own_lines_and_every_changed_entry(lab):
    lab.apply(agent_source("bonus = 3 * r\nfor row in self.Q:\n    row[0] = row[0] + bonus"))
    reply = lab("/move up")
    assert " 5  bonus = 3 * r\n    bonus = 3 * (-0.04) = -0.12" in reply.text
    assert (reply.text + reply.more).count(", up): 0 → -0.12") == 25
    assert "21 more of the table's values changed" in reply.more_title


def test_a_call_with_an_effect_is_made_once(lab):
    source = agent_source(
        """
        self.Q[s][self.pick()] += self.rng.random() * (r if self.pick() else -r)
        x = y = [self.pick() for _ in range(2)][0] or (z := self.pick())
        self.Q[s][a] -= (lambda v: v / 7)(x + y)
        self.trail += [s]
        """,
        methods="def __init__(self):\n    self.trail = []\ndef pick(self):\n    return self.rng.randrange(4) + 0",
    )
    other = Session()
    lab.apply(source), other.apply(source)
    lab(*["/step"] * 40), other("/step 40")
    assert lab.state.table() == other.state.table()
    assert lab.state.run.agent.trail == other.state.run.agent.trail


def test_a_networks_step_shows_its_batch_of_targets(lab):
    assert "target: 32 values, with mean" in lab("/agent dqn", "/step").text


def test_the_target_and_the_update_are_shown_after_a_long_loop(lab):
    learn = """
        total = 0.0
        for i in range(100):
            share = 0.01
            total += share
        target = r + total
        self.Q[s][a] += self.alpha * (target - self.Q[s][a])
        for i in range(100):
            spare = i
    """
    lab.apply(agent_source(learn))
    reply = lab("/move up")
    assert "total = 0.99 + 0.01 = 1  (pass 100 of 100)" in reply.text
    assert "target = (-0.04) + 1 = 0.96" in reply.text
    assert "self.Q[s][a] = 0 + 0.5 * (0.96 - 0) = 0.48" in reply.text
    assert reply.more_title == "297 more lines ran"


def test_the_update_is_shown_after_many_statements(lab):
    lines = [f"x{i} = {i}" for i in range(20)]
    lab.apply(agent_source("\n".join([*lines, "target = 2 * r", "self.Q[s][a] = target / 2"])))
    assert "target = 2 * (-0.04) = -0.08" in lab("/move up").text


@pytest.mark.parametrize(
    ("expression", "working"),
    [
        ("round(r * self.gamma / 7, 3)", "round((-0.04) * 0.9 / 7, 3) = -0.005"),
        ("max(r, self.alpha * r)", "max(-0.04, 0.5 * (-0.04)) = -0.02"),
        ("r + max(self.Q[s2])", "(-0.04) + max([0, 0, 0, 0]) = -0.04"),
        ("r + max(q + 1 for q in self.Q[s2])", "(-0.04) + 1 = 0.96"),
        ("r + max(*self.Q[s2], 2)", "(-0.04) + 2 = 1.96"),
        ("abs(r * 2) if not done else 5", "abs((-0.04) * 2) = 0.08"),
        ("near - far", "(-13.00000001584) - (-13) = -1.584e-8"),
        ("0.1 + 0.2 - 0.3", "0.1 + 0.2 - 0.3 = 0 (the computer's rounding makes it 5.551e-17)"),
    ],
)
def test_the_working_of_an_expression(lab, expression, working):
    lab.apply(agent_source(f"x = {expression}", above="near, far = -13.00000001584, -13.0"))
    assert f"    x = {working}\n" in lab("/move up").text


def test_a_function_that_the_file_redefines_is_shown_as_its_result(lab):
    lab.apply(agent_source("x = 2 * max(r, 1)", above="max = min"))
    assert "x = 2 * (-0.04) = -0.08" in lab("/move up").text


def test_the_numbers_shown_give_the_result_shown(lab):
    lab("/grid cliff")
    checked = 0
    for _ in range(150):
        reply = lab("/step 41")
        text = f"{reply.text}\n{reply.more}".replace("\n  = ", " = ").replace("·", "*")
        for working, result in re.findall(r"= ([-+*()\d.e ]+) = ([-\d.e]+)", text):
            on_paper = eval(
                re.sub(r"[\d.]+(e-?\d+)?", r"Fraction('\g<0>')", working), {"Fraction": Fraction}
            )
            assert float(on_paper) == pytest.approx(float(result), rel=5.01e-4, abs=0)
            checked += 1
    assert checked >= 3 * 150
