"""Reads any CSV table in the layouts that people save it in, and writes it again with other numbers."""

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from riskgrader.common.errors import UsageError
from riskgrader.formats.dates import DATE_SHAPED, readings_of
from riskgrader.formats.delimited import Layout, read_rows

MAX_ROWS = 50_000
_MISSING = re.compile(r"(?i)|na|nan|n/a|#n/a|null|none|-|\.")
_NUMBER = r"[-+\N{MINUS SIGN}]?(\d+|\d{1,3}(,\d{3})+|)(\.\d*)?([eE][-+]?\d+)?"
_WITH_A_DECIMAL_COMMA = r"[-+\N{MINUS SIGN}]?\d+(,\d+)?([eE][-+]?\d+)?"


@dataclass(frozen=True, eq=False)
class Table:
    content: bytes  # As it was saved.
    opening: list[list[str]]  # The header, and any lines above it.
    cells: pd.DataFrame  # The text that was saved. Columns go by their positions.
    numbers: pd.DataFrame  # The columns that hold numbers.
    layout: Layout
    has_decimal_commas: bool
    date_at: int | None = None
    dates: pd.DatetimeIndex | None = None
    has_ambiguous_dates: bool = False  # Day and month could be either way round, or there are times of day.
    source: "Table | None" = None  # The table that it is made from, if its numbers are not those that were saved.

    @property
    def names(self) -> list[str]:
        return [name.strip() for name in self.opening[-1]]

    @property
    def frame(self) -> pd.DataFrame:
        named = self.numbers.set_axis(self.dates).rename(columns=dict(enumerate(self.names)))
        return named.loc[:, ~named.columns.duplicated()]

    def holding(self, numbers: pd.DataFrame) -> "Table":
        if numbers is self.numbers:
            return self
        return replace(self, numbers=numbers, source=self)

    @cached_property
    def is_clean(self) -> bool:
        """Whether pandas reads it rightly with no options."""
        if self.source:
            return self.source.is_clean
        is_tidy = self.layout.is_plain and self.names == self.opening[-1]
        return is_tidy and self._clean_cells.equals(self.cells)

    @cached_property
    def _clean_cells(self) -> pd.DataFrame:
        cells = self.cells.apply(lambda column: column.str.strip())
        for at in self.numbers:
            cells[at] = _plainly(cells[at], self.has_decimal_commas)
        if self.dates is not None:
            cells[self.date_at] = pd.Series(self.dates.strftime("%Y-%m-%d"), dtype=cells[self.date_at].dtype)
        return cells

    @cached_property
    def _decimals(self) -> dict[Hashable, int]:
        """How many each column was saved with."""
        if self.source:
            return self.source._decimals
        columns = ((at, self._clean_cells[at]) for at in self.numbers)
        return {at: _most_decimals(column) for at, column in columns}

    def written(self, is_clean: bool) -> bytes:
        if not self.source and (self.is_clean or not is_clean):
            return self.content
        opening = [*self.opening[:-1], self.names] if is_clean else self.opening
        return (Layout() if is_clean else self.layout).written(opening + self._texts(is_clean).tolist())

    def _texts(self, is_clean: bool) -> NDArray[np.object_]:
        """Numbers that have not changed keep their very text."""
        if not self.source:
            return np.array(self._clean_cells if is_clean else self.cells, object)
        texts = self.source._texts(is_clean)
        mark = "," if self.has_decimal_commas and not is_clean else "."
        for at, column in self.numbers.items():
            is_changed, places = column.notna() & (column != self.source.numbers[at]), self._decimals[at]
            texts[is_changed, at] = [f"{value:.{places}f}".replace(".", mark) for value in column[is_changed]]
        return texts


def _most_decimals(cells: pd.Series) -> int:
    if cells.str.contains(r"\d[eE]").any():
        return 12
    return max(len(cell.partition(".")[2]) for cell in cells.tolist())


def _plainly(cells: pd.Series, has_decimal_commas: bool) -> pd.Series:
    return cells.str.strip().str.replace(",", "." if has_decimal_commas else "").str.replace("\N{MINUS SIGN}", "-")


def read_table(name: str, content: bytes) -> Table:
    try:
        return _table(content)
    except UsageError as error:
        raise UsageError(f"{name} cannot be used: {error}") from error


def _table(content: bytes) -> Table:
    rows, layout = read_rows(content)
    opening, body = _opening_and_body(rows)
    cells = pd.DataFrame(body, dtype=object)
    stripped = cells.apply(lambda column: column.str.strip())
    date_at, dates, is_ambiguous = _dates(stripped, opening[-1])
    filled = {at: column[~column.str.fullmatch(_MISSING)] for at, column in stripped.items() if at != date_at}
    with_points = [at for at, column in filled.items() if len(column) and column.str.fullmatch(_NUMBER).all()]
    with_commas = [
        at for at, column in filled.items() if len(column) and column.str.fullmatch(_WITH_A_DECIMAL_COMMA).all()
    ]
    is_tied = len(with_commas) == len(with_points)
    has_commas = layout.delimiter == ";" if is_tied else len(with_commas) > len(with_points)
    numeric = with_commas if has_commas else with_points
    numbers = {at: pd.to_numeric(_plainly(cells[at], has_commas), errors="coerce").astype(float) for at in numeric}
    frame = pd.DataFrame(numbers, cells.index)
    return Table(content, opening, cells, frame, layout, has_commas, date_at, dates, is_ambiguous)


def _opening_and_body(rows: list[list[str]]) -> tuple[list[list[str]], list[list[str]]]:
    filled = [(line, row) for line, row in enumerate(rows, 1) if any(cell.strip() for cell in row)]
    if not 1 < len(filled) <= MAX_ROWS + 1:
        raise UsageError(f"it has {max(len(filled) - 1, 0):,} rows of data. It needs some, and at most {MAX_ROWS:,}.")
    width = Counter(len(row) for _, row in filled).most_common(1)[0][0]
    wide = [(line, row) for line, row in filled if len(row) == width]
    # A spreadsheet pads a title with empty cells.
    header = next((line for line, row in wide if any(cell.strip() for cell in row[1:])), wide[0][0])
    for line, row in filled:
        if line > header and len(row) != width:
            raise UsageError(f"line {line} has {len(row)} fields, but the header has {width}.")
    if not (body := [row for line, row in filled if line > header]):
        raise UsageError("it has a header and no rows of data.")
    return rows[:header], body


def _dates(cells: pd.DataFrame, names: list[str]) -> tuple[int | None, pd.DatetimeIndex | None, bool]:
    for at, column in cells.items():
        if names[at].strip().lower() == "date" or DATE_SHAPED.match(column.iloc[0]):
            complete = [reading for reading in readings_of(column) if reading.notna().all()]
            if complete:
                has_times = column.str.contains(r"[ T](?!0?0:00)\d?\d:\d\d").any()
                is_ambiguous = has_times or not all(np.array_equal(each, complete[0]) for each in complete)
                return at, pd.DatetimeIndex(complete[0]), bool(is_ambiguous)
    return None, None, False
