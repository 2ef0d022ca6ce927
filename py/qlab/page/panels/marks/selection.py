"""Which students are on show, and who comes next. It knows no browser."""

from collections.abc import Callable

from qlab.wire.marks import Group, Row


def keys_on_show(rows: list[Row], group: Group | None, search: str) -> list[str]:
    members, wanted = set(group["keys"]) if group else None, search.strip().casefold()
    return [
        row["key"]
        for row in rows
        if members is None or row["key"] in members
        if not wanted or wanted in f"{row['id']} {row['file']}".casefold()
    ]


def next_where(keys: list[str], after: str, is_wanted: Callable[[str], bool]) -> str | None:
    """It goes on from the top after the last row. With no such row as `after`, it starts there."""
    start = keys.index(after) + 1 if after in keys else 0
    return next(filter(is_wanted, [*keys[start:], *keys[:start]]), None)
