"""Commands that write files: the whole lab, or one part of it."""

from collections.abc import Callable
from dataclasses import replace

from qlab.lab import files
from qlab.lab.commands.agents import with_draft_note
from qlab.lab.commands.maps import map_of
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Text, command
from qlab.lab.lessons import tutor
from qlab.lab.saving import comparisons, figures, saved, snapshot
from qlab.lab.shelf import Shelf
from qlab.text.errors import LabError, listed
from qlab.wire.messages import MAX_FILE, Effect
from qlab.wire.packing import encoded

GROUP = "Files"
WAY_OUT = (
    "Downloads work when the lab is in its own tab. "
    "To take your experiment there, paste the link from /share into a new tab."
)
LEFT_OUT = (
    "It leaves out the teacher's copy of each assignment, your work on its questions, and the "
    "marks. /save private writes a file that has them."
)
PRIVATE = "It has the teacher's answers and the marks. Do not give it to students."


def _comparison_file(lab: Lab) -> bytes:
    if figure := figures.figure_in(lab.state.comparison):
        return files.csv_file(figures.rows(figure))
    return files.csv_file(comparisons.rows(comparisons.read(lab.state.comparison)))


def _world_text(lab: Lab) -> str:
    return lab.state.code["world"].source


FORMATS = ("png", "svg", "pdf")  # of a picture from the terminal
# Each kind's file name, and what makes its bytes. The host draws the pictures.
EXPORTS: dict[str, tuple[str, Callable[[Lab], bytes] | None]] = {
    "q": ("q-table.csv", lambda lab: files.csv_file(files.table_rows(lab.state))),
    "npy": ("q-table.npy", lambda lab: files.npy_file(lab.state)),
    "episodes": ("episodes.csv", lambda lab: files.csv_file(files.episode_rows(lab.state))),
    "map": ("map.txt", lambda lab: map_of(lab).text.encode()),
    "script": ("script.txt", lambda lab: files.script_file(lab.state)),
    "code": ("agent.py", lambda lab: lab.state.source.encode()),
    "world": ("world.py", lambda lab: _world_text(lab).encode()),
    "compare": ("comparison.csv", _comparison_file),
    "grid": ("grid.png", None),
    "curve": ("curve.png", None),
    "chart": ("comparison.png", None),
}
OF_A_CLASS = ("marks", "gradescope")  # these name their own files


@command(
    "save",
    GROUP,
    Text("[private] file"),
    help="Writes the lab to one JSON file: the experiment, your files and your lesson progress, "
    "but no earlier versions. Only /save private has a teacher's copy of an assignment, and marks.",
    examples=("private",),
)
def save(lab: Lab, name: str = "") -> Reply:
    from qlab.lab.homework import private

    word, _, rest = name.partition(" ")
    shelf, state, usual, notes = replace(lab.shelf), lab.state, "lab.json", []
    if shelf.marking or private.private_files(shelf):
        if word.lower() == "private":
            name, usual, notes = rest, "private-lab.json", [PRIVATE]
        else:
            shelf, notes = private.public_part(shelf), [LEFT_OUT]
            with state.program.undisturbed():
                state = Lab().state if private.is_bench_private(lab) else state
    if shelf.in_assignment and not shelf.has_teachers_copy_open:
        notes.append("This is not the file to hand in. /handin writes that.")
    shelf.files = {key: file for key, file in shelf.files.items() if not file.is_untouched}
    bench, notes = snapshot.take(state)[0], [files_line(shelf), *notes]
    data = saved.write(saved.Saved(bench, shelf))
    if len(data) > MAX_FILE and lab.state.comparison:
        data = saved.write(saved.Saved(snapshot.without_comparison(bench), shelf))
        notes.append("The comparison is too large to go in it. /export compare writes that.")
    if len(data) > MAX_FILE:
        raise LabError(
            f"This lab is too large to open again: the limit is {MAX_FILE // 10**6} MB. "
            "Delete some files in My work, or /reset the experiment."
        )
    if lab.unsaved:
        notes.append(lab.unsaved_note())
    reply = download(lab, named(name, usual), data, chosen=bool(name))
    reply.text = "\n".join([reply.text, *notes])
    return reply


@command(
    "export",
    GROUP,
    Text("kind [file]"),
    help="Writes the Q table (q as CSV, or npy), the episodes, the map, the script, the agent's "
    "code, the world, a comparison (compare), or a picture of the world (grid), the curve or the "
    "comparison (chart). After /figure, compare and chart write the figure. A picture is a PNG; "
    "the terminal also writes SVG and PDF. After /mark, marks writes a CSV for a gradebook, and "
    "gradescope writes each student's results.json, or one student's if their ID follows.",
    required=True,
    examples=(*EXPORTS, *OF_A_CLASS),
)
def export(lab: Lab, text: str) -> Reply:
    word, _, name = text.partition(" ")
    synonyms = {
        "table": "q",
        "csv": "q",
        "commands": "script",
        "comparison": "compare",
        "grades": "marks",
        "png": "grid",
        "picture": "grid",
    }
    ending = name.strip("\"'").lower().rpartition(".")[2]
    synonyms["figure"] = "compare" if ending == "csv" else "chart"
    kind = Choice((*EXPORTS, *OF_A_CLASS), synonyms).read(word, "/export")
    if kind in OF_A_CLASS:
        return _export_class(lab, kind, name)
    kind = "npy" if kind == "q" and ending == "npy" else kind
    kind = "map" if kind == "world" and lab.state.is_on_a_map else kind
    usual, make = EXPORTS[kind]
    if figure := figures.figure_in(lab.state.comparison):
        usual = usual.replace("comparison", f"figure-{figure['name'].replace(' ', '-')}")
    if not make and ending in FORMATS[1:]:
        if not lab.host.draw:
            raise LabError("The page writes pictures as PNG. The terminal also writes SVG and PDF.")
        usual = usual.replace(FORMATS[0], ending)
    name = "" if usual.endswith(f".{name.lower().lstrip('.')}") else name  # as in /export q csv
    if kind in ("compare", "chart") and not lab.state.comparison:
        raise LabError(
            "There is no comparison to export yet. Try /compare q-learning sarsa, or /figure 6.5."
        )
    if kind in ("code", "world"):
        stem = lab.state.agent if kind == "code" else lab.state.grid
        usual = f"{stem.replace('-', '_')}.py"
    file = named(name, usual)
    if kind in ("map", "script"):
        tutor.refuse_to_reveal(lab)
    if make:
        reply = download(lab, file, make(lab), chosen=bool(name))
        return with_draft_note(lab, reply) if kind in ("code", "world") else reply
    if lab.host.draw:
        return download(lab, file, lab.host.draw(lab, kind, usual.rpartition(".")[2]), bool(name))
    return Reply(_outcome(lab, file), effects=[Effect(kind="picture", name=file, data=kind)])


def _export_class(lab: Lab, kind: str, text: str) -> Reply:
    from qlab.lab.marking import exports

    make = exports.gradebook_file if kind == "marks" else exports.gradescope_file
    usual, typed, data, notes = make(lab.shelf, text)
    typed = "" if usual.endswith(f".{typed.lower().lstrip('.')}") else typed
    reply = download(lab, named(typed, usual), data, chosen=bool(typed))
    reply.text = "\n".join([reply.text, *notes])
    return reply


def files_line(shelf: Shelf) -> str:
    """Says which files a saved lab or a link holds."""
    names = [f.file_name if f.draft is None else f"{f.file_name} (with its draft)" for f in shelf]
    return f"Your files in it: {listed(names, 'and')}." if names else "It holds no files of yours."


def named(typed: str, usual: str) -> str:
    """The right ending is added if it is missing, so no file of another kind is overwritten."""
    name, suffix = typed.strip("\"'") or usual, usual[usual.rindex(".") :]
    return name if name.lower().endswith(suffix) else name + suffix


def download(lab: Lab, name: str, data: bytes, chosen: bool) -> Reply:
    effect = Effect(kind="download", name=name, data=encoded(data))
    return Reply(_outcome(lab, name), {"file": name, "chosen": chosen}, effects=[effect])


def _outcome(lab: Lab, name: str) -> str:
    """Says only as much about a download as the host knows."""
    if lab.host.downloads == "blocked":
        raise LabError(f"This frame blocks downloads, so the lab cannot give you {name}. {WAY_OUT}")
    if lab.host.downloads == "unknown":
        return (
            f"The lab asked your browser to download {name}. The site that shows the lab may "
            f"block that, so check that the file arrives. {WAY_OUT}"
        )
    return f"Saved {name}."
