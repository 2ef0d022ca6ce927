"""Writes arithmetic with enough digits that the numbers shown give the result shown."""

import ast
import math
import operator
from collections.abc import Callable
from typing import Any

from qlab.text.numbers import short

FEWEST_DIGITS, MOST_DIGITS = 4, 14
# The functions whose arguments are shown.
FUNCTIONS: dict[str, Callable[..., Any]] = {
    f.__name__: f
    for f in (max, min, abs, round, sum, pow, float, int, math.sqrt, math.exp, math.log)
}
OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Add: lambda a, b: _added(a, b),
    ast.Sub: lambda a, b: _added(a, -b),
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
}


def adding_up(write: Callable[[int], str], result: float) -> tuple[str, str]:
    """The working and its result. `write` gives the working with that many digits a number."""
    closest = None
    for digits in range(FEWEST_DIGITS, MOST_DIGITS + 1):
        working = write(digits)
        try:
            value = float(_value(ast.parse(working.replace("·", "*"), mode="eval").body))
        except (ArithmeticError, LookupError, TypeError, ValueError):
            continue  # a part of it is not a number, or needs more digits
        if short(value) == short(result) or math.isclose(value, result):
            return working, short(result)
        closest = working, f"{short(value)} (the computer's rounding makes it {short(result)})"
    return closest or (write(FEWEST_DIGITS), short(result))


def term(number: float, digits: int) -> str:
    """A number as it is written next to an operator."""
    return f"({short(number, digits)})" if number < 0 else short(number, digits)


def function_name(call: ast.Call) -> str:
    return ast.unparse(call.func).removeprefix("math.")


def _value(node: ast.expr) -> Any:
    match node:
        case ast.Constant(int() | float() as number):
            return number
        case ast.List(items) | ast.Tuple(items):
            return [*map(_value, items)]
        case ast.UnaryOp(sign, operand):
            return OPERATORS[type(sign)](_value(operand))
        case ast.BinOp(left, sign, right):
            return OPERATORS[type(sign)](_value(left), _value(right))
        case ast.Call(_, arguments, []):
            return FUNCTIONS[function_name(node)](*map(_value, arguments))
    raise TypeError("not arithmetic")


def _added(a: float, b: float) -> float:
    """As on paper, where 0.1 + 0.2 − 0.3 is exactly 0."""
    size = max(abs(a), abs(b))
    return round(a + b, MOST_DIGITS - math.floor(math.log10(size))) if size else 0
