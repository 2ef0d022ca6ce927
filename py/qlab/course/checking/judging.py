"""Judges what a student's code did against a reference, and names the mistake that explains it."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from qlab.agents.base import Agent
from qlab.course.checking.exercises import Exercise, Mistake, in_words, mistakes_of, variant
from qlab.wire.pulse import pulse

When = Literal["always", "ending", "cap"]
ROUNDING = 2e-6  # of 32-bit floats, as a share of the numbers that were used
UNKNOWN = "The update gives the wrong number."
ONLY: dict[When, str] = {
    "always": "",
    "ending": "The mistake is made only at endings.",
    "cap": "The mistake is made only when the step cap stops an episode.",
}


class Case(Protocol):
    """One thing that the student's code did, which another agent can be asked to do too."""

    @property
    def when(self) -> When: ...

    @property
    def awkwardness(self) -> int:
        """The least awkward of the wrong cases is the example."""

    def is_explained_by(self, agent: Agent, within: float = ROUNDING) -> bool: ...

    def excess(self, agent: Agent) -> float | None:
        """The agent's new value minus the student's, where that is linear in a constant."""

    def example(self, reference: Agent) -> str: ...


class Finding(NamedTuple):
    when: When
    mistake: str  # empty if none explains every case
    example: str


def judged(cases: Sequence[Case], exercise: Exercise) -> list[Finding]:
    """A mistake is named only if it explains every ordinary step, every ending or every cut."""
    reference = variant(exercise["solution"])
    wrong = [case for case in cases if not case.is_explained_by(reference)]
    wrong.sort(key=lambda case: case.awkwardness)
    is_general = any(case.when == "always" for case in wrong)
    if is_general and (named := _named(exercise, cases, wrong)):
        return [Finding("always", named, wrong[0].example(reference))]
    found: list[Finding] = []
    for when in ONLY:
        if own := [case for case in wrong if case.when == when]:
            named = _named(exercise, [case for case in cases if case.when == when], own)
            is_new = named and all(named != finding.mistake for finding in found)
            if is_new or not found:
                found.append(Finding(when, named, own[0].example(reference)))
    return found


def worded(findings: list[Finding]) -> list[str]:
    texts = [f"{finding.mistake or UNKNOWN} {finding.example}" for finding in findings]
    if findings and (only := ONLY[findings[0].when]):
        texts[0] = f"{only} {texts[0]}"
    return texts


def _named(exercise: Exercise, cases: Sequence[Case], wrong: list[Case]) -> str:
    solution = exercise["solution"]
    for mistake in mistakes_of(exercise, exercise["judges"]):
        for constant in mistake.get("constants") or _fitted(solution, mistake, wrong):
            pulse()
            agent, within = variant(solution, mistake, constant), mistake.get("within", ROUNDING)
            if all(case.is_explained_by(agent, within) for case in [*wrong[:3], *cases]):
                return in_words(mistake, constant)
    return ""


def _fitted(solution: str, mistake: Mistake, wrong: list[Case]) -> list[float]:
    """The update is linear in the constant, so two tries give the one that fits a case."""
    if "CONSTANT" not in mistake["new"]:
        return [0]
    tries, fits = [variant(solution, mistake, c) for c in (1e5, 2e5)], []
    for case in wrong:
        low, high = (case.excess(agent) for agent in tries)
        if low is not None and high is not None and low != high:
            fits.append(1e5 - 1e5 * low / (high - low))
    middle = sorted(fits)[len(fits) // 2] if fits else 0
    return [round(middle, 3) + 0.0, middle]
