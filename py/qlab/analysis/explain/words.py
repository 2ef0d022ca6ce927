"""Tells a step of Q-learning in words, with short decimals, for a reader who is new to formulas."""

from dataclasses import replace
from typing import NamedTuple

from qlab.analysis.explain.step import Explanation
from qlab.running.episode import Run
from qlab.text.decimals import decimal, without_exponents

TINY = 1e-6  # a smaller number has too many zeros to read


class Sentences(NamedTuple):
    moved: str
    stayed: str
    goal: str
    trap: str
    changed: str
    hardly_changed: str
    unchanged: str


OF_THE_STUDENT = Sentences(
    moved="You chose {action} in {s}, and arrived in {s2}. That paid {reward}.",
    stayed="You chose {action} in {s}, but you did not move. That paid {reward}.",
    goal="You reached the goal!",
    trap="You fell into a trap, so you start again.",
    changed="Your guess for that move went from {old} to {new}.",
    hardly_changed="Your guess for that move changed very little. It is {new}.",
    unchanged="Your guess for that move is still {new}.",
)
OF_THE_AGENT = Sentences(
    moved="The agent chose {action} in {s}, and arrived in {s2}. That paid {reward}.",
    stayed="The agent chose {action} in {s}, but it did not move. That paid {reward}.",
    goal="It reached the goal.",
    trap="It fell into a trap, so it starts again.",
    changed="Its guess for that move went from {old} to {new}.",
    hardly_changed="Its guess for that move changed very little. It is {new}.",
    unchanged="Its guess for that move is still {new}.",
)
OVER = "The episode is over, and a new one starts."
OUT_OF_STEPS = "The episode has used all its steps, and a new one starts."


def in_words(found: Explanation, run: Run, by_student: bool) -> Explanation:
    """For the step that `run` has just played. Only Q-learning's own rule has such words."""
    if not found.formula:
        return found
    assert run.last
    (s, a, outcome), world = run.last, run.world
    say = OF_THE_STUDENT if by_student else OF_THE_AGENT
    old, new, reward = found.data["old"], found.data["new"], readable(outcome.reward)
    lines = [say.stayed if outcome.via == s and not outcome.done else say.moved]
    if outcome.done and world.is_a_race:
        lines.append(say.goal if world.is_goal(outcome) else say.trap)
    elif found.ended:
        lines.append(OVER if outcome.done else OUT_OF_STEPS)
    if old == new:
        lines.append(say.unchanged)
    else:
        lines.append(say.hardly_changed if readable(old) == readable(new) else say.changed)
    text = "\n".join(lines).format(
        action=world.action_name(s, a),
        s=world.name(s),
        s2=world.name(outcome.s2),
        reward=f"+{reward}" if outcome.reward >= TINY else reward,
        old=readable(old),
        new=readable(new),
    )
    formula = without_exponents("\n".join(found.formula))
    return replace(found, text=text, more_title="How the guess was calculated", more=formula)


def readable(value: float, tiny: str = "almost 0") -> str:
    """`−0.0375` or `0.0000305`, and never `3.05e-5`."""
    if 0 < abs(value) < TINY:
        return tiny
    return decimal(value, 3).replace("-", "−")
