"""10.ex2: what the violation ratios say.

Right: "too little" for a ratio above one and "too much" below, by the student's own ratios. At exactly one, either.
"""

import math
from collections.abc import Iterator

from riskgrader.authoring import Check, Choice, Context, Mistake, Own, Values
from riskgrader.checks.judging.reading import risk_meant
from riskgrader.checks.week10.shared.backtests import Summary, on_reference
from riskgrader.checks.week10.task8_violations import SUMMARY
from riskgrader.exercises.week10 import METHODS

MISREAD = Mistake(
    "ratio-misread",
    ("method", "sign"),
    "does not match the violation ratio",
    "If losses pass VaR more often than they should, was VaR too large or too small?",
)


def reading(summary: Values) -> list[str]:
    ratio = summary["Rate / expected rate"]
    assert isinstance(ratio, float)
    return ["too much", "too little"] if math.isclose(ratio, 1) else ["too little" if ratio > 1 else "too much"]


def own_readings(context: Context, method: str) -> Iterator[tuple[Own, list[str]]]:
    if (own := context.own(SUMMARY[method])) and "Rate / expected rate" in own.values:
        yield own, reading(own.values)
    elif given := next(SUMMARY[method].follows(context), None):
        yield given.source, reading(given.recipe.values())


def risk_of(method: str) -> Choice:
    return Choice(
        "forecast_risk",
        risk_meant,
        lambda context: reading(on_reference(Summary, context, method)[0].values()),
        MISREAD,
        lambda context: own_readings(context, method),
        row=method,
    )


CHECK = Check("10.ex2", [risk_of(method) for method in METHODS], discusses=list(SUMMARY.values()))
