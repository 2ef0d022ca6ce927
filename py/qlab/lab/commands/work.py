"""/work: lists the shelf, and opens, renames, downloads and deletes what is on it."""

from dataclasses import replace

from qlab.lab.commands import course, worlds
from qlab.lab.commands.editing import code_tab, start
from qlab.lab.commands.files import GROUP, download
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Slices, Text, command
from qlab.lab.progress import rename_files_in
from qlab.lab.shelf import ENDINGS, GIVEN, File
from qlab.lab.showing import show
from qlab.lab.state import DEFAULT_AGENT, DEFAULT_GRID
from qlab.lab.views import catalogue
from qlab.lab.views.catalogue import DRAFT, is_in_use, versions_of
from qlab.text.errors import LabError, clipped, listed, suggestion
from qlab.wire.messages import Effect

ACTIONS = ("open", "rename", "download", "delete")
EMPTY = "My work is empty. The code that you edit and the maps that you draw are kept here."


@command(
    "work",
    GROUP,
    Text("action file [version]"),
    help="Lists your agents, worlds, maps and lessons, with their drafts and earlier versions. "
    "The actions are open, download and delete, as in /work open mine.py 2, and "
    "/work rename mine.py best.",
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
        return download(lab, stem + ENDINGS[file.kind], data, chosen=False)
    if action == "delete":
        return _delete_version(lab, file, version) if version else _delete(lab, file)
    return (yield from _open(lab, file, version))


def _find(lab: Lab, typed: str) -> File:
    word = typed.lower().replace("_", "-")
    found = [file for file in lab.shelf if word == file.file_name]
    found = found or [f for f in lab.shelf if word in (f.name, f.name + ENDINGS[f.kind])]
    if len(found) > 1:
        raise LabError(
            f"Several files have that name. Choose {listed(file.file_name for file in found)}."
        )
    if not found:
        hint = suggestion(word, (file.file_name for file in lab.shelf)) or " /work lists the files."
        raise LabError(f'You have no file called "{clipped(typed)}".{hint}')
    return found[0]


def _listing(lab: Lab) -> Reply:
    files, lines = catalogue.catalogue(lab), []
    for file in files:
        if file["in_use"]:
            lines.append(f"{file['file']}: {file['summary']} It is in use.")
        else:
            lines.append(f"{file['file']}: {file['summary']}")
        lines += [f"  {version['name']}: {version['summary']}" for version in file["versions"]]
    effects = [Effect(kind="tab", name="work", data=""), *show("work")]
    if not files:
        return Reply(EMPTY, {"files": files}, effects=effects)
    text = f"My work has {listed((file['file'] for file in files), 'and')}."
    return Reply(text, {"files": files}, "Drafts and earlier versions", "\n".join(lines), effects)


def _open(lab: Lab, file: File, version: str) -> Slices:
    text = versions_of(file).get(version)
    if file.kind == "lesson":
        return (yield from course.resume(lab, file.name))
    if file.kind == "map":
        if text is None and is_in_use(lab, file):
            return Reply(f"{file.name} is already in use. The table is kept.")
        lab.shelf.put(file if text is None else file.with_text(text))
        return worlds.world(lab, file.name)
    lines = []
    if not is_in_use(lab, file):
        lines.append(f"The {file.kind} is now {file.name}. {start(lab, file).text}")
    if version.isdigit():
        lab.change_draft(file.kind, text)
        lines.append(f"Version {version} is in the editor as a draft. /apply runs it.")
    effects = [code_tab(file.kind), *show("code")]
    return Reply("\n".join(lines) or f"{file.name} is in the editor.", effects=effects)


def _rename(lab: Lab, file: File, typed: str) -> Reply:
    if not typed:
        raise LabError(f"Give the new name too, as in /work rename {file.file_name} best.")
    shelf, state = lab.shelf, lab.state
    name = shelf.new_name(file.kind, typed.lower().removesuffix(ENDINGS[file.kind]))
    if is_in_use(lab, file):
        if file.kind == "map":
            state.map_name = name
        elif file.kind != "lesson":
            state.rename(file.kind, name)
    if file.kind == "lesson":
        shelf.rename_lesson(file, name)
    for progress in shelf.course.progress.values():
        rename_files_in(progress, {(file.kind, file.name): name})
    shelf.remove(file)
    shelf.put(renamed := replace(file, name=name))
    return Reply(f"{file.file_name} is now called {renamed.file_name}.")


def _delete_version(lab: Lab, file: File, version: str) -> Reply:
    text = versions_of(file)[version]
    kept = tuple(other for other in file.replaced if other != text)
    lab.shelf.put(replace(file, replaced=kept, draft=None if version == DRAFT else file.draft))
    if version == DRAFT:
        return Reply(f"The draft of {file.file_name} was deleted.")
    return Reply(f"Version {version} of {file.file_name} was deleted.")


def _delete(lab: Lab, file: File) -> Reply:
    shelf, lines = lab.shelf, [f"{file.file_name} was deleted."]
    shelf.remove(file)
    if file.kind == "lesson":
        shelf.course.progress.pop(file.name, None)
        shelf.forget_benches(file.name)
        if is_in_use(lab, file):
            shelf.course.lesson, shelf.course.step = "", 0
    elif is_in_use(lab, file) and (file.kind == "map" or lab.state.code[file.kind].is_edited):
        is_given = file.name in GIVEN.get(file.kind, ())
        if file.kind == "agent":
            reply = start(lab, shelf.agent(file.name if is_given else DEFAULT_AGENT))
            lines.append(f"The agent is now {lab.state.label}. {reply.text}")
        else:
            lines.append(worlds.world(lab, file.name if is_given else DEFAULT_GRID).text)
    return Reply("\n".join(lines))
