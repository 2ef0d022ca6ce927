"""The glossary, and help on the commands."""

from itertools import groupby

from qlab.course import glossary as words
from qlab.course.markup import plain
from qlab.lab.commands.course import GROUP
from qlab.lab.core import Lab
from qlab.lab.grammar import COMMANDS, Command, Reply, Text, all_names, command, find_command
from qlab.wire.messages import Effect, split_command

GROUPS = (
    "Learn",
    "Settings",
    "Look",
    "Worlds",
    "The exact answer",
    "Agents and code",
    "Files",
    GROUP,
    "Homework",
)


@command("glossary", GROUP, Text("term"), help="Explains a term, or lists them all.")
def glossary(lab: Lab, word: str = "") -> Reply:
    if not word:
        titles = [term["title"] for term in words.terms()]
        return Reply(
            "\n".join(titles),
            {"terms": titles},
            effects=[Effect(kind="tab", name="glossary", data="")],
        )
    term = words.look_up(word)
    return Reply(f"{term['title']}\n{plain(term['text'])}", {"term": term["title"]})


@command("help", GROUP, Text("command"), help="Lists the commands, or explains one.")
def help_(lab: Lab, name: str = "") -> Reply:
    if name:
        found = find_command(split_command(name)[0] or name)
        lines = [found.usage, found.help]
        if found.restarts:
            lines.append("↺ It resets the table and the curve.")
        return Reply("\n".join(lines))
    lines = [
        f"{group}: {' '.join(f'/{n}' for c in commands for n in c.names)}"
        for group, commands in by_group()
    ]
    headline = "These are the commands. To learn about one, add its name, as in /help step."
    return Reply("\n".join([headline, *lines]), {"commands": all_names()})


def by_group() -> list[tuple[str, list[Command]]]:
    ordered = sorted(COMMANDS.values(), key=lambda found: GROUPS.index(found.group))
    return [(group, list(found)) for group, found in groupby(ordered, lambda found: found.group)]
