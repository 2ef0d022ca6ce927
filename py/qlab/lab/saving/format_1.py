"""Turns a lab of format 1, which had no shelf, into a bench and a shelf."""

import json
import re
from typing import Any, NotRequired, TypedDict

from qlab.lab.progress import no_progress
from qlab.lab.saving.shelving import SavedCourse, shelf_of
from qlab.lab.saving.snapshot import DAMAGED_DATA, VERSION, Snapshot, parsed, require
from qlab.lab.shelf import DRAWN, GIVEN, NAME, RANDOM, File, Shelf
from qlab.running.blueprints import MapWorld, is_built_in
from qlab.running.loading import builtin_source
from qlab.running.settings import RESERVED
from qlab.wire.checking import checked
from qlab.world.grid.builtin import random_maze
from qlab.world.grid.map import Map
from qlab.world.grid.reading import read_map

FEWER = {"tour": 9, "explore": 7}  # the steps that a lesson had then, if it has more now
NO_NEW_TOPICS = ("tour",)  # a student who had finished one of these is not given its new steps


class Course(TypedDict):
    lesson: str
    step: int
    reached: dict[str, int]
    prediction: str
    custom: dict[str, str]


class Lab(TypedDict):
    format: str
    version: int
    grid: str
    map: str
    agent: str
    own: dict[str, float]
    from_map: dict[str, float]
    code: dict[str, str]
    aside: dict[str, str]
    view: str
    curve: str
    sweeps: int
    course: Course
    record: list[str]
    run: dict[str, Any] | None
    history: NotRequired[list[str]]


def from_pieces(pieces: Snapshot) -> tuple[Snapshot, Shelf]:
    """An autosave, like a link, was a head and then the history's blocks."""
    return from_document(parsed(pieces[0], Lab) | {"history": list(pieces[1:])})


def link_as_document(text: str) -> str:
    head, *blocks = text.split("\n")
    return f'{head.removesuffix("}")}, "history": {json.dumps(blocks)}}}'


def from_document(data: object) -> tuple[Snapshot, Shelf]:
    lab = checked(data, Lab, DAMAGED_DATA)
    require("history" in lab, "history")
    names = [lab["grid"], lab["agent"], *lab["code"], *lab["aside"], *lab["course"]["custom"]]
    require(all(re.fullmatch(NAME, name) for name in names), "list of names")
    require(lab["agent"] in (*GIVEN["agent"], *lab["code"]), "agent")
    shelf = Shelf()
    for name, text in lab["code"].items():
        shelf.put(File("agent", name, text, shelf.agent(name).base))
    shelf.keep_typing(lab["aside"])
    map, map_name = read_map(lab["map"]), ""
    if not _can_be_made_again(lab["grid"], map):
        map_name = shelf.add(File("map", DRAWN, map.text, lab["grid"])).name
    course = _course(lab["course"], shelf)
    fields: dict[str, Any] = dict(lab)
    kept = ("grid", "agent", "from_map", "view", "curve", "sweeps")
    head = {"version": VERSION, "map": map.text, "strayed": False} | {
        key: fields[key] for key in kept
    }
    head |= {
        "map_name": map_name,
        "source": shelf.agent(lab["agent"]).own_text,
        "record": _record(lab),
    }
    # A parameter's value applied to every agent that had one of that name.
    shared = {name: value for name, value in lab["own"].items() if name not in RESERVED}
    head["own"] = {name: value for name, value in lab["own"].items() if name in RESERVED}
    head["parameters"] = dict.fromkeys(shelf.agents, shared) if shared else {}
    bench = json.dumps(head), _run(lab["run"]), "", *lab["history"]
    return bench, shelf_of(list(shelf), course)


def _can_be_made_again(grid: str, map: Map) -> bool:
    if grid == RANDOM and (made := re.search(r"(\d\d?), seed (\d{1,4})$", map.title)):
        return int(made[1]) > 2 and map.rows == random_maze(int(made[1]), int(made[2])).rows
    return is_built_in(grid, MapWorld(map))


def _course(old: Course, shelf: Shelf) -> SavedCourse:
    names = {n: shelf.add(File("lesson", n, text)).name for n, text in old["custom"].items()}
    lesson, step, progress = names.get(old["lesson"], old["lesson"]), old["step"], {}
    for stored, reached in ({old["lesson"]: old["step"]} | old["reached"]).items():
        name = names.get(stored, stored)
        require(name in shelf.lessons, "lesson")
        count = len(shelf.lesson(name)["step"])
        progress[name] = no_progress()
        progress[name]["finished"] = reached >= FEWER.get(name, count)
        if progress[name]["finished"] and name in NO_NEW_TOPICS:
            reached = count
            if name == lesson and step + 1 >= FEWER[name]:
                step = count
        progress[name]["reached"] = reached
    progress[lesson]["prediction"] = old["prediction"]
    return SavedCourse(lesson=lesson, step=step, progress=progress)


def _record(lab: Lab) -> list[str]:
    """It held every text that was ever applied. The present run depends on none of the old ones."""
    current = {f"/apply {json.dumps(text)}" for text in lab["code"].values()}
    kept = [line for line in lab["record"] if line in current or not line.startswith("/apply ")]
    # An agent of the user's own may have a name that is now built in. It becomes an edit of that.
    fresh = f"/apply {json.dumps(builtin_source('template'))}"
    now = {f"/new {name}": [f"/agent {name}", fresh] for name in GIVEN["agent"]}
    return [new for line in kept for new in now.get(line, [line])]


def _run(old: dict[str, Any] | None) -> str:
    if old is None:
        return ""
    require(isinstance(old.get("agent"), dict), "agent")
    variables = {f"self.{name}": value for name, value in old.pop("agent").items()}
    return json.dumps({"variables": variables} | old)
