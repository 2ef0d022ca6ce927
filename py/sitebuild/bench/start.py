"""A first visit and a later one, against a stock PyScript page on the same versions."""

import gzip
import subprocess
import sys
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

from playwright.sync_api import BrowserContext, ViewportSize

from sitebuild.bench.harness import Bench, ms, row
from sitebuild.tools import CACHE, DIST, ROOT, find_chromium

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
STAY = 7000  # milliseconds, of each of the two visits that come before the later ones
VIEWPORT = ViewportSize(width=1366, height=768)
STOCK = "stock PyScript hello page"
Visit = tuple[float, float, list[str]]


def start_up(bench: Bench) -> None:
    (CACHE / "hello.html").write_text(HELLO)
    pages = {
        STOCK: f"{bench.address}.cache/hello.html",
        "the site": f"{bench.address}dist/index.html",
        "the one file": (DIST / "q-learning-lab.html").as_uri(),
    }
    visits: dict[str, list[Visit]] = {name: [] for name in pages}
    for _ in range(ROUNDS):  # in turn, so that a slow minute is shared out
        for name, url in pages.items():
            with bench.browser.new_context(viewport=VIEWPORT) as context:
                visits[name].append(_visit(context, url))
    stock = median(ready for ready, _, _ in visits[STOCK])
    row("a first visit", "ready", "of stock", "first paint", "gzipped")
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
    later = _later_visits(bench, pages)
    row("a later visit", "ready", "of stock")
    for name, ready in later.items():
        row(name, ms(ready), f"{ready / later[STOCK]:.2f}")
    row("qlab run /step, the whole process", ms(median(_process() for _ in range(ROUNDS))))


def _later_visits(bench: Bench, pages: dict[str, str]) -> dict[str, float]:
    """In a profile on disk, because only there does the browser keep compiled code."""
    times: dict[str, list[float]] = {name: [] for name in pages}
    launch = bench.browser.browser_type.launch_persistent_context
    with (
        TemporaryDirectory() as profile,
        launch(profile, executable_path=find_chromium(), viewport=VIEWPORT) as context,
    ):
        for url in [*pages.values()] * 2:
            _visit(context, url, STAY)
        for _ in range(ROUNDS):
            for name, url in pages.items():
                times[name].append(_visit(context, url)[0])
    return {name: median(found) for name, found in times.items()}


def _visit(context: BrowserContext, url: str, stay: float = 0) -> Visit:
    with context.new_page() as page:
        page.add_init_script(WATCH)
        page.wait_for_timeout(700)  # for the last visit's process to be gone
        page.goto(url, wait_until="commit")
        found = page.evaluate("window.started")
        page.wait_for_timeout(stay)
    return found["ready"], found["paint"], found["files"]


def _process() -> float:
    began = perf_counter()
    subprocess.run([sys.executable, "-m", "qlab", "run", "/step"], check=True, capture_output=True)
    return perf_counter() - began
