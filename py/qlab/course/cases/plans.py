"""The inputs of each case, made from a seed. Every seed gives the same cases with other numbers.

The cases are chosen so that the order and the timing of updates cannot change the result:
- An episode that is learned with an ordinary α enters no state twice.
- One that does is learned with a tiny α, so that one update hardly changes the next.
- A planner is compared after each sweep only where no state leads to another. Elsewhere it is
  compared once its values have settled.

Only `random()` is used, because it gives the same numbers in every Python.
"""

import re
from collections.abc import Sequence
from random import Random
from typing import Literal, NamedTuple, TypeVar

from qlab.course.cases.shapes import Cases
from qlab.course.checking.models import Model
from qlab.world.transitions import Transition

T = TypeVar("T")
STATES = (*"ABCDEFGH", "end")
END, WIDTH = len(STATES) - 1, 4
TINY = 0.002  # a step size
VALUE_SETS = 4  # of the Parameters. A whole number is 3, 2, 1 and 5 in them, if it can be.

# Each letter is a step from that state: by its best move if it is a capital, and else by another.
# Then "." is an ending, "|" is the cap, and ">" stops in mid-episode. The next state follows.
# Last come the set of values for the Parameters, and the range of the table.
EPISODES = (
    ("a.", 2, -1, 1),
    ("Ab.", 2, -1, 1),
    ("aB.", 1, -9, -2),
    ("AbC.", 1, -1, 1),
    ("abc.", 2, -9000, -2000),
    ("aBCd.", 0, -0.001, 0.001),
    ("ABcD.", 3, 0, 100),
    ("aBCdEf.", 0, -1, 1),
    ("AbCDEfG.", 3, -5, 5),
    ("b. a.", 1, -1, 1),
    ("c. c.", 1, -1, 1),
    ("b. Ab.", 2, -1, 1),
    ("c. c. aC.", 2, 0, 9),
    ("aB. Cd.", 1, -1, 1),
    ("Bcd. aBc.", 0, -1, 1),
    ("AABAB.", 1, -1, 1),
    ("aaBAa.", 0, -1, 1),
    ("AbCAb.", 3, -1, 1),
    ("AbCDe>F", 1, -1, 1),
    ("aB|C", 0, 1, 9),
    ("ABcD|E", 1, -9, -2),
    ("AB|C DEf.", 0, -1, 1),
)
ALPHAS = (0.25, 0.4, 0.7, 0.3, 0.8)
GAMMAS = (0.9, 0.6, 0.75, 0.5, 0.95, 0.85)
EPSILONS = (0.65, 1.0, 0.55)  # high, so that each move is soon chosen by chance

# ε, how many moves are counted in each state, and each state's row. Ties have cases of their own.
MOVES = (
    (0, 40, ((1, 0.5, -0.25, 0), (-2.5, -3, -2.25, -2), (0.5, 0.502, 0.25, 0), (0, -1, 2, 1))),
    (1, 3000, ((0.25, 0.75, -0.5, 0),)),
    (0.4, 400, ((-0.5, -0.25, 0.5, -1), (0, 1, 1.5, 3))),
    (0, 500, ((0.5, 0.5, 0.5, 0.5), (0.25, 1, -0.5, 1), (-2, -2, -3, -2))),
)
TIES = 3  # the number of that case

# Whether states lead to each other, the sweeps, the fewest and most actions, the rewards, and γ.
SWEEPS = (
    (False, 1, (2, 2), (1, 9), 0.5),
    (False, 2, (2, 2), (-9, -1), 0.9),
    (False, 2, (4, 4), (-4, 6), 0.8),
    (False, 3, (1, 6), (-9, 9), 1.0),
    (False, 1, (5, 6), (-0.009, 0.009), 0.6),
    (False, 2, (6, 6), (-90, 90), 0.7),
    (True, 24, (2, 2), (-400, 600), 0.5),
    (True, 24, (1, 3), (-900, -100), 0.6),
    (True, 18, (3, 5), (0, 900), 0.4),
)
HIGH_START = 2000  # of V in the last of those, so that values must fall towards a number above 0
CHANCES = ((0.25, 0.75), (0.8, 0.2), (0.6, 0.4), (0.5, 0.2, 0.3), (1.0,))


class Step(NamedTuple):
    s: int
    a: int
    r: float
    s2: int
    then: Literal["", "ending", "cap"] = ""


class Play(NamedTuple):
    """Steps to learn from."""

    steps: list[Step]
    table: list[list[float]]  # empty if the code starts from its own. V is each row's first entry.
    settings: tuple[float, float, float]  # α, γ and ε
    values: dict[str, float]
    revisits: bool  # an episode enters a state twice
    next_move: int = 0  # that would follow the last step

    @property
    def first_compared(self) -> int:
        """What code does at the cap is partly its own choice, so a later episode counts alone."""
        return max(
            (t for t, step in enumerate(self.steps[:-1], 1) if step.then == "cap"), default=0
        )


class Choose(NamedTuple):
    """Rows to choose moves from, in turn."""

    rows: list[list[float]]
    epsilon: float
    times: int
    values: dict[str, float]


class Sweep(NamedTuple):
    model: Model
    policy: list[tuple[float, ...]]
    gamma: float
    sweeps: int
    values: dict[str, float]
    settles: bool
    start: float  # of V


def play_of(cases: Cases, number: int) -> Play:
    text, chosen, low, high = EPISODES[number]
    rng, size = Random(f"play{cases['seed']} {number}"), max(-low, high)
    if cases["base"] == "PolicyAgent":  # large preferences would leave some moves no chance
        low, high, size = -1, 1, 0.5
    if size > (most := cases.get("size", size)):
        low, high, size = low * most / size, high * most / size, most
    turn = int(rng.random() * WIDTH)
    table = [_row(rng, low, high, (s + turn) % WIDTH) for s in range(len(STATES))]
    others = [(s + turn + 1 + int(rng.random() * (WIDTH - 1))) % WIDTH for s in range(END)]
    steps, revisits = [], False
    episodes = re.findall(r"(\w+)([.|>])(\w?)", text)
    for letters, mark, after in episodes:
        states = [STATES.index(letter) for letter in letters.upper()]
        last = STATES.index(after or "end")
        revisits |= len(set(states)) < len(states)
        table[last] = [max(table[last], key=abs)] * WIDTH  # no move is played there, so any will do
        for letter, s, s2 in zip(letters, states, [*states[1:], last], strict=True):
            a = (s + turn) % WIDTH if letter.isupper() else others[s]
            steps.append(Step(s, a, _rounded(size * _pick(rng, (-1, 1)) * _share(rng)), s2))
        if mark != ">":
            steps[-1] = steps[-1]._replace(then="ending" if mark == "." else "cap")
    if episodes[1:]:  # a large reward, so that a later episode meets another best move
        steps[0] = steps[0]._replace(r=_rounded(size * (6 + 3 * rng.random())))
    values = _values(cases, chosen)
    turn = number + cases["seed"]
    alpha, gamma, epsilon = (among[turn % len(among)] for among in (ALPHAS, GAMMAS, EPSILONS))
    if revisits:
        gamma = max(gamma, 0.9)  # so that the first visit still matters at the second
        alpha, values = TINY, values | dict.fromkeys(cases.get("rates", []), TINY)
    if number in cases.get("own_start", []):
        table = []
    return Play(steps, table, (alpha, gamma, epsilon), values, revisits)


def choose_of(cases: Cases, number: int) -> Choose:
    epsilon, times, rows = MOVES[number]
    turn, shift = cases["seed"] % WIDTH, cases["seed"] and (1 + cases["seed"] % 31) / 100
    turned = [[float(value + shift) for value in row[turn:] + row[:turn]] for row in rows]
    return Choose(turned, epsilon, times, _values(cases, number))


def sweep_of(cases: Cases, number: int) -> Sweep:
    settles, sweeps, (fewest, most), (low, high), gamma = SWEEPS[number]
    rng, states = Random(f"sweep{cases['seed']} {number}"), range(5)
    ending = (number + 4) % len(states)

    def action(s: int, a: int) -> list[Transition]:
        # Only the first action stays, so a planner that keeps Q may change that in place too.
        chances = _pick(rng, CHANCES if a else CHANCES[:-1])
        nexts = [_pick(rng, states) if settles else ending for _ in chances]
        if not a:
            nexts[chances.index(max(chances))] = s
        best = a == (s + number) % most  # so that each action is the best one somewhere
        shares = [(rng.random() + best) / 2 for _ in chances]
        rewards = [_rounded(low + (high - low) * share) for share in shares]
        return [*zip(chances, nexts, rewards, strict=True)]

    widths = [0 if s == ending else _pick(rng, range(fewest, most + 1)) for s in states]
    model = [[action(s, a) for a in range(width)] for s, width in enumerate(widths)]
    weights = [[1 + (s + 2 * a) % 5 for a in range(width or 1)] for s, width in enumerate(widths)]
    policy = [tuple(weight / sum(row) for weight in row) for row in weights]
    start = HIGH_START if number == len(SWEEPS) - 1 else 0
    return Sweep(model, policy, gamma, sweeps, _values(cases, number), settles, start)


def luck_of(cases: Cases, number: int, run: int = 0) -> int:
    """The seed of the code's own random numbers."""
    return 1 + cases["seed"] % 9973 + 100 * number + run


def _values(cases: Cases, number: int) -> dict[str, float]:
    return cases["values"][number % len(cases["values"])]


def _row(rng: Random, low: float, high: float, best: int) -> list[float]:
    """No two values are close."""
    shares = [(place + 0.2 + 0.6 * rng.random()) / WIDTH for place in range(WIDTH)]
    *others, top = (_rounded(low + (high - low) * share) for share in shares)
    others.sort(key=lambda _: rng.random())
    return [*others[:best], top, *others[best:]]


def _share(rng: Random) -> float:
    return 0.2 + 0.8 * rng.random()


def _rounded(value: float) -> float:
    return float(f"{value:.2g}")


def _pick(rng: Random, options: Sequence[T]) -> T:
    return options[int(rng.random() * len(options))]
