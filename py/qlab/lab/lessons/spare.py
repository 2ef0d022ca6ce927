"""Finds out what a lesson's commands do, on a lab that the student never sees."""

import re
from contextlib import suppress

from qlab.lab.core import Lab
from qlab.lab.grammar import command_name, parse
from qlab.lab.lessons.facts import configuration
from qlab.running.settings import MAIN, RULES, find
from qlab.text.errors import LabError
from qlab.wire.messages import split_command

CONFIGURING = ("reset", "world", "map", "cell", "resize", "set", "agent", "follow", "arrow", *MAIN)
TRAINING = {"episode": "episodes", "step": "steps", "explore": "steps", "move": "steps"}
OF_THE_POLICY = frozenset(("follow", "arrows"))


class SpareLab:
    """It runs only the commands that configure a lab, and never trains."""

    def __init__(self) -> None:
        self.lab = Lab()

    def run(self, text: str) -> tuple[set[str], set[str]]:
        """The facts that a command sets for certain, and those whose value it changed."""
        name, before = command_name(text), configuration(self.lab)
        with suppress(LabError):
            if name in CONFIGURING and (name == "reset" or parse(text)[1]):
                data = self.lab.run_at_once(text).data
                state, after = self.lab.state, configuration(self.lab)
                named = {
                    "reset": after.keys() - {"seed"},
                    "world": {"grid", "map", *state.blueprint.rules, *state.from_map},
                    "agent": {"agent", *state.program.parameters},
                    "follow": {*OF_THE_POLICY},
                    "arrow": {*OF_THE_POLICY},
                }.get("world" if name == "map" else name, data.keys() & after.keys() - {"map"})
                return named, named | {n for n in after if after[n] != before.get(n)}
        return set(), set()

    def set_by(self, text: str) -> set[str]:
        """The facts that a command could set, with any value. For /reset, only the world's."""
        name, rest, settable = command_name(text), split_command(text)[1], self.lab.state.settable
        if name == "set" and rest:
            with suppress(LabError):
                return {find(re.split(r"[\s=:]", rest)[0], settable).name}
        return {
            "reset": {"grid", "map"},
            "world": {
                "grid",
                "map",
                *RULES,
                *MAIN.keys() - {"seed"},
                *self.lab.state.blueprint.rules,
            },
            "resize": {"grid", "map"},
            "cell": {"map"},
            "follow": {*OF_THE_POLICY},
            "arrow": {*OF_THE_POLICY},
            "agent": {"agent", "alpha"},
            "set": set(settable),
        }.get("world" if name == "map" else name, {name} & MAIN.keys())

    def restarts(self, fact: str) -> bool:
        setting = self.lab.state.settable.get(fact)
        return setting.restarts if setting else fact != "map"

    def counted_by(self, command: str) -> str:
        """The count that a command adds to. With a learner, /iterate only shows something."""
        if self.lab.state.run.kind == "planner":
            return "sweeps" if command in ("iterate", "episode", "step") else ""
        return TRAINING.get(command, "")

    def sweeps_again(self, text: str) -> bool:
        is_iterate = command_name(text) == "iterate" and self.counted_by("iterate")
        return bool(is_iterate) and split_command(text)[1].strip() == "0"
