"""Worlds that are not maps, from lists of outcomes."""

from random import Random

from qlab import World
from qlab.running.blueprints import CodedWorld


def table_of(rules, starts=0):
    """`rules` has a list of actions for each state, and an action is a list of outcomes."""

    class Listed(World):
        states, start = range(len(rules)), starts

        def actions(self, state):
            return range(len(rules[state]))

        def outcomes(self, state, action):
            return rules[state][action]

    return CodedWorld(Listed).table({"seed": 1})


def random_world(seed, endings, must_end):
    rng = Random(seed)
    size = rng.choice([1, 3, 8, 70])

    def action():
        nexts = rng.choices(range(size + endings), k=rng.randint(1, 4))
        nexts += [size] if must_end else []
        weights = [rng.randint(1, 5) for _ in nexts]
        return [
            (w / sum(weights), s2, rng.choice([0, 1, -1, rng.uniform(-3, 3)]))
            for w, s2 in zip(weights, nexts, strict=True)
        ]

    rules = [[action() for _ in range(rng.randint(1, 5))] for _ in range(size)] + [[]] * endings
    starts = rng.sample(range(size), min(size, 3))
    return rules, dict.fromkeys(starts, 1 / len(starts))
