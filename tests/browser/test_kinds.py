"""The page with a predictor or a planner on the bench."""

import pytest
from playwright.sync_api import expect

from support import experiment_after


@pytest.mark.shared
def test_a_predictors_policy_is_chosen_and_painted(lab):
    page = lab.page
    expect(page.locator("#following")).to_be_hidden()
    page.select_option("#agents", "td")
    lab.ready().click("#averaging")
    expect(page.locator("#shown-alpha")).to_have_text("1/n")
    for unused in ("#set-epsilon", "#pad", "#views [data-command='/view q']"):
        expect(page.locator(unused)).to_be_hidden()
    page.click("#paint-arrows")
    page.wait_for_timeout(100)  # for the grid to make room for the brushes
    a5, c5, c4 = (lab.cell_centre(*cell, goal=(0, 4)) for cell in ((4, 0), (4, 2), (3, 2)))
    page.mouse.move(*a5)
    page.mouse.down()
    page.mouse.move(*c5)
    page.mouse.move(*c4)
    page.mouse.up()
    page.press("#grid", "Shift+ArrowRight")
    expect(lab.ready().page.locator("#follow")).to_have_value("arrows")
    painted = "/arrow A5 B5 right", "/arrow C5 up", "/arrow C4 right"
    assert lab.status == experiment_after("/agent td", "/alpha 1/n", *painted)
    page.mouse.click(*c4)
    assert lab.ready().status == experiment_after("/agent td", "/alpha 1/n", *painted[:2])
    assert lab.violations() == []
    lab.run("/undo", "/undo", "/undo")
    expect(page.locator("#follow")).to_have_value("random")
    lab.click("#averaging")
    expect(page.locator("#shown-alpha")).to_have_text("0.10")


@pytest.mark.shared
def test_a_planner_sweeps_and_shows_the_lines_of_a_clicked_state(lab):
    page, lines = lab.page, lab.page.locator("#cell-working")
    lab.run("/agent value-iteration")
    expect(page.locator("#set-alpha")).to_be_hidden()
    lab.click("#step:text-is('Sweep')")
    expect(lines).to_contain_text("Sweep 1: V(A5)")
    box = lines.bounding_box()
    page.mouse.move(*lab.cell_centre(2, 2, goal=(0, 4)))
    expect(page.locator("#cell-name")).to_have_text("Cell C3")
    assert lines.bounding_box() == box
    page.mouse.click(*lab.cell_centre(0, 3, goal=(0, 4)))
    lines.hover()
    expect(lines).to_contain_text("Sweep 1: V(D1): 0 → 1")
    assert lab.violations() == []
    lab.run("/agent q-learning")
    expect(lines).to_be_hidden()
    expect(page.locator("#step")).to_have_text("Step")
    expect(page.locator("#pad")).to_be_visible()
