"""10.ex2: what the violation ratios say.

Right: "too little" for a ratio above one and "too much" below, by the student's own ratios. At exactly one, either.

Marking scheme (generated)
- 1 of 3 points each: forecast_risk["HS"], forecast_risk["EWMA"], forecast_risk["GARCH"].
- 3 points besides for the written part, which a person marks by its rubric.
- An answer keeps 0% with: ratio-misread.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

import math
from collections.abc import Iterator

from riskgrader.authoring import Exercise, Mistake, WordAnswer, Written
from riskgrader.authoring.extending import Context, Own, Values
from riskgrader.checks.judging.reading import risk_meant
from riskgrader.checks.week10.shared.backtests import Summary, on_reference
from riskgrader.checks.week10.task8_violations import SUMMARY
from riskgrader.exercises.common import APPLY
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


def risk_of(method: str) -> WordAnswer:
    return WordAnswer(
        "forecast_risk",
        understand=risk_meant,
        right=lambda context: reading(on_reference(Summary, context, method)[0].values()),
        mistake=MISREAD,
        follows=lambda context: own_readings(context, method),
        row=method,
    )


EXERCISE = Exercise(
    "10.ex2",
    "Reading the ratios",
    points=3,
    prompt="Does each method forecast too much or too little risk for {security}? Build `forecast_risk`, "
    'a dict from method to `"too much"` or `"too little"`.',
    answers=[risk_of(method) for method in METHODS],
    written=Written(
        3,
        "How does each violation ratio lead to your answer?",
        "Two thirds for the direction: above one, VaR was too small; below one, too large. One third "
        "for using their own ratios, with some sense of which are close to one.",
        "A ratio above one means that losses passed VaR more often than promised, so the method "
        "forecast too little risk. Below one it forecast too much. A ratio near one may be chance.",
        items=(
            (2 / 3, "Has the direction right"),
            (1 / 3, "Uses their own ratios"),
        ),
    ),
    group=APPLY,
    topic=r"ratios?\b|\bVR\b|(over|above|under|below) (one|1)\b|too (much|little)"
    r"|(over|under)-?(estimat|stat|forecast|predict)",
    choice="Do they say rightly, for each method, whether it forecasts too much or too little risk?",
    discusses=list(SUMMARY.values()),
    hints=[
        "Look at each method's rate divided by the expected rate. What would it be for a perfect forecast?",
        "More violations than promised means that losses passed the forecast too often. Was that forecast too "
        "high, or too low?",
    ],
)
