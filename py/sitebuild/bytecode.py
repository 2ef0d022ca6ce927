"""Runs inside Pyodide, and packs Python as bytecode: compiling is most of a stock page's start-up.

The zips are stored, not deflated. Each is gzipped whole later, which is smaller, and which the
browser undoes much faster than Python could.
"""

import ast
import importlib.util
import json
import marshal
import re
import sys
import zipfile
from pathlib import Path

from sitebuild import quick_start, start_up

PROJECT = Path("/project")
TRIAL = Path("/tmp/lab.zip")  # in Pyodide's memory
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
# What a user's code can import keeps its docstrings and annotations.
DOCUMENTED = (*SHOWN, "qlab/__init__.py", "qlab/running/parameter.py")


def libraries(folder: str, numpy_wheel: str, *pure_wheels: str) -> None:
    """All that does not depend on the lab. `app` divides standard.zip between two bundles."""
    standard = {n: data for n, data in _standard().items() if _top(n) not in NEED_SOCKETS}
    for wheel in pure_wheels:
        standard |= {n: d for n, d in _read(PROJECT / wheel).items() if ".dist-info/" not in n}
    numpy = {name: data for name, data in _read(PROJECT / numpy_wheel).items() if _is_used(name)}
    _write(PROJECT / folder / "standard.zip", _compiled(standard))
    _write(PROJECT / folder / "numpy.zip", _compiled(numpy))


def app(libraries: str, folder: str, pyscript: str) -> None:
    """core.zip starts Python, and app.zip the lab. stdlib.zip has the rest of both, for later."""
    paths = sorted(path for path in (PROJECT / "py/qlab").rglob("*") if path.is_file())
    files = {path.relative_to(PROJECT / "py").as_posix(): path.read_bytes() for path in paths}
    files = {n: data for n, data in files.items() if _is_used(n) and not n.startswith(NOT_IN_PAGE)}
    files |= {f"pyscript/{name}": text.encode() for name, text in json.loads(pyscript).items()}
    trees = {name: ast.parse(data, name) for name, data in files.items() if name.endswith(".py")}
    imports = {_module(name): start_up.imports_in(tree) for name, tree in trees.items()}
    lab = {name: data for name, data in files.items() if name not in trees}
    for name, tree in trees.items():
        is_whole = name.startswith(DOCUMENTED)
        lab[name + "c"] = _bytecode(name, tree) if is_whole else _bytecode(name, _bare(tree), 2)

    _write(TRIAL, lab | {name: files[name] for name in trees if name.startswith(SHOWN)})
    sys.path.insert(0, str(TRIAL))
    methods = marshal.dumps(start_up.dataclass_methods())
    numeric = start_up.needing_numpy(imports)
    needed = start_up.modules(imports, numeric)

    core = {name: data for name, data in _standard().items() if _module(name) in needed}
    core["sitecustomize.py"] = Path(quick_start.__file__).read_bytes()
    early = {n: d for n, d in lab.items() if not n.endswith(".pyc") or _module(n) in needed}
    late = _read(PROJECT / libraries / "standard.zip") | lab
    late = {n: data for n, data in late.items() if n not in early and n[:-1] not in core}
    for name in filter(lambda name: name.startswith(SHOWN), trees):
        early[name] = files[name]
        if name + "c" in late:  # where `inspect` looks for it
            late[name] = files[name]
    modules = {_module(name) for name in late if name.endswith(".pyc")}
    outermost = {name for name in modules if name.rpartition(".")[0] not in modules}
    lines = (" ".join(sorted(names)) for names in (outermost - numeric, outermost & numeric))
    early["qlab/late.txt"] = "\n".join(lines).encode()  # for the worker's LateLibraries
    _write(PROJECT / folder / "core.zip", _compiled(core, 2) | {quick_start.METHODS: methods})
    _write(PROJECT / folder / "app.zip", early)
    _write(PROJECT / folder / "stdlib.zip", late)


def _standard() -> Files:
    return _read(Path(next(path for path in reversed(sys.path) if path.endswith(".zip"))))


def _is_used(name: str) -> bool:
    in_unused_folder = UNUSED_FOLDERS & set(name.split("/"))
    return not (in_unused_folder or name.endswith(UNUSED_SUFFIXES) or UNUSED_MODULES.search(name))


def _top(name: str) -> str:
    return name.split("/")[0].removesuffix(".py")


def _module(name: str) -> str:
    return name.rpartition(".")[0].removesuffix("/__init__").replace("/", ".")


def _bare(tree: ast.Module) -> ast.Module:
    """Removes the functions' annotations, which Python compiles to a second function for each."""
    for node in start_up.statements(tree):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef):
            node.returns = None
            for child in ast.iter_child_nodes(node.args):
                if isinstance(child, ast.arg):
                    child.annotation = None
    return tree


def _compiled(files: Files, optimize: int = 0) -> Files:
    """At level 2, docstrings are left out."""
    sources = {name: data for name, data in files.items() if name.endswith(".py")}
    others = {name: data for name, data in files.items() if name not in sources}
    return {name + "c": _bytecode(name, data, optimize) for name, data in sources.items()} | others


def _bytecode(name: str, source: bytes | ast.Module, optimize: int = 0) -> bytes:
    # Flag 1 marks bytecode that is never checked against its source.
    header = importlib.util.MAGIC_NUMBER + (1).to_bytes(4, "little") + bytes(8)
    return header + marshal.dumps(compile(source, name, "exec", optimize=optimize))


def _read(path: Path) -> Files:
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist() if not name.endswith("/")}


def _write(path: Path, files: Files) -> None:
    with zipfile.ZipFile(path, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
