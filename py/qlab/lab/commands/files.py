"""Commands that save, open, export and share."""

import json
import re
from collections.abc import Callable

from qlab.agents.mistakes import reporting_mistakes
from qlab.errors import CodeError, LabError, clipped
from qlab.figures import counted
from qlab.lab import files
from qlab.lab.commands.code import NEW_CODE, UNTRUSTED, open_agent
from qlab.lab.commands.course import open_lesson
from qlab.lab.commands.maps import load_map
from qlab.lab.core import Lab
from qlab.lab.grammar import COMMANDS, Choice, Reply, Text, command
from qlab.lab.saving import snapshot
from qlab.lab.saving.links import MAX_LINK, make_link, read_link
from qlab.messages import LINK_MARK, Effect, split_command
from qlab.packing import decoded, encoded

GROUP = "Files"
ONE_FILE = "q-learning-lab.html"


def _comparison_rows(lab: Lab) -> list[list[object]]:
    from qlab.lab.report import rows

    assert lab.experiment
    return rows(lab.experiment)


# Each kind's file name, and what makes its bytes. The page draws the pictures.
EXPORTS: dict[str, tuple[str, Callable[[Lab], bytes] | None]] = {
    "q": ("q-table.csv", lambda lab: files.csv_file(files.table_rows(lab.state))),
    "npy": ("q-table.npy", lambda lab: files.npy_file(lab.state)),
    "episodes": ("episodes.csv", lambda lab: files.csv_file(files.episode_rows(lab.state))),
    "map": ("map.txt", lambda lab: lab.state.run.map.text.encode()),
    "script": ("script.txt", lambda lab: files.script_file(lab.state)),
    "code": ("agent.py", lambda lab: lab.state.source(lab.state.agent).encode()),
    "compare": ("comparison.csv", lambda lab: files.csv_file(_comparison_rows(lab))),
    "grid": ("grid.png", None),
    "curve": ("curve.png", None),
    "chart": ("comparison.png", None),
}


@command("save", GROUP, Text("file"), help="Writes the whole lab to one JSON file.")
def save(lab: Lab, name: str = "") -> Reply:
    drafts = json.loads(decoded(lab.file["data"])) if lab.file else {}  # from the page's editor
    reply = _download(
        _named(name, "lab.json"), files.lab_file(lab.state, drafts), chosen=bool(name)
    )
    if lab.unsaved:
        reply.text += f"\n{lab.unsaved_note()}"
    return reply


@command(
    "open",
    GROUP,
    Text("file or link", long=True),
    help="Opens a saved lab (.json), an agent (.py), a lesson (.toml), a map or a link. "
    "/undo takes it back.",
)
def open_(lab: Lab, text: str = "") -> Reply:
    if LINK_MARK in text and not lab.file:
        saved, link = read_link(text)
        reply = _open_lab(lab, saved, "the link")
        lab.state.record = [f"/open {link}"]
        return reply
    found = files.attached(lab.file, lab.host.read, text)
    if not found:
        if lab.host.read:
            raise LabError("/open needs a file's name or a link.")
        return Reply(
            "Choose a file, or drop one on the page.",
            effects=[Effect(kind="pick", name="", data="")],
        )
    name, content = found
    suffix = name.lower().removesuffix(".txt").rpartition(".")[2]
    if suffix == "py":
        return open_agent(lab, name, content)
    if suffix == "json" or content.lstrip().startswith("{"):
        return _open_lab(lab, files.read_lab_file(content), clipped(name, 60))
    if suffix == "toml" or "[[step]]" in content:
        return open_lesson(lab, name, content)
    return load_map(lab, content)


@command(
    "export",
    GROUP,
    Text("kind [file]"),
    help="Writes the Q table (q as CSV, or npy), the episodes, the map, the script, the code, a "
    "comparison (compare) or, in the page, a PNG of the grid, the curve or the comparison (chart).",
    required=True,
    examples=tuple(EXPORTS),
)
def export(lab: Lab, text: str) -> Reply:
    word, _, name = text.partition(" ")
    synonyms = {
        "table": "q",
        "csv": "q",
        "commands": "script",
        "comparison": "compare",
        "png": "grid",
    }
    kind = Choice(tuple(EXPORTS), synonyms).read(word, "/export")
    kind = "npy" if kind == "q" and name.lower().rpartition(".")[2] == "npy" else kind
    usual, make = EXPORTS[kind]
    name = "" if usual.endswith(f".{name.lower().lstrip('.')}") else name  # as in /export q csv
    if kind in ("compare", "chart") and not lab.experiment:
        raise LabError("There is no comparison to export yet. Try /compare q-learning sarsa.")
    if kind == "code":
        usual = f"{lab.state.agent.replace('-', '_')}.py"
    file = _named(name, usual)
    if make:
        return _download(file, make(lab), chosen=bool(name))
    if not lab.host.draws:
        raise LabError("Pictures are drawn by the page. /save the lab, open it there and export.")
    return Reply(f"Saved {file}.", effects=[Effect(kind="picture", name=file, data=kind)])


@command(
    "share", GROUP, help="Makes a link that shows someone else what you see.", aliases=("link",)
)
def share(lab: Lab) -> Reply:
    address = lab.host.address
    public = address.startswith("http") and not re.match(
        r"https?://(localhost|127\.|\[::1\]|0\.0\.0\.0)", address
    )
    # A path on this disk is of no use to anyone else, and is nobody's business.
    link, dropped = make_link(lab.state, address if address.startswith("http") else ONE_FILE)
    lines = [f"Here is the link, {len(link):,} characters long."]
    if dropped:
        lines.append(
            f"To stay within {MAX_LINK:,}, it leaves out {dropped}. "
            "/save writes a file with everything."
        )
    if not public:
        lines.append(
            "Others cannot reach this copy of the lab, "
            "but they can paste the link into the command box of any copy."
        )
    if lab.unsaved:
        lines.append(lab.unsaved_note())
    return Reply(
        "\n".join(lines), {"link": link}, effects=[Effect(kind="link", name="", data=link)]
    )


def _named(typed: str, usual: str) -> str:
    """The right ending is added if it is missing, so no file of another kind is overwritten."""
    name, suffix = typed.strip("\"'") or usual, usual[usual.rindex(".") :]
    return name if name.lower().endswith(suffix) else name + suffix


def _download(name: str, data: bytes, chosen: bool) -> Reply:
    effect = Effect(kind="download", name=name, data=encoded(data))
    return Reply(f"Saved {name}.", {"file": name, "chosen": chosen}, effects=[effect])


def _open_lab(lab: Lab, saved: snapshot.Snapshot, source: str) -> Reply:
    own, head = lab.state, snapshot.head_in(saved)
    if not lab.host.trusts_code and not set(head["code"].values()) <= set(own.code.values()):
        raise LabError(UNTRUSTED)
    for line in head["record"]:
        name, rest = split_command(line)
        known = name in COMMANDS and (COMMANDS[name].in_setup or name in ("new", "restore"))
        carried = (name, rest[:1]) in (("apply", '"'), ("open", "#"))
        if not (known or carried) or not line.isprintable():
            raise LabError(f'The saved lab is damaged: its script has "{clipped(line)}".')
    if head["agent"] not in head["code"]:
        _rehearse(lab, saved)
    state = lab.state = snapshot.restore(saved)
    lab.playback = None
    lab.changed()
    # The visitor keeps their own agents, lessons and progress wherever the newcomer has none.
    others = {
        name: text for name, text in own.code.items() if name not in (state.agent, *state.code)
    }
    state.code |= others
    state.course.custom = own.course.custom | state.course.custom
    elsewhere = {name: n for name, n in own.course.reached.items() if name != state.course.lesson}
    state.course.reached = elsewhere | state.course.reached
    edited = ", with edited code" * (state.agent in state.code)
    return Reply(
        f"Opened {source}: {state.agent} on {state.grid}{edited}, after "
        f"{counted(len(state.run.history), 'episode')}. /undo returns to your own work.",
        effects=[NEW_CODE] * (bool(edited) or bool(state.aside)),
        draws=True,
    )


def _rehearse(lab: Lab, saved: snapshot.Snapshot) -> None:
    """Stock code can only fail on damaged data, so a few steps on a copy show that up."""
    try:
        with reporting_mistakes(), lab.rehearsal(saved) as copy:
            copy.table()
            copy.run.play(3)
            copy.table()
    except CodeError:
        raise LabError("The saved lab is damaged: its agent cannot go on from there.") from None
