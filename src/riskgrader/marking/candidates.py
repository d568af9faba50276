"""The values that may be one answer: those that its name held, and any other of the same form."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from riskgrader.marking.answers import Answer
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, Values
from riskgrader.marking.leaves import Distinct, Leaf, column, is_flags
from riskgrader.marking.tolerance import Value, are_equal, typical_ratio
from riskgrader.marking.verdicts import Candidate
from riskgrader.runner.plain import Column
from riskgrader.runner.record import Run, Sighting
from riskgrader.runner.remembering import remembered_for_the_submission


def named(answer: Answer, context: Context) -> list[Candidate]:
    """Every value that the task's name held, in order."""
    name = answer.called(context.settings)
    unit = answer.search.named_unit(context) if answer.search and answer.search.named_unit else 1.0
    held: list[tuple[Values, list[Sighting]]] = []
    for sighting in (sighting for sighting in context.run.sightings if name and sighting.site.name == name):
        if not (values := answer.read(sighting.value, context.settings)):
            continue
        sightings = [sighting]
        # A table that goes on to gain an optional column is judged with it.
        if held and all(are_equal(value, values.get(key)) for key, value in held[-1][0].items()):
            before, seen = held.pop()
            sightings = [*seen, sighting] if before.keys() == values.keys() else sightings
        held.append((values, sightings))

    def candidate(values: Values, sightings: list[Sighting]) -> Candidate:
        def values_in(run: Run) -> Values | None:
            again = (answer.read(run.again(sighting), context.settings) for sighting in sightings)
            return _in_unit(next(filter(None, again), {}), unit) or None

        return Candidate(answer.fields, _in_unit(values, unit), answer.label(context.settings), sightings, values_in)

    return [candidate(values, sightings) for values, sightings in held]


def unnamed(field: Field, distinct: Distinct, leaves: Sequence[Leaf], unit: float) -> Candidate | None:
    """One field of an answer, in the student's own unit. None if the value does not have that field's form."""

    def read(value: Value | None) -> Values | None:
        found = None if value is None else field.read(_in_unit({"": value}, unit)[""])
        return None if found is None else {field.key: found}

    def values_in(run: Run) -> Values | None:
        return next(filter(None, (read(leaf.again(run)) for leaf in leaves)), None)

    if not (values := read(distinct.value)):
        return None
    best = max(leaves, key=lambda leaf: (bool(leaf.sighting.site.name), leaf.how == "kept", -leaf.order))
    return Candidate([field], values, best.code, [best.sighting], values_in, leaves, (distinct,), unit=unit)


def daily(answer: Answer, context: Context, expected: Sequence[Column]) -> list[Candidate]:
    """Each series of days, in the accepted unit that brings it nearest to the expected size."""
    search, scene = answer.search, context.scene
    assert search and scene
    units = search.units_in(context)
    sizes = {round(math.log10(np.nanmean(np.abs(each.values)) or 1)): each for each in reversed(expected)}.values()
    found = []
    for distinct in scene.leaves.flags if is_flags(expected[0]) else scene.leaves.daily:
        if search.is_as_kept and scene.is_rescaled_in_passing(distinct):
            continue
        if leaves := [leaf for leaf in distinct.leaves if search.allows(leaf, context)]:
            is_in_percent = search.may_be_in_percent and any(map(scene.is_shown_in_percent, leaves))
            ratios = [typical_ratio(distinct.series, each) for each in sizes]
            for unit in _likely_units(ratios, [*units, 100] if is_in_percent else units):
                if unit != 1 and search.is_consistent and not search.is_consistent(context, distinct.series):
                    # Minus a VaR is its threshold, in any units.
                    unit = math.copysign(1, unit) if all(leaf.is_reported for leaf in leaves) else 1
                found.append(unnamed(answer.fields[0], distinct, leaves, unit))
    return list(filter(None, found))


def _likely_units(ratios: Sequence[float], accepted: Sequence[float]) -> list[float]:
    """Nearest first. There may be several, as a year has 250 days or 252."""
    distances = {unit: abs(math.log(ratio / unit)) for ratio in ratios for unit in accepted if 0.6 < ratio / unit < 1.6}
    is_signed = any(unit * ratios[-1] > 0 for unit in accepted)
    return sorted(distances, key=distances.__getitem__)[:3] or [math.copysign(1, ratios[-1]) if is_signed else 1.0]


def merged(candidates: Sequence[Candidate], expected: Column | None) -> Candidate:
    """One value, seen in several forms. It is read from the one that later answers can best be worked out from."""
    best = max(candidates, key=lambda candidate: _plainness(candidate, expected))
    leaves = [leaf for candidate in candidates for leaf in candidate.leaves]
    return replace(best, leaves=leaves, distinct=[each for candidate in candidates for each in candidate.distinct])


def joined(parts: Sequence[Candidate], fields: Sequence[Field]) -> Candidate:
    """Several fields of one answer. The first speaks for where it is."""

    def values_in(run: Run) -> Values | None:
        return {key: value for part in parts for key, value in (part.values_in(run) or {}).items()} or None

    return replace(
        parts[0],
        fields=fields,
        values={key: value for part in parts for key, value in part.values.items()},
        sightings=[sighting for part in parts for sighting in part.sightings],
        values_in=values_in,
        leaves=[leaf for part in parts for leaf in part.leaves],
        distinct=[each for part in parts for each in part.distinct],
    )


def _plainness(candidate: Candidate, expected: Value | None) -> tuple[bool, ...]:
    leaf = candidate.leaves[0]
    if not (isinstance(leaf.value, Column) and isinstance(expected, Column)):
        return (any(each.sighting.site.name for each in candidate.leaves),)
    series, hows = column(leaf), {each.how for each in candidate.leaves}
    is_whole = (
        len(series) == len(expected) if candidate.fields[0].tolerance.same_length else len(series) >= len(expected)
    )
    is_a_variable = any(each.sighting.site.name for each in candidate.leaves)
    return is_whole, bool(hows & {"kept", "fitted"}), candidate.unit == 1, is_a_variable, series.dates is not None


def _in_unit(values: Values, unit: float) -> Values:
    if unit == 1:
        return values
    return {
        key: _series_in_unit(value, unit) if isinstance(value, Column) else float(f"{value / unit:.14g}")
        for key, value in values.items()
    }


@remembered_for_the_submission  # The same object each time, so that what is worked out from it is remembered too.
def _series_in_unit(series: Column, unit: float) -> Column:
    return series.holding(series.values / unit)
