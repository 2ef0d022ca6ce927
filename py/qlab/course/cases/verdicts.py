"""Decides whether what a student's code did is right. It runs no code, and believes no shape."""

import json
import zlib
from itertools import chain
from typing import Any, NamedTuple

from qlab.course.cases import findings, plans, tables
from qlab.course.cases import matching as match
from qlab.course.cases.shapes import Cases, Changes, Counts, Observed, WorldTable
from qlab.course.cases.shapes import Recorded as Recorded
from qlab.course.checking.models import NAMES
from qlab.text.errors import LabError, clipped, listed
from qlab.wire.checking import checked
from qlab.wire.messages import JobResult
from qlab.wire.packing import decoded, encoded

MAX_UNPACKED = 20_000_000
MAX_ERROR = 1500
DAMAGED = "The cases of this question are damaged. Ask for a new copy of the file."
UNREADABLE = "The code gave a result that cannot be read."
STOPPED = "The code was stopped before it finished."
NOTHING = "It changes nothing."


class Verdict(NamedTuple):
    passed: bool
    mistake: str  # the same sentence for everyone who made that mistake
    finding: str


PASSED = Verdict(True, "", "")


def verdict(recorded: Recorded, result: JobResult) -> Verdict:
    if isinstance(result, dict) and "error" in result:
        return Verdict(False, STOPPED, _error_text(result["error"]))
    try:
        seen = checked(result["value"], Observed, "The result")
        if "error" in seen:
            return Verdict(False, _failure(seen), _error_text(seen["error"]))
        _check_sizes(recorded["cases"], seen)
    except (LabError, LookupError, TypeError, ValueError, OverflowError):
        return Verdict(False, UNREADABLE, UNREADABLE)
    found = _of_world(recorded, seen) if recorded["role"] == "world" else _of_agent(recorded, seen)
    if found is None:
        return PASSED
    mistake, finding = found
    if lacking := [
        name for name in recorded["cases"]["values"][0] if name not in seen["parameters"]
    ]:
        finding += f" The check sets {listed(lacking, 'and')}. Declare each as a Parameter."
    return Verdict(False, mistake, finding)


def packed(recorded: Recorded) -> str:
    return encoded(zlib.compress(json.dumps(recorded, separators=(",", ":")).encode(), 9))


def unpacked(text: str) -> Recorded:
    try:
        reader = zlib.decompressobj()
        data = json.loads(reader.decompress(decoded(text), MAX_UNPACKED))
        _require(reader.eof)
        recorded = checked(data, Recorded, "The cases")
        _check_recorded(recorded)
    except (
        LabError,
        LookupError,
        TypeError,
        ValueError,
        OverflowError,
        RecursionError,
        zlib.error,
    ):
        raise LabError(DAMAGED) from None
    return recorded


def _of_world(recorded: Recorded, seen: Observed) -> tuple[str, str] | None:
    for number, (values, got) in enumerate(
        zip(recorded["cases"]["values"], seen["tables"], strict=True)
    ):
        if "tables" in recorded:
            found = tables.difference(recorded["tables"][number], got)
        else:
            found = tables.difference_from_digest(recorded["digests"][number], got)
        if found and values:
            return found[0], f"This is with {listed(findings.of_values(values), 'and')}. {found[1]}"
        if found:
            return found
    return None


def _of_agent(recorded: Recorded, seen: Observed) -> tuple[str, str] | None:
    """Each kind of mistake can spoil the other test, so the likelier cause is reported."""
    updates, moves = _of_updates(recorded, seen["changes"]), _of_moves(recorded, seen["counts"])
    if moves and (seen.get("resists") or not updates):
        return _name_of_moves(recorded, seen["counts"]) or moves[0], moves[1]
    return updates and (_name_of_updates(recorded, seen["changes"]) or updates[0], updates[1])


def _of_updates(recorded: Recorded, changes: list[list[Changes]]) -> tuple[str, str] | None:
    cases = recorded["cases"]
    worded = findings.of_sweep if cases["base"] == "Planner" else findings.of_play
    for number, expected, runs in zip(cases["numbers"], recorded["expected"], changes, strict=True):
        right = expected["changes"]
        within = match.tolerance(cases, number, right)
        if (got := match.wrong_run(runs, expected, within)) is not None:
            mistake, finding = worded(
                cases, number, match.differing(right, got, within)[0], right, got
            )
            if "share" in expected:
                return findings.IMPOSSIBLE, f"{finding} Luck allows other results, but not yours."
            return mistake, finding
        if match.lacks_luck(runs, expected, within):
            given = findings.given_in(cases, plans.play_of(cases, number))
            return findings.NO_LUCK, (
                f"{given} No result should come more than about {expected['share']:.0%} of the "
                f"time. Your code gave the same one in all {len(runs)} runs."
            )
    return None


def _of_moves(recorded: Recorded, counts: list[Counts]) -> tuple[str, str] | None:
    cases = recorded["cases"]
    for number, right, got in zip(cases.get("moves", []), recorded["counts"], counts, strict=True):
        surprise, s, a = max(match.surprises(got, right))
        if surprise > recorded.get("surprise", match.SURPRISE):
            return findings.of_moves(cases, number, s, a, right, got)
        if number in recorded.get("steady", []) and (place := match.far_count(got, right)):
            return findings.of_moves(cases, number, *place, right, got)
    return None


def _name_of_updates(recorded: Recorded, changes: list[list[Changes]]) -> str:
    if not any(run for runs in changes for run in runs):
        return NOTHING
    cases, own = recorded["cases"], []
    for place in recorded.get("telling", []):
        got = changes[place][0]
        own.append((match.checksum(got), match.tolerance(cases, cases["numbers"][place], got)))
    for known in recorded.get("known", []):
        pairs = zip(known.get("sums", []), own, strict=False)
        if "sums" in known and all(abs(x - total) <= within for x, (total, within) in pairs):
            return known["says"]
    return ""


def _name_of_moves(recorded: Recorded, counts: list[Counts]) -> str:
    """The first that fits. Counts vary, so a better fit would differ from student to student."""
    for known in recorded.get("known", []):
        if "counts" in known and match.largest_surprise(counts, known["counts"]) < 8:
            return known["says"]
    return ""


def _failure(seen: Observed) -> str:
    if kind := seen.get("raised"):
        return f"The code raises {clipped(kind)}."
    return clipped(seen["error"].partition("\n")[0], 120) or UNREADABLE


def _error_text(error: object) -> str:
    """A forged text may hold characters that no file can."""
    text = error[:MAX_ERROR] if isinstance(error, str) else ""
    return "\n".join(clipped(line, MAX_ERROR) for line in text.splitlines()) or STOPPED


def _check_sizes(cases: Cases, seen: Observed) -> None:
    _require("parameters" in seen)
    if cases["base"] == "World":
        _require(len(seen["tables"]) == len(cases["values"]))
        for table in seen["tables"]:
            _check_table(table)
        return
    _require([*map(len, seen["changes"])] == cases["runs"])
    for runs in seen["changes"]:
        _check_entries(cases, runs)
    _check_counts(cases, seen["counts"])
    for number, counts in zip(cases.get("moves", []), seen["counts"], strict=True):
        _require({*map(sum, counts)} == {plans.choose_of(cases, number).times})


def _check_recorded(recorded: Recorded) -> None:
    cases = recorded["cases"]
    _require(cases["values"] and (cases["base"] == "World") == (recorded["role"] == "world"))
    if recorded["role"] == "world":
        _require(len(recorded.get("tables") or recorded["digests"]) == len(cases["values"]))
        _require(recorded.get("tables") != [])
        for table in recorded.get("tables", []):
            _check_table(table)
        for digest in recorded.get("digests", []):
            _require(len(digest["sums"]) == tables.GROUPS)
            _check_table({"starts": {}, "states": digest["examples"]})
        return
    known = range(len(plans.SWEEPS if cases["base"] == "Planner" else plans.EPISODES))
    _require(all(0 < runs <= 100 for runs in cases["runs"]) and cases["length"] >= 0)
    _require(all(place in range(len(cases["numbers"])) for place in recorded.get("telling", [])))
    for number, _, expected in zip(
        cases["numbers"], cases["runs"], recorded["expected"], strict=True
    ):
        _require(number in known and 0 < expected.get("share", 1) <= 1)
        _require(cases["base"] != "Planner" or "share" not in expected)
        _check_entries(cases, [expected["changes"]])
    _check_counts(cases, recorded["counts"])
    for wrong in recorded.get("known", []):
        _check_counts(cases, wrong.get("counts", recorded["counts"]))


def _check_entries(cases: Cases, runs: list[Changes]) -> None:
    size = plans.END * (1 if cases["base"] == "Predictor" else plans.WIDTH)
    entries = {*map(str, range(len(NAMES) if cases["base"] == "Planner" else size))}
    _require(all(changes.keys() <= entries for changes in runs))


def _check_counts(cases: Cases, counts: list[Counts]) -> None:
    for number, rows in zip(cases.get("moves", []), counts, strict=True):
        _require([*map(len, rows)] == [plans.WIDTH] * len(plans.choose_of(cases, number).rows))
        _require(all(min(row) >= 0 and 0 < sum(row) < 10**9 for row in rows))


def _check_table(table: WorldTable) -> None:
    for actions in table["states"].values():
        _require(type(actions) is dict and {*map(type, actions)} <= {str})
        _require({*map(type, actions.values())} <= {list})
        if outcomes := [*chain.from_iterable(actions.values())]:
            names, chances, rewards, sds = zip(*outcomes, strict=True)
            numbers = chances + rewards + sds
            _require({*map(type, outcomes)} == {list} and {*map(type, names)} == {str})
            _require({*map(type, numbers)} <= {int, float} and sum(map(abs, numbers)) < 1e300)


def _require(condition: Any) -> None:
    if not condition:
        raise ValueError("the wrong shape")
