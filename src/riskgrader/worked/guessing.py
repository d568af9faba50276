"""Works backwards. Where an earlier answer is unexplained, a later one may follow from some value of the student's."""

import math
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from riskgrader.authoring.computing import as_plain
from riskgrader.authoring.earlier import forms_of
from riskgrader.marking.cases import Held
from riskgrader.marking.context import Context
from riskgrader.marking.leaves import Distinct, Leaf
from riskgrader.marking.shapes import Cell, cells_of, started_series
from riskgrader.marking.tolerance import Tolerance, Value, likeness
from riskgrader.runner.plain import Column
from riskgrader.runner.record import Run, Sighting

_MOST_TRIED = 10  # For one variable.
_SAME = Tolerance(rel=1e-9, same_length=True)


def own_values_like(name: str, right: Any, suits: Callable[[Sighting], bool], context: Context) -> Iterator[Held]:
    """The student's values that have the form of the solution's variable, and differ from it. Likeliest first."""
    cells = cells_of(as_plain(right))
    if not cells or any(cell.is_in_a_fit for cell in cells):
        return
    readers = (
        _tables(cells, suits, context) if any(cell.indexes for cell in cells) else _single(name, cells, suits, context)
    )
    for read in list(readers)[:_MOST_TRIED]:
        theirs = read(context.run)
        if theirs and not all(_SAME.accepts(theirs[cell], cells[cell]) for cell in theirs):
            yield from forms_of(right, theirs)


Reader = Callable[[Run], Mapping[Cell, Value]]  # So that the same place can be read in a replay.


def _tables(cells: Mapping[Cell, Value], suits: Callable[[Sighting], bool], context: Context) -> Iterator[Reader]:
    def reader(seen: Sighting, column: str | None) -> Reader:
        def read(run: Run) -> Mapping[Cell, Value]:
            table = run.again(seen)
            table = table.get(column) if column and isinstance(table, dict) else table
            values = {cell: cell.read(table) for cell in cells}
            return {cell: value for cell, value in values.items() if value is not None}

        return read

    assert context.scene
    last = {seen.site.name: seen for seen in context.scene.run.sightings if seen.site.name and suits(seen)}
    tables = [seen for seen in reversed(last.values()) if not isinstance(seen.value, float)]
    columns = [(seen, column) for seen in tables if isinstance(seen.value, dict) for column in seen.value]
    readers = (reader(*place) for place in [*((seen, None) for seen in tables), *columns])
    return (read for read in readers if len(read(context.run)) == len(cells))


def _single(
    name: str, cells: Mapping[Cell, Value], suits: Callable[[Sighting], bool], context: Context
) -> Iterator[Reader]:
    ((cell, right),), scene = cells.items(), context.scene
    assert scene

    def is_picked_out(leaf: Leaf) -> bool:
        return suits(leaf.sighting) and bool(leaf.sighting.site.name or leaf.is_reported)

    def unlikeness(distinct: Distinct) -> tuple[bool, float]:
        has_its_name = any(leaf.sighting.site.name == name for leaf in distinct.leaves)
        if isinstance(right, Column):
            return not has_its_name, abs(len(distinct.series) / len(right) - 1) - likeness(distinct.series, right)
        assert isinstance(distinct.value, float)
        return not has_its_name, abs(math.log(abs(distinct.value / (right or 1)) or 1e-99))

    def reader(leaf: Leaf) -> Reader:
        def read(run: Run) -> Mapping[Cell, Value]:
            value = leaf.again(run)
            value = started_series(value) if isinstance(value, Column) else value
            return {} if value is None else {cell: value}

        return read

    leaves = scene.leaves
    alike = [*leaves.daily, *leaves.flags, *leaves.short] if isinstance(right, Column) else leaves.numbers
    for distinct in sorted((each for each in alike if any(map(is_picked_out, each.leaves))), key=unlikeness):
        yield reader(next(filter(is_picked_out, distinct.leaves)))
