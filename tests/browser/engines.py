"""Drives a stock Firefox and WebKitGTK. Playwright cannot, because it needs its own builds of them.

Each is a context manager that yields a Tab.
"""

import json
import os
import socket
import subprocess
import time
from collections.abc import Callable
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPConnection
from itertools import count
from pathlib import Path

from websockets.sync.client import connect

from sitebuild.tools import find_firefox, find_webkit

TIME_OUT = 120
CONTROL, ENTER, END = "\ue009", "\ue007", "\ue010"  # WebDriver's codes for these keys


@dataclass
class Tab:
    go_to: Callable  # takes an address
    evaluate: Callable  # takes a JavaScript expression, and returns its value, which is a string
    perform: Callable  # takes WebDriver's input actions
    process: int  # the id of the process that the browser's others descend from

    def read(self, expression):
        return json.loads(self.evaluate(f"JSON.stringify(({expression}) ?? null)"))

    def wait_for(self, expression):
        wait_until(lambda: self.read(f"Boolean({expression})"), expression)

    def press(self, *chords):
        """Each chord is a string of keys that are held down together."""
        actions = []
        for keys in chords:
            actions += [{"type": "keyDown", "value": key} for key in keys]
            actions += [{"type": "keyUp", "value": key} for key in reversed(keys)]
        self.perform([{"type": "key", "id": "keyboard", "actions": actions}])


def wait_until(condition, name):
    deadline = time.monotonic() + TIME_OUT
    while not condition():
        assert time.monotonic() < deadline, f"This never became true: {name}"
        time.sleep(0.05)


@contextmanager
def running(*command, **options):
    with subprocess.Popen(command, text=True, **options) as process:
        try:
            yield process
        finally:
            process.terminate()


@contextmanager
def firefox(folder):
    """Over WebDriver BiDi, which Firefox serves itself."""
    options = ["--headless", "--profile", folder, "--remote-debugging-port", "0"]
    # A new profile would otherwise ask Mozilla's server for settings.
    no_server = 'user_pref("services.settings.server", "data:,#remote-settings-dummy/v1");'
    Path(folder, "user.js").write_text(no_server)
    environment = os.environ | {"MOZ_REMOTE_SETTINGS_DEVTOOLS": "1"}
    with running(find_firefox(), *options, stderr=subprocess.PIPE, env=environment) as process:
        address = next(line for line in process.stderr if "ws://" in line).split()[-1]
        with connect(f"{address}/session", proxy=None) as connection:
            numbers = count()

            def send(method, **params):
                connection.send(
                    json.dumps({"id": next(numbers), "method": method, "params": params})
                )
                answer = json.loads(connection.recv(timeout=TIME_OUT))
                assert answer["type"] == "success", answer
                return answer["result"]

            def evaluate(expression):
                target = {"context": tab}
                outcome = send(
                    "script.evaluate", expression=expression, target=target, awaitPromise=False
                )
                assert outcome["type"] == "success", outcome
                return outcome["result"]["value"]

            send("session.new", capabilities={})
            tab = send("browsingContext.create", type="tab")["context"]
            yield Tab(
                lambda url: send("browsingContext.navigate", context=tab, url=url, wait="complete"),
                evaluate,
                lambda actions: send("input.performActions", context=tab, actions=actions),
                process.pid,
            )


@contextmanager
def webkit(folder):
    """Over classic WebDriver. WebKitGTK has no headless mode, so it gets a virtual screen."""
    with ExitStack() as stack:
        xvfb = ["Xvfb", "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1366x768x24"]
        screen = stack.enter_context(running(*xvfb, stdout=subprocess.PIPE))
        environment = os.environ | {
            "DISPLAY": f":{screen.stdout.readline().strip()}",
            "GDK_BACKEND": "x11",
            "WEBKIT_DISABLE_COMPOSITING_MODE": "1",  # an emulated GPU would take a core
            "XDG_CACHE_HOME": str(folder),
            "XDG_DATA_HOME": str(folder),
        }
        port = free_port()
        driver = stack.enter_context(running(find_webkit(), f"--port={port}", env=environment))
        wait_until(lambda: is_listening(port), "WebKitWebDriver listens")

        def send(method, path, **body):
            with closing(HTTPConnection("127.0.0.1", port, timeout=TIME_OUT)) as connection:
                connection.request(method, path, json.dumps(body))
                response = connection.getresponse()
                value = json.load(response)["value"]
            assert response.status == 200, value
            return value

        session = "/session/" + send("POST", "/session", capabilities={})["sessionId"]
        stack.callback(send, "DELETE", session)
        yield Tab(
            lambda url: send("POST", f"{session}/url", url=url),
            lambda code: send("POST", f"{session}/execute/sync", script=f"return {code}", args=[]),
            lambda actions: send("POST", f"{session}/actions", actions=actions),
            driver.pid,
        )


def threads_named(name, process):
    """The ids of such threads in a process and in its descendants, on Linux."""
    found = set()
    with suppress(FileNotFoundError, ProcessLookupError):
        for thread in list(Path(f"/proc/{process}/task").iterdir()):
            with suppress(FileNotFoundError, ProcessLookupError):  # it has just ended
                if (thread / "comm").read_text().strip() == name:
                    found.add(thread.name)
                for child in (thread / "children").read_text().split():
                    found |= threads_named(name, child)
    return found


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def is_listening(port):
    with socket.socket() as client:
        return client.connect_ex(("127.0.0.1", port)) == 0
