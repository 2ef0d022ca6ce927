"""Algorithms as teachers set them: for each, a solution, other right ways, and wrong ones."""

from qlab.running.loading import builtin_source
from solutions import changed, written

Q_ITERATION = written("Planner", """
    def __init__(self):
        self.table = [[0.0 for _ in self.actions(s)] for s in range(len(self.V))]
    def sweep(self):
        old = [row[:] for row in self.table]
        for s in self.states:
            for a in self.actions(s):
                self.table[s][a] = sum(p * (r + self.gamma * max(old[t])) for p, t, r in self.outcomes(s, a))
            self.V[s] = max(self.table[s])
""")  # fmt: skip
OWN_ACT = """
    def act(self, s):
        q = self.values(s)
        tied = [a for a in range(4) if q[a] == max(q)]
        return self.rng.choice(range(4) if self.rng.random() < self.epsilon else tied)
"""
DYNA = written("Agent", """
    planning = Parameter(10, 0, 100)
    def __init__(self):
        self.model = {}
    def learn(self, s, a, r, s2, done):
        self.update(s, a, r, s2, done)
        self.model.setdefault(s, {})[a] = r, s2, done
        for _ in range(self.planning):
            s = self.rng.choice(list(self.model))
            a = self.rng.choice(list(self.model[s]))
            self.update(s, a, *self.model[s][a])
    def update(self, s, a, r, s2, done):
        self.Q[s][a] += self.alpha * (r + self.gamma * (0 if done else max(self.Q[s2])) - self.Q[s][a])
""")  # fmt: skip
INLINE_SARSA = written("Agent", """
    def __init__(self):
        self.luck = random.Random()
    def learn(self, s, a, r, s2, done):
        q = self.Q[s2]
        tied = [b for b in range(4) if q[b] == max(q)]
        a2 = self.next_action = self.luck.choice(range(4) if self.luck.random() < self.epsilon else tied)
        self.Q[s][a] += self.alpha * (r + self.gamma * q[a2] * (not done) - self.Q[s][a])
""", "import random")  # fmt: skip
SARSA_IN_ACT = written("Agent", """
    last = None
    def act(self, s):
        a = super().act(s)
        self.update(self.Q[s][a])
        return a
    def learn(self, s, a, r, s2, done):
        self.last = s, a, r
        if done:
            self.update(0)
    def start_episode(self):
        self.last = None
    def update(self, future):
        if self.last:
            (s, a, r), self.last = self.last, None
            self.Q[s][a] += self.alpha * (r + self.gamma * future - self.Q[s][a])
""")  # fmt: skip


def built_in(name, *pairs):
    return changed(builtin_source(name), *pairs)


# The solution, then the right ways, then the wrong ones.
ALGORITHMS = {
    "Q-value iteration": (
        Q_ITERATION,
        [changed(Q_ITERATION, "[row[:] for row in self.table]", "self.table"), builtin_source("value-iteration")],
        [changed(Q_ITERATION, "max(old[t])", "old[t][0]"), changed(Q_ITERATION, "old[t]", "old[s]")],
    ),
    "Dyna-Q": (
        builtin_source("dyna-q"),
        [DYNA, DYNA + OWN_ACT],
        [changed(DYNA, "range(self.planning)", "range(self.planning - 1)"), changed(DYNA, "self.rng.choice(list(self.model))", "s"), changed(DYNA, "__init__", "start_episode"), changed(DYNA, "*self.model[s][a]", "*self.model[s][a][:2], False"), changed(DYNA, "*self.model[s][a]", "r, s2, done"), changed(DYNA, "self.model.setdefault(s, {})[a] = r, s2, done", "self.model.setdefault(s, {}).setdefault(a, (r, s2, done))")],
    ),
    "SARSA": (
        builtin_source("sarsa"),
        [INLINE_SARSA, SARSA_IN_ACT, builtin_source("sarsa") + OWN_ACT],
        [built_in("sarsa", "self.next_action = ", "") + OWN_ACT, changed(INLINE_SARSA, "q[a2]", "max(q)")],
    ),
    "Monte Carlo prediction": (
        builtin_source("mc-prediction"),
        [built_in("mc-prediction", "for s, target in reversed(returns):", "for s, target in returns if self.every_visit else reversed(returns):")],
        [built_in("mc-prediction", "self.every_visit or ", ""), built_in("mc-prediction", "in reversed(returns)", "in returns"), built_in("mc-prediction", "0.0 if done else self.V[s2]", "0.0")],
    ),
    "REINFORCE": (
        builtin_source("reinforce"),
        [built_in("reinforce", "        for t, (s, a, r) in reversed(list(enumerate(self.trail))):\n            G = r + gamma * G\n", "        for t, (s, a, r) in enumerate(self.trail):\n            G = sum(gamma**k * x for k, x in enumerate([*(step[2] for step in self.trail[t:]), self.rest]))\n")],
        [built_in("reinforce", "gamma**t * ", ""), built_in("reinforce", "else -chance", "else 0"), built_in("reinforce", "self.beta", "alpha"), built_in("reinforce", "if self.baseline", "if True")],
    ),
    "UCB": (
        builtin_source("ucb"),
        [built_in("ucb", "sum(N) + 1", "sum(N)")],
        [built_in("ucb", "sqrt(log(t) / N[a])", "log(t) / N[a]"), built_in("ucb", "log(t)", "t"), built_in("ucb", "log(t)", "1"), built_in("ucb", "+ c * ", "+ 2 * "), built_in("ucb", "self.N[s][a] += 1", "pass")],
    ),
}  # fmt: skip
