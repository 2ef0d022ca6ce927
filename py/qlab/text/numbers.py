"""Numbers as people type them and as people read them."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Real
from typing import Any

from qlab.text.errors import LabError, clipped

DECIMAL = r"[+-]?(?:\d+\.?\d*|\.\d+)(?:e[+-]?\d+)?"
GROUPED = r"[+-]?[1-9]\d{0,2}(?:[,_' ]\d{3})+"
ONE_OVER_N = -1e-300  # stands for a step size of 1/n, so that every setting is a number
MINUS_SIGNS = str.maketrans("−–—‐‑\u00a0\u202f", "-----  ")


@dataclass(frozen=True)
class Range:
    """The numbers that a setting or an argument takes."""

    low: float
    high: float
    whole: bool = False
    takes_1_over_n: bool = False

    def __str__(self) -> str:
        kind = "a whole number" if self.whole else "a number"
        numbers = f"{kind} from {exact(self.low, ',')} to {exact(self.high, ',')}"
        return f"{numbers}, or 1/n" if self.takes_1_over_n else numbers

    def __contains__(self, value: Any) -> bool:
        is_number = isinstance(value, int | float | Real)
        if is_number and value == ONE_OVER_N:
            return self.takes_1_over_n
        return is_number and self.low <= value <= self.high and not (self.whole and value % 1)

    def read(self, text: str, name: str) -> float:
        """Takes `0,5`, `.5`, `50%`, `1/2`, a typographic minus and, if whole, `10,000`."""
        typed = text.strip().lower().translate(MINUS_SIGNS)
        if self.whole and re.fullmatch(GROUPED, typed):
            typed = re.sub(r"[,_' ]", "", typed)
        elif re.fullmatch(rf"[+-]?[1-9]\d{{0,2}}{'[.]' if self.whole else ','}\d{{3}}", typed):
            large, small = re.sub(r"[.,]", "", typed), exact(float(typed.replace(",", ".")))
            raise LabError(f"{name}: {typed} could mean {large} or {small}. Write one of those.")
        return self.check(_number(typed.replace(",", ".")), name, f'"{clipped(text)}"')

    def check(self, given: float | str, name: str, typed: str = "") -> float:
        value: Any = ONE_OVER_N if isinstance(given, str) and given == "1/n" else given
        if value not in self:
            raise LabError(f"{name} takes {self}, not {typed or clipped(repr(given))}.")
        return int(value) if self.whole else float(value) + 0.0  # adding 0.0 turns -0.0 into 0.0


def _number(text: str) -> float:
    """NaN, which is in no range, stands for anything that is not a number."""
    if match := re.fullmatch(rf"({DECIMAL}) ?(%?)", text[:100], re.ASCII):
        if match[2] and "e" not in text:
            return float(match[1] + "e-2")  # 0.7 / 100 would not be 0.007
        return math.nan if match[2] or len(text) > 100 else float(match[1])
    if match := re.fullmatch(r"([+-]?\d{1,9})/([1-9]\d{0,8})", text, re.ASCII):
        return int(match[1]) / int(match[2])
    return ONE_OVER_N if re.fullmatch("1 ?/ ?n", text) else math.nan


def as_data(values: Mapping[str, float]) -> dict[str, float | str]:
    """Settings, as a script gets them."""
    return {name: "1/n" if value == ONE_OVER_N else value for name, value in values.items()}


def exact(value: float, grouping: str = "") -> str:
    """The shortest text that reads back as the same number."""
    if value == ONE_OVER_N:
        return "1/n"
    return f"{int(value):{grouping}}" if float(value).is_integer() else repr(value)


def short(value: float, digits: int = 4) -> str:
    """A few significant digits, at any scale."""
    if math.isinf(value):
        return "+∞" if value > 0 else "-∞"
    if value == ONE_OVER_N:
        return exact(value)
    if abs(value) < 1e15 and abs(float(f"{value:.{digits}g}")) >= 10**digits:
        return f"{value:.0f}"
    return re.sub(r"e([+-])0", r"e\1", f"{value + 0.0:.{digits}g}")


def apart(a: float, b: float) -> tuple[str, str]:
    """Two numbers, with as many digits as are needed to show that they differ."""
    digits = next((n for n in (4, 6, 9, 12) if a == b or short(a, n) != short(b, n)), 17)
    return short(a, digits), short(b, digits)


def brief(value: float) -> str:
    """At most about six characters, for a cell of the grid."""
    size = abs(value)
    if size == 0:
        return "0"
    if not 0.000_095 <= size < 99_999:
        return short(value) if math.isinf(value) else re.sub(r"\+0?|(?<=e-)0", "", f"{value:.0e}")
    if size < 0.0095:
        return f"{value:.{3 if size >= 0.00095 else 4}f}"
    return f"{value:.{2 if size < 9.995 else 1 if size < 99.95 else 0}f}"


def signed(value: float) -> str:
    return f"+{short(value)}" if 0 < value < math.inf else short(value)


def counted(count: int, noun: str) -> str:
    """`1 goal`, `1,200 goals`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def finite(value: float) -> float | None:
    return value if math.isfinite(value) else None
