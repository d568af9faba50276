"""A small edit to a worked solution, and a statement compiled with its edits."""

import ast
import copy
from dataclasses import dataclass
from functools import lru_cache
from types import CodeType

from riskgrader.model.results import Kind
from riskgrader.runner.seeds import reseed
from riskgrader.runner.watching import called
from riskgrader.worked.statements import Statement

TICK = "__tick__"  # Counts work done, so that what is tried does not depend on how fast the machine is.
FITTING = {"fit", "minimize", "minimize_scalar", "curve_fit", "least_squares", "fmin", "differential_evolution"}
_TICKS_OF_A_FIT = 150


@dataclass(frozen=True)
class Edit:
    statement: int
    node: int  # Its position among the statement's nodes.
    source: str  # What replaces it.

    @property
    def key(self) -> str:
        """Two edits of one place cannot be made together."""
        return f"edit {self.statement}.{self.node}"


@dataclass(frozen=True)
class Idea:
    """What an edit means."""

    name: str
    kinds: Kind | tuple[Kind, ...]
    diagnosis: str
    hint: str
    credit: float = 0.25
    is_an_attempt: bool = False  # Its value is surely meant as the answer, and is not working or an extra.
    ruled_out_by: str = ""  # A regular expression. If the prompts have no such words, it is a fair reading of them.
    is_always_accepted: bool = False
    is_presentation: bool = False
    is_rare: bool = False  # It is left out first, where a slow solution cannot afford every edit.


@lru_cache(maxsize=2048)
def compiled(statement: Statement, edits: frozenset[Edit], seed: int) -> CodeType:
    tree = copy.deepcopy(statement.node)
    nodes = list(ast.walk(tree))
    replacements = {nodes[edit.node]: _parsed(edit.source, nodes[edit.node]) for edit in edits}
    module = ast.Module([tree], [])
    _Replacing(replacements).visit(module)
    if seed:
        reseed(module, seed)
    return compile(ast.fix_missing_locations(_Counting().visit(module)), "<solution>", "exec")


def _parsed(source: str, replaced: ast.AST) -> ast.AST | list[ast.stmt]:
    return ast.parse(source).body if isinstance(replaced, ast.stmt) else ast.parse(source, mode="eval").body


class _Replacing(ast.NodeTransformer):
    def __init__(self, replacements: dict[ast.AST, ast.AST | list[ast.stmt]]) -> None:
        self._replacements = replacements

    def visit(self, node: ast.AST) -> object:
        return self._replacements.get(node) or self.generic_visit(node)


def _tick(count: int = 1) -> ast.Call:
    return ast.Call(ast.Name(TICK, ast.Load()), [ast.Constant(count)], [])


class _Counting(ast.NodeTransformer):
    def visit_For(self, node: ast.For | ast.While | ast.FunctionDef) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, ast.Expr(_tick()))
        return node

    visit_While = visit_FunctionDef = visit_For

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.generic_visit(node)
        node.body = ast.BoolOp(ast.And(), [_tick(), node.body])
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.ifs.insert(0, _tick())
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return ast.BoolOp(ast.And(), [_tick(_TICKS_OF_A_FIT), node]) if called(node) in FITTING else node

    def visit_Assert(self, node: ast.Assert) -> ast.AST:
        """What the lecturer asserts of their own data need not hold for other data."""
        return ast.Pass()
