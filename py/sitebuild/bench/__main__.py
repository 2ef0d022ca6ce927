"""Runs the groups of benchmarks whose names hold the given words, or all but the long ones."""

import secrets
import sys

from sitebuild.bench import commands, figures, homework, library, motion, start
from sitebuild.bench.harness import Bench
from sitebuild.driver import chromium, serving
from sitebuild.tools import ROOT

GROUPS = {
    "start": start.start_up,
    "training": commands.training,
    "comparing": commands.comparing,
    "commands": commands.each_command,
    "worlds": commands.other_worlds,
    "planning": commands.planning,
    "scaling": commands.scaling,
    "library": library.functions,
    "marking": homework.marking,
    "frames": motion.frames,
    "kinds": motion.other_kinds,
    "throttled": motion.throttled_tour,
    "memory": motion.memory,
    "soak": motion.soak,
    "figures": figures.each_figure,
}
LONG = ("soak",)


def main(words: list[str]) -> None:
    chosen = [
        n for n in GROUPS if any(word in n for word in words) or (not words and n not in LONG)
    ]
    seed = secrets.randbelow(9999) + 1  # so that nothing can be tuned to the large maps
    with chromium() as browser, serving(ROOT) as address:
        print(f"Chromium {browser.version}; the 50×50 maps come from seed {seed}. Medians.")
        bench = Bench(browser, address, seed)
        for name in chosen:
            print(f"\n{name}")
            GROUPS[name](bench)


if __name__ == "__main__":
    main(sys.argv[1:])
