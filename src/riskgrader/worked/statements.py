"""The top-level statements of a worked solution, and the names that each reads and sets."""

import ast
import dis
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from types import CodeType

from riskgrader.common.errors import UsageError
from riskgrader.runner.documents import Document, Place
from riskgrader.runner.syntax import Unparsed, parse_afresh
from riskgrader.runner.watching import called
from riskgrader.worked.sheet import Sheet

_DRAWING = re.compile(r"\w*plot\w*|hist|scatter|barh?|imshow|matshow|heatmap|ax[hv]line|stem|line|histogram|Figure")
_NOT_DRAWING = {"np", "numpy"}


@dataclass(frozen=True, eq=False)
class Statement:
    number: int
    node: ast.stmt
    cell: int
    place: Place
    task: str  # Empty above the first heading.

    @cached_property
    def nodes(self) -> list[ast.AST]:
        return list(ast.walk(self.node))

    @cached_property
    def parents(self) -> dict[ast.AST, ast.AST]:
        return {child: node for node in self.nodes for child in ast.iter_child_nodes(node)}

    @cached_property
    def _code(self) -> CodeType:
        return compile(ast.Module([self.node], []), "<solution>", "exec")

    @cached_property
    def reads(self) -> set[str]:
        """As it runs. A definition's body is read only when it is called."""
        return _names(self._code, "LOAD_NAME") | (set() if self.is_a_definition else self.reads_later)

    @cached_property
    def reads_later(self) -> set[str]:
        """The globals that its functions read."""
        return {name for code in _inner(self._code) for name in _names(code, "LOAD_GLOBAL", "LOAD_NAME")}

    @cached_property
    def stores(self) -> set[str]:
        return _names(self._code, "STORE_NAME", "STORE_GLOBAL")

    @property
    def is_a_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.ClassDef)

    @cached_property
    def calls(self) -> set[str]:
        return {called(node) for node in self.nodes if isinstance(node, ast.Call)}

    @cached_property
    def uses_bars(self) -> bool:
        """Whether it keeps what `hist` returns, or looks for bars on a figure."""
        histograms = (node for node in self.nodes if isinstance(node, ast.Call) and called(node) == "hist")
        is_kept = any(not isinstance(self.parents[node], ast.Expr) for node in histograms)
        return is_kept or any(getattr(node, "attr", "") in ("patches", "containers") for node in self.nodes)

    @cached_property
    def seems_to_draw(self) -> bool:
        functions = (node.func for node in self.nodes if isinstance(node, ast.Call))
        names = (ast.unparse(function).split(".") for function in functions)
        return any(_DRAWING.fullmatch(parts[-1]) and parts[0] not in _NOT_DRAWING for parts in names)

    def holds(self, cell: int, line: int) -> bool:
        return cell == self.cell and self.node.lineno <= line <= (self.node.end_lineno or 0)

    def innermost(self, line: int) -> ast.stmt:
        inside = (node for node in self.nodes if isinstance(node, ast.stmt))
        return [node for node in inside if node.lineno <= line <= (node.end_lineno or 0)][-1]

    def last_before(self, line: int) -> ast.stmt:
        above = (node for node in self.nodes if isinstance(node, ast.stmt) and node.lineno < line)
        return max(above, key=lambda node: node.lineno)

    def around(self, node: ast.AST) -> Iterator[ast.AST]:
        """Nearest first."""
        while node in self.parents:
            yield (node := self.parents[node])

    def is_in_a_function(self, node: ast.AST) -> bool:
        return any(isinstance(each, ast.FunctionDef | ast.ClassDef | ast.Lambda) for each in self.around(node))


def _names(code: CodeType, *operations: str) -> set[str]:
    return {each.argval for each in dis.get_instructions(code) if each.opname in operations}


def _inner(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _inner(constant)


def statements_of(document: Document, sheet: Sheet) -> list[Statement]:
    statements: list[Statement] = []
    for cell, each in enumerate(document.cells):
        for node in parse_afresh(each.source):
            if isinstance(node, Unparsed):
                raise UsageError(f"{document.place(cell, node.error_line)}: SyntaxError: {node.message}.")
            question = sheet.question_at((cell, node.lineno))
            place = document.place(cell, node.lineno)
            statements.append(Statement(len(statements), node, cell, place, question.id if question else ""))
    return statements
