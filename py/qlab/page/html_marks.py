"""The HTML of a class's marks. All text in it is escaped, and students' text is not translated."""

from html import escape

from qlab.text.errors import clipped
from qlab.wire.marks import Column, Group, Mark, Row, Unmarked

KINDS = {"answer": "Answer", "puzzle": "Puzzle", "code": "Code", "essay": "Essay"}
PANEL = """
<section id="marks-card" class="card" aria-labelledby="marks-title" tabindex="-1">
  <div id="marks-bar" class="bar">
    <button id="marks-back" data-shows="picture">← Lab</button>
    <h2 id="marks-title" dir="auto"></h2>
    <div class="bar scrolls">
      <button class="of-class" data-picks="marks-picker">Add files…</button>
      <button id="marks-csv" class="of-class" data-command="/export marks"
        title="/export marks">CSV</button>
      <button id="marks-gradescope" class="of-class" data-command="/export gradescope"
        title="/export gradescope">Gradescope</button>
    </div>
  </div>
  <div id="marks-status" class="bar of-class">
    <progress id="marks-progress" aria-labelledby="marks-count"></progress>
    <span id="marks-count" class="hint"></span>
    <span id="marks-waiting" class="hint"></span>
    <span class="gap"></span>
    <input id="marks-find" type="search" placeholder="Find a student" aria-label="Find a student"
      autocomplete="off">
  </div>
  <details id="marks-unmarked" open hidden>
    <summary></summary>
    <ul tabindex="0" aria-label="The files that are not marked"></ul>
    <button id="marks-dismiss" class="quiet" data-command="/mark dismiss" title="/mark dismiss"
      >Clear this list</button>
  </details>
  <div id="marks-unsaved" hidden></div>
  <div id="marks-filter" class="bar" hidden>
    <span id="marks-filter-count"></span>
    <bdi id="marks-filter-text" translate="no"></bdi>
    <button id="marks-all">Show all</button>
  </div>
  <div id="marks-empty">
    <h3>Drop the hand-ins here</h3>
    <p>Drop the zip from your course site, a folder or many files. Late work can be added at any
      time. The files stay on this computer.</p>
    <div class="bar">
      <button class="primary" data-picks="marks-picker">Choose files…</button>
      <button data-picks="marks-folder">Choose a folder…</button>
    </div>
  </div>
  <div id="marks-scroller" class="scrolls of-class">
    <table id="marks-table" role="grid" aria-labelledby="marks-title">
      <thead></thead><tbody></tbody><tfoot></tfoot>
    </table>
  </div>
  <input id="marks-picker" type="file" data-marks multiple hidden>
  <input id="marks-folder" type="file" data-marks webkitdirectory hidden>
</section>
<section id="marks-side" aria-label="Marking">
  <div id="marks-overview" tabindex="0" role="group" aria-label="The class">
    <h3>Left to mark</h3><div id="marks-left"></div>
    <p><button id="marks-go-on" data-command="/mark" title="/mark"
      >Let the lab go on marking</button></p>
    <h3>Commonest mistakes</h3><div id="marks-mistakes"></div>
    <h3>Identical code</h3><div id="marks-identical"></div>
  </div>
  <div id="marks-cell" hidden>
    <div id="marks-cell-bar" class="bar">
      <h3><bdi id="marks-who" translate="no"></bdi> <span id="marks-which"></span></h3>
      <span id="marks-place" class="hint"></span>
      <button id="marks-previous" aria-label="The previous student">↑</button>
      <button id="marks-next" aria-label="The next student">↓</button>
      <button id="marks-close">Close</button>
    </div>
    <div id="marks-work" tabindex="0" role="group" aria-labelledby="marks-who marks-which">
      <div id="marks-question" class="of-question" dir="auto"></div>
      <p id="marks-file" class="of-student" translate="no"></p>
      <div id="marks-notes"></div>
      <p id="marks-finding" class="of-question" translate="no"></p>
      <div id="marks-given" class="of-question" translate="no"></div>
      <p id="marks-blank" class="hint of-question">The student gave no answer.</p>
      <form id="marks-id-form" class="bar of-student">
        <label for="marks-id">ID</label>
        <input id="marks-id" translate="no" dir="auto" autocomplete="off" required
          aria-describedby="marks-id-error marks-id-help">
        <button>Correct the ID</button>
      </form>
      <p id="marks-id-error" class="error of-student" role="alert"></p>
      <p id="marks-id-help" class="hint of-student">A corrected ID is for the gradebook. The
        student’s variations and marks stay as they are.</p>
      <div class="bar of-student">
        <button id="marks-export-one">This student for Gradescope</button>
        <button id="marks-remove" class="danger">Remove this file</button>
      </div>
    </div>
    <form id="marks-form" class="of-question">
      <label for="marks-mark">Mark</label>
      <input id="marks-mark" inputmode="decimal" autocomplete="off" maxlength="30"
        aria-describedby="marks-out-of marks-error marks-keys">
      <span id="marks-out-of" class="hint"></span>
      <label for="marks-comment">Comment</label>
      <input id="marks-comment" dir="auto" autocomplete="off" maxlength="5000"
        enterkeyhint="next">
      <button id="marks-save" class="primary"></button>
      <button id="marks-auto" type="button" class="quiet"></button>
      <p id="marks-error" class="error" role="alert"></p>
      <p id="marks-keys" class="hint">Enter saves. ↑ and ↓ change the student. Page Down scrolls.
        Esc closes.</p>
    </form>
  </div>
</section>"""


def number(points: float) -> str:
    return f"{points:.2f}".rstrip("0").rstrip(".")


def head_html(columns: list[Column]) -> str:
    questions = "".join(
        f'<th scope="col" title="{escape(column["text"][:300])}">'
        f"<b>{n}</b> {KINDS[column['kind']]} <small>of {number(column['points'])}</small></th>"
        for n, column in enumerate(columns, 1)
    )
    total = number(sum(column["points"] for column in columns))
    return (
        f'<tr><th scope="col"><b>Student</b></th>{questions}'
        f'<th scope="col"><b>Total</b> <small>of {total}</small></th></tr>'
    )


def foot_html(means: list[float | None]) -> str:
    cells = "".join(f"<td>{'–' if mean is None else f'{mean:.1f}'}</td>" for mean in means)
    return f'<tr><th scope="row">Class mean</th>{cells}</tr>'


def row_html(key: str, cells: list[str]) -> str:
    others = "".join(f'<td tabindex="-1">{cell}</td>' for cell in cells[1:])
    return (
        f'<tr data-row="{escape(key)}"><th scope="row" tabindex="-1">{cells[0]}</th>{others}</tr>'
    )


def student_html(row: Row) -> str:
    notes = "".join(f"<small>{escape(note[:300])}</small>" for note in row["notes"])
    return f'<bdi translate="no">{escape(row["id"][:200])}</bdi>{notes}'


def mark_html(mark: Mark, out_of: float) -> str:
    if (points := mark["points"]) is None:
        style, text = "none", '–<span class="unseen"> not marked</span>'
    else:
        style, text = "full" if points >= out_of else "part" if points else "zero", number(points)
    if mark["is_changed"]:
        style, text = f"{style} changed", f'{text}<span class="unseen"> given by you</span>'
    if mark["comment"]:
        style, text = f"{style} commented", f'{text}<span class="unseen"> with a comment</span>'
    return f'<span class="mark {style}">{text}</span>'


def unsaved_mark_html(typed: str, state: str) -> str:
    words = "waiting" if state == "sent" else "not saved"
    return (
        f'<span class="mark {state}"><bdi translate="no">{escape(clipped(typed, 5)) or "…"}</bdi>'
        f'<span class="unseen"> {words}</span></span>'
    )


def total_html(row: Row) -> str:
    if all(mark["points"] is not None for mark in row["marks"]):
        return f"<b>{number(row['total'])}</b>"
    return f'{number(row["total"])}<span class="unseen"> so far</span>'


def notes_html(notes: list[str]) -> str:
    return "".join(f"<p>{escape(note)}</p>" for note in notes)


def unmarked_html(files: list[Unmarked]) -> str:
    return "".join(
        f'<li><bdi translate="no">{escape(file["file"][:300])}</bdi> '
        f"<span>{escape(file['reason'][:1000])}</span>{_restore_html(file)}</li>"
        for file in files
    )


def _restore_html(file: Unmarked) -> str:
    if not (key := file.get("key", "")).isalnum():
        return ""
    return f' <button data-command="/grade {key} restore">Put it back</button>'


def refused_html(refused: list[tuple[str, int, str]]) -> str:
    """Each has a student, a question and the reason."""
    return "".join(
        f'<div class="bar"><p><b>Not saved:</b> <bdi translate="no">{escape(clipped(who))}</bdi>, '
        f"question {question}. {escape(reason)}</p>"
        f'<button data-corrects="{n}">Correct</button><button data-discards="{n}">Discard</button>'
        "</div>"
        for n, (who, question, reason) in enumerate(refused)
    )


def left_html(columns: list[Column], left: list[int]) -> str:
    return "".join(
        f'<button data-left="{n}"><b>{count}</b><span><small>Question {n}</small> '
        f"<bdi>{escape(column['text'][:300])}</bdi></span></button>"
        for n, (column, count) in enumerate(zip(columns, left, strict=True), 1)
        if count
    ) or _hint("Nothing is left to mark.")


def groups_html(groups: list[Group]) -> str:
    return "".join(
        f'<button data-group="{n}"><b>{len(group["keys"])}</b><span>'
        f"<small>Question {group['question']}</small> "
        f'<bdi translate="no">{escape(group["text"][:300])}</bdi></span></button>'
        for n, group in enumerate(groups)
    ) or _hint("None was found.")


def _hint(text: str) -> str:
    return f'<p class="hint">{text}</p>'
