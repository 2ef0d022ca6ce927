import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser.visitor import colours_of, count, is_blue
from support import STOCK, Session, agent_source

CLIFF = "/compare q-learning sarsa runs=10 episodes=500"


def is_orange(r, g, b):
    return r > g + 90 and g > b + 60


@pytest.mark.shared
def test_the_cliff_comparison_from_the_form(lab):
    page = lab.page
    lab.run("/grid cliff")
    page.click("#tab-compare")
    expect(page.locator("#compare-name")).to_contain_text("planning")
    page.fill("#compare-runs", "10")
    page.fill("#compare-episodes", "500")
    lab.click("#compare-form .primary")
    native = Session()("/grid cliff", CLIFF)
    assert lab.reply == native.text + native.more_title + native.more
    expect(page.locator("#compare-verdict")).to_contain_text("sarsa wins")
    expect(page.locator("#compare-paths figcaption")).to_have_text(
        ["q-learning: 13 steps to the goal", "sarsa: 17 steps to the goal"]
    )
    exported = Image.open(io.BytesIO(lab.download("#results [data-command='/export chart']")))
    for colours in (lab.colours("#compare-chart canvas"), colours_of(exported)):
        assert min(count(colours, is_blue), count(colours, is_orange)) > 300
    assert len(lab.download("#results [data-command='/export compare']").splitlines()) == 1001


@pytest.mark.shared
def test_a_sweep_has_its_plot_and_stop_keeps_the_finished_runs(lab):
    lab.type("/compare alpha=0.1,0.5,0.9 runs=300 episodes=1000")
    # The table of an earlier test stays in the shared page until this one replaces it.
    expect(lab.page.locator("#compare-table tbody tr")).to_have_count(3, timeout=30_000)
    expect(lab.page.locator("#compare-table tbody tr").last).to_contain_text("±", timeout=30_000)
    lab.click("#running button")
    expect(lab.page.locator(".reply").first).to_contain_text("of 300 runs")
    pictures = set()
    for button in lab.page.locator("#metrics button").all():
        button.click()
        pictures.add(lab.picture("#compare-chart canvas").tobytes())
    assert len(pictures) == 5
    lab.run("/compare sarsa dyna-q planning=0,5 runs=3 episodes=9")
    expect(lab.page.locator("#compare-key li")).to_have_text(["sarsa", "dyna-q"])
    colours = lab.colours("#compare-chart canvas")
    assert min(count(colours, is_blue), count(colours, is_orange)) > 300
    assert len(lab.download("/exports compare").splitlines()) == 28


@pytest.mark.shared
def test_the_form_makes_a_sweep_of_predictors_and_the_verdict_follows_the_chart(lab):
    page = lab.page
    lab.run("/world walk", "/agent td")
    page.click("#tab-compare")
    page.uncheck("#compare-agents input[value=mc-prediction]")
    page.select_option("#compare-add", "td-lambda")
    page.select_option("#compare-name", "alpha")
    page.fill("#compare-values", "0.1, 0.2, ..., 0.4")
    page.select_option("#compare-measure", "right")
    page.select_option("#compare-against", "all")
    page.select_option("#compare-unit", "steps")
    page.fill("#compare-episodes", "40")
    lab.click("#compare-form .primary")
    typed = "/compare td td-lambda alpha=0.1,0.2,0.3,0.4 steps=40 y=right x=alpha over=all"
    native = Session()("/world walk", "/agent td", typed)
    assert lab.reply == native.text + native.more_title + native.more
    expect(page.locator("#compare-key li")).to_have_text(["td", "td-lambda"])
    expect(page.locator("#compare-verdict")).to_contain_text("Highest share")
    page.click("#metrics >> text=RMS error")
    expect(page.locator("#compare-verdict")).to_contain_text("Lowest RMS error (steps 1–40)")


@pytest.mark.shared
def test_a_runaway_agent_fails_its_own_series_and_its_check(lab):
    lab.apply(agent_source("while True: pass"))
    reply = lab.run("/compare original dqn runs=4 episodes=3")
    assert "(edited): failed. With seed 1: The code finished no step" in reply
    assert reply.count("final return") == 2
    assert "finished no step" in lab.run("/check q-learning")
    lab.apply(STOCK.replace("gamma * ", ""))
    assert "γ is left out" in lab.run("/check q-learning")
