"""The picture that is there before Python is, against the canvas that replaces it."""

import io

from PIL import Image, ImageChops, ImageStat

from browser.visitor import colours_of, count, is_blue
from sitebuild.picture import first_picture

BOX = "position:fixed!important;inset:0 auto auto 0!important;z-index:99;background:var(--card);"


def test_the_first_picture_looks_like_the_canvas(lab):
    page = lab.page

    def shot():
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done, 50)))")
        return Image.open(io.BytesIO(page.locator("#grid-frame").screenshot())).convert("RGB")

    page.add_style_tag(content=":root{font-size:14px!important}")
    for width, height, scheme in ((640, 330, "light"), (370, 250, "dark")):
        page.emulate_media(color_scheme=scheme)
        size = f"width:{width}px!important;height:{height}px!important;min-height:0!important"
        page.eval_on_selector("#grid-frame", "(box, css) => box.style.cssText = css", BOX + size)
        canvas = shot()
        page.eval_on_selector(
            "#grid",
            "(grid, html) => grid.insertAdjacentHTML('afterend', html)",
            f'<div id="first-picture" style="background:var(--card)">{first_picture()}</div>',
        )
        first = shot()
        assert page.locator("#first-picture svg:visible").count() == 1
        page.eval_on_selector("#first-picture", "picture => picture.remove()")
        assert count(colours_of(first), is_blue) > 100
        assert 0 < max(ImageStat.Stat(ImageChops.difference(first, canvas)).mean) < 1.5
