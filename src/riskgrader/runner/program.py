"""A submission compiled into steps. Values are read at the end of each step, and an error ends its step."""

import __future__

import ast
import itertools
import marshal
import re
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

from riskgrader.common.files import decoded
from riskgrader.runner.documents import SUFFIXES, Cell, Document, Place
from riskgrader.runner.requests import cell_file
from riskgrader.runner.seeds import reseed
from riskgrader.runner.syntax import Unparsed, parse_afresh
from riskgrader.runner.watching import Site, Watcher, called

Target = tuple[str, str | None]  # A variable, and the literal key if only `name["key"]` is meant.
FIGURE: Target = ("<figure>", None)  # What a statement that draws is said to set.
_WITH_ASSERTS, _WITHOUT_ASSERTS = 0, 1  # Levels of optimisation.
_DRAWING = re.compile(r"\w*plot|scatter|fill_between|step|bar|vlines|hist")


@dataclass(frozen=True)
class Statement:
    number: int
    place: Place
    code: bytes | None
    stores: frozenset[Target]
    reads: frozenset[Target]
    syntax_error: str = ""
    start: tuple[int, int] = (0, 0)  # Its cell's position, and its line within the cell.
    without_asserts: bytes | None = None  # For a replay, where what the student asserts of the data is not so.
    last_line: int = 0  # Within the cell.


@dataclass(frozen=True)
class Step:
    statements: tuple[Statement, ...]
    source: str


@dataclass(frozen=True)
class Definition:
    """A function of the student's."""

    name: str
    cell: int
    lines: range
    returns: Literal["never", "in its loop", "as usual"]


@dataclass(frozen=True)
class Submission:
    document: Document
    beside: Mapping[str, bytes] = field(default_factory=dict)  # Files handed in with it, by relative path.
    data_copies: Mapping[str, str] = field(
        default_factory=dict
    )  # Those that were taken out, and the data that each is.

    def without_data(self, original_of: Callable[[str, bytes], str | None]) -> "Submission":
        """A copy of the course's data, under any name, must change in a replay as the course's own file does."""
        originals = {name: original_of(name, content) for name, content in self.beside.items()}
        kept = {name: content for name, content in self.beside.items() if not originals[name]}
        copies = {name.rpartition("/")[2]: original for name, original in originals.items() if original}
        return Submission(self.document, kept, copies)

    @property
    def code(self) -> str:
        helpers = (decoded(text, marks_unread=True) for name, text in self.beside.items() if name.endswith(SUFFIXES))
        return "\n".join([self.document.code, *helpers])


@dataclass(frozen=True)
class Rewriting:
    """To see what the same method gives with other settings, or other random numbers."""

    numbers: tuple[tuple[float, float], ...] = ()  # Each number that is written in the code, and its replacement.
    seed: int = 0


AS_WRITTEN = Rewriting()


class Program:
    def __init__(self, document: Document, rewriting: Rewriting = AS_WRITTEN) -> None:
        self.document, self.seed = document, rewriting.seed
        self.lines = [cell.source.split("\n") for cell in document.cells]
        self._literals = dict(rewriting.numbers)
        self._flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
        self.statements: list[Statement] = []
        self.sites = [Site("fitted", "the fit"), Site("drawn", "the figure"), Site("marked", "the figure")]
        self.numbers: set[float] = set()  # Those written in the code.
        self.called: set[str] = set()  # The names of the functions and methods that it calls.
        self.functions: list[Definition] = []
        self.may_catch_asserts = False
        self.steps = [step for index in range(len(document.cells)) for step in self._steps(index)]

    @property
    def stored_names(self) -> set[str]:
        return {name for statement in self.statements for name, _ in statement.stores}

    def place(self, cell_index: int, line: int) -> Place:
        return self.document.place(cell_index, line)

    def text_of(self, statement: Statement) -> str:
        cell, first = statement.start
        return "\n".join(self.lines[cell][first - 1 : statement.last_line])

    def _steps(self, index: int) -> Iterator[Step]:
        cell = self.document.cells[index]
        nodes = parse_afresh(cell.source)
        has_cells = cell.number is not None or cell.breaks
        compiled = [(node, self._statement(node, index)) for node in nodes]
        for _, run in itertools.groupby(compiled, lambda pair: pair[1].place.cell if has_cells else pair[1].number):
            members, statements = zip(*run, strict=True)
            yield Step(statements, _source(cell, self.lines[index], members[0], members[-1]))

    def _statement(self, node: ast.stmt | Unparsed, index: int) -> Statement:
        number = len(self.statements)
        if isinstance(node, Unparsed):
            found = re.findall(r"(?m)^[ \t]*(?:def\s+(\w+)|(\w+)(?:\[[\"'](.*?)[\"']\])?\s*=)", node.source)
            stores = frozenset((function or name, key or None) for function, name, key in found)
            statement = Statement(
                number,
                self.place(index, node.error_line),
                None,
                stores,
                frozenset(),
                node.message,
                (index, node.first_line),
                last_line=node.first_line + node.source.rstrip().count("\n"),
            )
        else:
            stores, reads = targets(node)
            code, without_asserts, error = self._compile(node, index)
            start = (index, node.lineno)
            statement = Statement(
                number, self.place(*start), code, stores, reads, error, start, without_asserts, node.end_lineno or 0
            )
        self.statements.append(statement)
        return statement

    def _compile(self, node: ast.stmt, index: int) -> tuple[bytes | None, bytes | None, str]:
        if isinstance(node, ast.ImportFrom) and node.module == "__future__":
            self._flags |= __future__.annotations.compiler_flag
        has_asserts = False
        for part in ast.walk(node):
            has_asserts |= isinstance(part, ast.Assert)
            if isinstance(part, ast.ExceptHandler):
                self.may_catch_asserts |= not part.type or bool(re.search("Assert|Exception", ast.unparse(part.type)))
            if isinstance(part, ast.Call):
                self.called.add(called(part))
            match part:
                case ast.FunctionDef(name=name):
                    self.functions.append(Definition(name, index, _lines_of(part), _returns(part)))
                case ast.Assign(targets=[ast.Name(id=name)], value=ast.Lambda()):
                    self.functions.append(Definition(name, index, _lines_of(part), "as usual"))
            if isinstance(part, ast.Constant) and type(part.value) in (int, float):
                assert isinstance(part.value, int | float)
                self.numbers.add(part.value)
                part.value = self._literals.get(part.value, part.value)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                module = ast.Module(Watcher(index, self._new_site).watched(node), [])
                if self.seed:
                    reseed(module, self.seed)
                codes = [
                    marshal.dumps(compile(module, cell_file(index), "exec", self._flags, True, optimize))
                    for optimize in ((_WITH_ASSERTS, _WITHOUT_ASSERTS) if has_asserts else (_WITH_ASSERTS,))
                ]
                return codes[0], codes[-1], ""
        except (SyntaxError, ValueError, RecursionError) as error:
            return None, None, getattr(error, "msg", "the code is nested too deeply")

    def _new_site(self, site: Site) -> int:
        self.sites.append(site)
        return len(self.sites) - 1


def _lines_of(node: ast.stmt) -> range:
    return range(node.lineno, (node.end_lineno or 0) + 1)


def _returns(function: ast.FunctionDef) -> Literal["never", "in its loop", "as usual"]:
    parts = list(ast.walk(function))
    if not any(isinstance(part, ast.Return | ast.Yield | ast.YieldFrom) for part in parts):
        return "never"
    loops = (part for part in parts if isinstance(part, ast.For))
    is_early = any(
        isinstance(loop.body[-1], ast.Return) and not any(isinstance(part, ast.Continue) for part in ast.walk(loop))
        for loop in loops
    )
    return "in its loop" if is_early else "as usual"


def _source(cell: Cell, lines: list[str], first: ast.stmt | Unparsed, last: ast.stmt | Unparsed) -> str:
    if cell.number is not None:
        return cell.source
    start = first.first_line if isinstance(first, Unparsed) else first.lineno
    end = last.first_line + last.source.count("\n") if isinstance(last, Unparsed) else last.end_lineno
    return "\n".join(lines[start - 1 : end])


def targets(statement: ast.AST) -> tuple[frozenset[Target], frozenset[Target]]:
    """What a statement sets and what it reads, as far as its text shows."""
    stores: set[Target] = set()
    reads: set[Target] = set()
    pending: list[tuple[ast.AST, bool]] = [(statement, True)]
    while pending:
        node, is_global = pending.pop()
        children = list(ast.iter_child_nodes(node))
        if isinstance(node, ast.Attribute) and _DRAWING.fullmatch(node.attr):
            stores.add(FIGURE)
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            stores.update([(node.name, None)] if is_global else [])
            is_global = False
        elif isinstance(node, ast.alias) and is_global:
            stores.add((node.asname or node.name.split(".")[0], None))
        elif isinstance(node, ast.Name | ast.Subscript | ast.Attribute) and (target := _target(node)):
            if not isinstance(node.ctx, ast.Store):
                reads.add(target)
            elif is_global:
                stores.add(target)
                reads.update([] if isinstance(node, ast.Name) else [target])
            children = [node.slice] if isinstance(node, ast.Subscript) else []
        pending.extend((child, is_global) for child in children)
    return frozenset(stores), frozenset(reads)


def overlaps(target: Target, others: Iterable[Target]) -> bool:
    name, key = target
    return any(name == other and (key is None or other_key in (None, key)) for other, other_key in others)


def _target(node: ast.expr) -> Target | None:
    key = None
    while isinstance(node, ast.Subscript | ast.Attribute):
        index = getattr(node, "slice", None)
        key = index.value if isinstance(index, ast.Constant) and isinstance(index.value, str) else None
        node = node.value
    return (node.id, key) if isinstance(node, ast.Name) else None
