"""Commands are declared once. Parsing, /help, completion and the reference all derive from that."""

import re
from collections.abc import Callable, Generator
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeVar

from qlab.analysis.jobs import Batch
from qlab.text.errors import LabError, clipped, listed, suggestion
from qlab.text.numbers import Range, exact
from qlab.wire.messages import MAX_COMMAND, Effect, Progress, split_command

MAX_LISTED = 20  # options in an error


@dataclass
class Reply:
    text: str
    data: dict[str, Any] = field(default_factory=dict)
    more_title: str = ""  # the page hides `more` under this title until it is opened
    more: str = ""
    effects: list[Effect] = field(default_factory=list)
    draws: bool = False  # the terminal follows the reply with the picture
    folds: bool = False  # the terminal leaves `more` out if it is long
    ok: bool = True
    line: int | None = None
    in_world: bool = False  # that line is in the world's file
    fatal: bool = False
    tables: Callable[[], dict[str, Any]] = dict  # more `data`, made only if the host reads it


# A long command is a generator. Between its slices the host can draw, save, or ask it to stop.
Slices = Generator[Progress | Batch, None, Reply]
Handler = TypeVar("Handler", bound=Callable[..., Reply | Slices])


class Argument(Protocol):
    @property
    def usage(self) -> str: ...

    def read(self, text: str, command: str) -> Any: ...


@dataclass(frozen=True)
class Number:
    range: Range
    name: str = ""
    unit: str = ""  # a word that may follow, as in "20 episodes"

    @property
    def usage(self) -> str:
        return self.name or f"{exact(self.range.low)}..{exact(self.range.high)}"

    def read(self, text: str, command: str) -> float:
        return self.range.read(re.sub(rf"(?i)(?<=\d) {self.unit}s?$", "", text), command)


@dataclass(frozen=True)
class Choice:
    options: tuple[str, ...]
    synonyms: dict[str, str] = field(default_factory=dict)

    @property
    def usage(self) -> str:
        return "|".join(self.options)

    def read(self, text: str, command: str) -> str:
        word = re.sub(r"[\s_]+", "-", text.lower())
        for form in (word, self.synonyms.get(word), f"{word}s", word.removesuffix("s")):
            if form in self.options:
                return form
        shown = self.options
        if len(shown) > MAX_LISTED:
            shown = *shown[:10], f"one of {len(shown) - 10} others"
        raise LabError(
            f'{command} takes {listed(shown)}, not "{clipped(text)}".'
            + suggestion(word, self.options, f"{command} ")
        )


@dataclass(frozen=True)
class Text:
    """The rest of the line, which the handler reads for itself."""

    usage: str
    long: bool = False  # a map, a link or a whole file

    def read(self, text: str, command: str) -> str:
        return text


@dataclass(frozen=True)
class Command:
    name: str
    group: str
    help: str
    handler: Callable[..., Reply | Slices]
    argument: Argument | None
    required: bool
    restarts: bool
    examples: tuple[str, ...]  # arguments to offer for completion
    in_setup: bool  # it only changes the lab, so a lesson may run it without asking
    twin: str  # a second name, which lists and completion offer too

    @property
    def names(self) -> list[str]:
        return [self.name, self.twin] if self.twin else [self.name]

    @property
    def usage(self) -> str:
        if not self.argument:
            return f"/{self.name}"
        return f"/{self.name} " + (
            self.argument.usage if self.required else f"[{self.argument.usage}]"
        )


COMMANDS: dict[str, Command] = {}
SPELLINGS: dict[str, str] = {}  # every word that runs a command. The page gets a copy.
MAX_SHORT = 1000


def command(
    name: str,
    group: str,
    argument: Argument | None = None,
    *,
    help: str,
    required: bool = False,
    restarts: bool = False,
    aliases: tuple[str, ...] = (),
    twin: str = "",
    examples: tuple[str, ...] = (),
    in_setup: bool = False,
) -> Callable[[Handler], Handler]:
    """Declares a command. Its handler gets the lab, and the argument if one was typed."""

    def declare(handler: Handler) -> Handler:
        offered = argument.options if isinstance(argument, Choice) else examples
        COMMANDS[name] = Command(
            name, group, help, handler, argument, required, restarts, offered, in_setup, twin
        )
        names = COMMANDS[name].names
        SPELLINGS.update(dict.fromkeys([*names, *(f"{n}s" for n in names), *aliases], name))
        return handler

    return declare


def command_name(text: str) -> str:
    """The name of the command that a line would run, or nothing."""
    return SPELLINGS.get(split_command(text)[0], "")


def all_names() -> list[str]:
    return [name for found in COMMANDS.values() for name in found.names]


def find_command(word: str) -> Command:
    if word in SPELLINGS:
        return COMMANDS[SPELLINGS[word]]
    for owner in COMMANDS.values():
        if word in owner.examples:
            raise LabError(f"There is no command /{word}. Did you mean /{owner.name} {word}?")
    hint = suggestion(word, all_names(), "/") or " /help lists the commands."
    raise LabError(f"There is no command /{clipped(word)}.{hint}")


def parse(text: str) -> tuple[Command, list[Any]]:
    if len(text) > MAX_COMMAND:
        raise LabError(f"That is too long for a command: the limit is {MAX_COMMAND:,} characters.")
    word, rest = split_command(text)
    if not word:
        raise LabError("A command starts with its name, as in /step. /help lists them.")
    found = find_command(word)
    if not rest:
        if found.required:
            raise LabError(f"/{found.name} needs something after it. Write {found.usage}.")
        return found, []
    if not found.argument:
        raise LabError(f'/{found.name} takes nothing after it, so leave out "{clipped(rest)}".')
    if not (isinstance(found.argument, Text) and found.argument.long):
        if len(rest) > MAX_SHORT:
            raise LabError(f"That is too long for {found.usage}.")
        rest = " ".join(rest.split())
    return found, [found.argument.read(rest, f"/{found.name}")]
