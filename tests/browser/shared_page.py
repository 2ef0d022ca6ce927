"""One page that serves many tests, because a visit takes about three seconds."""

import json
from contextlib import contextmanager

from browser.visitor import Visitor
from qlab.lab.progress import no_progress
from support import Session

TIDY = """() => {
  const all = (selector) => [...document.querySelectorAll(selector)];
  all("dialog[open]").forEach((dialog) => dialog.close());
  all("details[open]").forEach((fold) => (fold.open = false));
  all("#edit-map[aria-pressed=true], #show-changes[aria-pressed=true]").forEach((on) => on.click());
  all("[data-brush=wall], #own-file").forEach((usual) => usual.click());
  grid.dispatchEvent(new KeyboardEvent("keydown", { key: "Escape", bubbles: true }));
  const form = document.getElementById("compare-form");
  all("#compare-agents input").forEach((box) => (box.defaultChecked = box.checked));
  form.reset(), form.dispatchEvent(new Event("change"));
}"""
# The next Tab goes to the first control. The log and Earlier work are empty.
CLEAR = """async () => {
  const { body } = document;
  body.tabIndex = -1, body.focus(), body.removeAttribute("tabindex");
  document.querySelectorAll("#entries > *, #latest .entry, #announcer").forEach((box) => box.replaceChildren());
  const { labs, recall, remove } = qlabGlue.storage;
  for (const { id } of (await labs()).map((slot) => JSON.parse(slot))) if (id !== recall()) await remove(id);
}"""
CONTROLS = """() => {
  const controls = document.querySelectorAll("[aria-pressed], input, select, #lessons option");
  const { tab, stage, shown, present } = document.documentElement.dataset;
  return [location.href, tab, stage, shown, present, ...[...controls]
    .filter((control) => !control.closest("#results, #editor, dialog"))
    .map((c) => [c.id, c.value, c.label, c.checked, c.hidden, c.ariaPressed].join(" "))];
}"""


class SharedPage:
    """Each test gets a blank lab with no files, at the tour's first step, and an empty log.

    What stays is the undo history, the typed commands and any library that has arrived. A test of
    those, or one that changes the page's scripts or styles for good, needs a first visit.
    """

    def __init__(self, new_profile, site):
        self._new_profile, self._site = new_profile, site
        self._blank = Session().download("/save")
        self._lab = None

    @contextmanager
    def lent(self, has_failed):
        """The page is replaced if the test fails, or if its controls cannot be put back."""
        if not self._lab:
            lab = Visitor(self._new_profile().new_page()).open(self._site)
            self._size = lab.page.viewport_size
            self._usual, self._lab = self._put_back(lab), lab
        lab, self._lab = self._lab, None
        try:
            yield lab
            if not has_failed() and self._is_put_back(lab) and not lab.errors:
                self._lab = lab
        finally:
            if not self._lab:
                lab.page.context.close()

    def _is_put_back(self, lab):
        # These take longer. They give the speed and the Compare form their usual values.
        seldom_needed = "/agent sarsa", "/play 8", "/stop"
        return any(self._put_back(lab, *more) == self._usual for more in ((), seldom_needed))

    def _put_back(self, lab, *commands):
        """Returns the state of the controls afterwards."""
        page = lab.page
        for tab in page.context.pages[1:]:
            tab.close()
        page.set_viewport_size(self._size)
        page.emulate_media(color_scheme="light", reduced_motion="no-preference")
        page.mouse.move(0, 0)
        page.evaluate(TIDY)
        lab.send("/work")  # the files go first, or a restart would run the test's code again
        files = page.locator("#work-list li > .row [data-does=delete]")
        names = files.evaluate_all("(buttons) => buttons.map((button) => button.dataset.target)")
        lab.send(*(f"/work delete {name}" for name in names))
        progress = json.loads(lab.download("/save"))["course"]["progress"]
        begun = [name for name in progress if name != "tour" and progress[name] != no_progress()]
        lab.send(*(f"/lesson {name} 1" for name in begun), *commands, "/lesson tour 1")
        if page.get_attribute("#show-chart", "hidden") is None:  # no command removes a comparison
            lab.choose_file("blank.json", self._blank)
            lab.send("/lesson tour 1")
        page.evaluate(CLEAR)
        return page.evaluate(CONTROLS)
