"""Ways to drive the lab and its parts from tests."""

import base64
import json
import os
import subprocess
import sys
import textwrap
import zlib
from itertools import count
from pathlib import Path

from qlab.analysis.jobs import Batch, run_job
from qlab.course.markup import as_text
from qlab.lab import Host, Lab, perform
from qlab.lab.lessons import card
from qlab.lab.saving import shelving
from qlab.lab.saving.snapshot import take
from qlab.lab.saving.timeline import Mirror
from qlab.running.blueprints import WORLDS, MapWorld, builtin
from qlab.running.loading import builtin_source
from qlab.running.starting import start_run
from qlab.wire.messages import Attachment, Request
from qlab.wire.packing import decoded, encoded
from qlab.world.grid.builtin import GRIDS, builtin_map
from qlab.world.grid.reading import read_map

ROOT = Path(__file__).parents[1]
FIXTURES = ROOT / "tests/fixtures"
STOCK = builtin_source("q-learning")
UP, RIGHT, DOWN, LEFT = range(4)


class Session:
    """A lab whose jobs run in this process. Calling it runs commands that must succeed."""

    def __init__(self, **host):
        self.lab = Lab(Host(**host))

    def __call__(self, *commands):
        for command in commands:
            reply = self.attempt(command)
            assert reply.ok, reply.text
        return reply

    def attempt(self, text, stop_after=None, **request):
        slices = perform(self.lab, Request(text=text, **request))
        try:
            for turn in count():
                news = next(slices)
                if isinstance(news, Batch) and not news.finished:
                    jobs = news.jobs[:stop_after]
                    for number, job in enumerate(jobs):
                        result = run_job(job, json.loads(json.dumps(news.groups[job["group"]])))
                        news.results[number] = result
                    news.finished = len(jobs) == len(news.jobs)
                    self.lab.stopping = not news.finished
                elif turn == stop_after:
                    self.lab.stopping = True
        except StopIteration as end:
            return end.value

    def refusal(self, text, **request):
        """The error's text, having checked that the command changed nothing."""
        before = self.everything
        reply = self.attempt(text, **request)
        assert not reply.ok, reply.text
        assert self.everything == before
        return reply.text

    def type(self, text):
        """Writes in the editor, without applying it."""
        return self.attempt("/status", drafts={self.state.agent: text})

    def reload(self):
        """As the page does: a new lab from the stored pieces alone."""
        stored = json.loads(json.dumps(Mirror().news(self.lab.timeline)))
        self.lab = Lab(self.lab.host, Mirror().read(stored))
        return self

    def apply(self, source):
        return self(f"/apply {json.dumps(source)}")

    def apply_world(self, source):
        return self(f"/apply world {json.dumps(source)}")

    def open(self, name, data):
        return self.attempt("/open", file=file(name, data))

    def download(self, command):
        return decoded(self(command).effects[0]["data"])

    @property
    def state(self):
        return self.lab.state

    @property
    def shelf(self):
        return self.lab.shelf

    @property
    def editor(self):
        return self.shelf.agent(self.state.agent).shown

    @property
    def card(self):
        return card.view(self.lab)

    @property
    def card_text(self):
        return as_text(self.card["paragraphs"]).replace("\n", " ")

    @property
    def experiment(self):
        """The status of the bench alone."""
        return of_the_bench(self.status)

    @property
    def everything(self):
        return (
            self.snapshot,
            shelving.take(self.shelf),
            self.lab.timeline.undo,
            self.lab.timeline.redo,
        )

    @property
    def status(self):
        return self("/status").data

    @property
    def snapshot(self):
        return take(self.state)[0]


def tab_of(lab, drafts=None, saved=0):
    """Its shelf, as another tab reads it."""
    return {"texts": list(shelving.take(lab.shelf)), "drafts": drafts or {}, "saved": saved}


def of_the_bench(status):
    return {key: value for key, value in status.items() if key not in ("lesson", "agents")}


def experiment_after(*commands):
    return of_the_bench(Session()(*commands, "/status").data)


def replayed(script):
    """The experiment that a script leads to. It cannot know which grid a drawn map began as."""
    return nameless(experiment_after(*script.decode().splitlines()[1:]))


def nameless(status):
    return status | {"settings": status["settings"] | {"grid": None, "agent": None}}


def file(name, data):
    return Attachment(name=name, data=encoded(data.encode() if isinstance(data, str) else data))


def edit(remark):
    """Q-learning with a comment, which makes it the user's own text."""
    return f"{STOCK}# {remark}\n"


def unpacked_link(link):
    return zlib.decompress(base64.urlsafe_b64decode(link.partition("#lab=")[2] + "==")).decode()


def agent_source(learn="pass", above="", methods=""):
    """An agent's file. With nothing above it, the body of `learn` starts on line 5."""
    return (
        f"from qlab import Agent, Parameter\n{above}\nclass Mine(Agent):\n"
        "    def learn(self, s, a, r, s2, done):\n"
        + textwrap.indent(textwrap.dedent(learn).strip(), " " * 8)
        + "\n"
        + textwrap.indent(textwrap.dedent(methods), " " * 4)
    )


def world_source(outcomes="yield 1, state + 1, -1", actions="['go'] if state < 3 else []", more=""):
    """A world's file. `outcomes` is defined on line 7, and its body starts on line 8."""
    return (
        "from qlab import Normal, Parameter, World\n\nclass Mine(World):\n    start = 0\n"
        f"    def actions(self, state):\n        return {actions}\n"
        "    def outcomes(self, state, action):\n"
        + textwrap.indent(textwrap.dedent(outcomes).strip(), " " * 8)
        + "\n"
        + textwrap.indent(textwrap.dedent(more), " " * 4)
    )


def map_of(grid):
    return builtin_map(grid) if grid in GRIDS else read_map(grid)


def blueprint_of(world):
    return builtin(world) if world in WORLDS else MapWorld(read_map(world))


def world_of(grid, slip=None):
    found = blueprint_of(grid)
    return found.table({"slip": found.settings.get("slip", 0) if slip is None else slip, "seed": 1})


def new_run(grid="small", agent="q-learning", **settings):
    found = blueprint_of(grid)
    return start_run(builtin_source(agent), found, found.settings | settings)


def trained(episodes, *arguments, **settings):
    run = new_run(*arguments, **settings)
    run.play(10**9, until=episodes)
    return run


def qlab(*arguments, stdin="", cwd=None):
    """The real command, in a process of its own."""
    return subprocess.run(
        [sys.executable, "-m", "qlab", *map(str, arguments)],
        input=stdin,
        capture_output=True,
        encoding="utf-8",
        cwd=cwd,
        env=os.environ | {"PYTHONPATH": str(ROOT / "py")},
        timeout=120,
    )


def replies(*arguments, **options):
    return [
        json.loads(line)
        for line in qlab("run", "--json", *arguments, **options).stdout.splitlines()
    ]


def _with_table(table, entry, best, above="from collections import defaultdict"):
    update = (
        f"{entry} = {{old}} + self.alpha * (r + self.gamma * (0.0 if done else {best}) - {{old}})"
    )
    old = "self.Q.get((s, a), 0.0)" if table == "{}" else entry
    return agent_source(
        update.replace("{old}", old), above, f"def __init__(self):\n    self.Q = {table}"
    )


STATES, PAIRS = "range(self.rows * self.columns)", "max(self.Q[s2, b] for b in range(4))"
DICT_TABLES = {
    "dict rows": _with_table(f"{{s: dict.fromkeys(range(4), 0.0) for s in {STATES}}}", "self.Q[s][a]", "max(self.Q[s2].values())"),
    "a list of dicts": _with_table(f"[dict.fromkeys(range(4), 0.0) for s in {STATES}]", "self.Q[s][a]", "max(self.Q[s2].values())"),
    "nested defaults": _with_table("defaultdict(lambda: defaultdict(float))", "self.Q[s][a]", "max(self.Q[s2][b] for b in range(4))"),
    "default pairs": _with_table("defaultdict(float)", "self.Q[s, a]", PAIRS),
    "every pair": _with_table(f"{{(s, a): 0.0 for s in {STATES} for a in range(4)}}", "self.Q[s, a]", PAIRS),
    "an empty dict": _with_table("{}", "self.Q[s, a]", "max(self.Q.get((s2, b), 0.0) for b in range(4))"),
}  # fmt: skip
