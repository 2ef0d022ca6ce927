"""A pen that notes what is drawn, and worlds for every kind of picture."""

import json
import re
from collections import namedtuple
from functools import partial

from qlab.drawing.base import Surface
from qlab.drawing.kinds import drawing_for
from qlab.drawing.palette import LIGHT
from qlab.drawing.pen import Area, span_of
from qlab.lab.availability import VIEWS
from qlab.lab.views.frames import Framer
from qlab.wire.checking import checked
from qlab.wire.messages import Frame

LAPTOP, PHONE = (636, 326), (356, 518)
Written = namedtuple("Written", "text area")


class RecordingPen:
    def __init__(self):
        self.clear()

    def clear(self, colour=""):
        self.written, self.points, self.images, self.colours = [], [], [], []

    def fill(self, path, paint):
        assert "nan" not in path
        assert "inf" not in path
        if path:
            self.colours.append(paint)
        self.points += [(float(x), float(y)) for x, y in re.findall(r"M(\S+) ([-\d.e]+)", path)]

    def stroke(self, path, colour, width, dashes=()):
        self.fill(path, colour)

    def font(self, size, colour, weight=400, align="center"):
        self.size, self.align = size, align
        self.colours.append(colour)

    def write(self, texts, room=1e5):
        for text, x, y in (text for text in texts if text[0]):
            width = min(self.width_of(text), room)
            left = x - width * {"left": 0, "center": 0.5, "right": 1}[self.align]
            self.written.append(
                Written(text, Area(left, y - self.size * 0.35, width, self.size * 0.7))
            )

    def write_upward(self, text, x, y, room):
        height = min(self.width_of(text), room)
        if text:
            self.written.append(
                Written(text, Area(x - self.size * 0.35, y - height / 2, self.size * 0.7, height))
            )

    def width_of(self, text):
        return span_of(text) * self.size * 0.95

    def pixels(self, codes, channels, columns, area):
        assert len(codes) % columns == 0
        self.images.append(area)

    def kept(self, draw):
        return partial(draw, self)

    @property
    def texts(self):
        return [written.text for written in self.written]


def frame_of(lab):
    """As the page gets it."""
    return checked(json.loads(json.dumps(Framer().changes(lab.lab))), Frame, "A frame")


def views_of(lab):
    return [view for view in VIEWS if not lab.state.why_no_view(view)]


def drawn(frame, size=LAPTOP):
    scene = frame["scene"]
    drawing = drawing_for(scene)(scene, Surface(RecordingPen(), *size, 14, LIGHT))
    drawing.draw(frame["picture"], frame["walker"]["s"])
    return drawing


def applying(body):
    """The commands that make a world of a class's body."""
    source = "from qlab import World\n\nclass Mine(World):\n" + "".join(
        f"    {line}\n" for line in body.strip().splitlines()
    )
    return "/new world", f"/apply world {json.dumps(source)}"


def ring(count, state="n", more="", actions='["on", "back"]'):
    """A ring of states. `state` makes one from its number n."""
    return f"""
states = [{state} for n in range({count})]
start = states[0]
def __init__(self):
    self.number = {{state: n for n, state in enumerate(self.states)}}
def actions(self, state):
    return {actions}
def outcomes(self, state, action):
    n = self.number[state]
    yield 1, self.states[(n + (1 if action == "on" else -1)) % {count}], n % 3 - 1
{more}
"""
