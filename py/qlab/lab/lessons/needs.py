"""What a lesson's step needs of the lab, and the commands that do the step."""

from dataclasses import dataclass

from qlab.course.goals import Condition, Value
from qlab.running.user_file import Role

Allowed = dict[str, frozenset[Value]]  # a fact that is not listed can have any value


@dataclass(frozen=True)
class Needs:
    allowed: Allowed
    conditions: tuple[Condition, ...]  # on the map, and on the settings that the student chose
    training: tuple[Condition, ...]
    before_restart: Allowed  # if the step itself blanks the table, `training` holds until then
    comparison: str  # what followed the /compare that the step discusses
    originals: frozenset[tuple[Role, str]]  # the built-in agents and worlds that must not be edited
    hidden: bool  # the student must discover the map by moving


@dataclass(frozen=True)
class Plan:
    needs: Needs
    resets: bool  # its set-up starts from nothing, so no earlier step matters
    solution: list[tuple[str, set[str]]]  # commands that do the step, and the facts that each sets
    choices: frozenset[str]  # the facts that this step lets the student choose
    chosen: frozenset[str]  # those, and the ones still chosen from earlier steps
