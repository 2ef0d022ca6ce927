"""The parts of the page that a lesson's step, a link or /show can name."""

from collections.abc import Iterable

from qlab.text.errors import LabError, clipped, listed, suggestion

PARTS = {
    "grid": "the picture of the world",
    "curve": "the learning curve",
    "play": "Play and its speed",
    "step": "Step",
    "train": "the buttons that play whole episodes",
    "alpha": "the slider for α",
    "gamma": "the slider for γ",
    "epsilon": "the slider for ε",
    "lesson": "the lesson's card",
    "latest": "the latest reply",
    "command": "the command box",
    "undo": "Undo, Redo and Reset",
    "views": "the choice of what the picture shows",
    "curves": "the choice of what the curve shows",
    "cell": "the values of one state",
    "moves": "the buttons that move the agent",
    "policy": "the button that shows the policy",
    "solve": "the buttons for the exact answer",
    "why": "the button that asks why the agent is not optimal",
    "edit": "the button that edits the map or the world",
    "world": "the World menu",
    "agent": "the Agent menu",
    "slip": "the slider for the wind",
    "seed": "the seed",
    "parameters": "the agent's and the world's own settings",
    "settings": "all other settings",
    "code": "the Code tab",
    "compare": "the Compare tab",
    "chart": "the latest comparison or figure",
    "glossary": "the Glossary tab",
    "work": "the My work tab",
    "share": "Share and Present",
    "file": "the File menu",
}
FIRST_SCREEN = tuple(PARTS)[: tuple(PARTS).index("command") + 1]


def checked_parts(names: Iterable[str]) -> list[str]:
    parts = [name.strip().lower() for name in names]
    for part in parts:
        if part not in PARTS:
            hint = suggestion(part, PARTS) or f" The parts are {listed(PARTS, 'and')}."
            raise LabError(f'The page has no part called "{clipped(part)}".{hint}')
    return parts


def parts_in(text: str) -> list[str]:
    """Commas or spaces separate them."""
    return checked_parts(text.replace(",", " ").split())
