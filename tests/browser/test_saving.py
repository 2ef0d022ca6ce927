import io

import pytest
from PIL import Image
from playwright.sync_api import expect

from browser.visitor import GOLD, Visitor, colours_of, count, is_blue
from support import FIXTURES, STOCK, Session, agent_source, experiment_after

EDITED = STOCK.replace("r + gamma", "2 * r + gamma")


@pytest.mark.shared
def test_everything_comes_back_after_a_reload_and_on_the_next_visit(lab, site):
    lab.apply(EDITED)
    lab.run(
        "/lesson rewards",
        "/answer a",
        "/cell B2 wall",
        "/alpha 0.3",
        "/episode 2500",
        "/step",
        "/view q",
    )
    before = lab.status
    lab.write(EDITED + "# not applied")
    lab.reload()
    later = lab.another_tab(site)
    for tab in (lab, later):
        assert (tab.status, tab.code) == (before, EDITED + "# not applied")
        tab.expect_step("rewards", 2)


@pytest.mark.shared
def test_a_draft_is_never_lost_and_never_hides_opened_code(lab):
    lab.apply(EDITED)
    theirs = lab.download("/save")
    lab.run("/restore")
    lab.write(STOCK + "# mine")
    assert "not applied yet" in lab.run("/check q-learning")
    for replace, shown in (
        (lambda: lab.choose_file("a.json", theirs), EDITED),
        (lambda: lab.run("/restore"), STOCK),
    ):
        replace()
        assert lab.code == shown
        lab.run("/undo")
        assert lab.code == STOCK + "# mine"
    at_home = Session()
    at_home.open("a.json", lab.download("/save"))
    assert (at_home.editor, at_home.status["edited"]) == (STOCK + "# mine", False)


@pytest.mark.shared
def test_a_reload_in_mid_run_comes_back_at_a_checkpoint(lab):
    lab.type("/step 10000000")
    lab.page.wait_for_timeout(2500)
    status = lab.reload().status
    assert status["steps"] > 0
    assert status == experiment_after(f"/step {status['steps']}")


@pytest.mark.shared
def test_two_tabs_keep_their_own_work(lab, site):
    lab.run("/episode 3")
    other = lab.another_tab(site)
    other.run("/grid maze", "/episode 7")
    assert lab.reload().status["episodes"] == 3
    lab.run("/episode 2")
    assert (other.reload().status["episodes"], lab.reload().status["episodes"]) == (7, 5)


@pytest.mark.shared
def test_saved_code_that_hangs_locks_nobody_out(lab):
    hangs_when_restored = (
        "def __setattr__(self, name, value):\n"
        "    while name == 'saved': pass\n"
        "    vars(self)[name] = value"
    )
    source = agent_source("vars(self)['saved'] = 1", methods=hangs_when_restored)
    lab.run("/grid maze")
    assert "Applied" in lab.apply(source)
    lab.run("/step")
    expect(lab.reload().page.locator(".notice")).to_contain_text("set aside")
    assert "Q ← Q" in lab.run("/step")
    assert (lab.code, lab.status["settings"]["grid"]) == (source, "maze")


def test_with_storage_blocked_the_lab_runs_and_says_that_it_is_not_saving(profile, site):
    page = profile().new_page()
    page.add_init_script("""for (const name of ["indexedDB", "sessionStorage"]) {
      Object.defineProperty(window, name, { get() { throw new DOMException("", "SecurityError") } });
    }""")
    assert "goals" in Visitor(page).open(site).run("/episode 20")
    expect(page.locator("#status")).to_contain_text("Not saving")


@pytest.mark.shared
def test_a_save_that_the_browser_aborts_is_said_and_made_good_later(lab):
    """That is what a browser does when its storage is full."""
    lab.page.evaluate("""() => {
      window.realCommit = IDBTransaction.prototype.commit;
      IDBTransaction.prototype.commit = IDBTransaction.prototype.abort;
    }""")
    lab.run("/episode 3000")
    expect(lab.page.locator("#status")).to_contain_text("Not saving")
    lab.page.evaluate("() => { IDBTransaction.prototype.commit = realCommit }")
    lab.run("/episode 1")
    expect(lab.page.locator("#status")).to_contain_text("Saved")
    assert lab.reload().status["episodes"] == 3001


@pytest.mark.shared
def test_starting_afresh_erases_everything(lab, site):
    lab.apply(EDITED)
    lab.run("/episode 5")
    other = lab.another_tab(site)
    lab.page.click("#file-menu summary")
    lab.page.click("text=Start afresh…")
    with lab.page.expect_navigation(), other.page.expect_navigation():
        lab.page.click("text=Erase everything")
    assert lab.ready().status == other.ready().status == experiment_after()


@pytest.mark.shared
def test_a_link_opens_in_a_new_tab_and_spares_the_visitors_work(lab, site):
    sender, visitor = Session(address=site), lab
    sender.apply(EDITED)
    link = sender("/grid medium", "/episode 40", "/view arrows", "/share").data["link"]
    visitor.run("/episode 6")
    opened = visitor.another_tab(link)
    assert (opened.status, opened.code) == (sender.experiment, EDITED)
    assert visitor.another_tab(site).status["episodes"] == 6

    opened.run("/episode 1")
    assert opened.reload().status["episodes"] == 41
    opened.page.click("#file-menu summary")
    opened.page.click("text=Earlier work…")
    with opened.page.expect_navigation():
        opened.page.click("text=q-learning on small, 6 episodes")
    assert opened.ready().status["episodes"] == 6
    assert "cut off" in visitor.run(link[:-30])
    visitor.run(link, "/undo")
    assert visitor.status["episodes"] == 6


@pytest.mark.shared
def test_markup_in_a_title_a_lesson_or_a_link_stays_text(lab, profile):
    lab.choose_file("week-1.toml", (FIXTURES / "week-1.toml").read_bytes())
    assert "<img src=x>" in lab.choose_file("<i>.txt", b"title: <img src=x>\nS.G")
    lab.run("/undo", "/share")
    visitor = Visitor(profile().new_page()).open(lab.page.text_content(".link"))
    assert visitor.status == lab.status
    for tab in (lab, visitor):
        expect(tab.page.locator("#lesson-text")).to_contain_text("<script>alert(1)</script>")
        tab.page.click("#tab-work")
        assert tab.page.locator("img, i, main script").count() == 0


@pytest.mark.shared
def test_pictures_for_a_report(lab):
    lab.run("/episode 100")
    grid, curve = (
        Image.open(io.BytesIO(lab.download(f"/export {kind}"))) for kind in ("grid", "curve")
    )
    assert min(grid.width, curve.width) > 1000
    assert colours_of(grid)[GOLD] > 20_000
    assert count(colours_of(curve), is_blue) > 3000
