import sys

import pytest

from qlab.lab.decoding import text_of
from support import FIXTURES, STOCK, Session, file

WIDE = ["utf-16", "utf-16-le", "utf-16-be", "utf-32"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *(
            (text, e)
            for text in ("S.G\n", "S\t\t\n\t#\tG\n", "/γ 0.5\n", "迷宫\nS.G")
            for e in WIDE
        ),
        ("S.G", "utf-16-le"),
        ("Café;;\nS;;\n;#;G\n", "cp1252"),
        ("title: El niño\nS.G", "cp1252"),
        ("title: Labyrinthe à côté, 4×3\nS.G", "cp1252"),
        ("S.G\nstep: –0,5\ncap: 1\u00a0000", "cp1252"),
        ("S..\n…G\n", "cp1252"),
        ("[“SF”, “FG”]", "cp1252"),
        ("title: Лабиринт;;\nS;;G\nstep: –0,5;;\n", "cp1251"),
        ("# проверка\n/episode 5", "cp1251"),
    ],
)
def test_short_files_in_other_encodings_read_exactly(text, encoding):
    assert text_of("a.txt", text.replace("\n", "\r\n").encode(encoding)) == text


def test_utf_8_does_not_need_the_library(monkeypatch):
    monkeypatch.setitem(sys.modules, "charset_normalizer", None)
    assert text_of("a.txt", "\ufeffγ: 1\rS.G".encode()) == "γ: 1\nS.G"


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_every_kind_of_file_opens_from_utf_16(lab, encoding):
    saved = Session()
    saved("/episode 3")
    assert lab.open("lab.json", saved.download("/save").decode().encode(encoding)).ok
    assert lab.status["q"] == saved.status["q"]
    assert lab.open("mine.py", f"{STOCK}# é\n".encode(encoding)).ok
    assert lab.state.source == f"{STOCK}# é\n"
    assert lab.open("m.csv", "S\t\n#\tG".encode(encoding)).data["map"] == ["S.", "#G"]
    lesson = (FIXTURES / "week-1.toml").read_text(encoding="utf-8")
    assert lab.open("week.toml", lesson.encode(encoding)).ok
    assert lab.shelf.files["lesson", "week"].text == lesson


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        *((f"a.{e}", b"PK\x03\x04", "Save it as CSV") for e in ("xlsx", "XLS", "ods")),
        ("a.docx", b"PK\x03\x04", "Save it as plain text"),
        ("a.rtf", b"{\\rtf1 S.G}", "Save it as plain text"),
        ("renamed.txt", b"{\\rtf1 S.G}", "Save it as plain text"),
        ("renamed.csv", b"PK\x03\x04", "Save a spreadsheet as CSV"),
        ("a.ipynb", b'{"cells": []}', "as a .py file"),
        ("a.py", b"import random\0\nimport math\n\n", "not text"),
        ("a.pdf", b"%PDF-1.7", "is a PDF"),
        ("a.png", b"\x89PNG", "is a picture"),
        ("script.txt", "# mine\n/step\n".encode("utf-16"), "qlab run --script"),
    ],
)
def test_another_kind_of_file_says_what_to_do(lab, name, data, words):
    assert words in lab.refusal("/open", file=file(name, data))


@pytest.mark.parametrize("after", ["", "a", "ab", "abc"])
def test_a_quoted_link_opens_from_the_text_of_a_mail(lab, after):
    link = Session()("/map S#/.G", "/share").data["link"]
    lines = [f"> {link[i : i + 70]}" for i in range(0, len(link), 70)]
    assert lab.open("pasted", "\n".join(["Ann wrote:", *lines, ">", f"> Thanks{after}"])).ok
    assert lab.status["map"] == ["S#", ".G"]


def test_an_exported_script_says_how_to_run_it(lab):
    assert lab.download("/export script").startswith(b"# Replay with: qlab run --script script.txt")
