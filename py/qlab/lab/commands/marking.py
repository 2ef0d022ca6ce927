"""A teacher's commands for marking. The code that does it is imported when they are first used."""

from qlab.lab.commands.homework import GROUP
from qlab.lab.core import Lab
from qlab.lab.grammar import Reply, Slices, Text, command


@command(
    "mark",
    GROUP,
    Text("path|again|dismiss|forget", long=True),
    help="Marks hand-ins from your own copy of the open assignment, and adds them to the class. "
    "It takes files or a zip, and in the terminal a folder too. Alone, it goes on with what is not "
    "marked, and shows the table. /mark again judges every answer again, and keeps your own marks. "
    "/mark dismiss empties the list of files that could not be marked. /mark forget deletes the "
    "class's hand-ins and marks, and cannot be undone.",
)
def mark(lab: Lab, path: str = "") -> Slices:
    from qlab.lab.marking import command

    return command.mark(lab, path)


@command(
    "grade",
    GROUP,
    Text("ID [question [mark [comment]]]", long=True),
    help="Shows a student's answers, or gives your own mark and comment for one. The mark auto "
    "returns to the lab's own. /grade ID remove takes a file out of the class, /grade ID restore "
    "puts it back, and /grade ID id NEW corrects an ID.",
    required=True,
)
def grade(lab: Lab, text: str) -> Reply:
    from qlab.lab.marking import grading

    return grading.grade(lab, text)
