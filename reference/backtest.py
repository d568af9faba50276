"""Week 10: violations, and likelihood-ratio tests of their number and their timing.

Both tests take 0 log 0 as 0, so they are finite with no violations and with nothing else.
"""

from typing import NamedTuple

import numpy as np
import scipy

from riskgrader.reference import Floats


class Transitions(NamedTuple):
    """Counts of consecutive days: n01 is a quiet day followed by a violation."""

    n00: int
    n01: int
    n10: int
    n11: int


def find_violations(returns: Floats, var: Floats) -> Floats:
    """1 where the loss exceeds VaR, else 0. A loss equal to VaR is not a violation."""
    return (returns < -var).astype(float)


def violation_summary(violations: Floats, p: float) -> dict[str, float]:
    rate = float(violations.mean())
    return {"Violations": float(violations.sum()), "Rate": rate, "Rate / expected rate": rate / p}


def bernoulli_loglikelihood(quiet: float, violated: float, probability: float | None = None) -> float:
    """The log-likelihood of these counts, by default at the probability that fits them best."""
    if probability is None:
        probability = violated / max(quiet + violated, 1)
    return float(scipy.special.xlogy(violated, probability) + scipy.special.xlogy(quiet, 1 - probability))


def chi_squared_p_value(statistic: float, degrees_of_freedom: int = 1) -> float:
    return float(scipy.special.chdtrc(degrees_of_freedom, max(statistic, 0)))


def coverage_test(p: float, violations: Floats) -> dict[str, float]:
    """Kupiec's test that the probability of a violation is p."""
    violated = float(violations.sum())
    quiet = len(violations) - violated
    statistic = 2 * (bernoulli_loglikelihood(quiet, violated) - bernoulli_loglikelihood(quiet, violated, p))
    rate = violated / len(violations)
    return {"Observed rate": rate, "Test statistic": statistic, "p-value": chi_squared_p_value(statistic)}


def count_transitions(violations: Floats) -> Transitions:
    pairs = (2 * violations[:-1] + violations[1:]).astype(int)
    return Transitions(*np.bincount(pairs, minlength=4).tolist())


def independence_statistic(counts: Transitions, pooled: float | None = None) -> float:
    """Two probabilities, after a quiet day and after a violation, against one.

    The one is the rate over all transitions, unless `pooled` gives another, such as the rate over all days.
    """
    n00, n01, n10, n11 = counts
    separate = bernoulli_loglikelihood(n00, n01) + bernoulli_loglikelihood(n10, n11)
    return 2 * (separate - bernoulli_loglikelihood(n00 + n10, n01 + n11, pooled))


def independence_test(violations: Floats, pooled: float | None = None) -> dict[str, float]:
    """Christoffersen's test that a violation is as likely after a violation as after a quiet day."""
    counts = count_transitions(violations)
    statistic = independence_statistic(counts, pooled)
    return {**counts._asdict(), "Test statistic": statistic, "p-value": chi_squared_p_value(statistic)}
