"""Every catalogued mistake is submitted, and must get its own diagnosis."""

import warnings

import numpy as np
import pytest

from riskgrader.checks import SUITES
from riskgrader.checks.properties import SEEDS, returns
from riskgrader.checks.week10.garch import ESTIMATION_DAYS
from riskgrader.grader import catalogue
from riskgrader.marking import cases
from riskgrader.marking.context import Context
from riskgrader.marking.fields import spelled
from riskgrader.marking.matches import Matches
from riskgrader.marking.recipes import apply, slips_of
from riskgrader.marking.work import NoWork
from riskgrader.reference.garch import fit_volatility
from tests.checks.test_mistakes import CASES

SHORTER = "[week10]\nsample_days = 2000\nrefit_every = 100"  # So that rolling fits are quick.
PLACES = {}
for week, suite in SUITES.items():
    for criterion in (c for check in suite.checks for c in check.criteria if isinstance(c, Matches)):
        for mistake in (mistake for mistake in criterion.mistakes if mistake.ways):
            PLACES.setdefault(mistake.name, []).append((week, criterion, mistake))
WRITTEN_OUT = {name for case in CASES for name in case.values[2].split()}


def held(criterion, values, settings):
    """The values, laid out as a student would hold them."""
    table = {}
    for field in (field for field in criterion.fields if field.key in values and field.judged):
        *outer, last = map(spelled, ("answer", *filter(None, [criterion.row_label(settings)]), *field.path))
        inner = table
        for label in outer:
            inner = inner.setdefault(label, {})
        is_decision = field.key.startswith("Decision")
        inner[last] = ["Do not reject", "Reject"][int(values[field.key])] if is_decision else values[field.key]
    return table["answer"]


def diagnoses(grader, week, criterion, mistake):
    """For each way of making the mistake that changes this answer, the mistakes that are then named."""
    made = grader(week, settings=SHORTER)
    context = Context(made.market, made.assignment.settings, NoWork())
    for base in list(criterion.right(context))[:1]:
        for slip in slips_of([mistake], base)[:3]:
            context.run.held[criterion.name] = {0: held(criterion, apply([slip], base).values(), context.settings)}
            context.run.steps_done = 1
            verdict = criterion.judge(context)
            if verdict.state != "right":
                yield [found.mistake.name for found in verdict.slips]


@pytest.mark.parametrize("name", sorted(PLACES.keys() - WRITTEN_OUT))
def test_a_mistake_gets_its_own_diagnosis(name, grader):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        assert any([name] in diagnoses(grader, *place) for place in PLACES[name])


def test_every_mistake_is_tested_here_or_written_out_as_code():
    assert catalogue().keys() == PLACES.keys() | WRITTEN_OUT


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_returns_have_one_clear_optimum(seed):
    for days in ESTIMATION_DAYS:
        series = cases.built((returns(days, seed),))[0].values
        usual, rescaled = fit_volatility(series), fit_volatility(series, scale=1000)
        assert usual.converged and usual.persistence < 0.999 and usual.parameters["alpha[1]"] > 0.02
        assert np.allclose(usual.sigma, rescaled.sigma, rtol=1e-3)
