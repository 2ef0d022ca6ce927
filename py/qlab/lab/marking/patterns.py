"""What several students have in common: a mistake, or their code."""

from collections import defaultdict
from collections.abc import Callable
from functools import lru_cache

from qlab.course.ids import id_key
from qlab.lab.marking.sheets import Cell, Sheet
from qlab.wire.marks import Group
from qlab.wire.results import printable

MAX_MISTAKES = 10


def commonest_mistakes(sheets: list[Sheet]) -> list[Group]:
    """A mistake that only one student made is listed only if no mistake is shared."""
    groups = _grouped(sheets, _mistake)[:MAX_MISTAKES]
    return [
        Group(question=question, text=printable(mistake), keys=[sheet.key for sheet in found])
        for (question, mistake), found in [group for group in groups if group[1][1:]] or groups
    ]


def identical_code(sheets: list[Sheet]) -> list[Group]:
    """Two files of one student are not a group."""
    return [
        Group(question=question, text="The code is identical.", keys=[sheet.key for sheet in found])
        for (question, _), found in _grouped(sheets, _code)
        if len({id_key(sheet.id) for sheet in found}) > 1
    ]


def _grouped(
    sheets: list[Sheet], trait: Callable[[Cell], str]
) -> list[tuple[tuple[int, str], list[Sheet]]]:
    """The largest group is first. Cells with an empty trait are in none."""
    groups = defaultdict(list)
    for sheet in sheets:
        for question, cell in enumerate(sheet.cells, 1):
            if not cell.is_blank and (found := trait(cell)):
                groups[question, found].append(sheet)
    return sorted(groups.items(), key=lambda group: (-len(group[1]), group[0]))


def _mistake(cell: Cell) -> str:
    return cell.result["mistake"] if cell.result and cell.result["passed"] is False else ""


def _code(cell: Cell) -> str:
    return _trimmed(cell.given["text"]) if cell.kind == "code" else ""


@lru_cache(maxsize=2048)
def _trimmed(code: str) -> str:
    return "\n".join(line.rstrip() for line in code.splitlines()).strip("\n")
