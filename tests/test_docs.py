"""Runs the Python examples of each page, in order. A comment after a print is what it prints."""

import re

import matplotlib
import pytest
from matplotlib import pyplot

import qlab
from support import ROOT

PAGES = {
    path.name: examples
    for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
    if (examples := re.findall(r"(?ms)^```python\n(.*?)^```", path.read_text(encoding="utf-8")))
}


@pytest.mark.parametrize("page", PAGES)
def test_examples(page, tmp_path, monkeypatch, capsys):
    matplotlib.use("agg")
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for example in PAGES[page]:
        exec(compile(example, page, "exec"), namespace)
        printed = capsys.readouterr().out.splitlines()
        for promised in re.findall(r"(?m)^print\(.*\)  # (.*)$", example):
            assert promised in printed
    pyplot.close("all")
    for cls in namespace.values():
        if isinstance(cls, type) and cls.__module__ == "example":
            if issubclass(cls, qlab.Agent):
                assert qlab.train(cls, "small", episodes=5).values.any()
            elif issubclass(cls, qlab.World):
                assert qlab.solve(cls).q.any()
