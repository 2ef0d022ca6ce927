"""Installs the pinned dependencies, each only when its pins have changed."""

import hashlib
import os
import shutil
import subprocess
import sys
import tomllib
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE, DIST, MODULES, VENV = (ROOT / n for n in (".cache", "dist", "node_modules", ".venv"))
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
# NumPy's own WebAssembly wheel, for the Python inside the pinned Pyodide.
PAGE_NUMPY = "numpy==2.6.0"
PAGE_PLATFORM = ("--platform", "pyemscripten_2026_0_wasm32", "--python-version", "3.14")


def run(*command: str | Path, stdin: str | None = None) -> None:
    """Runs a program in the project's folder, and ends the build if it fails."""
    program = shutil.which(command[0])
    if not program:
        sys.exit(f"{command[0]} was not found. The build needs Python 3.11+ and Node 20+.")
    environment = os.environ | {"PYTHONPATH": str(ROOT / "py")}
    arguments = [program, *command[1:]]
    done = subprocess.run(arguments, cwd=ROOT, env=environment, input=stdin, encoding="utf-8")
    if done.returncode:
        sys.exit(done.returncode)


def digest(*parts: bytes | str) -> str:
    joined = b"\0".join(part.encode() if isinstance(part, str) else part for part in parts)
    return hashlib.sha256(joined).hexdigest()[:12]


def once(folder: Path, inputs: str, make: Callable[[], object]) -> Path:
    """Fills a folder, unless it was last filled from the same inputs."""
    stamp = folder / ".made-from"
    if not stamp.exists() or stamp.read_text() != inputs:
        stamp.unlink(missing_ok=True)
        folder.mkdir(parents=True, exist_ok=True)
        make()
        stamp.write_text(inputs)
    return folder


def node_packages() -> None:
    lock = digest((ROOT / "package-lock.json").read_bytes())
    once(MODULES, lock, lambda: run("npm", "ci", "--ignore-scripts", "--loglevel=error"))


def environment() -> Path:
    """A virtual environment's Python. A wheel's build has no pip, and Debian's Python may not."""
    if not PYTHON.exists():
        run(sys.executable, "-m", "venv", VENV)
    return PYTHON


def python_packages() -> Path:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    pins = project["dependency-groups"]["dev"]
    once(VENV, digest(*pins), lambda: run(environment(), "-m", "pip", "install", "-q", *pins))
    return PYTHON


def numpy_wheel() -> Path:
    folder = CACHE / f"numpy-{digest(PAGE_NUMPY, *PAGE_PLATFORM)}"
    options = ("-q", "--no-deps", "--only-binary=:all:", *PAGE_PLATFORM, "-d", folder)
    once(
        folder,
        PAGE_NUMPY,
        lambda: run(environment(), "-m", "pip", "download", PAGE_NUMPY, *options),
    )
    return next(folder.glob("*.whl"))


def find_chromium() -> str | None:
    """None means Playwright's own build."""
    names = (os.environ.get("QLAB_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def browsers() -> None:
    """Debian's builds where the build may install them, and otherwise Playwright's Chromium."""
    missing = ["chromium"] * (not find_chromium())
    missing += ["firefox-esr"] * (not shutil.which("firefox-esr") and not shutil.which("firefox"))
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    release = Path("/etc/os-release")
    if missing and is_root and release.exists() and "ID=debian" in release.read_text().split():
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing)
    if not find_chromium():
        run(PYTHON, "-m", "playwright", "install", "chromium")
