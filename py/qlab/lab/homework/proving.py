"""Proves that a teacher's solutions earn full marks, and that untouched questions earn none."""

import math
from collections.abc import Generator, Iterator
from contextlib import suppress
from itertools import product
from typing import Any

from qlab.analysis.jobs import Batch
from qlab.course import answers
from qlab.course.assignments import kind_of, questions_of
from qlab.course.cases.verdicts import Recorded, packed, verdict
from qlab.course.goals import Value
from qlab.course.handins import Given
from qlab.course.lessons import Step, free_in, goal_of, read_lesson, several
from qlab.course.markup import PLACEHOLDER, commands_in, facts_in
from qlab.lab.core import UNTRUSTED, Lab
from qlab.lab.grammar import command_name
from qlab.lab.homework.judging import fresh_seed, judged
from qlab.lab.lessons.differences import shown, unmet_in_words
from qlab.lab.lessons.facts import configuration
from qlab.lab.lessons.references import (
    Question,
    built,
    commands_for,
    options_of,
    reference,
    unmet,
    working_of,
)
from qlab.lab.lessons.spare import CONFIGURING
from qlab.lab.lessons.step_commands import allowed_in_set_up, suggested
from qlab.lab.lessons.variations import Variation
from qlab.text.errors import LabError, clipped
from qlab.wire.messages import Job, JobResult, Progress

Proof = Generator[Progress | Batch, None, Any]
MAX_VARIATIONS = 200  # of one question
SEEDS = (1, 2)
EXACT = ("best_value", "best_end", "best_steps", "exact_value", "shortest", "walls")
BY_LUCK = (
    "Its goal depends on the seed, so it may be out of some student's reach. Put /seed 1 in its "
    "set-up, after /reset, to give every student the same seed."
)


class StoppedError(Exception):
    """The user stopped the proof."""


def prove(lab: Lab, text: str) -> Proof:
    """Returns what each step of the handout has in place of its answer, and the cases tried."""
    lesson, additions, tried = read_lesson(text), dict[int, dict[str, str]](), 0
    numbers = questions_of(lesson)
    for label, number in enumerate(numbers, 1):
        step, where = lesson["step"][number], f"Question {label}"
        try:
            for question in _every_variation(text, number):
                varied = ", ".join(f"{name} {shown(x)}" for name, x in question.variation.values)
                where = f"Question {label}, with {varied}" if varied else f"Question {label}"
                yield Progress(done=(label - 1) / len(numbers), text=where)
                _go_on(lab)
                additions[number] = _prove_one(lab, question)
                tried += question.variation.seed == SEEDS[0]
            if kind_of(step) == "code":
                where = f"Question {label}"
                additions[number] = {"cases": packed((yield from _prove_code(lab, step)))}
        except LabError as error:
            raise LabError(f"Nothing was handed out. {where}: {error}") from None
    return additions, tried


def _every_variation(text: str, number: int) -> Iterator[Question]:
    options = options_of(text, number)
    if (count := math.prod(map(len, options.values()))) > MAX_VARIATIONS:
        raise LabError(f"It has {count:,} variations. The limit is {MAX_VARIATIONS}.")
    for values, seed in product(product(*options.values()), SEEDS):
        yield Question(text, number, Variation(seed, tuple(zip(options, values, strict=True))))


def _prove_one(lab: Lab, question: Question) -> dict[str, str]:
    step = question.step
    reference(lab, commands_for(question))  # its set-up must run
    if "free" in step:
        _prove_puzzle(lab, question)
    if "answer" not in step:
        return {}
    found = reference(lab, commands_for(question) + working_of(step))
    facts, asked = found.facts, {*PLACEHOLDER.findall(str(step["answer"]))}
    if told := asked.intersection(facts_in(step["text"])) - found.configuration.keys():
        raise LabError(f"Its text shows {{{min(told)}}}, which is its answer.")
    right = answers.right_answer(step, facts)
    if right in ("inf", "-inf", "nan") or not judged(lab, question, Given(text=right)).passed:
        raise LabError(f'Its answer is "{right}", which a student cannot give.')
    return {"asks": "number" if answers.is_number(right) and "choices" not in step else "text"}


def _prove_puzzle(lab: Lab, question: Question) -> None:
    step, commands = question.step, commands_for(question)
    if _depends_on_the_seed(lab, question):
        raise LabError(BY_LUCK)
    if not unmet(lab, question, {}):
        raise LabError("Its goal holds before the student has changed anything.")
    before = reference(lab, commands).configuration
    after = reference(lab, commands + allowed_in_set_up(several(step["solution"]))).configuration
    if locked := [n for n in before if before[n] != after.get(n) and n not in free_in(step)]:
        raise LabError(f"Its solution changes {locked[0]}, which is not free.")
    for text in (*suggested(step), *commands_in(step["text"])):
        if _solves(lab, question, text):
            raise LabError(f"Its button {clipped(text)} solves it for the student.")
    if failing := unmet(lab, question, {name: float(after[name]) for name in free_in(step)}):
        raise LabError(f"Its solution does not reach the goal. {unmet_in_words(failing)}")


def _solves(lab: Lab, question: Question, command: str) -> bool:
    with suppress(LabError):
        if command_name(command) in CONFIGURING:
            after = reference(lab, [*commands_for(question), command]).configuration
            values = {name: float(after[name]) for name in free_in(question.step) if name in after}
            return not unmet(lab, question, values)
    return False


def _depends_on_the_seed(lab: Lab, question: Question) -> bool:
    """No proof could try every seed."""
    worlds: list[dict[str, Value]] = []
    for seed in SEEDS:
        with lab.state.program.undisturbed():
            variation = question.variation._replace(seed=seed)
            spare = built(commands_for(question._replace(variation=variation)))
        worlds.append(configuration(spare))
    run, seeds = spare.state.run, {world.pop("seed") for world in worlds}
    names = {condition.name for condition in goal_of(question.step)} - {*EXACT, *worlds[0]}
    by_play = bool(names) and run.kind != "planner"
    return len(seeds) > 1 and (by_play or run.world.is_drawn or worlds[0] != worlds[1])


def _prove_code(lab: Lab, step: Step) -> Proof:
    """Returns the public cases. The fresh ones are those that /mark will use."""
    if not lab.host.trusts_code:
        raise LabError(UNTRUSTED)
    solution, stub = str(step["solution"]), step["stub"]
    wanted = [(0, True), (fresh_seed(solution), False)]
    jobs = [
        Job(kind="record", group=n, seed=seed, extra={"public": public})
        for n, (seed, public) in enumerate(wanted)
    ]
    results = yield from _results(lab, Batch([{"solution": solution, "stub": stub}] * 2, jobs))
    for result in results:
        if "error" in result:
            raise LabError(f"Its solution cannot be used.\n{result['error']}")
    recordings: list[Recorded] = [result["value"] for result in results]
    tries = list(product((solution, stub), recordings))
    groups = [{"source": source, "cases": recorded["cases"]} for source, recorded in tries]
    jobs = [Job(kind="observe", group=n, seed=0) for n in range(len(groups))]
    results = yield from _results(lab, Batch(groups, jobs))
    verdicts = [verdict(recorded, r) for (_, recorded), r in zip(tries, results, strict=True)]
    if failed := [found for found in verdicts[:2] if not found.passed]:
        raise LabError(f"Its solution does not pass its own cases.\n{failed[0].finding}")
    if any(found.passed for found in verdicts[2:]):
        raise LabError("Its stub passes the cases before the student has changed anything.")
    return recordings[0]


def _results(lab: Lab, batch: Batch) -> Generator[Batch, None, list[JobResult]]:
    while not batch.finished:
        _go_on(lab)
        yield batch
    return [batch.results[number] for number in range(len(batch.jobs))]


def _go_on(lab: Lab) -> None:
    if lab.stopping:
        raise StoppedError
