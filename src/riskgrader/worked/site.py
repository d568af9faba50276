"""A place in a worked solution where a slip could be made, with what is known of it."""

import ast
import copy
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from riskgrader.runner.watching import called
from riskgrader.worked.editing import Idea
from riskgrader.worked.statements import Statement

Slips = Iterator[tuple[str, Idea]]  # The code that would stand there, and what that means.

_WINDOWS = {"tail", "head", "rolling", "range", "expanding"}


@dataclass(frozen=True)
class Site:
    statement: Statement
    node: Any
    values: Callable[[], Mapping[str, Any]]  # Of the variables that were set before it.
    columns: Sequence[Sequence[str]]  # Of each data file.

    @property
    def code(self) -> str:
        return ast.unparse(self.node)

    @property
    def parent(self) -> ast.AST | None:
        return self.statement.parents.get(self.node)

    @property
    def step(self) -> str:
        """Such as " in the step for `d1`", so that two slips of one kind are told apart."""
        for node in self.statement.around(self.node):
            if isinstance(node, ast.Assign | ast.AugAssign):
                target = node.targets[0] if isinstance(node, ast.Assign) else node.target
                names = [each.id for each in ast.walk(target) if isinstance(each, ast.Name)]
                return f" in the step for `{names[0]}`" if names else ""
            if isinstance(node, ast.FunctionDef):
                return f" in `{node.name}()`"
        return ""

    @property
    def is_in_a_window(self) -> bool:
        """Whether it says which rows are taken."""
        for node in self.statement.around(self.node):
            if isinstance(node, ast.Slice) or (isinstance(node, ast.Call) and called(node) in _WINDOWS):
                return True
            if not isinstance(node, ast.UnaryOp | ast.BinOp | ast.keyword):
                return False
        return False

    def but(self, **changes: Any) -> str:
        """Its code with these fields changed."""
        changed = copy.copy(self.node)
        vars(changed).update(changes)
        return ast.unparse(changed)


def code_of(node: ast.AST) -> str:
    return f"({ast.unparse(node)})"


def parsed(source: str) -> ast.expr:
    return ast.parse(source, mode="eval").body


def number_in(node: ast.AST | None) -> float | None:
    """Its value, if it is a number that is written out."""
    match node:
        case ast.Constant(value=int() | float() as value) if not isinstance(value, bool):
            return value
        case ast.UnaryOp(op=ast.USub(), operand=operand) if (size := number_in(operand)) is not None:
            return -size
    return None


def described(node: ast.AST) -> str:
    """For a student, who must not be shown the solution's code."""
    if isinstance(node, ast.Name):
        return f"`{node.id}`"
    return "a term" if (value := number_in(node)) is None else f"{value:,g}"
