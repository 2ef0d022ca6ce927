import pytest
from hypothesis import given
from hypothesis import strategies as st

from qlab.errors import LabError
from qlab.world.builtin import GRIDS, builtin_map
from qlab.world.map import Change, Map, Payout
from qlab.world.reading import read_map

ROWS = ("S..#", ".X..", "...G")


@pytest.mark.parametrize(
    "text",
    [
        "S..#/.X../...G",
        "\ufeff\r\nS..#\r\n\r\n.X..  \r\n...G\r\n\r\n",
        "S..#\r.X..\r...G",
        "s . . #\n. x . .\n. . . g",
        "SFF#\nFHFF\nFFFG",
        '["SFF#", "FHFF", "FFFG"]',
        "desc = [\n    'SFF#',\n    'FHFF',\n    'FFFG',\n]\n",
        "[“SFF#”, “FHFF”, “FFFG”]",
        '"SFF#",\n"FHFF",\n"FFFG"',
        "S\t\t\t#\n\tX\t\t\n\t\t\tG\n",
        "S,,,#\n,X,,\n,,,G",
        'sep=;\n"S";"";"";"#"\n;X;;\n;;;G',
        ",,,,,\n,S,.,.,#,\n,.,X,.,.,\n,.,.,.,G,\n,,,,,",
        "My first maze\n\nS..#\n.X..\n...G",
        "# Maze 2: the return\nS..#\n.X..\n...G",
        "# exported: 2026-01-05\n# rows: 3\nS..#\n.X..\n...G",
        "Week 3, maze B\nS..#\n.X..\n...G",
        "Maze,,,\nS,,,#\n,X,,\n,,,G",
        "S..#\n.X..\n…G",
        "```\nS..#\n.X..\n...G\n```",
    ],
)
def test_maps_as_people_have_them(text):
    assert read_map(text).rows == ROWS


def test_an_empty_spreadsheet_row_is_floor():
    assert read_map(",,\nS,,\n,,\n,,G\n,,").rows == ("...", "S..", "...", "..G", "...")


@pytest.mark.parametrize(
    "text",
    [
        "Step : −0,5\nS.G",
        "S;;G\nstep: -0,5;;",
        'S,,G\n"step: -0,5",,',
        "S,,G\nstep:,-0.5,",
        "S\t\tG\nstep:\t-0,5\t",
        "S.G / step: -1/2",
        "S.G\nstep = -0.5",
        "S.G\nstep -0.5",
        "S,,G\nstep,-0.5,",
        "Step;-0,5;\nS;;G",
    ],
)
def test_numbers_as_people_have_them(text):
    assert read_map(text) == Map(("S.G",), step=-0.5)


def test_every_kind_of_line():
    found = read_map(
        "after 50: c1 M\ntitle: A <b>map</b>: one\nS.a\nm.B\ncap: 1,000\nupdraft: 0, 1, 2\nγ: 1\n"
        "a: end 10\nm: pay -0.5\nB: end 0.5 sd 1"
    )
    assert found == Map(
        ("S.a", "m.b"),
        title="A <b>map</b>: one",
        cap=1000,
        updraft=(0, 1, 2),
        letters={"a": Payout(10, True), "m": Payout(-0.5), "b": Payout(0.5, True, 1)},
        changes=(Change(50, 2, "m"),),
        settings={"gamma": 1},
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("S../../..G", "Row 2 has 2 cells where row 1 has 3: they part at column 3"),
        ("S../.q./..G", r'"q" at row 2, column 2 \(B2\) is not defined'),
        ("qz./S.G", r'"q" at row 1, column 1'),
        ("qzw/S.G", r'"q" at row 1, column 1'),
        ("SQZG", r'"Q" at row 1, column 2'),
        ("S,,note\n,G,", '"note" at row 1, column 3'),
        ("S....\n....G\noooo", '"o" at row 3, column 1'),
        ("OOWO\nS....\n....G", '"O" at row 1, column 1'),
        ("S...\n...G\nTT#", '"T" at row 3, column 1'),
        ("S   G\n#   #", "row 1, column 2"),
        ("..G", "no start"),
        ("S../..S", r"row 1, column 1 \(A1\) and another at row 2, column 3 \(C2\)"),
        ("#S  G#", "row 1, column 3"),
        ("S" + "." * 50, "1×51; the limit is 50×50"),
        ("S" + "\n." * 50, "51×1; the limit is 50×50"),
        ("S" * 10**6, "too much text"),
        ("", "no rows"),
        ("S.G\nstpe: 1", "Line 2: .*Did you mean step"),
        ("S.G\nstep: 1\nstep: 2", "Line 3: .*twice"),
        ("S.G\ngamma: 2", "gamma takes a number from 0 to 1"),
        ("S.G\nG: end 3", "cannot be defined"),
        ("S.a\na: ten", "Define a as"),
        ("S.G\nupdraft: 1 1", "one number a column: 3, not 2"),
        ("S.G\nafter 5: D1 wall", "no cell"),
        ("S.G\nafter 5: A1 wall", "cover the start"),
        ("Maze,,\n,,\nS,,\n,,G", "could be floor"),
        ("S,,G\n,,\nstep: -1,,", "could be floor"),
    ],
)
def test_a_mistake_is_named_with_its_place(text, message):
    with pytest.raises(LabError, match=message):
        read_map(text)


@st.composite
def maps(draw):
    reward = st.floats(-1e6, 1e6)
    payout = st.builds(Payout, reward, st.booleans(), st.floats(0, 9))
    letters = draw(st.dictionaries(st.sampled_from("abmz"), payout))
    height, width = draw(st.integers(1, 6)), draw(st.integers(1, 6))
    alphabet, size = st.sampled_from([*".#GXC", *letters]), height * width
    cells = draw(st.lists(alphabet, min_size=size, max_size=size))
    start = draw(st.integers(0, size - 1))
    cells[start] = "S"
    changes = draw(
        st.lists(st.builds(Change, st.integers(1, 99), st.integers(0, size - 1), alphabet))
    )
    return Map(
        rows=tuple("".join(cells[i : i + width]) for i in range(0, size, width)),
        title=" ".join(draw(st.text('ab:/,;#["]. ', max_size=12)).split()),
        step=draw(reward),
        goal=draw(reward),
        cap=draw(st.integers(1, 100_000)),
        updraft=draw(st.just(()) | st.tuples(*[st.integers(-2, 2)] * width)),
        letters=letters,
        changes=tuple(sorted((c for c in changes if c.s != start), key=lambda c: c.after)),
        settings=draw(st.dictionaries(st.sampled_from(["gamma", "slip"]), st.floats(0, 1))),
    )


@given(maps())
def test_maps_survive_being_written_and_read(made):
    assert read_map(made.text) == made


@given(st.text("SG.#xa:,;\t\n \"'[]/1-=", max_size=30))
def test_any_text_gives_a_sound_map_or_a_clear_error(text):
    try:
        found = read_map(text)
    except LabError:
        return
    assert found.cells.count("S") == 1
    assert len(set(map(len, found.rows))) == 1


@pytest.mark.parametrize("name", GRIDS)
def test_built_in_maps_have_titles_and_survive_too(name):
    assert builtin_map(name).title
    assert read_map(builtin_map(name).text) == builtin_map(name)
