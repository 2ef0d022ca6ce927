import pytest
from hypothesis import given
from hypothesis import strategies as st

from qlab.text.errors import LabError
from qlab.world.grid.builtin import GRIDS, builtin_map
from qlab.world.grid.map import Change, Map, Payout
from qlab.world.grid.reading import read_map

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
    assert read_map(",,\n,S,\n,,\n,,G").rows == ("...", ".S.", "...", "..G")


@pytest.mark.parametrize("delimiter", "\t,;")
def test_empty_rows_above_the_only_written_one_are_floor(delimiter):
    text = (delimiter * 11 + "\r\n") * 3 + delimiter.join("SCCCCCCCCCCG") + "\r\n"
    assert read_map(text).rows == builtin_map("cliff").rows


@pytest.mark.parametrize(
    "text",
    [
        "[['S', ' '], [' ', 'G']]",
        "[['S', ''], ['', 'G']]",
        "['S.' '.G']",
        "['S ', ' G']",
        "['S .', '. G']",
        "[[b'S' b'F']\n [b'F' b'G']]",
        "[['S.'], ['.G']]",
        "Tiny\n[\n'S.',  # the top\n'.G',\n]",
    ],
)
def test_lists_as_python_and_numpy_print_them(text):
    assert read_map(text).rows == ("S.", ".G")


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("#####\n#S  #\n# #G#\n#####", "#####/#S..#/#.#G#/#####"),
        ("Walls\n\n  ##### \n  #S G#\n\n  #####\nstep: -1", "#####/#S.G#/#####"),
        ("#S  G#", "#S..G#"),
        ("S   G\n#   #", "S...G/#...#"),
        ("S #\n   \n# G", "S.#/.../#.G"),
        ("    \nSCCG", "..../SCCG"),
        ("S \n G", "S./.G"),
        ("S\n \nG", "S/G"),
        ("S # X\nX # G", "S#X/X#G"),  # single spaces everywhere separate the cells
        ("  S#  \n  XG\n", "S#/XG"),
    ],
)
def test_spaces_are_floor_in_a_map_that_writes_none(text, rows):
    assert read_map(text).rows == tuple(rows.split("/"))


@pytest.mark.parametrize("rows", ["S.G", "S,,G"])
@pytest.mark.parametrize(
    ("line", "meaning"),
    [
        ("step –1", "step: -1"),
        ("wind,0.2", "slip: 0.2"),
        ("after 50 B1 wall", "after 50: B1 wall"),
        ("after,50,B1,wall", "after 50: B1 wall"),
        ("title,My maze", "title: My maze"),
        ("# step: -1", ""),
    ],
)
def test_a_line_under_the_rows_is_applied(rows, line, meaning):
    assert read_map(f"{rows}\n{line}") == read_map(f"S.G\n{meaning}")


@pytest.mark.parametrize("rows", ["S.G", "S,,G", '["S.G"]'])
@pytest.mark.parametrize(
    "line", ["Step reward,-1", "Discount 0.9", "Max steps,200", "Cost: -1 each"]
)
def test_an_unknown_setting_is_refused_by_its_line_and_is_never_a_title(rows, line):
    for number, text in enumerate([f"{line}\n{rows}", f"{rows}\n{line}"], 1):
        with pytest.raises(LabError, match=f"Line {number}: "):
            read_map(text)


@pytest.mark.parametrize(
    "title",
    ["Maze 2", "Look here", "Title fight", "Week 3: mazes", "Exercise 6.5", "Лабиринт", "迷宫"],
)
def test_only_the_first_line_can_be_a_title(title):
    assert read_map(f"{title}\nS..G") == Map(("S..G",), title=title)
    for text in (f"S..G\n{title}", f"My map\n{title}\nS..G"):
        with pytest.raises(LabError, match="Line 2: "):
            read_map(text)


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
        "S.G\nstep: -,5",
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
        ("S../../..G", "Row 2 has 2 cells, but row 1 has 3. The difference starts at column 3"),
        ("S../.q./..G", r'"q" at row 2, column 2 \(B2\) is not defined'),
        ("qz./S.G", r'"q" at row 1, column 1'),
        ("qzw/S.G", r'"q" at row 1, column 1'),
        ("SQZG", r'"Q" at row 1, column 2'),
        ("S,,note\n,G,", '"note" at row 1, column 3'),
        ("S....\n....G\noooo", '"o" at row 3, column 1'),
        ("OOWO\nS....\n....G", '"O" at row 1, column 1'),
        ("S...\n...G\nTT#", '"T" at row 3, column 1'),
        ("S. .G\n#...#", "row 1, column 3.*write a dot"),
        ("# # # # #\n# S   G #", "could be floor, or only gaps"),
        ("S  #\n #\n   G", "Row 2 has 2 cells"),
        ("S  #\n\n   G", "Row 2 has 0 cells"),
        ("  S  #\n  #  G", r"first column \(A\) is empty"),
        ("S,#,G\n,#,\n,,", r"last row \(3\) is empty.*put a dot.*delete it"),
        ("S;;\n#;#;\n;G;", r"last column \(C\) is empty.*put a dot.*delete it"),
        ("S,.\n,\n.,G", "Row 2 is empty"),
        ("WWWWW\nWS GW\nWWWWW", r'"W" at row 1, column 1.*If W is a wall, write # in its place.$'),
        ("2 3\nS..\n..G", 'Line 1: "2 3" looks like the size'),
        ("2,3\nS,,\n,,G", "Line 1: .* looks like the size"),
        ("Maze\n2x3\nS..\n..G", 'Line 2: "2x3" looks like the size'),
        ("S..\n..F", r"no goal: the F at row 2, column 3 \(C2\) means floor. Write G"),
        ("#S  F#", "no goal: the F at row 1, column 5"),
        ("My map\nS.G\ntitle: Other", "Line 3: .*twice"),
        ("[['S.', '.G']]", "A list must hold"),
        ("['S.', 3]", "A list must hold"),
        ("[\n'S.',\n'.G'\n]\n..", "Line 5: "),
        ("..G", "no start"),
        ("S../..S", r"row 1, column 1 \(A1\) and another at row 2, column 3 \(C2\)"),
        ("S" + "." * 50, "1×51; the limit is 50×50"),
        ("S" + "\n." * 50, "51×1; the limit is 50×50"),
        ("S" * 10**6, "too much text"),
        ("", "no rows"),
        ("S.G\nstpe: 1", "Line 2: .*Did you mean step"),
        ("S.G\nstep: 1\nstep: 2", "Line 3: .*twice"),
        ("S.G\ngamma: 2", "gamma takes a number from 0 to 1"),
        ("S.G\nG: end 3", "cannot be defined"),
        ("S.a\na: ten", "Define a as"),
        ("S.G\nupdraft: 1 1", "one number for each column: 3, not 2"),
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
        title=" ".join(draw(st.text('abS:=/,;#["]. …`-1', max_size=12)).split()),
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
