"""Turns map text into a Map: the `key: value` lines here, the rows in `layout`."""

import re
from dataclasses import replace

from qlab.text.cells import MAX_SIDE
from qlab.text.errors import LabError, clipped, listed, suggestion
from qlab.text.numbers import Range
from qlab.world.grid.layout import read_layout
from qlab.world.grid.map import REWARD, RULES, SETTINGS, Change, Map, Payout

MAX_TEXT = 100_000
MAX_TITLE = 120
MAX_CHANGES = 200
KEYS = ("title", "look", *RULES, "bump", "moves", "endings", "updraft", *SETTINGS)
SYNONYMS = {"α": "alpha", "γ": "gamma", "ε": "epsilon", "wind": "slip"}
UPDRAFT = Range(-MAX_SIDE, MAX_SIDE, whole=True)
AFTER = Range(1, 1_000_000, whole=True)


def read_map(text: str) -> Map:
    if len(text) > MAX_TEXT:
        raise LabError(f"That is too much text for a map: the limit is {MAX_SIDE}×{MAX_SIDE}.")
    rows, entries = read_layout(text, [*KEYS, *SYNONYMS])
    result = Map(rows)
    seen: dict[str, str] = {}
    # Changes come last, because they may use a letter that is defined further down.
    for line, typed, value in sorted(entries, key=lambda entry: entry.key.startswith("after")):
        key = SYNONYMS.get(typed, typed)
        try:
            if seen.setdefault(key, value) != value and not key.startswith("after"):
                raise LabError(f'"{key}" is given twice. Keep one.')
            result = _with_entry(result, key, value)
        except LabError as error:
            raise LabError(f"Line {line}: {error}") from None
    return result.checked()


def _with_entry(map: Map, key: str, value: str) -> Map:
    if key == "title":
        return replace(map, title=" ".join(clipped(value, MAX_TITLE).split()))
    if key == "look":
        if value.lower() != "mouse":
            raise LabError(f'The only look is mouse, not "{clipped(value)}".')
        return replace(map, look="mouse")
    if key in RULES:
        return map.with_rule(key, RULES[key].read(value, key))
    if key in SETTINGS:
        return replace(map, settings=map.settings | {key: SETTINGS[key].read(value, key)})
    if key == "bump":
        return replace(map, bump=REWARD.read(value, key))
    if key == "moves":
        return replace(map, king=_is_second(key, value, ("four", "4"), ("king", "king's", "8")))
    if key == "endings":
        return replace(map, exits=_is_second(key, value, ("enter",), ("exit",)))
    if key == "updraft":
        return replace(map, updraft=_updraft(value, map.columns))
    if len(key) == 1:
        return replace(map, letters=map.letters | {key: _payout(map, key, value)})
    if match := re.fullmatch(r"after[ ,;]+(.+?)(?:[ ,;]+(?:episodes?|(steps?)))?", key):
        return _with_change(map, int(AFTER.read(match[1], "after")), bool(match[2]), value)
    hint = suggestion(key.partition(" ")[0], KEYS)
    hint = hint or f" A map takes {listed([*KEYS, 'after N', 'a letter'])}."
    raise LabError(f'"{clipped(key)}" is not a key that a map can have.{hint}')


def _is_second(key: str, value: str, first: tuple[str, ...], second: tuple[str, ...]) -> bool:
    word = value.lower().replace("’", "'")
    if word not in first + second:
        raise LabError(f'{key} is {first[0]} or {second[0]}, not "{clipped(value)}".')
    return word in second


def _updraft(value: str, columns: int) -> tuple[int, ...]:
    numbers = re.split(r"[\s,;]+", value.strip("[]() "))
    if len(numbers) != columns:
        raise LabError(f"updraft needs one number for each column: {columns}, not {len(numbers)}.")
    return tuple(int(UPDRAFT.read(number, "updraft")) for number in numbers)


def _payout(map: Map, letter: str, value: str) -> Payout:
    if letter in "sgxcfh" or not "a" <= letter <= "z":
        raise LabError(f'"{letter}" cannot be defined. Use any letter except S, G, X, C, F and H.')
    verbs = r"(end|pay)s?|jumps?(?:\s+to)?\s+(\w+),?(?:\s+pays?)?"
    match = re.fullmatch(rf"(?:{verbs})\s+(\S+?)(?:,?\s+sd\s+(\S+))?", value.lower())
    if not match:
        raise LabError(
            f'Define {letter} as "end 10", "pay -0.5", "end 0.5 sd 1" or "jump B5 pay 10".'
        )
    verb, cell, reward, sd = match.groups()
    return Payout(
        REWARD.read(reward, verb or "pay"),
        verb == "end",
        Range(0, REWARD.high).read(sd or "0", "sd"),
        map.name(map.state(cell)) if cell else "",
    )


def _with_change(map: Map, after: int, in_steps: bool, value: str) -> Map:
    words = re.split(r"[\s,;]+", value)
    if len(words) != 2:
        raise LabError('A change names a cell and what it becomes, as in "after 50: I4 floor".')
    change = Change(after, map.state(words[0]), map.letter(words[1]), in_steps)
    if "S" in (change.letter, map.cells[change.s]):
        raise LabError("A change cannot move or cover the start.")
    if any(other.s == change.s and other.in_steps != in_steps for other in map.changes):
        raise LabError(f"Count all the changes of {words[0]} in steps, or all in episodes.")
    if len(map.changes) == MAX_CHANGES:
        raise LabError(f"A map can have up to {MAX_CHANGES} changes.")
    return replace(map, changes=tuple(sorted([*map.changes, change], key=lambda c: c.after)))
