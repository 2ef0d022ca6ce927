"""The picture that the build puts in the page."""

import gzip
import subprocess
import sys
from xml.etree import ElementTree

from drawing.recording import drawn, frame_of
from qlab.drawing.pen import typeset
from sitebuild.picture import BOXES, first_picture
from support import ROOT


def test_it_has_the_texts_and_the_agent_of_a_new_lab(lab):
    pictures = ElementTree.fromstring(f"<div>{first_picture()}</div>").findall("svg")
    for picture, (_, size) in zip(pictures, BOXES, strict=True):
        texts = drawn(frame_of(lab), size).pen.texts
        assert [text.text for text in picture.iter("text")] == [*map(typeset, texts)]
        assert len(picture.findall("radialGradient")) == 1


def test_it_is_small_and_needs_no_package():
    code = "from sitebuild.picture import first_picture as f; print(ascii(f()))"
    made = subprocess.check_output([sys.executable, "-S", "-c", code], cwd=ROOT / "py")
    assert 1000 < len(gzip.compress(made)) < 6000
