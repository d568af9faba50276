import numpy as np
import pandas as pd
import pytest
from statsmodels.stats.diagnostic import acorr_ljungbox
from statsmodels.tsa.stattools import acf

from riskgrader.exercises.simulate import simulate_security
from riskgrader.reference import backtest, diagnostics, garch, var

RETURNS = np.array(simulate_security(1400, 3, 0))


@pytest.mark.parametrize(
    ("count", "p", "statistic", "p_value"), [(57, 0.05, 0.46147, 0.49694), (17, 0.01, 3.5118, 0.060933)]
)
def test_coverage_matches_mathworks_pof(count, p, statistic, p_value):
    result = backtest.coverage_test(p, (np.arange(1043) < count).astype(float))
    assert (result["Test statistic"], result["p-value"]) == pytest.approx((statistic, p_value), rel=5e-5)


def test_independence_matches_mathworks_cci():
    statistic = backtest.independence_statistic(backtest.Transitions(932, 53, 53, 4))
    assert (statistic, backtest.chi_squared_p_value(statistic)) == pytest.approx((0.25866, 0.61104), rel=5e-5)


@pytest.mark.parametrize("p", [0.01, 0.05])
def test_both_tests_match_archs_own(p):
    theirs = pytest.importorskip("arch.univariate.backtest")
    returns, forecasts = RETURNS[200:], var.historical_var(RETURNS, p, 200)[200:]
    violations = backtest.find_violations(returns, forecasts)
    pairs = [
        (backtest.coverage_test(p, violations), theirs.kupiec_pof(returns, forecasts, p)),
        (backtest.independence_test(violations), theirs.christoffersen_independence(returns, forecasts)),
    ]
    for ours, other in pairs:
        assert (ours["Test statistic"], ours["p-value"]) == pytest.approx((other.stat, other.pval))


def test_the_tests_are_finite_at_the_edges():
    assert backtest.coverage_test(0.01, np.zeros(4000))["Test statistic"] == pytest.approx(80.40, abs=0.005)
    assert backtest.coverage_test(0.5, np.ones(10))["Test statistic"] == pytest.approx(20 * np.log(2))
    assert [backtest.independence_test(np.full(9, flag))["Test statistic"] for flag in (0.0, 1.0)] == [0, 0]


def test_diagnostics_match_statsmodels():
    squares = RETURNS**2
    assert diagnostics.autocorrelations(squares) == pytest.approx(acf(squares, nlags=20)[1:])
    by_pandas = [pd.Series(squares).autocorr(lag) for lag in range(1, 21)]
    assert diagnostics.lagged_correlations(squares) == pytest.approx(by_pandas, abs=1e-12)
    assert diagnostics.ljung_box(squares) == pytest.approx(tuple(acorr_ljungbox(squares, lags=[10]).iloc[0]))


@pytest.mark.parametrize(
    "forecast",
    [
        lambda returns: var.historical_var(returns, 0.01, 1000),
        lambda returns: var.ewma_var(returns, 0.01, 0.94, 1000),
        lambda returns: var.garch_var(returns, 0.01, 1000),
        lambda returns: var.rolling_garch_var(returns, 0.01, 1000, 100),
    ],
)
def test_forecasts_are_positive_and_use_only_the_past(forecast):
    before, after = forecast(RETURNS), forecast(np.where(np.arange(1400) < 1300, RETURNS, -0.3))
    assert np.isnan(before[:1000]).all() and (before[1000:] > 0).all()
    np.testing.assert_array_equal(before[:1301], after[:1301])
    assert before[1350] != after[1350]


def test_the_jacobian_puts_a_percentage_fit_on_the_decimal_scale():
    fit = garch.fit_volatility(RETURNS)
    on_decimals = garch.normal_loglikelihood(RETURNS, fit.sigma**2)
    assert fit.loglikelihood + garch.loglikelihood_shift(len(RETURNS)) == pytest.approx(on_decimals)
