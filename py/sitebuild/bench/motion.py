"""Smoothness and memory: animation, painting, a slowed main thread and long sessions."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from qlab.course.lessons import builtin_text, read_lesson, several
from qlab.lab.availability import VIEWS
from sitebuild.bench.harness import Bench, in_page, ms, row
from sitebuild.driver import LabPage

LEARNERS_VIEWS = [view for view in VIEWS if view not in ("chances", "traces")]
OTHER_KINDS = {
    "value-iteration": ("values", "error"),
    "td-lambda": ("values", "arrows", "error", "chances", "traces"),
    "actor-critic": ("chances",),
    "sarsa-lambda": ("values", "traces", "evaluated"),
}
BEGIN = """() => {
  const seen = (window.seen = { frames: 0, draws: 0, longest: 0, began: performance.now() });
  const tick = () => window.seen === seen && ((seen.frames += 1), requestAnimationFrame(tick));
  tick();
  seen.tasks = new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) seen.longest = Math.max(seen.longest, duration);
  });
  seen.tasks.observe({ type: "longtask" });
  seen.summary = new MutationObserver(() => (seen.draws += 1));
  seen.summary.observe(document.getElementById("grid-summary"), { childList: true });
}"""
END = """() => {
  const { frames, draws, longest, began, tasks, summary } = window.seen;
  window.seen = null, tasks.disconnect(), summary.disconnect();
  const seconds = (performance.now() - began) / 1000;
  return [frames / seconds, draws / seconds, longest];
}"""
# The proxies that the page's Python has made, and not destroyed, since this first ran.
LIVE_PROXIES = """async () => {
  const { _module } = await qlabGlue.loadPyodide();
  _module.enable_pyproxy_allocation_tracing();
  return _module.pyproxy_alloc_map.size;
}"""


def frames(bench: Bench) -> None:
    row("", "frames/s", "new tables/s", "task over 50 ms")
    with bench.page() as lab:
        pause = partial(lab.page.wait_for_timeout, 1500)
        for world in ("small", "cliff", "maze 50"):
            lab.run(*bench.worlds[world], "/explore 50000", "/iterate 20")
            for view in LEARNERS_VIEWS if world == "maze 50" else ("values", "q"):
                lab.run(f"/view {view}", "/play 1000")
                _watch(lab, f"/play 1000, {view} view, {world}", pause)
            lab.run("/view values", "/play max")
            _watch(lab, f"/play max, {world}", pause)
            lab.run("/stop")
        lab.click("#edit-map")
        for view in ("values", "arrows", "optimal"):
            lab.run(f"/view {view}", "/play 1000")
            _watch(lab, f"painting during /play, {view} view, maze 50", partial(_paint, lab))
            lab.run("/undo")
        lab.run("/reset")
        for command in ("/episode 100000", "/save", "/undo", "/compare q-learning sarsa runs=100"):
            _watch(lab, command, partial(in_page(lab), command))


def other_kinds(bench: Bench) -> None:
    """Planners, predictors, policy agents and traces."""
    row("", "frames/s", "new tables/s", "task over 50 ms")
    with bench.page() as lab:
        pause = partial(lab.page.wait_for_timeout, 1500)
        for world, entering in (("windy 50", bench.worlds["windy 50"]), ("taxi", ["/world taxi"])):
            lab.run(*entering)
            for agent, views in OTHER_KINDS.items():
                lab.run("/stop", f"/agent {agent}", "/evaluate")
                for view in views:
                    lab.run(f"/view {view}", "/play 60")
                    _watch(lab, f"/play 60, {agent}, {view} view, {world}", pause)


def throttled_tour(bench: Bench) -> None:
    with bench.page() as lab:
        debugger = lab.page.context.new_cdp_session(lab.page)
        debugger.send("Emulation.setCPUThrottlingRate", {"rate": 4})
        for step in read_lesson(builtin_text("tour"))["step"][:-1]:
            for command in several(step.get("command", "/next")):
                row(f"{command}, main thread 4× slower", ms(in_page(lab)(command)))


def memory(bench: Bench) -> None:
    cycle = (
        "/step",
        "/episode 5",
        "/view q",
        "/alpha 0.3",
        "/undo",
        "/policy",
        "/view values",
        "/help",
    )
    row("", "the tab", "proxies", "/step")
    with bench.page() as lab:
        for done in range(0, 5001, 1000):
            row(f"after {done:,} commands", *_usage(bench, lab), ms(in_page(lab)("/step")))
            for _ in range(5 if done < 5000 else 0):
                lab.page.evaluate(
                    "(all) => all.forEach((text) => "
                    "{ command.value = text; command.form.requestSubmit() })",
                    cycle * 25,
                )
                lab.ready()
        lab.page.wait_for_timeout(30_000)
        row("after half a minute's rest", *_usage(bench, lab))


def soak(bench: Bench) -> None:
    """Ten minutes, so it runs only when it is named."""
    row("", "the tab", "proxies")
    with bench.page() as lab:
        lab.run("/play max")
        for minute in range(1, 11):
            lab.page.wait_for_timeout(60_000)
            row(f"minute {minute} of /play max", *_usage(bench, lab))


def _watch(lab: LabPage, name: str, action: Callable[[], object]) -> None:
    lab.page.evaluate(BEGIN)
    action()
    rate, draws, longest = lab.page.evaluate(END)
    row(name, f"{rate:.0f}", f"{draws:.0f}", ms(longest / 1000) if longest else "none")


def _paint(lab: LabPage) -> None:
    box, mouse = lab.page.locator("#grid").bounding_box(), lab.page.mouse
    assert box
    x, y = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
    mouse.move(x - 120, y - 100)
    mouse.down()
    for dx, dy in ((80, -60), (-100, 20), (80, 100)):
        mouse.move(x + dx, y + dy, steps=30)
    mouse.up()
    lab.ready()


def _usage(bench: Bench, lab: LabPage) -> tuple[str, str]:
    """The largest renderer's proportional set size (on Linux), and any leaked proxies."""
    processes = bench.browser.new_browser_cdp_session().send("SystemInfo.getProcessInfo")
    files = [
        Path(f"/proc/{p['id']}/smaps_rollup")
        for p in processes["processInfo"]
        if p["type"] == "renderer"
    ]
    sizes = [int(file.read_text().split("Pss:")[1].split()[0]) for file in files if file.exists()]
    count = str(lab.page.evaluate(LIVE_PROXIES))
    return f"{max(sizes) * 1024 / 1e6:.0f} MB" if sizes else "unknown", count
