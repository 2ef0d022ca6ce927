"""A saved lab: one JSON document with a bench, files and lesson progress. A link holds one too."""

import json
from typing import Any, Literal, NamedTuple, NotRequired, TypedDict

from qlab.course.lessons import check_markup, for_each_step
from qlab.lab.grammar import COMMANDS, command_name
from qlab.lab.progress import Kind
from qlab.lab.saving import comparisons, figures, format_1, snapshot
from qlab.lab.saving.shelving import SavedCourse, shelf_of
from qlab.lab.saving.snapshot import DAMAGED, DAMAGED_DATA, NOT_JSON, VERSION, Snapshot
from qlab.lab.shelf import File, Shelf, original_source
from qlab.running.blueprints import from_stored
from qlab.text.errors import LabError, clipped
from qlab.wire.checking import checked
from qlab.wire.messages import split_command

FORMAT = "q-learning-lab"
Part = Literal["comparison", "curve", "table"]


class SavedFile(TypedDict):
    """It has no earlier versions: those never leave the shelf."""

    kind: Kind
    name: str
    base: str
    text: str | None  # None is the built-in file's own
    draft: str | None
    parameters: list[str]
    stub: NotRequired[str]


class LinkNote(TypedDict):
    left_out: list[Part]
    here: bool  # the sender asked for their own place in the lesson
    at_start: bool  # the bench suits the lesson's first step


class Document(TypedDict):
    format: str
    version: int
    bench: dict[str, Any]
    files: list[SavedFile]
    course: SavedCourse
    link: NotRequired[LinkNote]
    marking: NotRequired[dict[str, str]]
    run: dict[str, Any] | None
    comparison: dict[str, Any] | None
    history: list[str]


class Saved(NamedTuple):
    bench: Snapshot
    shelf: Shelf
    link: LinkNote | None = None


def write(saved: Saved) -> bytes:
    head, run, comparison, *blocks = saved.bench
    files = [
        SavedFile(
            kind=f.kind,
            name=f.name,
            base=f.base,
            text=f.own_text,
            draft=f.draft,
            parameters=list(f.parameters),
        )
        | ({"stub": f.stub} if f.stub else {})
        for f in saved.shelf
    ]
    parts = {
        "format": json.dumps(FORMAT),
        "version": json.dumps(VERSION),
        "bench": head,
        "files": json.dumps(files),
        "course": json.dumps(vars(saved.shelf.course)),
        "link": json.dumps(saved.link) if saved.link else "",
        "marking": json.dumps(saved.shelf.marking) if saved.shelf.marking else "",
        "run": run or "null",
        "comparison": comparison or "null",
        "history": json.dumps(blocks),
    }
    lines = ",\n".join(f' "{key}": {text}' for key, text in parts.items() if text)
    return f"{{\n{lines}\n}}\n".encode()


def read(text: str) -> Saved:
    """Checks a document of any format, without running any of its code."""
    data = _json(text)
    if not isinstance(data, dict) or data.get("format") != FORMAT:
        raise LabError("This is not a saved lab. /save writes one.")
    if type(version := data.get("version")) is int and version > VERSION:
        raise LabError(
            f"This lab was saved by a newer release (format {version}; this one reads {VERSION}). "
            "Open it in a newer release of the lab."
        )
    saved = Saved(*format_1.from_document(data)) if version == 1 else _from_document(data)
    _check(saved)
    return saved


def _json(text: str) -> Any:
    try:
        return json.loads(text)
    except json.JSONDecodeError as error:
        raise LabError(f"The saved lab is damaged or incomplete, at line {error.lineno}.") from None
    except (ValueError, RecursionError):
        raise LabError(NOT_JSON) from None


def _from_document(data: object) -> Saved:
    found = checked(data, Document, DAMAGED_DATA)
    snapshot.require(found["version"] == VERSION, "format version")
    parts = found["bench"], found["run"], found["comparison"]
    bench = *("" if part is None else json.dumps(part) for part in parts), *found["history"]
    shelf = shelf_of(list(map(_file, found["files"])), found["course"])
    shelf.marking = found.get("marking", {})
    return Saved(bench, shelf, found.get("link"))


def _file(saved: SavedFile) -> File:
    original = original_source(saved["base"], saved["kind"])
    text = original if saved["text"] is None else saved["text"]
    return File(
        saved["kind"],
        saved["name"],
        text,
        saved["base"],
        saved["draft"],
        tuple(saved["parameters"]),
        stub=saved.get("stub", ""),
    )


def _check(saved: Saved) -> None:
    head, files = snapshot.head_in(saved.bench), saved.shelf.files
    for code in snapshot.code_in(saved.bench).values():
        snapshot.require(not code.is_edited or (code.role, code.name) in files, code.role)
    snapshot.require(not head["map_name"] or ("map", head["map_name"]) in files, "map")
    for line in head["record"]:
        word, rest = split_command(line)
        name = command_name(line)
        known = name in ("new", "restore") or (name and COMMANDS[name].in_setup)
        carried = (word, rest.removeprefix("world ")[:1]) in (("apply", '"'), ("open", "#"))
        if not (known or carried) or not line.isprintable():
            raise LabError(f'{DAMAGED} Its script has "{clipped(line)}".')
    for file in saved.shelf:
        if file.kind == "map":
            from_stored({"map": file.text})
        elif file.kind == "lesson":
            for_each_step(saved.shelf.lesson(file.name), check_markup)
    if saved.bench[2] and not figures.figure_in(saved.bench[2]):
        comparisons.read(saved.bench[2])
