"""Commands for lessons, the glossary and help."""

import math
from itertools import groupby

from qlab.course import glossary as words
from qlab.course.lessons import (
    ANY_NUMBER,
    LESSONS,
    PLACEHOLDER,
    Step,
    is_question,
    is_reading,
    read_lesson,
    several,
)
from qlab.course.markup import plain
from qlab.errors import LabError, clipped, listed
from qlab.figures import Range
from qlab.lab import tutor
from qlab.lab.core import Lab
from qlab.lab.files import name_from
from qlab.lab.grammar import COMMANDS, Choice, Command, Reply, Slices, Text, command, find_command
from qlab.messages import Effect, split_command

GROUP = "Lessons and help"
GROUPS = (
    "Learn",
    "Settings",
    "Look",
    "Worlds",
    "The exact answer",
    "Agents and code",
    "Files",
    GROUP,
)
LESSON_TAB = Effect(kind="tab", name="lesson", data="")
MAX_CUSTOM = 30


@command(
    "lesson",
    GROUP,
    Text("name [step]"),
    help="Lists the lessons, or opens one where you left it. /lesson back looks at the last step "
    "again, and /lesson restart starts over.",
    examples=(*LESSONS, "back", "restart"),
    aliases=("tour",),
)
def lesson(lab: Lab, text: str = "") -> Reply:
    course = lab.state.course
    menu = tutor.menu(course)
    if not text:
        lines = [
            f"{i} {'✓' if e['done'] else ' '} /lesson {e['name']}: {e['title']}"
            for i, e in enumerate(menu)
        ]
        return Reply("\n".join(lines), {"lessons": menu}, effects=[LESSON_TAB])
    word, _, number = text.partition(" ")
    names = tuple(entry["name"] for entry in menu)
    name = Choice((*names, "back", "restart"), {str(i): n for i, n in enumerate(names)}).read(
        word, "/lesson"
    )
    if name == "back":
        if not course.step:
            raise LabError("This is the lesson's first step.")
        course.step -= 1
        return _where(lab)
    name, number = (course.lesson, "1") if name == "restart" else (name, number)
    count, reached = len(tutor.lesson_of(course, name)["step"]), course.reached.get(name, 0)
    if name == course.lesson and not number and 0 < reached < count:
        course.step = reached
        return _where(lab)
    if number:
        return _open(lab, name, int(Range(1, count, whole=True).read(number, "The step")) - 1)
    return _open(lab, name, tutor.resume_at(course, name))


@command(
    "next",
    GROUP,
    help="Moves on in the lesson, doing the current step for you if need be.",
    aliases=("skip",),
)
def next_(lab: Lab) -> Slices:
    course = lab.state.course
    step, is_open, skipped = tutor.current_step(course), not tutor.is_behind(course), []
    is_last = course.step + 1 == len(tutor.lesson_of(course)["step"])
    for text in tutor.commands_to_skip(step) if is_open else []:
        done = yield from lab.execute(text)
        skipped.append(f"{text}\n{done.text}")
    if lab.stopping:
        return Reply("\n".join(skipped))
    if is_open and is_question(step):
        course.prediction = ""
    tutor.advance(lab)
    reply = _finished(lab) if is_last else _where(lab)
    reply.text = "\n".join([*skipped, reply.text])
    return reply


@command(
    "answer",
    GROUP,
    Text("text"),
    help="Answers the lesson's question.",
    required=True,
    aliases=("predict",),
)
def answer(lab: Lab, text: str) -> Reply:
    course, facts = lab.state.course, tutor.facts_of(lab)
    step = tutor.current_step(course)
    if not is_question(step) or tutor.is_behind(course):
        raise LabError("This step asks no question. /next moves on.")
    if "choices" in step:
        text = _chosen(text, step["choices"])
    if "answer" in step:
        right = step["answer"]
        if isinstance(right, str) and (match := PLACEHOLDER.fullmatch(right)):
            right = facts(match[1])
        if not _matches(text, right, step):
            hint = plain(tutor.filled(step.get("hint", "Try again."), facts))
            return Reply(f"Not quite. {hint}", {"correct": False})
    course.prediction = clipped(text, 80)
    tutor.advance(lab)
    reply = _where(lab)
    reply.text = f"{'✓ Right.' if 'answer' in step else 'Noted; now see.'} {reply.text}"
    reply.data["correct"] = True
    return reply


@command("glossary", GROUP, Text("term"), help="Explains a term, or lists them all.")
def glossary(lab: Lab, word: str = "") -> Reply:
    if not word:
        titles = [term["title"] for term in words.terms()]
        return Reply(
            "\n".join(titles),
            {"terms": titles},
            effects=[Effect(kind="tab", name="glossary", data="")],
        )
    term = words.look_up(word)
    return Reply(f"{term['title']}\n{plain(term['text'])}", {"term": term["title"]})


@command("help", GROUP, Text("command"), help="Lists the commands, or explains one.")
def help_(lab: Lab, name: str = "") -> Reply:
    if name:
        found = find_command(split_command(name)[0] or name)
        return Reply(
            f"{found.usage}\n{found.help}"
            + "\n↺ It blanks the table and the curve." * found.restarts
        )
    lines = [
        f"{group}: {' '.join(f'/{c.name}' for c in commands)}" for group, commands in by_group()
    ]
    return Reply(
        "\n".join([*lines, "/help step explains one of them."]), {"commands": list(COMMANDS)}
    )


def by_group() -> list[tuple[str, list[Command]]]:
    ordered = sorted(COMMANDS.values(), key=lambda found: GROUPS.index(found.group))
    return [(group, list(found)) for group, found in groupby(ordered, lambda found: found.group)]


def open_lesson(lab: Lab, file: str, text: str) -> Reply:
    tutor.check_commands(read_lesson(text), Lab())
    name, course = name_from(file, "lesson"), lab.state.course
    name = f"own-{name}" if name in (*LESSONS, "back", "restart") else name
    if len(course.custom.keys() | {name}) > MAX_CUSTOM:
        raise LabError(f"A lab holds up to {MAX_CUSTOM} added lessons. Reuse a file's name.")
    course.custom[name] = text
    return _open(lab, name, 0)


def _open(lab: Lab, name: str, step: int) -> Reply:
    record = len(lab.state.record)
    lab.changed()
    tutor.open_at(lab, name, step)
    reply, state = _where(lab), lab.state
    if len(state.record) > record:
        reply.text += " The lab is set up for it; /undo returns to your own work."
    if "q-learning" in state.code:
        reply.text += (
            "\nYour edited q-learning may not behave as the lesson says; "
            "/restore puts the original back."
        )
    return reply


def _where(lab: Lab) -> Reply:
    course = lab.state.course
    found, step = tutor.lesson_of(course), tutor.current_step(course)
    commands = several(step.get("command", [])) or ["/next"] * is_reading(step)
    data = {
        "lesson": course.lesson,
        "step": course.step + 1,
        "steps": len(found["step"]),
        "commands": commands,
    }
    # An exercise's set-up has opened its code, and the lesson stays in view above that.
    tab = Effect(kind="tab", name="code" if "check" in step else "lesson", data="")
    return Reply(
        f"{clipped(found['title'], 60)}, step {course.step + 1} of {len(found['step'])}.",
        data,
        effects=[tab],
    )


def _finished(lab: Lab) -> Reply:
    course = lab.state.course
    left = [entry for entry in tutor.menu(course) if not entry["done"]]
    then = f"Next: /lesson {left[0]['name']}" if left else "That was the whole course."
    return Reply(f"✓ You have finished {clipped(tutor.lesson_of(course)['title'], 60)}. {then}")


def _chosen(text: str, choices: list[str]) -> str:
    """A choice by its words, its first words, or its letter."""
    typed = text.casefold()
    letters = dict(zip("abcdefghij", choices, strict=False))
    found = [choice for choice in choices if " ".join(choice.casefold().split()) == typed]
    found = found or ([letters[typed]] if typed in letters else [])
    found = found or [choice for choice in choices if choice.casefold().startswith(typed)]
    if len(found) != 1:
        raise LabError(
            f"Choose {listed(f'({letter}) {choice}' for letter, choice in letters.items())}."
        )
    return found[0]


def _matches(text: str, right: str | float, step: Step) -> bool:
    if isinstance(right, str):
        return text.casefold() == right.casefold()
    return math.isclose(
        ANY_NUMBER.read(text, "The answer"), right, abs_tol=abs(step.get("tolerance", 0.0051))
    )
