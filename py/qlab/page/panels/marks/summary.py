"""What is said of the class as a whole: the progress, the files that failed, and the groups."""

from typing import Any

from qlab.page import dom, html_marks
from qlab.text.numbers import counted
from qlab.wire.marks import Group, Marks


class Summary:
    def __init__(self) -> None:
        self._written: dict[str, str] = {}

    def show(self, marks: Marks) -> None:
        rows, columns = marks["rows"], marks["columns"]
        given = [
            [points for row in rows if (points := row["marks"][n]["points"]) is not None]
            for n in range(len(columns))
        ]
        done, every = sum(map(len, given)), len(rows) * len(columns)
        dom.by_id("marks").classList.toggle("is-empty", not rows)
        dom.by_id("marks-title").textContent = marks["title"]
        dom.by_id("marks-progress").value = done / max(every, 1)
        count = f"{counted(len(rows), 'student')} · {done:,} of {every:,} answers marked"
        dom.by_id("marks-count").textContent = count
        means = [_mean(points) for points in (*given, [row["total"] for row in rows])]
        left = [len(rows) - len(points) for points in given]
        self._write("#marks-table tfoot", html_marks.foot_html(means))
        self._write("#marks-left", html_marks.left_html(columns, left))
        is_done = all(c["kind"] == "essay" or not n for c, n in zip(columns, left, strict=True))
        dom.by_id("marks-go-on").hidden = is_done
        self._write("#marks-mistakes", html_marks.groups_html(marks["mistakes"]))
        self._write("#marks-identical", html_marks.groups_html(_with_ids(marks)))
        fold, files = dom.by_id("marks-unmarked"), marks["unmarked"]
        if self._write("#marks-unmarked ul", html_marks.unmarked_html(files)):
            fold.hidden, fold.open = not files, True
            dom.by_id("marks-dismiss").hidden = all("key" in file for file in files)
            title = f"{counted(len(files), 'file')} not marked"
            fold.firstElementChild.textContent = title

    def show_unsaved(self, waiting: int, refused: list[tuple[str, int, str]]) -> None:
        label = f"Marks that wait to be saved: {waiting:,}" if waiting else ""
        dom.by_id("marks-waiting").textContent = label
        self._write("#marks-unsaved", html_marks.refused_html(refused))
        dom.by_id("marks-unsaved").hidden = not refused

    def _write(self, selector: str, markup: str) -> bool:
        """What has not changed is left alone, so that it keeps the focus and its scroll."""
        if self._written.get(selector) == markup:
            return False
        target: Any = dom.by_id("marks").querySelector(selector)
        self._written[selector] = target.innerHTML = markup
        return True


def _with_ids(marks: Marks) -> list[Group]:
    """Groups with identical code are told apart by their students."""
    ids = {row["key"]: row["id"] for row in marks["rows"]}
    return [
        group | {"text": ", ".join(ids.get(key, key) for key in group["keys"][:30])}
        for group in marks["identical"]
    ]


def _mean(points: list[float]) -> float | None:
    return sum(points) / len(points) if points else None
