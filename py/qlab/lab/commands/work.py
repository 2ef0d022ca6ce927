"""/work: lists the shelf, and opens, renames, downloads and deletes what is on it."""

from dataclasses import replace

from qlab.lab.commands import course, maps
from qlab.lab.commands.code import CODE_TAB, switch_to
from qlab.lab.commands.files import GROUP, download
from qlab.lab.commands.settings import RESTARTED
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Slices, Text, command
from qlab.lab.shelf import ENDINGS, GIVEN, File
from qlab.lab.state import DEFAULT_AGENT, DEFAULT_GRID
from qlab.lab.views import catalogue
from qlab.lab.views.catalogue import DRAFT, is_in_use, versions_of
from qlab.text.errors import LabError, clipped, listed, suggestion
from qlab.wire.messages import Effect

ACTIONS = ("open", "rename", "download", "delete")
EMPTY = "My work is empty. The agents that you edit and the maps that you draw are kept here."


@command(
    "work",
    GROUP,
    Text("action file [version]"),
    help="Lists your agents, maps and lessons, with their drafts and earlier versions. The actions "
    "are open, download and delete, as in /work open mine.py 2, and /work rename mine.py best.",
    examples=ACTIONS,
    aliases=("shelf",),
)
def work(lab: Lab, text: str = "") -> Slices:
    if not text:
        return _listing(lab)
    word, name, rest = [*text.split(" ", 2), "", ""][:3]
    action = Choice(ACTIONS, {"remove": "delete"}).read(word, "/work")
    file = _find(lab, name)
    if action == "rename":
        return _rename(lab, file, rest)
    versions = versions_of(file)
    if rest and not versions:
        raise LabError(f"{file.file_name} has no draft and no earlier version.")
    version = Choice(tuple(versions)).read(rest, f"/work {action} {file.file_name}") if rest else ""
    if action == "download":
        stem = f"{file.name}-version-{version}" if version.isdigit() else file.name
        data = versions.get(version, file.text).encode(errors="replace")
        return download(stem + ENDINGS[file.kind], data, chosen=False)
    if action == "delete":
        return _delete_version(lab, file, version) if version else _delete(lab, file)
    return (yield from _open(lab, file, version))


def _find(lab: Lab, typed: str) -> File:
    word = typed.lower().replace("_", "-")
    found = [file for file in lab.shelf if word in (file.file_name, file.name)]
    if len(found) > 1:
        raise LabError(f"Say which one: {listed(file.file_name for file in found)}.")
    if not found:
        hint = suggestion(word, (file.file_name for file in lab.shelf)) or " /work lists the files."
        raise LabError(f'My work has no file called "{clipped(typed)}".{hint}')
    return found[0]


def _listing(lab: Lab) -> Reply:
    files, lines = catalogue.catalogue(lab), []
    for file in files:
        lines.append(
            f"{file['file']}: {file['summary']}{' It is in use.' if file['in_use'] else ''}"
        )
        lines += [f"  {version['name']}: {version['summary']}" for version in file["versions"]]
    effect = Effect(kind="tab", name="work", data="")
    if not files:
        return Reply(EMPTY, {"files": files}, effects=[effect])
    text = f"My work has {listed((file['file'] for file in files), 'and')}."
    return Reply(text, {"files": files}, "Drafts and earlier versions", "\n".join(lines), [effect])


def _open(lab: Lab, file: File, version: str) -> Slices:
    text = versions_of(file).get(version)
    if file.kind == "lesson":
        return (yield from course.resume(lab, file.name))
    if file.kind == "map":
        if text is None and is_in_use(lab, file):
            return Reply(f"{file.name} is already on show. The table stays.")
        lab.shelf.put(file if text is None else file.with_text(text))
        return maps.grid(lab, file.name)
    lines = []
    if not is_in_use(lab, file):
        switch_to(lab, file)
        lines.append(f"The agent is now {file.name}. {RESTARTED}")
    if version.isdigit():
        lab.change_draft(text)
        lines.append(f"Version {version} is in the editor as a draft. /apply runs it.")
    return Reply("\n".join(lines) or f"{file.name} is in the editor.", effects=[CODE_TAB])


def _rename(lab: Lab, file: File, typed: str) -> Reply:
    if not typed:
        raise LabError(f"Give the new name too, as in /work rename {file.file_name} best.")
    shelf, state, progress = lab.shelf, lab.state, lab.shelf.course.progress
    name = shelf.new_name(file.kind, typed.lower().removesuffix(ENDINGS[file.kind]))
    if is_in_use(lab, file):
        if file.kind == "agent":
            state.rename_agent(name)
        elif file.kind == "map":
            state.map_name = name
        else:
            shelf.course.lesson = name
    if file.kind == "lesson" and file.name in progress:
        progress[name] = progress.pop(file.name)
    for drawn_in in (p for p in progress.values() if (file.kind, file.name) == ("map", p["map"])):
        drawn_in["map"] = name
    shelf.remove(file)
    shelf.put(renamed := replace(file, name=name))
    return Reply(f"{file.file_name} is now called {renamed.file_name}.")


def _delete_version(lab: Lab, file: File, version: str) -> Reply:
    text = versions_of(file)[version]
    kept = tuple(other for other in file.replaced if other != text)
    lab.shelf.put(replace(file, replaced=kept, draft=None if version == DRAFT else file.draft))
    return Reply(
        f"Deleted {'the draft' if version == DRAFT else f'version {version}'} of {file.file_name}."
    )


def _delete(lab: Lab, file: File) -> Reply:
    shelf, lines = lab.shelf, [f"Deleted {file.file_name}."]
    shelf.remove(file)
    if file.kind == "lesson":
        shelf.course.progress.pop(file.name, None)
        if is_in_use(lab, file):
            shelf.course.lesson, shelf.course.step = "", 0
    elif file.kind == "map" and is_in_use(lab, file):
        lines.append(maps.grid(lab, DEFAULT_GRID).text)
    elif is_in_use(lab, file) and lab.state.is_edited:
        switch_to(lab, shelf.agent(file.name if file.name in GIVEN else DEFAULT_AGENT))
        lines.append(f"The agent is now {lab.state.label}. {RESTARTED}")
    return Reply("\n".join(lines))
