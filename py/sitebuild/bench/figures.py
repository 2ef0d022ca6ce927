"""The book's figures, each as the first command of a first visit."""

from statistics import median

from qlab.course.figures import FIGURES, full_name
from sitebuild.bench.harness import Bench, in_page, row


def each_figure(bench: Bench) -> None:
    def seconds(name: str) -> float:
        with bench.page() as lab:
            return in_page(lab)(f"/figure {name}")

    for name in FIGURES:
        row(full_name(name), f"{median(seconds(name) for _ in range(3)):.1f} s")
