import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from playwright.sync_api import expect

from support import STOCK, Session, agent_source, replies

EDITED = STOCK.replace("r + gamma", "2 * r + gamma")


def marked(lab):
    return lab.page.locator(".cm-line:has(.cm-lintRange-error)")


@pytest.mark.shared
def test_a_typed_change_changes_the_numbers_here_and_in_the_terminal(lab, tmp_path):
    page = lab.page
    lab.run("/episode 5", "/code")
    assert lab.code == STOCK
    page.locator("#editor").get_by_text("target = r + gamma * future").click()
    page.keyboard.press("End")
    page.keyboard.press("Enter")
    page.keyboard.type("target -= 1")
    page.keyboard.press("ControlOrMeta+Enter")
    assert "↺" in lab.ready().reply
    expect(page.locator("#edited")).to_be_visible()
    step = lab.run("/step")
    assert "target = (-0.04) - 1 = -1.04" in step
    assert "0 → -0.52" in step
    assert "Q ← Q" not in step

    (tmp_path / "mine.py").write_bytes(lab.download("#download-code"))
    lab.run("/episode 40")
    there = replies("--code", tmp_path / "mine.py", "/episode 40", "/status")[1]["data"]
    assert lab.status["q"] == there["q"] != replies("/episode 40", "/status")[1]["data"]["q"]

    lab.run("/undo", "/undo", "/undo")
    assert (lab.code, len(lab.status["lengths"])) == (
        STOCK.replace("future\n", "future\n        target -= 1\n"),
        5,
    )
    expect(page.locator("#code-state")).to_have_text("Not applied yet")
    expect(page.locator("#edited")).to_be_hidden()


@pytest.mark.shared
def test_the_editors_tools(lab):
    page = lab.page
    lab.apply(EDITED)
    page.click("#show-changes")
    expect(page.locator(".cm-deletedChunk")).to_contain_text("target = r + gamma")
    page.click("#show-changes")
    page.get_by_role("button", name="Episode loop").click()
    page.click(".cm-content")
    page.keyboard.type("oops")
    page.keyboard.press("ControlOrMeta+f")
    expect(page.locator(".cm-search")).to_be_visible()
    assert "oops" not in lab.code
    page.click("#copy-act")
    expect(page.locator(".cm-content")).to_contain_text("self.epsilon")
    page.keyboard.press("Escape")
    expect(page.locator("#apply")).to_be_focused()
    page.keyboard.press("Enter")
    assert "Applied" in lab.ready().reply
    assert "2 * r" in lab.run("/reset") + lab.code
    lab.click("text=Restore")
    assert lab.code == STOCK
    lab.click("text=New agent")
    expect(page.locator("#agents")).to_have_value("my-agent")
    expect(page.locator("#parameters")).to_contain_text("Bonus")
    assert "Applied" in lab.choose_file("Twice As.py", EDITED.encode())
    assert (lab.code, page.input_value("#agents")) == (EDITED, "twice-as")


def test_a_library_first_imported_in_mid_run_changes_nothing_and_numpy_can_follow(lab):
    lab.apply(STOCK + "        if done:\n            import fractions\n")
    lab.run("/episode 20")
    assert lab.status["q"] == replies("/episode 20", "/status")[1]["data"]["q"]

    body = "print('<b>step</b>', statistics.mean([1, 3]), np.ones(2).sum())"
    # The packages of the last two came at start-up.
    imports = "import statistics, ssl, numpy as np, html.parser, qlab.agents.sarsa"
    assert "Applied" in lab.apply(agent_source(body, imports))
    lab.run("/step 5000")
    printed = lab.page.locator(".printed").all_text_contents()
    assert printed[:-1] == ["<b>step</b> 2 2.0"] * 40
    assert "4,960 more" in printed[-1]


def test_charset_normalizer_arrives_late_and_has_its_codecs(lab):
    samples = {
        "cp1252": "Le labyrinthe préféré des élèves, à côté de la forêt où l'été est très chaud.",
        "cp1251": "Любимый лабиринт учеников находится рядом с лесом, где летом очень жарко.",
        "utf-16": "S..# → G",
        "cp932": "これは生徒たちが一番好きな迷路です。森の近くにあります。",
    }
    lab.apply(
        f"{STOCK}\nfrom charset_normalizer import from_bytes\n"
        f"for codec, text in {samples}.items():\n"
        "    print(text in [str(match) for match in from_bytes(text.encode(codec))])"
    )
    assert lab.page.locator(".printed").all_text_contents()[:4] == ["True"] * 4


@pytest.mark.shared
def test_mistakes_are_marked_and_named(lab):
    lab.apply(EDITED)
    for source, words, line in [
        (agent_source("x = = 1"), "SyntaxError", "x = = 1"),
        (agent_source(above="oops()"), "NameError", "oops()"),
        ("x = 1", "no agent class", None),
    ]:
        assert words in lab.apply(source)
        expect(marked(lab)).to_have_text([line] if line else [])
        assert "2 * r" in lab.run("/step")
    for source, words, line in [
        (agent_source("x = 1 / (not done)"), "ZeroDivisionError", "x = 1 / (not done)"),
        (
            agent_source(methods="def act(self, s):\n    return 7"),
            "the action 7",
            "def act(self, s):",
        ),
        (agent_source("self.Q[s] = [0]"), "wrong shape", "def learn(self, s, a, r, s2, done):"),
        (agent_source("self.Q[s][a] = 1e999"), "infinity", "def learn(self, s, a, r, s2, done):"),
    ]:
        lab.apply(source)
        assert words in lab.run("/episode 50")
        expect(marked(lab)).to_have_text([line])


RUNAWAYS = {
    "a loop": ("while True: pass", "no step for 5 seconds"),
    "a bare except": ("while True:\n    try:\n        while True: pass\n    except: pass", None),
    "a loop in C": ("sum(range(10**11))", None),
    "sleep": ("import time; time.sleep(100)", None),
    "endless printing": ("while True: print('x' * 999)", "no step for 5 seconds"),
    "recursion": ("self.learn(s, a, r, s2, done)", "RecursionError"),
    "a memory bomb": ("x = []\nwhile True: x.append(bytearray(10**7))", "MemoryError"),
    "exit": ("import sys; sys.exit()", "cannot exit"),
    "input": ("input()", "Declare a Parameter"),
    "a crash": ("import os; os.abort()", "crashed the interpreter"),
    "a flood of messages": ("import js\nwhile True: js.postMessage('x')", "flooded"),
}


@pytest.mark.parametrize("first", range(3))
@pytest.mark.shared
def test_runaway_code_loses_neither_the_page_nor_the_work(lab, first):
    for name in list(RUNAWAYS)[first::3]:
        recover_from(lab, name)


def recover_from(lab, name):
    """A case with no words is ended by Stop; the others end by themselves."""
    code, words = RUNAWAYS[name]
    lines = "\n".join(f"            {line}" for line in code.splitlines())
    source = f"{STOCK}        if self.epsilon == 1:\n{lines}\n"
    failures = lab.page.locator(".reply.error").count()
    lab.apply(source)
    lab.run("/episode 20", "/epsilon 1")
    before = lab.status
    lab.write(source + "# a draft")
    lab.type("/episode 5")
    if words is None:
        lab.page.click("#running button")
    lab.ready()
    failure = lab.page.locator(".reply.error").nth(failures)
    expect(failure).to_contain_text(words or "would not stop")
    expect(failure).to_contain_text("last checkpoint")
    assert lab.status == before
    assert lab.code == source + "# a draft"
    assert lab.run("/undo", "/undo") == Session()("/epsilon 1", "/undo").text
    assert "goal" in lab.run("/episode 5")
    if name == "a crash":
        lab.errors.clear()  # Pyodide reports its own death in the console


@pytest.mark.shared
def test_code_that_hangs_at_import_or_in_play_is_stopped(lab):
    lab.write(agent_source(above="while True: pass"))
    lab.page.click("#apply")
    lab.click("#running button")
    assert "Q ← Q" in lab.run("/step")
    lab.apply(agent_source("while True: pass"))
    lab.run("/play", "/stop")
    expect(lab.page.locator("#play")).to_have_text("Play")
    assert "q-learning (edited)" in lab.run("/status")


@pytest.mark.shared
def test_slow_code_that_makes_progress_is_left_to_run(lab):
    body = "self.n += 1\nif self.n > 3000:\n    time.sleep(0.5)"
    lab.apply(agent_source(body, "import time", "n = 0"))
    assert "The last of 3,013" in lab.run("/step 3013")


@pytest.mark.shared
def test_edited_code_reaches_no_page_storage_or_other_host(lab):
    asked = []

    class Listener(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Listener) as other:
        threading.Thread(target=other.serve_forever, daemon=True).start()
        url = f"127.0.0.1:{other.server_port}"
        attempts = [
            "document.title", "localStorage.length", "indexedDB.open('x')", "caches.keys()",
            "new BroadcastChannel('x')", "new Worker('data:text/javascript,')",
            f"{{ const x = new XMLHttpRequest(); x.open('GET', 'http://{url}/xhr', false); x.send() }}",
        ]  # fmt: skip
        later = [f"fetch('http://{url}/fetch', {{mode: 'no-cors'}}).catch(() => 0)", f"import('http://{url}/a.js').catch(() => 0)",
                 f"new WebSocket('ws://{url}/')", f"new EventSource('http://{url}/events')",
                 "postMessage('<img src=x>')"]  # fmt: skip
        above = (
            f"import js\nfor code in {attempts + later}:\n    try:\n        js.eval(code)\n"
            "        print('ran')\n    except Exception:\n        print('refused')"
        )
        assert "Applied" in lab.apply(agent_source(above=above))
        assert lab.page.locator(".printed").all_text_contents()[:7] == ["refused"] * 7
        lab.page.wait_for_timeout(500)
        lab.page.request.get(f"http://{url}/proof")
        other.shutdown()
    assert asked == ["/proof"]
    assert lab.page.locator("img").count() == 0
    lab.errors[:] = [error for error in lab.errors if "Content Security Policy" not in error]
