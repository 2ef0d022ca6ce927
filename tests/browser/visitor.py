"""What the browser tests do to the page, and read from it."""

import io
from collections import Counter
from contextlib import contextmanager

import numpy as np
from PIL import Image
from playwright.sync_api import expect

from qlab.course.lessons import builtin_text, read_lesson
from sitebuild.driver import SETTLED, LabPage
from sitebuild.tools import MODULES
from support import Session

GOLD, RED, GREY, WALL = (245, 184, 35), (207, 50, 50), (228, 229, 233), (69, 76, 94)
SEND = f"""async (texts) => {{
  const box = document.getElementById("command"), replies = [];
  for (box.value of texts) {{
    box.form.requestSubmit();
    const failure = await ({SETTLED})();
    if (failure !== null) throw new Error(failure);
    replies.push([...document.querySelectorAll("#log .reply")].at(-1).textContent);
  }}
  return replies;
}}"""
AUDIT = """async () => {
  const runOnly = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"];
  const { violations } = await axe.run({ runOnly, preload: false, resultTypes: ["violations"] });
  return violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => `${id}: ${html.slice(0, 120)}`));
}"""


class Visitor(LabPage):
    def send(self, *commands):
        """Submits each from inside the page, which is quicker than typing. Returns the replies."""
        return self.page.evaluate(SEND, commands)

    def run(self, *commands):
        """Only the last is typed. Returns its reply."""
        if earlier := commands[:-1]:
            self.send(*earlier)
        return super().run(commands[-1])

    def download(self, action):
        """The bytes that a command, or a click on a selector, downloads."""
        with self.page.expect_download() as arriving:
            self.send(action) if action.startswith("/") else self.page.click(action)
        return arriving.value.path().read_bytes()

    @property
    def status(self):
        """The page's numbers, by way of a saved file."""
        reader = Session()
        assert reader.open("lab.json", self.download("/save")).ok
        return reader.experiment

    def reload(self):
        self.page.reload()
        return self.ready()

    def another_tab(self, url):
        return Visitor(self.page.context.new_page()).open(url)

    def write(self, source):
        """Replaces the editor's text, as a paste does."""
        self.page.click("#tab-code")
        self.page.click(".cm-content")
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(source)

    def apply(self, source):
        self.write(source)
        self.page.keyboard.press("ControlOrMeta+Enter")
        return self.ready().reply

    @property
    def code(self):
        self.page.click("#tab-code")
        self.page.wait_for_selector(".cm-line")
        return "\n".join(self.page.locator(".cm-line").all_text_contents())

    def choose_file(self, name, data):
        with self.replying():
            self.page.set_input_files(
                "#picker", {"name": name, "mimeType": "text/plain", "buffer": data}
            )
        return self.reply

    @contextmanager
    def replying(self):
        """Waits, on leaving, for one more reply than there was on entering."""
        replies = self.page.locator("#log .reply")
        before = replies.count()
        yield
        replies.nth(before).wait_for(state="attached")
        self.ready()

    def expect_step(self, lesson, number):
        count = f"{number} of {len(steps_of(lesson))}"
        expect(self.page.locator("#lesson-count")).to_have_text(count)

    def violations(self):
        """The rules of WCAG 2.2 AA that axe finds broken in what is on show."""
        if not self.page.evaluate("'axe' in window"):
            self.page.evaluate((MODULES / "axe-core/axe.min.js").read_text(encoding="utf-8"))
        return self.page.evaluate(AUDIT)

    def picture(self, selector):
        return Image.open(io.BytesIO(self.page.locator(selector).screenshot())).convert("RGB")

    def colours(self, selector):
        return colours_of(self.picture(selector))

    def cell_centre(self, row, column, goal):
        """Finds a cell on the screen from where the golden goal, at (row, column) `goal`, is."""
        picture, box = self.picture("#grid"), self.page.locator("#grid").bounding_box()
        ys, xs = np.nonzero((np.asarray(picture) == GOLD).all(axis=2))
        left, right, top, bottom = map(int, (xs.min(), xs.max(), ys.min(), ys.max()))
        size = (right - left + 1) / 0.95
        x, y = (left + right) / 2, (top + bottom) / 2
        return box["x"] + x + (column - goal[1]) * size, box["y"] + y + (row - goal[0]) * size


def steps_of(lesson):
    return read_lesson(builtin_text(lesson))["step"]


def colours_of(picture):
    found = picture.convert("RGB").getcolors(picture.width * picture.height)
    return Counter({colour: n for n, colour in found})


def count(colours, test):
    return sum(n for colour, n in colours.items() if test(*colour))


def is_green(r, g, b):
    return g > r + 25 and g > b + 15


def is_blue(r, g, b):
    return b > r + 90 and b > g + 60
