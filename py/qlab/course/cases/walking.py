"""Runs a world's code, and writes its table in a form that does not depend on any order."""

import math

from qlab.course.cases.shapes import Cases, Observed, Outcomes, WorldTable
from qlab.running.blueprints import CodedWorld
from qlab.text.errors import CodeError
from qlab.wire.pulse import pulse
from qlab.world.table import Outcome, Table

MAX_OUTCOMES = 50_000


class AnyValues(CodedWorld):
    """The limits that a file gives to its Parameters are its own choice, so they do not apply."""

    @property
    def values(self) -> dict[str, float]:
        return {name: self.chosen.get(name, rule.default) for name, rule in self.rules.items()}


def observed_world(source: str, cases: Cases) -> Observed:
    tables = [written(table_for(source, values, cases["seed"])) for values in cases["values"]]
    return Observed(parameters=[*CodedWorld(source).rules], tables=tables)


def table_for(source: str, values: dict[str, float], seed: int) -> Table:
    return AnyValues(source, values).table({"seed": seed + 1})


def written(table: Table) -> WorldTable:
    """A state that cannot be reached changes nothing, so it is left out."""
    names, queue, room = table.names, [*table.starts], MAX_OUTCOMES
    states: dict[str, dict[str, Outcomes]] = {}
    for s in queue:
        if names[s] not in states:
            pulse()
            actions = table.outcomes(s)
            if (room := room - sum(map(len, actions))) < 0:
                raise CodeError(
                    f"A world that is checked can have up to {MAX_OUTCOMES:,} outcomes."
                )
            queue += {outcome.s2 for outcomes in actions for outcome in outcomes}
            pairs = zip(table.actions[s], actions, strict=True)
            states[names[s]] = {name: _merged(table, outcomes) for name, outcomes in pairs}
    return {"starts": {names[s]: chance for s, chance in table.starts.items()}, "states": states}


def _merged(table: Table, outcomes: list[Outcome]) -> Outcomes:
    """Outcomes with the same next state and the same reward become one."""
    kept: list[Outcome] = []
    chances: list[float] = []
    for one in sorted(outcomes, key=lambda o: (table.names[o.s2], o.sd, o.reward)):
        last = kept[-1] if kept else None
        is_like = last and (last.s2, last.sd) == (one.s2, one.sd)
        if last and is_like and math.isclose(last.reward, one.reward, abs_tol=1e-12):
            chances[-1] += one.chance
        else:
            kept.append(one)
            chances.append(one.chance)
    return [[table.names[o.s2], p, o.reward, o.sd] for o, p in zip(kept, chances, strict=True)]
