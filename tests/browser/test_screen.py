"""The first minute, what is in view at each size, charts on the stage, and the projector."""

import pytest
from playwright.sync_api import expect

from browser.viewport import LAPTOP, PHONE, SIZES, controls, height_of, out_of_sight, resize
from browser.visitor import GOLD, Visitor
from qlab.wire.parts import PARTS
from support import STOCK

FIRST = ("#grid", "#play", "#step", ".more-training", "#lesson-text", "#command", "#everything")
SLIDERS = ("#set-alpha", "#set-gamma", "#set-epsilon")
UPDATE = ("#grid", "#latest .said", "#latest .formula")
WITH_A_SLIDER = STOCK.replace("import Agent", "import Agent, Parameter").replace(
    "    def learn", '    zeal = Parameter(0.5, 0, 1, "a test")\n\n    def learn'
)


@pytest.fixture
def visit(profile, site):
    visitors = []

    def first_visit(size, **options):
        viewport = {"width": size[0], "height": size[1]}
        context = profile(newcomer=True, viewport=viewport, **options)
        visitors.append(Visitor(context.new_page()).open(site))
        return visitors[-1]

    yield first_visit
    assert [error for visitor in visitors for error in visitor.errors] == []


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_the_first_screen_is_there_before_any_script_runs(profile, site, scheme):
    page = profile(java_script_enabled=False, color_scheme=scheme).new_page()
    page.goto(site)
    assert Visitor(page).colours("#grid-frame")[GOLD] > 1000
    expect(page.locator("#lesson-actions button span")).to_have_text("Next")
    expect(page.locator("#grids")).to_be_hidden()


def test_a_newcomer_gets_few_controls_and_the_rest_when_they_are_needed(visit):
    lab = visit(LAPTOP)
    page = lab.page
    assert len(controls(page)) <= 25, controls(page)
    assert out_of_sight(page, *FIRST, *SLIDERS, "#curve") == []
    assert lab.violations() == []
    expect(page.locator(".more-training")).to_have_text(
        ["1 episode", "20 episodes", "100 episodes"]
    )
    in_page = page.eval_on_selector_all("[data-part]", "all => all.map(e => e.dataset.part)")
    assert {part for parts in in_page for part in parts.split()} == set(PARTS)

    for command, control in (
        ("/alpha 0.4", "#undo"),
        ("/view q", "#views"),
        ("/slip 0.1", "#set-slip"),
        ("/set cap 50", "#more-settings summary, #set-cap"),
        ("/agent dyna-q", "#set-planning"),
        ("/grid cliff", "#grids"),
        ("/show seed", "#set-seed"),
        ("/code", "#editor"),
    ):
        expect(page.locator(control).first).to_be_hidden()
        lab.run(command)
        assert out_of_sight(page, control) == [], command
    lab.reload()  # what differs from a new lab's is still shown
    assert out_of_sight(page, "#grids", "#agents", "#views", "#set-planning") == []

    expect(page.locator("#file-menu")).to_be_hidden()
    page.click("text=Show everything")
    assert out_of_sight(lab.reload().page, "#file-menu", "#solve", "#tab-glossary") == []
    lab.run("/show less")
    expect(page.locator("#everything")).not_to_be_checked()
    expect(page.locator("#file-menu")).to_be_hidden()


def test_the_update_is_in_view_at_every_size_and_on_every_tab(visit):
    lab = visit(LAPTOP)
    page = lab.page
    lab.run("/show everything", "/episode 120", "/step")
    for size in SIZES:
        resize(page, size)
        for tab in page.locator("#tabs > :visible").all():
            tab.click()
            assert out_of_sight(page, *UPDATE, "#step", "#command") == [], (size, tab.inner_text())
    for size in (LAPTOP, PHONE):
        resize(page, size)
        lab.run("/set")
        assert page.locator("#latest").evaluate("e => e.scrollHeight > e.clientHeight")
        assert out_of_sight(page, "#latest", "#latest .said") == []
        lab.run("/share")
        assert out_of_sight(page, "#latest .link", "#latest [data-copy]") == []
        lab.apply(WITH_A_SLIDER.replace("zeal", f"zeal{size[0]}"))
        assert out_of_sight(page, f"#set-zeal{size[0]}", "#grid", "#editor", "#latest") == []


def test_on_a_phone_the_curve_and_a_cells_values_are_one_tap_away(visit):
    lab = visit(PHONE, has_touch=True, is_mobile=True, color_scheme="dark")
    page = lab.page
    assert len(controls(page)) <= 25, controls(page)
    assert out_of_sight(page, *FIRST, "#lesson-actions button") == []
    assert lab.violations() == []
    lab.run("/episode 20", "/step")
    page.touchscreen.tap(*lab.cell_centre(0, 3, goal=(0, 4)))
    expect(page.locator("#cell-name")).to_have_text("Cell D1")
    assert out_of_sight(page, "#cell-table", *UPDATE) == []
    for tab, shown in (("curve", ["#curve"]), ("settings", SLIDERS), ("replies", [])):
        page.tap(f"#tab-{tab}")
        assert out_of_sight(page, *shown, *UPDATE) == [], tab
        assert lab.violations() == [], tab
    lab.run("/lesson tour 6")
    assert out_of_sight(page, "#set-gamma", "#lesson-text", "#grid") == []
    page.tap("#tab-curve")
    resize(page, LAPTOP)  # which has no such tab
    expect(page.locator("#lesson-text")).to_be_visible()


def test_a_comparison_or_a_figure_takes_the_stage(visit):
    lab = visit(LAPTOP)
    page = lab.page
    lab.run("/grid cliff", "/compare q-learning sarsa expected-sarsa runs=3 episodes=30")
    assert (
        out_of_sight(page, "#compare-chart", "#compare-key li", "#compare-table tr", "#latest")
        == []
    )
    assert height_of(page, "#compare-chart .u-over") >= 300  # the plot, without its axes
    assert lab.violations() == []
    expect(lab.reload().page.locator("#compare-chart")).to_be_visible()
    lab.click("#step")
    assert out_of_sight(page, *UPDATE) == []
    page.click("#show-chart")
    lab.run("/alpha 0.4")
    assert out_of_sight(page, "#set-alpha", "#grid") == []
    lab.run("/show chart", "/play 60")
    expect(page.locator("#grid")).to_be_visible()
    page.click("#show-chart")
    page.wait_for_timeout(200)
    lab.run("/stop")
    for size in SIZES:
        resize(page, size)
        assert out_of_sight(page, "#compare-chart", "#compare-key li", "#latest") == [], size
    resize(page, LAPTOP)
    lab.run("/figure 4.1")
    assert out_of_sight(page, "#figure", "#figure-title", "#latest") == []
    assert height_of(page, "#figure") >= 300
    page.click("#show-picture")
    expect(page.locator("#grid")).to_be_focused()
    lab.run(*["/undo"] * 5)
    expect(page.locator("#show-chart")).to_be_hidden()
    assert out_of_sight(page, "#grid") == []


def test_the_projector(visit):
    lab = visit((1920, 1080))
    page, keys = lab.page, lab.page.keyboard

    def press(*names):
        for name in names:
            keys.press(name)
            lab.ready()

    lab.run("/gamma 0.8", "/present")
    press("Space", "PageDown", "PageDown", "PageUp")
    assert lab.status["steps"] == 2
    press("PageUp", "PageUp", "PageUp", "Space")
    assert (lab.status["steps"], lab.status["settings"]["gamma"]) == (1, 0.8)
    lab.run("/episode 100")
    press("Space")
    assert set(controls(page)) == {"grid", "log", "latest", "command", "leave"}
    assert (
        page.locator("#latest .formula").evaluate("e => parseFloat(getComputedStyle(e).fontSize)")
        > 27
    )
    assert lab.violations() == []
    for size in SIZES:
        resize(page, size)
        assert out_of_sight(page, *UPDATE, "#curve") == [], size
    press("/", "Escape")  # which closes the command box, and no more
    expect(page.locator("#step")).to_be_hidden()
    press("Escape")
    assert out_of_sight(page, "#step", "#command") == []

    lab.run("/lesson rewards", "/present")
    press("PageDown", "Space", "PageUp")
    expect(page.locator("#lesson-count")).to_have_text("2 of 7")
    assert out_of_sight(page, "#grid", "#lesson-text", "#latest", "#curve") == []
    assert lab.violations() == []
    page.click("#leave")
    expect(page.locator("#step")).to_be_visible()
