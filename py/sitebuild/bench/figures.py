"""The book's figures, each as the first command of a first visit, and in the terminal."""

from qlab.course.figures import FIGURES, full_name
from qlab.lab import Lab
from sitebuild.bench.harness import Bench, in_page, in_terminal, row

FIRST_CURVE = """() => {
  let began;
  addEventListener("submit", () => (began = performance.now()), true);
  new MutationObserver(() => {
    if (!document.querySelector("#figure[data-drawn]")) return;
    window.firstCurve ??= (performance.now() - began) / 1000;
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ["data-drawn"] });
}"""


def each_figure(bench: Bench) -> None:
    row("", "first curve", "done", "terminal")
    for name in FIGURES:
        with bench.page() as lab:
            lab.page.evaluate(FIRST_CURVE)
            done = in_page(lab)(f"/figure {name}")
            first = lab.page.evaluate("window.firstCurve")
        times = first, done, in_terminal(Lab())(f"/figure {name}")
        row(full_name(name), *(f"{seconds:.1f} s" for seconds in times))
