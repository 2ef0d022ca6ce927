"""Records the numbers in an agent's own lines as they run.

For one step, each function in the file runs a twin of its code in which every operand of an
assignment is passed through `Recorder.note`. Nothing is evaluated twice, apart from plain look-ups
such as `Q[s][a]`, so the step's result is the same as ever.
"""

import ast
import builtins
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from numbers import Real
from types import FunctionType
from typing import Any

from qlab.analysis.explain.twins import OLD, RESULT, Statement, instrumented, operands, parts_of
from qlab.analysis.explain.working import FUNCTIONS, adding_up, function_name, term
from qlab.running.loading import FILENAME, Program
from qlab.text.numbers import short

MAX_LINES = 40
MAX_ITEMS = 6  # in a list that is shown number by number


@dataclass
class Line:
    """A statement that ran, with the numbers that it met."""

    statement: Statement
    numbers: dict[int, float]
    lists: dict[int, list[float]] = field(default_factory=dict)  # as in max(Q[s2])
    turn: int = 1  # 2 if this is the second time that the statement ran
    batch: int = 0  # if the result is an array: its length. RESULT is then its mean

    @property
    def says_nothing(self) -> bool:
        """It only gives a name to a constant, as `total = 0` does."""
        return isinstance(self.statement.expression, ast.Constant) and not self.statement.operator

    def operand(self, text: str) -> float:
        names = [ast.unparse(node) for node in operands(self.statement.expression)]
        return self.numbers[names.index(text)]

    def worked(self, functions: set[str]) -> str:
        """`target = -0.04 + 0.9 * 0.5 = 0.41`. It shows the arguments of those functions."""
        statement = self.statement
        if self.batch:
            mean = short(self.numbers[RESULT])
            return f"{statement.target or 'result'}: {self.batch:,} values, with mean {mean}"

        def write(digits: int) -> str:
            expression = _Substitute(self, functions, digits).written()
            if statement.operator and OLD in self.numbers:
                old = ast.Name(term(self.numbers[OLD], digits))
                expression = ast.BinOp(old, statement.operator, expression)
            return ast.unparse(expression)

        working, result = adding_up(write, self.numbers[RESULT])
        if self.says_nothing or working.strip("()").removesuffix(".0") == result:
            working = ""
        return " = ".join(filter(None, [statement.target, working, result]))


class Recorder:
    def __init__(self, program: Program, terms: bool = False) -> None:
        """With `terms`, the arithmetic inside a comprehension counts as a line of its own."""
        self.is_on = True
        self.lines: list[Line] = []  # the first ones that ran
        self.turns: Counter[int] = Counter()  # how often each statement ran, by its id
        self._outline: dict[int, Line] = {}
        self._latest: dict[int, Line] = {}  # of the statements that are not in the outline yet
        self._program = program
        self._statements, self._twins = instrumented(program.source, terms)
        self._numbers: dict[int, dict[int, float]] = {}  # of the statements that are running
        self._lists: dict[int, dict[int, list[float]]] = {}

    @property
    def outline(self) -> list[Line]:
        """One line for each statement: each first update, and the latest lines that led to it."""
        return [*(self._outline | self._latest).values()]

    @property
    def functions(self) -> set[str]:
        """The names in FUNCTIONS that the file has not given a meaning of its own."""
        own = self._program.namespace
        usual = vars(math) | vars(builtins)
        return {name for name in FUNCTIONS if own.get(name, usual[name]) is usual[name]}

    @contextmanager
    def recording(self) -> Iterator[None]:
        namespace = self._program.namespace
        namespace.update(__note__=self.note, __finish__=self.finish)
        originals = {function: function.__code__ for function in _functions(namespace)}
        try:
            for function, code in originals.items():
                twin = self._twins.get((code.co_qualname, code.co_firstlineno), code)
                function.__code__ = twin if twin.co_freevars == code.co_freevars else code
            yield
        finally:
            for function, code in originals.items():
                function.__code__ = code

    def note(self, statement: int, operand: int, value: Any) -> Any:
        if not self.is_on:
            return value
        if _is_number(value):
            is_flag = isinstance(value, bool)
            self._numbers.setdefault(statement, {})[operand] = value if is_flag else float(value)
        elif _is_short_list(value):
            self._lists.setdefault(statement, {})[operand] = [*map(float, value)]
        return value

    def finish(self, statement: int, value: Any) -> Any:
        """A line that gave no number, such as one that unpacks `self`, explains nothing."""
        if not self.is_on:
            return value
        numbers, lists = self._numbers.pop(statement, {}), self._lists.pop(statement, {})
        ran = self._statements[statement]
        if _is_batch(value) and isinstance(ran.expression, ast.BinOp):
            self._add(Line(ran, {RESULT: float(value.mean())}, batch=len(value)))
        elif _is_number(value) and not isinstance(value, bool):
            self._add(Line(ran, numbers | {RESULT: float(value)}, lists))
        return value

    def _add(self, line: Line) -> None:
        key = id(line.statement)
        self.turns[key] += 1
        line.turn = self.turns[key]
        if len(self.lines) < MAX_LINES:
            self.lines.append(line)
        if key not in self._outline:
            self._latest[key] = line
            if line.statement.stores:
                self._outline |= self._latest
                self._latest.clear()


def _functions(namespace: dict[str, Any]) -> Iterator[FunctionType]:
    values = list(namespace.values())
    values += [member for v in values if isinstance(v, type) for member in vars(v).values()]
    for value in values:
        function = value.__func__ if isinstance(value, staticmethod | classmethod) else value
        while isinstance(function, FunctionType):  # down through any decorators
            if function.__code__.co_filename == FILENAME:
                yield function
            function = getattr(function, "__wrapped__", None)


class _Substitute:
    """Puts numbers in for operands, and keeps only the branch of an `if` that was taken."""

    def __init__(self, line: Line, functions: set[str], digits: int) -> None:
        self.line, self.functions, self.digits = line, functions, digits
        self.places = {id(node): i for i, node in enumerate(operands(line.statement.expression))}
        self.unknown = 0  # the operands so far that are not numbers

    def written(self) -> ast.expr:
        return self.put(self.line.statement.expression)

    def put(self, node: ast.expr, alone: bool = False) -> ast.expr:
        """A negative number needs no brackets where it stands `alone`, between commas."""
        match node:
            case ast.Constant():
                return node
            case ast.BinOp(left, sign, right):
                return ast.BinOp(self.put(left), sign, self.put(right))
            case ast.UnaryOp(sign, operand):
                return ast.UnaryOp(sign, self.put(operand))
            case ast.IfExp(test, body, orelse):
                if (taken := self._is_true(test)) is not None:
                    return self.put(body if taken else orelse, alone)
                return ast.IfExp(self.put(test), self.put(body), self.put(orelse))
            case ast.List(items) if parts_of(node):
                return ast.List([self.put(item, alone=True) for item in items])
            case ast.Call(function) if parts_of(node) and function_name(node) in self.functions:
                before = self.unknown
                arguments = [self.put(part, alone=True) for part in parts_of(node)]
                if self.unknown == before:
                    return ast.Call(function, arguments, [])
                self.unknown = before
        return self._noted(node, alone)

    def _noted(self, node: ast.expr, alone: bool) -> ast.expr:
        place = self.places.get(id(node))
        if place in self.line.numbers:
            return ast.Name((short if alone else term)(self.line.numbers[place], self.digits))
        if place in self.line.lists and alone:
            return ast.List([ast.Name(short(x, self.digits)) for x in self.line.lists[place]])
        self.unknown += 1
        return node

    def _is_true(self, test: ast.expr) -> bool | None:
        if isinstance(test, ast.UnaryOp) and isinstance(test.op, ast.Not):
            inner = self._is_true(test.operand)
            return None if inner is None else not inner
        place = self.places.get(id(test))
        return bool(self.line.numbers[place]) if place in self.line.numbers else None


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and bool(-1e308 < value < 1e308)  # type: ignore[operator]


def _is_short_list(value: Any) -> bool:
    is_list = type(value) in (list, tuple) or _is_batch(value)
    return is_list and len(value) <= MAX_ITEMS and all(map(_is_number, value))


def _is_batch(value: Any) -> bool:
    is_array = type(value).__name__ == "ndarray"
    return is_array and value.ndim == 1 and value.size > 0 and value.dtype.kind == "f"
