"""The job that runs a teacher's solution, and keeps the cases on which it can be checked fairly."""

from random import Random

from qlab.course.cases import naming, plans, sampling, tables, walking
from qlab.course.cases.findings import of_values
from qlab.course.cases.matching import SURPRISE_FOR_A_MARK
from qlab.course.cases.observing import observe
from qlab.course.cases.shapes import Cases, Recorded
from qlab.course.cases.verdicts import verdict
from qlab.course.checking.student import base_of
from qlab.running.blueprints import CodedWorld, new_world
from qlab.running.following import policy_method
from qlab.running.loading import Program
from qlab.running.mistakes import reporting_mistakes
from qlab.running.review import review_class
from qlab.running.settings import Setting, parameters_of
from qlab.running.user_file import OtherRoleError, UserFile
from qlab.text.errors import CodeError, LabError, listed
from qlab.world.table import Table

WHOLE = (3, 2, 1, 5)  # the values of a Parameter that counts, for each of the sets of values
DRAWN = (
    "The solution's world is made at random, and right code could draw its numbers in another "
    "order. Make every draw in __init__, and give the stub the same __init__."
)
OWN_POLICY = (
    "The check gives a policy of its own, so it cannot check the solution's policy method. Give "
    "the stub the same method, or remove it."
)


def record(seed: int, solution: str, stub: str, public: bool) -> Recorded:
    """Public cases hold no names of mistakes, and only a digest of a world."""
    try:
        with reporting_mistakes():
            try:
                program = Program(solution)
            except OtherRoleError:
                recorded = _of_world(seed, solution, stub, public)
            else:
                recorded = _of_agent(seed, program, stub, public)
    except CodeError as error:
        raise error.reworded(f"The solution fails. {error}") from None
    own = verdict(recorded, {"value": observe(0, solution, recorded["cases"])})
    if not own.passed:
        raise LabError(f"The solution does not give the same results twice. {own.finding}")
    return recorded


def _of_agent(seed: int, program: Program, stub: str, public: bool) -> Recorded:
    review_class(program)
    if (policy := _policy_code(program.source)) and policy != _policy_code(stub):
        raise LabError(OWN_POLICY)
    rules, rng = parameters_of(program), Random(f"values{seed}")
    columns = {
        name: _agent_values(rule, place, rng) for place, (name, rule) in enumerate(rules.items())
    }
    values = [
        {name: column[i] for name, column in columns.items()} for i in range(plans.VALUE_SETS)
    ]
    base = base_of(program)
    cases: Cases = {"base": base, "seed": seed, "values": values if rules else [{}], "length": 0}
    recorded = sampling.sampled(
        program.source, cases, [n for n in rules if not rules[n].range.whole]
    )
    if not public:
        recorded["surprise"] = SURPRISE_FOR_A_MARK
        naming.add_names(recorded, stub)
    return recorded


def _agent_values(rule: Setting, place: int, rng: Random) -> list[float]:
    """Near the default, since a far limit may be too slow or may diverge."""
    low, default, high = rule.range.low, rule.default, rule.range.high
    if rule.switch:
        return [(default + i // (place % 2 + 1)) % 2 for i in range(plans.VALUE_SETS)]
    if rule.range.whole:
        return [int(min(high, max(low, 1) - 1 + count)) for count in WHOLE]
    top = min(high, 100 * abs(default) or high)
    lower = default - (default - max(low, min(0, 2 * default))) * (0.2 + 0.2 * rng.random())
    higher = default + (top - default) * (0.2 + 0.2 * rng.random())
    near = [min(high, max(low, float(f"{x:.2g}"))) for x in (lower, higher, (lower + higher) / 2)]
    return [default, *near]


def _policy_code(source: str) -> object:
    """What the file's `policy` method does, wherever it is in the file."""
    try:
        with reporting_mistakes():
            code = getattr(policy_method(Program(source).main_class), "__code__", None)
    except CodeError:
        return None
    return code and (
        code.co_code,
        code.co_names,
        [c for c in code.co_consts if type(c) is not type(code)],
    )


def _of_world(seed: int, solution: str, stub: str, public: bool) -> Recorded:
    rules = {name: rule for name, rule in CodedWorld(solution).rules.items() if name != "cap"}
    usual, rng = {name: rule.default for name, rule in rules.items()}, Random(f"values{seed}")
    sets = [usual]
    for side in (-1, 1):
        values = {
            name: _world_value(rule, side * (-1) ** place, rng)
            for place, (name, rule) in enumerate(rules.items())
        }
        if values not in sets:
            sets.append(values)
    made = [_table(solution, values, seed) for values in sets]
    if any(table.is_drawn for table in made) and _draws(solution) != _draws(stub):
        raise LabError(DRAWN)
    cases: Cases = {"base": "World", "seed": seed, "values": sets}
    written = [*map(walking.written, made)]
    if not public:
        return {"role": "world", "cases": cases, "tables": written}
    digests = [tables.digest_of(table, shows=not number) for number, table in enumerate(written)]
    return {"role": "world", "cases": cases, "digests": digests}


def _table(solution: str, values: dict[str, float], seed: int) -> Table:
    try:
        return walking.table_for(solution, values, seed)
    except CodeError as error:
        if values:
            error.reworded(f"{error}\nThis is with {listed(of_values(values), 'and')}.")
        raise


def _world_value(rule: Setting, side: int, rng: Random) -> float:
    """A value on that side of the default, if the limits allow one."""
    low, default, high = rule.range.low, rule.default, rule.range.high
    if rule.switch:
        return int(side > 0)
    if rule.range.whole:  # one of the two is odd, and neither makes the world much larger
        step = (1 if side > 0 else -2) + 2 * side * int(2 * rng.random())
        return int(min(high, max(min(low + 1, default), default + step)))
    value = default + ((high if side > 0 else low) - default) * (0.2 + 0.6 * rng.random())
    return min(high, max(low, float(f"{value:.3g}")))


def _draws(source: str) -> object:
    """The state of the generators after the world's __init__."""
    try:
        with reporting_mistakes():
            file, rng = UserFile("world", source, 1), Random(1)
            new_world(file, rng, {})
            return rng.getstate(), repr(file.generator_states())
    except CodeError:
        return None
