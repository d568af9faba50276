"""Turns students' objects into JSON-ready plain data. No answer is ever compared in their process."""

import collections
import dataclasses
import datetime
import inspect
import numbers
import re
import types
import warnings
from collections.abc import Iterable, MappingView
from contextlib import suppress
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from riskgrader.runner.plain import MAX_DEPTH

MOST_ROWS = 50_000
_MOST_LABELS = 200
_MOST_NUMBERS = 1_000_000
_MOST_ITEMS = 20_000
_MOST_INDEXES = 30
_MOST_GROUPS = 40
_FITS = re.compile(r"^ARCHModel(Fixed)?Result$|ResultsWrapper$|^rv_\w*frozen$")
_TEXTS = (str, datetime.date, np.datetime64, pd.Period)
_NUMBERS = (float, np.bool_, numbers.Real)
_SEQUENCES = (list, tuple, range, collections.deque, MappingView)
_NEVER_DATA = (str, bytes, type(None), types.FunctionType, types.ModuleType, type, range)
_CONTAINERS = (dict, list, tuple, collections.deque, np.ndarray, pd.Series, pd.DataFrame)

_ReadIndex = tuple[bytes | None, list[str] | None]  # Its dates, and its labels.


@dataclasses.dataclass(slots=True)
class _FloatColumn:
    """A table's column, which is far quicker to make than its Series."""

    values: Any
    index: pd.Index


def is_data(value: object) -> bool:
    """Whether it may hold numbers, and can be read without running any of the student's code."""
    kind = type(value)
    return not issubclass(kind, _NEVER_DATA) and (
        issubclass(kind, (numbers.Real, *_CONTAINERS)) or _is_record(value) or is_fit(value)
    )


def is_fit(value: object) -> bool:
    """By arch, statsmodels or SciPy. Told by its name, so that none of them need be imported."""
    kind = type(value)
    return kind.__module__.startswith(("arch.", "statsmodels.", "scipy.stats.")) and bool(_FITS.search(kind.__name__))


def _is_record(value: object) -> bool:
    kind = type(value)
    return kind is types.SimpleNamespace or dataclasses.is_dataclass(kind) or kind.__module__ == "__main__"


class Encoder:
    def __init__(self) -> None:
        self._indexes: collections.deque[tuple[pd.Index, _ReadIndex]] = collections.deque(maxlen=_MOST_INDEXES)
        self._numbers_left = self._items_left = 0
        self.spent = (0, 0)  # How many numbers and items have been read so far.

    def encode(self, value: object, whole_fit: bool = False) -> Any:
        self._numbers_left, self._items_left = _MOST_NUMBERS, _MOST_ITEMS
        try:
            return self._fit(value, whole=True) if whole_fit else self._encode(value, MAX_DEPTH - 3)
        except Exception:  # Students' objects can raise anything when looked at.
            return {"opaque": "an object that could not be read"}
        finally:
            used = (_MOST_NUMBERS - self._numbers_left, _MOST_ITEMS - self._items_left)
            self.spent = (self.spent[0] + used[0], self.spent[1] + used[1])

    def _fit(self, result: Any, whole: bool) -> Any:
        if not hasattr(result, "aic"):
            parameters = result.params if hasattr(result, "params") else [*result.args, *result.kwds.values()]
            return {"fit": self._map([("params", parameters)], 2)["map"]}
        entries = {"AIC": result.aic, "BIC": result.bic, "params": result.params}
        if hasattr(result, "condition_number"):  # A regression, whose summary shows these too.
            entries |= {"R-squared": result.rsquared, "t": result.tvalues, "std err": result.bse, "p": result.pvalues}
        if whole:
            model, sigma = result.model, result.conditional_volatility
            entries |= {"sigma": sigma, "z": result.resid / sigma, "returns": model.y, "scale": model.scale}
            entries |= {"mean": model.name, "process": str(model.volatility), "errors": model.distribution.name}
            entries["loglikelihood"] = result.loglikelihood
        return {"fit": self._map(entries.items(), 2)["map"]}

    def _encode(self, value: Any, depth: int) -> Any:
        self._items_left -= 1
        if value is None or value is Ellipsis:
            return None
        if value is pd.NA:
            return float("nan")
        if isinstance(value, _TEXTS):
            return str(value)[:300]
        if isinstance(value, _NUMBERS) or type(value).__name__ == "Decimal":
            return float(value)
        if not depth or min(self._numbers_left, self._items_left) < 0:
            return {"opaque": "too large or too deeply nested to read"}
        return self._container(value, depth)

    def _container(self, value: Any, depth: int) -> Any:
        if isinstance(value, _FloatColumn):
            return self._column(value.values, value.index)
        if isinstance(value, pd.DataFrame):
            return self._table(value, depth)
        if isinstance(value, pd.Series):
            return self._column(value, value.index) or self._map(value.items(), depth)
        if is_fit(value):
            return self._fit(value, whole=False)
        if type(value).__name__ == "Styler":
            return self._encode(value.data, depth)
        if isinstance(value, dict | types.MappingProxyType | collections.UserDict):
            dated = len(value) > _MOST_LABELS and self._column(list(value.values()), pd.Index(list(value)))
            return dated or self._map(value.items(), depth)
        if isinstance(value, tuple) and hasattr(value, "_asdict"):
            return self._map(value._asdict().items(), depth)
        if isinstance(value, (np.ndarray, pd.Index, pd.api.extensions.ExtensionArray, *_SEQUENCES)):
            return self._sequence(value, depth)
        if callable(value):
            return _signature(value)
        if _is_record(value):
            slots = {name: getattr(value, name, None) for name in getattr(type(value), "__slots__", ())}
            return self._map((slots or vars(value)).items(), depth)
        return {"opaque": f"an object of type {type(value).__name__}"}

    def _sequence(self, value: Any, depth: int) -> Any:
        if isinstance(value, np.ndarray) and value.ndim != 1:
            value = value.squeeze()
            if not value.ndim:
                return self._encode(value[()], depth)
            if value.ndim == 2 and value.shape[0] > _MOST_LABELS:
                value = value.T  # A series in each column.
        items = value if isinstance(value, np.ndarray) else list(islice(value, MOST_ROWS + 1))
        if isinstance(items, list):
            self._numbers_left -= 4 * len(items)  # A list is slower to read than an array.
        if 0 < len(items) <= _MOST_LABELS and all(map(_is_row, items)):
            return self._table(pd.DataFrame(items), depth)
        return self._column(items, None) or [self._encode(item, depth - 1) for item in items[:_MOST_LABELS]]

    def _table(self, table: pd.DataFrame, depth: int) -> Any:
        dtypes = table.dtypes.tolist()
        if len(table) > _MOST_LABELS:
            return self._long_table(table, dtypes, depth)
        # Rows may be named in columns of text, as many as it takes, or in a first column of settings.
        texts = [at for at, kind in enumerate(dtypes) if kind.kind == "O" and _is_text(table.iloc[:, at])]
        if table.index.dtype.kind in "iu" and table.shape[1] > 1 and (texts or _is_settings(table.iloc[:, 0])):
            texts = texts or [0]
            rows = list(zip(*(map(str, table.iloc[:, at]) for at in texts), strict=True))
            needed = next((n for n in range(1, len(texts)) if len({row[:n] for row in rows}) == len(rows)), None)
            table = table.set_axis(pd.Index([" ".join(row[:needed]) for row in rows], dtype=object))
        return self._map(_columns_of(table, dtypes), depth)

    def _long_table(self, table: pd.DataFrame, dtypes: list[Any], depth: int) -> Any:
        """One that stacks several series, with columns or index levels that say which is which, is split into them."""
        if len(table) <= MOST_ROWS * 4 and (table.index.nlevels > 1 or not isinstance(table.index, pd.DatetimeIndex)):
            flat = table.reset_index(allow_duplicates=True) if table.index.nlevels > 1 else table
            kinds = dict(zip(flat.columns, (kind.kind for kind in flat.dtypes), strict=True))
            keys = [name for name, kind in kinds.items() if kind == "O" and flat[name].nunique() <= _MOST_GROUPS]
            dates = [name for name, kind in kinds.items() if kind == "M"]
            if keys and dates and not flat[dates[0]].is_unique:
                groups = flat.set_index(dates[0]).groupby(keys, sort=False, observed=True)
                return self._map(((key, rows.drop(columns=keys)) for key, rows in islice(groups, _MOST_GROUPS)), depth)
        return self._map(_columns_of(table, dtypes), depth)

    def _map(self, entries: Iterable[tuple[Any, Any]], depth: int) -> Any:
        return {"map": [[str(label), self._encode(item, depth - 1)] for label, item in islice(entries, _MOST_LABELS)]}

    def _column(self, items: Any, index: Any) -> Any:
        if len(items) > MOST_ROWS:
            return {"opaque": f"a series of more than {MOST_ROWS:,} values"}
        first = items[0] if isinstance(items, list) and items else items
        if getattr(getattr(first, "dtype", None), "kind", "f") in "mMc":
            return None
        if isinstance(items, list) and not all(map(_is_number, items[:: 1 + len(items) // _MOST_LABELS])):
            return None
        try:
            if isinstance(items, pd.Series):
                items = _as_floats(items)
            values = np.asarray(items, dtype="<f8")
        except (TypeError, ValueError):
            return None
        if values.size != len(items):
            return None
        self._numbers_left -= len(values)
        dates, labels = (None, None) if index is None else self._index(index)
        return {"column": values.tobytes(), "dates": dates, "labels": labels}

    def _index(self, index: pd.Index) -> _ReadIndex:
        """Each column of a table has its own view of the one index, which is read once."""
        for known, read in self._indexes:
            if index.is_(known):
                return read
        labels = [str(label) for label in index] if len(index) <= _MOST_LABELS else None
        self._indexes.appendleft((index, read := (_dates(index), labels)))
        return read


def _columns_of(table: pd.DataFrame, dtypes: list[Any]) -> Iterable[tuple[Any, Any]]:
    if all(dtype == np.float64 for dtype in dtypes):
        return zip(table.columns, (_FloatColumn(values, table.index) for values in table.to_numpy().T), strict=True)
    return table.items()  # type: ignore[no-any-return]


def _as_floats(series: pd.Series) -> Any:
    if series.dtype == float:
        return series.values
    return series.to_numpy(float, na_value=np.nan) if series.hasnans else series.to_numpy(float)


def _is_text(column: pd.Series) -> bool:
    return all(isinstance(cell, str) and not cell[:1].isdigit() for cell in column) or _is_settings(column)


def _is_settings(column: pd.Series) -> bool:
    return all(re.fullmatch(r"0?\.\d\d?", str(cell)) for cell in column)


def _is_number(item: object) -> bool:
    is_one_value = isinstance(item, np.ndarray | pd.Series) and item.size == 1
    return item is None or is_one_value or isinstance(item, numbers.Number | np.bool_ | str)


def _is_row(item: object) -> bool:
    return isinstance(item, dict) and all(isinstance(cell, numbers.Number | np.bool_ | str) for cell in item.values())


def _dates(index: Any) -> bytes | None:
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    elif len(index) > _MOST_LABELS and index.dtype.kind == "O":
        with suppress(ValueError, TypeError), warnings.catch_warnings():
            warnings.simplefilter("ignore")
            index = pd.to_datetime(index, format="ISO8601")
    if not isinstance(index, pd.DatetimeIndex):
        return None
    days = (index.tz_localize(None) if index.tz else index).to_numpy().astype("datetime64[D]").astype("<i4")
    return bytes(days.tobytes()) if (np.diff(days) > 0).all() or len(np.unique(days)) == len(days) else None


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
