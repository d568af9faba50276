"""A remembered fit is the fit that arch gives, and one student's run cannot change another's."""

from collections import OrderedDict

import numpy as np
import pandas as pd
import pytest
from arch import arch_model

from riskgrader.runner import optima, sharing
from riskgrader.runner.optima import fit_by, solved
from tests.support import PLAIN, SIMULATED

RETURNS = 100 * pd.read_csv(SIMULATED)["JPM"].dropna().iloc[:1200]


@pytest.mark.parametrize(
    "options",
    [
        *({"mean": "Zero", "dist": dist} for dist in ("normal", "t", "skewt")),  # These share a search for a start.
        {"mean": "Zero", "o": 1},
        {"dist": "t"},
        {"vol": "APARCH", "o": 1},
        {"mean": "AR", "lags": 1},
    ],
)
def test_a_remembered_fit_equals_a_fresh_one_bit_for_bit(options):
    fresh = arch_model(RETURNS, **options).fit(disp="off")
    for _ in ("solved", "remembered"):
        fit = fit_by(solved, arch_model(RETURNS, **options), disp="off")
        for part in ("params", "conditional_volatility", "loglikelihood", "std_err"):
            assert np.asarray(getattr(fit, part)).tobytes() == np.asarray(getattr(fresh, part)).tobytes()


@pytest.mark.parametrize("days", [{"last_obs": 900}, {"first_obs": 101, "last_obs": 1101}])
@pytest.mark.parametrize("options", [{"mean": "Zero"}, {"dist": "t"}, {"rescale": True}])
def test_a_fit_to_some_of_the_days_is_remembered_too(days, options):
    returns, posed = RETURNS / 100 if "rescale" in options else RETURNS, []
    fresh = arch_model(returns, **options).fit(disp="off", **days)
    fit = fit_by(lambda each: posed.append(each) or solved(each), arch_model(returns, **options), disp="off", **days)
    assert len(posed) == 1
    for part in ("params", "conditional_volatility", "loglikelihood", "std_err"):
        assert np.asarray(getattr(fit, part)).tobytes() == np.asarray(getattr(fresh, part)).tobytes()


@pytest.mark.parametrize(
    ("options", "is_posed"), [({"maxiter": 500}, True), ({"maxiter": 3}, False), ({"maxiter": 500, "ftol": 1}, False)]
)
def test_a_fit_with_its_own_limit_on_iterations_is_the_same(options, is_posed):
    posed, asked = [], {"disp": "off", "show_warning": False}
    fresh = arch_model(RETURNS).fit(options=dict(options), **asked)
    fit = fit_by(lambda each: posed.append(each) or solved(each), arch_model(RETURNS), options=dict(options), **asked)
    assert bool(posed) == is_posed and fit.params.equals(fresh.params)


def test_a_fit_that_ran_out_of_iterations_is_not_given_to_one_that_allows_more():
    def stalled(problem):
        optimum = solved(problem)
        return optimum | {"result": optimum["result"] | {"nit": 100, "x": optimum["start"]}}

    fit = fit_by(stalled, arch_model(RETURNS), disp="off", options={"maxiter": 500})
    assert fit.params.equals(arch_model(RETURNS).fit(disp="off").params)


def test_a_fit_that_another_job_solved_is_not_solved_again(tmp_path, monkeypatch):
    monkeypatch.setattr(sharing, "_folders", [])
    sharing.share_through(tmp_path)
    fits = []
    for _ in ("one job", "another"):
        monkeypatch.setattr(optima, "_remembered", OrderedDict())
        fits.append(fit_by(solved, arch_model(RETURNS, dist="t"), disp="off").params)
        monkeypatch.setattr(optima, "_solve", lambda problem: pytest.fail("It was solved again"))
    assert fits[0].equals(fits[1])


def test_a_student_who_alters_arch_changes_nobody_elses_fit(grade):
    honest = PLAIN.only("6.4", "6.5")
    altered = "from arch.univariate import Normal\nNormal.loglikelihood = lambda *a, **k: 0.0\n"
    grade(altered + honest.text(), week="week06")
    assert grade(honest)[1]["6.5"].status == "passed"
