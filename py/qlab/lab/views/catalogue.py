"""The shelf as the My work list shows it."""

from functools import lru_cache

from qlab.lab.core import Lab
from qlab.lab.shelf import File
from qlab.text.errors import clipped
from qlab.text.numbers import counted
from qlab.wire.messages import WorkFile, WorkVersion

DRAFT = "draft"


def catalogue(lab: Lab) -> list[WorkFile]:
    return [
        WorkFile(
            file=file.file_name,
            summary=_summary(file),
            in_use=is_in_use(lab, file),
            versions=_versions(file),
        )
        for file in lab.shelf
    ]


def is_in_use(lab: Lab, file: File) -> bool:
    used: dict[str, str] = {code.role: code.name for code in lab.state.code.values()}
    used |= {"map": lab.state.map_name, "lesson": lab.shelf.course.lesson}
    return used.get(file.kind) == file.name


def versions_of(file: File) -> dict[str, str]:
    """The draft, then the earlier versions from the newest, by the names that /work takes."""
    numbered = {str(n): text for n, text in reversed(list(enumerate(file.earlier, 1)))}
    return numbered if file.draft is None else {DRAFT: file.draft} | numbered


def _summary(file: File) -> str:
    kind = {"agent": "An agent", "world": "A world", "map": "A map", "lesson": "A lesson"}[
        file.kind
    ]
    return f"{kind}, with its original code." if file.text == file.original else f"{kind}."


@lru_cache(maxsize=1024)
def _versions(file: File) -> list[WorkVersion]:
    return [
        WorkVersion(name=name, summary=_difference(file, text))
        for name, text in versions_of(file).items()
    ]


def _difference(file: File, text: str) -> str:
    """Enough to tell one version from another."""
    if file.kind == "map":
        return f"It has {counted(text.count('#'), 'wall')}."
    now, then = (
        [line.strip() for line in t.splitlines() if line.strip()] for t in (file.text, text)
    )
    if added := _only_in(then, now):
        return added
    if removed := _only_in(now, then):
        return f"It does not have: {removed}"
    return f"It has {counted(len(text.splitlines()), 'line')}."


def _only_in(lines: list[str], others: list[str]) -> str:
    """The first such line."""
    known = set(others)
    return next((clipped(line, 80) for line in lines if line not in known), "")
