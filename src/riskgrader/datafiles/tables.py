"""A CSV table as it was saved, and how it is written again with other numbers."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from riskgrader.datafiles.cells import NumberStyle, as_numbers, with_points
from riskgrader.formats.delimited import Layout


@dataclass(frozen=True, eq=False)
class SavedTable:
    content: bytes
    layout: Layout
    opening: list[list[str]]  # The header, and any lines above it.
    subheadings: list[list[str]]  # Rows of units or tickers, under the header.
    cells: pd.DataFrame  # The text of the rows of data. Columns go by their positions.
    closing: list[list[str]]  # Rows of totals or notes.
    number_cells: Mapping[int, pd.Series]  # By column, the cells that hold numbers.
    has_decimal_commas: bool
    date_at: int | None
    dates: pd.DatetimeIndex | None
    has_ambiguous_dates: bool  # Day and month could be either way round, or there are times of day.

    @property
    def names(self) -> list[str]:
        return [name.strip() for name in self.opening[-1]]

    @cached_property
    def numbers(self) -> pd.DataFrame:
        return pd.DataFrame({at: as_numbers(cells) for at, cells in self._with_points.items()}, self.cells.index)

    @cached_property
    def is_clean(self) -> bool:
        """Whether pandas reads its cells rightly with no options."""
        is_tidy = self.layout.is_plain and self.names == self.opening[-1]
        return is_tidy and self._clean_cells.equals(self.cells)

    def written(self, numbers: pd.DataFrame, is_clean: bool) -> bytes:
        """Numbers that have not changed keep their very text."""
        if numbers is self.numbers and (self.is_clean or not is_clean):
            return self.content
        texts = np.array(self._clean_cells if is_clean else self.cells, object)
        decimal_mark = "," if self.has_decimal_commas and not is_clean else "."
        for at, column in numbers.items():
            is_changed = column.notna() & (column != self.numbers[at])
            texts[is_changed, at] = self._styles[at].written(column[is_changed], decimal_mark)
        opening = [*self.opening[:-1], self.names] if is_clean else self.opening
        rows = [*opening, *self.subheadings, *texts.tolist(), *self.closing]
        return (Layout() if is_clean else self.layout).written(rows)

    @cached_property
    def _with_points(self) -> dict[int, pd.Series]:
        return {at: with_points(cells, self.has_decimal_commas) for at, cells in self.number_cells.items()}

    @cached_property
    def _styles(self) -> dict[int, NumberStyle]:
        return {at: NumberStyle.of(cells) for at, cells in self._with_points.items()}

    @cached_property
    def _clean_cells(self) -> pd.DataFrame:
        cells = self.cells.apply(lambda column: column.str.strip())
        for at, numbers in self._with_points.items():
            cells.loc[numbers.index, at] = numbers
        if self.dates is not None:
            cells[self.date_at] = pd.Series(self.dates.strftime("%Y-%m-%d"), dtype=cells[self.date_at].dtype)
        return cells


@dataclass(frozen=True, eq=False)
class Table:
    """A saved table with its own numbers, or with those of a replay."""

    saved: SavedTable
    numbers: pd.DataFrame

    @property
    def dates(self) -> pd.DatetimeIndex | None:
        return self.saved.dates

    @property
    def frame(self) -> pd.DataFrame:
        named = self.numbers.set_axis(self.dates).rename(columns=dict(enumerate(self.saved.names)))
        return named.loc[:, ~named.columns.duplicated()]

    def written(self, is_clean: bool) -> bytes:
        return self.saved.written(self.numbers, is_clean)
