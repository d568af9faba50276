"""Quicker routes to the very same numbers, for two calls that students make once for each of thousands of days.

Nearly all of their cost is the library's checking of arguments. Any other use goes to the library as usual.
"""

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import stats


def quick_quantile(original: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(original)
    def quantile(*args: Any, **options: Any) -> Any:
        match args:
            case (np.ndarray() as window, float(p)) if type(window) is np.ndarray and options == {"method": "lower"}:
                if window.ndim == 1 and window.dtype == float and len(window) and 0 <= p <= 1:
                    rank = math.floor((len(window) - 1) * p)
                    ordered = np.partition(window, (rank, -1))
                    if ordered[-1] == ordered[-1]:  # NaN sorts last.
                        return ordered[rank]
        return original(*args, **options)

    return quantile


def remembering(original: Callable[..., Any]) -> Callable[..., Any]:
    remembered = functools.lru_cache(maxsize=256)(original)

    @functools.wraps(original)
    def function(*args: Any, **options: Any) -> Any:
        is_one_number = len(args) == 1 and type(args[0]) is float and not options
        return remembered(*args) if is_one_number else original(*args, **options)

    return function


def take_shortcuts() -> None:
    vars(np)["quantile"] = quick_quantile(np.quantile)
    stats.norm.ppf, stats.norm.isf = remembering(stats.norm.ppf), remembering(stats.norm.isf)
