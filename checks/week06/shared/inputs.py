"""Explains a value by reading the fit that it came from: how its data and its model differ from those asked for.

Nothing is fitted here. So any mix of slips is recognised, however slow or unstable that fit would be to make again.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np

from riskgrader.authoring import Answer, Mistake
from riskgrader.authoring.extending import Column, Context, Market, Recipe, Slip
from riskgrader.checks.judging.fits import MadeFit, fits_made
from riskgrader.checks.shared import fit_mistakes, samples
from riskgrader.checks.week06.shared import mistakes
from riskgrader.checks.week06.shared.fitting import Fitting
from riskgrader.reference.garch import PERCENT, Fit, omega_factor

_MOST_FITS = 80
_SAME = 3e-6  # The data may have been saved to six decimals.
_CHANGED = 0.9  # Returns that correlate so well with a security's were made from them.


@dataclass(frozen=True, eq=False)
class Reading:
    """One of the student's fits, in the steps of a `Fitting`."""

    steps: dict[str, Any]
    is_whole: bool  # It has all of that security's days.
    change: Mistake | None  # What was done to the returns.
    fit: Fit
    returns: Column


def read_fits(answer: Answer, context: Context, right: Sequence[Recipe]) -> Iterator[tuple[tuple[Slip, ...], Recipe]]:
    """Each fit that is not a right one, with its slips against the right one that it is nearest to."""
    known = {mistake.name for mistake in answer.mistakes}
    bases = [recipe for recipe in right if isinstance(recipe, Fitting) and not recipe.from_sample_variance]
    readings = (_read(made, context.market) for made in fits_made(context.run)[:_MOST_FITS])
    distinct = {(*reading.steps.values(), reading.fit.loglikelihood): reading for reading in readings if reading}
    for reading in distinct.values() if bases else ():
        slips = {base: _slips(reading, base) for base in bases}
        fewest = min(map(len, slips.values()))
        nearest = (base for base in bases if fewest and len(slips[base]) == fewest)
        made = (reading.fit, reading.returns)
        # Right recipes may differ in steps that come after the fit.
        for recipe, base in {base.but(**reading.steps, made=made): base for base in [*nearest][::-1]}.items():
            if all(slip.mistake.name in known for slip in slips[base]):
                yield slips[base], recipe


def _slips(reading: Reading, asked: Fitting) -> tuple[Slip, ...]:
    steps = reading.steps
    by_step = {
        "ticker": samples.OTHER_SECURITY,
        "model": mistakes.OTHER_MODEL,
        "dist": mistakes.OTHER_DISTRIBUTION,
        "mean": fit_mistakes.CONSTANT_MEAN if steps["mean"] == "constant" else mistakes.OTHER_MEAN,
        "unit": mistakes.SCALED_TWICE,
        "scale": mistakes.DECIMAL_FIT if steps["scale"] == 1 else mistakes.OTHER_SCALE,
    }
    differing = (step for step in by_step if steps[step] != asked.step(step))
    slips = [Slip(by_step[step], {step: steps[step]}, {step: asked.step(step)}) for step in differing]
    of_the_data = (None if reading.is_whole else mistakes.OTHER_STRETCH, reading.change)
    return (*slips, *(Slip(mistake, {}) for mistake in of_the_data if mistake))


@lru_cache(maxsize=64)
def _read(made: MadeFit, market: Market) -> Reading | None:
    """None if it is not a model of the GARCH family, fitted to some security's returns."""
    used = np.isfinite(made.sigma.values)
    if not {"omega", "alpha[1]"} <= made.parameters.keys() or used.sum() < 100:
        return None
    given = made.returns[used]
    for ticker in market.tickers:
        whole = market.returns(ticker)
        if (own := _same_days(given, whole)) is None or not np.corrcoef(given.values, own.values)[0, 1] > _CHANGED:
            continue
        unit = 10.0 ** round(np.log10(given.values.std() / own.values.std()))
        fitted_unit = unit * made.rescaled_by
        scale = PERCENT if fitted_unit == PERCENT**2 else fitted_unit
        steps: dict[str, Any] = {"ticker": ticker, "model": made.model, "dist": made.dist, "mean": made.mean}
        steps |= {"scale": scale, "unit": fitted_unit / scale}
        parameters = dict(made.parameters)
        parameters["omega"] /= omega_factor(scale, parameters.get("delta", 2))
        fit = Fit(parameters, made.sigma.values[used] / scale, made.z.values[used], made.loglikelihood, True)
        # A mean that depends on earlier days uses up the first of them.
        is_whole = len(given) == len(whole) or (
            len(made.returns) == len(whole) and made.mean not in ("zero", "constant")
        )
        returns = own.holding(given.values / unit * steps["unit"])
        return Reading(steps, is_whole, _change(given.values / unit, own.values), fit, returns)
    return None


def _same_days(given: Column, whole: Column) -> Column | None:
    """The security's returns on the days that these seem to be for."""
    if given.dates is not None:
        own = given.holding(whole.on_days_of(given))
        return own if np.isfinite(own.values).all() else None
    if len(given) > len(whole):
        return None
    if len(given) < len(whole) - 100 or len(given) == len(whole):
        start = int(np.argmax(np.correlate(whole.values, given.values))) if len(given) < len(whole) else 0
        return whole[start : start + len(given)]
    # A few days were dropped, from anywhere.
    unit = 10.0 ** round(np.log10(given.values.std() / whole.values.std()))
    kept = whole[np.isin(whole.values.round(7), (given.values / unit).round(7))]
    return kept if len(kept) == len(given) else whole[-len(given) :]


def _change(given: Any, own: Any) -> Mistake | None:
    forms = ((None, own), (samples.SIMPLE_RETURNS, np.expm1(own)), (mistakes.DEMEANED, own - own.mean()))
    return next((mistake for mistake, form in forms if np.allclose(given, form, 0, _SAME)), samples.ALTERED_RETURNS)
