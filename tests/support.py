"""Ways to drive the lab and its parts from tests."""

import json
import os
import subprocess
import sys
import textwrap
from itertools import count
from pathlib import Path

from qlab.agents.loading import Program, builtin_source
from qlab.analysis.jobs import Batch, run_job
from qlab.episode import Run
from qlab.lab import Host, Lab
from qlab.lab.saving.snapshot import take
from qlab.lab.settings import resolve
from qlab.messages import Attachment, Request
from qlab.packing import decoded, encoded
from qlab.world.builtin import GRIDS, builtin_map
from qlab.world.reading import read_map
from qlab.world.rules import World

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
        slices = self.lab.perform(Request(text=text, **request))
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
        before = self.snapshot, list(self.lab.timeline.entries)
        reply = self.attempt(text, **request)
        assert not reply.ok, reply.text
        assert (self.snapshot, list(self.lab.timeline.entries)) == before
        return reply.text

    def apply(self, source):
        return self(f"/apply {json.dumps(source)}")

    def open(self, name, data):
        return self.attempt("/open", file=file(name, data))

    def download(self, command):
        return decoded(self(command).effects[0]["data"])

    @property
    def state(self):
        return self.lab.state

    @property
    def status(self):
        return self("/status").data

    @property
    def snapshot(self):
        return take(self.state)[0]


def file(name, data):
    return Attachment(name=name, data=encoded(data.encode() if isinstance(data, str) else data))


def agent_source(learn="pass", above="", methods=""):
    """An agent's file. With nothing above it, the body of `learn` starts on line 5."""
    return (
        f"from qlab import Agent, Parameter\n{above}\nclass Mine(Agent):\n"
        "    def learn(self, s, a, r, s2, done):\n"
        + textwrap.indent(textwrap.dedent(learn).strip(), " " * 8)
        + "\n"
        + textwrap.indent(textwrap.dedent(methods), " " * 4)
    )


def map_of(grid):
    return builtin_map(grid) if grid in GRIDS else read_map(grid)


def world_of(grid, slip=None):
    found = map_of(grid)
    return World(found, found.settings.get("slip", 0) if slip is None else slip)


def new_run(grid="small", agent="q-learning", **settings):
    found, program = map_of(grid), Program(builtin_source(agent))
    chosen = resolve(program, found.settings | settings)
    return Run(program.create(len(found.rows), found.columns, chosen), found, chosen)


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
