"""Decides whether a mutant changes an answer, with none of the kit's code.

It runs the mutant and its original with plain `exec`, and compares them by the tolerances of docs/marking.md.
"""

import contextlib
import io
import math
import warnings

import numpy as np
import pandas as pd

# Each answer's relative and absolute tolerance.
SERIES = (1e-3, 0)
TOLERANCES = {
    **dict.fromkeys(["VaR", "ewma_090", "ewma_097", "garch_rolling", "aapl_sigma", "z"], SERIES),
    **dict.fromkeys(["ewma_var", "garch_var", "rolling_garch_var", "garch_normal", "garch_t", "fit_garch"], SERIES),
    **dict.fromkeys(["y", "hs_500", "hs_var", "omega_factor"], (1e-4, 0)),
    **dict.fromkeys(["violations", "find_violations", "garch_rolling_violations"], (0, 0)),
    **dict.fromkeys(["violation_summary", "jpm_violation_summary", "ewma_rates"], (0, 5.1e-5)),
    **dict.fromkeys(["coverage_results", "bernoulli_coverage_test"], (0, 1e-4)),
    **dict.fromkeys(["independence_results", "independence_test"], (0, 1e-3)),
    **dict.fromkeys(["persistence", "aapl_alpha", "aapl_beta", "aapl_persistence", "other_persistence"], (0, 2.5e-4)),
    **dict.fromkeys(["comparison", "advanced_comparison", "aapl_comparison", "aparch_comparison"], (0, 0.055)),
    **dict.fromkeys(["forecast_risk", "aapl_preferred", "aparch_preferred", "more_persistent"], (0, 0)),
    "nu": (0, 0.015),
    "loglik_shift": (0, 0.5),
    "acf_squared_returns": (0, 3e-3),
    "acf_squared_residuals": (0, 5e-4),
}
FORECASTS = {"VaR", "ewma_090", "ewma_097", "garch_rolling", "hs_500", "violations"}
TABLES = {"violation_summary", "jpm_violation_summary", "coverage_results", "independence_results"}
# Other right answers that a mutant can land on: (task, old text, new text).
CONVENTIONS = {
    "week10_pandas": [("10.8", ".round(4)", "")],
    "week06_plain": [("6.ex5", '"normal"', '"t"')],
    "week10_functions": [("10.ex6", "if start == estimation_days:", "if True:")],
}


def _calls(market):
    """Arguments for each function, and how many of the last values are forecasts."""
    a, b = market["GE"].iloc[-1300:], market["XOM"].iloc[-1100:]
    flags = [pd.Series(pattern) for pattern in ([0, 0, 1, 1, 0, 0, 0, 1] * 9, [1, 0, 0, 0] * 9, [0] * 50, [1] * 9)]
    return {
        "hs_var": [((a, 0.05, 100, 3), 1200), ((b, 0.01, 1000, 1), 100)],
        "ewma_var": [((a.to_numpy(), 0.05, 0.9, 800, 3), 500)],
        "garch_var": [((b, 0.05, 1000, 3), 100)],
        "rolling_garch_var": [((b, 0.05, 1000, 30, 3), 100)],
        "find_violations": [((pd.Series([-2.0, -1, 0, 1, 2]), pd.Series([1.0] * 5)), None)],
        "bernoulli_coverage_test": [((0.2, series), None) for series in flags],
        "independence_test": [((series,), None) for series in flags],
        "fit_garch": [((market["XOM"], dist), None) for dist in ("normal", "t")],
    }


def _flattened(value, last=None, path=()):
    """Every number, series or word in a value, by its path."""
    if isinstance(value, pd.Series) and len(value) > 50:
        value = value.to_numpy()
    if isinstance(value, dict | pd.DataFrame | pd.Series):
        kept = ((key, item) for key, item in value.items() if key not in ("result", "loglik", "return"))
        return {p: leaf for key, item in kept for p, leaf in _flattened(item, last, (*path, str(key))).items()}
    if isinstance(value, str):
        return {path: value}
    numbers = np.atleast_1d(np.asarray(value, dtype=float))
    return {path: numbers[-last:] if last else numbers}


def answers(solution, market):
    """What the code defines, run in the folder that holds Returns.csv. An error ends its cell."""
    namespace, found, calls = {}, {}, _calls(market)
    with warnings.catch_warnings(), contextlib.redirect_stdout(io.StringIO()):
        warnings.simplefilter("ignore")
        for cell in solution.cells.values():
            with contextlib.suppress(Exception):
                exec(compile(cell, "cell", "exec", optimize=1), namespace)
        for name in TOLERANCES.keys() & namespace.keys():
            with contextlib.suppress(Exception):
                if name in calls:
                    results = [
                        _flattened(namespace[name](*args), last, (at,)) for at, (args, last) in enumerate(calls[name])
                    ]
                    found[name] = {path: leaf for result in results for path, leaf in result.items()}
                elif name.startswith("acf"):
                    lags = np.asarray(namespace[name])
                    found[name] = _flattened(lags[int(math.isclose(lags[0], 1)) :][:20])
                elif name != "z" or solution.week == "week06":
                    found[name] = _flattened(namespace[name], 4000 if name in FORECASTS else None)
    if "plt" in namespace:
        namespace["plt"].close("all")
    return found


def _is_rounded_from(mine, theirs, is_in_a_table):
    """To places that leave nine tenths of its distance from 0 and from 1, or to two places beside other numbers."""
    coarsest = max(0.1 * min(abs(theirs), abs(1 - abs(theirs))), 0.005 if is_in_a_table else 0)
    halves = {places: 0.5 * 10.0**-places for places in range(12)}
    return any(
        round(mine, places) == mine and abs(mine - theirs) <= 1.000001 * half
        for places, half in halves.items()
        if half <= coarsest
    )


def _same(name, mine, theirs):
    if isinstance(theirs, str) or isinstance(mine, str):
        return mine == theirs
    if mine is None or mine.shape != theirs.shape:
        return False
    if len(mine) == 1 and _is_rounded_from(float(mine[0]), float(theirs[0]), name in TABLES):
        return True
    close = np.isclose(mine, theirs, *TOLERANCES[name], equal_nan=True)
    return close.mean() >= 0.9 if "rolling" in name and len(close) > 1 else close.all()


def changes_an_answer(mutant, rights):
    """`rights` are the answers of the original and of its accepted conventions."""
    return any(
        not any(
            all(_same(name, mutant.get(name, {}).get(p), leaf) for p, leaf in right[name].items()) for right in rights
        )
        for name in rights[0]
    )
