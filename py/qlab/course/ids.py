"""A student's ID, however it is typed."""

import unicodedata

from qlab.text.errors import LabError

MAX_ID = 80


def read_id(typed: str) -> str:
    visible = "".join(c for c in typed if unicodedata.category(c) != "Cf")
    text = " ".join(unicodedata.normalize("NFKC", visible).split())
    if not (text.isprintable() and any(map(str.isalnum, text)) and len(text) <= MAX_ID):
        raise LabError(f"An ID needs a letter or a digit, and can have up to {MAX_ID} characters.")
    return text


def id_key(id: str) -> str:
    """IDs that differ only in case or in spaces are the same student's."""
    return "".join(id.casefold().split())
