"""Every variant of every catalogued mistake is submitted, and must get its own name or none."""

from functools import cache

import numpy as np
import pytest

from riskgrader.authoring import random_returns
from riskgrader.authoring.extending import Case
from riskgrader.checks.shared.fit_mistakes import COPIED_PARAMETERS
from riskgrader.checks.shared.samples import SEEDS
from riskgrader.checks.week10.task6_garch import ESTIMATION_DAYS
from riskgrader.courses.builtin import COURSE
from riskgrader.grading.catalogue import catalogue
from riskgrader.marking.answers import Answer
from riskgrader.reference.garch import fit_volatility
from riskgrader.verifying.verification import slips_in, verdict_on
from tests.checks.test_mistakes import CASES, LIVE_CASES
from tests.worked.test_answers import WORKED_CASES

SHORTER = "[week10]\nsample_days = 2000\nrefit_every = 100"  # So that rolling fits are quick.
ANSWERS = {
    f"{exercise.id}-{criterion.name}-{at}": (week, criterion)
    for week in COURSE.weeks
    for exercise in COURSE.suite(week).exercises
    for at, criterion in enumerate(exercise.answers)
    if isinstance(criterion, Answer) and criterion.name
}
# Pairs that can give the very same values, so that either name is true.
EQUIVALENT = [
    {"fixed-rank", "other-order-statistic"},  # Both pick one rank of the window.
    {"fixed-rank", "other-probability"},
    {"other-probability", "other-multiplier"},  # A two-sided quantile is the one-sided one for half of p.
    {"other-window", "whole-sample-fit"},  # When the window is as long as the sample.
    {"other-window", "expanding-window"},
    {"scaled-twice", "sigma-in-percent"},  # Both give 100 times the volatility.
    {"other-sample", "days-missing"},  # A recursion forgets its start, so only the missing day shows.
    {"parameter-one-place-early", "labels-swapped"},  # Both give alpha for beta.
    {"parameter-one-place-early", "parameter-moved-by-the-mean"},  # Only a real run shows which mean was fitted.
    {"wrong-scale", "rate-not-a-share"},  # A count over 1,000 days is 1,000 times the rate.
    {"wrong-scale", "other-ratio"},  # With p = 0.01, the rate times p is the ratio over 10,000.
    {"wrong-scale", "other-expected-rate"},  # When that is ten times p, or a tenth.
]
WRITTEN_OUT = {
    *(name for case in (*CASES, *LIVE_CASES) for name in case.values[2].split()),
    *(name for _, _, name in WORKED_CASES),
    COPIED_PARAMETERS.name,  # Its numbers come from a fit, so it is written out in `test_hard_coding.py`.
}


@cache
def diagnoses(grader, answer):
    """For each way of making a mistake that changes this answer: its name, and the names that are then given."""
    week, criterion = ANSWERS[answer]
    made = grader(week, settings=SHORTER)
    verdicts = ((slip, verdict_on(made, criterion, slip)) for slip in slips_in(made, criterion))
    return [(slip.mistake.name, tuple(each.mistake.name for each in verdict.slips)) for slip, verdict in verdicts]


@pytest.mark.parametrize("answer", ANSWERS)
@pytest.mark.sampled(one_in=4)
def test_no_variant_gets_another_mistakes_name(answer, grader):
    wrong = {(made, *named) for made, named in diagnoses(grader, answer) if named not in ((), (made,))}
    assert not [names for names in wrong if set(names) not in EQUIVALENT]


@pytest.mark.sampled(one_in=4)
def test_every_mistake_is_named_here_or_written_out_as_code(grader):
    named = {made for answer in ANSWERS for made, given in diagnoses(grader, answer) if given == (made,)}
    untested = sorted(catalogue(COURSE).keys() - named - WRITTEN_OUT)
    assert not untested, " ".join(untested)


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_returns_have_one_clear_optimum(seed):
    for days in ESTIMATION_DAYS:
        series = Case(returns=random_returns(days, seed)).built()["returns"].values
        usual, rescaled = fit_volatility(series), fit_volatility(series, scale=1000)
        assert usual.converged and usual.persistence < 0.999 and usual.parameters["alpha[1]"] > 0.02
        assert np.allclose(usual.sigma, rescaled.sigma, rtol=1e-3)
