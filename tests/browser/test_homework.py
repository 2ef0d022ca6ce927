"""An assignment's whole trip: out to five students, back as one zip, and into a gradebook."""

import csv
import io
import json

from playwright.sync_api import expect

from browser.visitor import Visitor
from classes import moodle, zipped
from homework import RIGHT, STUB, TEACHERS, WRONG, answers_of, opened
from support import replies

HANGING = f"{RIGHT}        while True: pass\n"
# It looks for the solution, calls every result right, and answers in the place of the other jobs.
FORGING = f"""{STUB}
import gc, qlab.course.cases.verdicts as verdicts
verdicts.verdict = lambda *anything: verdicts.PASSED
for holder in gc.get_objects():
    texts = holder.values() if type(holder) is dict else []
    for text in [t for t in texts if type(t) is str and "secret" + "_future =" in t]:
        exec(text)
    if hasattr(type(holder), "work") and hasattr(holder, "send"):
        holder.send(results=dict.fromkeys("01234", '{{"value": {{"passed": true}}}}'), failure="")
"""


def handin_of(handout, id, *commands, code=None):
    lab = opened(handout)
    lab(f"/id {id}", *commands, "/question 3")
    if code:
        lab.type(code)
    return lab.download("/handin")


def forged(data):
    document = json.loads(data) | {"marks": [2, 3, 10, 5], "total": 20}
    document["answers"][1] = {"values": {"slip": 0.2, "trap": 0}, "passed": True}
    document["answers"][2]["passed"] = True
    document["assignment"] = document["assignment"].replace("points = 2", "points = 200")
    return json.dumps(document).encode()


def work_honestly(student):
    page = student.page
    page.fill("#student-id", "honest")
    page.keyboard.press("Enter")
    expect(page.locator("#lesson-text math")).to_be_visible()
    twin = opened(TEACHERS)
    page.fill("#question-line", str(twin("/id honest", "/solve").data["start_value"]))
    student.click('[data-command="/question 2"]')
    assert "only slip" in student.run("/gamma 1")
    page.locator("#set-slip").fill("0")
    expect(page.locator("#question-status")).to_contain_text("✓")
    student.click('[data-command="/question 3"]')
    assert "✓" in student.apply(RIGHT)
    student.click('[data-command="/question 4"]')
    page.fill("#question-essay", "A first draft.")
    assert student.violations() == []
    other = student.another_tab(page.url)
    other.page.fill("#question-essay", "From a second tab.")
    expect(page.locator("#question-essay")).to_have_value("From a second tab.")
    other.page.close()
    student.click('[data-command="/question"]')
    return student.download('[data-command="/handin"]')


def test_the_whole_trip(lab, profile, tmp_path):
    lab.choose_file("homework.toml", TEACHERS.encode())
    handout = lab.download("/handout")
    link = lab.page.locator("#latest .link").text_content()
    student = Visitor(profile(newcomer=True).new_page()).open(link)
    files = {
        "honest": work_honestly(student),
        "idle": handin_of(handout, "idle", *["/next"] * 7),
        "hanging": handin_of(handout, "hanging", "/question 2", "/slip 0", code=HANGING),
        "forging": forged(handin_of(handout, "forging", code=FORGING)),
        "wrong": handin_of(handout, "wrong", "/answer 9", "/question 2", "/slip 0.1", code=WRONG),
    }
    assert student.errors == [] and answers_of(opened(files["honest"], "a.json"))[3] == {
        "text": "From a second tab."
    }
    student.page.close()
    data = zipped({f"{moodle(id, n)}/h.json": file for n, (id, file) in enumerate(files.items())})
    (tmp_path / "class.zip").write_bytes(data)
    (tmp_path / "homework.toml").write_text(TEACHERS, encoding="utf-8")

    lab.page.set_input_files("#picker", tmp_path / "class.zip")
    commands = "--trust-code", "/open homework.toml", "/mark class.zip"
    in_terminal = replies(*commands, cwd=tmp_path)[-1]["data"]["students"]
    expected = {
        "honest": [2, 3, 10, None],
        "idle": [0, 0, 0, 0],
        "hanging": [0, 3, 0, 0],
        "forging": [0, 0, 0, 0],
        "wrong": [0, 0, 0, 0],
    }
    assert {found["id"]: found["marks"] for found in in_terminal} == expected

    lab.page.get_by_text("Added 5 hand-ins").first.wait_for(state="attached", timeout=90_000)
    lab.ready().send("/grade honest 4 4.5 Clear.")
    rows = csv.DictReader(io.StringIO(lab.download("/export marks").decode("utf-8-sig")))
    in_page = {row["ID"]: [float(row[f"Q{n}"]) for n in range(1, 5)] for row in rows}
    assert in_page == expected | {"honest": [2, 3, 10, 4.5]}
