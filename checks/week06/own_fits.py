"""The two walk-through fits, and what a student's own way of fitting gives for later answers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

import numpy as np

from riskgrader.checks.fits import COPIED_PARAMETERS
from riskgrader.checks.week06.fit_function import FIT_GARCH
from riskgrader.checks.week06.fit_mistakes import WHOLE_FIT
from riskgrader.checks.week06.fitting import FIT_FIELDS, SIGMA, VOLATILITY_UNITS, accepted, as_variances
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, series
from riskgrader.marking.matches import Matches, Search, always
from riskgrader.marking.model import Given, Own
from riskgrader.marking.recipes import Known, Mistake
from riskgrader.reference.garch import Distribution, Model
from riskgrader.runner.plain import Column

Tickers = Callable[[Context], Sequence[str]]


def first(context: Context) -> list[str]:
    return [context.settings.security]


def second(context: Context) -> list[str]:
    return [context.settings.second_security]


def either(context: Context) -> list[str]:
    return first(context) + second(context)


def own_fits(context: Context, ticker: str, dist: Distribution) -> Iterator[Own]:
    """Cheapest first: a fit that the student holds, their function's, and their code rerun on this security."""
    security = context.settings.security
    held = context.own(WALK_THROUGH[dist]) if ticker == security else None
    called = FIT_GARCH.own(context, context.market.returns(ticker), dist) if context.is_wrong(FIT_GARCH) else None
    yield from (own for own in (held, called) if own and "z" in own.values)
    if ticker != security and (swapped := context.own_with_swapped(WALK_THROUGH[dist], security, ticker)):
        yield from [swapped] * ("z" in swapped.values)


def own_sample(context: Context) -> Iterator[tuple[Own, Column]]:
    """The returns behind a wrong normal fit, which are its volatility times its residuals."""
    if (own := context.own(GARCH_NORMAL)) and not own.is_right:
        sigma, z = own.values["sigma"], own.values.get("z")
        if isinstance(sigma, Column) and isinstance(z, Column):
            key = ("own sample", z)
            recovered = context.memory.setdefault(key, z.holding(z.values * sigma.on_days_of(z)))
            if len(z) > 250 and 1e-3 < np.nanstd(recovered.values) < 0.2:
                yield own, recovered


def follows_from_fits(
    context: Context, tickers: Iterable[str], dists: Sequence[Distribution], model: Model
) -> Iterator[Given]:
    for ticker in tickers:
        for own in (own for dist in dists if model == "GARCH" for own in own_fits(context, ticker, dist)):
            alpha, beta = own.values["alpha[1]"], own.values["beta[1]"]
            assert isinstance(alpha, float) and isinstance(beta, float)
            values = {**own.values, "persistence": alpha + beta}
            yield Given(own, Known(values))
            if isinstance(sigma := own.values["sigma"], Column) and not own.is_right:
                returns = context.market.returns(ticker)
                yield Given(own, Known({**values, "z": returns.holding(returns.values / sigma.on_days_of(returns))}))
        if ticker == context.settings.security:
            for own, sample in own_sample(context):
                yield from (Given(own, fitting) for fitting in accepted(sample, [""], dists, model)[: len(dists)])


def from_fit(
    name: str,
    fields: Sequence[Field],
    tickers: Tickers,
    dists: Sequence[Distribution] | Callable[[Context], Sequence[Distribution]],
    mistakes: Sequence[Mistake],
    model: Model = "GARCH",
    **options: Any,
) -> Matches:
    """An answer that is read off a fit to any of these securities, with any of these distributions."""

    def allowed(context: Context) -> Sequence[Distribution]:
        return dists(context) if callable(dists) else dists

    # One number cannot tell two mistakes from a coincidence, and APARCH fits are too slow to try in pairs.
    is_one_number = len(fields) == 1 and fields[0].key not in ("sigma", "z")
    return Matches(
        name,
        fields,
        lambda context: accepted(context.market, tickers(context), allowed(context), model),
        mistakes,
        lambda context: follows_from_fits(context, tickers(context), allowed(context), model),
        depth=1 if is_one_number or model == "APARCH" else 2,
        **options,
    )


def like(
    earlier: Matches, step: str, otherwise: Callable[[Context], Sequence[Any]]
) -> Callable[[Context], Sequence[Any]]:
    """Where the task leaves a choice, a later answer must make the same one as an earlier one that is right."""

    def options(context: Context) -> Sequence[Any]:
        verdict = context.verdicts.get(earlier)
        if not (verdict and verdict.is_plainly_right):
            return otherwise(context)
        chosen = (getattr(recipe, step, None) for recipe in (*verdict.recipes, verdict.recipe))
        return list(dict.fromkeys(filter(None, chosen))) or otherwise(context)

    return options


def volatility_search(title: str, **options: Any) -> Search:
    """A fit is known by its volatility, which tells apart models whose parameters are nearly equal."""
    return Search(
        title, [Field("sigma", SIGMA, read=series)], is_daily=True, units=lambda _: (*VOLATILITY_UNITS, 1e4), **options
    )


def walk_through_fit(name: str, dist: Distribution, title: str) -> Matches:
    search = volatility_search(
        f"{title} fit to {{security}}",
        is_shared=always,
        also=lambda c: as_variances(accepted(c.market, first(c), [dist])),
    )
    options: dict[str, Any] = {"weight": 2, "copied": COPIED_PARAMETERS, "search": search, "is_reused": True}
    return from_fit(name, FIT_FIELDS, first, [dist], WHOLE_FIT, **options)


GARCH_NORMAL = walk_through_fit("garch_normal", "normal", "normal")
GARCH_T = walk_through_fit("garch_t", "t", "Student-t")
WALK_THROUGH: dict[Distribution, Matches] = {"normal": GARCH_NORMAL, "t": GARCH_T}
