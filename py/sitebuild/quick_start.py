"""The page's `sitecustomize`: each of its Pythons runs this first, to make imports cheaper."""

from __future__ import annotations

import gc
import marshal
import os
import sys
from importlib.machinery import ModuleSpec
from zipimport import zipimporter

TYPE_CHECKING = False  # whatever is imported here goes through the slower importer
if TYPE_CHECKING:
    from types import CodeType, ModuleType
    from typing import Any

ARCHIVES = tuple(path for path in sys.path if path.endswith(".zip"))
METHODS = "dataclass-methods"
ZIP_HEADER, BYTECODE_HEADER = 30, 16  # bytes. The file's name comes between the two.


class BytecodeImporter(zipimporter):
    """For the zips of bytecode.py. zipimporter itself reads and unmarshals each module twice."""

    def __init__(self, path: str) -> None:
        if not path.startswith(ARCHIVES):
            raise ImportError(path)
        super().__init__(path)

    def find_spec(self, fullname: str, target: ModuleType | None = None) -> ModuleSpec | None:
        if not (file := self._file_of(fullname)):
            return None
        spec = ModuleSpec(fullname, self, origin=f"{self.archive}/{file}")  # type: ignore[arg-type]
        spec.has_location = True
        if file.endswith("/__init__.pyc"):
            spec.submodule_search_locations = [f"{self.archive}/{file.rpartition('/')[0]}"]
        return spec

    def get_code(self, fullname: str) -> CodeType:
        file = self._file_of(fullname)
        size, offset = self._directory()[file][3:5]
        archive = os.open(self.archive, os.O_RDONLY)
        try:
            data = os.pread(archive, size, offset + ZIP_HEADER + len(file))
        finally:
            os.close(archive)
        code: CodeType = marshal.loads(memoryview(data)[BYTECODE_HEADER:])
        return code

    def _file_of(self, fullname: str) -> str:
        stem, directory = self.prefix + fullname.rpartition(".")[2], self._directory()
        return next((f for f in (f"{stem}/__init__.pyc", f"{stem}.pyc") if f in directory), "")

    def _directory(self) -> Any:
        return self._get_files()  # type: ignore[attr-defined]


def use_compiled_methods() -> None:
    """A dataclass writes its methods as text and compiles them. The build has done that already."""
    import dataclasses

    compiled = marshal.loads(sys.modules[__name__].__loader__.get_data(METHODS))  # type: ignore[union-attr]
    vars(dataclasses)["exec"] = lambda text, *scopes: exec(compiled.get(text, text), *scopes)


if __name__ == "sitecustomize":
    gc.disable()  # until start-up is over
    sys.path_hooks.insert(0, BytecodeImporter)
    sys.path_importer_cache.clear()
    use_compiled_methods()
