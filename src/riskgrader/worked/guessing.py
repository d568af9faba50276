"""Works backwards. Where an earlier answer is unexplained, a later one may follow from some value of the student's."""

import math
from collections.abc import Callable, Collection, Hashable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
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
from riskgrader.worked.flow import Variable

Place = Leaf | tuple[Sighting, str | None]  # One value, or a table and perhaps a column. A replay has the same places.

_MOST_TRIED = 10  # For one variable.
_SAME = Tolerance(rel=1e-9, same_length=True)


def own_values_like(
    variable: Variable, right: Any, suits: Callable[[Sighting], bool], context: Context
) -> Iterator[Held]:
    """The student's values that have the form of the solution's variable, and differ from it. Likeliest first."""

    def once(key: Hashable, work_out: Callable[[], Any]) -> Any:
        """Every later answer asks about the same variables."""
        if (asked := (variable, context.market, key)) not in context.own_inputs:
            context.own_inputs[asked] = work_out()
        return context.own_inputs[asked]

    cells: dict[Cell, Value] = once("cells", lambda: cells_of(as_plain(right)))
    if not cells or any(cell.is_in_a_fit for cell in cells):
        return
    is_a_table = any(cell.indexes for cell in cells)
    places = _tables(suits, context) if is_a_table else _single(variable[1], cells, suits, context)
    read = ((place, once(place, partial(_read, place, cells, context.run))) for place in places)
    whole = ((place, theirs) for place, theirs in read if len(theirs) == len(cells) or not is_a_table)
    for place, theirs in islice(whole, _MOST_TRIED):
        yield from once((place, "forms"), partial(_other_forms, right, cells, theirs))


def _read(place: Place, cells: Collection[Cell], run: Run) -> dict[Cell, Value]:
    if isinstance(place, Leaf):
        value = place.again(run)
        value = started_series(value) if isinstance(value, Column) else value
        return {} if value is None else dict.fromkeys(cells, value)
    seen, column = place
    table = run.again(seen)
    table = table.get(column) if column and isinstance(table, dict) else table
    values = {cell: cell.read(table) for cell in cells}
    return {cell: value for cell, value in values.items() if value is not None}


def _other_forms(right: Any, cells: Mapping[Cell, Value], theirs: Mapping[Cell, Value]) -> list[Held]:
    is_the_same = all(_SAME.accepts(theirs[cell], cells[cell]) for cell in theirs)
    return [] if is_the_same else forms_of(right, theirs)


def _tables(suits: Callable[[Sighting], bool], context: Context) -> Sequence[Place]:
    assert context.scene
    last = {seen.site.name: seen for seen in context.scene.run.sightings if seen.site.name and suits(seen)}
    tables = [seen for seen in reversed(last.values()) if not isinstance(seen.value, float)]
    columns = [(seen, column) for seen in tables if isinstance(seen.value, dict) for column in seen.value]
    return [*((seen, None) for seen in tables), *columns]


def _single(
    name: str, cells: Mapping[Cell, Value], suits: Callable[[Sighting], bool], context: Context
) -> Iterator[Place]:
    (right,), scene = cells.values(), context.scene
    assert scene

    def is_picked_out(leaf: Leaf) -> bool:
        return suits(leaf.sighting) and bool(leaf.sighting.site.name or leaf.is_reported)

    def unlikeness(distinct: Distinct) -> tuple[bool, float]:
        has_its_name = any(leaf.sighting.site.name == name for leaf in distinct.leaves)
        if isinstance(right, Column):
            return not has_its_name, abs(len(distinct.series) / len(right) - 1) - likeness(distinct.series, right)
        assert isinstance(distinct.value, float)
        return not has_its_name, abs(math.log(abs(distinct.value / (right or 1)) or 1e-99))

    leaves = scene.leaves
    alike = [*leaves.daily, *leaves.flags, *leaves.short] if isinstance(right, Column) else leaves.numbers
    for distinct in sorted((each for each in alike if any(map(is_picked_out, each.leaves))), key=unlikeness):
        yield next(filter(is_picked_out, distinct.leaves))
