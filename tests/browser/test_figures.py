import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser.visitor import colours_of, count, is_blue, is_green
from support import Session


@pytest.mark.shared
def test_a_figure_is_drawn_exported_kept_and_can_be_taken_over(lab):
    page = lab.page
    page.click("#tab-compare")
    lab.click("#figure-menu [data-command='/figure 4.3']")
    native = Session()("/figure 4.3")
    assert lab.reply.startswith(native.text)
    png = lab.download("#results [data-command='/export figure']")
    exported = colours_of(Image.open(io.BytesIO(png)))
    expect(page.locator("#status")).to_contain_text("Saved")
    lab.reload().click("#tab-compare")
    expect(page.locator("#figure-caption")).to_contain_text(native.data["caption"])
    for colours in (lab.colours("#compare-chart"), exported):
        assert min(count(colours, is_blue), count(colours, is_green)) > 300
    lab.click("#figure-setup")
    expect(page.locator("#grids")).to_have_value("gambler")
    expect(page.locator("#command")).to_have_value("/iterate 1")
    page.click("#show-chart")
    page.click("#figure-commands >> text=/solve")
    expect(page.locator("#command")).to_have_value("/solve")


@pytest.mark.shared
def test_a_figure_draws_as_runs_arrive_and_gives_way_to_a_comparison(lab):
    page = lab.page
    lab.type("/figure 6.5 runs=2000")
    expect(page.locator("#running-text")).to_contain_text("of 4,000 runs", timeout=30_000)
    lab.click("#running button")
    expect(page.locator("#figure-caption")).to_contain_text("stopped early")
    assert count(lab.colours("#compare-chart"), is_blue) > 300
    lab.run("/compare sarsa runs=2 episodes=5")
    expect(page.locator("#compare-table")).to_be_visible()
    expect(page.locator("#figure-title")).to_be_hidden()
    lab.run("/undo")
    expect(page.locator("#figure-title")).to_contain_text("Figure 6.5")
    expect(page.locator("#compare-table")).to_be_hidden()
    expect(page.locator("#figure-title")).to_be_visible()
    expect(page.locator("#metrics")).to_be_hidden()
