import re

import pytest
from playwright.sync_api import expect

from browser.visitor import Visitor

TABS = ("lesson", "code", "compare", "glossary", "work")


def make_busy(lab):
    lab.run(
        "/agent q-lambda",
        "/episode 20",
        "/compare alpha=0.1,0.5 runs=5 episodes=20",
        "/step",
        "/oops",
        "/share",
        "/cell B2 wall",
    )
    lab.apply(lab.code + "def (")


@pytest.mark.parametrize(
    ("schemes", "width", "height"), [(("light", "dark"), 1366, 768), (("light",), 390, 844)]
)
@pytest.mark.shared
def test_axe_finds_no_violation(lab, schemes, width, height):
    page = lab.page

    def audit(place):
        for scheme in schemes:
            page.emulate_media(color_scheme=scheme)
            page.evaluate("Promise.allSettled(document.getAnimations().map((a) => a.finished))")
            assert lab.violations() == [], (place, scheme)

    page.set_viewport_size({"width": width, "height": height})
    make_busy(lab)
    page.click("#tab-lesson")
    page.click("#edit-map")
    if width > 999:
        page.click("#more-settings summary")
    for tab in TABS if width > 999 else (*TABS, "curve", "state", "settings", "replies"):
        page.click(f"#tab-{tab}")
        if tab == "work":
            page.click("#work summary")
        audit(tab)
        if tab == "compare":
            page.click("#show-picture")
    for action in ("earlier", "afresh", "licences"):
        page.click("#file-menu summary")
        page.click(f"#file-menu [data-action={action}]")
        audit(action)
        page.keyboard.press("Escape")


@pytest.mark.shared
def test_nothing_overflows_at_any_size(lab):
    page = lab.page
    make_busy(lab)
    problems = []
    for width, height in (
        (1366, 768),
        (1920, 1080),
        (1024, 768),
        (820, 1180),
        (683, 384),
        (390, 844),
        (320, 640),
    ):
        page.set_viewport_size({"width": width, "height": height})
        for tab in TABS:
            page.click(f"#tab-{tab}")
            across, down = page.evaluate(
                "[document.documentElement.scrollWidth, document.documentElement.scrollHeight]"
            )
            if across > width or down > height:
                problems.append(f"{width}×{height}, {tab}: the page is {across}×{down}")
            if tab == "compare":
                page.click("#show-picture")
            least = 200 if height > 700 else 100  # a small screen shares its height with the reply
            if (picture := page.locator("#grid").bounding_box()["height"]) <= least:
                problems.append(f"{width}×{height}, {tab}: the picture is {picture:.0f} px tall")
    assert not problems, "\n".join(problems)


@pytest.mark.shared
def test_the_tour_from_the_keyboard_with_visible_focus(lab):
    keys, focused = lab.page.keyboard, lab.page.locator(":focus")
    for _ in range(60):
        keys.press("Tab")
        assert focused.evaluate("(e) => getComputedStyle(e).outlineStyle") != "none"
        if focused.get_attribute("data-command") == "/next":
            break
    for _ in range(8):
        keys.press("Enter")
        lab.ready()
    lab.expect_step("tour", 9)
    lab.page.focus("#tab-lesson")
    keys.press("ArrowRight")
    expect(lab.page.locator("#code")).to_be_visible()


@pytest.mark.shared
def test_a_screen_reader_gets_the_grid_the_curve_and_replies_but_no_flood(lab):
    page, announcer = lab.page, lab.page.locator("#announcer")
    lab.run("/episode 20")
    expect(announcer).to_contain_text("20 episodes")
    expect(page.locator("#grid")).to_have_accessible_description(
        re.compile("1 goal at E1. 1 trap at C3")
    )
    assert "20 episodes" in page.get_attribute("#curve", "aria-label")
    page.press("#grid", "Shift+ArrowUp")
    expect(announcer).to_contain_text("Cell A4")
    lab.run("/episode 100", "/play 1000")
    expect(announcer).to_contain_text("Playing")
    said = announcer.text_content()
    page.wait_for_timeout(1500)
    assert announcer.text_content() == said


def test_the_agent_glides_unless_motion_is_reduced(profile, site):
    page = Visitor(profile(device_scale_factor=2).new_page()).open(site).page
    width, shown = page.evaluate("[grid.width, grid.getBoundingClientRect().width]")
    assert width == round(2 * shown)
    for motion, glides in (("no-preference", True), ("reduce", False)):
        page.emulate_media(reduced_motion=motion)
        pictures = page.evaluate("""() => new Promise((resolve) => {
          new MutationObserver((_, observer) => {
            if (document.documentElement.dataset.state !== "ready") return;
            observer.disconnect();
            const first = grid.toDataURL();
            setTimeout(() => resolve([first, grid.toDataURL()]), 600);
          }).observe(document.documentElement, { attributeFilter: ["data-state"] });
          document.querySelector("#moves [data-command='/move up']").click();
        })""")
        assert (pictures[0] != pictures[1]) == glides
