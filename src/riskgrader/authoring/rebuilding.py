"""Puts a student's own values into an object like the right one, so that later steps can be run on it."""

import copy
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.marking.cases import as_column, as_series
from riskgrader.marking.shapes import Cell
from riskgrader.marking.tolerance import Value
from riskgrader.runner.plain import Column, Plain


def rebuilt(right: Any, theirs: Mapping[Cell, Value], keeps_days: bool) -> Any:
    """With `keeps_days`, a series is put on the right one's days. Cells that the student lacks stay right."""
    if isinstance(right, pd.DataFrame | np.ndarray) and right.ndim == 2 and all(cell.is_a_series for cell in theirs):
        return _with_columns(right, theirs, keeps_days)
    result = copy.deepcopy(right)
    for cell, value in theirs.items():
        result = _with(result, [index.position for index in cell.indexes], value, keeps_days)
    return result


def _with(container: Any, positions: Sequence[int], value: Value, keeps_days: bool) -> Any:
    if not positions:
        if isinstance(value, Column):
            return _series_like(container, value, keeps_days)
        return int(value) if isinstance(container, int | np.integer) and value.is_integer() else np.float64(value)
    at, *rest = positions
    if isinstance(container, pd.DataFrame):
        container.isetitem(at, _with(container.iloc[:, at].astype(float), rest, value, keeps_days))
    elif isinstance(container, pd.Series):
        container = container.astype(float)
        container.iloc[at] = value
    elif isinstance(container, np.ndarray):
        container = container.astype(float)
        container.squeeze()[tuple(positions)] = value
    elif isinstance(container, dict):
        key = list(container)[at]
        container[key] = _with(container[key], rest, value, keeps_days)
    else:
        items = list(container)
        items[at] = _with(items[at], rest, value, keeps_days)
        return items
    return container


def _series_like(right: Any, theirs: Column, keeps_days: bool) -> Any:
    usual = pd.Series(np.ravel(right), getattr(right, "index", None) if not isinstance(right, list) else None)
    days = as_column(usual)
    has_the_same_days = theirs.dates is not None and days.dates is not None and np.array_equal(theirs.dates, days.dates)
    if keeps_days or has_the_same_days:
        series = pd.Series(theirs.on_days_of(days), usual.index)
    elif theirs.dates is not None and days.dates is not None:
        series = as_series(theirs)
    else:
        series = pd.Series(theirs.values, usual.index[-len(theirs) :] if len(theirs) <= len(usual) else None)
    series = series.astype(usual.dtype) if usual.dtype == bool else series
    return series.rename(right.name) if isinstance(right, pd.Series) else series.to_numpy()


def _with_columns(right: Any, theirs: Mapping[Cell, Value], keeps_days: bool) -> Any:
    table = pd.DataFrame(right)
    columns = [table.iloc[:, at] for at in range(table.shape[1])]
    for cell, value in theirs.items():
        assert isinstance(value, Column)
        at = cell.indexes[0].position if cell.indexes else 0
        columns[at] = _series_like(columns[at], value, keeps_days)
    joined = pd.concat(columns, axis=1, join="inner")
    return joined if isinstance(right, pd.DataFrame) else joined.to_numpy()


def as_python(value: Plain, index: pd.Index | None) -> Any:
    """What a student's function returned. `index` is that of the series which it was given, if any."""
    if isinstance(value, dict):
        return {label: as_python(item, index) for label, item in value.items()}
    if isinstance(value, list):
        return [as_python(item, index) for item in value]
    if not isinstance(value, Column):
        return value
    if value.dates is not None:
        return as_series(value)
    if value.labels:
        return pd.Series(value.values, value.labels)
    return pd.Series(value.values, index) if index is not None and len(index) == len(value) else value.values.copy()
