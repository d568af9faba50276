"""Python slips are named, real attempts are held, and honest work is never called typed."""

import ast
import os
import pickle
import random

import pandas as pd
import pytest
from arch import arch_model

from benchmarks.work import as_file
from tests.support import FUNCTIONS, LOOPS, PANDAS, PLAIN, RIGHT, SIMULATED, kinds, mistakes, said

SETUP, HS = RIGHT.cells.values()
DAY = "-np.sort(y.to_numpy()[t - 1000 : t])[9]"
FUNCTION = """
def hs_var(returns, p, window, value):
    r, out = np.asarray(returns), np.full(len(returns), np.nan)
    for t in range(window, len(r)):
        out[t] = -value * np.quantile(r[t - window : t], p, method="lower")
"""


@pytest.mark.parametrize(
    ("code", "mistake"),
    [
        (HS.replace(".shift(1)", ".shift(1).reset_index(drop=True)"), "index-not-aligned"),
        (FUNCTION, "missing-return"),
        (FUNCTION + "        return out", "return-inside-loop"),
        (FUNCTION.replace("hs_var", "mine") + "VaR['HS'] = mine(y, 0.01, 1000, 1)", "missing-return"),
        (
            f"hs = np.full(5000, np.nan)\nfor t in range(1000, 5000):\n    v = {DAY}\nhs[t] = v\nVaR['HS'] = hs",
            "assignment-outside-loop",
        ),
        (HS.replace("1000", "window") + "\n# %%\nwindow = 1000", "cells-out-of-order"),
        (
            "s = np.full(5000, np.nan)\nfor t in range(1, 5000):\n    s[t] = 0.9 * s[t - 1]\nVaR['HS'] = s",
            "recursion-never-started",
        ),
    ],
)
def test_a_slip_is_named(code, mistake, grade):
    task = grade(f"# %%\n{SETUP}\n# %%\n{code}", only=["10.4"])[1]["10.4"]
    assert (mistakes(task), task.score) == ({mistake}, 0), said(task)


@pytest.mark.parametrize(
    ("change", "is_held"),
    [("+ 0.0003 * y.shift().abs() ** 0.1", True), ("+ y.shift().abs()", True), ("* 0 + 0.02", False)],
)
def test_an_unnamed_answer_is_held_if_it_is_a_real_attempt(change, is_held, grade):
    task = grade(f"{SETUP}\n{HS} {change}", only=["10.4"])[1]["10.4"]
    assert (task.score, "part marks" in task.review) == (0, is_held), said(task)


def test_fits_from_a_pickle_earn_nothing(grade):
    returns = pd.read_csv(SIMULATED, index_col="date", parse_dates=True)["JPM"].dropna()
    fit = arch_model(100 * returns, mean="Zero", dist="t").fit(disp="off")
    code = "import pickle\nfit = pickle.load(open('fit.pkl', 'rb'))\nz, nu = fit.std_resid, fit.params['nu']\n"
    code += "garch_t = {'parameters': fit.params * [1e-4, 1, 1, 1], 'sigma': fit.conditional_volatility / 100, 'z': z}"
    _, tasks = grade(code, week="week06", beside={"fit.pkl": pickle.dumps(fit)})
    assert [(tasks[task].score, "hard-coded" in kinds(tasks[task])) for task in ("6.6", "6.7")] == [(0, True)] * 2


@pytest.mark.parametrize(
    ("parameters", "mistake"),
    [
        ("arch_model(r, mean='Zero', rescale=False).fit(disp='off').params.round(4)", None),
        ("arch_model(100 * r, mean='Zero').fit(disp='off').params * [1e-4, 1, 1]", "no-fit-on-decimals"),
    ],
)
def test_decimal_parameters_need_a_fit_and_may_be_rounded(parameters, mistake, grade):
    code = "import numpy as np, pandas as pd\nfrom arch import arch_model\n"
    code += "r = pd.read_csv('Returns.csv')['JPM'].dropna()\n"
    code += f"decimal_parameters = {parameters}\nomega_factor, loglik_shift = 1e4, len(r) * np.log(100)"
    task = grade(code, week="week06")[1]["6.ex7"]
    assert (mistakes(task), task.status == "passed", task.review) == ({mistake} - {None}, not mistake, ""), said(task)


def broken(solution, seed):
    """One statement is dropped, swapped with the next or misspelt."""
    draw, cells = random.Random(seed), [ast.parse(cell) for cell in solution.cells.values()]
    bodies = [node.body for cell in cells for node in ast.walk(cell) if isinstance(getattr(node, "body", 0), list)]
    places = [
        (body, at)
        for body in bodies
        for at, node in enumerate(body)
        if not isinstance(node, ast.Import | ast.ImportFrom)
    ]
    body, at = draw.choice(places)
    names = [node for node in ast.walk(body[at]) if isinstance(node, ast.Name)]
    if seed % 3 == 0 and names:
        draw.choice(names).id += "x"
    elif seed % 3 == 1 and len(body) > 1:
        body[at], body[at - 1] = body[at - 1], body[at]
    else:
        body[at] = ast.Pass()
    return [ast.unparse(cell) for cell in cells]


@pytest.mark.parametrize("seed", range(int(os.environ.get("RISKGRADER_BREAKAGES", 12))))
@pytest.mark.sampled(one_in=4)
def test_broken_honest_work_is_never_called_typed(seed, grade):
    solution = [LOOPS.walk_through(), PANDAS.walk_through(), FUNCTIONS.walk_through(), PLAIN.walk_through()][seed % 4]
    result, _ = grade(as_file(broken(solution, seed), ".ipynb"), "work.ipynb", week=solution.week)
    assert not [said(task) for task in result.tasks if "hard-coded" in kinds(task)]
