"""10.ex7: the independence test.

Right: the four transition counts and Christoffersen's likelihood ratio, as a table or a function.
Accepted: either usual way of pooling the probability. Under other names, one method is enough.
Follows through from their own violations of 10.8.

Marking scheme (generated)
- 1.67 of 5 points each: independence_results["HS"], independence_results["EWMA"], independence_results["GARCH"]; n00
  and n01 and n10 and n11 exact; Test statistic within 0.001 or rounded to 4+ places; p-value within 0.1% or rounded to
  4+ places.
- Or all of them for independence_test(); n00 and n01 and n10 and n11 exact; Test statistic within 0.001 or rounded to
  4+ places; p-value within 0.1% or rounded to 4+ places. With both, the lower mark counts.
- 4 points besides for the written part, which a person marks by its rubric.
- An answer keeps 75% with: changes-argument, continuity-correction, likelihood-underflows, null-over-all-days,
  wrong-when-a-count-is-zero, zero-log-zero.
- An answer keeps 50% with: course-settings-only, days-missing, degrees-of-freedom, estimation-days-counted, factor-two,
  ignores-argument, null-uses-p, overlapping-pairs-skipped, p-value-from-lower-tail, p-value-from-other-curve,
  p-value-not-of-statistic, p-value-rescaled, pearsons-statistic, transitions-miscounted, transitions-swapped.
- An answer keeps 25% with: likelihood-ratio-inverted, statistic-not-the-likelihood-ratio.
- An answer keeps 0% with: other-security, percent-returns-against-var, slices-realigned, var-not-negated,
  violations-count-gains, violations-inverted.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from riskgrader.authoring import (
    Answer,
    Exercise,
    FunctionAnswer,
    Mistake,
    Search,
    TableAnswer,
    Tolerance,
    Trait,
    Uses,
    Written,
)
from riskgrader.authoring.extending import (
    Case,
    Column,
    Context,
    Drawn,
    Field,
    Given,
    Recipe,
    Values,
    generated,
    labelled,
    remembered_for_the_submission,
)
from riskgrader.checks.judging.properties import hard_cases
from riskgrader.checks.shared.samples import OTHER_SECURITY, SEEDS
from riskgrader.checks.week10.shared.backtests import ALL_DAYS, RULE_MISTAKES, for_forecast, on_reference
from riskgrader.checks.week10.shared.likelihood_ratios import (
    EITHER,
    P_VALUE,
    STATISTIC,
    TEST_MISTAKES,
    LikelihoodRatio,
    constant,
    flags,
)
from riskgrader.checks.week10.task8_violations import own_violations
from riskgrader.checks.week10.task9_coverage import RESULTS
from riskgrader.exercises.common import EXTEND
from riskgrader.exercises.week10 import METHODS
from riskgrader.reference.backtest import (
    Transitions,
    bernoulli_loglikelihood,
    count_transitions,
    independence_statistic,
)


@lru_cache(maxsize=4096)
def _contingency_statistic(counts: Transitions, is_corrected: bool, is_pearsons: bool) -> float:
    return float(scipy.stats.chi2_contingency(np.reshape(counts, (2, 2)), is_corrected, int(is_pearsons))[0])


@dataclass(frozen=True)
class Independence(LikelihoodRatio):
    pooled_over_all_days: bool = False
    pairs: str = "consecutive"
    null: str = "pooled"
    is_corrected: bool = False
    is_pearsons: bool = False

    def values(self) -> Values:
        flags = self.flags()
        days, counts = flags.values, _transitions(flags, self.pairs)
        pooled = self.p if self.null == "p" else float(days.mean()) if self.pooled_over_all_days else None
        statistic = independence_statistic(counts, pooled)
        if self.is_corrected or self.is_pearsons:
            statistic = _contingency_statistic(counts, self.is_corrected, self.is_pearsons)
        if self.null == "all days":
            over_pairs = bernoulli_loglikelihood(counts.n00 + counts.n10, counts.n01 + counts.n11, pooled)
            statistic += 2 * (over_pairs - bernoulli_loglikelihood((1 - days).sum(), days.sum()))
        return {name: float(count) for name, count in counts._asdict().items()} | self.verdict(statistic, counts)

    def gives(self, fields: Iterable[Field], got: Values, *, naming: bool = False) -> bool:
        # Counts that are paired wrongly show it themselves, whatever is then made of them.
        telling = (f for f in fields if f.key in Transitions._fields or not self.pairs.startswith("aligned"))
        return super().gives(telling, got, naming=naming)


@remembered_for_the_submission
def _transitions(flags: Column, pairing: str) -> Transitions:
    days = flags.values
    if pairing.startswith("aligned"):  # pandas matches the slices by date, so each day meets itself.
        kept = {"aligned": days[1:-1], "aligned on the first": days[:-1], "aligned on the second": days[1:]}
        return Transitions(int((1 - kept[pairing]).sum()), 0, 0, int(kept[pairing].sum()))
    if pairing == "searched as text":  # `str.count` skips matches that overlap.
        text = (days.astype(np.uint8) + ord("0")).tobytes()
        return Transitions(*(text.count(pair) for pair in (b"00", b"01", b"10", b"11")))
    if pairing == "two days at a time":
        pairs = 2 * days[:-1:2] + days[1::2]
        return Transitions(*(int((pairs == pair).sum()) for pair in range(4)))
    series = {
        "consecutive": days,
        "reversed": days[::-1],
        "from a quiet day": np.concatenate([[0], days]),
        "wrapped": np.concatenate([days[-1:], days]),
        "without the last": days[:-1],
        "without the first": days[1:],
    }
    return count_transitions(series[pairing])


def either_pooling(test: Recipe) -> list[Recipe]:
    assert isinstance(test, Independence)
    return [test, test.but(pooled_over_all_days=True)]


def with_either_pooling(uses: Uses) -> Callable[[Answer, Context], Iterator[Given]]:
    return lambda *args: (Given(g.source, test) for g in uses(*args) for test in either_pooling(g.recipe))


def case(violation_series: object) -> Case:
    return Case(violation_series=violation_series)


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
        credit=0.5,
        traits=Trait.OTHER_WORK,  # It is the test of conditional coverage.
    ),
    Mistake(
        "pearsons-statistic",
        "method",
        "is Pearson's chi-squared test, and not the likelihood ratio",
        "Compare two log-likelihoods, as the coverage test does.",
        [{"is_pearsons": True, "is_corrected": is_corrected} for is_corrected in (True, False)],
        credit=0.5,
        traits=Trait.MAY_BE_EXTRA,
        where=r"chi2_contingency\(",
    ),
    Mistake(
        "continuity-correction",
        "method",
        "has Yates's correction in its statistic",
        "SciPy's `chi2_contingency` corrects a two-by-two table unless it is told not to.",
        [{"is_corrected": True}],
        credit=0.75,
        where=r"chi2_contingency\(",
    ),
)


def results_of(method: str) -> Answer:
    return TableAnswer(
        "independence_results",
        fields=FIELDS,
        right=lambda context: [t for test in on_reference(Independence, context, method) for t in either_pooling(test)],
        mistakes=[*MISTAKES, for_forecast(OTHER_SECURITY), ALL_DAYS],
        uses=list(map(with_either_pooling, own_violations(Independence, method))),
        row=method,
        search=Search(
            f"independence test of {method}",
            enough=EITHER,
            mistakes=RULE_MISTAKES,
        ),
    )


ZERO_COUNTS = [case(generated("[0, 0, 1, 0, 0, 0, 1, 0]", 8)), case(constant(20, 0)), case(constant(10, 1))]
OPENS_ON_A_VIOLATION = generated("[1, 1, 0, 0, 0, 1, 0, 0, 0, 0]", 10)
INDEPENDENCE_TEST = FunctionAnswer(
    "independence_test",
    fields=FIELDS,
    right=lambda violation_series: either_pooling(Independence(given=violation_series)),
    cases=Drawn(lambda *draw: case(flags(*draw)), (10, 100, 250), SEEDS, (0.02, 0.2)),
    examples=[case(flags(200, 1, 0.1)), case(flags(120, 2, 0.04)), case(OPENS_ON_A_VIOLATION)],
    course_case=lambda context: case(on_reference(Independence, context, "HS")[0].flags()),
    mistakes=MISTAKES,
    properties=hard_cases(ZERO_COUNTS, [case(flags(6000, 1, 0.08))]),
)
EXERCISE = Exercise(
    "10.ex7",
    "Independence of violations",
    points=5,
    prompt="Count the transitions between consecutive days, where n01 is a quiet day and then a violation. "
    "Test one violation probability against two by likelihood ratio, taking 0 log 0 as 0. Write "
    '`independence_test(violation_series)`, returning `"n00"`, `"n01"`, `"n10"`, `"n11"`, '
    '`"Test statistic"` and `"p-value"` even when a kind of transition never occurs. Or build '
    "`independence_results`, with the same six for each method.",
    answers=[results_of(method) for method in METHODS],
    function=INDEPENDENCE_TEST,
    written=Written(
        4,
        "How can a model have the right number of violations and still have clustered ones?",
        "Half for seeing that coverage uses only the total, not the order. Half for a mechanism, "
        "such as a slow model that is too high in calm years and too low in a crisis.",
        "Coverage counts violations and ignores their dates. A slow model can go years with none "
        "and then have many in one crisis: right on average, and wrong when it matters.",
        items=(
            (1 / 2, "Sees that coverage ignores the order"),
            (1 / 2, "Gives a mechanism"),
        ),
    ),
    group=EXTEND,
    topic=r"independen|cluster|transition|bunch|Christoffersen|\bn_?01\b|order",
    discusses=RESULTS,
    one_is_enough=True,
    telltale_code=r"\bn_?01\b|transition|christoff|independen",
    hints=[
        "Pair each day with the next one, and count the four kinds of pair. Use arrays, since pandas would line "
        "the two slices up by date again.",
        "The null has one probability of a violation. The alternative has one after a quiet day, and another after"
        " a violation. Estimate each as the share of those pairs that end in a violation.",
        "The statistic is twice the gap between the two log-likelihoods, with one degree of freedom. Use "
        "`scipy.special.xlogy`, and take a probability as 0 if there is no pair to estimate it from.",
    ],
)
