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
PAGE_PLATFORM, PAGE_PYTHON = "pyemscripten_2026_0_wasm32", "3.14"
PAGE_LIBRARIES = ("charset-normalizer", "markdown-it-py", "mdit-py-plugins", "mdurl")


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


def pip(*arguments: str | Path) -> None:
    """Runs pip for .venv, which may not have it: uv leaves it out, and so can Debian's Python."""
    if not PYTHON.exists():
        run(sys.executable, "-m", "venv", "--without-pip", VENV)
    if _succeeds(PYTHON, "-m", "pip", "--version") or _succeeds(PYTHON, "-m", "ensurepip"):
        run(PYTHON, "-m", "pip", *arguments)
    elif _succeeds(sys.executable, "-m", "pip", "--version"):
        run(sys.executable, "-m", "pip", "--python", PYTHON, *arguments)
    else:
        sys.exit("The build needs pip. On Debian or Ubuntu, install the package python3-venv.")


def _succeeds(*command: str | Path) -> bool:
    return subprocess.run(command, capture_output=True).returncode == 0


def development_pins() -> list[str]:
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
    return list(project["dependency-groups"]["dev"])


def python_packages() -> Path:
    pins = development_pins()
    once(VENV, digest(*pins), lambda: pip("install", "-q", *pins))
    return PYTHON


def numpy_wheel() -> Path:
    return _page_wheel(PAGE_NUMPY, PAGE_PLATFORM)


def pure_wheels() -> list[Path]:
    """The page's libraries that are all Python, at the versions that the tests use."""
    pins = [pin for pin in development_pins() if pin.partition("=")[0] in PAGE_LIBRARIES]
    return [_page_wheel(pin, "any") for pin in pins]


def _page_wheel(pin: str, platform: str) -> Path:
    target = ("--platform", platform, "--python-version", PAGE_PYTHON)
    folder = CACHE / f"{pin.partition('=')[0]}-{digest(pin, *target)}"
    options = ("-q", "--no-deps", "--only-binary=:all:", *target, "-d", folder)
    once(folder, pin, lambda: pip("download", pin, *options))
    return next(folder.glob("*.whl"))


def find_chromium() -> str | None:
    """None means Playwright's own build."""
    names = (os.environ.get("QLAB_BROWSER", "chromium"), "chromium-browser", "google-chrome")
    return next(filter(None, map(shutil.which, names)), None)


def find_firefox() -> str | None:
    return shutil.which("firefox-esr") or shutil.which("firefox")


def find_webkit() -> str | None:
    """WebKitGTK's driver. Its browser needs a screen, which Xvfb provides."""
    return shutil.which("WebKitWebDriver") if shutil.which("Xvfb") else None


def browsers() -> None:
    """Debian's builds where the build may install them, and otherwise Playwright's Chromium."""
    finders = {
        "chromium": find_chromium,
        "firefox-esr": find_firefox,
        "webkit2gtk-driver": find_webkit,
        "xvfb": find_webkit,
    }
    missing = [package for package, find in finders.items() if not find()]
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    release = Path("/etc/os-release")
    if missing and is_root and release.exists() and "ID=debian" in release.read_text().split():
        run("apt-get", "update", "-qq")
        run("apt-get", "install", "-y", "-qq", "--no-install-recommends", *missing)
    if not find_chromium():
        run(PYTHON, "-m", "playwright", "install", "chromium")
