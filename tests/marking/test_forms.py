"""Right answers in other forms than the usual."""

import pytest

from tests.support import FUNCTIONS, PANDAS, PLAIN, kinds, mistakes, said


def followed_by(solution, task, code):
    """In the same cell, so that only the last form is ever seen."""
    return solution.only(task).edited((task, solution.cells[task], f"{solution.cells[task]}\n{code}")), task


@pytest.mark.parametrize(
    ("solution", "task_id"),
    [
        followed_by(PANDAS, "10.4", "VaR = {'hs': VaR['HS'].dropna().tolist()}"),
        followed_by(PANDAS, "10.4", "VaR = VaR.iloc[::-1].set_axis(VaR.index[::-1].astype(str))"),
        followed_by(PANDAS, "10.8", "violation_summary = violation_summary.T.reset_index().sort_values('rate')"),
        followed_by(PANDAS, "10.8", "violation_summary = violation_summary.T.reset_index().to_dict('records')"),
        followed_by(PANDAS, "10.ex2", "forecast_risk = forecast_risk.str.title().to_frame('verdict')"),
        followed_by(
            PANDAS, "10.ex5", "ewma_rates = pd.DataFrame({'lambda': [0.9, 0.97], 'rate': list(ewma_rates.values())})"
        ),
        followed_by(PANDAS, "10.ex5", "ewma_rates = {f'lambda={k}': round(v, 4) for k, v in ewma_rates.items()}"),
        followed_by(PLAIN, "6.ex3", "aapl_turbulent = [np.datetime64(end) for end in aapl_turbulent]"),
        followed_by(
            PLAIN, "6.ex4", "acf_squared_returns = pd.DataFrame({'lag': range(21), 'acf': acf_squared_returns})"
        ),
        followed_by(FUNCTIONS, "10.4", "hs_var = hs_var(np.arange(50.0), 0.05, 20, 1)"),
        followed_by(FUNCTIONS, "10.9", "# %%\nstats = loglik = None"),
        followed_by(FUNCTIONS, "10.8", "violations = {'HS': 38, 'EWMA': 78, 'GARCH': 51}"),
    ],
)
@pytest.mark.sampled(one_in=3)
def test_the_form_is_accepted(solution, task_id, grade):
    task = grade(solution)[1][task_id]
    assert (task.status, kinds(task), task.unconfirmed) == ("passed", set(), False), said(task)


def test_a_decision_added_in_a_later_cell_is_checked(grade):
    solution = PANDAS.only("10.9").edited(
        ("10.9", 'coverage_results["Dec', '# %%\ncoverage_results["Dec'), ("10.9", "< 0.05", "> 0.05")
    )
    assert mistakes(grade(solution)[1]["10.9"]) == {"wrong-decision"}


PAIRED_BY_SLICING = """before, after = violation_series[:-1], violation_series[1:]
    n00, n01, n10, n11 = (((before == i) & (after == j)).sum() for i in (0, 1) for j in (0, 1))"""
REPORTING = """
import pandas as pd
y = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)["MCD"].tail(5000)
limit = y.rolling(1000).quantile(0.01, interpolation="lower").shift(1)
hits = (y < limit).iloc[1000:].astype(int)
print("HS", independence_test({}))"""


@pytest.mark.parametrize(("argument", "is_held"), [("hits", True), ("hits.to_numpy()", False)])
def test_a_function_for_arrays_is_held_if_the_work_reports_what_it_makes_of_a_series(grade, argument, is_held):
    counting = next(line.strip() for line in FUNCTIONS.cells["10.ex7"].splitlines() if "pairs.count" in line)
    solution, _ = followed_by(FUNCTIONS, "10.ex7", REPORTING.format(argument))
    edits = [("def ind", "# Exercise 7\ndef ind"), (counting, PAIRED_BY_SLICING), ("len(pairs)", "(n00+n01+n10+n11)")]
    task = grade(solution.edited(*(("10.ex7", *edit) for edit in edits)))[1]["10.ex7"]
    assert task.status == "passed" and ("pairs each day with itself" in task.review) == is_held, said(task)
    assert bool(task.review) == is_held


def test_a_decimal_fit_to_another_security_is_not_accepted(grade):
    solution = PLAIN.only("6.ex7").edited(("6.ex7", "arch_model(bank", "arch_model(apple"))
    assert kinds(grade(solution)[1]["6.ex7"]) == {"data"}
