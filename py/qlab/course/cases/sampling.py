"""Runs a solution many times, to find which results of each case are right."""

import math
from collections.abc import Iterator
from itertools import chain, count, islice

from qlab.course.cases import matching, plans
from qlab.course.cases.choosing import Circuit, counts_of
from qlab.course.cases.learning import Learner
from qlab.course.cases.observing import Runner
from qlab.course.cases.plans import END, Play, Step
from qlab.course.cases.shapes import Cases, Changes, Counts, Expected, Recorded
from qlab.course.cases.stage import Actor
from qlab.course.checking.student import Settings
from qlab.text.errors import CodeError, LabError

FIRST_LUCK = 100_000  # beyond any that a student's code is given
# Runs of the solution on one case: to see if luck matters at all, to trust that it does not matter
# in this case, and to find every result if it does.
LOOKS, SURE_LOOKS, LUCKY_LOOKS = 12, 60, 600
SURE_RUNS, LUCKY_RUNS = 5, 32  # of a student's code, if luck matters to the solution
MAX_RESULTS, MAX_LUCKY = 40, 4
SMALL = 0.02  # values so close that a softmax gives every move a chance
COUNTINGS = 10  # of the solution's moves
LENGTHS = (7, 1)  # of the episodes in which moves are counted. The first that suits is used.
UNFAIR = (
    "The solution cannot be checked fairly. Its results depend so much on random numbers that "
    "right code could give almost any result. A neural network with random weights does this."
)


def sampled(source: str, cases: Cases, fractions: list[str]) -> Recorded:
    """Completes the cases. `fractions` are the Parameters that could be step sizes."""
    if cases["base"] == "Planner":
        runner = Runner(source, cases)
        kept = dict(_of_sweeps(runner))
    else:
        _fit(source, cases, fractions)
        runner = Runner(source, cases)
        kept = dict(sorted(_of_plays(runner)))
    if not kept:
        raise LabError(UNFAIR)
    if not any(expected["changes"] for _, expected in kept.values()):
        kept = {}  # the solution only chooses, so learning is not part of the question
    cases["numbers"], cases["runs"] = [*kept], [runs for runs, _ in kept.values()]
    recorded = Recorded(role="agent", cases=cases, counts=[])
    recorded["expected"] = [expected for _, expected in kept.values()]
    if cases["base"] in ("Agent", "PolicyAgent") and not cases.get("own_start", [])[1:]:
        _add_moves(recorded, runner.learner.actor)
    return recorded


def _of_sweeps(runner: Runner) -> Iterator[tuple[int, tuple[int, Expected]]]:
    """Each case in which luck does not matter, and whose values settle if they must."""
    cases, found = runner.cases, []
    for number in range(len(plans.SWEEPS)):
        sweep = plans.sweep_of(cases, number)
        first, *again = (runner.swept(sweep, FIRST_LUCK + luck) for luck in range(LOOKS))
        if sweep.settles:
            again.append(runner.swept(sweep._replace(sweeps=2 * sweep.sweeps), FIRST_LUCK))
        within = matching.tolerance(cases, number, first) / 10
        if not any(matching.differing(first, other, within) for other in again):
            found.append((number, Expected(changes=_rounded(first, within))))
    runs = 1 if len(found) == len(plans.SWEEPS) else SURE_RUNS
    return ((number, (runs, expected)) for number, expected in found)


def _fit(source: str, cases: Cases, fractions: list[str]) -> None:
    """Finds how the solution starts, how it can be led, and what its step sizes are."""
    if own_start := _own_start(Actor(source), cases):
        cases["own_start"] = own_start
    learner = _after_every_case(source, cases)
    if learner.is_forced and _after_every_case(source, cases | {"size": SMALL}).is_forced:
        cases["forced"] = True
    elif learner.is_forced:
        cases["size"] = SMALL
    if learner.changes_settings:
        cases["own_settings"] = True
    play = next(play for play in _plays(cases).values() if play.revisits)

    def moved(rates: list[str]) -> float:
        """How far its values move when α is tiny, and these Parameters are too."""
        tried = play._replace(values=play.values | dict.fromkeys(rates, plans.TINY))
        start = learner.actor.start(play.table, Settings(*play.settings), tried.values, FIRST_LUCK)
        before = start.state_values()
        return math.dist(before, learner.finished(tried, FIRST_LUCK).run.state_values())

    if rates := [name for name in fractions if moved([name]) < moved([]) / 10]:
        cases["rates"] = rates


def _own_start(actor: Actor, cases: Cases) -> list[int]:
    """One case if the solution starts with values of its own, and all if it has no table."""
    play = plans.play_of(cases, 0)
    settings = Settings(*play.settings)
    usual = {0.0, 1 / plans.WIDTH} if cases["base"] == "PolicyAgent" else {0.0}
    is_usual = {*actor.read(actor.start([], settings, play.values, FIRST_LUCK))} == usual
    try:
        actor.start(play.table, settings, play.values, FIRST_LUCK)
    except CodeError:
        return [*_plays(cases)]
    return [] if is_usual else [1]


def _after_every_case(source: str, cases: Cases) -> Learner:
    learner = Learner(Actor(source, own_settings=True), is_forced=False)
    for play in _plays(cases).values():
        learner.changes(play, FIRST_LUCK)
    return learner


def _plays(cases: Cases) -> dict[int, Play]:
    return {number: plans.play_of(cases, number) for number in range(len(plans.EPISODES))}


def _of_plays(runner: Runner) -> Iterator[tuple[int, tuple[int, Expected]]]:
    cases, lucks = runner.cases, count(FIRST_LUCK)
    plays = _plays(cases)
    results = {number: Results(cases, number) for number in plays}

    def look(number: int, times: int) -> Results:
        found = results[number]
        while sum(found.counts) < times and len(found.counts) <= MAX_RESULTS:
            found.add(runner.changes(number, next(lucks)))
        return found

    has_luck = any(look(number, LOOKS).is_lucky for number in plays)
    lucky = []
    for number, play in plays.items():
        if has_luck and look(number, SURE_LOOKS).is_lucky:
            if all(step.then != "cap" for step in play.steps) and play.steps[-1].then:
                lucky.append(number)
        else:
            for other in _also_right(play):
                results[number].add(runner.learner.changes(other, FIRST_LUCK), 0)
            yield number, (SURE_RUNS if has_luck else 1, results[number].expected())
    # A short case has few results. One with two episodes shows what is remembered.
    lucky = [number for number in lucky if not plays[number].revisits]
    lucky.sort(key=lambda n: len(plays[n].steps) - 1.5 * (plays[n].steps[0].s2 == END))
    known = [*islice((n for n in lucky if look(n, LUCKY_LOOKS).is_complete), MAX_LUCKY)]
    sure = [number for number in plays if not results[number].is_lucky]
    if not any(plays[number].steps[1:] for number in known + sure):
        raise LabError(UNFAIR)
    yield from ((number, (LUCKY_RUNS, results[number].expected())) for number in known)


def _also_right(play: Play) -> Iterator[Play]:
    """Until an episode ends, code may be a step behind the solution, or a step ahead of it.

    At the cap it may drop the updates that wait, or make them with the next state's value.
    """
    *earlier, last = play.steps
    if last.then == "ending":
        return
    unfinished = [*earlier, last._replace(then="")]
    yield play._replace(steps=earlier, next_move=last.a)
    yield play._replace(steps=unfinished)
    yield play._replace(steps=[*unfinished, Step(last.s2, 0, 0.0, END - 1)])
    if last.then == "cap" and play.table:
        reward = last.r + play.settings[1] * play.table[last.s2][0]
        yield play._replace(steps=[*earlier, last._replace(r=reward, s2=END, then="ending")])


class Results:
    """The different results of one case, and how often each came."""

    def __init__(self, cases: Cases, number: int) -> None:
        self.cases, self.number = cases, number
        self.found: list[tuple[float, Changes]] = []
        self.counts: list[int] = []
        self.within = 0.0

    def add(self, changes: Changes, times: int = 1) -> None:
        if not self.found:
            self.within = matching.tolerance(self.cases, self.number, changes) / 20
        total = matching.checksum(changes)
        for place, (other, _) in enumerate(self.found):
            if abs(total - other) <= self.within:
                self.counts[place] += times
                return
        self.found.append((total, changes))
        self.counts.append(times)

    @property
    def is_lucky(self) -> bool:
        return sum(map(bool, self.counts)) > 1

    @property
    def is_complete(self) -> bool:
        """Results that came only once are the sign that others have not come yet."""
        return len(self.counts) <= MAX_RESULTS and self.counts.count(1) <= 1

    def expected(self) -> Expected:
        commonest = self.counts.index(max(self.counts))
        expected = Expected(changes=_rounded(self.found[commonest][1], 2 * self.within))
        if others := [total for place, (total, _) in enumerate(self.found) if place != commonest]:
            expected["others"] = sorted(float(f"{total:.6g}") for total in others)
        if self.is_lucky:
            expected["share"] = round(self.counts[commonest] / sum(self.counts), 2)
        return expected


def _add_moves(recorded: Recorded, actor: Actor) -> None:
    """Each case whose counts vary no more than those of independent moves do."""
    cases = recorded["cases"]
    cases["length"] = next((n for n in LENGTHS if _keeps_table(actor, cases, n)), 0)
    for number in range(len(plans.MOVES)):
        choose = plans.choose_of(cases, number)
        times = COUNTINGS * (10 if choose.times < 100 else 1)
        samples = [counts_of(actor, choose, cases["length"], FIRST_LUCK + n) for n in range(times)]
        total = [[*map(sum, zip(*rows, strict=True))] for rows in zip(*samples, strict=True)]
        is_fair = all(matching.largest_surprise([one], [total]) < 12 for one in samples)
        # If the solution takes the first of tied moves, that is not a rule that others must keep.
        if is_fair and (number != plans.TIES or min(total[0]) > 0):
            cases.setdefault("moves", []).append(number)
            recorded["counts"].append(total)
            if _are_steady(samples):
                recorded.setdefault("steady", []).append(number)


def _are_steady(samples: list[Counts]) -> bool:
    """The counts hardly differ, although independent moves would make them differ a lot."""
    columns = zip(*([*chain.from_iterable(sample)] for sample in samples), strict=True)
    variances = (count * (1 - count / sum(row)) for row in samples[0] for count in row)
    return max(variances) >= 25 and all(max(column) - min(column) <= 1 for column in columns)


def _keeps_table(actor: Actor, cases: Cases, length: int) -> bool:
    circuit = Circuit(actor, plans.choose_of(cases, 0), length, FIRST_LUCK)
    before = actor.read(circuit.run)
    circuit.counted(learns=True)
    return actor.read(circuit.run) == before


def _rounded(changes: Changes, within: float) -> Changes:
    """To a small part of what rounding is allowed, which keeps a link short."""
    digits = -math.floor(math.log10(within or 1e-300))
    return {entry: round(change, digits) for entry, change in changes.items()}
