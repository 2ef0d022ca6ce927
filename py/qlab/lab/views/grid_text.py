"""The grid as text, for the terminal and for screen readers."""

from itertools import pairwise

from qlab.lab.state import State
from qlab.lab.views.picture import grid_of, picture_of
from qlab.lab.views.reading import SURE, Reading, share
from qlab.running.mistakes import QTable
from qlab.text.cells import column_name
from qlab.text.directions import ARROWS, OFFSETS
from qlab.text.numbers import signed
from qlab.wire.packing import decoded
from qlab.wire.pictures import HIDDEN, Picture
from qlab.world.grid.rules import EXIT


def grid_text(state: State, table: QTable) -> str:
    """A line that says what the grid shows, then the grid. [Brackets] mark the agent."""
    map = grid_of(state).map
    picture, reading = picture_of(state, table, max_labelled=1000), Reading(state, table)
    shades, arrows, wrong = (decoded(picture[part]) for part in ("shades", "arrows", "wrong"))
    trail, moves = _trail(picture, map.columns), len(grid_of(state).moves)

    def cell(s: int) -> str:
        letter = map.cells[s]
        if state.view == "hidden" and shades[s] == HIDDEN:
            return "?"
        if not state.run.world.actions[s]:
            return letter
        if state.run.world.actions[s] == EXIT:
            first = s * moves if state.view in ("q", "chances") else s
            text = "".join(picture["labels"][first : first + 1]) or EXIT[0]
        elif reading.is_by_action:
            pairs = zip(ARROWS, reading.row(s), reading.row_labels(reading.row(s)), strict=False)
            texts = [arrow + label for arrow, x, label in pairs if x or state.view == "q"]
            text = " ".join(texts) or "."
        elif state.view == "path":
            text = trail.get(s, ".")
        else:
            text = "".join(picture["labels"][s : s + 1])
            for a in range(moves):
                if arrows and arrows[s] >> a & 1:
                    text += f"{ARROWS[a]}!" if wrong and wrong[s] >> a & 1 else ARROWS[a]
            if state.view == "arrows" and reading.ranks_by_chance and max(reading.q[s]) < SURE:
                text += share(max(reading.q[s]))
        text = text if letter == "." else f"{letter} {text}"
        return f"[{text}]" if s == reading.agent else text

    cells = [cell(s) for s in range(len(map.cells))]
    width = max(len(text) for text in cells) + 2
    lines = [
        reading.words.on_a_map or reading.words.caption,
        "  " + "".join(column_name(c).center(width) for c in range(map.columns)),
    ]
    for row in range(len(map.rows)):
        part = cells[row * map.columns : (row + 1) * map.columns]
        lines.append(f"{row + 1:>2}" + "".join(text.center(width) for text in part))
    for letter, pay in map.letters.items():
        if pay.jump and letter in map.cells and state.view != "hidden":
            lines.append(
                f"Every move from {letter} jumps to {pay.jump} and pays {signed(pay.reward)}."
            )
    return "\n".join(line.rstrip() for line in lines)


def _trail(picture: Picture, columns: int) -> dict[int, str]:
    path = picture["path"]
    trail = dict.fromkeys(path[-1:], "?")
    for s, s2 in pairwise(path):
        offset = (s2 // columns - s // columns, s2 % columns - s % columns)
        trail[s] = ARROWS[OFFSETS.index(offset)] if offset in OFFSETS else "*"
    return trail
