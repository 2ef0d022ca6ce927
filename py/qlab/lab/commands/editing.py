"""Commands that open and apply a user's code: an agent's file, or a world's."""

from dataclasses import replace

from qlab.lab.commands.agents import GROUP, switch_to
from qlab.lab.commands.settings import RESTARTED
from qlab.lab.commands.worlds import enter_file
from qlab.lab.core import UNTRUSTED, Lab
from qlab.lab.files import attached, name_of, unquoted
from qlab.lab.grammar import Choice, Reply, Slices, Text, command
from qlab.lab.lessons import stubs
from qlab.lab.shelf import BLANK_WORLD, File, blank
from qlab.lab.showing import show
from qlab.running.blueprints import CodedWorld
from qlab.running.mistakes import reporting_mistakes
from qlab.running.user_file import OtherRoleError, Role
from qlab.text.errors import CodeError, LabError, WorldError
from qlab.wire.messages import Effect

UNCHANGED = "The table is kept."
NO_CODE = (
    "This world is a map, so it has no code. /map shows its text, and /cell paints it. /new world "
    "starts a world in Python."
)
ROLES = Choice(("agent", "world"))
FIRST_NAMES: dict[Role, str] = {"agent": "my-agent", "world": BLANK_WORLD}
OTHER: dict[Role, Role] = {"agent": "world", "world": "agent"}


@command(
    "code",
    GROUP,
    ROLES,
    help="Opens the code of the agent, or of the world.",
    aliases=("edit",),
    in_setup=True,
)
def code(lab: Lab, role: Role = "agent") -> Reply:
    _, name, source = lab.state.code[_with_code(lab, role)]
    text = f"This is the code that {name} runs."
    return Reply(text, {"source": source}, "The code", source, [code_tab(role)])


@command(
    "apply",
    GROUP,
    Text("[world] file", long=True),
    help="Runs the code that you have edited (Ctrl+Enter). /code opens it. In the terminal, name "
    "a file. A file with a World class in it, and no Agent class, becomes the world.",
    restarts=True,
)
def apply(lab: Lab, text: str = "") -> Slices:
    reply = _apply_named(lab, text)
    if stubs.is_being_edited(lab):
        checked = yield from stubs.check(lab, lab.shelf.course.step)
        reply.text, reply.data = f"{checked.text}\n{reply.text}", reply.data | checked.data
    return reply


def _apply_named(lab: Lab, text: str) -> Reply:
    role, text = _role_in(text)
    if (source := unquoted(text)) is None and (found := attached(lab.file, lab.host.read, text)):
        source = found[1]
    elif source is None and (text or (lab.host.read and not lab.has_draft)):
        raise LabError(
            "/apply needs code. In the page, open the code with /code and edit it. In the "
            "terminal, name a file."
        )
    elif not lab.host.trusts_code:  # a draft, too, may have come in a saved lab
        raise LabError(UNTRUSTED)
    if source is not None:
        try:
            return _apply(lab, role, source)
        except OtherRoleError:
            return _apply(lab, OTHER[role], source)
    if lab.has_draft and not lab.is_drafted("agent"):
        role = "world"
    file = lab.file_of(_with_code(lab, role))
    try:
        return _apply(lab, role, file.shown)
    except OtherRoleError:
        return _move_to_a_new_file(lab, role, file.shown)


@command(
    "new",
    GROUP,
    Text("[world] name"),
    help="Starts an agent of your own from a template. /new world starts a world of your own. You "
    "can choose it again later with /agent or /world.",
    restarts=True,
    examples=("world",),
)
def new(lab: Lab, text: str = "") -> Reply:
    role, name = _role_in(text)
    file = _new_file(lab, role, name)
    reply = start(lab, file)
    if role == "agent":
        reply.text = f"{file.name} is a new agent for you to edit.\n{reply.text}"
    else:
        reply.text = f"{file.name} is a new world for you to edit.\n{reply.text}"
    reply.effects.append(code_tab(role))
    return reply


@command(
    "restore",
    GROUP,
    ROLES,
    help="Puts back the original code of the agent, or of the world. Your code is kept, and /work "
    "lists it.",
    restarts=True,
)
def restore(lab: Lab, role: Role = "agent") -> Reply:
    _, name, was_running = lab.state.code[_with_code(lab, role)]
    file = lab.file_of(role)
    if file.text == file.shown == file.first_text == was_running:
        return Reply(f"{name} already has its original code. {UNCHANGED}")
    lab.change_draft(role, None)
    lab.shelf.put(file := lab.file_of(role).with_text(file.first_text))
    reply = Reply(UNCHANGED) if was_running == file.first_text else start(lab, file)
    reply.text = (
        f"{name} has its original code again. /undo brings your code back. It is also kept in My "
        f"work, as an earlier version.\n{reply.text}"
    )
    reply.effects += show("work")
    return reply


def open_code(lab: Lab, path: str, source: str, role: Role = "agent") -> Reply:
    """A .py file becomes an agent, or else a world, with the file's name."""
    name = name_of(path, FIRST_NAMES[role])
    empty, before = blank(role, name), dict(lab.shelf.files)
    file = lab.shelf.add(replace(empty, text=source))
    try:
        reply = _start_new_code(lab, file)
    except CodeError as error:
        lab.shelf.files = before
        if role == "agent" and isinstance(error, OtherRoleError):
            return open_code(lab, path, source, "world")
        kept = lab.keep_though_failing(replace(empty, draft=source))
        note = f"The text is kept as a draft. /work open {kept.file_name} opens it."
        raise CodeError(f"{error}\n{note}", fatal=error.fatal) from None
    if file.name != name:
        reply.text += f"\nThe name {name} is already in use, so this file is called {file.name}."
    reply.effects.append(code_tab(role))
    return reply


def start(lab: Lab, file: File, is_new_code: bool = False) -> Reply:
    """Starts a file on the bench. A value set for a world stays, unless its default has changed."""
    state = lab.state
    if file.kind == "agent":
        switch_to(lab, file, is_new_code)
        return Reply(f"{RESTARTED}{state.in_use_note}", {"agent": file.name})
    old, kept = state.blueprint, {}
    if isinstance(old, CodedWorld) and state.grid == file.name:
        defaults = CodedWorld(file.text).values.items() & CodedWorld(old.source).values.items()
        kept = {name: x for name, x in old.chosen.items() if name in dict(defaults)}
    return enter_file(lab, file, kept)


def code_tab(role: Role) -> Effect:
    return Effect(kind="tab", name="code", data=role)


def _role_in(text: str) -> tuple[Role, str]:
    """The role that the first word names, and the rest."""
    word, _, rest = text.partition(" ")
    return ("world", rest.strip()) if word.lower() == "world" else ("agent", text)


def _with_code(lab: Lab, role: Role) -> Role:
    if role not in lab.state.code:
        raise LabError(NO_CODE)
    return role


def _new_file(lab: Lab, role: Role, typed: str) -> File:
    shelf = lab.shelf
    name = shelf.unused_name(role, FIRST_NAMES[role])
    return blank(role, shelf.new_name(role, typed) if typed and typed != name else name)


def _apply(lab: Lab, role: Role, source: str) -> Reply:
    running = lab.state.code.get(role)
    file = (lab.file_of(role) if running else _new_file(lab, role, "")).with_text(source)
    if file.stub:  # the editor's text is what a student hands in
        file = file.with_draft(None)
    if running and source == running.source:
        lab.shelf.put(file)
        return Reply(f"{file.name} already runs this code. {UNCHANGED}", {role: file.name})
    return _start_new_code(lab, file)


def _move_to_a_new_file(lab: Lab, role: Role, draft: str) -> Reply:
    """For a world that was pasted over an agent's text, or an agent over a world's."""
    lab.change_draft(role, None)
    try:
        return _start_new_code(lab, _new_file(lab, OTHER[role], "").with_text(draft))
    except CodeError as error:  # the text stays where it was, so that is the file to mark
        kind = WorldError if role == "world" else CodeError
        raise kind(str(error), error.line, fatal=error.fatal) from None


def _start_new_code(lab: Lab, file: File) -> Reply:
    state = lab.state
    previous, bench = state.agent if file.kind == "agent" else state.place, vars(state).copy()
    try:
        with reporting_mistakes():
            reply = start(lab, file, is_new_code=True)
    except CodeError as error:
        vars(state).update(bench)  # so that the text can be tried in the other role
        message = f"{error}\nNothing was applied: the previous {previous} is still running."
        raise error.reworded(message) from None
    if file.own_text is None:
        headline = f"Applied: {file.name} now runs its original code."
    else:
        headline = f"Applied: {file.name} now runs your code."
    separator = " " if file.kind == "agent" else "\n"
    reply.text = f"{headline}{separator}{reply.text}"
    return reply
