"""10.7: a figure of the returns and the three thresholds."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgrader.checks.week10.forecast_checks import column
from riskgrader.checks.week10.forecasts import course_forecast
from riskgrader.checks.week10.methods import own_var
from riskgrader.checks.week10.own_counts import own_samples
from riskgrader.checks.week10.own_units import units
from riskgrader.exercises.week10 import METHODS
from riskgrader.marking.context import Context
from riskgrader.marking.drawings import Drawing, draws
from riskgrader.marking.model import Check, Fault, Verdict, missing
from riskgrader.marking.recipes import Mistake
from riskgrader.runner.plain import Column

WRONG_SIDE = Mistake(
    "threshold-on-wrong-side",
    "sign",
    "is drawn among the gains",
    "A return breaks the threshold by falling below minus VaR, so that is the line to draw.",
    credit=0.5,
    excused_by="negative-var",
)
OTHER_UNITS = Mistake(
    "threshold-in-other-units",
    "units",
    "is drawn in other units than the returns",
    "Draw both in decimals, or both in percent.",
    credit=0.5,
)
NO_RETURNS = Mistake(
    "figure-without-returns",
    "other",
    "is drawn without the returns",
    "A threshold means something only beside the returns that may cross it.",
    credit=0.5,
)
# The factors on the returns and on VaR, and the mistake that each pair is.
_WRONG_PAIRINGS = [
    *(((unit, unit), WRONG_SIDE) for unit in (1, 100)),
    *(((1, -100), OTHER_UNITS), ((100, -1), OTHER_UNITS)),
]


@dataclass(frozen=True, eq=False)
class Threshold(Drawing):
    def label(self, settings: Any) -> str:
        return f"the {self.name} threshold"

    def catalogue(self) -> Iterable[Mistake]:
        return [WRONG_SIDE, OTHER_UNITS, NO_RETURNS]

    def judge(self, context: Context) -> Verdict:
        figures = context.run.figures
        samples = own_samples(context, own_var(context, self.name))
        with_returns = {
            factor: [lines for lines in figures if any(draws(lines, sample, [factor]) for sample in samples)]
            for factor in units(context)
        }
        right = [((unit, -unit), None) for unit in with_returns]
        for (on_returns, on_var), mistake in [*right, *_WRONG_PAIRINGS]:
            for var in self._series(context):
                if any(draws(lines, var, [on_var]) for lines in with_returns[on_returns]):
                    return Verdict("wrong", [Fault.of(mistake)]) if mistake else Verdict("right")
        if any(draws(lines, var, (-1, 1, -100, 100)) for var in self._series(context) for lines in figures):
            return Verdict("wrong", [Fault.of(NO_RETURNS)])
        absent = missing("is on no figure", "Draw the returns and minus each VaR series on one figure.")
        return Verdict("wrong", absent.faults) if any(len(lines) > 1 for lines in with_returns[1]) else absent

    def _series(self, context: Context) -> Iterator[Column]:
        """The reference's series, and the student's own with either sign if theirs is negative."""
        yield course_forecast(self.name, context.market, context.settings).series()
        if own := own_var(context, self.name):
            yield column(own)
            if np.nanmedian(column(own).values) < 0:
                yield column(own).holding(-column(own).values)


CHECK = Check("10.7", [Threshold(method) for method in METHODS])
