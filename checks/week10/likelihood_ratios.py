"""What the coverage and independence tests share: their mistakes, their hard cases and their tolerances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from riskgrader.checks.week10.backtests import Violations
from riskgrader.marking.cases import Case, Generated, generated
from riskgrader.marking.fields import labelled
from riskgrader.marking.functions import Breach, Probe, Property
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.tolerance import Tolerance
from riskgrader.reference.backtest import chi_squared_p_value

# Relative, since the wrong degrees of freedom vanish under an absolute tolerance; `1 - cdf` gives 0 below 1e-16.
P_VALUE = labelled("p-value", Tolerance(rel=1e-3, abs=1e-12, decimals=4), words=r"p.?val")
OTHER_CURVES: dict[str, Callable[[float], float]] = {
    "the chi-squared density": lambda statistic: stats.chi2.pdf(statistic, 1),
    "one tail of the normal": stats.norm.sf,
    "two tails of the normal": lambda statistic: 2 * stats.norm.sf(statistic),
}


@dataclass(frozen=True)
class LikelihoodRatio(Violations):
    factor: float = 1.0
    inverted: bool = False
    degrees_of_freedom: int = 1
    tail: str = "upper"
    curve: str = ""
    arithmetic: str = "safe"

    def verdict(self, statistic: float, counts: Sequence[float]) -> dict[str, float]:
        """`counts` are those whose logarithm is taken."""
        if self.arithmetic == "0 log 0" and not all(counts):
            return {"Test statistic": np.nan, "p-value": np.nan}
        statistic *= -self.factor if self.inverted else self.factor
        if self.curve:
            return {"Test statistic": statistic, "p-value": float(OTHER_CURVES[self.curve](statistic))}
        p_value = chi_squared_p_value(statistic, self.degrees_of_freedom)
        tails = {"upper": p_value, "lower": 1 - p_value, "doubled": 2 * p_value, "halved": p_value / 2}
        return {"Test statistic": statistic, "p-value": tails[self.tail]}


def flags(days: int, seed: int, rate: float) -> Generated:
    """Every transition occurs. It opens quietly and ends on a violation, so that n01 and n10 differ."""
    draws = f"np.random.default_rng({seed}).random({days - 6}) < {rate}"
    return generated(f"np.r_[0, 0, 1, 1, 0, {draws}, 1].astype(int)", days)


def constant(days: int, flag: int) -> Generated:
    return generated(f"[{flag}] * {days}", days)


def _is_finite(probe: Probe, case: Case) -> bool:
    values = probe.values(case)
    return values is not None and all(np.isfinite(value) for value in values.values() if isinstance(value, float))


def _breaks_down(probe: Probe, case: Case) -> Breach | None:
    is_only_here = _is_finite(probe, probe.function.examples[0]) and not _is_finite(probe, case)
    return probe.disagreement(case) if is_only_here else None


def _is_wrong_only_here(probe: Probe, case: Case) -> Breach | None:
    is_only_here = all(map(probe.agrees, probe.function.examples)) and not _breaks_down(probe, case)
    return probe.disagreement(case) if is_only_here else None


NO_FACTOR_TWO = Mistake(
    "factor-two",
    "method",
    "does not have the factor 2, or natural logarithms, in its statistic",
    "It is twice the difference in natural log-likelihoods that is chi-squared.",
    [{"factor": 0.5}, {"factor": 2.0}, {"factor": 1 / float(np.log(10))}],
    credit=0.5,
)
INVERTED = Mistake(
    "likelihood-ratio-inverted",
    ("sign", "method"),
    "has the two likelihoods the wrong way round, so its statistic is negative",
    "The unrestricted model always fits at least as well as the null.",
    [{"inverted": True}],
    credit=0.25,
)
DEGREES_OF_FREEDOM = Mistake(
    "degrees-of-freedom",
    "method",
    "uses {degrees_of_freedom} degrees of freedom",
    "Count how many more free probabilities the alternative has than the null.",
    [{"degrees_of_freedom": 2}, {"degrees_of_freedom": 3}],
    credit=0.5,
)
LOWER_TAIL = Mistake(
    "p-value-from-lower-tail",
    ("sign", "method"),
    "takes its p-value from the lower tail",
    "Large statistics count against the null, so the p-value is the chance of one at least this large.",
    [{"tail": "lower"}],
    credit=0.5,
)
SCALED_P_VALUE = Mistake(
    "p-value-rescaled",
    "method",
    "has a p-value that is {tail}",
    "The upper tail of the chi-squared already covers departures in both directions.",
    [{"tail": "doubled"}, {"tail": "halved"}],
    credit=0.5,
)
OTHER_CURVE = Mistake(
    "p-value-from-other-curve",
    "method",
    "takes its p-value from {curve}",
    "The statistic is chi-squared under the null, and a p-value is the area under that curve beyond it.",
    [{"curve": curve} for curve in OTHER_CURVES],
    credit=0.5,
)
ZERO_LOG_ZERO = Mistake(
    "zero-log-zero",
    "method",
    "breaks down when a count is zero",
    "Something that never happened adds nothing to a log-likelihood: take 0 log 0 as 0, and do not divide by zero.",
    [{"arithmetic": "0 log 0"}],
    credit=0.75,
)
WRONG_AT_ZERO = Mistake(
    "wrong-when-a-count-is-zero",
    "method",
    "is right in general, but not when a count is zero",
    "That case needs no special answer: with 0 log 0 taken as 0, the usual formula holds.",
    credit=0.75,
)
UNDERFLOW = Mistake(
    "likelihood-underflows",
    "method",
    "breaks down on a long series with many violations",
    "A product of thousands of probabilities rounds to zero. Add logarithms instead.",
    credit=0.75,
)
STATISTIC = r"stat|\blr\b"
EITHER = ("Test statistic", "p-value")
TEST_MISTAKES = (NO_FACTOR_TWO, INVERTED, DEGREES_OF_FREEDOM, LOWER_TAIL, SCALED_P_VALUE, OTHER_CURVE, ZERO_LOG_ZERO)


def hard_cases(zero_counts: Sequence[Case], long: Sequence[Case]) -> list[Property]:
    return [
        Property(ZERO_LOG_ZERO, _breaks_down, zero_counts),
        Property(WRONG_AT_ZERO, _is_wrong_only_here, zero_counts),
        Property(UNDERFLOW, lambda probe, case: _breaks_down(probe, case) or _is_wrong_only_here(probe, case), long),
    ]
