"""Links that hold commands, in a tab and in another site's frame."""

import json
import re

from playwright.sync_api import expect

from browser.viewport import controls, out_of_sight
from browser.visitor import Visitor
from sitebuild.driver import serving
from support import STOCK, Session

EDITED = STOCK.replace("r + gamma", "2 * r + gamma")
RUN = "#run=/grid cliff;/episode 50;/step"
STORED = """async () => {
  const glue = qlabGlue.storage, labs = await glue.labs();
  return Promise.all(labs.map(async (lab) => [lab, await glue.pieces(JSON.parse(lab).id)]));
}"""
SLOW = {"timeout": 30_000}


def first_line(*commands):
    return Session()(*commands).text.partition("\n")[0]


def press(place, command):
    """Works with any layout, and with a button that the link hides."""
    replies = place.locator("#log .reply")
    count = replies.count()
    place.locator(f'[data-command="{command}"]').first.dispatch_event("click")
    expect(replies).to_have_count(count + 1, **SLOW)
    return replies.last.text_content()


def test_a_link_in_a_tab_leaves_the_visitors_work_alone(lab, site):
    page, status = lab.page, lab.page.locator("#status")
    lab.run(f"/apply {json.dumps(EDITED)}", "/episode 3")
    own = page.evaluate(STORED)
    with page.expect_event("load"):
        page.evaluate("(link) => { location.hash = link }", f"{RUN}&show=grid,step,command,latest")
    assert first_line(RUN) in lab.ready().reply
    assert set(controls(page)) == {
        "grid",
        "step",
        "log",
        "latest",
        "command",
        "Skip to the command box",
    }
    assert first_line(RUN, "/step") in lab.run("/step")
    expect(status).to_contain_text("a reload starts it again")
    lab.run("/show seed")
    expect(page.locator("#set-seed")).to_be_visible()
    page.evaluate("location.hash = '#command'")  # as the skip link does
    expect(page).to_have_url(re.compile("#run="))
    assert page.evaluate(STORED) == own

    lab.run("/cell B2 wall")
    expect(status).to_contain_text("Earlier work")
    assert "my-map.txt" in lab.reload().run("/work")
    stored = page.evaluate(STORED)
    assert (len(stored), own[0] in stored) == (2, True)

    page.goto(site)
    assert "q-learning (edited) on small" in lab.ready().run("/status")
    assert ("3 episodes" in lab.reply, "my-map" in lab.run("/work")) == (True, False)
    assert "Saved lab.json" in lab.run("/save")
    assert first_line(RUN) in lab.run(site + RUN)


def test_the_shared_html_works_on_another_site(profile, site, tmp_path):
    sender = Session(address=site)
    by_commands = sender("/grid cliff", "/episode 50", "/share frame").data["html"]
    next_step = first_line("/grid cliff", "/episode 50", "/step")
    sender.apply(EDITED)
    whole = sender("/episode 4", "/share frame").data["html"]
    (tmp_path / "index.html").write_text(f'<link rel="icon" href="data:,">{by_commands}{whole}')
    with serving(tmp_path) as address:
        page = profile().new_page()
        errors = Visitor(page).errors
        page.goto(address)
        first, second = page.main_frame.child_frames
        expect(first.locator("#log .reply")).to_contain_text("50 episodes", **SLOW)
        expect(second.locator("#log .reply")).to_contain_text("after 4 episodes", **SLOW)
        parts = "#grid", "#curve", "#play", ".more-training", "#set-gamma", "#latest", "#own-tab"
        assert out_of_sight(first, *parts, "#command") == []
        assert (
            first.locator("#lesson, #everything, #file-menu").locator("visible=true").count() == 0
        )
        first.press("#command", "/")
        first.type("#command", "step\n")  # the frame has no allow-forms
        expect(first.locator("#latest")).to_contain_text(next_step, **SLOW)
        press(second, "/step")
        assert first.evaluate(STORED) == []
        with page.expect_download():
            reply = press(first, "/save")
        assert ("Saved" in reply, "own tab" in reply) == (False, True)

        with page.context.expect_page() as opening:
            first.click("#own-tab")
        tab = Visitor(opening.value).ready()
        assert tab.page.url == f"{site}#run=/world%20cliff;/episode%2050"
        assert (tab.download("/save")[:1], tab.reply[:5]) == (b"{", "Saved")
        tab.run("/share")
        assert "900×520" in press(tab.page, "/share frame")
        assert tab.page.locator("#log .link").last.text_content() == by_commands
        tab.page.close()

        press(first, "/new")
        page.reload()
        first, second = page.main_frame.child_frames
        expect(second.locator("#log .reply")).to_contain_text("after 4 episodes", **SLOW)
        expect(first.locator("#log .notice")).to_contain_text("your changes", **SLOW)
        expect(first.locator("html")).to_have_attribute("data-state", "ready", **SLOW)
        press(first, "/step")
        labels = [json.loads(slot)["label"] for slot, _ in first.evaluate(STORED)]
        assert ["my-agent.py" in label for label in labels] == [True]
        assert errors == []


def test_frames_with_too_few_sandbox_tokens_say_what_is_wrong(profile, site):
    page = profile().new_page()
    page.goto(f"{site}manifest.webmanifest")  # any page of the lab's own site
    page.set_content(
        f'<iframe src="{site}#run=/step" sandbox="allow-scripts allow-same-origin"></iframe>'
        f'<iframe src="{site}#run=/step&show=grid" sandbox="allow-scripts"></iframe>'
    )
    no_downloads, no_origin = page.main_frame.child_frames
    expect(no_origin.locator("#loading-text")).to_contain_text("allow-same-origin", **SLOW)
    expect(no_origin.locator("#own-tab")).to_have_attribute("href", f"{site}#run=/step")
    expect(no_downloads.locator("#log .reply")).to_have_count(1, **SLOW)
    assert "This frame blocks downloads" in press(no_downloads, "/save")
