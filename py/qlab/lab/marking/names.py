"""What the name of a student's file tells. It never decides a mark."""

import re
from functools import lru_cache
from posixpath import basename, splitext

from qlab.lab.shelf import name_from

# How course sites name what each student sent: Moodle, Canvas and Blackboard.
SENDERS = (
    re.compile(r"_(\d+)_assignsubmission_"),
    re.compile(r"(?:^|/)([a-z-]+)_(?:LATE_|late_)?(\d{3,})_\d{4,}_"),
    re.compile(r"_([^_/]+)_attempt_\d{4}(?:-\d\d){5}"),
)
RECEIPT = re.compile(r"_attempt_\d{4}(?:-\d\d){5}\.txt$")  # Blackboard adds one to each attempt
COPY_NUMBER = re.compile(r" ?\(\d+\)(?=\.\w+$)")  # a browser adds it to a second download


@lru_cache(maxsize=4096)
def sender_of(name: str) -> tuple[str, ...]:
    """It is the same for all of one student's files, or empty if the name does not say."""
    return next((match.groups() for site in SENDERS if (match := site.search(name))), ())


def is_receipt(name: str) -> bool:
    return bool(RECEIPT.search(name))


def is_same_place(name: str, other: str) -> bool:
    """A file can come alone at one time, and inside a folder or a zip at another."""
    name, other = (f"/{COPY_NUMBER.sub('', text)}" for text in (name, other))
    return name.endswith(other) or other.endswith(name)


def has_id(name: str, id: str) -> bool:
    """As the name that /handin gives does."""
    words = re.sub(r"[\W_]+", "-", basename(name).lower())
    return f"-{name_from(id)}-" in f"-{words}-"


def ending_of(name: str) -> str:
    return splitext(basename(name))[1][1:].lower()
