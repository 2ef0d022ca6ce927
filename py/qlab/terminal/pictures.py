"""The pictures that /export writes in the terminal."""

from qlab.lab import Lab
from qlab.text.errors import LabError


def picture_file(lab: Lab, kind: str, format: str) -> bytes:
    """`kind` is grid, curve or chart, and `format` is png, svg or pdf."""
    raise LabError("Pictures are drawn by the page. /save the lab, open it there and export.")
