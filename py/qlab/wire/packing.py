"""Long runs of numbers as text that is exact and far quicker to write than JSON."""

from array import array
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterable
from typing import Any


def encoded(data: bytes | bytearray) -> str:
    return b2a_base64(data, newline=False).decode()


def decoded(text: str) -> bytes:
    return a2b_base64(text, strict_mode=True)


def packed(numbers: Iterable[float], code: str = "d") -> str:
    """`code` is a type code of the array module."""
    return encoded(array(code, numbers).tobytes())


def unpacked(text: str, code: str = "d") -> "array[Any]":
    return array(code, decoded(text))
