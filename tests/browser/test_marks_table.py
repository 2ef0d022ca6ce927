"""The table of a class's marks, and marking by keyboard."""

import csv
import io

from playwright.sync_api import expect

from browser.viewport import LAPTOP, PHONE, out_of_sight, resize
from classes import handin

TEACHER = """
title = "Homework 1"

[[step]]
text = "What is 1 + 1?"
answer = "2"
points = 2

[[step]]
text = "Why?"
essay = true
points = 5
"""
MARKUP = "<img src=x onerror=alert(1)>"
DROP = """(files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  document.body.dispatchEvent(new DragEvent("drop", { bubbles: true, cancelable: true, dataTransfer }));
}"""
# All in one task, so the lab cannot answer between two keys.
TYPE_AHEAD = """(marks) => marks.forEach((mark) => {
  document.execCommand("insertText", false, mark);
  document.activeElement.dispatchEvent(new KeyboardEvent("keydown", { key: "Enter", bubbles: true }));
})"""


def hand_ins():
    """Twelve students, of whom the last three are wrong, and a damaged file."""
    for n in range(1, 13):
        essay = f"{MARKUP}{'x' * 15_000}" if n == 2 else f"Essay {n}"
        data = handin(f"s{n}", 2 if n < 10 else 3, teacher=TEACHER).decode()
        yield f"{n}.json", data.replace("{}", f'{{"text": "{essay}"}}')
    yield "broken.json", data[:80]


def test_a_teacher_marks_a_class_by_keyboard(lab):
    page, keys, files = lab.page, lab.page.keyboard, list(hand_ins())
    resize(page, LAPTOP)
    page.evaluate(DROP, files)
    expect(page.locator("#latest")).to_contain_text("first open the teacher's copy")
    lab.choose_file("homework.toml", TEACHER.encode())
    with lab.replying():
        page.evaluate(DROP, files)
    expect(page.locator("#marks-count")).to_have_text("12 students · 12 of 24 answers marked")
    expect(page.locator("#marks-unmarked li")).to_contain_text("broken.json The hand-in is damaged")
    page.click("#marks-mistakes button")
    expect(page.locator("#marks-table tbody tr:visible th")).to_have_text(["s10", "s11", "s12"])
    keys.press("1")
    page.click("#marks-all")  # leaving the field saves the mark

    for key in ("Home", "ArrowRight", "Enter", "4", "Tab"):
        keys.press(key)
    keys.type('Say "why".\n')
    expect(page.locator("#marks-place")).to_have_text("2 of 12")
    expect(page.locator("#marks-given")).to_contain_text(MARKUP)
    page.evaluate(TYPE_AHEAD, ["9", "3"])  # the 3 was meant for the next student
    expect(page.locator("#marks-error")).to_contain_text("from 0 to 5")
    expect(page.locator("#marks-who")).to_have_text("s2")
    assert lab.violations() == []
    for size in (PHONE, LAPTOP):
        resize(page, size)
        assert out_of_sight(page, "#marks-form input", "#marks-close", "#command") == []

    keys.press("ArrowDown")
    page.evaluate(TYPE_AHEAD, ["3", "2,5", "0", "1", "5", "4", "3", "2"])
    keys.type("1")
    assert lab.ready().page.locator("#log .reply").count() == 3, "the marks keep to one reply"
    lab.reload()
    expect(page.locator("#marks-mark")).to_have_value("1")
    expect(page.locator("#marks-unsaved")).to_contain_text("s2, question 2")
    page.evaluate(TYPE_AHEAD, ["1", "2"])
    keys.press("ControlOrMeta+a")
    page.evaluate(TYPE_AHEAD, ["5", "0"])  # there is no essay left for the 0
    expect(page.locator("#marks-count")).to_contain_text("24 of 24")

    rows = list(csv.DictReader(io.StringIO(lab.download("#marks-csv").decode("utf-8-sig"))))[:12]
    assert " ".join(row["Q2"] for row in rows) == "4 5 3 2.5 0 1 5 4 3 2 1 2"
    assert " ".join(row["Q1"] for row in rows[8:]) == "2 1 0 0"
    assert 'Say "why".' in rows[0]["feedback"]
    assert lab.download("#marks-gradescope").startswith(b"PK")
    lab.run("/lesson tour")
    expect(page.locator("#grid")).to_be_visible()
    expect(page.locator("#show-marks")).to_be_hidden()
