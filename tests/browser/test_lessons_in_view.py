"""Every step of every lesson, on a laptop and on a phone."""

import re

import pytest

from browser.viewport import LAPTOP, PHONE, height_of, out_of_sight, resize
from browser.visitor import Visitor
from qlab.course.lessons import LESSONS, builtin_text, parts_of, read_lesson

NAMES = list(LESSONS)
# A phone has these behind a tab, one tap away.
TAB_OF = {"curve": "curve", "curves": "curve", "cell": "state", "moves": "state"}
TABS = ("code", "compare", "glossary", "work")


def quick(name):
    """The same words and buttons, with comparisons that take a moment."""
    text = re.sub(r"runs=\d+ episodes=\d+", "runs=2 episodes=4", builtin_text(name))
    return text.replace("/episode 300", "/episode 3").replace("episodes >= 300", "episodes >= 3")


def needed(page, step, size):
    stage = "#compare-chart" if page.is_visible("#results") else "#grid"
    selectors = [
        stage,
        "#lesson-text",
        "#lesson :is(button, input):not([hidden], [hidden] *, #lesson-tools *)",
    ]
    selectors += ["#latest", "#latest .said", "#command"]
    selectors += ["#latest .formula"] * bool(page.locator("#latest .reply > .formula").count())
    for part in parts_of(step):
        if part == "chart":
            selectors += ["#compare-chart", "#compare-key"]
        elif part in TABS or (size == PHONE and part in TAB_OF):
            selectors.append(f"#tab-{TAB_OF.get(part, part)}")
        elif part == "edit" and page.is_visible("#brushes"):
            selectors.append("[data-brush=wall]")
        elif part != "grid":
            selectors.append(f'.wanted[data-part="{part}"]')
    return stage, selectors


def problems_at(page, step, sizes):
    for size in sizes:
        resize(page, size)
        if size == PHONE and page.get_attribute("html", "data-tab") != "lesson":
            page.click("#tab-lesson")  # on a laptop, an exercise has opened its code
        stage, selectors = needed(page, step, size)
        yield from (f"{size}: {problem}" for problem in out_of_sight(page, *selectors))
        if (height := height_of(page, stage)) < (150 if size == PHONE else 230):
            yield f"{size}: {stage} is {height:.0f} px tall"


@pytest.mark.parametrize("names", [NAMES[::2], NAMES[1::2]], ids=["even", "odd"])
def test_each_step_fits_with_its_picture_and_its_reply(profile, site, names):
    lab = Visitor(profile(newcomer=True).new_page()).open(site)
    page, sizes, problems = lab.page, [LAPTOP, PHONE], []
    for name in names:
        lab.choose_file(f"quick-{name}.toml", quick(name).encode())
        for number, step in enumerate(read_lesson(quick(name))["step"], 1):
            assert page.text_content("#lesson-count").startswith(f"{number} of"), lab.reply
            if "hint" in step and "answer" in step:
                wrong = [
                    choice for choice in step.get("choices", [-77]) if choice != step["answer"]
                ]
                lab.run(f"/answer {wrong[0]}")
            problems += [f"{name} {number} {found}" for found in problems_at(page, step, sizes)]
            sizes.reverse()  # which saves one change of size
            lab.run("/next")
    assert not problems, "\n".join(problems)
    assert lab.errors == []
