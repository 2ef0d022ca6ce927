"""Compares a world's table with the solution's, or with a digest of it."""

import math
import zlib
from collections.abc import Iterator
from typing import Any

from qlab.course.cases.shapes import Outcomes, WorldDigest, WorldTable
from qlab.text.errors import clipped, some_of
from qlab.text.numbers import counted, short

Difference = tuple[str, str]  # the mistake and the finding
ROUNDING = 1e-6
GROUPS = 12  # of states, in a digest
EXAMPLES = 3  # the most actions that a digest shows. It shows at most a quarter of them.


def difference(right: WorldTable, got: WorldTable) -> Difference | None:
    """States are listed nearest first, so a missing one shows in the action that leads to it."""
    starts, own = right["starts"], got["starts"]
    if starts.keys() != own.keys() or not all(_is_close(p, own[s]) for s, p in starts.items()):
        return (
            "The start is wrong.",
            f"The start should be {_starts_text(starts)}. Your code gave {_starts_text(own)}.",
        )
    for state, actions in right["states"].items():
        given = got["states"].get(state, {})
        if actions.keys() != given.keys():
            return (
                f"The state {clipped(state)} has the wrong actions: {_names_text(given)}.",
                f"The actions of the state {clipped(state)} should be: {_names_text(actions)}. "
                f"Your code gave: {_names_text(given)}.",
            )
        if found := _in_actions(state, actions, given):
            return found
    return None


def digest_of(table: WorldTable, shows: bool) -> WorldDigest:
    moves = [(s, a) for s, actions in table["states"].items() for a in actions]
    small = [(s, a) for s, a in moves if len(table["states"][s][a]) <= 4]
    count = min(EXAMPLES, len(moves) // 4, len(small)) if shows else 0
    examples: dict[str, dict[str, Outcomes]] = {}
    for s, a in (small[number * len(small) // count] for number in range(count)):
        examples.setdefault(s, {})[a] = table["states"][s][a]
    groups = _terms(table)
    within = ROUNDING * max(math.hypot(*terms) for terms in groups)
    digits = 1 - math.floor(math.log10(within))
    return {
        "size": len(table["states"]),
        "starts": round(_starts_sum(table), 7),
        "sums": [round(math.fsum(terms), digits) for terms in groups],
        "within": round(within, digits),
        "examples": examples,
    }


def difference_from_digest(right: WorldDigest, got: WorldTable) -> Difference | None:
    if not abs(_starts_sum(got) - right["starts"]) <= ROUNDING:
        return "The start is wrong.", f"The start should not be {_starts_text(got['starts'])}."
    states = got["states"]
    for state, actions in right["examples"].items():
        if state in states and (found := _in_actions(state, actions, states[state])):
            return found
    if len(states) != right["size"]:
        return (
            f"The world has {counted(len(states), 'state')}.",
            f"The world should have {counted(right['size'], 'state')} that can be reached, with "
            f"the endings. Yours has {len(states):,}: {_names_text(states)}.",
        )
    for group, (terms, total) in enumerate(zip(_terms(got), right["sums"], strict=True)):
        if not abs(sum(terms) - total) <= right["within"]:
            if not (names := [state for state in states if _group(state) == group]):
                return "A state is missing.", "A state is missing, or it has the wrong name."
            return (
                "A state has the wrong actions or outcomes.",
                "The name, the actions or the outcomes are wrong in at least one of these "
                f"states: {_names_text(names)}.",
            )
    return None


def _in_actions(
    state: str, right: dict[str, Outcomes], got: dict[str, Outcomes]
) -> Difference | None:
    for action, outcomes in right.items():
        given = got.get(action, [])
        if outcomes != given and not _are_same(outcomes, given):
            place = f"In the state {clipped(state)}, the action {clipped(action)}"
            return (
                f"{place} gives {_outcomes_text(given, outcomes)}.",
                f"{place} should give {_outcomes_text(outcomes, given)}, as (chance, next state, "
                f"reward). Your code gave {_outcomes_text(given, outcomes)}.",
            )
    return None


def _are_same(one: Outcomes, other: Outcomes) -> bool:
    return len(one) == len(other) and all(map(_is_same, one, other))


def _is_same(one: list[Any], other: list[Any]) -> bool:
    return bool(one[0] == other[0] and all(map(_is_close, one[1:], other[1:])))


def _is_close(one: float, other: float) -> bool:
    return math.isclose(one, other, rel_tol=ROUNDING, abs_tol=1e-9)


def _terms(table: WorldTable) -> list[list[float]]:
    """Their sums change a little with rounding, and a lot with any name or number."""
    groups: list[list[float]] = [[] for _ in range(GROUPS)]
    for state, actions in table["states"].items():
        groups[_group(state)] += [_weight(state), *_terms_of(state, actions)]
    return groups


def _terms_of(state: str, actions: dict[str, Any]) -> Iterator[float]:
    for action, outcomes in actions.items():
        for s2, p, r, sd in outcomes:
            weight = _weight(f"{state}\n{action}\n{s2}")
            size = math.asinh(r)  # so that a large reward does not hide the others
            yield p * weight * (math.e + weight * size + size * size / 7 + math.asinh(sd) / weight)


def _starts_sum(table: WorldTable) -> float:
    return sum(_weight(state) * chance for state, chance in table["starts"].items())


def _weight(text: str) -> float:
    return 1 + _hash(text) ** 2 % 1_000_003 / 1_000_003


def _group(state: str) -> int:
    return _hash(state) % GROUPS


def _hash(text: str) -> int:
    return zlib.crc32(text.encode(errors="replace"))


def _names_text(names: Any) -> str:
    return some_of([*map(clipped, sorted(names))]) if names else "none"


def _starts_text(starts: dict[str, float]) -> str:
    if len(starts) == 1:
        return _names_text(starts)
    return _names_text([f"{clipped(s, 20)} (chance {short(p)})" for s, p in starts.items()])


def _outcomes_text(outcomes: list[Any], others: list[Any]) -> str:
    """Those that differ from the others come first, since a long list is cut."""
    if not outcomes:
        return "nothing"
    texts = []
    for s2, p, r, sd in sorted(outcomes, key=lambda o: any(_is_same(o, x) for x in others[:50])):
        reward = f"Normal({short(r, 7)}, {short(sd, 7)})" if sd else short(r, 7)
        texts.append(f"({short(p, 7)}, {clipped(s2)}, {reward})")
    return some_of(texts)
