"""The lab in Firefox and in WebKit: its numbers, editing, and recovery from an endless loop."""

import json

import pytest

from browser.engines import CONTROL, END, ENTER, firefox, threads_named, wait_until, webkit
from browser.snapshot import IN_WORKER
from sitebuild.site import ONE_FILE
from sitebuild.tools import DIST, find_firefox, find_webkit
from support import STOCK, Session, agent_source

TRAIN = ["/episode 120", "/policy"]
COMPARE = ["/compare q-learning sarsa runs=5 episodes=50"]
NUMPY = ["/apply " + json.dumps(agent_source("self.Q[s][a] = np.e", "import numpy as np")), "/step"]
EDIT = "        Q[s][a] -= 1"
LOOP = "while self.epsilon == 1: done = done or not print(6 * 7007)"  # it prints once
STATE = "document.documentElement.dataset.state"
REPLIES = "[...document.querySelectorAll('#log .reply')].map((reply) => reply.textContent)"
EDITOR = "document.querySelector('.cm-content')"
GOLDEN_PIXELS = """grid.getContext("2d").getImageData(0, 0, grid.width, grid.height).data
  .filter((red, i, data) => i % 4 === 0 && red > 240 && data[i + 2] < 60).length"""


class Visit:
    """A page, and a lab outside the browser that says what the page should reply."""

    def __init__(self, tab, url):
        self.tab, self.twin, self.sent = tab, Session(), 0
        tab.go_to(url)

    def send(self, command):
        self.tab.read(f"command.value = {json.dumps(command)}, command.focus()")
        self.tab.press(ENTER)
        self.sent += 1

    def replies(self):
        """Waits until every command has its reply."""
        is_done = f"{STATE} === 'ready' && {REPLIES}.length >= {self.sent}"
        self.tab.wait_for(f"{is_done} || {STATE} === 'failed'")
        assert self.tab.read(STATE) == "ready", self.tab.read("document.body.innerText")
        return self.tab.read(REPLIES)

    def run(self, *commands):
        """Checks each reply against the twin's, and returns the last."""
        for command in commands:
            self.send(command)
        replies = self.replies()[-len(commands) :]
        for command, reply in zip(commands, replies, strict=True):
            assert reply.startswith(self.twin(command).text)
        return replies[-1]

    def make_snapshot(self):
        self.tab.read("void qlabGlue.makeSnapshot().then(() => (window.isMade = true))")
        self.tab.wait_for("window.isMade")

    def assert_worker_is_from_snapshot(self):
        self.send(f"/apply {json.dumps(IN_WORKER)}")
        self.send("/step")
        self.replies()
        assert "from a snapshot: True" in self.tab.read("log.textContent")

    def code(self):
        self.run("/code")
        self.tab.wait_for(f"{EDITOR}?.checkVisibility() && {EDITOR}.textContent")
        return "\n".join(self.tab.read(f"[...{EDITOR}.children].map((line) => line.textContent)"))

    def type_at_end(self, keys):
        self.code()
        self.tab.read(f"{EDITOR}.focus()")
        self.tab.press(CONTROL + END, *keys)

    def apply(self, source):
        """Presses Ctrl+Enter in the editor, which must hold that source."""
        self.tab.press(CONTROL + ENTER)
        self.sent += 1
        assert self.replies()[-1].startswith(self.twin.apply(source).text)
        assert self.code() == source


def train_and_draw(visit):
    visit.run(*TRAIN)
    assert visit.tab.read(GOLDEN_PIXELS) > 500


def edit_and_recover(visit):
    visit.type_at_end(EDIT)
    visit.apply(STOCK + EDIT)
    assert "Q[s][a] -= 1" in visit.run("/step")

    source = f"{STOCK}{EDIT}\n        {LOOP}"
    visit.type_at_end(ENTER + LOOP)
    visit.apply(source)
    table = visit.run("/episode 20", "/epsilon 1", "/status")
    visit.type_at_end(" # a draft")
    visit.twin.type(f"{source} # a draft")

    visit.send("/episode 5")
    visit.tab.wait_for("log.textContent.includes(6 * 7007)")  # the loop has begun
    visit.send("/stop")
    assert "would not stop" in visit.replies()[-2]
    assert visit.run("/status") == table

    visit.send("/episode 5")  # this time, nobody stops it
    assert "no step for 5 seconds" in visit.replies()[-1]
    assert visit.run("/status") == table
    assert visit.code() == f"{source} # a draft"
    visit.run("/epsilon 0.1", "/episode 5")


def set_maths(visit):
    visit.twin.open("a.toml", "title = 'A'\n[[step]]\ntext = '$V^*$'")
    visit.send(f"/open #{visit.twin('/share').data['link'].partition('#')[2]}")
    visit.tab.wait_for("document.querySelector('#lesson-text msup')")


@pytest.mark.skipif(not find_firefox(), reason="Firefox is not installed")
def test_firefox(site, tmp_path):
    with firefox(tmp_path) as tab:
        visit = Visit(tab, site)
        train_and_draw(visit)
        visit.make_snapshot()
        edit_and_recover(visit)
        visit.run(*COMPARE, *NUMPY)
        visit.assert_worker_is_from_snapshot()

        visit = Visit(tab, (DIST / ONE_FILE).as_uri())
        train_and_draw(visit)
        visit.run(*COMPARE, *NUMPY)
        set_maths(visit)


@pytest.mark.skipif(not find_webkit(), reason="WebKitWebDriver or Xvfb is not installed")
def test_webkit(site, tmp_path):
    with webkit(tmp_path) as tab:
        visit = Visit(tab, site)
        train_and_draw(visit)
        visit.make_snapshot()
        wait_until(lambda: len(workers(tab)) == 1, "the snapshot's worker has gone")
        [first_worker] = workers(tab)
        edit_and_recover(visit)
        # WebKit can leave a killed worker running, and each one slows every later start.
        wait_until(lambda: len(workers(tab)) == 1, "only the lab's worker is left")
        assert first_worker not in workers(tab)
        visit.run(*NUMPY)
        visit.assert_worker_is_from_snapshot()


def workers(tab):
    return threads_named("WebCore: Worker", tab.process)
