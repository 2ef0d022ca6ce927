"""Runs inside Pyodide, and packs Python as bytecode: compiling is most of a stock page's start-up.

The zips are stored, not deflated. Each is gzipped whole later, which is smaller, and which the
browser undoes much faster than Python could.
"""

import importlib.util
import json
import marshal
import re
import sys
import zipfile
from pathlib import Path

PROJECT = Path("/project")
Files = dict[str, bytes]
# Not wanted in a browser, or only by NumPy's own developers.
UNUSED_FOLDERS = {"tests", "f2py", "_pyinstaller", "include", "_examples", "__pycache__", "site"}
UNUSED_SUFFIXES = (".pyi", ".a", ".pxd", ".pc", ".ini", ".build", ".typed", "/RECORD")
UNUSED_MODULES = re.compile(r"/_(simd|(umath|rational|struct_ufunc|operand_flag)_tests)\.")
# Standard modules that only talk to other computers, which the page cannot do.
NEED_SOCKETS = {"ftplib", "imaplib", "poplib", "smtplib", "wsgiref", "xmlrpc"}
# The terminal's part of the package, and the files that the Code tab shows.
NOT_IN_PAGE = (
    "qlab/terminal/",
    "qlab/library/",
    "qlab/plots/",
    "qlab/cli.py",
    "qlab/gym.py",
    "qlab/__main__.py",
)
SHOWN = (
    "qlab/agents/",
    "qlab/running/episode.py",
    "qlab/world/base.py",
    "qlab/world/grid/rules.py",
    "qlab/world/textbook/",
)
# What a user's code can import keeps its docstrings. The rest would only add to the download.
DOCUMENTED = (*SHOWN, "qlab/__init__.py", "qlab/running/parameter.py")


def libraries(at_start: str, folder: str, numpy_wheel: str, *pure_wheels: str) -> None:
    """core.zip starts Python. stdlib.zip (with the pure wheels) and numpy.zip follow later."""
    before = {module.partition(".")[0] for module in at_start.split()}
    standard = _read(Path(next(path for path in sys.path if path.endswith(".zip"))))
    core = {name: data for name, data in standard.items() if _top(name) in before}
    core["sitecustomize.py"] = b"import gc; gc.disable()  # until start-up is over"
    rest = {n: data for n, data in standard.items() if _top(n) not in before | NEED_SOCKETS}
    for wheel in pure_wheels:
        rest |= {n: data for n, data in _read(PROJECT / wheel).items() if ".dist-info/" not in n}
    numpy = {name: data for name, data in _read(PROJECT / numpy_wheel).items() if _is_used(name)}
    _write(PROJECT / folder / "core.zip", _compiled(core, optimize=2))  # without docstrings
    _write(PROJECT / folder / "stdlib.zip", _compiled(rest))
    _write(PROJECT / folder / "numpy.zip", _compiled(numpy))
    (PROJECT / folder / "late.txt").write_text(" ".join(sorted(set(map(_top, rest)))))


def app(late: str, folder: str, pyscript: str) -> None:
    """The lab, and PyScript's own Python."""
    paths = sorted(path for path in (PROJECT / "py/qlab").rglob("*") if path.is_file())
    files = {path.relative_to(PROJECT / "py").as_posix(): path.read_bytes() for path in paths}
    files = {n: data for n, data in files.items() if _is_used(n) and not n.startswith(NOT_IN_PAGE)}
    files |= {f"pyscript/{name}": text.encode() for name, text in json.loads(pyscript).items()}
    shown = {name: data for name, data in files.items() if name.startswith(SHOWN)}
    late_modules = {"qlab/late.txt": (PROJECT / late).read_bytes()}
    documented = {name: data for name, data in files.items() if name.startswith(DOCUMENTED)}
    compiled = _compiled(files, optimize=2) | _compiled(documented)
    _write(PROJECT / folder / "app.zip", compiled | shown | late_modules)


def _is_used(name: str) -> bool:
    in_unused_folder = UNUSED_FOLDERS & set(name.split("/"))
    return not (in_unused_folder or name.endswith(UNUSED_SUFFIXES) or UNUSED_MODULES.search(name))


def _top(name: str) -> str:
    return name.split("/")[0].removesuffix(".py")


def _compiled(files: Files, optimize: int = 0) -> Files:
    compiled = {}
    for name, data in files.items():
        if name.endswith(".py"):
            # Flag 1 marks bytecode that is never checked against its source.
            header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
            compiled[name + "c"] = header + marshal.dumps(
                compile(data, name, "exec", optimize=optimize)
            )
        else:
            compiled[name] = data
    return compiled


def _read(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def _write(path: Path, files: Files) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
