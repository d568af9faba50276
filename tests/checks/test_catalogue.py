"""Every variant of every catalogued mistake is submitted, and must get its own name or none."""

import warnings
from functools import cache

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
from riskgrader.marking.scene import Scene
from riskgrader.marking.work import NoWork
from riskgrader.prose.outline import Outline
from riskgrader.reference.garch import fit_volatility
from tests.checks.test_mistakes import CASES
from tests.support import ROOT

SHORTER = "[week10]\nsample_days = 2000\nrefit_every = 100"  # So that rolling fits are quick.
ANSWERS = {
    f"{check.task_id}-{criterion.name}-{at}": (week, criterion)
    for week, suite in SUITES.items()
    for check in suite.checks
    for at, criterion in enumerate(check.criteria)
    if isinstance(criterion, Matches) and criterion.name
}
# Pairs that can give the very same values, so that either name is true.
EQUIVALENT = [
    {"fixed-rank", "other-order-statistic"},  # Both pick one rank of the window.
    {"fixed-rank", "other-probability"},
    {"other-probability", "other-multiplier"},  # A two-sided quantile is the one-sided one for half of p.
    {"other-window", "whole-sample-fit"},  # When the window is as long as the sample.
    {"other-window", "expanding-window"},
    {"scaled-twice", "sigma-in-percent"},  # Both give 100 times the volatility.
]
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
    return table.get("answer")


@cache
def diagnoses(grader, answer):
    """For each way of making a mistake that changes this answer: its name, and the names that are then given."""
    week, criterion = ANSWERS[answer]
    made, found = grader(week, settings=SHORTER), []
    settings = made.assignment.settings
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for base in list(criterion.right(Context(made.market, settings, NoWork())))[:1]:
            for slip in slips_of(criterion.mistakes, base):
                if (recipe := apply([slip], base)).is_computable():
                    work = NoWork()
                    work.run.hold(criterion.name, held(criterion, recipe.values(), settings), step=0)
                    scene = Scene(work.run, None, Outline(None, made.assignment.tasks), made.assignment.tasks)
                    verdict = criterion.judge(Context(made.market, settings, work, scene=scene))
                    found.append((slip.mistake.name, tuple(each.mistake.name for each in verdict.slips)))
    return found


@pytest.mark.parametrize("answer", ANSWERS)
def test_no_variant_gets_another_mistakes_name(answer, grader):
    wrong = {(made, *named) for made, named in diagnoses(grader, answer) if named not in ((), (made,))}
    assert not [names for names in wrong if set(names) not in EQUIVALENT]


def test_every_mistake_is_named_here_or_written_out_as_code(grader):
    named = {made for answer in ANSWERS for made, given in diagnoses(grader, answer) if given == (made,)}
    elsewhere = "".join(path.read_text("utf-8") for path in (ROOT / "tests" / "marking").glob("*.py"))
    untested = [name for name in catalogue().keys() - named - WRITTEN_OUT if f'"{name}"' not in elsewhere]
    assert not untested, " ".join(untested)


@pytest.mark.parametrize("seed", SEEDS)
def test_generated_returns_have_one_clear_optimum(seed):
    for days in ESTIMATION_DAYS:
        series = cases.built((returns(days, seed),))[0].values
        usual, rescaled = fit_volatility(series), fit_volatility(series, scale=1000)
        assert usual.converged and usual.persistence < 0.999 and usual.parameters["alpha[1]"] > 0.02
        assert np.allclose(usual.sigma, rescaled.sigma, rtol=1e-3)
