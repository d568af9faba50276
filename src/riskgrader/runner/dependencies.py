"""Which lines of a submission a value depends on, as far as its text shows."""

import ast
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass

from riskgrader.runner.documents import Document
from riskgrader.runner.program import Program, Target, overlaps, targets
from riskgrader.runner.remembering import remembered_for_the_submission
from riskgrader.runner.syntax import Unparsed, parse_cell
from riskgrader.runner.watching import changed_in_place

Line = tuple[int, int]  # A code cell's position, and a line in it.

_BLOCKS = ("body", "handlers", "orelse", "finalbody")
_INDEXERS = {(name, None) for name in (".loc", ".iloc", ".at", ".iat", ".index", ".columns", ".values")}
_MAKERS = ("__init__", "__post_init__", "__call__")


@dataclass(frozen=True, eq=False)
class Unit:
    """A simple statement, or the head of a compound one."""

    number: int  # In the order of the text.
    cell: int
    lines: range
    node: ast.AST | None  # None if it is not Python.
    around: tuple["Unit", ...]  # The heads of the blocks that it is in, outermost first.
    stores: frozenset[Target]  # An attribute is stored and read as its name after a dot.
    reads: frozenset[Target]

    @property
    def scope(self) -> "Unit | None":
        return next((unit for unit in reversed(self.around) if unit.is_a_definition), None)

    @property
    def is_a_definition(self) -> bool:
        return isinstance(self.node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef)


class Dependencies:
    def __init__(self, document: Document) -> None:
        self.units: list[Unit] = []
        for cell, each in enumerate(document.cells):
            for node in parse_cell(each.source):
                self._add(node, cell, ())
        self._at = {(unit.cell, line): unit for unit in self.units for line in unit.lines}
        self._setters: dict[str, list[Unit]] = defaultdict(list)
        self._inside: dict[Unit | None, list[Unit]] = defaultdict(list)
        for unit in self.units:
            self._inside[unit.scope].append(unit)
            for name in {name for name, _ in unit.stores}:
                self._setters[name].append(unit)

    def at(self, lines: Iterable[Line]) -> list[Unit]:
        return [self._at[line] for line in lines if line in self._at]

    def behind(self, starts: Sequence[Sequence[Unit]], agreed: Collection[Unit] = ()) -> Iterator[Unit]:
        """Nearest first. Each start is a chain of calls, outermost first. What lies behind `agreed` is left out."""
        # A function sees the globals as they were when it was called, so each unit goes with its top-level caller.
        waiting = [(unit, calls[0]) for calls in starts for unit in reversed(calls)]
        first, seen = {unit for unit, _ in waiting}, set()
        for unit, caller in waiting:
            if unit in seen:
                continue
            seen.add(unit)
            yield unit
            caller = caller if unit.scope else unit
            waiting += [(head, caller) for head in unit.around]
            if unit in first or unit not in agreed:
                waiting += [
                    (source, caller)
                    for target in sorted(unit.reads, key=str)
                    for source in self._sources(unit, target, caller)
                ]

    def _sources(self, reader: Unit, target: Target, caller: Unit) -> Iterator[Unit]:
        setters = [unit for unit in self._setters.get(target[0], ()) if overlaps(target, unit.stores)]
        if not target[0].startswith("."):
            scopes = [unit for unit in reversed(reader.around) if unit.is_a_definition]
            scope = next((each for each in scopes if any(unit.scope is each or unit is each for unit in setters)), None)
            visible = [unit for unit in setters if unit.scope is scope]
            setters = _reaching(visible, reader if scope else caller if scopes else reader, target)
        for setter in setters:
            if isinstance(setter.node, ast.Import | ast.ImportFrom):
                continue
            yield setter
            yield from self._results(setter)

    def _results(self, unit: Unit) -> Iterator[Unit]:
        """What a call of this function or class gives or does."""
        inside = self._inside[unit] if unit.is_a_definition else []
        if isinstance(unit.node, ast.ClassDef):
            yield from (
                each for made in inside if getattr(made.node, "name", "") in _MAKERS for each in self._results(made)
            )
            return
        returns = [each for each in inside if isinstance(each.node, ast.Return)]
        yield from returns or inside

    def _add(self, node: ast.AST | Unparsed, cell: int, around: tuple[Unit, ...]) -> None:
        if isinstance(node, Unparsed):
            lines = range(node.first_line, node.first_line + node.source.rstrip().count("\n") + 1)
            self.units.append(Unit(len(self.units), cell, lines, None, around, frozenset(), frozenset()))
            return
        inside = [child for block in _BLOCKS for child in getattr(node, block, ())]
        first = getattr(node, "lineno", 1)
        last = max(inside[0].lineno - 1, first) if inside else getattr(node, "end_lineno", first)
        stores, reads = _targets_of_head(node, around)
        self.units.append(unit := Unit(len(self.units), cell, range(first, last + 1), node, around, stores, reads))
        for child in inside:
            self._add(child, cell, (*around, unit))


@remembered_for_the_submission
def dependencies_of(program: Program) -> Dependencies:
    return Dependencies(program.document)


def _targets_of_head(node: ast.AST, around: Sequence[Unit]) -> tuple[frozenset[Target], frozenset[Target]]:
    is_a_member = bool(around) and isinstance(around[-1].node, ast.ClassDef)
    stores: set[Target] = set()
    reads: set[Target] = set()
    if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
        stores.add((node.name, None))
    for name, value in ast.iter_fields(node):
        parts = [] if name in _BLOCKS else value if isinstance(value, list) else [value]
        for part in (part for part in parts if isinstance(part, ast.AST)):
            stored, read = targets(part)
            stores |= stored
            reads |= read
            attributes = {(f".{each.attr}", None) for each in ast.walk(part) if isinstance(each, ast.Attribute)}
            reads |= attributes
            if name in ("targets", "target"):
                stores |= attributes - _INDEXERS
    if isinstance(node, ast.AugAssign):
        reads |= stores
    if isinstance(node, ast.Expr):
        stores |= {(name.id, None) for name in changed_in_place(node)}
    if is_a_member:
        stores = {(f".{name}", None) for name, _ in stores}
    return frozenset(stores), frozenset(reads)


def _reaching(setters: Sequence[Unit], reader: Unit, target: Target) -> list[Unit]:
    """Those back to the last that surely set it afresh, and any later ones in the same loop."""
    loops = {unit for unit in reader.around if isinstance(unit.node, ast.For | ast.While)}
    found = [unit for unit in setters if unit.number > reader.number and loops.intersection(unit.around)]
    for unit in reversed([unit for unit in setters if unit.number < reader.number]):
        found.append(unit)
        is_afresh = not isinstance(unit.node, ast.Expr) and not overlaps(target, unit.reads)
        is_its_column = target[1] is not None and target in unit.stores
        is_sure = not any(isinstance(head.node, ast.If | ast.Try) and head not in reader.around for head in unit.around)
        if (is_afresh or is_its_column) and is_sure:
            break
    return found
