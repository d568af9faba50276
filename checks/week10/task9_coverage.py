"""10.9: the Bernoulli coverage test.

Right: Kupiec's likelihood ratio on the student's own violations, as a table or a function. The function must cope
with no violations and with thousands of days. A decision at 5% is judged if it is there.
Follows through from their own violations and counts of 10.8.

Marking scheme (generated)
- 2.67 of 8 points each: coverage_results["HS"], coverage_results["EWMA"], coverage_results["GARCH"]; Observed rate
  within 0.0001% or rounded to 4+ places; Test statistic within 0.0001 or rounded to 4+ places; p-value within 0.1% or
  rounded to 4+ places.
- Or all of them for bernoulli_coverage_test(); Observed rate within 0.0001% or rounded to 4+ places; Test statistic
  within 0.0001 or rounded to 4+ places; p-value within 0.1% or rounded to 4+ places. With both, the lower mark counts.
- An answer keeps 75% with: changes-argument, likelihood-underflows, observed-rate-in-percent, test-drops-a-day,
  wrong-when-a-count-is-zero, zero-log-zero.
- An answer keeps 50% with: course-settings-only, days-missing, degrees-of-freedom, estimation-days-counted, factor-two,
  ignores-argument, p-value-from-lower-tail, p-value-from-other-curve, p-value-not-of-statistic, p-value-rescaled,
  wrong-decision.
- An answer keeps 25% with: likelihood-ratio-inverted, statistic-not-the-likelihood-ratio.
- An answer keeps 0% with: other-null-probability, other-security, percent-returns-against-var, var-not-negated,
  violations-count-gains, violations-inverted.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgrader.authoring import Answer, Exercise, FunctionAnswer, Mistake, Search, TableAnswer, Tolerance, Trait, Uses
from riskgrader.authoring.extending import Case, Column, Context, Drawn, Field, Own, Values, labelled
from riskgrader.checks.judging.properties import hard_cases
from riskgrader.checks.judging.reading import decision
from riskgrader.checks.shared.samples import OTHER_SECURITY, SEEDS
from riskgrader.checks.week10.shared.backtests import ALL_DAYS, RULE_MISTAKES, for_forecast, on_reference
from riskgrader.checks.week10.shared.counting import FORECASTS
from riskgrader.checks.week10.shared.likelihood_ratios import (
    P_VALUE,
    STATISTIC,
    TEST_MISTAKES,
    LikelihoodRatio,
    constant,
    departs_at,
    flags,
)
from riskgrader.checks.week10.task8_violations import SUMMARY, own_violations
from riskgrader.exercises.week10 import METHODS
from riskgrader.reference.backtest import coverage_test


@dataclass(frozen=True)
class Coverage(LikelihoodRatio):
    rate_unit: float = 1.0
    dropped: str = ""  # The first day or the last.
    drops_from_rate: bool = False

    def values(self) -> Values:
        every = self.flags().values
        violations = {"first": every[1:], "last": every[:-1]}.get(self.dropped, every)
        result = coverage_test(self.p, violations)
        result["Observed rate"] = float((violations if self.drops_from_rate else every).mean())
        result |= self.verdict(result["Test statistic"], [violations.sum(), (1 - violations).sum()])
        return result | {
            "Observed rate": result["Observed rate"] * self.rate_unit,
            REJECTED: float(result["p-value"] < 0.05),
        }


def on_own_count(context: Context, summary: Own) -> Iterator[Coverage]:
    count, rate, settings = summary.values.get("Violations"), summary.values.get("Rate", 0.0), context.settings
    if isinstance(count, float) and isinstance(rate, float) and not summary.is_right:
        lengths = [settings.sample_days - settings.estimation_days, *([count / rate] if 0 < rate < 1 else [])]
        for days in (round(days) for days in lengths if 0 <= count <= days <= len(context.market.dates)):
            yield Coverage(settings.p, given=Column((np.arange(days) < count).astype(float)))


def workings(context: Context) -> dict[str, Any]:
    """The decisions in words."""
    rows = {name: row for result in RESULTS for name, row in result.expected(context)[result.name].items()}
    words = {name: row | {REJECTED: "Reject" if row[REJECTED] else "Do not reject"} for name, row in rows.items()}
    return {"coverage_results": words}


def case(probability: float, violation_series: object) -> Case:
    return Case(probability=probability, violation_series=violation_series)


REJECTED = "Decision at 5%"
FIELDS = (
    labelled("Observed rate", Tolerance(rel=1e-6, decimals=4)),  # Exact but for rounding.
    labelled("Test statistic", Tolerance(abs=1e-4, decimals=4), words=STATISTIC),  # One day fewer moves it by 5e-4.
    P_VALUE,
)
MISTAKES = (
    *TEST_MISTAKES,
    Mistake(
        "other-null-probability",
        "method",
        "tests the null that the probability is {p:g}",
        "The null is the VaR's own p. The 5% is the test's significance level, which is another matter.",
        lambda test: [{"p": p} for p in (0.05, 0.01, 0.025, 0.1, 0.005, 0.001, 0.99, 0.95) if p != test.p],
        excused_by="other-probability",
    ),
    Mistake(
        "test-drops-a-day",
        "window",
        "leaves one day out of the test",
        "The coverage test counts every evaluated day. Only the independence test, which counts pairs, has one fewer.",
        [{"dropped": day, "drops_from_rate": also} for day in ("first", "last") for also in (False, True)],
        credit=0.75,
        traits=Trait.ALONE,
    ),
    Mistake(
        "observed-rate-in-percent",
        "units",
        "gives the observed rate as a percentage",
        "The rate is a share of days, on the same scale as p.",
        [{"rate_unit": 100}],
        credit=0.75,
    ),
)
WRONG_DECISION = Mistake(
    "wrong-decision",
    "method",
    "has the right p-value, but not the decision that follows from it at 5%",
    "A small p-value is evidence against the null. Compare it with the significance level.",
    credit=0.5,
    shows_in=departs_at(REJECTED, ["p-value"]),
)


def results_of(method: str) -> Answer:
    return TableAnswer(
        "coverage_results",
        fields=[*FIELDS, Field(REJECTED, Tolerance(), (REJECTED,), decision, optional=True, is_a_word=True)],
        right=lambda context: on_reference(Coverage, context, method),
        mistakes=[*MISTAKES, for_forecast(OTHER_SECURITY), ALL_DAYS, WRONG_DECISION],
        uses=[*own_violations(Coverage, method), Uses(SUMMARY[method], on_own_count)],
        row=method,
        search=Search(f"coverage test of {method}", FIELDS[1:], mistakes=RULE_MISTAKES),
        is_reused=True,
        proves=[FORECASTS[method].answer],
    )


RESULTS = [results_of(method) for method in METHODS]
COVERAGE_TEST = FunctionAnswer(
    "bernoulli_coverage_test",
    fields=FIELDS,
    right=lambda probability, violation_series: [Coverage(probability, given=violation_series)],
    cases=Drawn(lambda p, *draw: case(p, flags(*draw)), (0.01, 0.05, 0.1), (10, 100, 250), SEEDS, (0.02, 0.2)),
    examples=[case(0.025, flags(200, 1, 0.03)), case(0.1, flags(120, 2, 0.04))],
    course_case=lambda context: case(context.settings.p, on_reference(Coverage, context, "HS")[0].flags()),
    mistakes=MISTAKES,
    properties=hard_cases(
        [case(0.01, constant(100, 0)), case(0.05, constant(10, 1))], [case(0.05, flags(6000, 1, 0.055))]
    ),
)
EXERCISE = Exercise(
    "10.9",
    "The coverage test",
    points=8,
    prompt="Test by likelihood ratio whether violations have probability p. Write "
    '`bernoulli_coverage_test(probability, violation_series)`, returning `"Observed rate"`, '
    '`"Test statistic"` and `"p-value"` even with no violations or thousands of days. Or build '
    "`coverage_results`, with the same three for each method.",
    answers=RESULTS,
    function=COVERAGE_TEST,
    workings=workings,
    telltale_code="kupiec|coverage_?test|binom",
    hints=[
        "Count the violations and the other days. Write the Bernoulli log-likelihood of those counts as a function"
        " of the probability q: each violation adds log(q), and each other day adds log(1 - q).",
        "The statistic is twice the gap between the log-likelihood at the observed rate and at the promised one. "
        "Add logs, since a product of thousands of probabilities underflows.",
        "The p-value is the upper tail of a chi-squared distribution with one degree of freedom. "
        "`scipy.special.xlogy` takes 0 log 0 as 0. Return a dict with the three labels.",
    ],
)
