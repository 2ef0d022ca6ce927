"""Reads the commands that a lesson's steps name, without running them."""

import re
from collections.abc import Iterable

from qlab.course.lessons import Step, goal_of, is_reading, several
from qlab.lab.grammar import command_name, parse
from qlab.running.loading import EXAMPLES, FAMILIES
from qlab.text.errors import LabError, clipped
from qlab.wire.messages import split_command

EDITING = ("code", "apply", "new", "restore", "open", "check")
SHOWING = ("view", "solve", "iterate", "policy", "evaluate")  # these show the map
# A lesson whose commands have none of these words does not care which policy is followed.
POLICY_WORDS = {"follow", "arrow", *FAMILIES["Predictors"], "policy-evaluation", *EXAMPLES, "my-td"}


def suggested(step: Step) -> list[str]:
    return several(step.get("command", []))


def allowed_in_set_up(texts: list[str]) -> list[str]:
    """Checked on every use, because a lesson can also arrive inside a link or a saved lab."""
    for text in texts:
        if not parse(text)[0].in_setup:
            raise LabError(f'"{clipped(text)}" cannot be part of a set-up.')
    return texts


def set_up_of(step: Step) -> list[str]:
    return allowed_in_set_up(several(step.get("setup", [])))


def asked_for(step: Step) -> list[str]:
    """The commands that do a step."""
    texts = [] if is_reading(step) else suggested(step)
    if "solution" in step and "stub" not in step:
        texts = several(step["solution"])
    if "done" in step and command_name(step["done"]) not in map(command_name, texts):
        return [*texts, step["done"]]
    return texts


def code_edited_by(text: str) -> str:
    """Whose code a command lets the student change: the agent's, the world's or nobody's."""
    if command_name(text) not in EDITING:
        return ""
    return "world" if split_command(text)[1].lower().split()[:1] == ["world"] else "agent"


def has_policies(steps: list[Step]) -> bool:
    texts = [
        text
        for step in steps
        for text in (*several(step.get("setup", [])), *suggested(step), *asked_for(step))
    ]
    texts += [f"{c.name} {c.value}" for step in steps for c in goal_of(step)]
    return not POLICY_WORDS.isdisjoint(words_in(texts))


def hides_the_map(step: Step, texts: list[str]) -> bool:
    """`texts` are the commands that the step offers or asks for."""
    views = [
        parse(text)[1] for text in several(step.get("setup", [])) if command_name(text) == "view"
    ]
    shows = {*SHOWING, "why"} & {*map(command_name, texts)}
    asks_for_a_view = any(condition.name in ("view", "sweeps") for condition in goal_of(step))
    return views[-1:] == [["hidden"]] and not shows and not asks_for_a_view and not is_reading(step)


def words_in(texts: Iterable[str]) -> list[str]:
    return re.findall(r"[\w-]+", " ".join(texts).lower())
