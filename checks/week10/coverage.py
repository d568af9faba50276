"""10.9: the Bernoulli coverage test."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from hypothesis import strategies as st

from riskgrader.checks.properties import SEEDS
from riskgrader.checks.samples import OTHER_SECURITY
from riskgrader.checks.week10.backtests import ALL_DAYS, RULE_MISTAKES, for_forecast, on_reference
from riskgrader.checks.week10.likelihood_ratios import (
    P_VALUE,
    STATISTIC,
    TEST_MISTAKES,
    LikelihoodRatio,
    constant,
    flags,
    hard_cases,
)
from riskgrader.checks.week10.methods import SERIES
from riskgrader.checks.week10.violations import SUMMARY, on_own_violations
from riskgrader.exercises.week10 import METHODS
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, Values, labelled
from riskgrader.marking.functions import Function
from riskgrader.marking.matches import Matches, Search
from riskgrader.marking.model import Check, Given
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.search import one_of
from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.reference.backtest import coverage_test
from riskgrader.runner.plain import Column, Plain


@dataclass(frozen=True)
class Coverage(LikelihoodRatio):
    rejects: str = "below 5%"
    rate_unit: float = 1.0
    dropped: str = ""  # The first day or the last.
    drops_from_rate: bool = False

    def values(self) -> Values:
        every = self.flags().values
        violations = {"first": every[1:], "last": every[:-1]}.get(self.dropped, every)
        result = coverage_test(self.p, violations)
        result["Observed rate"] = float((violations if self.drops_from_rate else every).mean())
        result |= self.verdict(result["Test statistic"], [violations.sum(), (1 - violations).sum()])
        p_value = result["p-value"]
        rejected = {"below 5%": p_value < 0.05, "above 5%": p_value > 0.05, "below 1%": p_value < 0.01}
        rejected["below 10%"] = p_value < 0.1
        return result | {
            "Observed rate": result["Observed rate"] * self.rate_unit,
            REJECTED: float(rejected[self.rejects]),
        }


@dataclass(frozen=True, eq=False)
class Results(Matches):
    def expected(self, context: Context) -> dict[str, Any]:
        answer = super().expected(context)
        for row in answer[self.name].values():
            row[REJECTED] = "Reject" if row[REJECTED] else "Do not reject"
        return answer


def decision(found: Plain) -> Value | None:
    """1 for a rejection and 0 for none. Words that say neither are not judged."""
    words = found.lower().replace("_", " ") if isinstance(found, str) else ""
    if "reject" in words:
        return float(not re.search(r"\b(no|not|non|cannot)\b|n.t\b|fail\w* to", words.partition("reject")[0]))
    return 0.0 if re.search(r"accept|retain|keep", words) else None


def follows(context: Context, method: str) -> Iterator[Given]:
    yield from on_own_violations(Coverage, context, method)
    if (summary := context.own(SUMMARY[method])) and not summary.is_right and "Violations" in summary.values:
        count, rate, settings = summary.values["Violations"], summary.values.get("Rate", 0.0), context.settings
        assert isinstance(count, float) and isinstance(rate, float)
        lengths = [settings.sample_days - settings.estimation_days, *([count / rate] if 0 < rate < 1 else [])]
        for days in (round(days) for days in lengths if 0 <= count <= days <= len(context.market.dates)):
            yield Given(summary, Coverage(settings.p, given=Column((np.arange(days) < count).astype(float))))


REJECTED = "Decision at 5%"
FIELDS = (
    labelled("Observed rate", Tolerance(rel=1e-6, decimals=4)),  # Exact but for rounding.
    labelled(
        "Test statistic", Tolerance(abs=1e-4, decimals=4), words=STATISTIC
    ),  # Counting one day fewer moves it by 5e-4.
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
        alone=True,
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
    "rejects when the p-value is {rejects}",
    "A small p-value is evidence against the null. Compare it with the significance level.",
    [{"rejects": rule} for rule in ("above 5%", "below 1%", "below 10%")],
    credit=0.5,
)


def results_of(method: str) -> Matches:
    return Results(
        "coverage_results",
        [*FIELDS, Field(REJECTED, Tolerance(), (REJECTED,), decision, optional=True)],
        lambda context: on_reference(Coverage, context, method),
        [*MISTAKES, for_forecast(OTHER_SECURITY), ALL_DAYS, WRONG_DECISION],
        lambda context: follows(context, method),
        row=method,
        search=Search(
            f"coverage test of {method}", FIELDS[1:], mistakes=[replace(m, only_repeated=True) for m in RULE_MISTAKES]
        ),
        is_reused=True,
        proves=[SERIES[method]],
    )


RESULTS = [results_of(method) for method in METHODS]
COVERAGE_TEST = Function(
    "bernoulli_coverage_test",
    ("probability", "violation_series"),
    FIELDS,
    lambda p, violations: [Coverage(p, given=violations)],
    st.tuples(one_of((0.01, 0.05, 0.1)), st.builds(flags, one_of((10, 100, 250)), one_of(SEEDS), one_of((0.02, 0.2)))),
    examples=[(0.025, flags(200, 1, 0.03)), (0.1, flags(120, 2, 0.04))],
    course_case=lambda context: (context.settings.p, on_reference(Coverage, context, "HS")[0].flags()),
    mistakes=MISTAKES,
    properties=hard_cases([(0.01, constant(100, 0)), (0.05, constant(10, 1))], [(0.05, flags(6000, 1, 0.055))]),
)
CHECK = Check("10.9", RESULTS, COVERAGE_TEST, signs=lambda _: "kupiec|coverage_?test|binom")
