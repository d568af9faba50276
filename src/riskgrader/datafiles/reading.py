"""Reads any CSV table in the layouts that people save it in."""

from collections import Counter

import numpy as np
import pandas as pd

from riskgrader.common.errors import UsageError
from riskgrader.datafiles.cells import are_nearly_all, filled, number_cells
from riskgrader.datafiles.tables import SavedTable, Table
from riskgrader.formats.dates import DATE_SHAPED, readings_of
from riskgrader.formats.delimited import read_rows

MAX_ROWS = 50_000

Rows = list[list[str]]


def read_table(name: str, content: bytes) -> Table:
    try:
        saved = _saved_table(content)
    except UsageError as error:
        raise UsageError(f"{name} cannot be used: {error}") from error
    return Table(saved, saved.numbers)


def _saved_table(content: bytes) -> SavedTable:
    rows, layout = read_rows(content)
    opening, body = _opening_and_body(rows)
    stripped = pd.DataFrame(body, dtype=object).apply(lambda column: column.str.strip())
    first, end = _rows_of_data(stripped)
    stripped = stripped[first:end].reset_index(drop=True)
    date_at, dates, is_ambiguous = _dates(stripped, opening[-1])
    others = [(at, column) for at, column in stripped.items() if at != date_at]
    points, commas = ({at: number_cells(column, is_comma) for at, column in others} for is_comma in (False, True))
    lead_of_commas = sum(map(len, commas.values())) - sum(map(len, points.values()))
    has_commas = lead_of_commas > 0 if lead_of_commas else layout.delimiter == ";"
    return SavedTable(
        content,
        layout,
        opening,
        subheadings=body[:first],
        cells=pd.DataFrame(body[first:end], dtype=object),
        closing=body[end:],
        number_cells={at: cells for at, cells in (commas if has_commas else points).items() if len(cells)},
        has_decimal_commas=has_commas,
        date_at=date_at,
        dates=dates,
        has_ambiguous_dates=is_ambiguous,
    )


def _opening_and_body(rows: Rows) -> tuple[Rows, Rows]:
    written = [(line, row) for line, row in enumerate(rows, 1) if any(cell.strip() for cell in row)]
    if not 1 < len(written) <= MAX_ROWS + 1:
        raise UsageError(f"it has {max(len(written) - 1, 0):,} rows of data. It needs some, and at most {MAX_ROWS:,}.")
    width = Counter(len(row) for _, row in written).most_common(1)[0][0]
    wide = [(line, row) for line, row in written if len(row) == width]
    # A spreadsheet pads a title with empty cells.
    header = next((line for line, row in wide if any(cell.strip() for cell in row[1:])), wide[0][0])
    for line, row in written:
        if line > header and len(row) != width:
            raise UsageError(f"line {line} has {len(row)} fields, but the header has {width}.")
    if not (body := [row for line, row in written if line > header]):
        raise UsageError("it has a header and no rows of data.")
    return rows[:header], body


def _rows_of_data(cells: pd.DataFrame) -> tuple[int, int]:
    """Their start and end. Units or tickers above them, and totals below, have words in a column of digits."""
    has_words = pd.Series(False, cells.index)
    for _, column in cells.items():
        has_digits = filled(column).str.contains(r"\d")
        if are_nearly_all(has_digits):
            has_words.loc[has_digits.index] |= ~has_digits
    (rows,) = np.nonzero(~has_words)
    return (int(rows[0]), int(rows[-1]) + 1) if len(rows) else (0, len(cells))


def _dates(cells: pd.DataFrame, names: list[str]) -> tuple[int | None, pd.DatetimeIndex | None, bool]:
    for at, column in cells.items():
        if names[at].strip().lower() == "date" or DATE_SHAPED.match(column.iloc[0]):
            complete = [reading for reading in readings_of(column) if reading.notna().all()]
            if complete:
                has_times = column.str.contains(r"[ T](?!0?0:00)\d?\d:\d\d").any()
                is_ambiguous = has_times or not all(np.array_equal(each, complete[0]) for each in complete)
                return at, pd.DatetimeIndex(complete[0]), bool(is_ambiguous)
    return None, None, False
