#!/usr/bin/env python3
"""Builds, serves, tests and times Q-Learning Lab. Each task installs what it needs.

python3 build.py                the site and the one-file edition, in dist/
python3 build.py serve [PORT]   builds, then serves on loopback
python3 build.py test [ARGS]    lint, types and every test; with ARGS, only `pytest ARGS`
python3 build.py bench [WORD]   the benchmarks, or the groups whose names hold WORD
python3 build.py docs           rewrites docs/commands.md and the README's screenshot
"""

import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

if sys.version_info < (3, 11):  # noqa: UP036 - for whoever runs it with an older Python
    sys.exit("The build needs Python 3.11 or later.")
sys.path.insert(0, str(Path(__file__).resolve().parent / "py"))

from qlab.terminal.server import serve_forever
from sitebuild import site, tools


def build() -> None:
    print(f"Built {site.build()}")


def serve(*port: str) -> None:
    if not (number := port[-1] if port else "8000").isdigit():
        sys.exit(__doc__)
    sys.exit(serve_forever(site.build(), "127.0.0.1", int(number)))


def test(*arguments: str) -> None:
    python = prepare() if arguments else prepare(lint)
    tools.run(python, "-m", "pytest", *(arguments or ("-q", "-n", "2", "--dist", "worksteal")))


def bench(*words: str) -> None:
    tools.run(prepare(), "-m", "sitebuild.bench", *words)


def docs() -> None:
    tools.run(prepare(), "-m", "sitebuild.docs")


def lint() -> None:
    tools.run(tools.PYTHON, "-m", "ruff", "check")
    tools.run(tools.PYTHON, "-m", "ruff", "format", "--check")
    tools.run(tools.PYTHON, "-m", "mypy")
    tools.run(tools.PYTHON.with_stem("lint-imports"))  # on Windows, with its .exe


def prepare(*meanwhile: Callable[[], object]) -> Path:
    """The site, a browser, and a Python with the development tools."""
    python = tools.python_packages()
    tasks: list[Callable[[], object]] = [tools.browsers, site.build, *meanwhile]
    with ThreadPoolExecutor() as pool:
        for running in [pool.submit(task) for task in tasks]:
            running.result()
    return python


if __name__ == "__main__":
    task, *rest = sys.argv[1:] or ["build"]
    if task not in ("build", "serve", "test", "bench", "docs"):
        sys.exit(__doc__)
    globals()[task](*rest)
