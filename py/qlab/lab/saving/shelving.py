"""The shelf as text: an index in JSON, then each text once, so that an edit sends little."""

import json
import re
from typing import NotRequired, TypedDict

from qlab.course.lessons import LESSONS
from qlab.lab.progress import Course, Kind, Progress
from qlab.lab.saving.snapshot import Snapshot, parsed, require
from qlab.lab.shelf import NAME, RESERVED, File, Shelf, original_source


class SavedCourse(TypedDict):
    lesson: str
    step: int
    progress: dict[str, Progress]


class IndexEntry(TypedDict):
    """A file, with a number in place of each text."""

    kind: Kind
    name: str
    base: str
    text: int | None
    draft: int | None
    parameters: list[str]
    replaced: list[int]
    stub: NotRequired[int]


class Index(TypedDict):
    files: list[IndexEntry]
    course: SavedCourse
    benches: NotRequired[dict[str, list[int]]]
    marking: NotRequired[dict[str, int]]
    marked_at: NotRequired[dict[str, float]]


def take(shelf: Shelf) -> Snapshot:
    numbers: dict[str, int] = {}

    def number(text: str) -> int:
        return numbers.setdefault(text, len(numbers) + 1)

    files = [
        IndexEntry(
            kind=file.kind,
            name=file.name,
            base=file.base,
            text=None if file.own_text is None else number(file.text),
            draft=None if file.draft is None else number(file.draft),
            parameters=list(file.parameters),
            replaced=list(map(number, file.replaced)),
        )
        for file in shelf
    ]
    for entry, file in zip(files, shelf, strict=True):
        if file.stub:
            entry["stub"] = number(file.stub)
    index = {
        "files": files,
        "course": vars(shelf.course),
        "benches": {place: [*map(number, bench)] for place, bench in shelf.benches.items()},
        "marking": {key: number(text) for key, text in shelf.marking.items()},
        "marked_at": shelf.marked_at,
    }
    return json.dumps(index), *numbers


def restore(texts: Snapshot) -> Shelf:
    index = parsed(texts[0], Index)
    files = [
        File(
            entry["kind"],
            entry["name"],
            original_source(entry["base"], entry["kind"])
            if entry["text"] is None
            else texts[entry["text"]],
            entry["base"],
            None if entry["draft"] is None else texts[entry["draft"]],
            tuple(entry["parameters"]),
            tuple(texts[number] for number in entry["replaced"]),
            texts[entry["stub"]] if "stub" in entry else "",
        )
        for entry in index["files"]
    ]
    shelf = shelf_of(files, index["course"])
    for place, numbers in index.get("benches", {}).items():
        shelf.benches[place] = tuple(texts[number] for number in numbers)
    shelf.marking = {key: texts[number] for key, number in index.get("marking", {}).items()}
    shelf.marked_at = index.get("marked_at", {})
    return shelf


def shelf_of(files: list[File], course: SavedCourse) -> Shelf:
    """Checks files and progress that were stored."""
    for file in files:
        names = file.name, file.base or file.name
        require(all(re.fullmatch(NAME, name) for name in names), "list of names")
        require(_is_displaced(file) or file.name not in RESERVED[file.kind], "list of names")
    shelf = Shelf({(file.kind, file.name): file for file in files}, Course(**course))
    for file in filter(_is_displaced, files):
        shelf.rename_lesson(file, shelf.unused_name("lesson", file.name))
    lesson = shelf.course.lesson
    reached = [found["reached"] for found in course["progress"].values()]
    require(min(course["step"], *reached, 0) == 0 and lesson in ("", *shelf.lessons), "lesson")
    if lesson and shelf.course.here["reached"]:  # a later release may have shortened the lesson
        shelf.course.note(
            reached=min(shelf.course.here["reached"], len(shelf.lesson(lesson)["step"]))
        )
    shelf.course.step = min(course["step"], shelf.course.here["reached"])
    return shelf


def _is_displaced(file: File) -> bool:
    """A later release has given its name to a built-in lesson."""
    return file.kind == "lesson" and file.name in LESSONS
