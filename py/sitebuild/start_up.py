"""Runs inside Pyodide, and finds the modules that must be there at start-up. The rest come late."""

import ast
import dataclasses
import json
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from importlib import import_module, reload
from types import CodeType
from typing import Any, NamedTuple

# With all that these may import. The page's own Python cannot wait for a module, and a lesson,
# a link or a saved lab should not have to.
IN_THE_PAGE = ("pyscript", "qlab.page", "qlab.drawing")
OPENING = ("qlab.lab.saving", "qlab.lab.commands.demos", "qlab.course.handins")
WHOLE = (*IN_THE_PAGE, *OPENING, "qlab.lab.lessons")
# asyncio imports these if it finds them, and has no use for them in a browser.
OPTIONAL = {"ssl", "_ssl"}
WRONG = json.dumps("import qlab; qlab.oops")
EVERYDAY = (
    *("/step", "/episode", "/policy", "/undo", "/help", "/oops", "/save", "/share", "/export q"),
    *(f"/apply {WRONG}", "/agent value-iteration", "/step", "/agent q-learning"),
)
# Python looks these up by name. `ast` and `zipfile` need the last two.
CODECS = ("ascii", "latin_1", "utf_8_sig", "unicode_escape", "cp437")


class Imports(NamedTuple):
    """Each is a module or, after `from`, a name that may be one."""

    at_once: set[str]
    ever: set[str]


Graph = dict[str, Imports]  # for each of the lab's modules, and of PyScript's


def imports_in(tree: ast.Module) -> Imports:
    return Imports(_named(tree.body), _named(statements(tree)))


def statements(node: ast.AST) -> Iterator[ast.AST]:
    """At every depth. `ast.walk` also visits each expression, which takes seconds."""
    for block in ("body", "orelse", "finalbody", "handlers", "cases"):
        for child in getattr(node, block, ()):
            yield child
            yield from statements(child)


def dataclass_methods() -> dict[str, CodeType]:
    """The text that `dataclasses` compiles during start-up, with its code."""
    methods: dict[str, CodeType] = {}

    def record(text: str, *scopes: Any) -> None:
        exec(methods.setdefault(text, compile(text, "<string>", "exec")), *scopes)

    vars(dataclasses)["exec"] = record
    for name in ("_colorize", "asyncio.graph"):  # Pyodide has imported these already
        reload(sys.modules[name])
    for name in ("qlab.worker.lab", "qlab.wire.connection", "qlab.drawing.grid.drawing"):
        import_module(name)
    del vars(dataclasses)["exec"]
    return methods


def needing_numpy(lab: Graph) -> set[str]:
    """NumPy comes after the late modules, so these lose nothing by being among them."""
    return {name for name in lab if "numpy" in _reached([name], lab, at_once=True)}


def modules(lab: Graph, numeric: set[str]) -> set[str]:
    """Those of the standard library too. Jobs count, because they start new workers."""
    from qlab.analysis.jobs import MODULES as JOBS

    def within(*packages: str) -> list[str]:
        return [name for name in lab if name.startswith(packages)]

    plain = {name: imports for name, imports in lab.items() if name not in numeric}
    whole = _reached([*within(*WHOLE), *JOBS.values()], plain) - numeric
    workers = _reached(within("qlab.worker"), lab, at_once=True)  # the glue imports these
    in_the_page = _reached(within(*IN_THE_PAGE), lab)
    for name in sorted(in_the_page | {f"encodings.{codec}" for codec in CODECS}):
        if name.partition(".")[0] in {*sys.stdlib_module_names, "pyodide"}:
            with suppress(ModuleNotFoundError):  # it is a name inside a module
                import_module(name)
    _use_the_lab()
    specs = {name: getattr(module, "__spec__", None) for name, module in sys.modules.items()}
    # A frozen module is a part of the interpreter.
    imported = {name for name, spec in specs.items() if spec and spec.has_location}
    return (imported - OPTIONAL) | ((whole | workers | in_the_page) & lab.keys())


def _use_the_lab() -> None:
    from qlab.course.lessons import LESSONS
    from qlab.lab import Lab, perform
    from qlab.lab.views.frames import Framer
    from qlab.text.errors import LibrariesNeeded
    from qlab.worker.base import LateLibraries
    from qlab.world.textbook import TEXTBOOK

    sys.meta_path.append(LateLibraries("markdown_it charset_normalizer"))
    lab = Lab()
    worlds = [f"/world {name}" for name in TEXTBOOK]
    for text in (*EVERYDAY, *worlds, *(f"/lesson {name}" for name in LESSONS)):
        with suppress(LibrariesNeeded):
            list(perform(lab, {"text": text}))
            Framer().changes(lab)


def _reached(roots: list[str], graph: Graph, at_once: bool = False) -> set[str]:
    """With the package of each."""
    found, waiting = set(), set(roots)
    while waiting:
        found.add(name := waiting.pop())
        further = {name.rpartition(".")[0] or name}
        if name in graph:
            further |= graph[name].at_once if at_once else graph[name].ever
        waiting |= further - found
    return found


def _named(nodes: Iterable[ast.AST]) -> set[str]:
    names: set[str] = set()
    for node in nodes:
        if isinstance(node, ast.Import):
            names.update(alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            names.update(f"{node.module}.{alias.name}" for alias in node.names)
    return names
