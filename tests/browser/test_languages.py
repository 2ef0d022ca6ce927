"""The page as people who read and type in another language meet it."""

import pytest
from playwright.sync_api import expect

from browser.visitor import steps_of
from support import STOCK

# A translator needs a network service. This changes the page in the way that Chrome's does.
TRANSLATE = """() => {
  const translate = () => {
    const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT), texts = [];
    while (walker.nextNode()) texts.push(walker.currentNode);
    for (const text of texts) {
      const parent = text.parentElement;
      if (!text.data.trim() || text.data.includes("«") || !parent.translate || parent.matches("script, textarea")) continue;
      text.data = `«${text.data}»`;
      if (parent.matches("option")) continue;
      const [outer, inner] = [document.createElement("font"), document.createElement("font")];
      text.replaceWith(outer);
      outer.append(inner);
      inner.append(text);
    }
  };
  new MutationObserver(translate).observe(document.body, { childList: true, subtree: true });
  translate();
}"""


def test_a_translated_page_works_and_keeps_its_code(lab):
    page = lab.page
    page.evaluate(TRANSLATE)

    def press(selector):
        """Sends the click to the translator's own element."""
        page.locator(selector).first.locator("font font").first.dispatch_event("click")
        lab.ready()

    lab.click("#lesson-actions button")
    expect(page.locator("#lesson-count")).to_have_text(f"«2 of {len(steps_of('tour'))}»")
    expect(page.locator("#lesson-actions code")).to_have_text("/step")
    lab.choose_file("mine.toml", b"title = 'Mine'\n[[step]]\ntext = 'Try `/episode 3`.'")
    expect(page.locator("#lesson-text .run")).to_have_text("/episode 3")
    lab.run("/work delete mine.toml", "/step", "/oops")
    expect(page.locator(".reply.error .literal")).to_have_text(["/oops", "/help"])
    lab.apply(STOCK + "# mine")
    lab.run("/step", "/cell B2 wall", "/grid cliff", "/share")
    press("[data-copy]")
    expect(page.locator("[data-copy]")).to_have_text("«Copied»")
    page.select_option("#grids", label="my-map")
    page.select_option("#more-views", label="«Visits»")
    assert (lab.ready().status["map"][1], lab.status["view"]) == (".#...", "visits")
    for tab in ("glossary", "compare", "lesson", "code", "work"):
        press(f"#tab-{tab}")
        expect(page.locator(f"#{tab}")).to_be_visible()
    expect(page.locator("#work-list li > .row strong")).to_have_text(
        ["q-learning.py", "my-map.txt"]
    )
    press("[data-does=rename][data-target='my-map.txt']")
    page.keyboard.type("yard\n")
    expect(page.locator("#grids")).to_have_value("yard")
    press("#file-menu summary")
    press("#file-menu [data-action=earlier]")
    expect(page.locator("#earlier-dialog")).to_be_visible()

    assert page.locator(".reply.error").count() == 1
    for kept in ("code", ".said", ".formula", ".link", ".entry pre", ".cm-line", "#own-file", "#agents", "#compare-agents"):  # fmt: skip
        texts = page.locator(kept).all_text_contents()
        assert texts and "«" not in "".join(texts), kept


@pytest.mark.shared
def test_keys_are_left_to_an_input_method_while_it_composes(lab):
    lab.run("/step")
    box, session = lab.page.locator("#command"), lab.page.context.new_cdp_session(lab.page)
    session.send(
        "Input.imeSetComposition", {"text": "めい", "selectionStart": 2, "selectionEnd": 2}
    )
    for key in ("ArrowUp", "ArrowDown", "Escape"):
        session.send("Input.dispatchKeyEvent", {"type": "rawKeyDown", "key": key})
        expect(box).to_have_value("めい")
    session.send("Input.insertText", {"text": "迷"})
    box.press("ArrowUp")
    expect(box).to_have_value("/step")
