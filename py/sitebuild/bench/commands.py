"""Commands and training, through the page and through the terminal."""

import json
from collections.abc import Callable
from itertools import product
from random import randrange
from statistics import median

from qlab.lab import Lab
from qlab.running.loading import AGENTS, FAMILIES, builtin_source
from qlab.terminal.driver import drive
from qlab.wire.messages import Request
from qlab.world.textbook import TEXTBOOK
from sitebuild.bench.harness import Bench, in_page, in_terminal, ms, row
from sitebuild.driver import LabPage

EDITED = "/apply " + json.dumps(builtin_source("q-learning") + "# edited\n")
COMPARE = "/compare q-learning sarsa runs=50 episodes=500"
NEW_MAP = "/set trap -1.RANDOM"  # the lab has neither its table nor its answer yet
# Each command, and what goes before it so that no cache or earlier run flatters it.
COMMANDS = {
    "/step": "",
    "/episode 200": "/seed 7",
    "/explore 5000": "",
    "/move up": "",
    "/alpha 0.3": "",
    "/seed 7": "",
    "/cell B2 wall": f"/cell B2 floor;{NEW_MAP}",
    "/undo": "/step",
    "/view arrows": "/view values",
    "/view q": "/view values",
    "/policy": "/view values",
    "/status": "",
    "/solve": f"/view values;{NEW_MAP}",
    "/iterate 10": "",
    "/view error": "/view values",
    "/why": "/view values",
    "/share": "",
    "/save": "",
    "/export q": "",
    "/check q-learning": "",
    "/compare q-learning sarsa runs=5 episodes=10": "",
    EDITED: "",
}


def each_command(bench: Bench) -> None:
    def times(timed: Callable[[str], float], set_up: list[str]) -> list[float]:
        for line in (*set_up, "/solve", "/view values"):  # NumPy's first import is timed apart
            timed(line)
        return [_median_of(timed, before.split(";"), text, 3) for text, before in COMMANDS.items()]

    columns = {}
    for world, set_up in bench.worlds.items():
        with bench.page() as lab:
            columns[world] = times(in_page(lab), set_up), times(in_terminal(Lab()), set_up)
    row("ms: page / terminal", *columns)
    for i, command in enumerate(COMMANDS):
        figures = (f"{page[i] * 1e3:,.0f} / {own[i] * 1e3:,.0f}" for page, own in columns.values())
        row("/apply" if command == EDITED else command, *figures)
    open_map = "/map " + "/".join(["S" + "." * 49, *["." * 50] * 48, "." * 49 + "G"])
    with bench.page() as lab:
        row("first /step after loading", ms(in_page(lab)("/step")))
        in_page(lab)(open_map)
        row("first /solve, open 50×50, NumPy's import too", ms(in_page(lab)("/solve")))
        for gamma in ("0.9", "1"):
            again = _median_of(
                in_page(lab), ["/view values", f"/gamma {gamma}", NEW_MAP], "/solve", 3
            )
            row(f"/solve, open 50×50, γ {gamma}", ms(again))
        in_page(lab)("/reset")
        in_page(lab)("/apply " + json.dumps(builtin_source("q-learning") + "        while 1: pass"))
        row("Stop on an endless loop, until ready", ms(median(_stop(lab) for _ in range(3))))


def other_worlds(bench: Bench) -> None:
    """Each world is entered once, because the lab keeps the table of one that it has walked."""
    large = {
        "10,000 states": _large_world(10_000, 4, 2),
        "a million outcomes": _large_world(10_000, 10, 10),
        "a million actions in all": _large_world(10_000, 100, 1),
    }
    entering = {name: f"/world {name}" for name in TEXTBOOK} | large
    commands = "/step", "/episode 200", "/solve", "/why"
    row("ms: page / terminal", "entering", *commands)
    for name, enter in entering.items():
        with bench.page() as lab:
            hosts = in_page(lab), in_terminal(Lab())
            for timed in hosts:
                timed("/why")  # NumPy's first import is timed apart
            times = ([timed(text) * 1e3 for timed in hosts] for text in (enter, *commands))
            row(name, *(f"{page:,.0f} / {own:,.0f}" for page, own in times))
    for name, limit in (("states", (10**9, 4, 2)), ("outcomes", (10_000, 101, 1))):
        with bench.page() as lab:
            row(f"refusing too many {name}", ms(in_page(lab, refused=True)(_large_world(*limit))))


def planning(bench: Bench) -> None:
    worlds = {name: [f"/world {name}"] for name in ("small", "gambler", "taxi")}
    worlds |= {name: set_up for name, set_up in bench.worlds.items() if "50" in name}
    worlds["10,000 states"] = [_large_world(10_000, 4, 2)]
    tasks = {
        "a sweep": ("value-iteration", "/iterate"),
        "100 sweeps": ("value-iteration", "/iterate 100"),
        "policy iteration": ("policy-iteration", "/iterate"),
        "/evaluate": ("td", "/evaluate random"),
        "td, 100 episodes": ("td", "/episode 100"),
    }
    row("ms: page / terminal", *tasks)
    for name, set_up in worlds.items():
        with bench.page() as lab:
            columns = []
            for timed in (in_page(lab), in_terminal(Lab())):
                _median_of(timed, set_up, "/solve", 1)  # NumPy's first import is timed apart
                columns.append(
                    [
                        _median_of(timed, [f"/agent {a}"], text, 1) * 1e3
                        for a, text in tasks.values()
                    ]
                )
            row(name, *(f"{page:,.0f} / {own:,.0f}" for page, own in zip(*columns, strict=True)))


def _large_world(states: int, actions: int, outcomes: int) -> str:
    """The command that applies a world with no pattern, and a new one each time."""
    source = f"""from qlab import World
class Large(World):
    gamma, start = 0.95, 0
    def actions(self, s):
        return range({actions})
    def outcomes(self, s, a):
        for k in range({outcomes}):
            s2 = (s * {randrange(101, 999)} + a * {outcomes} + k + 1) % {states}
            yield 1 / {outcomes}, s2, s2 % 7 - 3
"""
    return f"/apply world {json.dumps(source)}"


def _stop(lab: LabPage) -> float:
    lab.page.wait_for_timeout(2500)  # a killed worker spins for two seconds more
    lab.type("/step")
    return in_page(lab)("/stop")


def training(bench: Bench) -> None:
    baseline = bench.gymnasium_rate
    row("Gymnasium's CliffWalking, native", f"{baseline:,.0f}/s")
    row("steps a second", "page", "of Gymnasium", "terminal")

    def rates(name: str, set_up: list[str], command: str, page: Callable[[str], float]) -> None:
        own = Lab()
        native = _median_of(in_terminal(own), set_up, command, 3)
        rate = own.state.run.steps / _median_of(page, set_up, command, 3)
        row(name, f"{rate:,.0f}", f"{rate / baseline:.2f}×", f"{own.state.run.steps / native:,.0f}")

    with bench.page() as lab:
        page, cliff = in_page(lab), bench.worlds["cliff"]
        rates("/episode 50000 on the cliff", cliff, "/episode 50000", page)
        for world, set_up in bench.worlds.items():
            rates(f"/step 500000 on {world}", set_up, "/step 500000", page)
        rates("/step 500000 on taxi", ["/reset", "/world taxi"], "/step 500000", page)
        for agent in (name for name in AGENTS[1:] if name not in FAMILIES["Planners"]):
            steps = 3000 if agent in ("dqn", "dyna-q-plus") else 100_000
            rates(f"{agent} on the cliff", [*cliff, f"/agent {agent}"], f"/step {steps}", page)
        rates("edited q-learning on the cliff", [*cliff, EDITED], "/step 300000", page)


def comparing(bench: Bench) -> None:
    baseline, cliff, own = bench.gymnasium_rate, bench.worlds["cliff"], Lab()
    row("Gymnasium's CliffWalking, native", f"{baseline:,.0f}/s")
    native = _median_of(in_terminal(own), cliff, COMPARE, 3)
    series = drive(own, Request(text=COMPARE)).data["series"]
    steps = round(sum(sum(one["mean_length"]) * one["runs"] for one in series))
    cold, warm = [], []
    for _ in range(3):
        with bench.page() as lab:
            cold.append(_median_of(in_page(lab), cliff, COMPARE, 1))
            warm.append(in_page(lab)(COMPARE))
    row("the cliff comparison, 50 × 500", "page", "of Gymnasium", "terminal")
    for name, seconds in (
        ("starting workers and NumPy", median(cold)),
        ("with them up", median(warm)),
    ):
        row(f"  {name}", ms(seconds), f"{steps / seconds / baseline:.2f}×", ms(native))
    row("  the extra wait", ms(median(cold) - median(warm)))
    row("one-step episodes a second", "page", "of Gymnasium", "terminal")
    with bench.page() as lab:
        in_page(lab)(COMPARE)  # so that the workers are up
        for world, runs in product(("bandit", "testbed"), (20, 300)):
            set_up = ["/reset", f"/world {world}"]
            command = f"/compare epsilon=0,0.01,0.1 runs={runs} episodes=1000"
            page, native = (
                3000 * runs / _median_of(timed, set_up, command, 1 if runs > 20 else 3)
                for timed in (in_page(lab), in_terminal(own))
            )
            figures = f"{page:,.0f}", f"{page / baseline:.2f}×", f"{native:,.0f}"
            row(f"  {world}, 3 × {runs} runs of 1,000", *figures)


def scaling(bench: Bench) -> None:
    row("ten times the work", "small", "large", "ratio")
    with bench.page() as lab:
        for host, timed in (("page", in_page(lab)), ("terminal", in_terminal(Lab()))):
            for command in ("/episode {}0000", "/compare q-learning runs={}0 episodes=2000"):
                small, large = (
                    _median_of(timed, ["/reset"], command.format(n), 3) for n in (1, 10)
                )
                row(f"{host}: {command.split()[0]}", ms(small), ms(large), f"{large / small:.1f}")
        timed = in_page(lab)
        timed("/episode 100000")
        for command in ("/step", "/undo", "/curve return", "/save", "/export episodes"):
            row(f"{command} with 100,000 episodes", ms(_median_of(timed, ["/step"], command, 3)))


def _median_of(timed: Callable[[str], float], before: list[str], command: str, count: int) -> float:
    def once() -> float:
        for line in filter(None, before):
            timed(line.replace("RANDOM", str(randrange(10**6))))
        return timed(command)

    return median(once() for _ in range(count))
