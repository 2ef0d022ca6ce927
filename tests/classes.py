"""An assignment, and hand-ins and zips for it."""

import io
import zipfile

from qlab.course import handins
from qlab.course.assignments import handout_text, questions_of
from qlab.course.lessons import read_lesson
from qlab.lab.lessons.references import question_for
from support import Session, agent_source, file

STUB = agent_source()
RIGHT = agent_source(
    "self.Q[s][a] += self.alpha * (r + (0 if done else self.gamma * max(self.Q[s2])) - self.Q[s][a])"
)
WRONG = RIGHT.replace("max(", "min(")
TEACHER = f"""
title = "Homework 3"

[[step]]
setup = ["/reset", "/map S.G/step: 0"]
vary = {{ gamma = [0.5, 0.6, 0.7, 0.8] }}
text = "What is the value of the start at γ {{gamma}}?"
answer = "{{best_value}}"
points = 2

[[step]]
setup = ["/reset", "/map #XXXXX#/aS....b/#XXXXX#/a: end 1/b: end 10/trap: -100/step: 0/slip: 0.2"]
free = ["slip"]
text = "Change the wind so that the best policy crosses the bridge."
goal = "best_end = G2"
solution = ["/slip 0"]
points = 3

[[step]]
text = "Write Q-learning."
stub = '''{STUB}'''
solution = '''{RIGHT}'''
points = 10

[[step]]
text = "Why?"
essay = true
points = 5
"""


def handout(teacher=TEACHER):
    lesson = read_lesson(teacher)
    steps = dict(enumerate(lesson["step"]))
    additions = {n: {"asks": "number"} for n, step in steps.items() if "answer" in step}
    return handout_text(
        lesson, additions | {n: {"cases": ""} for n, s in steps.items() if "stub" in s}
    )


def gamma_of(id):
    """It is also the right answer to the first question."""
    return dict(question_for(id, TEACHER, 0).variation.values)["gamma"]


def handin(id, number=None, slip=None, code=None, essay=None, teacher=TEACHER):
    """What is not given is blank."""
    answers = [
        {} if number is None else {"text": str(number)},
        {} if slip is None else {"values": {"slip": slip}},
        {} if code is None else {"text": code, "role": "agent", "applied": True},
        {} if essay is None else {"text": essay},
    ]
    by_step = dict(zip(questions_of(read_lesson(teacher)), answers, strict=False))
    return handins.write(handins.HandIn(id, by_step, handout(teacher)))


def honest(id, **changes):
    return handin(
        id, **{"number": gamma_of(id), "slip": 0, "code": RIGHT, "essay": "So."} | changes
    )


def zipped(members, method=zipfile.ZIP_DEFLATED):
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", method) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return out.getvalue()


def moodle(name, number):
    return f"{name}_{number}_assignsubmission_file"


class Teacher(Session):
    def __init__(self, copy=TEACHER, **host):
        super().__init__(**host)
        self.use(copy)

    def use(self, copy):
        reply = self.open("homework.toml", copy)
        assert reply.ok, reply.text

    def mark(self, members, **options):
        reply = self.attempt("/mark", files=[file(*pair) for pair in members.items()], **options)
        assert reply.ok, reply.text
        return reply

    def mark_zip(self, members):
        return self.mark({"class.zip": zipped(members)})


def marks_in(reply):
    return {student["id"]: student["marks"] for student in reply.data["students"]}


def unmarked_in(reply):
    return {found["file"]: found["reason"] for found in reply.data["unmarked"]}
