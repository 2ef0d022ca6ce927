"""The words on a button that runs a command."""

from qlab.course.lessons import Step
from qlab.lab.grammar import command_name
from qlab.lab.lessons.step_commands import suggested
from qlab.running.settings import RULES
from qlab.text.directions import ARROWS, MOVES, direction_of
from qlab.wire.card import Button
from qlab.wire.messages import split_command

MAX_LABEL = 24
# Each command has words for when it stands alone, and may have words for when something follows it.
# The last words that fit on a button are used. {} is what follows, and {:,} is a count.
WORDS: dict[str, tuple[str, ...]] = {
    "step": ("Make one move", "Make many moves", "Make {:,} moves"),
    "episode": ("Play one episode", "Play many episodes", "Play {:,} episodes"),
    "explore": ("Try one random move", "Try random moves", "Try {:,} random moves"),
    "move": ("Choose a move", "Make this move", "Choose {}"),
    "play": ("Play",),
    "stop": ("Stop",),
    "alpha": ("Show α", "Set α", "Set α to {}"),
    "gamma": ("Show γ", "Set γ", "Set γ to {}"),
    "epsilon": ("Show ε", "Set ε", "Set ε to {}"),
    "slip": ("Show the wind", "Set the wind", "Set the wind to {}"),
    "seed": ("Show the seed", "Set the seed", "Use seed {}"),
    "set": ("List the settings", "Change the setting"),
    "reset": ("Reset the lab",),
    "undo": ("Undo",),
    "redo": ("Redo",),
    "view": ("Describe the view", "Change the view"),
    "curve": ("Describe the curve", "Change the curve"),
    "policy": ("Show the best moves",),
    "inspect": ("Show the values here", "Show its values", "Show the values of {}"),
    "status": ("Describe the lab",),
    "world": ("List the worlds", "Change the world", "Go to {}"),
    "map": ("Show the map", "Load the map"),
    "cell": ("Change the cells",),
    "resize": ("Resize the map",),
    "arrow": ("Paint the arrows",),
    "solve": ("Find the exact answer",),
    "iterate": ("Make one sweep", "Make many sweeps", "Make {:,} sweeps"),
    "follow": ("Name the policy", "Follow this policy"),
    "evaluate": ("Evaluate the policy",),
    "why": ("Ask why",),
    "agent": ("List the agents", "Change the agent", "Use {}"),
    "check": ("Check my code",),
    "code": ("Open the code",),
    "apply": ("Apply my code", "Apply the code"),
    "new": ("Start a new agent", "Start a new file"),
    "restore": ("Restore the original",),
    "compare": ("Compare",),
    "figure": ("List the figures", "Make the figure"),
    "save": ("Save the lab",),
    "export": ("Export",),
    "share": ("Make a link",),
    "open": ("Open a file", "Open it"),
    "work": ("Show my work", "Manage my work"),
    "lesson": ("List the lessons", "Open the lesson"),
    "next": ("Next",),
    "answer": ("Answer", "Give this answer", "Answer {}"),
    "mark": ("Mark the hand-ins",),
    "grade": ("Give a mark",),
    "glossary": ("Open the glossary", "Explain the term", "Explain {}"),
    "help": ("List the commands", "Explain the command"),
    "show": ("Choose what is shown",),
    "present": ("Present",),
    "id": ("Show my ID", "Use this ID"),
    "question": ("List the questions", "Go to the question", "Go to question {}"),
    "handin": ("Hand in",),
    "handout": ("Hand out",),
}
# Whole commands that have words of their own.
SPECIFIC = {
    "step 1": "Make one move",
    "episode 1": "Play one episode",
    "explore 1": "Try one random move",
    "iterate 0": "Start the sweeps again",
    "iterate 1": "Make one sweep",
    "view values": "Show the values",
    "view arrows": "Show the arrows",
    "view path": "Show the path",
    "view q": "Show the Q values",
    "view optimal": "Show the exact values",
    "view error": "Show the errors",
    "view visits": "Show the visits",
    "view hidden": "Hide the map",
    "view sweeps": "Show the sweeps",
    "view evaluated": "Show the policy's values",
    "view chances": "Show the chances",
    "view traces": "Show the traces",
    "curve steps": "Plot the steps",
    "curve return": "Plot the return",
    "curve value": "Plot the start's value",
    "curve error": "Plot the error",
    "code world": "Open the world's code",
    "apply world": "Apply my world",
    "new world": "Start a new world",
    "lesson back": "Back",
    "lesson restart": "Restart the lesson",
    "lesson setup": "Set this step up again",
    "lesson keep": "Keep my change",
    "lesson next": "Open the next lesson",
    "lesson close": "Close the lesson",
}


def buttons_of(step: Step, with_choices: bool) -> list[Button]:
    commands = suggested(step)
    if "stub" in step and "/check" not in commands:
        commands = [*commands, "/check"]
    choices = step.get("choices", []) if with_choices else []
    return [
        *(Button(label=label_of(text), command=text) for text in commands),
        *(Button(label=choice, command=f"/answer {choice}") for choice in choices),
    ]


def label_of(command: str) -> str:
    name, rest = command_name(command), " ".join(split_command(command)[1][:100].split())
    alone, *others = WORDS.get(name, ("Run the command",))
    if not rest:
        return alone
    if specific := SPECIFIC.get(f"{name} {rest.lower()}"):
        return specific
    if name == "move" and (move := direction_of(rest)) is not None:
        return f"{ARROWS[move]} {MOVES[move].capitalize()}"
    labels = [alone, *(_filled(words, rest) for words in others)]
    if name == "set":
        labels.append(_of_setting(*rest.split()))
    return next(label for label in reversed(labels) if 0 < len(label) <= MAX_LABEL)


def _filled(words: str, rest: str) -> str:
    """Empty if the words need a count, and what follows the command is not one."""
    if "{:,}" not in words:
        return words.format(rest)
    return words.format(int(rest)) if rest.isdecimal() else ""


def _of_setting(name: str, *values: str) -> str:
    if setting := RULES.get(name):
        name = setting.label.lower()
    return f"Set {name} to {values[0]}" if len(values) == 1 else ""
