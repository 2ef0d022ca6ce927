import json
import re
import shutil
import subprocess
import sys
import zipfile
from gzip import decompress
from io import BytesIO

import pytest

from sitebuild import bytecode, notices, tools
from sitebuild.tools import DIST, MODULES, ROOT


def names_in(bundle):
    [file] = DIST.glob(f"assets/{bundle}-*")
    return zipfile.ZipFile(BytesIO(decompress(file.read_bytes()))).namelist()


def test_charset_normalizer_adds_nothing_to_start_up():
    assert "charset_normalizer/api.pyc" in names_in("stdlib")
    assert not [name for name in names_in("core") + names_in("app") if "charset_norm" in name]


def test_each_module_is_in_one_bundle_and_the_page_has_all_of_its_own():
    early, late = set(names_in("core") + names_in("app")), set(names_in("stdlib"))
    assert not [name for name in early & late if not name.endswith(".py")]
    standard = zipfile.ZipFile(MODULES / "pyodide/python_stdlib.zip").namelist()
    left_out = [name for name in standard if name.endswith(".py") and f"{name}c" not in early | late]  # fmt: skip
    assert {re.split(r"[/.]", name)[0] for name in left_out} == bytecode.NEED_SOCKETS
    assert not [name for name in late if name.startswith(("qlab/page/", "qlab/drawing/"))]
    assert {"encodings/cp1252.pyc", "qlab/lab/marking/marker.pyc"} <= late
    assert {"encodings/utf_8.pyc", "qlab/course/cases/observing.pyc"} <= early


def test_start_up_stays_small():
    """The interpreter, the scripts, the page and the fonts add 4 MB to these."""
    assert sum(f.stat().st_size for name in ("core", "app") for f in DIST.glob(f"assets/{name}-*")) < 1.8e6  # fmt: skip
    assert (DIST / "q-learning-lab.html").stat().st_size < 18e6


def test_every_notice_has_its_text():
    text = (DIST / "licences.txt").read_text(encoding="utf-8")
    _, *parts = re.split(r"(?m)^(\S+)(?:, inside Pyodide| \d+\.\d.*)\n=+\n", text)
    wanted = (
        "Python Zstandard Expat libmpdec libffi HACL* musl Emscripten charset_normalizer codedent"
    )
    assert set(wanted.split()) <= set(parts[::2])
    assert min(map(len, parts[1::2])) > 500


def test_a_package_with_no_licence_text_stops_the_build(tmp_path):
    about = {"name": "bare", "version": "1.0", "license": "MIT", "author": "A stranger"}
    (tmp_path / "package.json").write_text(json.dumps(about))
    with pytest.raises(SystemExit, match="No licence text was found for bare"):
        notices.gather([tmp_path], [])


def test_a_patch_that_matches_nothing_stops_the_build(tmp_path):
    shutil.copytree(ROOT / "static", tmp_path / "static")
    shutil.copytree(MODULES, tmp_path / "node_modules", ignore=shutil.ignore_patterns("*.wasm", "*.map", "*esbuild"))  # fmt: skip
    changed = tmp_path / "node_modules/uplot/dist/uPlot.esm.js"
    changed.write_bytes(changed.read_bytes().replace(b"nav.language", b"nav.locale"))
    command = ["node", ROOT / "py/sitebuild/bundle.mjs", "out"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode
    assert "These patches matched nothing: uPlot" in done.stderr


def test_an_environment_without_pip_is_no_obstacle(tmp_path, monkeypatch, capfd):
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", tmp_path], check=True)
    monkeypatch.setattr(tools, "PYTHON", tmp_path / tools.PYTHON.relative_to(tools.VENV))
    tools.pip("--version")
    assert capfd.readouterr().out.startswith("pip ")


@pytest.mark.parametrize("file", ["pyodide.mjs", "pyodide.asm.mjs"])
def test_pyodide_has_its_guard_against_a_crash_on_ios(file):
    """WebKit bug 293113. Pyodide 314.0.8 does not have the guard."""
    source = (MODULES / "pyodide" / file).read_text(encoding="utf-8")
    assert re.search(r"iPad\|iPhone.{0,200}navigator\.maxTouchPoints>1", source)


def test_the_lock_file_names_no_registry():
    assert '"resolved"' not in (ROOT / "package-lock.json").read_text(encoding="utf-8")


def test_the_markdown_parser_adds_nothing_to_start_up():
    assert "markdown_it/main.pyc" in names_in("stdlib")
    assert "qlab/course/parsed.json" in names_in("app")
    assert not [name for name in names_in("core") + names_in("app") if "markdown_it" in name]
