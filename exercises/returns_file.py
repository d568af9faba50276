"""Reads Returns.csv in the layouts that people save it in, and refuses what is not daily decimal returns."""

import io
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

import numpy as np
import pandas as pd

from riskgrader.common.errors import UsageError
from riskgrader.exercises import simulate
from riskgrader.formats.dates import DATE_SHAPED, readings_of
from riskgrader.formats.delimited import MAX_BYTES, read_rows
from riskgrader.model.market import Data, Market, clean_csv

MAX_ROWS = 50_000
_MISSING = {"", "na", "nan", "n/a", "#n/a", "null", "none", "-", "."}
_ROW_NUMBERS = re.compile(r"|unnamed: ?\d+|index|row|id|#|\.\.\.\d+")
_LARGEST_DAILY_SPREAD = 0.2  # No stock's daily standard deviation is near 20%; in percent it is about 2.


@dataclass(frozen=True)
class _Grid:
    rows: list[list[str]]
    header: int


def load_market(path: Path, days_needed: Mapping[str, int]) -> Market:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise UsageError(f"it is larger than {MAX_BYTES >> 20} MB.")
        return _parsed(path.read_bytes(), tuple(days_needed.items()))
    except UsageError as error:
        raise UsageError(f"{path} cannot be used: {error}") from error


@lru_cache(maxsize=1)  # `grade` tries the data before it grades on it, and fits are remembered by their market.
def _parsed(content: bytes, days_needed: tuple[tuple[str, int], ...]) -> Market:
    return parse_returns(content, dict(days_needed))


def parse_returns(content: bytes, days_needed: Mapping[str, int]) -> Market:
    lines, layout = read_rows(content)
    grid = _Grid(lines, _header_position(lines, days_needed))
    body = _body(grid)
    names = [name.strip() for name in grid.rows[grid.header]]
    date_at = _date_position(names, body)
    dates = _dates(body[date_at])
    positions = _ticker_positions(names, body, date_at, days_needed)
    frame = pd.DataFrame({ticker: _numbers(body[at], ticker) for ticker, at in positions.items()}).set_axis(dates)
    frame = frame.dropna(how="all").sort_index()
    _require_returns(frame, days_needed)
    clean = clean_csv(frame)

    def as_saved(returns: pd.DataFrame) -> bytes:
        rows = [row.copy() for row in grid.rows]
        for ticker, at in positions.items():
            mark = "," if body[at].str.contains(",").any() else "."
            for line, number in zip(body.index, returns[ticker].reindex(dates).tolist(), strict=True):
                if np.isfinite(number):
                    rows[line - 1][at] = repr(number).replace(".", mark)
        return layout.written(rows)

    is_clean = grid.rows[0] == ["date", *frame] and body[0].tolist() == frame.index.strftime("%Y-%m-%d").tolist()
    is_clean = is_clean and layout.delimiter == "," and layout.encoding.startswith("utf-8")
    # Read back as students will read it: a fit that stalls is sensitive to the last bit of the data.
    frame = pd.read_csv(io.BytesIO(clean), index_col="date", parse_dates=True)
    return Market(frame, None if is_clean else as_saved, clean)


def _header_position(rows: list[list[str]], tickers: Mapping[str, int]) -> int:
    """The header is the first row to name a ticker that we need."""
    for at, cells in enumerate(rows):
        if len(cells) > 1 and tickers.keys() & {cell.strip().upper() for cell in cells}:
            return at
    raise UsageError(f"it has no column for {' or '.join(tickers)}. Its first row is: {', '.join(rows[0])[:100]}")


def _body(grid: _Grid) -> pd.DataFrame:
    """The data's cells as text, indexed by line number."""
    width = len(grid.rows[grid.header])
    lines = {}
    for line, row in enumerate(grid.rows[grid.header + 1 :], grid.header + 2):
        cells = [cell.strip() for cell in row]
        if any(cells):
            if len(cells) < width or any(cells[width:]):
                raise UsageError(f"line {line} has {len(cells)} fields, but the header has {width}.")
            lines[line] = cells[:width]
    if not 0 < len(lines) <= MAX_ROWS:
        raise UsageError(f"it has {len(lines):,} rows of data. It needs some, and at most {MAX_ROWS:,}.")
    return pd.DataFrame(list(lines.values()), index=list(lines), dtype=object)


def _date_position(names: list[str], body: pd.DataFrame) -> int:
    named = [at for at, name in enumerate(names) if name.lower() == "date"]
    shaped = [at for at, cell in enumerate(body.iloc[0]) if DATE_SHAPED.match(cell)]
    if not named + shaped:
        raise UsageError('it has no column of dates. Name that column "date".')
    return (named + shaped)[0]


def _dates(cells: pd.Series) -> pd.DatetimeIndex:
    # Years of daily data pass the 12th of a month, so day-first and month-first cannot both fit.
    dates = max(readings_of(cells), key=lambda reading: reading.count())
    if dates.isna().any():
        line = dates.isna().idxmax()
        raise UsageError(f'line {line} has "{cells[line][:40]}" for a date. Write dates as YYYY-MM-DD.')
    if dates.duplicated().any():
        line = dates.duplicated().idxmax()
        raise UsageError(f"it has duplicate dates: line {line} repeats {cells[line]}.")
    return pd.DatetimeIndex(dates, name="date")


def _ticker_positions(names: list[str], body: pd.DataFrame, date_at: int, needed: Mapping[str, int]) -> dict[str, int]:
    positions: dict[str, int] = {}
    for at, name in enumerate(names):
        is_numeric = body[at].iloc[-20:].str.contains(r"^\W*\d").any()
        if at == date_at or _ROW_NUMBERS.fullmatch(name.lower()) or not (is_numeric or name.upper() in needed):
            continue
        if positions.setdefault(name.upper(), at) != at:
            raise UsageError(f"it has two columns for {name.upper()}.")
    if missing := [ticker for ticker in needed if ticker not in positions]:
        raise UsageError(f"the ticker {' and '.join(missing)} is missing. It has: {', '.join(positions)[:200]}.")
    return positions


def _numbers(cells: pd.Series, ticker: str) -> list[float]:
    numbers = []
    for line, cell in cells.items():
        try:
            is_missing = cell.lower() in _MISSING
            numbers.append(np.nan if is_missing else float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-")))
            if np.isinf(numbers[-1]):
                raise ValueError(cell)
        except ValueError as error:
            advice = "Returns must be decimals, not percent: 0.01 for 1%." if "%" in cell else "That is not a return."
            raise UsageError(f'line {line} has "{cell[:40]}" for {ticker}. {advice}') from error
    return numbers


def _require_returns(frame: pd.DataFrame, days_needed: Mapping[str, int]) -> None:
    for ticker, needed in days_needed.items():
        if (days := frame[ticker].count()) < needed:
            raise UsageError(f"it has too few rows: {days:,} returns for {ticker}, where {needed:,} are needed.")
        if (frame[ticker].dropna().tail(needed) == 0).mean() > 0.5:
            raise UsageError(f"most of {ticker}'s returns are zero. They may have been saved with too few decimals.")
    for ticker, column in frame.items():
        if column.min() > 0:
            raise UsageError(f"{ticker} is never negative, so it holds prices. The file must hold daily log returns.")
        if column.clip(-1e6, 1e6).std() > _LARGEST_DAILY_SPREAD:
            raise UsageError(f"{ticker} looks like percent returns. Returns must be decimals: 0.01 for 1%.")


def _other(market: Market, seed: int) -> Market:
    return market.holding(simulate.simulate_like(market.frame, seed))


def _shocked(market: Market, day: np.datetime64, is_crash: bool) -> Market:
    return market.holding(simulate.shocked(market.frame, day, is_crash))


DATA = Data(load_market, _other, _shocked, simulate.sample_returns, simulate.is_sample)
