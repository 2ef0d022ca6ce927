"""Reads what a worker gives as a job's result. The code that the job ran can have written it."""

import json
import re
from itertools import accumulate

from qlab.text.errors import LabError
from qlab.wire.checking import checked
from qlab.wire.messages import JobResult

MAX_RESULT = 2_000_000  # characters of JSON, from an isolated job
MAX_DEPTH = 50  # of its lists and tables, so that the code that reads it can be recursive
MAX_ERROR = 3000  # characters
TOO_LARGE = f"The code gave a result of more than {MAX_RESULT:,} characters."
UNUSABLE = "The code sent something that the lab cannot use."
SHAPES = ({"value"}, {"error"}, {"error", "fatal"})  # only a pool can say `not_run`
NOT_BRACKETS = r'"(?:[^"\\]++|\\.)*+"?|[^\[\]{}"]++'


def read_result(text: str, is_isolated: bool) -> JobResult:
    """Anything but a result becomes that job's error."""
    if is_isolated and len(text) > MAX_RESULT:
        return JobResult(error=TOO_LARGE)
    if is_isolated and is_too_deep(text):
        return JobResult(error=UNUSABLE)
    try:
        result = checked(json.loads(text), JobResult, "A result")
    except (ValueError, RecursionError, LabError):
        return JobResult(error=UNUSABLE)
    if result.keys() not in SHAPES:
        return JobResult(error=UNUSABLE)
    if "error" in result:
        result["error"] = printable(result["error"])
    return result


def is_too_deep(text: str) -> bool:
    """It does not parse the JSON, because that could overflow the browser's stack."""
    steps = (1 if bracket in "[{" else -1 for bracket in re.sub(NOT_BRACKETS, "", text))
    return max(accumulate(steps), default=0) > MAX_DEPTH


def printable(error: str) -> str:
    """JSON can hold half of a character, which no file or terminal accepts."""
    return error[:MAX_ERROR].encode(errors="replace").decode()
