"""Parses the built-in lessons and the glossary, so that the lab starts without the parser."""

import json
import sys

from qlab.course.glossary import terms
from qlab.course.lessons import LESSONS, TRY_AGAIN, builtin_text, read_lesson
from qlab.course.markup import PARSED_BY_THE_BUILD
from sitebuild.tools import ROOT, pure_wheels

FILE = ROOT / "py/qlab" / PARSED_BY_THE_BUILD


def write() -> None:
    sys.path += map(str, pure_wheels())  # the build's own Python has no packages
    from qlab.course.markdown import parse

    steps = [step for name in LESSONS for step in read_lesson(builtin_text(name))["step"]]
    texts = [text for step in steps for text in (step["text"], step.get("hint", TRY_AGAIN))]
    parsed = {text: parse(text) for text in texts + [term["text"] for term in terms()]}
    data = json.dumps(parsed, ensure_ascii=False, separators=(",", ":")).encode()
    if not FILE.exists() or FILE.read_bytes() != data:  # a running test may be reading it
        FILE.write_bytes(data)
