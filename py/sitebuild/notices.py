"""The licence notices of everything that the site bundles.

Most are read from the packages. Pyodide's package has none for the libraries that are compiled into
it, so `licences/` holds a copy of each library's own notice.
"""

import json
import re
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

from sitebuild.tools import MODULES

INTRODUCTION = """\
Q-Learning Lab bundles the following software and fonts, each under its own licence.

Pyodide is under the Mozilla Public License 2.0 (https://mozilla.org/MPL/2.0/). Its source is at
https://github.com/pyodide/pyodide. It holds CPython, Copyright (c) 2001 Python Software Foundation,
all rights reserved. Here its standard library is compiled to bytecode, and the modules that need a
network are left out. The entries marked "inside Pyodide" are its other parts.
"""
INSIDE_PYODIDE = (
    "Python", "Emscripten", "musl", "bzip2", "Expat", "HACL*", "libffi", "libmpdec", "zlib",
    "Zstandard",
)  # fmt: skip
IN_A_WHEEL = re.compile(r"\.dist-info/(licenses/|LICEN).*[^/]$")
BORROWED = """\
This package names its licence, but has no licence file.{author}
The text of the same licence follows, as it comes with {lender}."""


@dataclass(frozen=True)
class Package:
    name: str
    version: str
    licence: str
    author: str
    texts: list[str]


def gather(folders: list[Path], wheels: list[Path]) -> str:
    entries = {f"{name}, inside Pyodide": [_copy_of(name)] for name in INSIDE_PYODIDE}
    for package in map(_read_package, folders):
        title = f"{package.name} {package.version} ({package.licence})"
        entries[title] = package.texts or _borrowed(package)
    entries |= {" ".join(wheel.name.split("-")[:2]): _wheel_texts(wheel) for wheel in wheels}
    return "\n\n".join([INTRODUCTION, *(_section(*entry) for entry in entries.items())])


def _copy_of(name: str) -> str:
    file = Path(__file__).parent / "licences" / f"{name.lower().rstrip('*')}.txt"
    return file.read_text(encoding="utf-8")


def _read_package(folder: Path) -> Package:
    about = json.loads((folder / "package.json").read_text(encoding="utf-8"))
    files = sorted(path for path in folder.iterdir() if path.name.lower().startswith("licen"))
    author = about.get("author", "")
    return Package(
        name=about["name"],
        version=about["version"],
        licence=about.get("license", ""),
        author=author["name"] if isinstance(author, dict) else author,
        texts=[path.read_text(encoding="utf-8") for path in files],
    )


def _borrowed(package: Package) -> list[str]:
    """The same licence from another package, which must be by the same author if one is named."""
    files = sorted([*MODULES.glob("*/package.json"), *MODULES.glob("@*/*/package.json")])
    lenders = [
        other
        for other in (_read_package(file.parent) for file in files)
        if other.texts and other.licence == package.licence and package.author in ("", other.author)
    ]
    if not lenders:
        return []
    lender = min(lenders, key=lambda other: other.name != package.name)
    author = f" Its author is {package.author}." if package.author else ""
    return [BORROWED.format(author=author, lender=f"{lender.name} {lender.version}"), *lender.texts]


def _wheel_texts(path: Path) -> list[str]:
    with zipfile.ZipFile(path) as wheel:
        names = [name for name in wheel.namelist() if IN_A_WHEEL.search(name)]
        return [wheel.read(name).decode() for name in names]


def _section(title: str, texts: list[str]) -> str:
    if not "".join(texts).strip():
        sys.exit(f"No licence text was found for {title}.")
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *(text.strip() for text in texts)])
