"""A seed gives the numbers that it has always given, for every agent on every map."""

import json
import math
from zlib import crc32

import pytest

from support import FIXTURES, Session

RECORDED = json.loads((FIXTURES / "seeded.json").read_text())


def numbers(agent, grid):
    lab = Session()
    lab(f"/agent {agent}", f"/grid {grid}", "/seed 3", "/set cap 40")
    found = []
    for settings in ([], ["/slip 0.3", "/set q0 0.5", "/epsilon 0.3"]):
        lab(*settings, "/step 250")
        lab.attempt("/explore 30")  # some agents decline these two
        lab.attempt("/move left")
        lab("/episode 55" if grid == "shortcut" else "/episode 2")
        status = lab.status
        q = [value for row in status["q"] for cell in row for value in cell or ()]
        found += [crc32(repr([status["tries"], status["lengths"]]).encode()), math.fsum(q)]
        # A network's arithmetic, and a Gaussian reward, can differ in the last digit by platform.
        if agent != "dqn" and grid not in ("bandit", "casino"):
            found.append(crc32(repr([q, status["returns"]]).encode()))
    return found


@pytest.mark.parametrize("agent", RECORDED)
def test_the_numbers_have_not_changed(agent):
    for grid, recorded in RECORDED[agent].items():
        assert numbers(agent, grid) == pytest.approx(recorded, rel=1e-11), grid
