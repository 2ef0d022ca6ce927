import csv
import io
import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qlab.lab.files import csv_file
from qlab.lab.saving.snapshot import VERSION
from qlab.lab.views.frames import Framer
from support import FIXTURES, STOCK, Session, file

SAVED = (FIXTURES / "lab-format-1.json").read_text(encoding="utf-8")


LATEST = (FIXTURES / f"lab-format-{VERSION}.json").read_text(encoding="utf-8")


def changed(**fields):
    return json.dumps(json.loads(SAVED) | fields)


def table_in(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (SAVED[:500], "incomplete"),
        ('{"name": "package"}', "not a saved lab"),
        ("[" * 100_000, "damaged"),
        (changed(version=99), "newer release"),
        (changed(view="<b>"), "view"),
        (changed(own={"alpha": 7}), "alpha"),
        (changed(map="S.G"), "damaged"),
        (changed(history=["AAAA"]), "damaged"),
        (changed(record=["/save /etc/passwd"]), "Its script"),
        (changed(agent="../../x"), "names"),
        (bytes(99), "not text"),
        (b" " * 60_000_001, "too large"),
    ],
    ids=range(12),
)
def test_a_bad_file_gets_a_clear_error_and_changes_nothing(lab, data, words):
    lab("/episode 3")
    assert words in lab.refusal("/open", file=file("lab.json", data))


def places(value, path=()):
    yield path
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(min(len(value), 4)):
            yield from places(value[key], (*path, key))


@pytest.mark.parametrize("text", [SAVED, LATEST], ids=["format 1", "latest"])
@given(draws=st.data())
def test_whatever_is_damaged_the_file_is_refused_or_works(text, draws):
    data = holder = json.loads(text)
    path = draws.draw(st.sampled_from(list(places(data))[1:]))
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = draws.draw(
        st.sampled_from([None, -1, 10**30, 0.5, "x", "", [], {}, True, ["same", 0]])
    )
    lab = Session()
    before, reply = lab.everything, lab.open("lab.json", json.dumps(data))
    if reply.ok:
        lab("/episode 2", "/status", "/save", "/lesson", "/work")
        Framer().changes(lab.reload().lab)
        reply = lab.attempt("/export compare")
    else:
        assert lab.everything == before
    assert "Error" not in reply.text


def test_opening_can_be_undone_and_keeps_the_visitors_own_agents(lab):
    lab("/new own", "/episode 4")
    before = lab.snapshot
    lab.open("lab.json", SAVED)
    lab("/undo")
    assert lab.shelf.names("agent") == ["own", "mine"]
    assert lab.snapshot == before


def test_without_a_sandbox_code_in_a_file_link_or_script_needs_trust(lab):
    lab.apply(STOCK + "# mine\n")
    terminal = Session(trusts_code=False)
    assert "--trust-code" in terminal.refusal("/open", file=file("a.json", lab.download("/save")))
    assert "--trust-code" in terminal.refusal(lab("/share").data["link"])
    assert "--trust-code" in terminal.refusal(lab.state.record[0])


def test_without_a_sandbox_a_draft_that_came_in_a_file_does_not_run(lab):
    lab.type(STOCK + "# a draft\n")
    terminal = Session(trusts_code=False)
    assert terminal.open("a.json", lab.download("/save")).ok
    assert "--trust-code" in terminal.refusal("/apply")


def test_exports_hold_the_labs_numbers(lab):
    status = lab("/map S.#/..G", "/episode 9", "/status").data
    assert table_in(lab.download("/export q"))[3] == ["A2", "3", *map(repr, status["q"][1][0])]
    assert np.load(io.BytesIO(lab.download("/export npy")))[1, 0].tolist() == status["q"][1][0]
    episodes = table_in(lab.download("/export episodes"))[1:]
    assert [(int(row[1]), float(row[2])) for row in episodes] == list(
        zip(status["lengths"], status["returns"], strict=True)
    )
    assert lab.download("/export map") == b"S.#\n..G\n"


@pytest.mark.parametrize(
    ("typed", "name"),
    [
        ("q csv", "q-table.csv"),
        ("q npy", "q-table.npy"),
        ("q a.npy", "a.npy"),
        ("map a.py", "a.py.txt"),
    ],
)
def test_an_exports_name_fits_its_kind(lab, typed, name):
    assert lab(f"/export {typed}").effects[0]["name"] == name


def test_text_stays_text_in_a_spreadsheet():
    assert table_in(csv_file([["=1+1", "@x", "-y", -1.5, "a,b"]])) == [
        ["'=1+1", "'@x", "'-y", "-1.5", "a,b"]
    ]


def test_the_script_replays_to_the_same_lab(lab):
    lab.open("my map.txt", "title: a/b\nS.a\n..G\na: end 2 sd 1\nafter 3: B1 wall\nslip: 1/3")
    lab.open("Tweak.py", STOCK.replace("r + gamma", "2 * r + gamma"))
    lab(
        "/step 9",
        "/move up",
        "/gamma 0.1",
        "/undo",
        "/explore 20",
        "/cell A2 trap",
        "/episode 8",
        "/policy",
    )
    script = lab.download("/export script").decode().splitlines()[1:]
    assert Session()(*script, "/status").data == lab.status
