"""Small numbers as they are written at school: 0.00003 and 3×10⁻²⁰, never 3e-5."""

import re
from decimal import Decimal

from qlab.text.numbers import brief, short

SUPERSCRIPTS = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
SMALLEST = 0.000_009_5  # that a cell has room for


def decimal(number: float, digits: int = 4, places: int = 9) -> str:
    """With those significant digits. Past that many decimal places, it has a power of ten."""
    text = short(number, digits)
    figures, is_small, power = text.partition("e-")
    if not is_small:
        return text
    if int(power) <= places:
        return without_exponents(text)
    return f"{figures}×10{f'-{power}'.translate(SUPERSCRIPTS)}"


def without_exponents(text: str) -> str:
    """Writes out each small number in a text, with the digits that it has."""
    return re.sub(r"\d\.?\d*e-\d+", lambda number: f"{Decimal(number[0]):f}", text)


def in_a_cell(number: float) -> str:
    """At most about seven characters."""
    return decimal(number, 1, 5) if abs(number) < 0.000_095 else brief(number)


def beside_larger(number: float) -> str:
    """For a cell among cells with far larger numbers. A tiny number shows only its side of 0."""
    if 0 < abs(number) < SMALLEST:
        return ">0" if number > 0 else "<0"
    return in_a_cell(number)
