"""A remembered quantile is the library's own, to the last bit."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from riskgrader.runner.child.quantiles import by_its_neighbours, by_its_scalars

RETURNS = np.random.default_rng(1).standard_t(4, 600) / 100
METHODS = ["linear", "lower", "higher", "nearest", "midpoint", "inverted_cdf", "hazen", "weibull", "median_unbiased"]


def bits(value):
    return type(value), np.asarray(value).tobytes()


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize(("function", "level"), [(np.quantile, 0.01), (np.quantile, 1), (np.percentile, 95)])
def test_each_windows_quantile_is_numpys(function, level, method):
    remembering = by_its_neighbours(function)
    for returns in (RETURNS, RETURNS.round(2), np.where(np.arange(600) == 400, np.nan, RETURNS)):
        for day in range(250, 600, 3):
            window = returns[day - 250 : day]
            assert bits(remembering(window, level, method=method)) == bits(function(window, level, method=method))


def test_a_moving_window_seldom_needs_numpy():
    asked = []
    remembering = by_its_neighbours(lambda *args, **options: asked.append(1) or np.quantile(*args, **options))
    series = pd.Series(RETURNS)
    windows = [series.iloc[day - 250 : day] for day in range(250, 600)]
    assert [remembering(window, 0.01) for window in windows] == [np.quantile(window, 0.01) for window in windows]
    assert len(asked) < len(windows) / 10


def test_a_level_out_of_range_gets_numpys_error():
    with pytest.raises(ValueError, match="range"):
        by_its_neighbours(np.quantile)(RETURNS, 5)


def test_an_array_that_a_student_changes_is_not_remembered():
    remembering = by_its_scalars(stats.norm.ppf)
    remembering([0.01, 0.05])[:] = 0
    assert bits(remembering([0.01, 0.05])) == bits(stats.norm.ppf([0.01, 0.05]))
    assert bits(remembering(0.01)) == bits(remembering(0.01)) == bits(stats.norm.ppf(0.01))
