"""How far a person is in each lesson, and their answers."""

from dataclasses import dataclass, field
from time import time
from typing import Literal, NotRequired, TypedDict

from qlab.running.user_file import Role

Kind = Literal["agent", "world", "map", "lesson"]
Names = dict[tuple[Kind, str], str]  # what the files of another shelf are called on this one


class Answer(TypedDict, total=False):
    """A student's work on one step."""

    text: str  # a typed answer or an essay
    values: dict[str, float]  # of a puzzle's free settings
    file: str  # the name of the file that holds their code
    role: Role  # of that file
    time: float  # of the last change, so that the later of two tabs' answers is kept
    dated: int  # a checksum of the code that it had at that time
    checked: int  # a checksum of the code that was last checked
    passed: bool


class Progress(TypedDict):
    """How far a person is in one lesson. Steps count from 0."""

    reached: int
    finished: bool  # it stays finished after a restart
    prediction: str
    waived: list[str]  # needs of the step that the lab could not meet for the student
    chosen: dict[str, float]  # the settings that the student chose in the lesson, and their score
    map: str  # the map that it let them draw
    id: NotRequired[str]  # the student's
    answers: NotRequired[dict[str, Answer]]  # by step


def no_progress() -> Progress:
    return Progress(reached=0, finished=False, prediction="", waived=[], chosen={}, map="")


def rename_files_in(progress: Progress, names: Names) -> None:
    progress["map"] = names.get(("map", progress["map"]), progress["map"])
    for answer in progress.get("answers", {}).values():
        if "file" in answer:
            key = answer.get("role", "agent"), answer["file"]
            answer["file"] = names.get(key, answer["file"])


def joined(own: Progress, theirs: Progress) -> Progress:
    found = own | theirs if theirs["reached"] >= own["reached"] else theirs | own
    found["finished"] = own["finished"] or theirs["finished"]
    answers = [*theirs.get("answers", {}).items(), *own.get("answers", {}).items()]
    if answers:
        found["answers"] = dict(sorted(answers, key=lambda item: item[1].get("time", 0)))
    return found


@dataclass
class Course:
    lesson: str = "tour"  # empty when none is open
    step: int = 0  # the one shown; the student may go back from the furthest one reached
    progress: dict[str, Progress] = field(default_factory=dict)

    @property
    def here(self) -> Progress:
        return self.progress.get(self.lesson) or no_progress()

    @property
    def id(self) -> str:
        return self.here.get("id", "")

    @property
    def place(self) -> str:
        return place_of(self.lesson, self.step)

    def note(self, **news: object) -> None:
        """Changes the progress in the open lesson."""
        self.progress[self.lesson] = self.here | news  # type: ignore[assignment]

    def answer(self, step: int) -> Answer:
        return self.here.get("answers", {}).get(str(step), {})

    def note_answer(self, step: int, news: Answer, when: float | None = None) -> None:
        if (old := self.answer(step)) | news != old:
            answer = old | news | {"time": time() if when is None else when}
            self.note(answers=self.here.get("answers", {}) | {str(step): answer})


def place_of(lesson: str, step: int) -> str:
    return f"{lesson}/{step}"
