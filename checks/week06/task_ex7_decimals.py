"""6.ex7: fitting decimals, and converting between the two scales.

Right: any result of the fit to decimals, stalled or not, for half of the marks; 100 squared; and n ln 100.
Follows through from their own sample.

Marking scheme (generated)
- 2 of 4 points: decimal_parameters; omega within 0.1% or rounded to 4+ places; alpha[1] and beta[1] within 0.0002 or
  rounded to 4+ places.
- 1 of 4 points: omega_factor, within 0.1%.
- 1 of 4 points: loglik_shift, within 0.5.
- 6 points besides for the written part, which a person marks by its rubric.
- An answer keeps 50% with: days-missing, jacobian-sign.
- An answer keeps 0% with: jacobian-formula, no-fit-on-decimals, not-a-decimal-fit, omega-factor, omega-factor-measured,
  other-security.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from collections.abc import Iterable
from dataclasses import dataclass, replace

from riskgrader.authoring import Exercise, Mistake, NumberAnswer, Tolerance, Uses, Written
from riskgrader.authoring.extending import UNNAMED, Context, Field, Known, Values
from riskgrader.checks.judging.experiments import FitOnDecimals, OfADecimalFit
from riskgrader.checks.shared.samples import OTHER_SECURITY, Sample, other_tickers
from riskgrader.checks.week06.shared.fitting import ALPHA, BETA, OMEGA, WEIGHT, Fitting
from riskgrader.checks.week06.shared.own_fits import own_sample
from riskgrader.exercises.common import EXTEND
from riskgrader.reference.garch import loglikelihood_shift, normal_loglikelihood, omega_factor, variance_path

# Stalled fits fall 1 to 70 short of the optimum on the course's 6,470 days; omega in other units, thousands.
SHORTFALL_PER_DAY = 0.02
_OMEGA_HINT = "Omega is part of a variance. What happens to a variance when the returns grow 100 times?"
_SHIFT_HINT = "Shrinking the returns raises each day's density by the same factor. Add that up, in natural logarithms."


@dataclass(frozen=True)
class DecimalFit(Fitting):
    """Where the optimiser stalls depends on the library and the data's rounding, so any near-optimum counts."""

    scale: float = 1

    def gives(self, fields: Iterable[Field], got: Values, *, naming: bool = False) -> bool:
        if not got or self._is_this_fit(fields, got):
            return True
        # Securities are alike enough for one's estimates to fit another fairly well.
        others = (self.changed(way) for way in other_tickers(self))
        return not naming and self._is_near_optimum(got) and not any(o and o._is_this_fit(fields, got) for o in others)

    def _is_this_fit(self, fields: Iterable[Field], got: Values) -> bool:
        return Known(self.values()).gives(fields, got)

    def _is_near_optimum(self, got: Values) -> bool:
        omega, alpha, beta = (float(str(got[name])) for name in ("omega", "alpha[1]", "beta[1]"))
        if not (omega > 0 and alpha >= 0 and beta >= 0 and alpha + beta < 1 + 1e-4):
            return False
        best, stalled = Fitting(self.source, self.ticker).fit(), self.fit()
        returns = self.returns().values
        path = variance_path(returns, omega / self.omega_unit, alpha, beta, stalled.sigma[0] ** 2)
        optimum = best.loglikelihood + loglikelihood_shift(len(returns))
        floor = min(optimum - SHORTFALL_PER_DAY * len(returns), stalled.loglikelihood - 1)
        return normal_loglikelihood(returns, path) >= floor


@dataclass(frozen=True)
class Conversion(Sample):
    factor: float = omega_factor()
    is_measured: bool = False
    shift: str = "n ln 100"

    def values(self) -> Values:
        days = len(self.returns())
        right = loglikelihood_shift(days)
        shifts = {"n ln 100": right, "minus n ln 100": -right, "2 n ln 100": 2 * right, "n ln 10": right / 2}
        shifts |= {"ln 100": right / days, "n log10 100": 2.0 * days}
        if self.shift == "the gap between the two fits":
            scaled, unscaled = (Fitting(self.source, self.ticker, scale=scale).fit() for scale in (100, 1))
            shifts[self.shift] = unscaled.loglikelihood - scaled.loglikelihood
        factor = self.factor
        if self.is_measured:
            scaled, unscaled = (Fitting(self.source, self.ticker, scale=scale).fit() for scale in (100, 1))
            factor *= scaled.parameters["omega"] / unscaled.parameters["omega"]
        return {"factor": float(factor), "shift": shifts[self.shift]}


def conversion(context: Context) -> list[Conversion]:
    return [Conversion(context.market, context.settings.security)]


def on_own_sample(kind: type[Sample]) -> list[Uses]:
    return [Uses(own_sample, lambda context, own: [kind(own.series("returns"))])]


DECIMAL_PARAMETERS = OfADecimalFit(
    "decimal_parameters",
    fields=[
        Field("omega", replace(OMEGA, decimals=4), (("omega", 0),)),
        Field("alpha[1]", WEIGHT, (ALPHA,)),
        Field("beta[1]", WEIGHT, (BETA,)),
    ],
    right=lambda context: [DecimalFit(context.market, context.settings.security)],
    mistakes=[
        Mistake(
            "not-a-decimal-fit",
            "units",
            "has an omega that is not in decimal units",
            "Fit the returns as they are, with arch's own rescaling off, and keep omega as it comes.",
            [{"omega_unit": unit, "scale": scale} for unit in (1e4, 100, 1e-4) for scale in (100, 1)],
        ),
        OTHER_SECURITY,
    ],
    uses=on_own_sample(DecimalFit),
    depth=1,
    weight=2,
)
OMEGA_FACTOR = NumberAnswer(
    "omega_factor",
    fields=[Field("factor", Tolerance(rel=1e-3))],  # It may be measured from two converged fits.
    right=conversion,
    mistakes=[
        Mistake(
            "omega-factor",
            "units",
            "is {factor:g}",
            _OMEGA_HINT,
            [{"factor": factor} for factor in (100, 1e-4, 0.01, 1, 10)],
        ),
        Mistake(
            "omega-factor-measured",
            "method",
            "is the ratio of your two fitted omegas",
            "The fit to decimals stops early, so the ratio is not the constant that theory gives.",
            [{"is_measured": True}],
        ),
    ],
    otherwise=replace(UNNAMED, hint=_OMEGA_HINT),
    may_be_typed=True,
)
LOGLIK_SHIFT = NumberAnswer(
    "loglik_shift",
    fields=[Field("shift", Tolerance(abs=0.5))],  # It may be typed to the nearest whole number; one day more adds 4.6.
    right=conversion,
    mistakes=[
        Mistake(
            "jacobian-sign",
            "sign",
            "has the wrong sign",
            "Decimal returns are packed more tightly, so their density is higher.",
            [{"shift": "minus n ln 100"}],
            credit=0.5,
        ),
        Mistake(
            "jacobian-formula",
            "method",
            "is {shift}",
            _SHIFT_HINT,
            [{"shift": s} for s in ("2 n ln 100", "n ln 10", "ln 100", "n log10 100", "the gap between the two fits")],
            where=r"\blog\d*\(",
        ),
    ],
    uses=on_own_sample(Conversion),
    depth=1,
    otherwise=replace(UNNAMED, hint=f"{_SHIFT_HINT} Then check the sign."),
    may_be_typed=True,
)
EXERCISE = Exercise(
    "6.ex7",
    "Decimals against percentages",
    points=4,
    prompt="Fit the normal model to {security}'s unscaled returns with `rescale=False`, with a zero mean. Keep "
    "its `omega`, `alpha[1]` and `beta[1]` under those labels in `decimal_parameters`, a dict or a Series, "
    "just as the optimiser left them. Set `omega_factor` to what omega is multiplied "
    "by when returns are multiplied by 100. Set `loglik_shift` to what must be added to the "
    "percentage-scale log-likelihood to put it on the decimal scale. Both are the exact constants "
    "that theory gives, not differences between your two fits.",
    answers=[DECIMAL_PARAMETERS, OMEGA_FACTOR, LOGLIK_SHIFT],
    extras=[FitOnDecimals("", weight=2, proves=[DECIMAL_PARAMETERS])],
    written=Written(
        6,
        "What does the scale of the returns do to the optimiser, the parameters and the likelihood?",
        "A third each. Optimiser: on decimals it can stop early, even while reporting success. "
        "Parameters: only omega has units. Likelihood: comparable only after the shift. Do not "
        "expect a failure flag, or equal alpha and beta.",
        "On decimals omega is a millionth of the other parameters, and the optimiser tends to stop "
        "near its starting values though it reports success. In theory alpha and beta are unchanged "
        "and omega shrinks by 100 squared. After adding n ln 100 the percentage fit has the higher "
        "likelihood, which shows that the decimal fit fell short.",
        items=(
            (1 / 3, "Explains the optimiser"),
            (1 / 3, "Explains the parameters"),
            (1 / 3, "Explains the likelihood"),
        ),
    ),
    group=EXTEND,
    topic=r"decimal|percent|scal(e|ing)|Jacobian|optimi[sz]er|converg|omega|starting val",
    choice="Do they have omega's factor, 100 squared, and the shift in log-likelihood, n ln 100?",
    telltale_code="decimal|unscaled",
    hints=[
        "Do not use your function here, since it multiplies by 100. Fit the decimal returns directly, with a zero"
        " mean as before, and keep the result's `params` even if arch warns.",
        "Omega is part of a variance. If every return is multiplied by a constant, what happens to a variance?",
        "A density must still integrate to one when its variable is rescaled. So each day's log density changes by"
        " the log of the scale. Are densities higher or lower in decimals, and how many days are there?",
    ],
)
