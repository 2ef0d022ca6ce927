"""Algorithms as teachers set them: for each, a solution, other right ways, and wrong ones."""

from qlab.running.loading import builtin_source
from solutions import changed, written

TWIST = written("Agent", """
    mix = Parameter(0.5, 0, 1)
    def learn(self, s, a, r, s2, done):
        q, e = self.Q[s2], self.epsilon
        expected = (1 - e) * max(q) + e * sum(q) / len(q)
        future = 0 if done else self.mix * expected + (1 - self.mix) * min(q)
        self.Q[s][a] += self.alpha * (r + self.gamma * future - self.Q[s][a])
""")  # fmt: skip
TREE = written("Agent", """
    n = Parameter(3, 1, 20)
    def start_episode(self):
        self.trail = []
    def pi(self, s):
        q = self.Q[s]
        best = [x == max(q) for x in q]
        return [self.epsilon / len(q) + (1 - self.epsilon) * b / sum(best) for b in best]
    def learn(self, s, a, r, s2, done):
        self.trail.append((s, a, r))
        self.last = s2, done
        if len(self.trail) >= self.n:
            self.update()
    def end_episode(self):
        while self.trail:
            self.update()
    def update(self):
        Q, (s2, done) = self.Q, self.last
        G = 0 if done else sum(p * q for p, q in zip(self.pi(s2), Q[s2]))
        for s, a, r in reversed(self.trail):
            target = r + self.gamma * G
            G = sum(p * (target if b == a else Q[s][b]) for b, p in enumerate(self.pi(s)))
        Q[s][a] += self.alpha * (target - Q[s][a])
        del self.trail[0]
""")  # fmt: skip
R_LEARNING = written("Agent", """
    beta = Parameter(0.2, 0, 1)
    rho = 0.0
    def learn(self, s, a, r, s2, done):
        Q = self.Q
        greedy = Q[s][a] == max(Q[s])
        error = r - self.rho + (0 if done else max(Q[s2])) - Q[s][a]
        Q[s][a] += self.alpha * error
        if greedy:
            self.rho += self.beta * error
""")  # fmt: skip
SOFTMAX = written("Agent", """
    tau = Parameter(0.5, 0.05, 5)
    def act(self, s):
        weights = [math.exp((q - max(self.Q[s])) / self.tau) for q in self.Q[s]]
        return self.rng.choices(self.actions(s), weights)[0]
""", "import math, random")  # fmt: skip
SARSA_RULE = builtin_source("sarsa").partition("    def learn")
SOFT_SARSA = SOFTMAX + "".join(SARSA_RULE[1:])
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
DOUBLE = written("Agent", """
    def __init__(self):
        self.A, self.B = ([[0.0] * 4 for _ in self.Q] for _ in "AB")
    def values(self, s):
        return [x + y for x, y in zip(self.A[s], self.B[s])]
    def learn(self, s, a, r, s2, done):
        one, other = random.sample([self.A, self.B], 2)
        future = 0 if done else other[s2][one[s2].index(max(one[s2]))]
        one[s][a] += self.alpha * (r + self.gamma * future - one[s][a])
""", "import random")  # fmt: skip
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
AVERAGES = written("Agent", """
    def __init__(self):
        self.Q = [[5.0] * 4 for _ in self.Q]
        self.N = {}
    def learn(self, s, a, r, s2, done):
        n = self.N[s, a] = self.N.get((s, a), 0) + 1
        self.Q[s][a] += (r - self.Q[s][a]) / n
""")  # fmt: skip
DECAY = builtin_source("q-learning") + "    def end_episode(self):\n        self.alpha *= 0.9\n"


def built_in(name, *pairs):
    return changed(builtin_source(name), *pairs)


# The solution, then the right ways, then the wrong ones.
ALGORITHMS = {
    "a twist on Expected SARSA": (
        TWIST,
        [changed(TWIST, "(1 - e) * max(q) + e * sum(q) / len(q)", "max(q) + sum(e / 4 * (x - max(q)) for x in q)")],
        [changed(TWIST, "self.mix * e", "0.5 * e"), changed(TWIST, "(1 - e) * ", ""), changed(TWIST, "0 if done else ", "")],
    ),
    "tree backup": (
        TREE,
        [changed(TREE, "while self.trail:", "while self.trail and self.last[1]:")],
        [changed(TREE, ">= self.n", "> self.n"), changed(TREE, "target if b == a else Q[s][b]", "target"), changed(TREE, "while self.trail:", "while False:"), changed(TREE, "        while self.trail:", "        self.last = self.last[0], True\n        while self.trail:")],
    ),
    "R-learning": (
        R_LEARNING,
        [changed(R_LEARNING, "Q[s][a] == max(Q[s])", "a == Q[s].index(max(Q[s]))")],
        [changed(R_LEARNING, "if greedy:", "if True:"), changed(R_LEARNING, "self.beta", "self.alpha"), R_LEARNING + "    def start_episode(self):\n        self.rho = 0.0\n"],
    ),
    "softmax": (
        SOFTMAX,
        [changed(SOFTMAX, "self.rng.choices(self.actions(s), weights)[0]", "min(range(4), key=lambda a: random.expovariate(1) / (weights[a] or 1e-300))")],
        [changed(SOFTMAX, "/ self.tau", "* self.tau"), changed(SOFTMAX, "/ self.tau", "/ 0.5"), changed(SOFTMAX, "math.exp(", "2 ** ("), changed(SOFTMAX, "def act", "def other")],
    ),
    "SARSA with softmax": (
        SOFT_SARSA,
        [changed(SOFT_SARSA, "self.rng.choices", "random.choices")],
        [changed(SOFT_SARSA, "self.next_action = ", ""), changed(SOFT_SARSA, "Q[s2][a2]", "max(Q[s2])")],
    ),
    "Q-value iteration": (
        Q_ITERATION,
        [changed(Q_ITERATION, "[row[:] for row in self.table]", "self.table"), builtin_source("value-iteration")],
        [changed(Q_ITERATION, "max(old[t])", "old[t][0]"), changed(Q_ITERATION, "old[t]", "old[s]")],
    ),
    "Double Q": (
        builtin_source("double-q"),
        [DOUBLE, DOUBLE + OWN_ACT],
        [changed(DOUBLE, "other[s2][", "one[s2]["), changed(DOUBLE, "other[s2][one[s2].index(max(one[s2]))]", "max(other[s2])"), changed(DOUBLE, "random.sample([self.A, self.B], 2)", "self.A, self.B"), changed(DOUBLE, "- one[s][a]", "- other[s][a]")],
    ),
    "Dyna-Q": (
        builtin_source("dyna-q"),
        [DYNA, DYNA + OWN_ACT],
        [changed(DYNA, "range(self.planning)", "range(self.planning - 1)"), changed(DYNA, "self.rng.choice(list(self.model))", "s"), changed(DYNA, "__init__", "start_episode"), changed(DYNA, "*self.model[s][a]", "*self.model[s][a][:2], False"), changed(DYNA, "*self.model[s][a]", "r, s2, done"), changed(DYNA, "self.model.setdefault(s, {})[a] = r, s2, done", "self.model.setdefault(s, {}).setdefault(a, (r, s2, done))")],
    ),
    "Dyna-Q+": (
        builtin_source("dyna-q-plus"),
        [built_in("dyna-q-plus", "self.known[int(self.rng.random() * len(self.known))]", "self.rng.choice(self.known[::-1])")],
        [built_in("dyna-q-plus", "r + bonus", "r"), built_in("dyna-q-plus", "sqrt(self.clock - tried)", "(self.clock - tried)"), built_in("dyna-q-plus", "0.0, s, False", "0.0, s2, False")],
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
    "SARSA(λ)": (
        builtin_source("sarsa-lambda"),
        [built_in("sarsa-lambda", "1e-4", "0")],
        [built_in("sarsa-lambda", "if self.accumulate", "if False"), built_in("sarsa-lambda", "self.traces.clear()", "pass"), built_in("sarsa-lambda", "gamma * self.lambda_", "self.lambda_")],
    ),
    "Q(λ)": (
        builtin_source("q-lambda"),
        [built_in("q-lambda", "        if Q[s][a] < max(Q[s]):\n            traces.clear()", "        a2 = self.next_action = self.act(s2)\n        keeps = Q[s2][a2] == max(Q[s2])", "gamma * self.lambda_", "gamma * self.lambda_ * keeps")],
        [built_in("q-lambda", "Q[s][a] < max(Q[s])", "False"), built_in("q-lambda", "traces[s, a] = 1.0", "traces[s, a] = traces.get((s, a), 0) + 1")],
    ),
    "REINFORCE": (
        builtin_source("reinforce"),
        [built_in("reinforce", "        for t, (s, a, r) in reversed(list(enumerate(self.trail))):\n            G = r + gamma * G\n", "        for t, (s, a, r) in enumerate(self.trail):\n            G = sum(gamma**k * x for k, x in enumerate([*(step[2] for step in self.trail[t:]), self.rest]))\n")],
        [built_in("reinforce", "gamma**t * ", ""), built_in("reinforce", "else -chance", "else 0"), built_in("reinforce", "self.beta", "alpha"), built_in("reinforce", "if self.baseline", "if True")],
    ),
    "actor-critic": (
        builtin_source("actor-critic"),
        [built_in("actor-critic", "0.0 if done else V[s2]", "V[s2]", "alpha * self.discount * error * slope", "alpha * self.discount * error * slope + 1")],
        [built_in("actor-critic", "V[s] += self.beta * error", "pass"), built_in("actor-critic", "self.discount *= gamma", "pass")],
    ),
    "UCB": (
        builtin_source("ucb"),
        [built_in("ucb", "sum(N) + 1", "sum(N)")],
        [built_in("ucb", "sqrt(log(t) / N[a])", "log(t) / N[a]"), built_in("ucb", "log(t)", "t"), built_in("ucb", "log(t)", "1"), built_in("ucb", "+ c * ", "+ 2 * "), built_in("ucb", "self.N[s][a] += 1", "pass")],
    ),
    "optimistic averages": (
        AVERAGES,
        [AVERAGES + OWN_ACT],
        [changed(AVERAGES, "5.0", "0.0"), changed(AVERAGES, "/ n", "/ (n + 1)"), changed(AVERAGES, "self.N[s, a] = self.N.get((s, a), 0)", "self.N[s] = self.N.get(s, 0)")],
    ),
    "a decay": (DECAY, [DECAY + OWN_ACT], [builtin_source("q-learning"), changed(DECAY, "0.9", "0.99")]),
    "policy evaluation": (
        builtin_source("policy-evaluation"),
        [built_in("policy-evaluation", "self.V if self.in_place else self.V.copy()", "self.V", "in self.states", "in self.states[::-1]")],
        [built_in("policy-evaluation", "chance * p", "p / len(self.actions(s))")],
    ),
}  # fmt: skip
