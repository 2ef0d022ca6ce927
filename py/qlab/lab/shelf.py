"""The shelf: what a person made. Nothing that happens to the bench takes anything off it."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import chain, count
from time import time
from zlib import crc32

from qlab.course.assignments import is_assignment, is_teachers_copy
from qlab.course.checking.exercises import EXERCISES, read_exercise
from qlab.course.ids import id_key
from qlab.course.lessons import LESSONS, Lesson, Step, builtin_text, read_lesson
from qlab.lab.progress import Answer, Course, Kind, Names, joined, rename_files_in
from qlab.running.blueprints import WORLDS
from qlab.running.loading import AGENTS, EXAMPLES, builtin_source
from qlab.running.user_file import Role
from qlab.text.errors import LabError, clipped
from qlab.world.textbook import TEXTBOOK, builtin_world

ENDINGS: dict[Kind, str] = {"agent": ".py", "world": ".py", "map": ".txt", "lesson": ".toml"}
WORLD_FOLDER = "worlds/"  # before a world's name, since an agent can have the same one
ANSWER_FOLDER = "answers/"  # before a step's place, for what is being typed on its card
STUBS = tuple(f"my-{exercise}" for exercise in EXERCISES)
BLANK_WORLD = "my-world"
# The files of Python that every lab has.
GIVEN: dict[Kind, tuple[str, ...]] = {
    "agent": (*AGENTS, *EXAMPLES, *STUBS),
    "world": (*TEXTBOOK, BLANK_WORLD),
}
ORIGINAL = "original"  # /compare's word for an edited agent's first form
CUSTOM, RANDOM = "custom", "random"  # the grids that are not built in
DRAWN = "my-map"  # the first name for a map that has none
LESSON_VERBS = ("back", "restart", "setup", "keep", "next", "close")
# Commands already use these words for something else.
RESERVED: dict[Kind, tuple[str, ...]] = {
    "agent": (ORIGINAL,),
    "world": (*(name for name in WORLDS if name not in TEXTBOOK), CUSTOM, RANDOM),
    "map": (*WORLDS, BLANK_WORLD, CUSTOM, RANDOM),
    "lesson": (*LESSONS, *LESSON_VERBS),
}
NAME = r"[^\W_][^\s!-,./:-@\[-`{-~]{0,49}"  # letters and digits of any script, and hyphens


def original_source(name: str, kind: Kind = "agent") -> str:
    """A file of Python before any edit. A new one starts from a template."""
    if kind != "agent":
        return builtin_world(name) if kind == "world" else ""
    if name in STUBS:
        return read_exercise(name.removeprefix("my-"))["stub"]
    return builtin_source(name if name in GIVEN["agent"] else "template")


def name_from(words: str) -> str:
    """`My Agent (1)` gives `my-agent-1`. It is empty if there is no letter or digit."""
    text = unicodedata.normalize("NFKC", words[:200]).lower()
    spaced = "".join(c if unicodedata.category(c)[0] in "LMN" else " " for c in text)
    return re.sub(r"^\W+", "", "-".join(spaced.split()))[:40].rstrip("-")


@dataclass(frozen=True)
class File:
    kind: Kind
    name: str
    text: str
    base: str = ""  # the built-in agent or world that it began as
    draft: str | None = None  # the text in the editor, where that is not applied
    parameters: tuple[str, ...] = ()  # those that an agent had when it last ran
    replaced: tuple[str, ...] = ()  # every other text that it has had, oldest first
    stub: str = ""  # the text that a lesson gave, if the file answers one of its steps

    @property
    def file_name(self) -> str:
        return self.key + ENDINGS[self.kind]

    @property
    def key(self) -> str:
        """What the editor calls it."""
        return WORLD_FOLDER + self.name if self.kind == "world" else self.name

    @property
    def original(self) -> str:
        return original_source(self.base, self.kind)

    @property
    def first_text(self) -> str:
        return self.stub or self.original

    @property
    def shown(self) -> str:
        return self.text if self.draft is None else self.draft

    @property
    def checksum(self) -> int:
        return crc32(self.shown.encode(errors="replace"))

    @property
    def earlier(self) -> list[str]:
        return [text for text in self.replaced if text not in (self.text, self.draft)]

    @property
    def own_text(self) -> str | None:
        """None while it is a built-in file's, which a later release may reword."""
        return None if self.name == self.base and self.text == self.original else self.text

    @property
    def is_untouched(self) -> bool:
        """It is now as every lab has it, whatever earlier versions it has."""
        return self.own_text is None and self.draft is None

    def keeping(self, *texts: str | None) -> "File":
        """With these texts among its earlier versions."""
        own = [text for text in texts if text is not None and text != self.original]
        return replace(self, replaced=tuple(dict.fromkeys([*self.replaced, *own])))

    def with_text(self, text: str) -> "File":
        draft = None if self.draft == text else self.draft
        return replace(self.keeping(self.text), text=text, draft=draft)

    def with_draft(self, draft: str | None) -> "File":
        """A draft that a command replaces is kept. One that the user types over is not."""
        return replace(self.keeping(self.draft), draft=None if draft == self.text else draft)

    def unapplied(self, text: str) -> "File":
        """With `text` applied, and the text that was applied left in the editor."""
        file = self.with_text(text)
        is_free = self.draft is None and self.text != self.original
        return file.with_draft(self.text) if is_free else file


def blank(role: Role, name: str) -> File:
    """A file of Python as it is before any edit."""
    return File(role, name, original_source(name, role), name if name in GIVEN[role] else "")


@dataclass
class Shelf:
    files: dict[tuple[Kind, str], File] = field(default_factory=dict)
    course: Course = field(default_factory=Course)
    # The snapshot of the bench that each question of an assignment was left with, by its place.
    benches: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # A teacher's hand-ins and marks. Only lab/marking/ reads the keys and the texts.
    marking: dict[str, str] = field(default_factory=dict)
    marked_at: dict[str, float] = field(default_factory=dict)  # each key's last change

    def __iter__(self) -> Iterator[File]:
        return iter(list(self.files.values()))

    def names(self, kind: Kind) -> list[str]:
        return [file.name for file in self if file.kind == kind]

    @property
    def agents(self) -> list[str]:
        """The built-in agents, then the user's own."""
        own = (file.name for file in self if file.kind == "agent" and not file.is_untouched)
        return list(dict.fromkeys([*AGENTS, *own]))

    @property
    def worlds(self) -> tuple[str, ...]:
        """Every name that /world takes."""
        own = *self.names("world"), *self.names("map")
        return tuple(dict.fromkeys([*WORLDS, RANDOM, BLANK_WORLD, *own]))

    @property
    def lessons(self) -> list[str]:
        return [*LESSONS, *self.names("lesson")]

    @property
    def steps(self) -> list[Step]:
        """Of the open lesson."""
        return self.lesson(self.course.lesson)["step"] if self.course.lesson else []

    @property
    def in_assignment(self) -> bool:
        return bool(self.course.lesson) and is_assignment(self.lesson(self.course.lesson))

    @property
    def has_teachers_copy_open(self) -> bool:
        return bool(self.course.lesson) and is_teachers_copy(self.lesson(self.course.lesson))

    def lesson_text(self, name: str) -> str:
        own = self.files.get(("lesson", name))
        return own.text if own else builtin_text(name)

    def lesson(self, name: str) -> Lesson:
        return read_lesson(self.lesson_text(name))

    def code(self, role: Role, name: str) -> File:
        """An agent or a world that is not on the shelf has its original code."""
        return self.files.get((role, name)) or blank(role, name)

    def agent(self, name: str) -> File:
        return self.code("agent", name)

    def file_holding(self, answer: Answer) -> File | None:
        return self.files.get((answer.get("role", "agent"), answer.get("file", "")))

    def forget_benches(self, lesson: str) -> None:
        kept = (place for place in self.benches if place.partition("/")[0] != lesson)
        self.benches = {place: self.benches[place] for place in kept}

    def put(self, file: File) -> None:
        self.files[file.kind, file.name] = file
        if file.is_untouched and not file.earlier:
            self.remove(file)

    def remove(self, file: File) -> None:
        self.files.pop((file.kind, file.name), None)

    def add(self, file: File) -> File:
        """Never replaces a different file: the new one gets a number. Returns it as it is kept."""
        for name in self._numbered(file.kind, file.name):
            there = self.files.get((file.kind, name))
            if not there:
                file = replace(file, name=name)
            elif there.is_untouched:
                file = replace(file, name=name, replaced=there.replaced)
            elif there.text == file.text and len({there.draft, file.draft} - {None}) < 2:
                file = there if file.draft is None else replace(there, draft=file.draft)
            else:
                continue
            break
        self.put(file)
        return file

    def rename_lesson(self, file: File, name: str) -> None:
        """Its progress goes with it."""
        course = self.course
        self.remove(file)
        self.forget_benches(file.name)
        self.put(replace(file, name=name))
        course.progress = {name if n == file.name else n: p for n, p in course.progress.items()}
        if course.lesson == file.name:
            course.lesson = name

    def take_progress(self, theirs: Course, names: Names) -> None:
        """In each lesson, the further place is kept, and the later answer to each question.

        Work under another ID gets a copy of the lesson to itself, which `names` then gives.
        """
        for stored, progress in theirs.progress.items():
            name = names.get(("lesson", stored), stored)
            progress["map"] = progress["map"] if ("map", progress["map"]) in names else ""
            rename_files_in(progress, names)
            own = self.course.progress.get(name, progress)
            ids = {id_key(found["id"]) for found in (own, progress) if "id" in found}
            if len(ids) > 1 and (file := self.files.get(("lesson", name))):
                name = names["lesson", stored] = self.unused_name("lesson", name)
                self.put(replace(file, name=name))
                own = progress
            self.course.progress[name] = joined(own, progress)

    def gather(self, other: "Shelf") -> None:
        """Adds the shelf of another tab, which may share files with this one."""
        names: Names = {}
        for file in other:
            own = self.files.get((file.kind, self.name_of(file.kind, file.name, file.text)))
            if own and {own.text, *own.replaced} & {file.text, *file.replaced}:
                is_newer = own.text in file.replaced and file.text not in own.replaced
                own = own.keeping(*file.replaced, file.text, file.draft)
                self.put(own.with_text(file.text) if is_newer else own)
            else:
                own = self.add(file)
                self.put(own.keeping(*file.replaced))
            names[file.kind, file.name] = own.name
        self.take_progress(other.course, names)

    def unused_name(self, kind: Kind, stem: str) -> str:
        return next(name for name in self._numbered(kind, stem) if (kind, name) not in self.files)

    def new_name(self, kind: Kind, typed: str) -> str:
        """The name that the user typed, if a new file can have it."""
        name = name_from(typed)
        if not re.fullmatch(NAME, name):
            raise LabError(f'A name needs letters or digits, and "{clipped(typed)}" has none.')
        if name != self.unused_name(kind, name) or name in GIVEN.get(kind, ()):
            raise LabError(f"The name {name} is already in use. Choose another name.")
        return name

    def keep_typing(self, drafts: dict[str, str], when: float | None = None) -> None:
        """`when` is the time of the typing, if it was not just now."""
        for key, text in drafts.items():
            if key.startswith(ANSWER_FOLDER):
                lesson, _, step = key.removeprefix(ANSWER_FOLDER).partition("/")
                if step.isdecimal() and lesson in self.course.progress:
                    course = replace(self.course, lesson=lesson)  # it shares the progress
                    course.note_answer(int(step), Answer(text=text), when)
                continue
            name = key.removeprefix(WORLD_FOLDER)
            file = self.code("agent" if name == key else "world", name)
            self.put(replace(file, draft=None if text == file.text else text))
        self.date_code(when)

    def date_code(self, when: float | None = None) -> None:
        """An answer changes when the code in its file does."""
        for lesson, progress in [*self.course.progress.items()]:
            course = replace(self.course, lesson=lesson)
            for step, answer in progress.get("answers", {}).items():
                if step.isdecimal() and (file := self.file_holding(answer)):
                    course.note_answer(int(step), Answer(dated=file.checksum), when)

    def note_marking(self, key: str, text: str | None, when: float | None = None) -> None:
        """None deletes the text. The time stays, so that another tab's copy does not come back."""
        self.marked_at[key] = time() if when is None else when
        if text is None:
            self.marking.pop(key, None)
        else:
            self.marking[key] = text

    def name_of(self, kind: Kind, name: str, text: str) -> str:
        """The name that a file has now. It may have been renamed since it had this text."""
        if (kind, name) in self.files or text == original_source(name, kind):
            return name
        holders = (f.name for f in self if f.kind == kind and text in (f.text, *f.replaced))
        return next(holders, name)

    def _numbered(self, kind: Kind, name: str) -> Iterator[str]:
        """/world takes a map's name or a world's, so those two never share one."""
        stem = f"own-{name}" if name in RESERVED[kind] else name
        rival = {"map": "world", "world": "map"}.get(kind)
        for found in chain([stem], (f"{stem[:44]}-{number}" for number in count(2))):
            if (rival, found) not in self.files:
                yield found
