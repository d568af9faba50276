"""A mark depends on the work alone: not on the seed, the order of grading, the jobs or unrelated right work."""

import os
import random
from functools import cache

import pytest

from benchmarks.work import as_file
from riskgrader.cohort import folder
from riskgrader.cohort.grading import Given, grade_class
from riskgrader.model.results import Result
from tests.support import PANDAS, PLAIN, SANDBOX, SIMULATED, results_in, write_files

DRAWS = 5 if os.environ.get("RISKGRADER_TEST_ALL") else 1

START = """import numpy as np, pandas as pd
from scipy import stats
data = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)
mcd = data["MCD"].tail(5000)"""
HS = 'limit = -mcd.rolling(1000).quantile(0.01, interpolation="lower").shift(1)'
EWMA = "smooth = stats.norm.isf(0.01) * (mcd**2).ewm(alpha=0.06, adjust=False).mean().shift(1) ** 0.5"
COUNTS = """counts = {"HS": (mcd < -limit).iloc[1000:].sum(), "EWMA": (mcd < -smooth).iloc[1000:].sum()}
for method, count in counts.items():
    print(method, "violations", count, "rate", count / 4000)"""
KUPIEC = """for method, count in counts.items():
    gain = 2 * (stats.binom.logpmf(count, 4000, count / 4000) - stats.binom.logpmf(count, 4000, 0.01))
    print(method, "statistic", gain, "p-value", stats.chi2.sf(gain, 1))"""
FITS = """from arch import arch_model
thin = arch_model(100 * data["JPM"], mean="Zero").fit(disp="off")
print(thin.params, "persistence", thin.params["alpha[1]"] + thin.params["beta[1]"])"""


def cells(solution):
    return [*solution.cells.values()]


# By name: the week and the cells.
WORK = {
    "tidy": ("week10", cells(PANDAS.only("10.9"))),
    "leaky": ("week10", cells(PANDAS.only("10.9").edited(("10.4", ".shift(1)", ""), ("10.5", " ** 0.5", "")))),
    "own-names": ("week10", [START, HS, EWMA, COUNTS, KUPIEC]),
    "own-mistakes": ("week10", [START, HS.replace("-mcd", "0.002 - mcd"), EWMA, COUNTS, KUPIEC.replace("2 * ", "")]),
    "typed-and-broken": ("week10", [START, HS, EWMA.replace("mcd", "mdc"), 'print("HS violations", 41, "p", 1.0)']),
    "tidy-fits": ("week06", cells(PLAIN.only("6.6"))),
    "constant-mean": ("week06", [START, FITS.replace(', mean="Zero"', "")]),
}
CLASS = [name for name, (week, _) in WORK.items() if week == "week10"]

LOAD = """import numpy as np, pandas as pd
extra = pd.read_csv("Returns.csv", index_col="date", parse_dates=True)
"""
# Right cells that stand alone, each with the task that it answers, if any.
UNRELATED = {
    "week10": [
        ("", 'print(extra[["GE", "XOM"]].describe())'),
        (
            "",
            'xom_hs = -extra["XOM"].tail(5000).rolling(1000).quantile(0.01, interpolation="lower").shift(1)\n'
            'print("XOM HS violations", (extra["XOM"].tail(4000) < -xom_hs.tail(4000)).sum())',
        ),
        (
            "10.ex4",
            'hs_500 = -extra["MCD"].tail(5000).rolling(500).quantile(0.01, interpolation="lower").shift(1)',
        ),
        (
            "10.ex5",
            "for decay in (0.90, 0.97):\n"
            '    other = 2.326348 * (extra["MCD"].tail(5000) ** 2).ewm(alpha=1 - decay).mean().shift(1) ** 0.5\n'
            '    print("lambda", decay, "rate", (extra["MCD"].tail(4000) < -other.tail(4000)).mean())',
        ),
    ],
    "week06": [
        ("", 'print(extra[["GE", "XOM"]].describe())'),
        ("", 'extra["MSFT"].rolling(250).std().plot(title="MSFT, moving standard deviation")'),
        (
            "6.ex1",
            "from arch import arch_model\n"
            'for tails in ("normal", "t"):\n'
            '    apple = arch_model(100 * extra["AAPL"], mean="Zero", dist=tails).fit(disp="off")\n'
            '    print("AAPL", tails, "AIC", apple.aic, "BIC", apple.bic)',
        ),
    ],
}


def marks(result):
    return {task.id: (task.status, task.automatic_score, bool(task.review)) for task in result.tasks}


@pytest.fixture(scope="module")
def usual_marks(grade):
    @cache
    def usual_marks(name):
        week, work = WORK[name]
        return marks(grade(as_file(work, ".ipynb"), "work.ipynb", week=week)[0])

    return usual_marks


@pytest.mark.parametrize("name", WORK)
@pytest.mark.sampled(one_in=4)
def test_the_seed_changes_no_mark(name, grade, usual_marks):
    week, work = WORK[name]
    assert any(score for _, score, _ in usual_marks(name).values())
    for seed in random.Random(0).sample(range(2**31), DRAWS):
        assert marks(grade(as_file(work, ".ipynb"), "work.ipynb", week=week, seed=seed)[0]) == usual_marks(name), seed


@pytest.mark.parametrize("jobs", [1, 2])
@pytest.mark.sampled(one_in=4)
def test_the_order_of_grading_and_the_number_of_jobs_change_no_mark(jobs, usual_marks, tmp_path, monkeypatch):
    monkeypatch.setattr(folder.secrets, "randbelow", lambda _: 0)  # The class's seed.
    order = random.Random(jobs).sample(CLASS, len(CLASS))
    files = {f"s{at}.ipynb": as_file(WORK[name][1], ".ipynb") for at, name in enumerate(order)}
    grade_class("week10", write_files(tmp_path / "class", files), tmp_path / "out", Given(SIMULATED), jobs, SANDBOX)
    results = results_in(tmp_path / "out")
    for at, name in enumerate(order):
        assert marks(Result.model_validate(results[f"s{at}"])) == usual_marks(name), name


@pytest.mark.parametrize("draw", range(DRAWS))
@pytest.mark.parametrize("name", WORK)
@pytest.mark.sampled(one_in=3)
def test_unrelated_right_work_changes_no_other_mark(name, draw, grade, usual_marks):
    generator = random.Random(f"{name} {draw}")
    week, work = WORK[name]
    added, work = generator.sample(UNRELATED[week], 2), list(work)
    for _, code in added:
        work.insert(generator.randint(0, len(work)), LOAD + code)
    found = marks(grade(as_file(work, ".ipynb"), "work.ipynb", week=week)[0])
    for task in found.keys() - {task for task, _ in added}:
        (status, score, is_held), now = usual_marks(name)[task], found[task]
        assert now[1] == score, (task, added)
        # More code may give a person more to look at where an answer is missing, but not where it is right.
        assert status != "passed" or now == (status, score, is_held), (task, added)
