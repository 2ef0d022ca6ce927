import re
from random import Random

import pytest
from playwright.sync_api import expect

from browser.visitor import GOLD, GREY, RED, Visitor, count, is_blue, is_green, steps_of
from qlab.running.loading import AGENTS, FAMILIES
from sequences import SAMPLES
from support import STOCK, Session, experiment_after, of_the_bench, replies

IPAD = "Mozilla/5.0 (iPad; CPU OS 18_3 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Version/18.3 Mobile/15E148 Safari/604.1"


def test_the_whole_tour_under_a_sub_path_with_no_other_host(profile, site):
    context, asked = profile(), []
    context.on("request", lambda request: asked.append(request.url))
    lab = Visitor(context.new_page()).open(site)
    grid, curve = lab.colours("#grid"), lab.colours("#curve canvas")
    assert min(grid[GOLD], grid[RED], grid[GREY] / 15, 4 * count(grid, is_blue)) > 2500
    assert (count(curve, is_green) > 500, count(curve, is_blue)) == (True, 0)

    greens = [count(grid, is_green)]
    for step in range(1, 9):
        lab.expect_step("tour", step)
        lab.click("#lesson-actions button")
        greens.append(count(lab.colours("#grid"), is_green))
        if step == 4:
            curve = lab.colours("#curve canvas")
            assert count(curve, is_blue) > 700
            assert count(curve, lambda r, g, b: r > g + 100) > 20
    assert greens[0] + 10_000 < greens[3] < greens[4]
    assert greens[6] == greens[0] < greens[7] < greens[4]
    assert "reaches the goal in 8 steps" in lab.reply
    assert count(lab.colours("#grid"), is_blue) > 3500

    lab.click("#lesson-text [data-command='/glossary Bellman equation' i]")
    assert "P(s′|s,a)" in lab.reply
    presses = 9
    for step in range(9, len(steps_of("tour")) + 1):
        lab.page.click("#tab-lesson")
        lab.expect_step("tour", step)
        for button in (
            *lab.page.locator("#lesson-text .run").all(),
            lab.page.locator("#lesson-next"),
        ):
            button.click()
            lab.ready()
            presses += 1
    assert lab.page.locator(".reply").count() == presses
    assert lab.page.locator(".reply.error").count() == 0
    assert lab.errors == []
    assert all(url.startswith((site, "data:")) for url in asked)


@pytest.mark.shared
def test_the_dashed_line_sits_at_the_shortest_route(lab):
    lab.run("/map S.......G", "/epsilon 0", "/episode 200")
    picture = lab.picture("#curve canvas")
    strip = picture.crop((picture.width // 2, 0, picture.width * 3 // 4, picture.height))

    def height(test):
        rows = [
            i // strip.width for i, colour in enumerate(strip.get_flattened_data()) if test(*colour)
        ]
        return sum(rows) / len(rows)

    assert height(is_green) == pytest.approx(height(is_blue), abs=1.5)


@pytest.mark.shared
def test_the_page_and_the_terminal_give_the_same_numbers(lab):
    set_up = "/grid medium", "/slip 0.2", "/seed 77"
    steps = {
        agent: 4 if agent in FAMILIES["Planners"] else 700 for agent in AGENTS if agent != "dqn"
    }
    scripts = [(f"/agent {agent}", f"/step {count}") for agent, count in steps.items()]
    native = replies(*set_up, *(line for script in scripts for line in (*script, "/status")))
    lab.run(*set_up)
    for script, status in zip(scripts, native[len(set_up) + 2 :: 3], strict=True):
        lab.send(*script)
        assert lab.status == of_the_bench(status["data"])


@pytest.mark.shared
def test_every_control_sends_its_command(lab):
    page = lab.page
    assert page.locator("option[hidden]:enabled").count() == 0  # Safari shows hidden options
    page.select_option("#grids", "maze")
    page.select_option("#agents", "dyna-q")
    page.fill("#set-planning", "12")
    for name, value in (
        ("alpha", "0.3"),
        ("gamma", "0.8"),
        ("epsilon", "0.2"),
        ("slip", "0.1"),
        ("seed", "9"),
    ):
        page.fill(f"#set-{name}", value)
    page.press("#set-seed", "Enter")
    for name in (
        "Step",
        "1 episode",
        "20 episodes",
        "Move up",
        "100 episodes",
        "Undo",
        "Arrows",
    ):
        page.get_by_role("button", name=name, exact=True).click()
    script = ["/grid maze", "/agent dyna-q", "/set planning 12", "/alpha .3", "/gamma .8", "/epsilon .2",
              "/slip .1", "/seed 9", "/episode 21", "/move up", "/view arrows"]  # fmt: skip
    assert lab.ready().status == experiment_after(*script)

    page.fill("#set-seed", "0")
    page.press("#set-seed", "Enter")
    assert "from 1 to 9,999" in lab.ready().reply
    expect(page.locator("#set-seed")).to_have_value("9")


@pytest.mark.shared
def test_a_slider_drag_is_one_undo(lab):
    box = lab.page.locator("#set-gamma").bounding_box()
    lab.run("/episode 9")
    lab.page.mouse.move(box["x"] + box["width"] * 0.88, box["y"] + 12)
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + box["width"] * 0.3, box["y"] + 12, steps=12)
    lab.page.mouse.up()
    assert lab.ready().status["settings"]["gamma"] < 0.4
    lab.run("/undo")
    assert lab.status == experiment_after("/episode 9")
    expect(lab.page.locator("#set-gamma")).to_have_value("0.9")
    for _ in range(5):
        lab.page.press("#set-gamma", "ArrowLeft")
    assert lab.ready().run("/undo") == Session()("/episode 9", "/gamma 0.85", "/undo").text
    assert lab.status["episodes"] == 9


@pytest.mark.shared
def test_the_command_box_has_history_and_completion(lab):
    box = lab.page.locator("#command")
    lab.run("/step", "/alpha 0,3")
    for key, value in (
        ("ArrowUp", "/alpha 0,3"),
        ("ArrowUp", "/step"),
        ("ArrowDown", "/alpha 0,3"),
        ("Escape", ""),
    ):
        box.press(key)
        expect(box).to_have_value(value)
    box.press_sequentially("/vi")
    box.press("Tab")
    box.press_sequentially(" ar")
    box.press("Tab")
    expect(box).to_have_value("/view arrows")
    assert "too long" in lab.run("/step " + "9" * 10**6)


@pytest.mark.shared
def test_play_animates_while_other_commands_run(lab):
    lab.click("#play")
    first = lab.picture("#grid")
    assert "alpha is now" in lab.run("/alpha 0.2")
    lab.run("/play max")
    expect(lab.page.locator("#speed-text")).to_have_text("Full speed")
    expect(lab.page.locator("#curve-summary")).to_contain_text(",")
    assert lab.picture("#grid") != first
    lab.click("#play")
    assert "Stopped" in lab.reply
    script = lab.download("/export script").decode().splitlines()[1:]
    assert experiment_after(*script) == lab.status


@pytest.mark.shared
def test_a_long_run_shows_progress_and_stop_keeps_it(lab):
    lab.type("/step 10000000")
    lab.type("/gamma")
    lab.type("/episode 100000")
    expect(lab.page.locator("#running-text")).to_contain_text("of 10,000,000 steps")
    expect(lab.page.locator("html")).to_have_attribute("data-state", "busy")
    lab.click("#running button")
    texts = lab.page.locator(".reply").all_text_contents()
    assert [text[:8] for text in texts] == ["Stopped ", "Stopped.", "gamma is", "Not run,"]
    assert 0 < lab.status["steps"] < 10_000_000


def test_the_layout_is_there_while_python_loads_and_typing_waits(profile, site):
    page, held, fonts = profile().new_page(), [], []
    page.route("**/inter-latin-*", lambda route: fonts.append(route))
    page.route("**/wasm-*", lambda route: held.append(route))
    page.goto(site, wait_until="domcontentloaded")
    lab = Visitor(page)
    expect(page.locator("#lesson-text")).to_contain_text(Session().card_text[:80])
    expect(page.locator("#loading-bar")).to_be_visible()
    lab.type("/episode 3")
    assert page.get_attribute("html", "data-state") == "loading"
    held[0].continue_()
    assert lab.ready().reply.startswith("3 episodes")

    page.wait_for_timeout(500)  # until the agent has stopped gliding
    drawn = page.evaluate("grid.toDataURL()")
    fonts[0].continue_()
    page.wait_for_function("(drawn) => grid.toDataURL() !== drawn", arg=drawn)  # in the late font


def test_everyday_commands_wait_for_no_library_and_a_missing_one_is_named(profile, site):
    page = profile(service_workers="block").new_page()
    for name in ("stdlib", "numpy"):
        page.route(f"**/{name}-*", lambda route: route.abort())
    lab = Visitor(page).open(site)
    assert "no connection" not in lab.apply(lab.code + "oops(")
    lab.apply(STOCK + "# mine")
    lab.run("/step", "/episode 9", "/policy", "/undo", "/share", "/export q", "/lesson on-paper 2")
    lab.choose_file("map.csv", b"S,,G")
    assert page.locator(".reply.error").count() == 1
    assert re.search(
        r'"assets/stdlib-\w+.bin" did not load: there is no connection', lab.run("/solve")
    )
    assert lab.status["map"] == ["S.G"]


def test_an_old_browser_is_told_what_it_needs(profile, site):
    page = profile().new_page()
    page.add_init_script("delete window.BroadcastChannel; delete window.DecompressionStream")
    with pytest.raises(RuntimeError, match=r"Safari 16\.4"):
        Visitor(page).open(site)


def test_an_ipad_is_told_of_safaris_storage_and_its_worker_of_the_touch_screen(profile, site):
    page = profile(user_agent=IPAD).new_page()
    touch = {"enabled": True, "maxTouchPoints": 5}
    page.context.new_cdp_session(page).send("Emulation.setTouchEmulationEnabled", touch)
    lab = Visitor(page).open(site)
    expect(page.locator("#status")).to_contain_text("7 days")
    lab.apply(f"{STOCK}\nimport js\nprint(js.navigator.maxTouchPoints)")
    expect(page.locator(".printed").first).to_have_text("5")
    assert "0.269616" in lab.run("/solve")


def test_random_sequences_give_the_labs_own_replies(lab):
    rng, twin = Random(1), Session()
    usable = [
        text
        for text in SAMPLES
        if not any(word in text for word in ("play", "watch", "dqn", "share"))
    ]
    texts = rng.choices(usable, k=120)
    for text, reply in zip(texts, lab.send(*texts), strict=True):
        assert reply.startswith(twin.attempt(text).text), text
    assert lab.page.locator(".reply").count() == 120
    assert lab.status == twin.experiment
