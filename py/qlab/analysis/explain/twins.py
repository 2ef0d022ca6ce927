"""Makes a twin of each function in a file, which reports the operands of its assignments."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType
from typing import Any

from qlab.analysis.explain.working import FUNCTIONS, function_name
from qlab.running.loading import FILENAME

UNEXPLAINED = {"__init__", "act", "best_move", "values", "start_episode"}
OLD, RESULT = -1, -2  # operands are numbered from 0; these two are noted too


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


def operands(node: ast.expr) -> Iterator[ast.expr]:
    """The parts of an arithmetic expression that are noted: names, look-ups and calls."""
    if not isinstance(node, ast.BinOp | ast.UnaryOp | ast.IfExp | ast.List | ast.Constant):
        yield node
    for part in parts_of(node):
        yield from operands(part)


def parts_of(node: ast.expr) -> list[ast.expr]:
    """What is calculated inside a node. A look-up and most calls are shown as one number."""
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
def instrumented(
    source: str, terms: bool
) -> tuple[list[Statement], dict[tuple[str, int], CodeType]]:
    rewriter = _Rewriter(source, terms)
    tree = ast.fix_missing_locations(rewriter.visit(ast.parse(source)))
    codes = [compile(tree, FILENAME, "exec", dont_inherit=True)]
    for code in codes:
        codes += [constant for constant in code.co_consts if isinstance(constant, CodeType)]
    twins = {(c.co_qualname, c.co_firstlineno): c for c in codes if c.co_name != "<lambda>"}
    return rewriter.statements, twins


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


def _is_plain(target: ast.expr) -> bool:
    return not any(isinstance(node, ast.Call | ast.NamedExpr) for node in ast.walk(target))


def _call(function: str, *arguments: int | ast.expr) -> ast.expr:
    nodes = [ast.Constant(a) if isinstance(a, int) else a for a in arguments]
    return ast.Call(ast.Name(function, ast.Load()), nodes, [])
