"""A student edits a world in the Code tab."""

import pytest
from playwright.sync_api import expect

from qlab.world.textbook import builtin_world
from support import STOCK

RACING = builtin_world("racing")
BOLD = RACING.replace("Outcomes, World", "Outcomes, Parameter, World").replace(
    "    gamma = 0.9\n", "    gamma = 0.9\n    cost = Parameter(10, 0, 20)\n"
).replace("-10", "-self.cost")  # fmt: skip


@pytest.mark.shared
def test_a_world_is_edited_set_played_and_kept(lab):
    page = lab.page
    with lab.replying():
        page.select_option("#grids", "racing")
    for only_on_a_map in ("#edit-map", "#set-slip", "[data-command='/view path']"):
        expect(page.locator(only_on_a_map)).to_be_hidden()
    with lab.replying():
        page.click("#edit-world")
    assert lab.code == RACING

    assert "In the state 'cool', action 'fast'" in lab.apply(RACING.replace("0.5", "0.4", 1))
    expect(page.locator(".cm-line:has(.cm-lintRange-error)")).to_contain_text("def outcomes")
    page.click("#own-file")
    assert lab.code == STOCK
    page.click("#world-file")
    assert "Applied" in lab.apply(BOLD)
    expect(page.locator("#edited")).to_be_visible()

    page.click("#tab-lesson")
    with lab.replying():
        page.locator("#set-world-cost").press("ArrowLeft")
    with lab.replying():
        page.get_by_role("button", name="Move fast").click()
    assert "fast (your choice), reward +2" in lab.reply
    lab.run("/code world")
    lab.write(f"while True: pass\n{BOLD}")
    page.click("#apply")
    page.locator("#running button").click()
    lab.ready().reload()
    status = lab.status
    assert (status["settings"]["cost"], status["steps"]) == (9, 1)
    lab.run("/code world")
    assert lab.code.startswith("while True")
