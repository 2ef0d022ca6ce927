"""Writes the parts of the docs that derive from the product."""

from qlab.lab.commands.help import by_group
from qlab.running.settings import RULES, SETTINGS
from sitebuild.driver import LabPage, chromium, serving
from sitebuild.tools import DIST, ROOT

INTRODUCTION = """\
# Commands

<!-- `python3 build.py docs` writes this page from the commands' declarations. -->

Every button sends one of these, and `qlab run` takes the same ones. Those marked ↺ reset the table,
the curve and the random numbers. A setting's name alone shows its value.

The slash and capitals are optional, and `α`, `γ` and `ε` stand for their names. A number can be
written `0.5`, `0,5`, `.5`, `50%` or `1/2`, and a whole one `10,000`. A command that fails changes
nothing. In the page, ↑ and ↓ recall earlier commands and Tab completes one.
"""


def commands_page() -> str:
    lines = [INTRODUCTION]
    for group, commands in by_group():
        lines += [f"## {group}\n", "| command | does |", "| --- | --- |"]
        for command in commands:
            usage = command.usage.replace("|", "\\|")
            lines.append(f"| `{usage}`{' ↺' * command.restarts} | {command.help} |")
        lines.append("")
    lines += [
        "## What `/set` changes\n",
        "| name | is | takes | default |",
        "| --- | --- | --- | --- |",
    ]
    for s in (SETTINGS | RULES).values():
        lines.append(
            f"| `{s.name}`{' ↺' * s.restarts} | {s.help} | {s.range} | {s.show(s.default)} |"
        )
    lines.append(
        "\nThe rewards and the cap belong to the world, and change with it. Only a map has `slip` "
        "and the four rewards. [Agents](agents.md) and [worlds](worlds.md) add parameters of "
        "their own.\n"
    )
    return "\n".join(lines)


def take_screenshot() -> None:
    with chromium() as browser, serving(DIST) as address:
        lab = LabPage(browser.new_page(viewport={"width": 1366, "height": 720})).open(address)
        lab.run("/step", "/show cell", "/episode 20", "/episode 10", "/step")
        lab.page.get_by_text("works offline").wait_for()
        lab.page.wait_for_timeout(500)  # for the agent to finish its glide
        lab.page.screenshot(path=ROOT / "docs/screenshot.png")


if __name__ == "__main__":
    (ROOT / "docs/commands.md").write_text(commands_page(), encoding="utf-8")
    take_screenshot()
