"""Records the numbers in an agent's own lines as they run.

For one step, each function in the file runs a twin of its code in which every operand of an
assignment is passed through `Recorder.note`. Nothing is evaluated twice, apart from plain look-ups
such as `Q[s][a]`, so the step's result is the same as ever.
"""

import ast
import copy
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from numbers import Real
from types import CodeType, FunctionType
from typing import Any

from qlab.agents.loading import FILENAME, Program
from qlab.figures import short

MAX_LINES = 40
UNEXPLAINED = {"__init__", "act", "best_move", "values", "start_episode"}
OLD, RESULT = -1, -2  # operands are numbered from 0; these two are noted besides


@dataclass
class Statement:
    line: int
    text: str
    target: str  # empty for a return
    operator: ast.operator | None  # of an augmented assignment
    expression: ast.expr


@dataclass
class Line:
    """A statement that ran, with the numbers that it met."""

    statement: Statement
    numbers: dict[int, float]
    batch: int = 0  # if the result is an array: its length. RESULT is then its mean

    def operand(self, text: str) -> float:
        names = [ast.unparse(node) for node in operands(self.statement.expression)]
        return self.numbers[names.index(text)]

    def worked(self) -> str:
        """`target = -0.04 + 0.9 * 0.5 = 0.41`."""
        if self.batch:
            mean = short(self.numbers[RESULT])
            return f"{self.statement.target or 'result'}: {self.batch:,} values, with mean {mean}"
        statement, expression = self.statement, copy.deepcopy(self.statement.expression)
        shown = {id(node): self.numbers.get(i) for i, node in enumerate(operands(expression))}
        expression = _Substitute(shown).visit(expression)
        if statement.operator and OLD in self.numbers:
            expression = ast.BinOp(_name(self.numbers[OLD]), statement.operator, expression)
        working, result = ast.unparse(expression), short(self.numbers[RESULT])
        adds_nothing = isinstance(expression, ast.Constant) or working.strip("()") == result
        sides = [statement.target, "" if adds_nothing else working, result]
        return " = ".join(filter(None, sides))


class Recorder:
    def __init__(self, program: Program) -> None:
        self.lines: list[Line] = []
        self.unrecorded = 0
        self._program = program
        self._statements, self._twins = _instrumented(program.source)
        self._open: dict[int, dict[int, float]] = {}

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
        if _is_number(value):
            is_flag = isinstance(value, bool)
            self._open.setdefault(statement, {})[operand] = value if is_flag else float(value)
        return value

    def finish(self, statement: int, value: Any) -> Any:
        """A line that gave no number, such as one that unpacks `self`, explains nothing."""
        numbers = self._open.pop(statement, {})
        if _is_batch(value) and isinstance(self._statements[statement].expression, ast.BinOp):
            self._add(Line(self._statements[statement], {RESULT: float(value.mean())}, len(value)))
        elif _is_number(value) and not isinstance(value, bool):
            self._add(Line(self._statements[statement], numbers | {RESULT: float(value)}))
        return value

    def _add(self, line: Line) -> None:
        if len(self.lines) < MAX_LINES:
            self.lines.append(line)
        else:
            self.unrecorded += 1


def operands(node: ast.expr) -> Iterator[ast.expr]:
    """The leaves of an arithmetic expression: names, look-ups and calls, left to right."""
    if isinstance(node, ast.BinOp | ast.UnaryOp | ast.IfExp):
        for child in ast.iter_child_nodes(node):
            if isinstance(child, ast.expr):
                yield from operands(child)
    elif not isinstance(node, ast.Constant):
        yield node


@lru_cache(maxsize=4)
def _instrumented(source: str) -> tuple[list[Statement], dict[tuple[str, int], CodeType]]:
    rewriter = _Rewriter(source)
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
    def __init__(self, source: str) -> None:
        self.lines = source.split("\n")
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
        notes = {id(o): _call("__note__", number, i, o) for i, o in enumerate(operands(value))}
        return number, _Replace(notes).visit(value)


class _Replace(ast.NodeTransformer):
    def __init__(self, replacements: dict[int, ast.expr]) -> None:
        self.replacements = replacements

    def visit(self, node: ast.AST) -> Any:
        return self.replacements.get(id(node)) or self.generic_visit(node)


class _Substitute(ast.NodeTransformer):
    """Puts numbers in for operands, and keeps only the branch of an `if` that was taken."""

    def __init__(self, numbers: dict[int, float | None]) -> None:
        self.numbers = numbers

    def visit(self, node: ast.AST) -> Any:
        if (number := self.numbers.get(id(node))) is not None:
            return _name(number)
        if isinstance(node, ast.IfExp) and (test := self.numbers.get(id(node.test))) is not None:
            return self.visit(node.body if test else node.orelse)
        return self.generic_visit(node)


def _is_number(value: Any) -> bool:
    return isinstance(value, Real) and bool(-1e308 < value < 1e308)  # type: ignore[operator]


def _is_batch(value: Any) -> bool:
    is_array = type(value).__name__ == "ndarray"
    return is_array and value.ndim == 1 and value.size > 0 and value.dtype.kind == "f"


def _is_plain(target: ast.expr) -> bool:
    return not any(isinstance(node, ast.Call | ast.NamedExpr) for node in ast.walk(target))


def _name(number: float) -> ast.expr:
    return ast.Name(f"({short(number)})" if number < 0 else short(number))


def _call(function: str, *arguments: int | ast.expr) -> ast.expr:
    nodes = [ast.Constant(a) if isinstance(a, int) else a for a in arguments]
    return ast.Call(ast.Name(function, ast.Load()), nodes, [])
