"""10.ex2: what the violation ratios say."""

import math
import re
from collections.abc import Iterator

from riskgrader.checks.week10.backtests import Summary, on_reference
from riskgrader.checks.week10.violations import SUMMARY, on_own_violations
from riskgrader.exercises.week10 import METHODS
from riskgrader.marking.choices import Choice, wrong_choice
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Values
from riskgrader.marking.model import Check, Own

MISREAD = wrong_choice(
    "ratio-misread",
    "does not match the violation ratio",
    "If losses pass VaR more often than they should, was VaR too large or too small?",
)


def understand(words: str, context: Context) -> str | None:
    found = set(re.findall(r"too[\W_]*(much|little)", words.lower()))
    return f"too {found.pop()}" if len(found) == 1 else None


def reading(summary: Values) -> list[str]:
    ratio = summary["Rate / expected rate"]
    assert isinstance(ratio, float)
    return ["too much", "too little"] if math.isclose(ratio, 1) else ["too little" if ratio > 1 else "too much"]


def own_readings(context: Context, method: str) -> Iterator[tuple[Own, list[str]]]:
    if (own := context.own(SUMMARY[method])) and "Rate / expected rate" in own.values:
        yield own, reading(own.values)
    elif given := next(on_own_violations(Summary, context, method), None):
        yield given.source, reading(given.recipe.values())


def risk_of(method: str) -> Choice:
    return Choice(
        "forecast_risk",
        understand,
        lambda context: reading(on_reference(Summary, context, method)[0].values()),
        MISREAD,
        lambda context: own_readings(context, method),
        row=method,
    )


CHECK = Check("10.ex2", [risk_of(method) for method in METHODS], discusses=list(SUMMARY.values()))
