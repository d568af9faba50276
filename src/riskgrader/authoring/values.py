"""Prepares an answer that is a number, a series, a table or a fit. Each of its cells is judged apart."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from riskgrader.authoring.computing import Computation, as_plain, by_cell
from riskgrader.authoring.noise import Centred, Noise, noise_of
from riskgrader.authoring.sources import Source
from riskgrader.authoring.wording import terms_for, words_for
from riskgrader.marking.answers import Answer, FitAnswer, NumberAnswer, Search, SeriesAnswer
from riskgrader.marking.chance import chance
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, number
from riskgrader.marking.look_ahead import CAUSAL, days_to_shock
from riskgrader.marking.shapes import Cell, cells_of, started_series
from riskgrader.marking.simulated import SimulatedAnswer, moves_with_the_seed
from riskgrader.marking.tolerance import Value, are_equal
from riskgrader.marking.verdicts import Given
from riskgrader.model.market import Data
from riskgrader.runner.plain import DAILY, Column

MOST_CELLS = 150  # Of a larger table, so many are judged, evenly spread.
_HARD_TO_TELL = 0.2  # The chance that an unrelated number is equal to it.


@dataclass(frozen=True)
class Trying:
    """The data that an answer is tried on, to learn what it is like."""

    context: Context
    others: Sequence[Context]  # As in a replay.
    data: Data


class Cells:
    def __init__(self, answer: Answer, source: Source, siblings: Sequence[str], trying: Trying) -> None:
        self._answer, self._source, self._siblings, self._trying = answer, source, siblings, trying
        self._reference = source.reference(trying.context)
        self._noises = noise_of(self._reference, source.seeds) if source.seeds and self._all else {}

    @cached_property
    def _all(self) -> dict[Cell, Value]:
        cells = cells_of(as_plain(self._reference.result()))
        wanted = self._answer.labels if isinstance(self._answer, NumberAnswer) else ()
        return {cell: value for cell, value in cells.items() if not wanted or cell.indexes[0].label in wanted}

    def parts(self) -> dict[Cell, Answer]:
        usable = [cell for cell in self._all if self._noises.get(cell.key, Noise) is not None]
        usable = usable[:: 1 + (len(usable) - 1) // MOST_CELLS or 1]
        return {cell: self._part(cell, self._all[cell], self._answer.weight / len(usable)) for cell in usable}

    def _part(self, cell: Cell, value: Value, weight: float) -> Answer:
        answer, source, noise = self._answer, self._source, self._noises.get(cell.key)
        field = self._field(cell, value, noise)
        is_constant = all(are_equal(value, _values(source.reference(c)).get(cell.key)) for c in self._trying.others)
        index = cell.key if cell.indexes else ""
        row = f'["{answer.row}"]' if answer.row else ""
        search = Search(
            f"value for `{answer.name}{row}{re.sub('[{}]', '', index)}`",
            [replace(field, path=(), finder=None)],
            is_daily=isinstance(value, Column) and bool(np.isfinite(value.values).sum() >= DAILY),
            where=moves_with_the_seed if noise else None,
            within=answer.name if cell.indexes else "",
            is_optional=bool(index) and is_constant and chance({"": value}, {"": value}) > _HARD_TO_TELL,
            takes_unlabelled=True,
            is_as_kept=True,
            may_be_in_percent=bool(np.nanmax(np.abs(value.values if isinstance(value, Column) else value)) < 1),
        )
        kind: Any = SimulatedAnswer if noise else Answer
        if cell.is_in_a_fit and not noise:
            kind = partial(FitAnswer, parameters=cell.indexes[0].labels or ())
        part: Answer = kind(
            answer.name,
            fields=[field],
            right=self._right,
            uses=[self._following],
            mistakes=source.mistakes,
            search=search,
            row=answer.row,
            cell=index,
            weight=weight,
            depth=answer.depth,
            builds_on=answer.builds_on,
            forecast_days=self._forecast_days(cell, value),
            working=None if noise else source.working,
            is_reused=answer.is_reused,
            is_constant=is_constant,
            is_in_a_fit=cell.is_in_a_fit,
        )
        return part

    def _field(self, cell: Cell, value: Value, noise: Noise | None) -> Field:
        answer, terms = self._answer, terms_for(cell)
        measured = noise.tolerance if noise else self._source.tolerance(cell, value, self._trying.context)
        words, kin = words_for(answer.row or answer.name, self._siblings)
        if cell.indexes:
            words, kin = terms[0].pattern if terms else "", "."
        path = tuple(index.label for index in cell.indexes)
        read = started_series if cell.is_a_series else number
        tolerance = answer.tolerance or measured
        return Field(cell.key, tolerance, path, read, words=words, kin=kin, terms=terms, finder=cell.read)

    def _viewed(self, computation: Computation, context: Context) -> Computation:
        view = Centred(self._source.reference(context), self._source.seeds) if self._noises else by_cell
        return computation.but(view=view)

    def _right(self, context: Context) -> list[Computation]:
        return [self._viewed(each, context) for each in self._source.right(context)]

    def _following(self, _: Any, context: Context) -> Iterator[Given]:
        for own, computation in self._source.following(context):
            if (viewed := self._viewed(computation, context)).is_computable():
                yield Given(own, viewed)

    def _forecast_days(self, cell: Cell, value: Value) -> Any:
        if not (isinstance(value, Column) and value.dates is not None):
            return None
        # Not the very first days, which a recursion may fairly use to start from.
        days = days_to_shock(value.dates[len(value) // 5 :])
        is_forecast = self._answer.is_forecast if isinstance(self._answer, SeriesAnswer) else None
        return (
            (lambda _: days) if is_forecast or (is_forecast is None and self._is_causal(cell, value, days[0])) else None
        )

    def _is_causal(self, cell: Cell, value: Column, day: np.datetime64) -> bool:
        """Whether a crash on that day moves only its later values."""
        context = self._trying.context
        crashed = Context.without_work(self._trying.data.shocked(context.market, day, True), context.settings)
        after = _values(self._source.reference(crashed)).get(cell.key)
        if after is None or value.dates is None:
            return False
        moved = CAUSAL.misses(after, value)
        return bool(moved.any() and not moved[value.dates <= day].any())


def _values(computation: Computation) -> dict[str, Value]:
    with suppress(ValueError):
        return dict(computation.values())
    return {}
