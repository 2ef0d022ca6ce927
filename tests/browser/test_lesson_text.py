from playwright.sync_api import expect

from browser.visitor import Visitor
from support import FIXTURES

SCROLLS = "(element) => element.scrollWidth > element.clientWidth"
MARKUP = """(text) => [...text.querySelectorAll("*")].flatMap((e) => [e.localName, ...e.getAttributeNames()])"""


def test_lists_links_code_and_maths_on_a_phone(profile, site):
    page = profile(viewport={"width": 390, "height": 720}).new_page()
    requests = []
    page.on("request", lambda request: requests.append(request.url))
    lab, text = Visitor(page).open(site), page.locator("#lesson-text")
    lab.choose_file("rich.toml", (FIXTURES / "rich-text.toml").read_bytes())

    expect(text.locator("math")).to_have_count(3)
    expect(text.locator("ol ul .wrong")).to_have_text(r"$\frac{1}$")
    expect(text).to_contain_text("It costs $5 and $10.")
    expect(text.locator("pre")).to_contain_text('\n    print(f"{s} <b>moved</b>')
    link = text.get_by_role("link", name="the book")
    assert link.evaluate("(a) => [a.href, a.target, a.rel]") == [
        "https://example.org/book?a=1&b=2",
        "_blank",
        "noopener noreferrer",
    ]
    assert text.locator("mfrac").bounding_box()["height"] > 25  # one part is above the other
    for selector, scrolls in {"pre": True, ".display": True, ":scope": False}.items():
        assert text.locator(selector).evaluate(SCROLLS) == scrolls
    assert not page.locator("html").evaluate(SCROLLS)
    lab.click("#lesson-text ol .run")
    expect(text.locator("math").nth(1)).to_have_text("γ=0.5")

    lab.send("/next")  # its first formula never ends, and the others must still be set
    expect(text.locator("math")).to_contain_text("<img", timeout=15_000)
    expect(text.locator(".wrong")).to_have_count(2)
    assert not {"img", "script", "id", "onerror"} & set(text.evaluate(MARKUP))
    assert text.locator("a").all_text_contents() == ["picture"]
    assert all(url.startswith((site, "data:")) for url in requests)
    assert lab.errors == []
