"""What every benchmark needs: a fresh page, stopwatches and the training baseline."""

import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from statistics import median
from time import perf_counter

import gymnasium
import numpy as np
from playwright.sync_api import Browser

from qlab.lab import Lab
from qlab.terminal.driver import drive
from qlab.wire.messages import Request
from sitebuild.driver import SHOW_EVERYTHING, LabPage

# From Enter until the page is ready again, by when it has redrawn both canvases.
STOPWATCH = """([text, refused]) => new Promise((resolve, reject) => {
  const html = document.documentElement, box = document.getElementById("command");
  new MutationObserver((_, observer) => {
    if (html.dataset.state !== "ready") return;
    observer.disconnect();
    const seconds = (performance.now() - began) / 1000;
    const reply = document.querySelector("#latest .reply");
    reply.matches(".error") !== refused ? reject(new Error(reply.textContent)) : resolve(seconds);
  }).observe(html, { attributeFilter: ["data-state"] });
  box.value = text;
  const began = performance.now();
  box.form.requestSubmit();
})"""


@dataclass
class Bench:
    browser: Browser
    address: str
    seed: int

    @contextmanager
    def page(self) -> Iterator[LabPage]:
        """A first visit with every control on show, once its background downloads are over."""
        with self.browser.new_context(viewport={"width": 1366, "height": 768}) as context:
            context.add_init_script(SHOW_EVERYTHING)
            lab = LabPage(context.new_page()).open(f"{self.address}dist/")
            lab.page.get_by_text("works offline").wait_for()
            yield lab
            if lab.errors:
                raise RuntimeError(lab.errors[0])

    @cached_property
    def gymnasium_rate(self) -> float:
        return median(_gymnasium_rate(seed) for seed in range(5))

    @property
    def worlds(self) -> dict[str, list[str]]:
        """The commands that set up each world."""
        rng = random.Random(self.seed)
        cells = "".join("#" if rng.random() < 0.1 else "." for _ in range(2498))
        rows = "/".join(f"S{cells}G"[i : i + 50] for i in range(0, 2500, 50))
        return {
            "small": ["/reset"],
            "cliff": ["/reset", "/grid cliff"],
            "maze 50": ["/reset", f"/seed {self.seed}", "/grid random 50"],
            "windy 50": ["/reset", f"/map {rows}/slip: 0.2/gamma: 0.99/cap: 2000"],
        }


def in_page(lab: LabPage, refused: bool = False) -> Callable[[str], float]:
    def timed(command: str) -> float:
        lab.page.wait_for_timeout(20)  # so that the last command's painting is not counted
        return float(lab.page.evaluate(STOPWATCH, [command, refused]))

    return timed


def in_terminal(lab: Lab) -> Callable[[str], float]:
    def timed(command: str) -> float:
        began = perf_counter()
        reply = drive(lab, Request(text=command))
        if not reply.ok:
            raise RuntimeError(reply.text)
        return perf_counter() - began

    return timed


def row(name: str, *figures: str) -> None:
    print(f"  {name:<44}" + "".join(f"{figure:>17}" for figure in figures), flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def _gymnasium_rate(seed: int) -> float:
    """Steps a second of the textbook NumPy loop on CliffWalking."""
    env, rng, steps = gymnasium.make("CliffWalking-v1"), np.random.default_rng(seed), 0
    Q, began = np.zeros((48, 4)), perf_counter()
    for _ in range(5000):
        s, done = env.reset()[0], False
        while not done:
            a = int(rng.integers(4)) if rng.random() < 0.1 else int(np.argmax(Q[s]))
            s2, r, done, _, _ = env.step(a)
            Q[s, a] += 0.5 * (float(r) + (0 if done else np.max(Q[s2])) - Q[s, a])
            s, steps = s2, steps + 1
    return steps / (perf_counter() - began)
