"""The sample assignment on learning: handing it out, and marking a small and a large class."""

import io
import zipfile
from random import Random
from time import perf_counter

from qlab.course import handins
from qlab.course.assignments import kind_of, questions_of
from qlab.course.lessons import Step, read_lesson
from qlab.lab import Lab
from qlab.terminal.driver import drive
from qlab.wire.messages import Attachment, Request
from qlab.wire.packing import decoded, encoded
from sitebuild.bench.harness import Bench, in_page, in_terminal, row
from sitebuild.driver import LabPage
from sitebuild.tools import ROOT

SAMPLE = ROOT / "docs/assignments/learning-homework.toml"
HANGING = 60  # one student in so many has a loop that never ends


def marking(bench: Bench) -> None:
    row("", "page", "terminal")
    for size in (10, 120):
        own = Lab()
        _open_in_terminal(own, SAMPLE.name, SAMPLE.read_bytes())
        handout = decoded(drive(own, Request(text="/handout")).effects[0]["data"]).decode()
        data = _class_of(size, handout, Random(bench.seed))
        with bench.page() as lab:
            _open_in_page(lab, SAMPLE.name, SAMPLE.read_bytes())
            hosts = in_page(lab), in_terminal(own)
            row("/handout", *(f"{timed('/handout'):.1f} s" for timed in hosts))
            times = _open_in_page(lab, "class.zip", data), _open_in_terminal(own, "class.zip", data)
            row(f"{size} hand-ins with two coding questions", *(f"{t:.1f} s" for t in times))
            for command in ("/grade s1 5 4 Good.", "/export marks", "/step"):
                row(f"  {command}", *(f"{timed(command) * 1e3:,.0f} ms" for timed in hosts))


def _open_in_page(lab: LabPage, name: str, data: bytes) -> float:
    replies, began = lab.page.locator("#log .reply"), perf_counter()
    before = replies.count()
    lab.page.set_input_files("#picker", {"name": name, "mimeType": "text/plain", "buffer": data})
    replies.nth(before).wait_for(state="attached", timeout=600_000)
    return perf_counter() - began


def _open_in_terminal(lab: Lab, name: str, data: bytes) -> float:
    began = perf_counter()
    reply = drive(lab, Request(text="/open", file=Attachment(name=name, data=encoded(data))))
    if not reply.ok:
        raise RuntimeError(reply.text)
    return perf_counter() - began


def _class_of(size: int, handout: str, rng: Random) -> bytes:
    """A zip as Moodle makes it. No two students have the same code."""
    lesson, out = read_lesson(SAMPLE.read_text(encoding="utf-8")), io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for student in range(1, size + 1):
            answers = {n: _given(lesson["step"][n], student, rng) for n in questions_of(lesson)}
            data = handins.write(handins.HandIn(f"s{student}", answers, handout))
            archive.writestr(f"Student_{student}_assignsubmission_file/homework.json", data)
    return out.getvalue()


def _given(step: Step, student: int, rng: Random) -> handins.Given:
    if kind_of(step) != "code":
        typed = rng.choice(step["choices"]) if "choices" in step else f"{rng.uniform(-1, 2):.2f}"
        return handins.Given(text=typed * (100 if step.get("essay") else 1))
    source = str(step["solution"])
    if rng.random() < 0.25:
        source = source.replace("gamma * future", "future")
    if student % HANGING == 0:
        source += "        while True:\n            pass\n"
    return handins.Given(text=f"# By student {student}\n{source}", role="agent")
