"""What a person can see without scrolling anything."""

LAPTOP, PHONE = (1366, 657), (390, 720)
SIZES = (LAPTOP, (1024, 600), PHONE, (844, 390), (1920, 1080))
OUT_OF_SIGHT = """async (selectors) => {
  for (const _ of "12") await new Promise(requestAnimationFrame);
  const why = (element) => {
    const box = element.getBoundingClientRect();
    if (box.width < 2 || box.height < 2) return "is not shown";
    const frames = [new DOMRect(0, 0, innerWidth, innerHeight)];
    for (let outer = element.parentElement; outer; outer = outer.parentElement) {
      const { overflow, display } = getComputedStyle(outer);
      if (overflow !== "visible" && display !== "contents") frames.push(outer.getBoundingClientRect());
    }
    const holds = (f) => Math.min(box.left - f.left, box.top - f.top, f.right - box.right, f.bottom - box.bottom) > -1.5;
    if (!frames.every(holds)) return "is cut off";
    if (element.id === "lesson-text" && element.scrollHeight > element.clientHeight + 1) return "must be scrolled";
    const top = document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2);
    return element.contains(top) || top.contains(element) ? "" : `is under #${top.closest("[id]").id}`;
  };
  const page = document.documentElement;
  const found = page.scrollWidth > innerWidth || page.scrollHeight > innerHeight ? ["the page scrolls"] : [];
  for (const selector of selectors) {
    const elements = [...document.querySelectorAll(selector)];
    if (!elements.length) found.push(`${selector} is missing`);
    found.push(...elements.map(why).filter(Boolean).map((reason) => `${selector} ${reason}`));
  }
  return found;
}"""
CONTROLS = """() => [...document.querySelectorAll("a[href], button, input, select, summary, [tabindex='0']")]
  .filter((element) => element.checkVisibility() && !element.matches(".entry *")).map((element) => element.id || element.textContent)"""


def out_of_sight(page, *selectors):
    return page.evaluate(OUT_OF_SIGHT, selectors)


def resize(page, size):
    page.set_viewport_size({"width": size[0], "height": size[1]})


def height_of(page, selector):
    return page.locator(selector).bounding_box()["height"]


def controls(page):
    """All that can take the focus."""
    return page.evaluate(CONTROLS)
