"""A cold start, against a stock PyScript page on the same versions."""

import gzip
import subprocess
import sys
from statistics import median
from time import perf_counter

from sitebuild.bench.harness import Bench, ms, row
from sitebuild.tools import CACHE, DIST, ROOT

HELLO = """<!doctype html><html data-state="loading"><link rel="icon" href="data:,">
<link rel="stylesheet" href="/node_modules/@pyscript/core/dist/core.css">
<script type="module" src="/node_modules/@pyscript/core/dist/core.js"></script>
<body><script type="py" config='{"interpreter": "/node_modules/pyodide/pyodide.mjs"}'>
from pyscript import display, document
display("Hello")
document.documentElement.dataset.state = "ready"
</script>"""
WATCH = """window.started = new Promise((resolve, reject) => new MutationObserver(() => {
  if (document.documentElement.dataset.state === "failed") reject(new Error("It did not start."));
  if (document.documentElement.dataset.state !== "ready") return;
  resolve({
    ready: performance.now() / 1000,
    paint: performance.getEntriesByName("first-contentful-paint")[0]?.startTime / 1000,
    files: [location.href, ...performance.getEntriesByType("resource").map(({ name }) => name)],
  });
}).observe(document, { subtree: true, attributeFilter: ["data-state"] }))"""
ROUNDS = 7


def start_up(bench: Bench) -> None:
    (CACHE / "hello.html").write_text(HELLO)
    pages = {
        "stock PyScript hello page": f"{bench.address}.cache/hello.html",
        "the site": f"{bench.address}dist/index.html",
        "the one file": (DIST / "q-learning-lab.html").as_uri(),
    }
    visits: dict[str, list[tuple[float, float, list[str]]]] = {name: [] for name in pages}
    for _ in range(ROUNDS):  # in turn, so that a slow minute is shared out
        for name, url in pages.items():
            visits[name].append(_visit(bench, url))
    stock = median(ready for ready, _, _ in visits["stock PyScript hello page"])
    row("", "ready", "of stock", "first paint", "gzipped")
    for name, found in visits.items():
        ready, paint = median(visit[0] for visit in found), median(visit[1] for visit in found)
        served = [
            ROOT / url.removeprefix(bench.address) for url in found[0][2] if "http" in url[:4]
        ]
        size = sum(len(gzip.compress(path.read_bytes(), 6)) for path in set(served))
        row(
            name,
            ms(ready),
            f"{ready / stock:.2f}",
            ms(paint) * (paint > 0),
            f"{size / 1e6:.2f} MB" * bool(size),
        )
    row("qlab run /step, the whole process", ms(median(_process() for _ in range(ROUNDS))))


def _visit(bench: Bench, url: str) -> tuple[float, float, list[str]]:
    with bench.browser.new_context(viewport={"width": 1366, "height": 768}) as context:
        page = context.new_page()
        page.add_init_script(WATCH)
        page.wait_for_timeout(700)  # for the last visit's process to be gone
        page.goto(url, wait_until="commit")
        found = page.evaluate("window.started")
    return found["ready"], found["paint"], found["files"]


def _process() -> float:
    began = perf_counter()
    subprocess.run([sys.executable, "-m", "qlab", "run", "/step"], check=True, capture_output=True)
    return perf_counter() - began
