"""The parts of index.html that derive from the lab, so that they are there at first paint."""

import json
import re
from html import escape

from qlab.course.figures import FIGURES, title_of
from qlab.course.glossary import terms
from qlab.course.lessons import LESSONS
from qlab.course.markup import paragraphs
from qlab.lab import Lab
from qlab.lab.commands.help import by_group
from qlab.lab.grammar import SPELLINGS
from qlab.lab.lessons import card
from qlab.page.html import actions_html, knob_html, options_html, paragraphs_html
from qlab.running.loading import FAMILIES
from qlab.running.settings import MAIN, RULES, SETTINGS
from qlab.wire.parts import FIRST_SCREEN
from qlab.world.grid.builtin import GRIDS
from qlab.world.textbook import TEXTBOOK
from sitebuild.picture import first_picture


def parts() -> dict[str, str]:
    tour = card.view(Lab())
    others = [setting for name, setting in (RULES | SETTINGS).items() if name not in MAIN]
    families = "".join(_group(*family) for family in FAMILIES.items())
    return {
        "worlds": _group("Grids", (*GRIDS, "random"))
        + _group("Written in Python", TEXTBOOK)
        + '<optgroup id="own-worlds" label="Your own" hidden></optgroup>'
        # Safari shows a hidden option, so it is disabled too.
        + '<option value="custom" translate="no" disabled hidden>custom</option>',
        "families": families,
        "picture": first_picture(),
        "agents": families + '<optgroup id="own-agents" label="Your own" hidden></optgroup>',
        "sliders": "".join(
            knob_html(s.knob(), f"/{s.name}", s.default, not s.range.whole, part=s.name)
            for s in MAIN.values()
        ),
        "fields": "".join(knob_html(s.knob(), f"/set {s.name}", s.default, False) for s in others),
        "figures": "".join(
            f'<button data-command="/figure {name}">{escape(title_of(name))}</button>'
            for name in FIGURES
        ),
        "lessons": options_html(LESSONS),
        "count": f'<span id="lesson-count" class="hint" data-place="{tour["place"]}">'
        f"{tour['count']}</span>",
        "lesson": paragraphs_html(tour["paragraphs"]),
        "action": actions_html(tour["actions"]),
        "glossary": "".join(
            f'<article tabindex="-1" data-term="{escape(term["names"][0])}">'
            f"<h2>{escape(term['title'])}</h2>{paragraphs_html(paragraphs(term['text']))}</article>"
            for term in terms()
        ),
    }


def first_screen(page: str) -> str:
    """Marks each element that a newcomer does not see yet, as static/js/parts.js does later."""

    def marked(found: re.Match[str]) -> str:
        return found[0] if set(found[1].split()) & set(FIRST_SCREEN) else f"{found[0]} data-away"

    page = page.replace("<html ", f'<html data-shown="{" ".join(FIRST_SCREEN)}" ', 1)
    return re.sub(r' data-part="([a-z ]+)"', marked, page)


def _group(label: str, names: tuple[str, ...]) -> str:
    return f'<optgroup label="{label}">{options_html({name: name for name in names})}</optgroup>'


def command_list() -> str:
    """For completion in the command box."""
    commands = [command for _, group in by_group() for command in group]
    listed = [
        {"name": name, "usage": c.usage.replace(c.name, name, 1), "examples": c.examples}
        | {"spellings": [word for word, meant in SPELLINGS.items() if meant == name]}
        for c in commands
        for name in c.names
    ]
    return json.dumps(listed, separators=(",", ":"))
