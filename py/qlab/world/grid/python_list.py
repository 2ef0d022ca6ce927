"""A map's rows as a list, in the way that Python or NumPy prints one."""

import re

from qlab.text.errors import LabError

LIST = re.compile(
    r"""^(?!title:)[ \t]*(?:[\w"']+[ ]*[=:][ ]*)?(\[[\s\[]{0,200}b?["'][^:]*\])[ \t,;]*$""",
    re.MULTILINE,
)
# A string, a comment, or any other character that is not a separator.
TOKEN = re.compile(r"""b?("[^"\n]*"|'[^'\n]*')|#.*|([^\s,])""")
STRAIGHT_QUOTES = str.maketrans("“”‘’", "\"\"''")


def take_list(text: str) -> tuple[list[str], str]:
    """The rows of the list in the text, if any, and the text with a `[` in the list's place."""
    match = LIST.search(text.translate(STRAIGHT_QUOTES))
    if not match:
        return [], text
    line_breaks = "\n" * match[0].count("\n")  # the lines below keep their numbers
    return _rows(match[1]), f"{text[: match.start()]}[{line_breaks}{text[match.end() :]}"


def _rows(source: str) -> list[str]:
    """Commas are optional, because NumPy prints none. A space in a string is floor."""
    tokens = [string or other for string, other in TOKEN.findall(source) if string or other]
    strings = [token[1:-1] for token in tokens if len(token) > 1]
    shape = "".join('"' if len(token) > 1 else token for token in tokens)
    if shape.count('"') == len(strings):
        if re.fullmatch(r'\["+\]|\[(\["\])+\]', shape) and all(strings):
            if all(re.fullmatch(r"\S( \S)+", row) for row in strings) and "." in "".join(strings):
                return strings  # the floor is written, so these spaces separate the cells
            return [row.replace(" ", ".") for row in strings]
        if re.fullmatch(r'\[(\["+\])+\]', shape) and all(len(cell) < 2 for cell in strings):
            cells = (cell.strip() or "." for cell in strings)
            return ["".join(next(cells) for _ in row) for row in re.findall('"+', shape)]
    raise LabError(
        'A list must hold rows of text, such as ["S.", ".G"], '
        'or rows of single letters, such as [["S", "."], [".", "G"]].'
    )
