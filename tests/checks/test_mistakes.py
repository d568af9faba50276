"""Mistakes as students write them, through the real runner."""

import numpy as np
import pandas as pd
import pytest

from riskgrader.authoring.extending import Column
from riskgrader.checks.week10.shared.backtests import Violations
from riskgrader.marking.general_slips import alterations
from riskgrader.notebook.live import live_result
from tests.support import FUNCTIONS, LOOPS, PANDAS, PLAIN, SIMULATED, assignment_from, kinds, mistakes, said

UPDATE = "omega + alpha * r[day - 1] ** 2 + beta * level"
YATES = "{m: chi2_contingency([[n00[m], n01[m]], [n10[m], n11[m]]], lambda_=0)[0] for m in n00.index}"
IMPORTING = ("today, yesterday =", "from scipy.stats import chi2_contingency\ntoday, yesterday =")
AUTOREGRESSIVE = """made = arch_model(100 * Returns["AAPL"], mean="AR", lags=2).fit(disp="off")
aapl_comparison = {"Normal GARCH": {"AIC": made.aic, "BIC": made.bic}}"""
RETURN = "    return {"
STATISTIC = "-2 * (loglik(quiet, hits, probability) - loglik(quiet, hits, rate))"
PRODUCT = "-2 * np.log(probability**hits * (1 - probability) ** quiet / np.float64(rate**hits * (1 - rate) ** quiet))"
PAIRS = "n00, n01, n10, n11 = pairs.count((0, 0)), pairs.count((0, 1)), pairs.count((1, 0)), pairs.count((1, 1))"
ALIGNED = """v = violation_series
    n00, n01, n10, n11 = (((v.iloc[:-1] == i) & (v.iloc[1:] == j)).sum() for i in (0, 1) for j in (0, 1))"""
CONVERTED = """# Exercise 7
decimal_parameters = arch_model(100 * bank, mean="Zero").fit(disp="off").params * [1e-4, 1, 1]
omega_factor, loglik_shift = 100**2, len(bank) * np.log(100)"""
COUNTED_ON_MCD = """# Exercise 1
limit = -Returns["JPM"].tail(5000).rolling(1000).quantile(0.01, interpolation="lower").shift(1)
breaches = (y < -limit).sum()
print("Violations", breaches, "rate", breaches / 4000)"""
COUNTED_FROM_DAY_500 = """# Exercise 4
limit = -y.rolling(500).quantile(0.01, interpolation="lower").shift(1)
breaches = (y < -limit).sum()
print("Violations", breaches, "rate", breaches / 4000)"""


def case(solution, task, names, *edits):
    edited = solution.only(task).edited(*((task, old, new) for old, new in edits))
    return pytest.param(edited, task, names, id=f"{task} {names}")


CASES = [
    case(PANDAS, "10.4", "window-includes-today interpolated-quantile", (', interpolation="lower").shift(1)', ")")),
    case(
        PANDAS,
        "10.4",
        "window-includes-today interpolated-quantile negative-var",
        ('-y.rolling(1000).quantile(0.01, interpolation="lower").shift(1)', "y.rolling(1000).quantile(0.01)"),
    ),
    case(PANDAS, "10.4", "look-ahead", ("y.rolling", "y.clip(*y.quantile([0.01, 0.99])).rolling")),
    case(PANDAS, "10.4", "days-missing", (".shift(1)", ".shift(1).iloc[1001:]")),
    case(PANDAS, "10.5", "late-start", ("(y**2)", "(y.iloc[999:] ** 2)")),
    case(PANDAS, "10.5", "same-day-return", (".shift(1)", ""), ("z *", "2.33 *")),
    case(PANDAS, "10.6", "same-day-return", (".shift(1)", "")),
    case(PANDAS, "10.6", "constant-mean", ('mean="Zero", ', "")),
    case(LOOPS, "10.6", "whole-sample-fit", ("r[:warm_up]", "r")),
    case(PANDAS, "10.7", "threshold-on-wrong-side", (" * [1, -1, -1, -1]", "")),
    case(PANDAS, "10.7", "threshold-in-other-units", ("[1, -1, -1, -1]", "[0.01, -1, -1, -1]")),
    case(PANDAS, "10.7", "figure-without-returns", (".iloc[1000:]", ".iloc[1000:, 1:]")),
    case(PANDAS, "10.9", "wrong-decision", ("< 0.05", "> 0.05")),
    case(PANDAS, "10.5", "shifted-the-wrong-way", (".shift(1)", ".shift(-1)")),
    case(
        PANDAS,
        "10.ex1",
        "other-securitys-forecasts",
        ('j = Returns["JPM"]', 'j = Returns["MCD"]'),
        ("add(j,", 'add(Returns["JPM"].iloc[-5000:],'),
    ),
    case(PLAIN, "6.4", "alpha-beta-rescaled", ('estimates["omega"] = estimates["omega"] / 100**2', "estimates /= 100")),
    case(PANDAS, "10.ex2", "ratio-misread", ("> 0.01", "< 0.01")),
    case(FUNCTIONS, "10.4", "ignores-argument", (" * value", "")),
    case(FUNCTIONS, "10.4", "does-not-scale", ("-worst", "0.002 - worst")),
    case(FUNCTIONS, "10.4", "not-a-loss", ("-worst", "-0.002 + worst")),
    case(FUNCTIONS, "10.5", "falls-with-p", ("-stats.norm.ppf(p)", "100 * p")),
    case(FUNCTIONS, "10.5", "depends-on-sign", ("returns[day] ** 2", "min(returns[day], 0) ** 2")),
    case(FUNCTIONS, "10.5", "look-ahead", ("returns[0] ** 2", "np.var(returns)")),
    case(FUNCTIONS, "10.5", "course-settings-only", ("range(len(returns))", "range(5000)")),
    case(PANDAS, "10.5", "constant-factor", ("z *", "2.5 *")),
    case(FUNCTIONS, "10.6", "early-days-filled", ("    forecasts.iloc[:estimation_days] = np.nan\n", "")),
    case(FUNCTIONS, "10.6", "changes-argument", ("percent = 100 * returns", "returns *= 100\n    percent = returns")),
    case(FUNCTIONS, "10.8", "ties-count", (" < ", " <= ")),
    case(FUNCTIONS, "10.9", "zero-log-zero", (" if hits else 0", "")),
    case(FUNCTIONS, "10.9", "likelihood-underflows", (STATISTIC, PRODUCT)),
    case(FUNCTIONS, "10.9", "wrong-when-a-count-is-zero", (RETURN, "    statistic *= hits > 0\n" + RETURN)),
    case(FUNCTIONS, "10.ex7", "slices-realigned", (PAIRS, ALIGNED)),
    case(FUNCTIONS, "10.ex7", "transitions-swapped", ("zip(flags[:-1], flags[1:])", "zip(flags[1:], flags[:-1])")),
    case(
        FUNCTIONS,
        "10.ex6",
        "fit-includes-forecast-days",
        ("estimation_days : start]", "estimation_days + 1 : start + 1]"),
    ),
    case(PLAIN, "6.4", "sigma-in-percent", ("volatility / 100", "volatility")),
    case(PLAIN, "6.5", "hard-coded", ("persistence = ", "persistence = 0.97  # ")),
    case(PLAIN, "6.ex1", "higher-criterion-preferred", (".bic < ", ".bic > ")),
    case(PLAIN, "6.ex3", "period-not-turbulent", ("idxmax", "idxmin")),
    case(PLAIN, "6.ex5", "same-security", ('other_ticker = "XOM"', 'other_ticker = "JPM"')),
    case(PLAIN, "6.ex5", "less-persistent-chosen", (" > persistence", " < persistence")),
    case(PLAIN, "6.ex7", "not-a-decimal-fit", ("arch_model(bank,", "arch_model(100 * bank,")),
    case(PANDAS, "10.4", "window-ends-early", (".shift(1)", ".shift(5)")),
    case(PANDAS, "10.4", "window-runs-ahead", (".shift(1)", ".shift(-5)")),
    case(PANDAS, "10.4", "stopped-by-an-error", ("y.rolling", "y.roling")),
    case(PANDAS, "10.7", "threshold-left-off", (".iloc[1000:]", ".iloc[1000:, :3]")),
    case(PANDAS, "10.5", "another-answer", (PANDAS.cells["10.5"], 'VaR["EWMA"] = VaR["HS"]')),
    case(PLAIN, "6.ex2", "answer-for-other-data", (PLAIN.cells["6.ex2"], "aapl_beta = nu")),
    # Recursions that no catalogued mistake reproduces, and that are known by a symptom.
    case(LOOPS, "10.6", "recursion-with-other-weights", (UPDATE, "omega + 0.13 * r[day - 1] ** 2 + 0.81 * level")),
    case(LOOPS, "10.6", "recursion-uses-same-day", (UPDATE, "omega + 0.13 * r[day] ** 2 + 0.81 * level")),
    case(LOOPS, "10.6", "recursion-a-day-behind", (UPDATE, "omega + 0.13 * r[day - 2] ** 2 + 0.81 * level")),
    case(LOOPS, "10.6", "recursion-on-other-terms", (UPDATE, "omega + 0.0013 * abs(r[day - 1]) + 0.81 * level")),
    case(PANDAS, "10.9", "p-value-not-of-statistic", ("1 - chi2.cdf(ratio, df=1)", "1 / (1 + ratio**3)")),
    case(PANDAS, "10.9", "statistic-not-the-likelihood-ratio", ("xlogy(4000 - k,", "xlogy(3000 - k,")),
    case(PANDAS, "10.ex7", "continuity-correction", IMPORTING, ("2 * (two - one)", YATES)),
    case(PLAIN, "6.5", "persistence-not-the-sum", ('["alpha[1]"] + ', '["alpha[1]"] / 3 + ')),
    case(PLAIN, "6.ex1", "other-mean", (PLAIN.cells["6.ex1"], AUTOREGRESSIVE)),
    # Slips that any answer can have.
    case(PLAIN, "6.6", "wrong-sign", ("nu = ", "nu = -")),
    case(PLAIN, "6.6", "wrong-scale", ("nu = ", "nu = 100 * ")),
    case(PLAIN, "6.6", "wrong-power", ('["nu"]', '["nu"] ** 2')),
    case(PLAIN, "6.7", "a-day-late", ('bank / garch_t["sigma"]', 'garch_t["z"].shift(1)')),
    case(PLAIN, "6.7", "a-day-early", ('bank / garch_t["sigma"]', 'garch_t["z"].shift(-1)')),
    # Slips in counting, and in the fit on decimals.
    case(PANDAS, "10.ex1", "other-securitys-returns", (PANDAS.cells["10.ex1"], COUNTED_ON_MCD)),
    case(PANDAS, "10.ex4", "rate-over-other-days", (PANDAS.cells["10.ex4"], COUNTED_FROM_DAY_500)),
    case(PLAIN, "6.ex7", "no-fit-on-decimals", (PLAIN.cells["6.ex7"], CONVERTED)),
    case(PLAIN, "6.ex7", "no-fit-on-decimals", ("(bank,", "(100 * bank,"), (".params", ".params * [1e-4, 1, 1]")),
    case(PANDAS, "10.ex1", "other-securitys-returns", ("j_var.add(j,", "j_var.add(y,")),
    # A beginner's slips in Python.
    case(PANDAS, "10.4", "index-not-aligned", (".shift(1)", ".shift(1).reset_index(drop=True)")),
    case(PANDAS, "10.4", "cells-out-of-order", ("1000", "window"), (".shift(1)", ".shift(1)\n# %%\nwindow = 1000")),
    case(FUNCTIONS, "10.4", "missing-return", ("return np.concatenate", "forecasts = np.concatenate")),
    case(FUNCTIONS, "10.5", "return-inside-loop", ("    return forecasts", "        return forecasts")),
    case(LOOPS, "10.6", "late-start", ("/ 100) ** 2", "* 1.2) / 100**2")),
    case(LOOPS, "10.6", "recursion-mixes-units", (" / 100**2", ""), ("] / 100)", "])"), ("(level)", "(level) / 100")),
    case(LOOPS, "10.6", "start-in-percent", ("[-1] / 100)", "[-1])")),
    case(LOOPS, "10.6", "start-in-percent constant-mean", ("[-1] / 100)", "[-1])"), ('mean="Zero", ', "")),
    case(LOOPS, "10.4", "assignment-outside-loop", ("    hs[day] =", "hs[day] =")),
    case(LOOPS, "10.ex5", "recursion-never-started", ("    variance[30] = np.mean(r[:30] ** 2)\n", "")),
]
# Mistakes that are named only by `check()` in a notebook, which sees the variables and not the code.
LIVE_CASES = [case(PANDAS, "10.4", "no-values", ("rolling(1000)", "rolling(10_000)"))]
OTHER_RESIDUALS = case(PLAIN, "6.7", "other-distribution", ("z = bank", 'z = garch_normal["z"]\nother = bank'))


@pytest.mark.parametrize(("solution", "task_id", "names"), CASES)
@pytest.mark.sampled(one_in=4)
def test_the_mistake_is_named_and_costs_marks(solution, task_id, names, grade):
    task = grade(solution)[1][task_id]
    assert mistakes(task) == set(names.split()), said(task)
    assert task.status in ("partial", "failed", "error") and all(f.hint for f in task.findings if f.mistake)


@pytest.mark.not_logic
@pytest.mark.parametrize(("solution", "task_id", "names"), [*LIVE_CASES, OTHER_RESIDUALS])
def test_the_mistake_is_named_from_live_variables(solution, task_id, names, monkeypatch):
    monkeypatch.chdir(SIMULATED.parent)
    namespace = {}
    exec(solution.text(), namespace)
    (task,) = live_result(assignment_from(solution.week), [task_id], namespace, SIMULATED).tasks
    assert (task.status, mistakes(task)) == ("failed", set(names.split())), said(task)


def test_a_repeated_mistake_does_not_excuse_a_table_that_mixes_two_securities(grade):
    mixed = ("6.ex6", 'garch_t["result"]', 'arch_model(100 * apple, mean="Zero", dist="t").fit(disp="off")')
    symmetric = [("6.8", 'o=1, dist="t"', 'dist="t"'), ("6.ex6", "o=1, ", "")]
    task = grade(PLAIN.only("6.8", "6.ex6").edited(mixed, *symmetric))[1]["6.ex6"]
    assert task.status == "partial" and "other-security" in mistakes(task), said(task)


def test_tiny_values_are_not_taken_for_a_multiple_of_the_answer():
    right = Column(np.array([0.02, -0.01, -0.03, 0.01, -0.02, -0.015, 0.03, -0.005]))
    with np.errstate(invalid="ignore"):
        junk, scaled = (
            {slip.mistake.name for slip, _ in alterations("acf", right, Column(got)) if slip.changes}
            for got in (np.roll(right.values, 1) ** 2, right.values / 1000)
        )
    assert (junk, scaled) == (set(), {"wrong-scale"})


def test_an_unknown_mistake_is_not_guessed_at(grade):
    task = grade(PANDAS.only("10.5").edited(("10.5", "z *", "0.002 + z *")))[1]["10.5"]
    assert (task.status, kinds(task), mistakes(task)) == ("failed", {"other"}, set())
    assert "4,000 of 4,000 values differ, first at 2009-10-28, where you have" in said(task)


def test_a_look_ahead_comes_with_its_evidence(grade):
    task = grade(PANDAS.only("10.5").edited(("10.5", "(y**2)", "((y - y.median()) ** 2)")))[1]["10.5"]
    assert "look-ahead" in kinds(task)
    assert "We changed only the returns from 2022-06-16 on, and your forecast for 2022-06-16 moved from" in said(task)


def test_a_counterexample_is_small_repeatable_and_can_be_rerun_by_hand(grade):
    solution = FUNCTIONS.only("10.4").edited(("10.4", "-worst", "(0.002 - worst)"))
    first, second = (grade(solution)[1]["10.4"] for _ in range(2))
    assert first == second
    namespace = {"np": np, "pd": pd}
    *setup, call = first.findings[0].example.splitlines()
    exec("\n".join([solution.text(), *setup]), namespace)
    forecasts = eval(call, namespace)
    assert len(forecasts) == 25 and f"you have {forecasts[20]:.6g}" in said(first)


def test_violations_with_no_days_are_not_counted_afresh():
    assert not len(Violations(given=Column(np.zeros(0))).flags())
