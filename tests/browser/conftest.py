import shutil

import pytest
from playwright.sync_api import sync_playwright

from browser.visitor import Visitor
from sitebuild.driver import serving
from sitebuild.tools import DIST, find_chromium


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
    return playwright.chromium.launch(executable_path=find_chromium(), args=quick)


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """The built site under a sub-path, as GitHub Pages serves it."""
    folder = tmp_path_factory.mktemp("pages")
    shutil.copytree(DIST, folder / "course/lab")
    with serving(folder) as address:
        yield f"{address}course/lab/"


@pytest.fixture
def profile(browser):
    """Makes fresh browser profiles. Storing the site for offline use is slow, so a test asks for it."""
    made, usual = [], {"viewport": {"width": 1366, "height": 768}, "service_workers": "block"}

    def new(**options):
        made.append(browser.new_context(**usual | options))
        return made[-1]

    yield new
    for context in made:
        context.close()


@pytest.fixture
def lab(profile, site):
    """A first visit, which must end with no error in the console."""
    visitor = Visitor(profile().new_page()).open(site)
    yield visitor
    assert visitor.errors == []
