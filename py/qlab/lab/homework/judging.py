"""Works out whether a typed answer or a puzzle is right, from the teacher's copy alone."""

from contextlib import suppress
from zlib import crc32

from qlab.course import answers
from qlab.course.cases.verdicts import Verdict
from qlab.course.handins import Given, is_blank
from qlab.course.lessons import free_in
from qlab.course.markup import PLACEHOLDER
from qlab.lab.core import Lab
from qlab.lab.lessons.differences import shown, unmet_in_words
from qlab.lab.lessons.references import Question, commands_for, reference, unmet, working_of
from qlab.text.errors import LabError, clipped

BLANK = Verdict(False, "The question is blank.", "The question is blank.")


def judged(lab: Lab, question: Question, given: Given) -> Verdict:
    if is_blank(given, question.step):
        return BLANK
    if "free" in question.step:
        return _puzzle(lab, question, given["values"])
    return _typed(lab, question, given["text"])


def fresh_seed(solution: str) -> int:
    """For the cases that decide a mark. Students cannot know it, and every marker has the same."""
    return 1 + crc32(" ".join(solution.split()).encode(errors="replace"))


def _puzzle(lab: Lab, question: Question, given: dict[str, float]) -> Verdict:
    values = {name: given[name] for name in free_in(question.step) if name in given}
    try:
        failing = unmet(lab, question, values)
    except LabError as error:
        return Verdict(False, "The lab cannot take these values.", str(error))
    if not failing:
        return Verdict(True, "", "The goal holds.")
    found = unmet_in_words(failing)
    return Verdict(False, found, found)


def _typed(lab: Lab, question: Question, text: str) -> Verdict:
    step = question.step
    facts = reference(lab, commands_for(question) + working_of(step)).facts
    right = answers.right_answer(step, facts)
    with suppress(ValueError):
        right = shown(float(right))
    finding = f"The right answer is {right}."
    varied = ", ".join(f"{name} {shown(x)}" for name, x in question.variation.values)
    if varied and PLACEHOLDER.search(str(step["answer"])):
        finding = f"With {varied}, the right answer is {right}."
    try:
        text = answers.chosen(text, step["choices"]) if "choices" in step else text
        if answers.is_right(text, step, facts):
            return Verdict(True, "", finding)
    except LabError:
        return Verdict(False, "The answer is not in a form that the question takes.", finding)
    return Verdict(False, f'They answered "{clipped(text.strip().lower())}".', finding)
