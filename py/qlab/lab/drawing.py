"""The grid as text, for the terminal and for screen readers."""

from itertools import pairwise

from qlab.cells import ARROWS, OFFSETS, column_name
from qlab.lab.picture import picture_of
from qlab.lab.state import State
from qlab.messages import HIDDEN, Picture
from qlab.packing import decoded


def grid_text(state: State) -> str:
    """[Brackets] mark the agent, and ! follows a wrong arrow."""
    map = state.run.world.map
    picture = picture_of(state, state.table(), max_labelled=1000)
    shades, arrows, trail = (
        decoded(picture["shades"]),
        decoded(picture["arrows"]),
        _trail(picture, map.columns),
    )

    def cell(s: int) -> str:
        letter = map.cells[s]
        if state.view == "hidden" and shades[s] == HIDDEN:
            return "?"
        if not state.run.world.landings[s]:
            return letter
        if state.view == "q":
            values = picture["labels"][4 * s : 4 * s + 4]
            text = " ".join(arrow + value for arrow, value in zip(ARROWS, values, strict=True))
        elif state.view == "path":
            text = trail.get(s, ".")
        else:
            bits = arrows[s] if arrows else 0
            text = "".join(picture["labels"][s : s + 1])
            text += "".join(
                ARROWS[a] + "!" * (bits >> a + 4 & 1) for a in range(4) if bits >> a & 1
            )
        text = text if letter == "." else f"{letter} {text}"
        return f"[{text}]" if s == state.run.s else text

    cells = [cell(s) for s in range(len(map.cells))]
    width = max(len(text) for text in cells) + 2
    lines = ["  " + "".join(column_name(c).center(width) for c in range(map.columns))]
    for row in range(len(map.rows)):
        part = cells[row * map.columns : (row + 1) * map.columns]
        lines.append(f"{row + 1:>2}" + "".join(text.center(width) for text in part))
    return "\n".join(line.rstrip() for line in lines)


def _trail(picture: Picture, columns: int) -> dict[int, str]:
    path = picture["path"]
    trail = dict.fromkeys(path[-1:], "?")
    for s, s2 in pairwise(path):
        offset = (s2 // columns - s // columns, s2 % columns - s % columns)
        trail[s] = ARROWS[OFFSETS.index(offset)] if offset in OFFSETS else "*"
    return trail
