"""Reads what follows /compare: agents, their brackets, and lists of values."""

import math
import re
from typing import NamedTuple

from qlab.analysis.compare.design import OPTIONS, SIZES
from qlab.analysis.compare.variants import MAX_VARIANTS, TOO_MANY, setting_named
from qlab.running.settings import Setting
from qlab.text.errors import LabError, clipped
from qlab.text.numbers import ONE_OVER_N, Range, exact

Texts = dict[str, str]  # the values as they were typed, by the word before their =
QUOTED = r'"[^"]*"'
WORD = re.compile(rf"[()]|(?:{QUOTED}|[^\s()])+")
DOTS = r"\.{2,}|…"
FILLERS = ("vs", "vs.", "and", "")


class Named(NamedTuple):
    word: str
    own: Texts  # in its brackets


def split(text: str) -> tuple[list[Named], Texts]:
    """The agents, and each `name=values` that is outside their brackets."""
    agents: list[Named] = []
    shared: Texts = {}
    texts, follows_an_agent = shared, False
    for word in WORD.findall(_closed_up(text)):
        key, equals, values = word.strip(",;").partition("=")
        names = [] if equals else [n for n in key.lower().split(",") if n not in FILLERS]
        if word == "(" and follows_an_agent:
            texts = agents[-1].own
        elif word == ")" and texts is not shared:
            texts = shared
        elif word in "()" or (names and texts is not shared):
            raise _misplaced_bracket()
        elif not equals:
            agents += [Named(name, {}) for name in names]
        elif texts.setdefault(key.lower(), values) != values:
            raise _given_twice(key)
        follows_an_agent = bool(names) and word not in "()"
    if texts is not shared:
        raise _misplaced_bracket()
    return agents, shared


def sizes_read(options: Texts) -> dict[str, str | float]:
    return {n: SIZES[n].read(text, n) if n in SIZES else text for n, text in options.items()}


def lists_in(texts: Texts, known: dict[str, Setting]) -> dict[str, list[float]]:
    variable = {name: setting for name, setting in known.items() if name != "seed"}
    options = {name: Setting(name, name, Range(0, 0), 0, "") for name in OPTIONS}
    lists = {}
    for key, text in texts.items():
        name = setting_named(key, options | variable).name
        if name not in variable:
            raise LabError(
                f"{name} is for the whole comparison. Write {name}= outside any brackets."
            )
        if name in lists:
            raise _given_twice(name)
        lists[name] = _values(variable[name], text)
    return lists


def _closed_up(text: str) -> str:
    """Without the spaces around = and inside a list. What is in quotes stays as it is."""
    text = " ".join(text.split())
    gaps = rf"({QUOTED})| ?(=) ?|([,;]) (?=[-−.…\d]|o(?:n|ff)\b)|(,)(?=[^\W\d]\w* ?=)"
    return re.sub(gaps, lambda m: m[1] or m[2] or m[3] or " ", text, flags=re.IGNORECASE)


def _values(setting: Setting, text: str) -> list[float]:
    """Commas separate the values, unless semicolons do: then a comma is a decimal one."""
    if re.search(r",0\d", text) and setting.range.whole:
        raise LabError(f"Commas separate the values of {setting.name}, so write 1000 without one.")
    has_points = "." in re.sub(DOTS, "", text)
    has_decimal_commas = ";" in text and not has_points and not setting.range.whole
    values: list[float] = []
    is_open = False
    for part in re.split(";" if has_decimal_commas else "[,;]", text):
        if re.fullmatch(DOTS, part):
            is_open = True
        elif re.search(DOTS, part):
            raise _bad_dots(setting)
        else:
            value = setting.read(part)
            values += _leading_to(value, values, setting) if is_open else [value]
            is_open = False
    if is_open:
        raise _bad_dots(setting)
    return values


def _leading_to(last: float, before: list[float], setting: Setting) -> list[float]:
    """The values that dots stand for, and the last. They go on as the ones before them do."""
    if len(before) < 2 or ONE_OVER_N in (*before[-2:], last) or before[-1] == before[-2]:
        raise _bad_dots(setting)
    *_, a, b, c = 0.0, *before
    multiplies = a * b > 0 and c * last > 0 and math.isclose(b / a, c / b)
    count = math.log(last / c) / math.log(c / b) if multiplies else (last - c) / (c - b)
    if count > MAX_VARIANTS:
        raise LabError(TOO_MANY)
    if count < 0.5 or abs(count - round(count)) > 1e-6:
        raise LabError(
            f"{setting.name}: going on from {exact(b)}, {exact(c)} does not lead to {exact(last)}."
        )
    steps = range(1, round(count))
    if multiplies:
        return [*(float(f"{c * (c / b) ** i:.12g}") for i in steps), last]
    digits = 9 - math.floor(math.log10(abs(c - b)))
    return [*(round(c + (c - b) * i, digits) for i in steps), last]


def _bad_dots(setting: Setting) -> LabError:
    return LabError(
        f"{setting.name}: dots need two values before them and one after, with commas, as in "
        "0,0.1,...,1 or 1,2,4,...,64."
    )


def _misplaced_bracket() -> LabError:
    return LabError(
        "Brackets come straight after an agent and hold its own settings, as in "
        "/compare sarsa(alpha=0.1,0.5) dyna-q(planning=5)."
    )


def _given_twice(name: str) -> LabError:
    return LabError(f"{clipped(name)} is given twice. List its values once, as in alpha=0.1,0.5.")
