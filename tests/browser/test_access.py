import re

import pytest
from playwright.sync_api import expect

from browser.visitor import Visitor
from sitebuild.tools import MODULES

AXE = (MODULES / "axe-core/axe.min.js").read_text(encoding="utf-8")
AUDIT = """async () => {
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  const { violations } = await axe.run({ runOnly, preload: false });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`));
}"""
TABS = ("lesson", "code", "compare", "glossary", "work")


def busy_lab(context, site):
    lab = Visitor(context.new_page()).open(site)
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
    return lab


@pytest.mark.parametrize(
    ("scheme", "width", "height"), [("light", 1366, 768), ("dark", 1366, 768), ("light", 390, 844)]
)
def test_axe_finds_no_violation(profile, site, scheme, width, height):
    page = busy_lab(
        profile(color_scheme=scheme, viewport={"width": width, "height": height}), site
    ).page
    page.evaluate(AXE)
    for opener in ("#edit-map", "#more-settings summary" if width > 999 else "#edit-map"):
        page.click("#tab-lesson")
        page.click(opener)
    for tab in TABS:
        page.click(f"#tab-{tab}")
        if tab == "work":
            page.click("#work summary")
        if tab == "compare":
            page.click("#compare summary")
        assert page.evaluate(AUDIT) == [], tab
    for action in ("earlier", "afresh", "licences"):
        page.click("#file-menu summary")
        page.click(f"[data-action={action}]")
        assert page.evaluate(AUDIT) == [], action
        page.keyboard.press("Escape")


def test_nothing_overflows_at_any_size(profile, site):
    page = busy_lab(profile(), site).page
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
            assert across <= width, (width, tab)
            assert down <= height or width < 1000, (width, tab)
            assert page.locator("#grid").bounding_box()["height"] > 200


def test_the_tour_from_the_keyboard_with_visible_focus(lab):
    keys, focused = lab.page.keyboard, lab.page.locator(":focus")
    for _ in range(60):
        keys.press("Tab")
        assert focused.evaluate("(e) => getComputedStyle(e).outlineStyle") != "none"
        if focused.text_content() == "/next":
            break
    for _ in range(8):
        keys.press("Enter")
        lab.ready()
    expect(lab.page.locator("#lesson-count")).to_have_text("9 of 9")
    lab.page.focus("#tab-lesson")
    keys.press("ArrowRight")
    expect(lab.page.locator("#code")).to_be_visible()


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


@pytest.mark.parametrize(("motion", "glides"), [("no-preference", True), ("reduce", False)])
def test_the_agent_glides_unless_motion_is_reduced(profile, site, motion, glides):
    lab = Visitor(profile(reduced_motion=motion, device_scale_factor=2).new_page()).open(site)
    width, shown = lab.page.evaluate("[grid.width, grid.getBoundingClientRect().width]")
    assert width == round(2 * shown)
    pictures = lab.page.evaluate("""() => new Promise((resolve) => {
      new MutationObserver(() => {
        if (document.documentElement.dataset.state !== "ready") return;
        const first = grid.toDataURL();
        setTimeout(() => resolve([first, grid.toDataURL()]), 600);
      }).observe(document.documentElement, { attributes: true });
      document.querySelector("[aria-label='Move up']").click();
    })""")
    assert (pictures[0] != pictures[1]) == glides
