"""A step that asks for code: the student's file, and its check on cases from the solution."""

from collections.abc import Generator
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from qlab.analysis.jobs import Batch
from qlab.course.lessons import Step
from qlab.lab.core import UNTRUSTED, Lab
from qlab.lab.grammar import Reply
from qlab.lab.progress import Answer
from qlab.lab.shelf import File, Shelf, blank, name_from
from qlab.running.mistakes import reporting_mistakes
from qlab.running.user_file import OtherRoleError, Role, UserFile
from qlab.text.errors import CodeError, LabError
from qlab.wire.messages import Job, JobResult

if TYPE_CHECKING:
    from qlab.course.cases.verdicts import Recorded

STOPPED = "The check was stopped."
_recorded: dict[str, "Recorded"] = {}  # the public cases of each solution


def file_of(shelf: Shelf, number: int) -> File | None:
    return shelf.file_holding(shelf.course.answer(number))


def is_being_edited(lab: Lab) -> bool:
    """The bench runs the file that answers the current step."""
    file = file_of(lab.shelf, lab.shelf.course.step)
    return any(file and code[:2] == (file.kind, file.name) for code in lab.state.code.values())


def result_of(shelf: Shelf, number: int) -> bool | None:
    """Whether the editor's text has passed. It is None if that text has not been checked."""
    answer, file = shelf.course.answer(number), file_of(shelf, number)
    return answer["passed"] if file and answer.get("checked") == file.checksum else None


def new_file(shelf: Shelf, number: int, role: Role, text: str) -> File:
    """Puts a step's file on the shelf, with the text as its draft."""
    course, steps = shelf.course, shelf.steps
    question = sum("points" in step for step in steps[: number + 1])
    title = name_from(shelf.lesson(course.lesson)["title"][:30]) or "answer"
    stem = f"{title}-q{question}" if question else f"{title}-step-{number + 1}"
    file = replace(blank(role, shelf.unused_name(role, stem)), stub=steps[number]["stub"])
    shelf.put(file := file.with_draft(text))
    # It has no time yet, so that it replaces no work from another tab or a saved lab.
    course.note_answer(number, Answer(file=file.name, role=role, dated=file.checksum), when=0)
    return file


def start(lab: Lab, number: int, text: str | None = None) -> list[str]:
    """Runs the step's file, with a new text if one is given. Returns lines for the reply."""
    step = lab.shelf.steps[number]
    if not lab.host.trusts_code:
        return [f"This step has a file of Python. {UNTRUSTED}"]
    if not (file := file_of(lab.shelf, number)):
        text = step["stub"] if text is None else text
        file = new_file(lab.shelf, number, _role_of(lab, step["stub"]), text)
    if text is not None:
        file = file.with_draft(None).with_text(text)
    try:
        _run(lab, file)
    except CodeError:
        _run(lab, file.unapplied(file.original))
        return ["The code in the editor cannot run yet, so it is not applied."]
    return []


def check(lab: Lab, number: int) -> Generator[Batch, None, Reply]:
    """Checks the text in the editor, because that is what a student hands in."""
    from qlab.course.cases.verdicts import verdict

    step, file = lab.shelf.steps[number], file_of(lab.shelf, number)
    if not lab.host.trusts_code:
        raise LabError(UNTRUSTED)
    if not file:
        raise LabError("This step has no file yet. /lesson setup makes it.")
    recorded = yield from _public_cases(lab, step)
    extra = {"source": file.shown, "cases": recorded and recorded["cases"]}
    if not recorded or not (result := (yield from _result(lab, "observe", extra))):
        return Reply(STOPPED)
    passed, mistake, finding = verdict(recorded, result)
    course, news = lab.shelf.course, Answer(checked=file.checksum, passed=passed)
    course.note_answer(number, news, when=course.answer(number).get("time", 0))
    findings = [] if passed else list(dict.fromkeys([mistake, finding]))
    data = {"exercise": file.name, "passed": passed, "findings": findings}
    if passed:
        return Reply(f"✓ {file.file_name} passes every public case.", data)
    return Reply("\n".join([f"✗ {file.file_name} does not pass yet.", *findings]), data)


def _public_cases(lab: Lab, step: Step) -> Generator[Batch, None, "Recorded | None"]:
    from qlab.course.cases.verdicts import unpacked

    if "solution" not in step:
        return unpacked(step["cases"])
    if (solution := str(step["solution"])) not in _recorded:
        extra = {"solution": solution, "stub": step["stub"], "public": True}
        if not (result := (yield from _result(lab, "record", extra))):
            return None
        if "error" in result:
            raise LabError(f"The lesson's own solution fails.\n{result['error']}")
        _recorded[solution] = result["value"]
    return _recorded[solution]


def _result(lab: Lab, kind: Any, extra: dict[str, Any]) -> Generator[Batch, None, JobResult | None]:
    batch = Batch([extra], [Job(kind=kind, group=0, seed=0)])
    while not batch.finished and not lab.stopping:
        yield batch
    return batch.results.get(0)


def _run(lab: Lab, file: File) -> None:
    lab.shelf.put(file)
    with reporting_mistakes():
        lab.run_at_once(f"/{file.kind} {file.name}")


def _role_of(lab: Lab, stub: str) -> Role:
    with suppress(CodeError), reporting_mistakes(), lab.state.program.undisturbed():
        try:
            UserFile("agent", stub, 1)
        except OtherRoleError:
            return "world"
    return "agent"
