"""Answers to the exercises on planning, prediction and n steps, in the ways that students write."""

import textwrap


def written(base, body, above=""):
    lines = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return f"from qlab import {base}, Parameter\n{above}\nclass Mine({base}):\n{lines}\n"


def changed(source, *pairs):
    for old, new in zip(pairs[::2], pairs[1::2], strict=True):
        assert old in source, old
        source = source.replace(old, new)
    return source


NUMPY = "import numpy as np"
LOOPS = written("Planner", """
    def sweep(self):
        V, gamma = self.V, self.gamma
        for s in self.states:
            best = float("-inf")
            for a in self.actions(s):
                q = 0
                for p, s2, r in self.outcomes(s, a):
                    q += p * (r + gamma * V[s2])
                best = max(best, q)
            self.V[s] = best
""")  # fmt: skip
FROM_A_COPY = changed(LOOPS, "= self.V,", "= list(self.V),")
REPLACED = written("Planner", """
    def sweep(self):
        self.V = [
            max(sum(p * (r + self.gamma * self.V[t]) for p, t, r in self.outcomes(s, a)) for a in self.actions(s))
            for s in range(len(self.V))
        ]
""")  # fmt: skip
MATRICES = written("Planner", """
    def __init__(self):
        n = len(self.V)
        most = max(len(self.actions(s)) for s in self.states)
        self.P, self.R = np.zeros((n, most, n)), np.full((n, most), -np.inf)
        for s in self.states:
            for a in self.actions(s):
                self.R[s, a] = sum(p * r for p, _, r in self.outcomes(s, a))
                for p, s2, _ in self.outcomes(s, a):
                    self.P[s, a, s2] += p
        self.V = np.zeros(n)
    def sweep(self):
        self.V[self.states] = (self.R + self.gamma * self.P @ self.V).max(axis=1)[self.states]
""", NUMPY)  # fmt: skip
UNTIL_SETTLED = changed(
    LOOPS,
    "    def sweep(self):\n",
    "    def sweep(self):\n        while self.once() > 0.01:\n            pass\n"
    "    def once(self):\n        delta = 0\n",
    "            self.V[s] = best",
    "            delta = max(delta, abs(best - V[s]))\n            V[s] = best\n        return delta",
)

TD = written("Predictor", """
    def learn(self, s, a, r, s2, done):
        V, alpha, gamma = self.V, self.alpha, self.gamma
        V[s] += alpha * (r + gamma * V[s2] - V[s])
""", NUMPY)  # fmt: skip
TD_DONE = changed(TD, "gamma * V[s2]", "gamma * (0 if done else V[s2])")
TD_LATE = written("Predictor", """
    last = None
    def learn(self, s, a, r, s2, done):
        self.update(s)
        self.last, self.s2 = (s, r), s2
    def end_episode(self):
        self.update(self.s2)
    def update(self, s2):
        if self.last:
            s, r = self.last
            self.V[s] += self.alpha * (r + self.gamma * self.V[s2] - self.V[s])
        self.last = None
""")  # fmt: skip


def starting_with(source, values):
    return f"{source}    def __init__(self):\n        self.V = {values}\n"


BOOK = written("Agent", """
    n = Parameter(4, 1, 100)
    def start_episode(self):
        self.S, self.A, self.R, self.t, self.T = [], [], [0], 0, float("inf")
    def learn(self, s, a, r, s2, done):
        if self.t == 0:
            self.S.append(s), self.A.append(a)
        self.R.append(r), self.S.append(s2)
        if done:
            self.T = self.t + 1
        else:
            self.next_action = self.act(s2)
            self.A.append(self.next_action)
        while True:
            tau = self.t - self.n + 1
            if tau >= 0:
                self.update(tau)
            self.t += 1
            if not done or tau == self.T - 1:
                break
    def update(self, tau):
        n, Q, S, A, gamma = self.n, self.Q, self.S, self.A, self.gamma
        G = sum(gamma ** (i - tau - 1) * self.R[i] for i in range(tau + 1, min(tau + n, self.T) + 1))
        if tau + n < self.T:
            G += gamma**n * Q[S[tau + n]][A[tau + n]]
        Q[S[tau]][A[tau]] += self.alpha * (G - Q[S[tau]][A[tau]])
""")  # fmt: skip
QUEUE = written("Agent", """
    n = Parameter(3, 1, 10)
    def start_episode(self):
        self.moves = deque()
    def learn(self, s, a, r, s2, done):
        self.moves.append((s, a, r))
        if done:
            while self.moves:
                self.update(0)
            return
        a2 = self.next_action = self.act(s2)
        if len(self.moves) == self.n:
            self.update(self.Q[s2][a2])
    def update(self, future):
        rewards = [r for _, _, r in self.moves]
        G = sum(self.gamma**i * r for i, r in enumerate(rewards))
        G += self.gamma ** len(rewards) * future
        s, a, _ = self.moves.popleft()
        self.Q[s][a] += self.alpha * (G - self.Q[s][a])
""", "from collections import deque")  # fmt: skip
FLUSH = "            while self.moves:\n                self.update(0)\n"
AT_THE_END = changed(
    QUEUE,
    "        if done:\n" + FLUSH,
    "        self.after = None\n        if done:\n",
    "        if len(",
    "        self.after = s2, a2\n        if len(",
) + (
    "    def end_episode(self):\n        while self.moves:\n"
    "            self.update(self.Q[self.after[0]][self.after[1]] if self.after else 0)\n"
)
BACKWARDS = changed(
    QUEUE,
    FLUSH,
    "            G = 0\n            for s, a, r in reversed(self.moves):\n"
    "                G = r + self.gamma * G\n"
    "                self.Q[s][a] += self.alpha * (G - self.Q[s][a])\n",
)
RUNNING_SUM = written("Agent", """
    n = Parameter(4, 1, 100)
    def start_episode(self):
        self.moves, self.G = [], 0
    def learn(self, s, a, r, s2, done):
        self.G += self.gamma ** len(self.moves) * r
        self.moves.append((s, a, r))
        self.next_action = a2 = self.act(s2)
        future = 0 if done else self.gamma**self.n * self.Q[s2][a2]
        while len(self.moves) >= (1 if done else self.n):
            s, a, r = self.moves.pop(0)
            self.Q[s][a] += self.step_size(s, a) * (self.G + future - self.Q[s][a])
            self.G = (self.G - r) / self.gamma
""")  # fmt: skip
WAITING = written("Agent", """
    n = Parameter(4, 1, 100)
    def start_episode(self):
        self.moves = []
    def learn(self, s, a, r, s2, done):
        if len(self.moves) == self.n:
            self.update(self.Q[s][a])
        self.moves.append((s, a, r))
        self.s2 = s2
        while done and self.moves:
            self.update(0)
    def update(self, G):
        for _, _, r in self.moves[::-1]:
            G = r + self.gamma * G
        s, a, _ = self.moves.pop(0)
        self.Q[s][a] = (1 - self.alpha) * self.Q[s][a] + self.alpha * G
""")  # fmt: skip


def after_a_cut(future):
    loop = f"        while self.moves:\n            self.update({future})\n"
    return f"{WAITING}    def end_episode(self):\n{loop}"


NO_RESET = "def start_episode", "def __init__"
RIGHT = {
    "value-iteration": {
        "in place": LOOPS,
        "from a copy": FROM_A_COPY,
        "backwards": changed(LOOPS, "in self.states", "in reversed(self.states)"),
        "shuffled": changed(LOOPS, "in self.states", "in self.rng.sample(self.states, len(self.states))"),
        "from a very low number": changed(LOOPS, 'float("-inf")', "-1e9"),
        "a new list": REPLACED,
        "matrices": MATRICES,
        "32-bit floats": changed(MATRICES, "np.zeros(n)", "np.zeros(n, np.float32)"),
        "a dict": starting_with(changed(LOOPS, "V[s2]", "V.get(s2, 0)"), "{s: 0 for s in self.states}"),
        "a copy kept between sweeps": changed(LOOPS, "= self.V,", "= self.old,") + "        self.old = self.V[:]\n    def __init__(self):\n        self.old = [0] * len(self.V)\n",
        "it stops once settled": changed(UNTIL_SETTLED, "while self.once() > 0.01:\n            pass", "self.settled = self.settled or self.once() < 0.01") + "    settled = False\n",
    },
    "td": {
        "without done": TD,
        "with done": TD_DONE,
        "step_size": changed(TD_DONE, "+= alpha", "+= self.step_size(s)"),
        "a weighted mean": changed(TD, "+= alpha * (r + gamma * V[s2] - V[s])", "= (1 - alpha) * V[s] + alpha * (r + gamma * V[s2])"),
        "32-bit floats": starting_with(TD, "np.zeros(len(self.V), np.float32)"),
        "a dict": starting_with(changed(TD, "V[s2]", "V.get(s2, 0)"), "{s: 0.0 for s in range(len(self.V))}"),
        "0.5 everywhere, with done": starting_with(TD_DONE, "[0.5] * len(self.V)"),
        "a step late": TD_LATE,
        "with a decay and a policy": TD + "    def end_episode(self):\n        self.alpha *= 0.99\n    def policy(self, s):\n        return 'stick'\n",
    },
    "n-step-sarsa": {
        "the book's indices": BOOK,
        "a queue": QUEUE,
        "in end_episode": AT_THE_END,
        "the tail backwards": BACKWARDS,
        "a running sum": RUNNING_SUM,
        "waiting": WAITING,
        "with a decay when an episode starts": changed(QUEUE, "= deque()", "= deque()\n        self.alpha *= 0.99"),
        "waiting, with a move drawn after a cut": after_a_cut("self.Q[self.s2][self.act(self.s2)]"),
        "32-bit floats": "import numpy as np\n" + QUEUE + "    def __init__(self):\n        self.Q = np.array(self.Q, np.float32)\n",
    },
}  # fmt: skip
TERM, ERROR = "p * (r + gamma * V[s2])", "(r + gamma * V[s2] - V[s])"
WRONG = {
    "value-iteration": [
        (changed(LOOPS, "gamma * V", "V"), "γ is left out"),
        (changed(FROM_A_COPY, TERM, "p * gamma * (r + V[s2])"), "γ discounts the reward too"),
        (changed(LOOPS, TERM, "p * (gamma * r + V[s2])"), "γ discounts the reward, and not"),
        (changed(LOOPS, "p * (", "("), "chances are left out"),
        (changed(LOOPS, TERM, "p * r + gamma * V[s2]"), "multiplies only the reward"),
        (changed(FROM_A_COPY, TERM, "r + gamma * p * V[s2]"), "multiplies only the future"),
        (changed(REPLACED, "max(", "sum("), "added up"),
        (changed(REPLACED, "max(", "min("), "lowest"),
        (changed(LOOPS, 'float("-inf")', "0", "max(best, q)", "best + q / len(self.actions(s))"), "averaged"),
        (changed(LOOPS, 'float("-inf")', "0"), "starts at 0,"),
        (changed(FROM_A_COPY, 'float("-inf")', "-1", "in self.states", "in self.states[::-1]"), "starts at -1,"),
        (changed(LOOPS, 'float("-inf")', "V[s]"), "starts at the old value"),
        (changed(REPLACED, "sum(p * ", "max(", "in self.outcomes(s, a))", "in self.outcomes(s, a) or [(1, s, 0)])"), "max is taken over outcomes"),
        (changed(LOOPS, "                best = max", "                    best = max"), "before all its outcomes"),
        (changed(LOOPS, "V[s2]", "V[s]"), "from the state itself"),
        (changed(LOOPS, "                q = 0\n", "", "            best = f", "            q = 0\n            best = f"), "between one action and the next"),
        (changed(LOOPS, "                q = 0\n", "", "        for s in", "        q = 0\n        for s in"), "from one action and one state to the next"),
        (changed(LOOPS, '            best = float("-inf")\n', "", "        for s in", "        best = -1e99\n        for s in"), "from one state to the next"),
        (changed(LOOPS, "q += ", "q = "), "Only the last outcome"),
        (changed(LOOPS, "V[s2])\n", "V[s2])\n                    break\n"), "Only the first outcome"),
        (changed(FROM_A_COPY, "self.V[s] =", "V[s] ="), "never stored"),
        (changed(LOOPS, "= best\n", "= best\n            return\n"), "Some states are not updated"),
        (UNTIL_SETTLED, "until the values stop changing"),
        (changed(LOOPS, "self.actions(s)", "range(4)"), "Only four actions"),
        (changed(MATRICES, "+= p", "= p"), "wrong number"),
        (changed(MATRICES, "np.zeros(n)", "np.zeros(n, int)"), "whole numbers"),
    ],
    "td": [
        (changed(TD, "+=", "-="), "sign is wrong"),
        (changed(TD, ERROR, "(V[s] - r - gamma * V[s2])"), "sign is wrong"),
        (changed(TD, "gamma * V", "V"), "γ is left out"),
        (changed(TD, "V[s] +=", "V[s2] +="), "next state's value is updated"),
        (changed(TD_DONE, " - V[s])", ")"), "old value is not subtracted"),
        (changed(TD, "alpha * (", "("), "α is left out"),
        (changed(TD, "alpha * (", "0.1 * ("), "α is fixed in the code as 0.1"),
        (changed(TD, "V[s] +=", "if not done:\n            V[s] +="), "does not learn from the last step"),
        (starting_with(TD, "[0.5] * len(self.V)"), "adds a future value after an ending"),
        (changed(TD_LATE, "self.update(self.s2)", "s, r = self.last\n        self.V[s] += self.alpha * (r - self.V[s])\n        self.last = None"), "cap is treated as an ending"),
        (changed(TD_DONE, "V[s] +=", "self.t += 1\n        done = done or self.t == 100\n        V[s] +=") + "    def start_episode(self):\n        self.t = 0\n", "cap is treated as an ending"),
    ],
    "n-step-sarsa": [
        (changed(BOOK, "gamma**n", "gamma ** (n - 1)"), "one time too few"),
        (changed(QUEUE, "** len(rewards)", "** (len(rewards) + 1)"), "one time too many"),
        (changed(BOOK, "i - tau - 1", "i - tau"), "one too high for each reward"),
        (changed(QUEUE, "self.gamma**i * r", "r"), "rewards are not discounted"),
        (changed(WAITING, "self.moves[::-1]", "self.moves"), "wrong order"),
        (changed(BOOK, "self.T) + 1)", "self.T))"), "one reward too few"),
        (changed(QUEUE, "== self.n", "> self.n"), "one reward too many"),
        (changed(WAITING, "== self.n", "> self.n"), "one reward too many"),
        (changed(QUEUE, FLUSH, "            if len(self.moves) == self.n:\n                self.update(0)\n"), "never updated"),
        (changed(QUEUE, FLUSH, "            self.update(0)\n"), "only one of the waiting moves"),
        (changed(BACKWARDS, *NO_RESET, "== self.n", ">= self.n"), "kept from one episode to the next"),
        (changed(QUEUE, *NO_RESET), "kept from one episode to the next"),
        (changed(WAITING, *NO_RESET), "kept from one episode to the next"),
        (changed(QUEUE, "self.update(0)", "self.update(max(self.Q[s2]))"), "adds a future value after an ending"),
        (changed(RUNNING_SUM, "0 if done else ", ""), "adds a future value after an ending"),
        (after_a_cut("0"), "cap is treated as an ending"),
        (changed(QUEUE, "self.Q[s2][a2]", "max(self.Q[s2])"), "as Q-learning does"),
        (changed(QUEUE, "self.next_action = ", ""), "plays a different one"),
        (changed(QUEUE, "s, a, _ = self.moves.popleft()", "s, a, _ = self.moves[-1]\n        self.moves.popleft()"), "newest move"),
        (changed(QUEUE, "== self.n", "== 4"), "n is fixed in the code as 4"),
        (changed(QUEUE, "self.alpha * ", ""), "α is left out"),
        (changed(AT_THE_END, "== self.n", "< 0"), "until the episode is over"),
        (changed(QUEUE, "self.act(s2)", "self.best_move(s2)"), "never explores"),
    ],
}  # fmt: skip
