"""Turns students' objects into JSON-ready plain data. No answer is ever compared in their process."""

import dataclasses
import datetime
import inspect
import numbers
import types
import warnings
from base64 import b64encode
from collections.abc import Iterable, Mapping, MappingView, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from arch.univariate.base import ARCHModelFixedResult

from riskgrader.runner.plain import MAX_DEPTH

MOST_ROWS = 50_000
_MOST_LABELS = 200
_MOST_NUMBERS = 1_000_000
_MOST_ITEMS = 20_000


class Encoder:
    def __init__(self) -> None:
        self._indexes: dict[int, tuple[Any, str | None, list[str] | None]] = {}
        self._numbers_left = self._items_left = 0

    def encode(self, value: object) -> Any:
        self._numbers_left, self._items_left = _MOST_NUMBERS, _MOST_ITEMS
        try:
            return self._encode(value, MAX_DEPTH - 1)
        except Exception:  # Students' objects can raise anything when looked at.
            return {"opaque": "an object that could not be read"}

    def _encode(self, value: Any, depth: int) -> Any:
        self._items_left -= 1
        if value is None or value is Ellipsis:
            return None
        if value is pd.NA:
            return float("nan")
        if isinstance(value, str | datetime.date | np.datetime64 | pd.Period):
            return str(value)[:300]
        if isinstance(value, numbers.Real | np.bool_) or type(value).__name__ == "Decimal":
            return float(value)
        if not depth or min(self._numbers_left, self._items_left) < 0:
            return {"opaque": "too large or too deeply nested to read"}
        if isinstance(value, pd.DataFrame):
            return self._table(value, depth)
        if isinstance(value, pd.Series):
            return self._column(value, value.index) or self._map(value.items(), depth)
        if isinstance(value, ARCHModelFixedResult):
            return self._map([("AIC", value.aic), ("BIC", value.bic), ("params", value.params)], depth)
        if isinstance(value, Mapping):
            dated = len(value) > _MOST_LABELS and self._column(list(value.values()), pd.Index(list(value)))
            return dated or self._map(value.items(), depth)
        if hasattr(value, "_asdict"):
            return self._map(value._asdict().items(), depth)
        if isinstance(value, np.ndarray | pd.Index | pd.api.extensions.ExtensionArray | Sequence | MappingView):
            return self._sequence(value, depth)
        if callable(value):
            return _signature(value)
        if dataclasses.is_dataclass(value) or isinstance(value, types.SimpleNamespace):
            return self._map(vars(value).items(), depth)
        return {"opaque": f"an object of type {type(value).__name__}"}

    def _sequence(self, value: Any, depth: int) -> Any:
        if isinstance(value, np.ndarray) and value.ndim != 1:
            value = value.squeeze()
            if not value.ndim:
                return self._encode(value[()], depth)
        items = value if isinstance(value, np.ndarray) else list(islice(value, MOST_ROWS + 1))
        if 0 < len(items) <= _MOST_LABELS and all(isinstance(item, Mapping) for item in items):
            return self._table(pd.DataFrame(items), depth)
        return self._column(items, None) or [self._encode(item, depth - 1) for item in items[:_MOST_LABELS]]

    def _table(self, table: pd.DataFrame, depth: int) -> Any:
        if table.index.dtype.kind in "iu" and len(table) <= _MOST_LABELS and table.shape[1] > 1:
            # Its rows are named in a column: the first of text, or else the first.
            names = next((at for at, kind in enumerate(table.dtypes) if kind.kind == "O"), 0)
            table = table.set_axis(pd.Index(table.iloc[:, names]))
        return self._map(table.items(), depth)

    def _map(self, entries: Iterable[tuple[Any, Any]], depth: int) -> Any:
        return {"map": {str(label): self._encode(item, depth - 1) for label, item in islice(entries, _MOST_LABELS)}}

    def _column(self, items: Any, index: Any) -> Any:
        if len(items) > MOST_ROWS:
            return {"opaque": f"a series of more than {MOST_ROWS:,} values"}
        first = items[0] if isinstance(items, list) and items else items
        if getattr(getattr(first, "dtype", None), "kind", "f") in "mMc":
            return None
        try:
            if isinstance(items, pd.Series) and items.dtype != float:
                items = items.to_numpy(float, na_value=np.nan) if items.hasnans else items.to_numpy(float)
            values = np.asarray(items, dtype="<f8")
        except (TypeError, ValueError):
            return None
        if values.size != len(items):
            return None
        self._numbers_left -= len(values)
        dates, labels = (None, None) if index is None else self._index(index)
        return {"column": b64encode(values.tobytes()).decode(), "dates": dates, "labels": labels}

    def _index(self, index: Any) -> tuple[str | None, list[str] | None]:
        if id(index) not in self._indexes:
            if len(self._indexes) > _MOST_LABELS:
                self._indexes.clear()
            labels = [str(label) for label in index] if len(index) <= _MOST_LABELS else None
            self._indexes[id(index)] = (index, _dates(index), labels)  # Holding the index keeps its id its own.
        return self._indexes[id(index)][1:]


def _dates(index: Any) -> str | None:
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    elif len(index) > _MOST_LABELS and index.dtype.kind == "O":
        with suppress(ValueError, TypeError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            index = pd.to_datetime(index, format="ISO8601")
    if not isinstance(index, pd.DatetimeIndex):
        return None
    days = (index.tz_localize(None) if index.tz else index).to_numpy().astype("datetime64[D]").astype("<i4")
    return b64encode(days.tobytes()).decode() if len(np.unique(days)) == len(days) else None


def _signature(function: Any) -> Any:
    parameters = inspect.signature(function).parameters.values()
    by_position = [p for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    if any(p.kind is p.KEYWORD_ONLY and p.default is p.empty for p in parameters):
        return {"opaque": "a function with a required keyword-only argument"}
    reads = []
    if isinstance(function, types.FunctionType):
        data = (numbers.Number, str, np.ndarray, pd.Series, pd.DataFrame, list)
        reads = [name for name in _names_in(function.__code__) if isinstance(function.__globals__.get(name), data)]
    return {
        "parameters": [p.name for p in by_position],
        "required": sum(p.default is p.empty for p in by_position),
        "more": any(p.kind is p.VAR_POSITIONAL for p in parameters),
        "reads": sorted(set(reads)),
    }


def _names_in(code: types.CodeType) -> list[str]:
    inner = [name for part in code.co_consts if isinstance(part, types.CodeType) for name in _names_in(part)]
    return [*code.co_names, *inner]
