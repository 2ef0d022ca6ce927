"""Prioritised sweeping (Sutton and Barto, 8.4): update the moves with the largest errors first."""

from qlab import Agent, Parameter


class PrioritisedSweeping(Agent):
    planning = Parameter(5, 1, 200, "the most updates after each real move")
    theta = Parameter(0.0001, 0, 1, "a move with a smaller error is not updated")

    def __init__(self) -> None:
        self.model: dict[tuple[int, int], tuple[float, int, bool]] = {}  # what happened last time
        self.ways_into: dict[int, list[tuple[int, int]]] = {}  # the moves that led to each state
        self.queue: dict[tuple[int, int], float] = {}  # the priority of each move that waits

    def learn(self, s: int, a: int, r: float, s2: int, done: bool) -> None:
        Q, alpha, queue = self.Q, self.alpha, self.queue
        self.model[s, a] = r, s2, done
        if (s, a) not in self.ways_into.setdefault(s2, []):
            self.ways_into[s2].append((s, a))
        self.consider(s, a)
        for _ in range(self.planning):
            if not queue:
                break
            s, a = max(queue, key=queue.__getitem__)
            del queue[s, a]
            Q[s][a] += alpha * self.error(s, a)
            for earlier in self.ways_into.get(s, []):
                self.consider(*earlier)

    def consider(self, s: int, a: int) -> None:
        priority = abs(self.error(s, a))
        if priority > max(self.theta, self.queue.get((s, a), 0.0)):
            self.queue[s, a] = priority

    def error(self, s: int, a: int) -> float:
        r, s2, done = self.model[s, a]
        future = 0.0 if done else max(self.Q[s2])
        return r + self.gamma * future - self.Q[s][a]
