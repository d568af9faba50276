"""Reads a variance recursion off the series that it made, by regressing each day on the day before."""

from dataclasses import dataclass

import numpy as np

from riskgrader.authoring import Mistake, Trait
from riskgrader.authoring.extending import (
    Changes,
    Column,
    Evidence,
    Recipe,
    are_proportional,
    remembered_for_the_submission,
)

_DAYS = 600  # The last so many.
_EXACT = 1e-6
_RIGHT_FITS_DIFFER_BY = 1e-3


@dataclass(frozen=True)
class Recursion:
    """level(t) = constant + reaction * shock(t - lag) + memory * level(t - 1)"""

    level: str  # "variance" or "volatility".
    shock: str
    lag: int
    constant: float
    reaction: float
    memory: float


@remembered_for_the_submission
def read_recursion(series: Column, returns: Column) -> Recursion | None:
    """None unless one fits every day exactly. The series may be any multiple of a volatility."""
    sizes = np.abs(series.on_days_of(returns))
    days = np.flatnonzero(np.isfinite(sizes[2:]) & np.isfinite(sizes[1:-1]))[-_DAYS:] + 2
    if len(days) < 50:
        return None
    r = returns.values
    shocks = {"squared return": r**2, "size of the return": np.abs(r), "return, not squared": r}
    for level, levels in (("variance", sizes**2), ("volatility", sizes)):
        for shock, lag in ((shock, lag) for shock in shocks for lag in (1, 0, 2)):
            terms = np.column_stack([np.ones(len(days)), shocks[shock][days - lag], levels[days - 1]])
            scales = np.abs(terms).mean(axis=0) + 1e-300
            weights = np.linalg.lstsq(terms / scales, levels[days], rcond=None)[0] / scales
            is_exact = np.abs(terms @ weights - levels[days]).max() <= _EXACT * levels[days].mean()
            if is_exact and np.ptp(levels[days]) > _EXACT * levels[days].mean():
                return Recursion(level, shock, lag, *weights.tolist())
    return None


def _recursion_in(recipe: Recipe, evidence: Evidence) -> Recursion | None:
    if not (sample := recipe.step("returns")):
        return None
    returns, series = sample(), evidence.got.get("var") or evidence.got.get("sigma")
    if series is None and isinstance(residuals := evidence.got.get("z"), Column):
        with np.errstate(all="ignore"):
            series = returns.holding(returns.values / residuals.on_days_of(returns))
    return read_recursion(series, returns) if isinstance(series, Column) else None


def _other_shock(recipe: Recipe, evidence: Evidence) -> Changes | None:
    found = _recursion_in(recipe, evidence)
    is_usual = not found or (found.level, found.shock) == ("variance", "squared return")
    return None if is_usual or not found else {"level": found.level, "shock": found.shock}


def _same_day(recipe: Recipe, evidence: Evidence) -> Changes | None:
    return {} if (found := _recursion_in(recipe, evidence)) and found.lag == 0 else None


def _two_days_back(recipe: Recipe, evidence: Evidence) -> Changes | None:
    return {} if (found := _recursion_in(recipe, evidence)) and found.lag == 2 else None


def _other_weights(recipe: Recipe, evidence: Evidence) -> Changes | None:
    found = _recursion_in(recipe, evidence)
    pairs = ((got, recipe.values().get(key)) for key, got in evidence.got.items())
    series = [(got, want) for got, want in pairs if isinstance(got, Column) and isinstance(want, Column)]
    # A multiple of the right series has the right recursion, and goes wrong after it.
    is_only_rescaled = all(are_proportional(got, want, _RIGHT_FITS_DIFFER_BY) for got, want in series)
    return {"memory": max(found.memory, 0)} if found and not is_only_rescaled else None


RECURSION_SYMPTOMS = (
    Mistake(
        "recursion-uses-same-day",
        "look-ahead",
        "updates each day's variance with that day's own return",
        "The variance for day t is built from return t - 1. Store the day's value before you take in its return.",
        shows_in=_same_day,
    ),
    Mistake(
        "recursion-on-other-terms",
        ("method", "units"),
        "comes from a recursion for the {level} that takes in the {shock}",
        "The recursion is for the variance, and takes in the squared return. Take the square root only at the end.",
        credit=0.25,
        shows_in=_other_shock,
    ),
    Mistake(
        "recursion-a-day-behind",
        "window",
        "updates each day's variance with the return from two days before",
        "The variance for day t is built from return t - 1.",
        credit=0.25,
        shows_in=_two_days_back,
    ),
    Mistake(
        "recursion-with-other-weights",
        ("method", "units"),
        "has the right kind of recursion, but not the right numbers in it (yesterday's variance gets {memory:.3g})",
        "Print each weight and the constant just before the loop. Check their values, and that their units agree.",
        credit=0.25,
        traits=Trait.HIDES_MORE,
        shows_in=_other_weights,
    ),
)
