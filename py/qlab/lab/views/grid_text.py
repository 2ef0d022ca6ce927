"""The grid as text, for the terminal and for screen readers."""

from itertools import pairwise

from qlab.lab.state import State
from qlab.lab.views.picture import grid_of, picture_of
from qlab.text.cells import column_name
from qlab.text.directions import ARROWS, OFFSETS
from qlab.text.numbers import signed
from qlab.wire.packing import decoded
from qlab.wire.pictures import HIDDEN, Picture
from qlab.world.grid.rules import EXIT

CAPTIONS = {
    "values": "The numbers are the learner's V(s): the best of each cell's Q values.",
    "arrows": "The arrows are the learner's best moves.",
    "path": "The arrows are the learner's greedy path.",
    "q": "The numbers are the learner's Q(s,a), one for each move.",
    "optimal": "The numbers are V*(s), the exact answer, not the learner's values.",
    "error": "The numbers are each cell's largest |Q − Q*|. A ! follows a wrong move.",
    "visits": "The numbers are visits: how often the agent has moved from each cell.",
    "hidden": "The numbers are the learner's V(s). A ? is a cell that it has not visited.",
    "sweeps": "The numbers are V(s) after sweep {sweeps:,} of value iteration, not the learner's.",
}


def grid_text(state: State) -> str:
    """A line that says what the grid shows, then the grid. [Brackets] mark the agent."""
    map = grid_of(state).map
    picture = picture_of(state, state.table(), max_labelled=1000)
    shades, arrows, wrong = (decoded(picture[part]) for part in ("shades", "arrows", "wrong"))
    trail, moves = _trail(picture, map.columns), len(grid_of(state).moves)

    def cell(s: int) -> str:
        letter = map.cells[s]
        if state.view == "hidden" and shades[s] == HIDDEN:
            return "?"
        if not state.run.world.actions[s]:
            return letter
        if state.run.world.actions[s] == EXIT:
            first = s * moves if state.view == "q" else s
            text = "".join(picture["labels"][first : first + 1]) or EXIT[0]
        elif state.view == "q":
            values = picture["labels"][moves * s : moves * (s + 1)]
            text = " ".join(arrow + value for arrow, value in zip(ARROWS, values, strict=False))
        elif state.view == "path":
            text = trail.get(s, ".")
        else:
            text = "".join(picture["labels"][s : s + 1])
            for a in range(moves):
                if arrows and arrows[s] >> a & 1:
                    text += f"{ARROWS[a]}!" if wrong and wrong[s] >> a & 1 else ARROWS[a]
        text = text if letter == "." else f"{letter} {text}"
        return f"[{text}]" if s == state.run.s else text

    cells = [cell(s) for s in range(len(map.cells))]
    width = max(len(text) for text in cells) + 2
    lines = [
        CAPTIONS[state.view].format(sweeps=state.sweeps),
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
