"""10.ex7: the independence test."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from hypothesis import strategies as st
from scipy import stats

from riskgrader.checks.properties import SEEDS
from riskgrader.checks.samples import OTHER_SECURITY
from riskgrader.checks.week10.backtests import ALL_DAYS, RULE_MISTAKES, for_forecast, on_reference
from riskgrader.checks.week10.coverage import RESULTS as COVERAGE_RESULTS
from riskgrader.checks.week10.likelihood_ratios import (
    EITHER,
    P_VALUE,
    STATISTIC,
    TEST_MISTAKES,
    LikelihoodRatio,
    constant,
    flags,
    hard_cases,
)
from riskgrader.checks.week10.violations import on_own_violations
from riskgrader.exercises.week10 import METHODS
from riskgrader.marking.cases import generated
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, Values, labelled
from riskgrader.marking.functions import Function
from riskgrader.marking.matches import Matches, Search
from riskgrader.marking.model import Check, Given
from riskgrader.marking.recipes import Mistake, Recipe
from riskgrader.marking.search import one_of
from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.reference.backtest import (
    Transitions,
    bernoulli_loglikelihood,
    count_transitions,
    independence_statistic,
)


@dataclass(frozen=True)
class Independence(LikelihoodRatio):
    pooled_over_all_days: bool = False
    pairs: str = "consecutive"
    null: str = "pooled"
    is_corrected: bool = False

    def values(self) -> Values:
        days = self.flags().values
        counts = self._transitions()
        pooled = self.p if self.null == "p" else float(days.mean()) if self.pooled_over_all_days else None
        statistic = independence_statistic(counts, pooled)
        if self.is_corrected:
            statistic = float(stats.chi2_contingency(np.reshape(counts, (2, 2)), lambda_=0)[0])
        if self.null == "all days":
            over_pairs = bernoulli_loglikelihood(counts.n00 + counts.n10, counts.n01 + counts.n11, pooled)
            statistic += 2 * (over_pairs - bernoulli_loglikelihood((1 - days).sum(), days.sum()))
        return {name: float(count) for name, count in counts._asdict().items()} | self.verdict(statistic, counts)

    def agrees(self, field: Field, got: Value, want: Value, *, naming: bool) -> bool:
        # Counts that are paired wrongly show it themselves, whatever is then made of them.
        is_beside_the_point = self.pairs.startswith("aligned") and field.key not in Transitions._fields
        return is_beside_the_point or super().agrees(field, got, want, naming=naming)

    def _transitions(self) -> Transitions:
        days = self.flags().values
        if self.pairs.startswith("aligned"):  # pandas matches the slices by date, so each day meets itself.
            kept = {"aligned": days[1:-1], "aligned on the first": days[:-1], "aligned on the second": days[1:]}
            return Transitions(int((1 - kept[self.pairs]).sum()), 0, 0, int(kept[self.pairs].sum()))
        if self.pairs == "searched as text":  # `str.count` skips matches that overlap.
            text = "".join(f"{day:.0f}" for day in days)
            return Transitions(*(text.count(pair) for pair in ("00", "01", "10", "11")))
        if self.pairs == "two days at a time":
            pairs = list(zip(days[::2], days[1::2], strict=False))
            return Transitions(*(pairs.count(pair) for pair in ((0, 0), (0, 1), (1, 0), (1, 1))))
        series = {
            "consecutive": days,
            "reversed": days[::-1],
            "from a quiet day": np.r_[0, days],
            "wrapped": np.r_[days[-1], days],
            "without the last": days[:-1],
            "without the first": days[1:],
        }
        return count_transitions(series[self.pairs])


def either_pooling(test: Recipe) -> list[Recipe]:
    assert isinstance(test, Independence)
    return [test, replace(test, pooled_over_all_days=True)]


def follows(context: Context, method: str) -> Iterator[Given]:
    for given in on_own_violations(Independence, context, method):
        yield from (Given(given.source, test) for test in either_pooling(given.recipe))


FIELDS = (
    *(labelled(name, Tolerance()) for name in Transitions._fields),
    labelled("Test statistic", Tolerance(abs=1e-3, decimals=4), words=STATISTIC),  # The nearest mistake is 2e-2 away.
    P_VALUE,
)
MISTAKES = (
    *TEST_MISTAKES,
    Mistake(
        "slices-realigned",
        "method",
        "pairs each day with itself, and not with the day before",
        "pandas lines up two slices of a Series by their dates. Shift the Series, or slice its array.",
        [{"pairs": pairs} for pairs in ("aligned", "aligned on the first", "aligned on the second")],
    ),
    Mistake(
        "transitions-swapped",
        "method",
        "has n01 and n10 the wrong way round",
        "The first digit is yesterday and the second is today.",
        [{"pairs": "reversed"}],
        credit=0.5,
    ),
    Mistake(
        "transitions-miscounted",
        "method",
        "counts one pair of days too many or too few",
        "n days make n - 1 pairs. Check what happens on the first and the last day.",
        [{"pairs": pairs} for pairs in ("from a quiet day", "wrapped", "without the last", "without the first")],
        credit=0.5,
    ),
    Mistake(
        "overlapping-pairs-skipped",
        "method",
        "skips pairs of days that overlap",
        "Every day but the last starts a pair, so the four counts add up to n - 1.",
        [{"pairs": pairs} for pairs in ("searched as text", "two days at a time")],
        credit=0.5,
    ),
    Mistake(
        "null-over-all-days",
        "method",
        "sums the null likelihood over n days, and the alternative over n - 1 pairs",
        "Two likelihoods can be compared only if they cover the same observations.",
        [{"null": "all days"}],
        credit=0.75,
    ),
    Mistake(
        "null-uses-p",
        "method",
        "uses the VaR's p as the common probability, which tests coverage as well",
        "Under independence alone, the common probability is estimated from the violations.",
        [{"null": "p"}],
        is_other_work=True,  # It is the test of conditional coverage.
        credit=0.5,
    ),
    Mistake(
        "continuity-correction",
        "method",
        "has Yates's correction in its statistic",
        "SciPy's `chi2_contingency` corrects a two-by-two table unless it is told not to.",
        [{"is_corrected": True}],
        credit=0.75,
    ),
)


def results_of(method: str) -> Matches:
    return Matches(
        "independence_results",
        FIELDS,
        lambda context: [t for test in on_reference(Independence, context, method) for t in either_pooling(test)],
        [*MISTAKES, for_forecast(OTHER_SECURITY), ALL_DAYS],
        lambda context: follows(context, method),
        row=method,
        search=Search(
            f"independence test of {method}",
            enough=EITHER,
            mistakes=[replace(mistake, only_repeated=True) for mistake in RULE_MISTAKES],
        ),
    )


NEVER_TWICE_RUNNING = generated("[0, 0, 1, 0, 0, 0, 1, 0]", 8)
OPENS_ON_A_VIOLATION = generated("[1, 1, 0, 0, 0, 1, 0, 0, 0, 0]", 10)
INDEPENDENCE_TEST = Function(
    "independence_test",
    ("violation_series",),
    FIELDS,
    lambda violations: either_pooling(Independence(given=violations)),
    st.tuples(st.builds(flags, one_of((10, 100, 250)), one_of(SEEDS), one_of((0.02, 0.2)))),
    examples=[(flags(200, 1, 0.1),), (flags(120, 2, 0.04),), (OPENS_ON_A_VIOLATION,)],
    course_case=lambda context: (on_reference(Independence, context, "HS")[0].flags(),),
    mistakes=MISTAKES,
    properties=hard_cases([(NEVER_TWICE_RUNNING,), (constant(20, 0),), (constant(10, 1),)], [(flags(6000, 1, 0.08),)]),
)
CHECK = Check(
    "10.ex7",
    [results_of(method) for method in METHODS],
    INDEPENDENCE_TEST,
    discusses=COVERAGE_RESULTS,
    one_is_enough=True,
    signs=lambda _: r"\bn_?01\b|transition|christoff|independen",
)
