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
