import pytest
from playwright.sync_api import expect

from browser.visitor import Visitor, steps_of
from qlab.course.markup import as_text
from solutions import LOOPS
from support import Session


@pytest.mark.shared
def test_after_reset_the_card_says_why_and_one_button_mends_it(lab):
    page = lab.page
    page.select_option("#lessons", "cliff")
    lab.ready().click("#reset")
    twin = Session()
    twin("/lesson cliff", "/reset")
    differs, why = as_text(twin.card["paragraphs"]).splitlines()
    assert "cliff" in why
    expect(page.locator("#lesson-text p")).to_have_text([differs, why])
    only_button = page.locator("#lesson-buttons button:visible")
    expect(only_button).to_have_attribute("data-command", "/lesson setup")
    page.dblclick("#lesson-actions button")
    assert (lab.ready().status["settings"]["grid"], lab.status["episodes"]) == ("cliff", 0)
    lab.click("#lesson-next")
    lab.click("#undo")
    expect(lab.reload().page.locator("#lesson-text")).not_to_contain_text("13 steps")
    lab.click("#lesson-actions button")
    expect(page.locator("#lesson-text")).to_contain_text("13 steps")
    lab.expect_step("cliff", 2)


@pytest.mark.shared
def test_a_double_click_runs_one_step_however_slow_it_is(lab):
    for step, delay in ((2, 0), (3, 120), (4, 120)):
        lab.page.dblclick("#lesson-actions button", delay=delay)
        lab.ready().expect_step("tour", step)
    lab.page.dblclick("#lesson-next", delay=120)
    lab.ready().expect_step("tour", 5)
    assert lab.page.locator(".reply").count() == 4


@pytest.mark.shared
def test_dragging_gamma_past_a_half_does_not_stall_the_tour(lab):
    lab.run("/lesson tour 6")
    box, mouse = lab.page.locator("#set-gamma").bounding_box(), lab.page.mouse
    mouse.move(box["x"] + box["width"] * 0.88, box["y"] + 12)
    mouse.down()
    mouse.move(box["x"] + box["width"] * 0.47, box["y"] + 12, steps=40)
    mouse.up()
    assert 0.4 < lab.ready().status["settings"]["gamma"] < 0.5
    lab.click("#lesson-actions button")
    lab.expect_step("tour", 8)


@pytest.mark.shared
def test_focus_and_the_arrow_keys(lab):
    page, keys = lab.page, lab.page.keyboard
    lab.run("/lesson rewards")
    expect(page.locator("#lesson-actions button").first).to_be_focused()
    keys.press("ArrowRight"), keys.press("ArrowUp")
    keys.type("/lesson wind\n")
    expect(page.locator("#answer")).to_be_focused()
    assert page.locator(".reply").count() == 2
    keys.type(".35\n")
    expect(page.locator(":focus")).to_have_attribute("data-command", "/iterate")

    page.click("#edit-map")
    page.select_option("#lessons", "be-the-agent")
    expect(page.locator("#grid")).to_be_focused()
    keys.press("ArrowUp")
    lab.ready().reload()
    keys.press("ArrowRight")
    assert lab.ready().status["cell"] == "B1"
    lab.click("#solve")
    assert (lab.status["view"], page.locator(".reply.error").count()) == ("hidden", 1)


def test_closing_restarting_and_leaving_by_button(lab):
    page = lab.page
    lab.run("/lesson rewards 3")
    lab.click("#lesson-tools [data-command='/lesson restart']")
    lab.expect_step("rewards", 1)
    lab.click("#lesson-tools [data-command='/lesson next']")
    expect(page.locator("#lessons")).to_have_value("cliff")
    lab.click("#lesson-tools [data-command='/lesson close']")
    expect(lab.reload().page.locator("#lesson button:visible")).to_have_count(0)
    lab.run(f"/lesson tour {len(steps_of('tour'))}")
    lab.click("#lesson-next")
    lab.click("#lesson-actions [data-command='/lesson next']")
    lab.expect_step("be-the-agent", 1)


@pytest.mark.shared
def test_a_link_to_a_lesson_opens_at_its_start_unless_the_sender_asks(lab, profile):
    lab.run("/lesson rewards 4", "/share")
    lab.click("#latest [data-command='/share here']")
    at_start, at_step = lab.page.locator(".link").all_text_contents()
    visitor = Visitor(profile().new_page()).open(at_start)
    visitor.expect_step("rewards", 1)
    visitor.page.goto(at_step)
    visitor.expect_step("rewards", 4)


@pytest.mark.shared
def test_the_lesson_on_planners_leads_to_an_exercise_that_is_checked(lab):
    lab.run("/lesson two-planners 5")
    lab.click("#lesson-actions button")
    expect(lab.page.locator("#lesson-text")).to_contain_text("27 sweeps")
    lab.run("/agent my-value-iteration")
    lab.apply(LOOPS.replace("gamma * V", "V"))
    lab.run("/check")
    expect(lab.page.locator("#log .reply").last).to_contain_text("γ is left out")
