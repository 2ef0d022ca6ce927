"""/answer: judges the answer to a lesson's question, or records one in an assignment."""

from qlab.course import answers
from qlab.course.lessons import TRY_AGAIN, is_question
from qlab.course.markup import plain
from qlab.lab.commands.course import GROUP, NONE_OPEN, where
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Text, command
from qlab.lab.lessons import card, questions, tutor
from qlab.lab.lessons.facts import facts_of
from qlab.lab.progress import Answer
from qlab.text.errors import LabError, clipped
from qlab.wire.messages import MAX_ANSWER


@command(
    "answer",
    GROUP,
    Text("text", long=True),
    help="Answers the lesson's question. In an assignment the answer is recorded, and not judged.",
    required=True,
    aliases=("predict",),
)
def answer(lab: Lab, text: str) -> Reply:
    if len(text) > MAX_ANSWER:
        raise LabError(f"That is too long for an answer: the limit is {MAX_ANSWER:,} characters.")
    if lab.shelf.in_assignment:
        return _record(lab, text)
    step, facts, text = tutor.current_step(lab), facts_of(lab), " ".join(text.split())
    if not step or not is_question(step) or tutor.is_behind(lab):
        raise LabError("This step asks no question. /next moves on." if step else NONE_OPEN)
    if differs := card.how_it_differs(lab):
        raise LabError(" ".join([card.DIFFERS, *differs, "/lesson setup sets it up again."]))
    if "choices" in step:
        text = answers.chosen(text, step["choices"])
    if "answer" in step and not answers.is_right(text, step, facts):
        hint = plain(step.get("hint", TRY_AGAIN), facts)
        return Reply(f"Not quite. {hint}", {"correct": False})
    lab.shelf.course.note(prediction=clipped(text, 80))
    reply = where(lab, tutor.advance(lab))
    reply.text = f"{'✓ Right.' if 'answer' in step else 'Noted; now see.'} {reply.text}"
    reply.data["correct"] = True
    return reply


def _record(lab: Lab, text: str) -> Reply:
    if questions.lacks_id(lab.shelf):
        raise LabError(questions.NEEDS_ID)
    step, course = tutor.current_step(lab), lab.shelf.course
    if not step or not (is_question(step) or step.get("essay")):
        raise LabError("This step takes no typed answer. /question lists the questions.")
    if "choices" in step:
        text = answers.chosen(text, step["choices"])
    elif step.get("asks") == "number" and not answers.is_number(text):
        raise LabError(f'This question needs a number, such as 0.25, not "{clipped(text)}".')
    course.note_answer(course.step, Answer(text=text))
    label = questions.label_of(lab.shelf, course.step)
    said = f'Your answer to question {label} is recorded: "{clipped(text, 60)}".'
    return Reply(said, {"question": label, "answer": text})
