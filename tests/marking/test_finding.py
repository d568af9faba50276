"""Answers under the student's own names."""

import pytest

from benchmarks.work import as_file
from riskgrader.common.errors import UngradableError
from riskgrader.grading.expected import expected_answers
from riskgrader.notebook.live import live_result
from tests.support import PANDAS, PLAIN, RIGHT, SIMULATED, assignment_from, kinds, mistakes, said

pytestmark = pytest.mark.sampled(one_in=2)

START = """import numpy as np, pandas as pd
data = pd.read_csv("Returns.csv", index_col="date", parse_dates=True).tail(5000)
def hs(r, days=1000, lag=1):
    return -r.rolling(days).quantile(0.01, interpolation="lower").shift(lag)
def hits(r, v):
    return (r < -v).iloc[1000:]
mcd = data["MCD"]"""


def notebook(*cells):
    return as_file([START, *cells], ".ipynb"), "work.ipynb"


@pytest.mark.parametrize(
    "code",
    [
        "out = {t: {'hs': hs(data[t])} for t in ('MCD', 'JPM')}",
        "def report(r):\n    print(hits(r, hs(r)).sum())\nreport(mcd)",
        "limit = -100 * hs(mcd)\nprint((100 * mcd < limit).iloc[1000:].mean())",
        "money = 1_000_000 * hs(mcd)\nprint((-1_000_000 * mcd > money).iloc[1000:].sum())",
        "(-mcd.rolling(1000).quantile(0.01, interpolation='lower').shift()).plot()",
        "n = 0\nfor t in range(1000, 5000):\n    n += mcd.values[t] < np.sort(mcd.values[t - 1000 : t])[9]\nprint(n)",
        "for t in ('MCD', 'JPM'):\n    VaR = pd.DataFrame({'HS': hs(data[t])})",
        "rough = hs(mcd, lag=0)\nfinal = hs(mcd)\nprint(hits(mcd, final).sum())",
    ],
)
def test_a_right_series_is_found(code, grade):
    task = grade(*notebook(code))[1]["10.4"]
    assert (task.status, task.review) == ("passed", ""), said(task)


def test_the_feedback_says_what_was_taken_and_shows_the_cell_that_computed_it(grade):
    _, tasks = grade(*notebook("x = 1", "mine = {'MCD': hs(mcd, lag=0)}", "copy = pd.DataFrame(mine).iloc[1000:]"))
    task = tasks["10.4"]
    assert task.found == ['We took `mine["MCD"]` at cell 3, line 1 as your HS VaR.']
    assert "hs(mcd, lag=0)" in task.code and "rolling(days)" in task.code and "copy" not in task.code
    assert mistakes(task) == {"window-includes-today"} and "We changed only the returns" in said(task)


def test_mixed_units_are_a_mistake(grade):
    assert mistakes(grade(*notebook("v = 100 * hs(mcd)\nprint(hits(mcd, v).sum())"))[1]["10.4"]) == {"var-in-percent"}


def test_a_right_value_that_is_replaced_by_a_mistake_stops_counting(grade):
    task = grade(*notebook("VaR = {'HS': hs(mcd)}", "VaR['HS'] = hs(mcd, lag=0)"))[1]["10.4"]
    assert (task.status, kinds(task), task.review) == ("failed", {"look-ahead"}, "")


def test_two_versions_that_are_both_reported_are_held(grade):
    result, tasks = grade(*notebook("a = hs(mcd)\na.plot()", "b = hs(mcd, lag=0)\nb.plot()"))
    assert "unclear" in tasks["10.4"].review and result.standing == "provisional"


def test_a_right_count_beside_a_wrong_rate_is_wrong_and_a_count_follows_through(grade):
    code = "v = hs(mcd, lag=0)\nk = hits(mcd, v).sum()\nprint('count', k, 'rate', k / {})"
    assert kinds(grade(*notebook(code.format(4000)))[1]["10.8"]) <= {"follow-through", "other"}
    assert "estimation-days-counted" in mistakes(grade(*notebook(code.format(5000)))[1]["10.8"])


def test_typed_rates_are_caught(grade, grader):
    made = grader()
    expected = {task.id: answers for task, answers in expected_answers(made.assignment, made.suite, made.market)}
    rates = expected["10.ex5"]["ewma_rates"]
    task = grade(f"{START}\n# Exercise 5\nprint({list(rates.values())})")[1]["10.ex5"]
    assert (task.automatic_score, "hard-coded" in kinds(task)) == (0, True)


def test_code_under_a_heading_that_gives_nothing_known_is_held(grade):
    task = grade(f"{START}\n# Exercise 7\nprint(mcd.autocorr())")[1]["10.ex7"]
    assert task.status == "missing" and "heading" in task.review


def test_much_work_with_little_recognised_is_held(grade):
    result, _ = grade(*notebook("tries = [mcd.rolling(n).skew() for n in range(20, 40)]"))
    assert any("did not recognise" in task.review for task in result.held)


def test_choices_go_to_the_marker(grade):
    work = PLAIN.only("6.ex1").text().replace("aapl_comparison", "table").replace("aapl_preferred", "best")
    result, tasks = grade(work + "\n# Q1\n# The t model has the lower criteria, so I prefer it.\n", week="week06")
    task = tasks["6.ex1"]
    assert (task.status, task.automatic_score, task.written.max_score, task.max_score) == ("passed", 4, 2, 6)
    assert "I prefer it" in task.written.text and result.max_score == 100


@pytest.mark.parametrize(
    "label", ["## Exercise 3", "Q3:", "**10.12.1 (3)**", "## Exercises\n\n3.", "Question three.", "## Exercises\n\nc)"]
)
def test_words_are_found_under_any_usual_label(label, grade):
    tasks = grade(f"{label}\nIt is one in a hundred, or else it is not.", "work.qmd")[1]
    assert tasks["10.ex3"].written.text == "It is one in a hundred, or else it is not."


def test_no_blank_is_final_beside_prose_that_has_no_place(grade):
    result, tasks = grade("Here is a sentence which could be about anything at all.", "work.qmd")
    assert "anything" in result.unplaced and tasks["10.ex3"].written.mark is None and result.standing == "provisional"


def test_the_other_week_is_told_by_what_it_computes(grade):
    assert grade("z = nu = 2.33")[0].score == 0
    with pytest.raises(UngradableError, match="week06"):
        grade(PLAIN.only("6.7").text().replace("garch_", "g_"), week="week10")


def test_gathering_is_bounded_and_changes_nothing(grade):
    code = """numbers = (n for n in range(3))
print(numbers)
class Touchy:
    def __getattr__(self, name): raise SystemExit
    def __len__(self): raise SystemExit
thing = Touchy()
def deep(n): return deep(n - 1) if n else np.zeros(50_000)
big = [deep(500) + n for n in range(140)]
for n in range(10**6): x = n
v = hs(mcd, lag=sum(numbers) - 2)"""
    result, tasks = grade(*notebook(code))
    assert tasks["10.4"].status == "passed" and not result.notes


def test_live_variables_are_searched_too(monkeypatch):
    monkeypatch.chdir(SIMULATED.parent)
    namespace = {}
    exec(f"{START}\nmine = {{'a': hs(mcd)}}", namespace)
    assert live_result(assignment_from("week10"), ["10.4"], namespace, SIMULATED).tasks[0].found == [
        'We took `mine["a"]` as your HS VaR.'
    ]


@pytest.mark.parametrize(
    ("exercise", "returns", "window", "mistake"),
    [(1, "Returns['JPM'].tail(5000)", 1000, "other-securitys-returns"), (4, "y", 500, "rate-over-other-days")],
)
def test_a_slip_in_counting_is_named(exercise, returns, window, mistake, grade):
    code = f"""
# %% Exercise {exercise}
limit = -{returns}.rolling({window}).quantile(0.01, interpolation="lower").shift(1)
breaches = (y < -limit).sum()
print("Violations", breaches, "rate", breaches / 4000)
"""
    task = grade(RIGHT.text() + code)[1][f"10.ex{exercise}"]
    assert mistake in mistakes(task), said(task)


FITTING = """import pandas as pd
from arch import arch_model
from statsmodels.stats.diagnostic import acorr_ljungbox
data = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)
def estimate(r, dist):
    fit = arch_model(100 * r.dropna(), mean="Zero", dist=dist).fit(disp="off")
    omega = fit.params["omega"] / 1e4
    print(fit.params["alpha[1]"] + fit.params["beta[1]"])
    return {"omega": omega, "aic": fit.aic, "sd": fit.conditional_volatility / 100, "residual": fit.std_resid}
thin, fat = estimate(data["JPM"], "normal"), estimate(data["JPM"], "t")
thin["sd"].plot()
print(thin["aic"], fat["aic"])
"""


def test_a_wrong_sample_is_followed_through_work_with_no_labels(grade):
    code = FITTING.replace("def estimate", 'data = data.loc["2010":]\ndef estimate')
    code += 'for dist in ("normal", "t"):\n    print(estimate(data["AAPL"], dist)["aic"])\n'
    tasks = grade(code, week="week06")[1]
    assert "other-sample" in mistakes(tasks["6.5"])
    assert tasks["6.4"].status == tasks["6.ex1"].status == "passed", said(tasks["6.ex1"])


def test_residuals_count_only_where_they_are_picked_out(grade):
    code = FITTING + 'u = FIT["residual"]\nprint(acorr_ljungbox(u**2, lags=[10]))\n'
    assert [grade(code.replace("FIT", fit), week="week06")[1]["6.7"].status for fit in ("fat", "thin")] == [
        "passed",
        "failed",
    ]


def test_omega_is_charged_to_the_function_that_converts_it(grade):
    tasks = grade(FITTING.replace("/ 1e4", "/ 100") + 'print(thin["omega"])', week="week06")[1]
    assert kinds(tasks["6.4"]) == {"units"} and "units" not in kinds(tasks["6.5"])


def test_a_count_of_nothing_follows_from_a_far_too_high_var(grade):
    code = """from arch import arch_model
fit = arch_model(100 * mcd.iloc[:1000], mean="Zero").fit(disp="off")
omega, alpha, beta = fit.params
variance, limits = (fit.conditional_volatility.iloc[-1] / 100) ** 2, []
for r in mcd.iloc[999:-1]:
    variance = omega + alpha * r**2 + beta * variance
    limits.append(2.326348 * variance**0.5)
print({"violations": (mcd.iloc[1000:] < -np.array(limits)).sum()})"""
    tasks = grade(*notebook(code))[1]
    assert kinds(tasks["10.6"]) == {"units"}
    assert any("count of GARCH" in line for line in tasks["10.8"].found), said(tasks["10.8"])


def test_part_of_an_answer_does_not_pass_when_the_line_for_the_whole_fails(grade):
    work = PANDAS.only("10.9").edited(("10.9", "chi2.cdf(ratio, df=1)", "chi2.cdf(ratio)"))
    assert grade(work)[1]["10.9"].status == "error"


def test_a_count_that_matches_by_chance_earns_nothing_for_a_series_that_failed(grade):
    edits = ("10.4", ".shift(1)", ""), ("10.5", " ** 0.5", ""), ("10.ex4", "hs_500 =", "1 / 0\nhs_500 =")
    work = PANDAS.only("10.7", "10.9", "10.ex4").edited(*edits)
    assert grade(work, seed=5)[1]["10.ex4"].status == "error"  # With this seed, another count is the same twice.


def test_other_work_under_the_tasks_own_name_and_heading_is_its_answer(grade):
    work = PLAIN.only("6.7").edited(("6.7", 'bank / garch_t["sigma"]', 'garch_normal["z"]'))
    _, tasks = grade(work.text() + '\naapl_preferred = "t"\n', week="week06")
    assert (tasks["6.7"].status, mistakes(tasks["6.7"])) == ("failed", {"other-distribution"})
