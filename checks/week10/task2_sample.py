"""10.2: the sample. Right: the security's last returns, just as they are in the file.

Marking scheme (generated)
- 4 of 4 points: y, within 1e-07 or rounded to 6+ places.
- An answer keeps 50% with: days-missing, returns-altered, returns-in-percent, simple-returns.
- An answer keeps 0% with: other-sample, other-security, returns-demeaned.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from typing import Any

from riskgrader.authoring import Exercise, Mistake, Search, SeriesAnswer, Tolerance, Trait
from riskgrader.authoring.extending import Context, Fault, Field, series
from riskgrader.checks.judging.fits import is_picked_out
from riskgrader.checks.judging.units import units
from riskgrader.checks.shared.samples import SAMPLE_MISTAKES, Sample
from riskgrader.checks.week10.shared.right_forecasts import course_sample

IN_PERCENT = Mistake(
    "returns-in-percent",
    "units",
    "is in percent",
    "Keep the returns in decimals. Only a GARCH fit is given percentages.",
    [{"unit": 100}],
    credit=0.5,
    traits=Trait.PRESENTATION,
)
DEMEANED = Mistake(
    "returns-demeaned",
    ("look-ahead", "data"),
    "has had the whole sample's mean subtracted",
    "That mean is not known until the last day. Use the returns as they are.",
    [{"demeaned": True}],
)


def expected(context: Context) -> list[Sample]:
    return [Sample(**course_sample(context.market, context.settings))]


def workings(context: Context) -> dict[str, Any]:
    days, settings = expected(context)[0].returns().dates, context.settings
    assert days is not None
    split = {"estimation days": settings.estimation_days, "testing days": len(days) - settings.estimation_days}
    return {"sample": {**split, "first date": str(days[0]), "last date": str(days[-1])}}


Y = SeriesAnswer(
    "y",
    fields=[Field("returns", Tolerance(abs=1e-7, decimals=6, same_length=True), read=series)],  # A copy of the data.
    right=expected,
    mistakes=[*SAMPLE_MISTAKES, IN_PERCENT, DEMEANED],
    otherwise=Fault(("data",), "is not the sample that the task asks for", "Take the returns as they are in the file."),
    search=Search("sample", is_daily=True, units=units, where=is_picked_out),
    is_reused=True,
)
EXERCISE = Exercise(
    "10.2",
    "The sample",
    points=4,
    prompt="Set `y` to the last {sample_days:,} of {security}'s returns. The first {estimation_days:,} are for "
    "estimation and the rest are evaluated. Throughout, p = {p:g}, the portfolio is worth 1 and "
    "VaR is a positive loss. A forecast function gives one value per return, NaN before its first "
    "forecast.",
    answers=[Y],
    workings=workings,
    hints=[
        "`Returns` has a column for each security. Pick out one column, which gives a Series with dates.",
        "The sample is the end of that Series. Slice it by position, or use `tail`, and keep the dates.",
        "Change nothing else: the returns stay in decimals, with their mean. `len(y)` should be {sample_days:,}.",
    ],
)
