"""Records the numbers in an agent's own lines as they run.

For one step, each function in the file runs a twin of its code in which every operand of an
assignment is passed through `Recorder.note`. Nothing is evaluated twice, apart from plain look-ups
such as `Q[s][a]`, so the step's result is the same as ever.
"""

import ast
import builtins
import copy
import math
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import lru_cache
from numbers import Real
from types import CodeType, FunctionType
from typing import Any

from qlab.analysis.explain.working import FUNCTIONS, adding_up, function_name, term
from qlab.running.loading import FILENAME, Program
from qlab.text.numbers import short

MAX_LINES = 40
MAX_ITEMS = 6  # in a list that is shown number by number
UNEXPLAINED = {"__init__", "act", "best_move", "values", "start_episode"}
OLD, RESULT = -1, -2  # operands are numbered from 0; these two are noted besides


@dataclass
class Statement:
    line: int
    text: str
    target: str  # empty for a return
    operator: ast.operator | None  # of an augmented assignment
    expression: ast.expr

    @property
    def stores(self) -> bool:
        """It writes an entry of a table or a list."""
        return self.target.endswith("]")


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
        self._statements, self._twins = _instrumented(program.source, terms)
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


def operands(node: ast.expr) -> Iterator[ast.expr]:
    """The parts of an arithmetic expression that are noted: names, look-ups and calls."""
    if not isinstance(node, ast.BinOp | ast.UnaryOp | ast.IfExp | ast.List | ast.Constant):
        yield node
    for part in _parts(node):
        yield from operands(part)


def _parts(node: ast.expr) -> list[ast.expr]:
    """What is worked out inside a node. A look-up and most calls are shown as one number."""
    match node:
        case ast.BinOp(left, _, right):
            parts = [left, right]
        case ast.UnaryOp(_, operand):
            parts = [operand]
        case ast.IfExp(test, body, orelse):
            parts = [test, body, orelse]
        case ast.List(items):
            parts = items
        case ast.Call(_, arguments, []) if function_name(node) in FUNCTIONS:
            parts = arguments
        case _:
            parts = []
    return [] if any(isinstance(part, ast.Starred) for part in parts) else parts


@lru_cache(maxsize=4)
def _instrumented(
    source: str, terms: bool
) -> tuple[list[Statement], dict[tuple[str, int], CodeType]]:
    rewriter = _Rewriter(source, terms)
    tree = ast.fix_missing_locations(rewriter.visit(ast.parse(source)))
    codes = [compile(tree, FILENAME, "exec", dont_inherit=True)]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    twins = {(c.co_qualname, c.co_firstlineno): c for c in codes if c.co_name != "<lambda>"}
    return rewriter.statements, twins


def _functions(namespace: dict[str, Any]) -> Iterator[FunctionType]:
    values = list(namespace.values())
    values += [member for v in values if isinstance(v, type) for member in vars(v).values()]
    for value in values:
        function = value.__func__ if isinstance(value, staticmethod | classmethod) else value
        while isinstance(function, FunctionType):  # down through any decorators
            if function.__code__.co_filename == FILENAME:
                yield function
            function = getattr(function, "__wrapped__", None)


class _Rewriter(ast.NodeTransformer):
    def __init__(self, source: str, terms: bool) -> None:
        self.lines, self.terms = source.split("\n"), terms
        self.statements: list[Statement] = []

    def visit(self, node: ast.AST) -> Any:
        match node:
            case ast.FunctionDef(name) if name in UNEXPLAINED:
                return node
            case ast.Assign([target, *_], value) | ast.AnnAssign(target, _, ast.expr() as value):
                node.value = _call("__finish__", *self._watched(node, value, target))
            case ast.Return(ast.BinOp() | ast.IfExp() as value):
                node.value = _call("__finish__", *self._watched(node, value, None))
            case ast.AugAssign(target, operator, value) if _is_plain(target):
                number, node.value = self._watched(node, value, target, operator)
                read = ast.parse(ast.unparse(target), mode="eval").body
                for part in ast.walk(read):
                    ast.copy_location(part, node)
                before, after = (
                    _call("__note__", number, OLD, read),
                    _call("__finish__", number, read),
                )
                return [
                    ast.copy_location(n, node) for n in (ast.Expr(before), node, ast.Expr(after))
                ]
            case ast.AugAssign(_, _, value):  # reading its target again might have an effect
                node.value = _call("__finish__", *self._watched(node, value, None))
            case _:
                return self.generic_visit(node)
        return node

    def _watched(
        self,
        node: ast.stmt,
        value: ast.expr,
        target: ast.expr | None,
        operator: ast.operator | None = None,
    ) -> tuple[int, ast.expr]:
        number = len(self.statements)
        text = " ".join(line.strip() for line in self.lines[node.lineno - 1 : node.end_lineno])
        name = ast.unparse(target) if target else ""
        self.statements.append(Statement(node.lineno, text, name, operator, copy.deepcopy(value)))
        inner = [n for n in ast.walk(value) if isinstance(n, ast.GeneratorExp | ast.ListComp)]
        noted = _Noting(number, value).visit(value)
        for loop in inner if self.terms else ():
            if isinstance(loop.elt, ast.BinOp):
                loop.elt = _call("__finish__", *self._watched(node, loop.elt, None))
        return number, noted


class _Noting(ast.NodeTransformer):
    """Passes each operand of one statement through `Recorder.note`."""

    def __init__(self, statement: int, expression: ast.expr) -> None:
        self.statement = statement
        self.places = {id(node): i for i, node in enumerate(operands(expression))}

    def visit(self, node: ast.AST) -> Any:
        self.generic_visit(node)
        if isinstance(node, ast.expr) and id(node) in self.places:
            return _call("__note__", self.statement, self.places[id(node)], node)
        return node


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
            case ast.List(items) if _parts(node):
                return ast.List([self.put(item, alone=True) for item in items])
            case ast.Call(function) if _parts(node) and function_name(node) in self.functions:
                before = self.unknown
                arguments = [self.put(part, alone=True) for part in _parts(node)]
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


def _is_plain(target: ast.expr) -> bool:
    return not any(isinstance(node, ast.Call | ast.NamedExpr) for node in ast.walk(target))


def _call(function: str, *arguments: int | ast.expr) -> ast.expr:
    nodes = [ast.Constant(a) if isinstance(a, int) else a for a in arguments]
    return ast.Call(ast.Name(function, ast.Load()), nodes, [])
