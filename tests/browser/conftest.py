import shutil
from contextlib import ExitStack, nullcontext
from functools import partial

import pytest
from playwright.sync_api import sync_playwright

from browser.shared_page import SharedPage
from browser.visitor import Visitor
from sitebuild.driver import SHOW_EVERYTHING, serving
from sitebuild.tools import DIST, find_chromium


def pytest_configure(config):
    config.addinivalue_line("markers", "shared: `lab` is the shared page, not a first visit")


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture(scope="session")
def browser(playwright):
    """Most visits are too short to gain from optimised WebAssembly, or from an emulated GPU.

    Each profile would also start pages for the address bar, which no test sees.
    """
    unseen = "WebUIOmniboxPopup,WebUIOmniboxAimPopup,SpareRendererForSitePerProcess"
    quick = ["--js-flags=--liftoff-only", "--disable-gpu", f"--disable-features={unseen}"]
    classroom = "--host-resolver-rules=MAP classroom.test 127.0.0.1"
    return playwright.chromium.launch(executable_path=find_chromium(), args=[*quick, classroom])


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The built site under a sub-path, as GitHub Pages serves it."""
    folder = tmp_path_factory.mktemp("pages")
    shutil.copytree(DIST, folder / "course/lab")
    with serving(folder) as address:
        yield f"{address}course/lab/"


def new_profile(browser, newcomer=False, **options):
    """Storing the site for offline use is slow, so a test asks for it."""
    usual = {"viewport": {"width": 1366, "height": 768}, "service_workers": "block"}
    context = browser.new_context(**usual | options)
    if not newcomer:
        context.add_init_script(SHOW_EVERYTHING)
    return context


@pytest.fixture
def profile(browser):
    """Makes fresh browser profiles. Show everything is on, except with `newcomer=True`."""
    with ExitStack() as made:
        yield lambda **options: made.enter_context(new_profile(browser, **options))


@pytest.fixture(scope="session")
def shared_page(browser, site):
    return SharedPage(partial(new_profile, browser), site)


@pytest.fixture
def lab(request, profile, site, shared_page):
    """A first visit, or the shared page. The test must end with no error in the console."""
    session, failures = request.session, request.session.testsfailed
    if request.node.get_closest_marker("shared"):
        visit = shared_page.lent(has_failed=lambda: session.testsfailed > failures)
    else:
        visit = nullcontext(Visitor(profile().new_page()).open(site))
    with visit as visitor:
        yield visitor
        assert visitor.errors == []
