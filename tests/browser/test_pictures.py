"""The pictures of worlds that are not plain grids, in the page."""

import io
import json
import re

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser.visitor import colours_of, count, is_blue, is_green
from drawing.recording import applying, ring
from support import agent_source, experiment_after


@pytest.mark.shared
def test_each_kind_is_drawn_pointed_at_and_exported(lab):
    page = lab.page
    for world, kind, (across, down), title in [
        ("testbed", "arms", (0.5, 0.5), "State ready"),
        ("racing", "graph", (0.06, 0.47), "State cool"),
        ("gambler", "bars", (0.48, 0.3), re.compile(r"State [45]\d")),
        ("blackjack", "panels", (0.25, 0.4), re.compile(r"State \(1\d, \d+, False\)")),
    ]:
        lab.run(f"/world {world}", "/solve")
        expect(page.locator("#grid-frame")).to_have_attribute("data-kind", kind)
        colours = lab.colours("#grid")
        assert (count(colours, is_green) > 2000, count(colours, is_blue) > 30) == (True, True)
        box = page.locator("#grid").bounding_box()
        page.mouse.move(box["x"] + across * box["width"], box["y"] + down * box["height"])
        expect(page.locator("#cell-name")).to_have_text(title)
        page.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(lab.download("/export grid")))
    assert (picture.width > 1500, count(colours_of(picture), is_green) > 50_000) == (True, True)


@pytest.mark.shared
def test_keys_play_actions_and_read_states(lab):
    page = lab.page
    for world, keys, moves in [
        ("/world taxi", ("ArrowUp", "5", "ArrowLeft"), ("north", "pickup", "west")),
        (
            "/map S../..G/moves: king/endings: exit",
            ("PageDown", "ArrowRight", "Enter"),
            ("down-right", "right", "exit"),
        ),
    ]:
        lab.run("/reset", world)
        for key in keys:
            page.press("#grid", key)
            lab.ready()
        assert lab.status == experiment_after(world, *(f"/move {move}" for move in moves))
    page.click("#edit-map")
    lab.run("/world racing")
    expect(page.locator("#brushes")).to_be_hidden()
    expect(page.locator("#grid")).to_have_accessible_description(
        re.compile("The agent is in cool.*The keys 1 to 9")
    )
    page.press("#grid", "Shift+ArrowRight")
    expect(page.locator("#announcer")).to_contain_text("State warm")
    page.set_viewport_size({"width": 1366, "height": 657})
    lab.run("/world gambler")
    expect(page.locator("#moves button").first).to_be_in_viewport(ratio=1)


@pytest.mark.shared
def test_the_table_sorts_and_keeps_names_as_text(lab):
    page, names = lab.page, lab.page.locator("#sheet tbody th")
    lab.run(*applying(ring(300, "f'<img src=x>{n}'")), "/move on", "/move on")
    expect(names).to_have_count(50)
    expect(names.first).to_have_text("<img src=x>0")
    expect(page.locator("#sheet .agent th")).to_have_text("<img src=x>2")
    lab.run("/solve")
    for order in ("descending", "ascending"):
        page.press("#sheet [data-column='1']", "Enter")
        expect(page.locator("#sheet thead th").nth(1)).to_have_attribute("aria-sort", order)
        values = [
            float(text.replace("−", "-"))
            for text in page.locator("#sheet td:nth-child(2)").all_text_contents()
        ]
        assert values == sorted(values, reverse=order == "descending")
    assert names.first.text_content() != "<img src=x>2"
    names.nth(3).hover()
    expect(page.locator("#cell-name")).to_have_text(f"State {names.nth(3).text_content()}")
    assert Image.open(io.BytesIO(lab.download("/export grid"))).height > 1400
    assert lab.violations() == []
    lab.run("/world gambler")
    expect(page.locator("#sheet")).to_be_hidden()
    assert lab.violations() == []


@pytest.mark.shared
def test_a_forged_picture_does_not_break_the_page(lab):
    forgery = """
import gc
worker = next(o for o in (gc.unfreeze(), *gc.get_objects()) if type(o).__name__ == "Worker")
worker.send(frame={"scene": {"name": "", "move_keys": "", "keys": "", "look": "", "table": {"states": 1}}})
"""
    lab.run(f"/apply {json.dumps(agent_source(above=forgery))}", "/step")
    expect(lab.page.locator("#grid-summary")).to_contain_text("could not be drawn")
    lab.run("/agent sarsa", "/world racing", "/solve")
    expect(lab.page.locator("#grid-summary")).to_contain_text("The agent is in cool")
    assert count(lab.colours("#grid"), is_green) > 2000
    lab.errors[:] = [error for error in lab.errors if "could not be drawn" not in error]
