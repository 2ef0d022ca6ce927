"""Turns the bytes of a file into text, or says what to save the file as."""

import re

from qlab.text.errors import LabError, clipped
from qlab.wire.messages import MAX_FILE

AS_TEXT = "Save it as plain text, and open that file."
# What the lab cannot read: the endings of the name, the first bytes, and what to do.
OTHER_KINDS = [
    (
        "xlsx xlsm xlsb xls ods numbers",
        (),
        "{name} is a spreadsheet. Save it as CSV, and open that file.",
    ),
    ("docx doc odt pages rtf", (b"{\\rtf",), "{name} is a document with formatting. " + AS_TEXT),
    ("ipynb", (), "{name} is a notebook. Save the agent's code as a .py file, and open that file."),
    ("pdf", (b"%PDF-",), "{name} is a PDF. Copy its text into a text editor. " + AS_TEXT),
    (
        "png jpg jpeg gif bmp webp heic tif tiff svg",
        (b"\x89PNG", b"\xff\xd8\xff"),
        "{name} is a picture. Type the map as rows of letters, such as S..G. " + AS_TEXT,
    ),
    (
        "zip",
        (b"PK\x03\x04", b"\xd0\xcf\x11\xe0"),
        "{name} is an Office file or an archive. Save a spreadsheet as CSV and a document as "
        "plain text, or unpack the archive. To mark a class's zip, first open your own copy of the "
        "assignment.",
    ),
]
# In order of preference. Given every encoding, the library misreads a short file: it joins an
# accent to the next letter, or reads a dash as a letter. These agree on dashes, quotes and spaces.
NARROW, WIDE = ["cp1252", "cp1251"], ["utf_16", "utf_32", "utf_16_le", "utf_16_be"]


def text_of(name: str, data: bytes) -> str:
    """Every kind of line ending becomes `\\n`."""
    name = re.split(r"[/\\]", name)[-1]
    if len(data) > MAX_FILE:
        raise LabError(f"{clipped(name)} is too large: the limit is {MAX_FILE // 10**6} MB.")
    ending = name.lower().rpartition(".")[2] if "." in name else ""
    for endings, starts, advice in OTHER_KINDS:
        if ending in endings.split() or data.startswith(starts):
            raise LabError(advice.format(name=clipped(name)))
    text = utf_8(data)
    if text is None:
        text = _in_another_encoding(data)
    if text is None or "\0" in text:
        raise LabError(f"{clipped(name)} is not text that the lab can read. Save it as UTF-8 text.")
    return re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))


def utf_8(data: bytes) -> str | None:
    try:
        return None if b"\0" in data else data.decode()
    except UnicodeDecodeError:
        return None


def _in_another_encoding(data: bytes) -> str | None:
    from charset_normalizer import from_bytes  # late, so that a UTF-8 file never waits for it

    encodings = WIDE if b"\0" in data else NARROW
    # A map is mostly punctuation, which the usual threshold rejects as noise.
    matches = from_bytes(data, cp_isolation=encodings, threshold=10)
    # A single zero byte does not make a file UTF-16: that reading would have no line breaks.
    sound = [match for match in matches if ("\n" in str(match)) == (b"\n" in data)]
    sound.sort(key=lambda match: encodings.index(match.encoding))
    return str(min(sound)) if sound else None  # the library orders the best match lowest
