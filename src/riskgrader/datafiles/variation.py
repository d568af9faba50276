"""Other data of the same kind. Each day's move is made larger or smaller, so crises and correlations stay."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from riskgrader.datafiles.tables import Table
from riskgrader.runner.plain import Floats

FEWEST_ROWS = 30  # A shorter table holds constants, such as weights.
_FEWEST_DISTINCT = 12  # A column with fewer values holds flags or grades.
_TIED = 0.25  # The gap between two such prices varies by less than this share of how much they do.
_WANDERS = 0.9  # The autocorrelation of a price or a yield is higher than this.

Change = Callable[[Floats, pd.Index, bool], Floats]  # Of a column's moves, given their rows and whether it wanders.


def is_constants(table: Table) -> bool:
    rows, columns = table.numbers.shape
    return rows < FEWEST_ROWS or (table.dates is None and rows == columns)


def other_numbers(table: Table, seed: int) -> pd.DataFrame:
    generator = np.random.default_rng(seed)
    overall = generator.uniform(1.1, 1.25) ** generator.choice([-1, 1])
    # Columns, and files with the same dates, share most of each day's factor.
    keys = table.numbers.index if table.dates is None else table.dates
    days = pd.factorize(keys, sort=True)[0]
    shared = pd.Series(generator.normal(0, 0.25, len(days))[days])

    def change(moves: Floats, rows: pd.Index, wanders: bool) -> Floats:
        changed = overall * moves * np.exp(shared[rows].to_numpy() + generator.normal(0, 0.12, len(moves)))
        if wanders:  # It ends near where it did, since a strike or a limit may have been set for that level.
            changed += (moves.sum() - changed.sum() + generator.choice([-3, 3]) * moves.std()) / len(moves)
        return np.asarray(changed)

    return _changed(table, change)


def shocked_numbers(table: Table, day: np.datetime64, is_crash: bool) -> pd.DataFrame:
    """One extreme day, and then a wilder or a calmer market."""
    if (dates := table.dates) is None:
        return table.numbers

    def change(moves: Floats, rows: pd.Index, wanders: bool) -> Floats:
        changed = np.where(dates[rows] > day, moves * (1.5 if is_crash else 0.5), moves)
        return np.where(dates[rows] == day, (-12 if is_crash else 8) * moves.std(), changed)

    return _changed(table, change).where(pd.Series(dates >= day), table.numbers, axis=0)


def _changed(table: Table, change: Change) -> pd.DataFrame:
    if is_constants(table):
        return table.numbers
    numbers = table.numbers.copy()
    for rows in _series_in(table):
        before, done = table.numbers.loc[rows], dict[int, pd.Series]()
        for at, column in ((at, column.dropna()) for at, column in before.items()):
            if column.nunique() < _FEWEST_DISTINCT or _is_a_counter(column):
                continue
            if leaders := [other for other in done if _follows(column, before[other])]:
                after = _beside(column, before[leaders[0]], done[leaders[0]])
            else:
                after = pd.Series(_changed_column(column, change), column.index)
                for other, changed in done.items() if table.dates is None else ():
                    after = _on_the_same_side(after, changed, column - before[other])
            numbers.loc[column.index, at] = done[at] = after
    return numbers


def _follows(column: pd.Series, leader: pd.Series) -> bool:
    """As an ask price follows the bid, or a future its spot price."""
    if min(column.min(), leader.min()) <= 0 or leader[column.index].isna().any() or column.autocorr() < _WANDERS:
        return False
    return bool(np.log(column / leader).std() < _TIED * np.log(leader).std())


def _beside(column: pd.Series, leader: pd.Series, changed: pd.Series) -> pd.Series:
    """The gap between the two keeps its sign, and grows or shrinks as the leader's moves have."""
    before, after = np.log(leader[column.index]), np.log(changed[column.index])
    return np.exp(after + (np.log(column) - before) * after.diff().std() / before.diff().std())


def _on_the_same_side(column: pd.Series, other: pd.Series, gaps: pd.Series) -> pd.Series:
    """A balance that was never above its limit stays so."""
    if gaps.min() >= 0:
        return column.clip(lower=other)
    return column.clip(upper=other) if gaps.max() <= 0 else column


def _series_in(table: Table) -> list[pd.Index]:
    """The rows of each series, oldest first. A long table has one for each value of its columns of text."""
    if table.dates is None:
        return [table.numbers.index]
    order = pd.Index(np.argsort(table.dates, kind="stable"))
    texts = table.saved.cells.drop(columns=[table.saved.date_at, *table.numbers.columns]).loc[order]
    if table.dates.is_unique or texts.columns.empty:
        return [order]
    return [group.index for _, group in texts.groupby(list(texts.columns), sort=False)]


def _is_a_counter(column: pd.Series) -> bool:
    return bool((column.diff().dropna() > 0).all() or (column.diff().dropna() < 0).all())


def _changed_column(column: pd.Series, change: Change) -> Floats:
    values, is_positive = column.to_numpy(), bool(column.min() > 0)
    if column.autocorr() < _WANDERS:
        changed = change(values, column.index, False)
        if np.isclose(values.sum(), 1) and is_positive:
            return np.asarray(changed / changed.sum())
        is_a_share = values.min() >= 0 and values.max() <= 1
        return np.clip(changed, 0, values.max()) if is_a_share else changed
    levels = np.log(values) if is_positive else values
    changed = levels[0] + np.r_[0, np.cumsum(change(np.diff(levels), column.index[1:], True))]
    return np.asarray(np.exp(changed) if is_positive else changed)
