"""Commands that choose what the page shows. They do not change the lab."""

from qlab.lab.commands.looking import GROUP
from qlab.lab.core import Lab
from qlab.lab.grammar import Choice, Reply, Text, command
from qlab.lab.lessons import tutor
from qlab.lab.showing import show
from qlab.text.errors import LabError
from qlab.wire.messages import Effect
from qlab.wire.parts import PARTS, parts_in

SWITCH = {"everything": True, "all": True, "less": False}


@command(
    "show",
    GROUP,
    Text("everything|less|part"),
    help="Shows all of the page's controls, only those that are needed so far, or the parts that "
    "you name. Alone, it lists the parts.",
    examples=("everything", "less", "chart"),
)
def show_(lab: Lab, text: str = "") -> Reply:
    if not text:
        lines = [f"{name}: {description}" for name, description in PARTS.items()]
        first = "/show everything shows all of these parts. /show seed adds one of them."
        return Reply("\n".join([first, *lines]), {"parts": list(PARTS)})
    if (is_on := SWITCH.get(text.lower())) is not None:
        effect = Effect(kind="everything", name="on" if is_on else "off", data="")
        shown = "every control" if is_on else "only the controls that you have needed so far"
        return Reply(f"The page shows {shown}.", effects=[effect])
    parts = parts_in(text)
    if "chart" in parts and not lab.state.comparison:
        raise LabError("There is no chart yet. /compare and /figure make one.")
    return Reply(
        "\n".join(f"The page shows {PARTS[part]}." for part in parts),
        {"parts": parts},
        effects=show(*parts),
    )


@command(
    "present",
    GROUP,
    Choice(("steps", "lesson")),
    help="For a projector: shows only the picture, the latest reply in large type and the curve. "
    "Space and PageDown make a step, PageUp takes it back, and Escape leaves. In a lesson, the "
    "keys go through the lesson instead.",
    aliases=("projector",),
)
def present(lab: Lab, what: str = "") -> Reply:
    if what == "lesson" and not lab.shelf.course.lesson:
        raise LabError("There is no lesson to present. /lesson lists them.")
    what = what or ("lesson" if _is_in_a_lesson(lab) else "steps")
    if what == "lesson":
        text = "Space or PageDown goes to the next step of the lesson.\nPageUp goes back."
    else:
        text = "Space or PageDown makes one step.\nPageUp takes it back."
    effect = Effect(kind="present", name=what, data="")
    return Reply(f"{text}\nEscape leaves.", {"keys": what}, effects=[effect])


def _is_in_a_lesson(lab: Lab) -> bool:
    is_chosen = lab.shelf.course.lesson != "tour" or lab.asked_for_lesson
    return is_chosen and bool(tutor.current_step(lab)) and not tutor.mismatch(lab)
