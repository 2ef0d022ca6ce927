"""A smoke test in a stock Firefox, over WebDriver BiDi: Playwright needs its own build of it."""

import json
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

import pytest
from websockets.sync.client import connect

from sitebuild.site import ONE_FILE
from sitebuild.tools import DIST
from support import Session, agent_source

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
SCRIPT = [
    "/episode 120",
    "/policy",
    "/compare q-learning sarsa runs=5 episodes=50",
    "/apply " + json.dumps(agent_source("self.Q[s][a] = np.e", "import numpy as np")),
    "/step",
]
VISIT = """async (script) => {
  const until = async (test) => { while (!test()) await new Promise((go) => setTimeout(go, 50)) };
  for (command.value of script) command.form.requestSubmit();
  await until(() => /ready|failed/.test(document.documentElement.dataset.state));
  if (document.documentElement.dataset.state === "failed") throw new Error(loading.textContent);
  document.getElementById("tab-code").click();
  await until(() => document.querySelector(".cm-line"));
  const { data } = grid.getContext("2d").getImageData(0, 0, grid.width, grid.height);
  return JSON.stringify({
    replies: [...document.querySelectorAll(".reply")].map((reply) => reply.textContent),
    golden: data.filter((red, i) => i % 4 === 0 && red > 240 && data[i + 2] < 60).length,
  });
}"""


@contextmanager
def firefox(profile):
    """Yields a function that sends one BiDi command and returns its result."""
    command = [FIREFOX, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(line for line in process.stderr if "ws://" in line).split()[-1]
            with connect(f"{address}/session", proxy=None) as socket:
                numbers = count()

                def send(method, **params):
                    socket.send(
                        json.dumps({"id": next(numbers), "method": method, "params": params})
                    )
                    return json.loads(socket.recv(timeout=120))["result"]

                send("session.new", capabilities={})
                yield send
        finally:
            process.terminate()


@pytest.mark.skipif(not FIREFOX, reason="Firefox is not installed")
@pytest.mark.parametrize("edition", ["site", "one file"])
def test_firefox(site, edition, tmp_path):
    with firefox(tmp_path) as send:
        tab = send("browsingContext.create", type="tab")["context"]
        url = site if edition == "site" else (DIST / ONE_FILE).as_uri()
        send("browsingContext.navigate", context=tab, url=url, wait="complete")
        visit = f"({VISIT})({json.dumps(SCRIPT)})"
        outcome = send(
            "script.evaluate", expression=visit, target={"context": tab}, awaitPromise=True
        )
    assert outcome["type"] == "success", outcome
    seen, twin = json.loads(outcome["result"]["value"]), Session()
    for command, reply in zip(SCRIPT, seen["replies"], strict=True):
        assert reply.startswith(twin(command).text)
    assert seen["golden"] > 500
