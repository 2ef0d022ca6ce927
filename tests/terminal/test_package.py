import mimetypes
import os
import re
import subprocess
import sys
from urllib.request import urlopen

import pytest

from qlab.terminal.server import SiteServer
from sitebuild.driver import serving
from support import ROOT


def test_the_wheel_works_in_a_clean_environment_outside_the_checkout(tmp_path):
    clean = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}

    def run(*command, cwd=tmp_path):
        return subprocess.run(
            command, cwd=cwd, env=clean, check=True, stdout=subprocess.PIPE, encoding="utf-8"
        ).stdout

    programs = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "env")
    pip = sys.executable, "-m", "pip", "--python", "env"
    run(*pip, "install", "-q", "--no-compile", *tmp_path.glob("*.whl"))
    assert "0.269616" in run(programs / "qlab", "run", "/solve")
    script = "import qlab; print(qlab.__file__, qlab.solve('taxi'))"  # with neither extra
    printed = run(programs / "python", "-X", "utf8", "-c", script)
    assert str(tmp_path) in printed
    assert "6.32746" in printed

    command = [programs / "qlab", "serve", "--port", "0"]
    with subprocess.Popen(
        command, cwd=tmp_path, env=clean, stdout=subprocess.PIPE, text=True
    ) as server:
        try:
            address = server.stdout.readline().split()[4]
            assert address.startswith("http://127.0.0.1:")
            files = re.findall(r"assets/[\w.-]+", urlopen(address).read().decode())
            assert sum(len(urlopen(address + file).read()) for file in files) > 10**7
        finally:
            server.kill()


def test_types_do_not_depend_on_the_systems_registry(tmp_path, monkeypatch):
    monkeypatch.setitem(mimetypes.types_map, ".js", "text/plain")
    (tmp_path / "a.js").write_text("")
    with serving(tmp_path) as address:
        assert urlopen(f"{address}a.js").headers["Content-Type"] == "text/javascript"


def test_two_servers_cannot_share_a_port(tmp_path):
    with SiteServer(tmp_path, "127.0.0.1", 0) as first, pytest.raises(OSError):
        SiteServer(tmp_path, "127.0.0.1", first.server_port)
