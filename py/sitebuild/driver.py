"""Drives the built site in a real Chromium, for the tests, the benchmarks and the screenshot."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from qlab.terminal.server import SiteServer
from sitebuild.tools import find_chromium

# It keeps a choice that was made in the page, and does nothing where storage is blocked.
SHOW_EVERYTHING = """try {
  if (!localStorage.getItem("qlab:everything")) localStorage.setItem("qlab:everything", "true");
} catch {}"""
# Playwright's own waits poll, and so can be half a second late.
SETTLED = """() => new Promise((resolve, reject) => {
  const look = () => {
    const state = document.documentElement?.dataset.state;
    if (state !== "ready" && state !== "failed") return;
    observer.disconnect(), clearTimeout(timer);
    resolve(state === "failed" ? document.getElementById("loading-text").innerText : null);
  };
  const observer = new MutationObserver(look);
  const timer = setTimeout(reject, 120_000, new Error("The page was not ready in two minutes."));
  observer.observe(document, { subtree: true, attributeFilter: ["data-state"] });
  look();
})"""


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@contextmanager
def serving(folder: Path) -> Iterator[str]:
    """Yields the address of a folder, served on loopback."""
    with SiteServer(folder, "127.0.0.1", 0) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


class LabPage:
    """The lab as a user meets it."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.errors: list[str] = []
        page.on("pageerror", lambda error: self.errors.append(str(error)))
        page.on("console", lambda m: self.errors.append(m.text) if m.type == "error" else None)

    def open(self, url: str) -> "LabPage":
        self.page.goto(url)
        return self.ready()

    def ready(self) -> "LabPage":
        if (failure := self.page.evaluate(SETTLED)) is not None:
            raise RuntimeError(failure)
        return self

    def type(self, command: str) -> None:
        self.page.fill("#command", command)
        self.page.keyboard.press("Enter")

    def run(self, *commands: str) -> str:
        """Returns the last reply."""
        for command in commands:
            self.type(command)
            self.ready()
        return self.reply

    def click(self, selector: str) -> None:
        self.page.click(selector)
        self.ready()

    @property
    def reply(self) -> str:
        return self.page.locator("#log .reply").last.text_content() or ""
