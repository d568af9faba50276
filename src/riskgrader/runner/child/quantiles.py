"""Remembers the quantiles that day-by-day loops ask for thousands of times. Every answer is the library's own."""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

_SCALARS = (float, int, np.float64)
_MOST_REMEMBERED = 10_000
_FEWEST_DAYS = 100
_NEIGHBOURS = 2  # On each side. No rule for a quantile looks further than one.


def remember_quantiles() -> None:
    for distribution in (stats.norm, stats.t):
        distribution.ppf, distribution.isf = by_its_scalars(distribution.ppf), by_its_scalars(distribution.isf)
    np.quantile, np.percentile = by_its_neighbours(np.quantile), by_its_neighbours(np.percentile)


def by_its_scalars(function: Callable[..., Any]) -> Callable[..., Any]:
    remembering = functools.lru_cache(maxsize=_MOST_REMEMBERED, typed=True)(function)

    @functools.wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        are_scalars = all(type(each) in _SCALARS for each in (*args, *options.values()))
        return (remembering if are_scalars else function)(*args, **options)

    return call


def by_its_neighbours(function: Callable[..., Any]) -> Callable[..., Any]:
    """A sample's quantile depends only on the values that sort next to it, and a moving window seldom changes them."""

    @functools.lru_cache(maxsize=100, typed=True)
    def memory(days: int, level: float, method: str) -> tuple[slice, dict[bytes, Any]]:
        rank = int(function(np.arange(days, dtype=float), level, method=method))
        return slice(max(rank - _NEIGHBOURS, 0), rank + _NEIGHBOURS + 1), {}

    @functools.wraps(function)
    def call(*args: Any, **options: Any) -> Any:
        if not _is_one_plain_quantile(args, options):
            return function(*args, **options)
        ordered = np.sort(args[0] if type(args[0]) is np.ndarray else args[0].values)
        ranks, known = memory(len(ordered), args[1], options.get("method", "linear"))
        neighbours = ordered[ranks]
        # A NaN sorts last and spoils any quantile. 0.0 and -0.0 sort in either order.
        if ordered[-1] != ordered[-1] or 0 in neighbours.tolist() or len(known) > _MOST_REMEMBERED:
            return function(*args, **options)
        if (key := neighbours.tobytes()) not in known:
            known[key] = function(*args, **options)
        return known[key]

    return call


def _is_one_plain_quantile(args: tuple[Any, ...], options: dict[str, Any]) -> bool:
    if len(args) != 2 or not options.keys() <= {"method"} or type(options.get("method", "")) is not str:
        return False
    sample, level = args
    is_floats = type(sample) in (np.ndarray, pd.Series) and sample.dtype == np.float64
    return is_floats and sample.ndim == 1 and len(sample) >= _FEWEST_DAYS and type(level) in _SCALARS
