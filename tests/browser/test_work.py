"""The shelf, through the page."""

import json

import pytest
from playwright.sync_api import expect

from browser.visitor import Visitor
from support import FIXTURES, STOCK, Session, agent_source, edit

STORE = """async (stored) => {
  const done = (request, event) => new Promise((resolve) => request.addEventListener(event, resolve));
  const opening = indexedDB.open("qlab:/course/lab/", 1);
  opening.onupgradeneeded = () => Object.keys(stored).forEach((name) => opening.result.createObjectStore(name));
  await done(opening, "success");
  const transaction = opening.result.transaction(Object.keys(stored), "readwrite");
  for (const [name, rows] of Object.entries(stored)) rows.forEach(([key, value]) => transaction.objectStore(name).put(value, key));
  await done(transaction, "complete");
}"""


def press(lab, name):
    lab.page.get_by_role("button", name=name, exact=True).click()
    return lab.ready()


@pytest.mark.shared
def test_undo_and_redo_by_button_and_by_key_keep_the_text_across_a_reload(lab):
    lab.run("/episode 4")
    lab.apply(edit("mine"))
    lab.click("#undo")
    assert (lab.reload().code, lab.status["edited"], lab.status["episodes"]) == (
        edit("mine"),
        False,
        4,
    )
    lab.click("#redo")
    assert lab.status["edited"]
    lab.page.focus("#grid")
    twin = Session()
    twin("/episode 4"), twin.type(edit("mine")), twin("/apply", "/undo", "/redo")
    for keys, command in (("z", "/undo"), ("Shift+z", "/redo"), ("z", "/undo"), ("y", "/redo")):
        with lab.replying():
            lab.page.keyboard.press(f"Control+{keys}")
        assert lab.reply == twin(command).text
    lab.write(edit("typed"))
    lab.page.keyboard.press("Control+z")
    assert (lab.code, lab.status["edited"]) == (edit("mine"), True)


@pytest.mark.shared
def test_a_deleted_draft_stays_deleted_and_an_idle_apply_keeps_the_table(lab):
    sender = Session()
    sender("/episode 6"), sender.type(edit("a draft"))
    lab.choose_file("lab.json", sender.download("/save"))
    assert lab.code == edit("a draft")
    lab.write(STOCK)
    assert lab.reload().code == STOCK
    press(lab, "Apply"), press(lab, "Restore")
    assert (lab.reload().code, lab.status["episodes"]) == (STOCK, 6)


@pytest.mark.shared
def test_my_work_opens_renames_downloads_and_deletes(lab):
    page = lab.page
    lab.run("/cell B2 wall", "/lesson rewards")
    lab.choose_file("Иванов.py", edit("first").encode())
    lab.apply(edit("second"))
    lab.write(edit("a draft"))
    lab.reload().click("#tab-work")
    expect(page.locator("#work-list li > .row strong")).to_have_text(["my-map.txt", "иванов.py"])
    page.click("text=A draft, and earlier versions (1)")
    assert lab.download("[aria-label='Download иванов.py 1']").decode() == edit("first")
    press(lab, "Rename иванов.py")
    page.keyboard.type("Best one\n")
    expect(lab.ready().page.locator("#agents")).to_have_value("best-one")
    press(lab, "Open my-map.txt")
    expect(page.locator("#grids")).to_have_value("my-map")
    page.dblclick("[aria-label='Delete my-map.txt']")
    expect(page.locator("#work-list li")).to_have_count(2)
    press(lab, "Yes, delete")
    expect(page.locator("#work-list li")).to_have_count(1)
    page.click("#work summary")
    assert press(lab, "Open best-one.py 1").code == edit("first")


@pytest.mark.shared
def test_a_comparison_lasts_through_a_reload_a_runaway_and_an_early_stop(lab):
    lab.run("/compare q-learning sarsa runs=5 episodes=20")
    table, csv = lab.page.text_content("#compare-table"), lab.download("/export compare")
    lab.reload().apply(agent_source("while True: pass"))
    for command in ("/step", "/compare runs=5"):
        lab.type(command)
        lab.click("#running button")
    lab.page.click("#tab-compare")
    expect(lab.page.locator("#compare-table")).to_have_text(table)
    assert lab.download("#results [data-command='/export compare']") == csv


@pytest.mark.shared
def test_an_agent_that_keeps_every_move_is_stopped_and_the_lab_goes_on(lab):
    lab.apply(
        agent_source(
            "self.memory.append((s, a, r, s2, done))",
            methods="def __init__(self):\n    self.memory = []",
        )
    )
    assert "self.memory is too large" in lab.run("/episode 100000")
    steps = lab.status["steps"]
    lab.run("/step", "/step", "/step")
    assert lab.reload().status["steps"] == steps + 3


def test_a_format_1_autosave_opens_with_its_work_on_the_shelf(profile, site):
    page = profile().new_page()
    page.goto(f"{site}licences.txt")
    page.evaluate(STORE, json.loads((FIXTURES / "autosave-format-1.json").read_text()))
    lab = Visitor(page).open(site)
    assert (lab.code, lab.status["episodes"], lab.status["edited"]) == (
        STOCK + "# a draft\n",
        12,
        True,
    )
    assert "spare.py, q-learning.py, my-map.txt and week-1.toml" in lab.run("/work")


@pytest.mark.shared
def test_deleting_the_slot_of_an_open_tab_loses_nothing(lab, site):
    lab.run("/episode 3")
    other = lab.another_tab(site)
    other.run("/episode 4", "/work")
    other.page.click("#work [data-action=earlier]")
    press(other, "Delete"), press(other, "Yes, delete")
    other.page.wait_for_timeout(300)
    assert lab.reload().status["episodes"] == 3


def test_the_browser_is_asked_to_keep_the_storage_once_there_is_work(lab):
    lab.page.evaluate("""() => {
      const { persist } = StorageManager.prototype;
      window.asked = 0;
      StorageManager.prototype.persist = function () { asked += 1; return persist.call(this) };
    }""")
    assert [
        (lab.run(text), lab.page.evaluate("asked"))[1] for text in ("/help", "/step", "/step")
    ] == [0, 1, 1]
