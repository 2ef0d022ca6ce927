"""Short signs for actions: the way that a name points, or its first letters."""

from collections.abc import Sequence

from qlab.text.cells import MOVES, move_named


def direction_of(name: str) -> int | None:
    """The number of a move. One letter is not enough: r may stand for rock."""
    usual = name if len(name) == 1 and name.isalpha() else move_named(name)
    return MOVES.index(usual) if usual in MOVES else None


def initials(names: Sequence[str]) -> list[str]:
    """As few letters as tell the names apart, or else their numbers. A direction needs none."""
    others = [name for name in names if direction_of(name) is None]
    if all(len(name) <= 3 and not name.isalpha() for name in others):
        return [*names]
    for length in (1, 2, 3):
        if len({name[:length].capitalize() for name in others}) == len(others):
            return [name[:length].capitalize() for name in names]
    return [f"#{number}" for number in range(1, len(names) + 1)]
