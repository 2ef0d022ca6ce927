"""The gzipped files that the page loads: Python, the lab and the JavaScript libraries."""

import gzip
import json
import shutil
from pathlib import Path

from sitebuild import notices, texts
from sitebuild.tools import CACHE, MODULES, ROOT, digest, numpy_wheel, once, pure_wheels, run

HERE = Path(__file__).parent
SCRIPTS = CACHE / "scripts"


def gather() -> dict[str, bytes]:
    shutil.rmtree(SCRIPTS, ignore_errors=True)
    run("node", HERE / "bundle.mjs", SCRIPTS)
    texts.write()
    wheels, libraries, app = [numpy_wheel(), *pure_wheels()], CACHE / "libraries", CACHE / "app"
    sources = [
        path.read_bytes() for path in sorted((ROOT / "py/qlab").rglob("*")) if _is_source(path)
    ]
    sources += [(HERE / name).read_bytes() for name in ("start_up.py", "quick_start.py")]
    tools = [(HERE / name).read_bytes() for name in ("bytecode.py", "in_pyodide.mjs")]
    runtime = digest((ROOT / "package-lock.json").read_bytes(), *(w.name for w in wheels), *tools)
    once(libraries, runtime, lambda: _in_pyodide("libraries", libraries, *wheels))
    once(app, digest(runtime, *sources), lambda: _in_pyodide("app", libraries, app))
    files = {
        "wasm": MODULES / "pyodide/pyodide.asm.wasm",
        "numpy": libraries / "numpy.zip",
        **{name: app / f"{name}.zip" for name in ("app", "core", "stdlib")},
        **{name: SCRIPTS / f"{name}.js" for name in ("python", "page", "editor", "maths")},
    }
    packages = json.loads((SCRIPTS / "packages.json").read_text())
    licences = notices.gather([ROOT / package for package in packages], wheels).encode()
    contents = {name: path.read_bytes() for name, path in files.items()} | {"licences": licences}
    return {name: _gzipped(name, data) for name, data in contents.items()}


def _is_source(path: Path) -> bool:
    return path.is_file() and path.suffix != ".pyc"


def _in_pyodide(step: str, *paths: Path) -> None:
    run(
        "node",
        HERE / "in_pyodide.mjs",
        ROOT,
        step,
        *(p.relative_to(ROOT).as_posix() for p in paths),
    )


def _gzipped(name: str, data: bytes) -> bytes:
    file = CACHE / "gzipped" / name / "data"
    once(file.parent, digest(data), lambda: file.write_bytes(gzip.compress(data, mtime=0)))
    return file.read_bytes()
