import shutil
from itertools import repeat

import pytest
from playwright.sync_api import expect

from browser import snapshot
from browser.visitor import Visitor
from qlab.terminal.server import SiteHandler
from sitebuild.driver import serving
from sitebuild.site import ONE_FILE, service_worker
from sitebuild.tools import DIST
from support import STOCK, Session, agent_source

WITH_NUMPY = agent_source("print(np.arange(4).sum())", "import numpy as np")


def wait_until_offline(lab):
    expect(lab.page.locator("#status")).to_contain_text("works offline", timeout=30_000)


def test_the_one_file_does_everything_with_no_network(profile, tmp_path):
    copy = shutil.copy(DIST / ONE_FILE, tmp_path / "from a stick.html")
    assert copy.stat().st_size <= 16_000_000
    lab = Visitor(profile(offline=True).new_page()).open(copy.as_uri())
    for _ in range(8):
        lab.click("#lesson-actions button")
    assert "in 8 steps" in lab.reply
    lab.apply(WITH_NUMPY)
    lab.run("/step")
    expect(lab.page.locator(".printed")).to_have_text("6")
    compare = ("/restore", "/grid cliff", "/compare q-learning sarsa runs=4 episodes=50")
    native = Session()(*compare)
    assert lab.run(*compare) == native.text + native.more_title + native.more
    assert str(tmp_path) not in lab.run("/share")

    lab.page.reload()
    assert lab.ready().status["settings"]["grid"] == "cliff"
    lab.page.click("#file-menu summary")
    lab.page.click("button:text('Licences')")
    for name in (
        "@pyscript/core",
        "Mozilla Public License",
        "numpy",
        "@codemirror/view",
        "uplot",
        "workbox",
        "inter",
    ):
        expect(lab.page.locator("#licences-text")).to_contain_text(name)
    assert lab.errors == []


def test_the_site_gives_way_to_another_program_and_works_with_no_server(profile, tmp_path):
    folder = shutil.copytree(DIST, tmp_path / "served")
    with serving(folder) as address:
        lab = Visitor(profile(service_workers="allow").new_page()).open(address)
        wait_until_offline(lab)
        assert (
            lab.page.context.new_cdp_session(lab.page).send("Page.getAppManifest")["errors"] == []
        )
        lab.run("/episode 7")
        assert lab.errors == []

        shutil.rmtree(folder)
        folder.mkdir()
        (folder / "index.html").write_text("<title>Another program</title>")
        (folder / "icon-192.png").write_text("its own icon")
        lab.page.goto(address)
        assert lab.page.title() == "Another program"
        assert lab.page.evaluate("fetch('icon-192.png').then((r) => r.text())") == "its own icon"
    lab.open(f"{address}?from=course")
    assert lab.status["episodes"] == 7
    assert "Applied" in lab.apply(WITH_NUMPY)
    assert "0.269616" in lab.run("/solve")
    check_the_snapshot_and_damage_it(lab)


def check_the_snapshot_and_damage_it(lab):
    page = lab.page
    lab.apply(snapshot.IN_WORKER)
    lab.run("/step")
    reports = {page.evaluate(snapshot.IN_PAGE), page.locator(".printed").last.inner_text().strip()}
    assert [report.partition(",")[0] for report in reports] == ["from a snapshot: True"] * 2

    assert (page.evaluate(snapshot.IS_TRUSTED), page.evaluate(snapshot.DAMAGE)) == (True, 1)
    page.reload()
    assert "reward" in lab.ready().run("/step")
    assert "False" in page.evaluate(snapshot.IN_PAGE)
    assert not page.evaluate(snapshot.IS_TRUSTED)
    page.evaluate("qlabGlue.storage.clear()")
    assert page.evaluate(snapshot.DAMAGE) == 0


def test_a_new_release_is_offered_and_never_mixed_with_the_old(profile, tmp_path):
    folder = shutil.copytree(DIST, tmp_path / "lab")
    with serving(tmp_path) as address:
        lab = Visitor(profile(service_workers="allow").new_page()).open(f"{address}lab/")
        page = lab.page
        page.evaluate("caches.open('another-project-precache-v2')")
        wait_until_offline(lab)
        lab.run("/episode 7")

        [editor] = folder.glob("assets/editor-*")
        editor.rename(editor.with_name("editor-second.bin"))
        html = (
            (folder / "index.html").read_bytes().replace(editor.name.encode(), b"editor-second.bin")
        )
        (folder / "index.html").write_bytes(html.replace(b"<title>", b"<title>Second "))
        paths = [folder / "index.html", *folder.glob("assets/*")]
        files = {path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
        (folder / "service-worker.js").write_bytes(service_worker(files))

        page.reload()
        expect(page.locator("#update")).to_be_visible(timeout=30_000)
        assert (page.title(), lab.ready().code) == ("Q-Learning Lab", STOCK)
        with page.expect_navigation():
            page.click("#update")
        assert (page.title(), lab.ready().code) == ("Second Q-Learning Lab", STOCK)
        assert lab.status["episodes"] == 7
        assert sorted(page.evaluate("caches.keys()")) == [
            "another-project-precache-v2",
            f"qlab-precache-v2-{address}lab/",
        ]
        databases = {db["name"] for db in page.evaluate("indexedDB.databases()")}
        assert databases - {"qlab:/lab/ snapshot"} == {"qlab:/lab/"}
        assert lab.errors == []


def test_a_failed_load_offers_a_retry_and_a_bad_copy_is_fetched_again_or_named(
    profile, monkeypatch
):
    """The bad copies have status 200, and the browser may keep them for ten minutes."""
    send_file, part = SiteHandler.do_GET, b"\x1f\x8b and no more"
    faults = {"core": repeat(b"<h1>Blocked</h1>"), "python": iter([part]), "editor": repeat(part)}

    def answer(handler):
        name = handler.path.removeprefix("/assets/").partition("-")[0]
        if name in faults and (body := next(faults[name], None)):
            handler.wfile.write(b"HTTP/1.0 200 OK\r\nCache-Control: max-age=600\r\n\r\n" + body)
        else:
            send_file(handler)

    monkeypatch.setattr(SiteHandler, "do_GET", answer)
    with serving(DIST) as address:
        lab = Visitor(profile().new_page())
        lab.page.route("**/core-*", lambda route: route.fulfill(status=503))
        with pytest.raises(RuntimeError, match="the server answered 503"):
            lab.open(address)
        lab.page.unroute_all()  # a route turns the browser's cache off
        with lab.page.expect_navigation():
            lab.page.click("#retry")
        with pytest.raises(RuntimeError, match=r'"assets/core-\w+.bin" did not load.*web filter'):
            lab.ready()
        del faults["core"]
        with lab.page.expect_navigation():
            lab.page.click("#retry")
        assert "reward" in lab.ready().run("/step")
        lab.page.click("#tab-code")
        expect(lab.page.locator("#code-state")).to_contain_text("only a part of it arrived")


def test_a_one_file_that_is_cut_off_says_so(profile, tmp_path):
    (tmp_path / ONE_FILE).write_bytes((DIST / ONE_FILE).read_bytes()[:1_000_000])
    with pytest.raises(RuntimeError, match="This file is cut off"):
        Visitor(profile().new_page()).open((tmp_path / ONE_FILE).as_uri())


def test_a_plain_http_classroom_address(profile, site):
    lab = Visitor(profile(service_workers="allow").new_page())
    lab.open(site.replace("127.0.0.1", "classroom.test"))
    assert lab.page.evaluate("isSecureContext") is False
    lab.run("/episode 5", "/solve", "/share")
    lab.page.click("[data-copy]")
    expect(lab.page.locator("[data-copy]")).to_have_text("Copied")
    expect(lab.page.locator("#status")).to_have_text("✓ Saved")
    assert lab.errors == []


def test_inside_another_sites_iframe_it_runs_and_says_that_storage_may_not_last(
    profile, site, tmp_path
):
    (tmp_path / "index.html").write_text(
        f'<iframe src="{site}" width="1100" height="700"></iframe>'
    )
    with serving(tmp_path) as address:
        page = profile(service_workers="allow").new_page()
        page.goto(address.replace("127.0.0.1", "localhost"))
        frame = page.frame_locator("iframe")
        frame.locator("#training [data-command='/episode 20']").click()
        expect(frame.locator(".reply")).to_contain_text("20 episodes", timeout=30_000)
        expect(frame.locator("#status")).to_contain_text("Inside another site")
