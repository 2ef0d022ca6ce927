"""The licence notices of everything that the site bundles, read from the packages themselves."""

import json
import sys
import sysconfig
import zipfile
from pathlib import Path

from sitebuild.tools import MODULES

INTRODUCTION = """\
Q-Learning Lab bundles the following software and fonts, each under its own licence.

Pyodide is under the Mozilla Public License 2.0 (https://mozilla.org/MPL/2.0/). Its source is at
https://github.com/pyodide/pyodide. It holds CPython, Copyright (c) 2001 Python Software Foundation,
all rights reserved, under the PSF License (https://docs.python.org/3/license.html), here compiled
to bytecode and otherwise unchanged, and Emscripten's runtime, under the MIT licence
(https://github.com/emscripten-core/emscripten/blob/main/LICENSE).
"""


def gather(packages: list[Path], numpy_wheel: Path) -> str:
    sections = [INTRODUCTION]
    homes = (Path(sysconfig.get_path("stdlib")), Path(sys.base_prefix))
    python = [path for home in homes for path in home.glob("LICENSE.txt")][:1]
    sections.append(_section("Python", [path.read_text(encoding="utf-8") for path in python]))
    for folder in packages:
        about = json.loads((folder / "package.json").read_text(encoding="utf-8"))
        files = sorted(path for path in folder.iterdir() if path.name.lower().startswith("licen"))
        texts = [path.read_text(encoding="utf-8") for path in files]
        if about["license"] == "MPL-2.0" and not texts:  # the same words come with axe-core
            texts = [(MODULES / "axe-core/LICENSE").read_text(encoding="utf-8")]
        sections.append(_section(f"{about['name']} {about['version']} ({about['license']})", texts))
    with zipfile.ZipFile(numpy_wheel) as wheel:
        names = [name for name in wheel.namelist() if "/licenses/" in name and name[-1] != "/"]
        title = " ".join(numpy_wheel.name.split("-")[:2])
        sections.append(_section(title, [wheel.read(name).decode() for name in names]))
    return "\n\n".join(sections)


def _section(title: str, texts: list[str]) -> str:
    return "\n\n".join([f"{title}\n{'=' * len(title)}", *(text.strip() for text in texts)])
