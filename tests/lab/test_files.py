import base64
import csv
import io
import json
import zlib

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from qlab.lab.files import csv_file
from qlab.lab.saving.snapshot import VERSION
from support import FIXTURES, STOCK, Session, file

SAVED = (FIXTURES / "lab-format-1.json").read_text(encoding="utf-8")


def changed(**fields):
    return json.dumps(json.loads(SAVED) | fields)


def table_in(data):
    return list(csv.reader(io.StringIO(data.decode("utf-8-sig"))))


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_file_of_each_format_opens_whole_and_goes_on(lab, version):
    assert lab.open("lab.json", (FIXTURES / f"lab-format-{version}.json").read_bytes()).ok
    expected = json.loads((FIXTURES / f"lab-format-{version}.expected.json").read_text())
    status = lab("/episode 5", "/status").data
    assert {key: status[key] for key in expected} == expected
    assert set(lab.state.code) == {"mine"}
    assert (lab.state.course.lesson, lab.state.course.step) == ("week-1", 1)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_link_of_each_format_opens(lab, version):
    status = lab((FIXTURES / f"link-format-{version}.txt").read_text(), "/status").data
    assert (status["settings"]["agent"], status["view"], len(status["lengths"])) == (
        "dyna-q",
        "q",
        12,
    )


@pytest.mark.parametrize(
    ("data", "words"),
    [
        (SAVED[:500], "cut off"),
        ('{"name": "package"}', "not a saved lab"),
        ("[" * 100_000, "damaged"),
        (changed(version=99), "newer release"),
        (changed(view="<b>"), "view"),
        (changed(own={"alpha": 7}), "alpha"),
        (changed(map="S.G"), "damaged"),
        (changed(history=["AAAA"]), "damaged"),
        (changed(record=["/save /etc/passwd"]), "its script"),
        (changed(agent="../../x"), "names"),
        (SAVED.encode("utf-16"), "not UTF-8"),
        (b" " * 40_000_001, "too large"),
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


@given(
    st.sampled_from(list(places(json.loads(SAVED)))[1:]),
    st.sampled_from([None, -1, 10**30, 0.5, "x", "", [], {}, True, ["same", 0]]),
)
def test_whatever_is_damaged_the_file_is_refused_or_works(path, value):
    data = holder = json.loads(SAVED)
    for key in path[:-1]:
        holder = holder[key]
    holder[path[-1]] = value
    lab = Session()
    before, reply = lab.snapshot, lab.open("lab.json", json.dumps(data))
    if reply.ok:
        lab("/episode 2", "/status", "/save", "/lesson")
    else:
        assert "Error" not in reply.text
        assert lab.snapshot == before


def test_opening_can_be_undone_and_keeps_the_visitors_own_agents(lab):
    lab("/new own", "/episode 4")
    before = lab.snapshot
    lab.open("lab.json", SAVED)
    assert set(lab.state.code) == {"mine", "own"}
    lab("/undo")
    assert lab.snapshot == before


def test_without_a_sandbox_code_in_a_file_link_or_script_needs_trust(lab):
    lab.apply(STOCK + "# mine\n")
    terminal = Session(trusts_code=False)
    assert "--trust-code" in terminal.refusal("/open", file=file("a.json", lab.download("/save")))
    assert "--trust-code" in terminal.refusal(lab("/share").data["link"])
    assert "--trust-code" in terminal.refusal(lab.state.record[-1])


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


def test_a_link_shows_what_the_sender_sees_and_draws_afresh(lab):
    lab.apply(STOCK + "# mine\n")
    lab("/lesson wind", "/answer 0.35", "/seed 8", "/episode 40", "/view q")
    link, first, second = lab("/share").data["link"], Session(), Session()
    first(link), second("/episode 3", f"/open <{link[:90]}\n {link[90:]}>.")
    assert first.status == second.status == lab.status
    assert (first.state.course.lesson, first.state.course.step) == ("wind", 1)
    assert first("/episode 9", "/status").data == second("/episode 9", "/status").data
    assert first.status != lab("/episode 9", "/status").data


@pytest.mark.parametrize(
    ("commands", "dropped", "has_table"),
    [
        (["/episode 20000"], "the curve.", True),
        (["/grid random 50", "/step 300000"], "the curve and the table", False),
    ],
)
def test_a_long_link_drops_the_curve_then_the_table(lab, commands, dropped, has_table):
    reply, visitor = lab(*commands, "/share"), Session()
    assert f"leaves out {dropped}" in reply.text
    assert "/save" in reply.text
    assert len(reply.data["link"]) <= 8000
    status = visitor(reply.data["link"], "/status").data
    assert (status["map"], status["lengths"]) == (lab.status["map"], [])
    assert (status["q"] == lab.status["q"]) == has_table


def test_bad_links(lab):
    link = lab("/episode 5", "/share").data["link"]
    bomb = base64.urlsafe_b64encode(zlib.compress(b" " * 5_000_000)).decode()
    for end in (-1, -2, -3, -4, -200):
        assert "cut off" in lab.refusal(link[:end])
    assert "unpacks to over 2 MB" in lab.refusal(f"#lab={bomb}")
    assert "too long" in lab.refusal("#lab=" + "A" * 9000)


def test_a_link_from_a_file_does_not_give_its_path_away():
    reply = Session(address="file:///home/someone/q-learning-lab.html")("/share")
    assert reply.data["link"].startswith("q-learning-lab.html#lab=")
    assert "paste the link" in reply.text
