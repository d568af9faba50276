"""The kinds of answer that a plain function can give."""

import pytest

from tests.support import mistakes, run, said, write_files

COURSE = """
import matplotlib.pyplot as plt
import numpy as np
from arch import arch_model
from riskgrader.authoring import *

def covariances(data, ddof=1):
    return data.cov(ddof=ddof)

def fitted(returns):
    return arch_model(100 * returns, mean="Zero").fit(disp="off")

def simulated(returns, seed):
    return -np.quantile(np.random.default_rng(seed).normal(0, returns.std(), 20_000), 0.01)

def drawn(returns):
    plt.plot(returns.cumsum())

def worst(returns, days):
    return returns.tail(days).min()

def two(data, settings):
    return {"data": data[["GE", "C"]].tail(500)}

def one(data, settings):
    return {"returns": data["GE"].tail(1000)}

OTHER_DIVISOR = Mistake("divides-by-n", "method", "divides by n", "Use n - 1.", [{"ddof": 0}], credit=0.5)
TRIALS = [{"returns": random_returns(300, 1), "days": 20}, {"returns": random_returns(400, 2), "days": 150}]
ANSWERS = {
    "table": TableAnswer("cov", covariances, inputs=two, mistakes=[OTHER_DIVISOR]),
    "fit": FitAnswer("fit", fitted, inputs=one),
    "draws": SimulatedAnswer("var_mc", simulated, inputs=one),
    "figure": FigureAnswer("the running sum", drawn, inputs=one),
    "function": FunctionAnswer("worst", worst, trials=TRIALS),
}
WEEKS = [Week(8, "Week 8", security="GE")]
EXERCISES = [Exercise(f"8.{key}", key, 4, f"Give `{each.name}`.", [each]) for key, each in ANSWERS.items()]
"""
WORK = """
import matplotlib.pyplot as plt, numpy as np, pandas as pd
from arch import arch_model
data = pd.read_csv("Returns.csv", index_col=0, parse_dates=True)
y = data["GE"].iloc[-1000:]
print(np.cov(data[["GE", "C"]].iloc[-500:].T))
print(arch_model(y * 100, mean="Zero").fit(disp="off").summary())
np.random.seed(3)
print("VaR", -np.percentile(y.std() * np.random.randn(50_000), 1))
y.cumsum().plot()
def lowest(x, n):
    return min(x[-n:])
"""


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    return write_files(tmp_path_factory.mktemp("course"), {"kinds.py": COURSE})


def test_each_kind_is_found_under_any_name(course, grade):
    _, tasks = grade(WORK, week="week08", course=course)
    assert [task.status for task in tasks.values()] == ["passed"] * 5, [said(task) for task in tasks.values()]


def test_a_mistake_in_an_array_is_named(course, grade):
    _, tasks = grade(WORK.replace(".T))", ".T, ddof=0))"), week="week08", course=course)
    assert mistakes(tasks["8.table"]) == {"divides-by-n"} and tasks["8.table"].score == 2


def test_a_misspelt_key_in_a_mistake_is_an_error(tmp_path):
    done = run("verify", "--course", write_files(tmp_path, {"kinds.py": COURSE.replace('{"ddof": 0}', '{"dof": 0}')}))
    assert done.returncode == 2 and "dof" in done.stderr and "ddof" in done.stderr
