"""The Python API, in every world and with every kind of learner."""

from collections.abc import Callable
from functools import partial
from random import Random
from time import perf_counter

import qlab
from qlab.running.blueprints import WORLDS
from qlab.running.loading import AGENTS, FAMILIES
from sitebuild.bench.harness import Bench, ms, row


def functions(bench: Bench) -> None:
    qlab.solve("S.G")  # NumPy's first import is timed apart
    worlds: dict[str, str | type[qlab.World]] = {name: name for name in WORLDS}
    worlds["windy 50"] = bench.worlds["windy 50"][-1].removeprefix("/map ")
    worlds["10,000 states"] = _large_world(bench.seed)
    row("", "solve", "200 episodes", "20 sweeps", "5 runs of 20")
    for name, world in worlds.items():
        calls = (
            partial(qlab.solve, world),
            partial(qlab.train, "q-learning", world, episodes=200),
            partial(qlab.train, "value-iteration", world, sweeps=20),
            partial(qlab.compare, ["q-learning", "sarsa"], world, runs=5, episodes=20),
        )
        row(name, *(ms(_seconds(call)) for call in calls))
    row("train: steps a second", "cliff", "taxi")
    for agent in (name for name in AGENTS if name not in FAMILIES["Planners"]):
        episodes = 10 if agent in ("dqn", "dyna-q-plus") else 200
        row(agent, *(f"{_rate(agent, world, episodes):,.0f}" for world in ("cliff", "taxi")))
    for runs in (5, 50):
        comparing = partial(qlab.compare, ["q-learning", "sarsa"], "cliff", runs, 500)
        row(f"the cliff comparison, {runs} × 500", ms(_seconds(comparing)))


def _large_world(seed: int) -> type[qlab.World]:
    stride = Random(seed).randrange(101, 999)

    class Large(qlab.World):
        gamma, start = 0.95, 0

        def actions(self, s: int) -> range:
            return range(4)

        def outcomes(self, s: int, a: int) -> list[tuple[float, int, float]]:
            nexts = ((s * stride + 2 * a + k + 1) % 10_000 for k in range(2))
            return [(0.5, s2, s2 % 7 - 3) for s2 in nexts]

    return Large


def _rate(agent: str, world: str, episodes: int) -> float:
    began = perf_counter()
    steps = qlab.train(agent, world, episodes=episodes).lengths.sum()
    return float(steps / (perf_counter() - began))


def _seconds(call: Callable[[], object]) -> float:
    began = perf_counter()
    call()
    return perf_counter() - began
