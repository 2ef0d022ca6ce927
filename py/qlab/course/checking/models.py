"""Small worlds for a planner, written as lists of outcomes."""

from itertools import chain

from qlab.text.numbers import short
from qlab.world.table import GOAL, Choices, Table
from qlab.world.transitions import Transition

Model = list[list[list[Transition]]]  # by state, then by action
NAMES = "ABCDE"  # one of them is the ending


def table_of_model(model: Model) -> Table:
    def choices(s: int) -> Choices:
        chances, nexts, rewards = zip(*chain(*model[s]), strict=True)
        endings = ["" if model[s2] else GOAL for s2 in nexts]
        return Choices(
            [*map(len, model[s])], chances, nexts, rewards, [0.0] * len(nexts), endings, nexts
        )

    actions = [[*map(str, range(len(found)))] for found in model]
    start = next(s for s, found in enumerate(model) if found)
    return Table(range(len(model)), NAMES, actions, choices, {start: 1.0}, cap=100)


def state_text(model: Model, s: int) -> str:
    actions = [
        ", ".join(f"({short(p)}, {NAMES[s2]}, {short(r)})" for p, s2, r in action)
        for action in model[s]
    ]
    return (
        f"In state {NAMES[s]}, the outcomes (p, s2, r) of each action are "
        f"{', '.join(f'[{action}]' for action in actions)}."
    )
