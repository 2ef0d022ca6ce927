"""Links that a person can write, such as `#run=/grid cliff;/episode 500&show=grid,step`."""

import re
from typing import NamedTuple

from qlab.lab.grammar import COMMANDS, command_name, parse
from qlab.lab.saving.links import MAX_LINK
from qlab.text.errors import LabError, clipped, listed
from qlab.wire.messages import ANY_LINK
from qlab.wire.parts import checked_parts

MAX_COMMANDS = 100
FIELD = r"(?i)(?:^|\s*&(?:amp;|#38;)*\s*)([a-z_]+)="
CLOSERS = dict(zip("<([\"'`“‘«", ">)]\"'`”’»", strict=True))
END_OF_SENTENCE = " .,;!?*。"
INVISIBLE = "[\u00ad\u200b\u2060\ufeff]"
# A + stays where it is a number's sign, as in `goal +1` and `1e+3`, or the end of dyna-q+.
REAL_PLUS = r"(?<=[\s+:=])\+(?=\.?\d)|(?<=\de)\+(?=\d)|(?<=-q)\+(?=\+*$)"


class CommandLink(NamedTuple):
    commands: list[str]
    parts: list[str]  # of the page


def read(text: str) -> CommandLink:
    """Finds the link in the text, and checks all of it before anything runs."""
    fragment = _decoded(_fragment(text))
    if len(fragment) > MAX_LINK:
        raise LabError(f"This link is too long: the limit is {MAX_LINK:,} characters.")
    fields: dict[str, list[str]] = {"run": [], "show": []}
    _, *found = re.split(FIELD, fragment)
    for name, value in zip(found[::2], found[1::2], strict=True):
        if name.lower() not in fields:
            raise LabError(f'A link can have run= and show=, but not "{clipped(name)}=".')
        fields[name.lower()].append(value)
    commands = [_with_spaces(text) for text in ";".join(fields["run"]).split(";")]
    commands = [text for text in commands if text.strip(END_OF_SENTENCE)]
    if commands and command_name(commands[-1]) != "map":  # a map can end with a floor cell
        commands[-1] = commands[-1].rstrip(END_OF_SENTENCE)
    _check(commands)
    names = re.split(r"[\s,;+]", ",".join(fields["show"]).rstrip(END_OF_SENTENCE))
    return CommandLink(commands, checked_parts(filter(None, names)))


def write(link: CommandLink) -> str:
    """The fragment, or nothing if a link cannot hold these commands."""
    commands = re.sub(r"[^\w/;:,.=-]", _encoded, ";".join(link.commands), flags=re.ASCII)
    fragment = f"#run={commands}&show={','.join(link.parts)}"
    try:
        return fragment if len(fragment) <= MAX_LINK and read(fragment) == link else ""
    except LabError:
        return ""


def failure(number: int, command: str, error: LabError) -> str:
    return f'Command {number} of the link, "{clipped(command)}", cannot run.\n{error}'


def _check(commands: list[str]) -> None:
    if len(commands) > MAX_COMMANDS:
        raise LabError(f"This link has {len(commands):,} commands. The limit is {MAX_COMMANDS}.")
    for number, text in enumerate(commands, 1):
        try:
            if (name := command_name(text)) and not COMMANDS[name].in_setup:
                allowed = (f"/{found.name}" for found in COMMANDS.values() if found.in_setup)
                raise LabError(f"A link cannot use /{name}. It can use {listed(allowed, 'and')}.")
            parse(text)
        except LabError as error:
            raise LabError(failure(number, text, error)) from None


def _fragment(text: str) -> str:
    """The link ends at an empty line, or at the bracket or the quote that closes it."""
    mark = ANY_LINK.search(text)
    assert mark
    before, fragment = text[: mark.start()][-MAX_LINK:], text[mark.start() + 1 :]
    address = re.split(r"\s", before)[-1]
    if openers := [character for character in address if character in CLOSERS]:
        fragment = fragment.partition(CLOSERS[openers[-1]])[0]
    lines = [line.lstrip("> ").strip() for line in fragment.splitlines()]
    lines = lines[: [*lines, ""].index("")]
    # Mail breaks a long line at a space if the line has one, and otherwise anywhere.
    return ("" if "%20" in fragment else " ").join(lines).partition("```")[0]


def _decoded(text: str) -> str:
    """A % that starts no escape stays, as in `50%`. urllib is not loaded at start-up."""

    def characters(escapes: re.Match[str]) -> str:
        return bytes.fromhex(escapes[0].replace("%", "")).decode(errors="replace")

    for _ in range(2):  # a mail filter may have encoded the link again
        text = re.sub(r"(?:%[0-9a-fA-F]{2})+", characters, text)
    text = re.sub(r"\\(?=[_#&*])", "", text)  # Markdown's escapes
    return re.sub(INVISIBLE, "", text).replace("\u00a0", " ")


def _encoded(character: re.Match[str]) -> str:
    return "".join(f"%{byte:02X}" for byte in character[0].encode(errors="replace"))


def _with_spaces(command: str) -> str:
    """A web form writes + for a space."""
    return re.sub(rf"(?i)({REAL_PLUS})|\+", lambda plus: plus[1] or " ", command).strip()
