"""What the student, and Q-learning alone, each needed to reach a goal for the first time."""

from functools import lru_cache
from typing import NamedTuple

from qlab.course.lessons import Step, goal_of
from qlab.lab.core import Lab
from qlab.lab.grammar import command_name
from qlab.lab.state import DEFAULT_AGENT
from qlab.running.episode import Run
from qlab.running.loading import Program, builtin_source
from qlab.running.settings import resolve
from qlab.running.starting import run_of
from qlab.text.numbers import short
from qlab.world.table import Table

MAX_STEPS = 20_000  # that Q-learning is given
NO_SCORE = "You have no score. To get one, restart the lesson and make every move yourself."


class Score(NamedTuple):
    steps: int = 0  # 0 if there is no score
    reward: float = 0


def note_own_score(lab: Lab, step: Step, by_student: bool) -> None:
    """For a step that is being completed. The score is kept with the lesson's progress."""
    if all(condition.name != "goals" for condition in goal_of(step)):
        return
    state, course = lab.state, lab.shelf.course
    moves = sum(command_name(line) == "move" for line in state.record)
    score = _first_arrival(state.run) if by_student and moves == state.run.steps else Score()
    course.note(
        chosen=course.here["chosen"] | {"own_steps": score.steps, "own_reward": score.reward}
    )


def own_score(lab: Lab) -> Score:
    numbers = lab.shelf.course.here["chosen"]
    return Score(int(numbers.get("own_steps", 0)), numbers.get("own_reward", 0))


def own_score_in_words(lab: Lab) -> str:
    steps, reward = own_score(lab)
    if not steps:
        return NO_SCORE
    if steps == 1:
        return f"You needed one move, with a reward of {short(reward)}."
    return f"You needed {steps:,} moves, with a total reward of {short(reward)}."


def agent_score(lab: Lab) -> Score:
    """Of the built-in Q-learning, from a blank table, with the lab's world, settings and seed."""
    state = lab.state
    with state.program.undisturbed():
        return _played_alone(state.run.world, tuple(state.chosen(DEFAULT_AGENT).items()))


@lru_cache(maxsize=1)
def _played_alone(world: Table, chosen: tuple[tuple[str, float], ...]) -> Score:
    program = Program(builtin_source(DEFAULT_AGENT))
    run = run_of(program, world.at(0, 0), resolve(program, dict(chosen)))
    run.play(MAX_STEPS, watch=lambda s, a, outcome: world.is_goal(outcome))
    return _first_arrival(run)


def _first_arrival(run: Run) -> Score:
    """The episodes that ended in a trap or at the cap count too."""
    history = run.history
    for episodes, ending in enumerate(history.endings, 1):
        if chr(ending) in run.world.goals:
            return Score(sum(history.lengths[:episodes]), round(sum(history.returns[:episodes]), 9))
    return Score()
