"""What the coverage and independence tests share: their mistakes, their hard cases and their tolerances."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import scipy

from riskgrader.authoring import Mistake, Tolerance
from riskgrader.authoring.extending import Changes, Evidence, Recipe, generated, labelled
from riskgrader.checks.judging.properties import ZERO_LOG_ZERO
from riskgrader.checks.week10.shared.backtests import Violations
from riskgrader.reference.backtest import chi_squared_p_value

# Relative, since the wrong degrees of freedom vanish under an absolute tolerance; `1 - cdf` gives 0 below 1e-16.
P_VALUE = labelled("p-value", Tolerance(rel=1e-3, abs=1e-12, decimals=4), words=r"p.?val", kin=r"\bp\b|\bpv")
OTHER_CURVES: dict[str, Callable[[float], float]] = {
    "the chi-squared density": lru_cache(maxsize=1000)(lambda statistic: scipy.stats.chi2.pdf(statistic, 1)),
    "one tail of the normal": lambda statistic: scipy.special.ndtr(-statistic),
    "two tails of the normal": lambda statistic: 2 * scipy.special.ndtr(-statistic),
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


_WRITTEN_OUT = 30  # So many days are shown as a list.


def flags(days: int, seed: int, rate: float) -> object:
    """Every transition occurs. It opens quietly and ends on a violation, so that n01 and n10 differ."""
    if days <= _WRITTEN_OUT:
        middle = str((np.random.default_rng(seed).random(days - 6) < rate).astype(int).tolist())[1:-1]
    else:
        middle = f"*(np.random.default_rng({seed}).random({days - 6}) < {rate})"
    return generated(f"[0, 0, 1, 1, 0, {middle}, 1], dtype=int", days)


def constant(days: int, flag: int) -> object:
    return generated(f"[{flag}] * {days}", days)


NO_FACTOR_TWO = Mistake(
    "factor-two",
    "method",
    "does not have the factor 2, or natural logarithms, in its statistic",
    "It is twice the difference in natural log-likelihoods that is chi-squared.",
    [{"factor": 0.5}, {"factor": 2.0}, {"factor": 1 / float(np.log(10))}],
    credit=0.5,
)
RATIO_INVERTED = Mistake(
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
    where=r"chi2\.(sf|cdf|pdf)\(",
)
LOWER_TAIL = Mistake(
    "p-value-from-lower-tail",
    ("sign", "method"),
    "takes its p-value from the lower tail",
    "Large statistics count against the null, so the p-value is the chance of one at least this large.",
    [{"tail": "lower"}],
    credit=0.5,
    where=r"chi2\.(sf|cdf|pdf)\(",
)
SCALED_P_VALUE = Mistake(
    "p-value-rescaled",
    "method",
    "has a p-value that is {tail}",
    "The upper tail of the chi-squared already covers departures in both directions.",
    [{"tail": "doubled"}, {"tail": "halved"}],
    credit=0.5,
    where=r"\.(sf|cdf)\(",
)
OTHER_CURVE = Mistake(
    "p-value-from-other-curve",
    "method",
    "takes its p-value from {curve}",
    "The statistic is chi-squared under the null, and a p-value is the area under that curve beyond it.",
    [{"curve": curve} for curve in OTHER_CURVES],
    credit=0.5,
    where=r"chi2\.(sf|cdf|pdf)\(",
)


def departs_at(key: str, after: Sequence[str]) -> Callable[[Recipe, Evidence], Changes | None]:
    """For an answer whose `after` values are there and right, and whose next one is not."""

    def shows_in(recipe: Recipe, evidence: Evidence) -> Changes | None:
        got, right = evidence.got, recipe.values()
        agree = {name: _NEAR.accepts(got[name], right[name]) for name in got.keys() & right.keys()}
        earlier = [agree[name] for name in after if name in agree]
        return {} if earlier and all(earlier) and not agree.get(key, True) else None

    return shows_in


_NEAR = Tolerance(rel=1e-3, decimals=3)
NOT_ITS_P_VALUE = Mistake(
    "p-value-not-of-statistic",
    "method",
    "has the right statistic, but a p-value that is not the chi-squared tail beyond it",
    "Use the survival function of the chi-squared with one degree of freedom.",
    credit=0.5,
    shows_in=departs_at("p-value", ["Test statistic"]),
)
NOT_THE_RATIO = Mistake(
    "statistic-not-the-likelihood-ratio",
    "method",
    "starts from the right counts, but its statistic is not their likelihood ratio",
    "Write out both log-likelihoods term by term, each count beside the log of its own probability. "
    "The statistic is twice their difference.",
    credit=0.25,
    shows_in=departs_at("Test statistic", ["Observed rate", "n00", "n01", "n10", "n11"]),
)
STATISTIC = r"\bstat(s|istic)?\b|\blr|likelihood.ratio"
EITHER = ("Test statistic", "p-value")
TEST_MISTAKES = (
    NO_FACTOR_TWO,
    RATIO_INVERTED,
    DEGREES_OF_FREEDOM,
    LOWER_TAIL,
    SCALED_P_VALUE,
    OTHER_CURVE,
    ZERO_LOG_ZERO,
    NOT_ITS_P_VALUE,
    NOT_THE_RATIO,
)
