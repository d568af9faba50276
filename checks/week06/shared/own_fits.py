"""The two walk-through fits, and what a student's own way of fitting gives for later answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, product
from typing import Any

import numpy as np

from riskgrader.authoring import Answer, Mistake, Repeated, Search, Uses, WordAnswer
from riskgrader.authoring.extending import (
    Column,
    Context,
    Earlier,
    Field,
    Given,
    Known,
    Own,
    Recipe,
    remembered_for_the_submission,
    series,
)
from riskgrader.checks.judging.choices import favoured, favoured_by_own_table, first, others, second
from riskgrader.checks.judging.units import VOLATILITY_UNITS, doubt_of_the_period
from riskgrader.checks.shared.fit_mistakes import COPIED_PARAMETERS
from riskgrader.checks.week06.shared.fitting import BOTH, FIT_FIELDS, SIGMA, Fitting, accepted, as_variances
from riskgrader.checks.week06.shared.inputs import read_fits
from riskgrader.checks.week06.shared.mistakes import HIGHER_PREFERRED, WHOLE_FIT
from riskgrader.checks.week06.task4_fit_function import FIT_GARCH
from riskgrader.reference.garch import Distribution, Model

Allowed = Callable[[Context], Sequence[Any]]


def own_fits(tickers: Allowed, dists: Allowed, context: Context) -> Iterator[Own]:
    """Cheapest first: a fit that the student holds, their function's, and their code run on this security."""
    security = context.settings.security
    for ticker, dist in product(tickers(context), dists(context)):
        held = Earlier(WALK_THROUGH[dist])(context) if ticker == security else []
        yield from (own for own in chain(held, _repeated(ticker, dist)(context)) if "z" in own.values)


def _repeated(ticker: str, dist: Distribution) -> Repeated:
    return Repeated(
        WALK_THROUGH[dist],
        FIT_GARCH,
        arguments=lambda context: {"returns": context.market.returns(ticker), "dist": dist},
        swapping=lambda settings: (settings.security, ticker),
    )


def own_sample(context: Context) -> Iterator[Own]:
    """The returns behind a wrong normal fit, which are its volatility times its residuals."""
    if (own := context.own(GARCH_NORMAL)) and not own.is_right and "z" in own.values:
        returns = _product(own.series("z"), own.series("sigma"))
        if len(returns) > 250 and 1e-3 < np.nanstd(returns.values) < 0.2:
            yield replace(own, values={"returns": returns})


@remembered_for_the_submission  # So that each fit to them is made once.
def _product(z: Column, sigma: Column) -> Column:
    return z.holding(z.values * sigma.on_days_of(z))


def read_off(ticker: str, context: Context, fit: Own) -> Iterator[Recipe]:
    """The figures that come from a fit of the student's own."""
    terms = (fit.values[name] for name in ("alpha[1]", "beta[1]"))
    values = {**fit.values, "persistence": sum(term for term in terms if isinstance(term, float))}
    yield Known(values)
    if not fit.is_right:
        returns = context.market.returns(ticker)
        yield Known({**values, "z": returns.holding(returns.values / fit.series("sigma").on_days_of(returns))})


def earlier_fits(tickers: Allowed, dists: Allowed, model: Model, answer: Answer, context: Context) -> Iterator[Given]:
    """An answer about a fit uses the student's own fit of that model, and their own sample."""
    for ticker in tickers(context):
        if model == "GARCH":
            earlier = Uses(partial(own_fits, partial(_just, [ticker]), dists), partial(read_off, ticker))
            yield from earlier(answer, context)
        for own in own_sample(context) if ticker == context.settings.security else ():
            yield from (Given(own, Fitting(own.series("returns"), model=model, dist=dist)) for dist in dists(context))


def _just(options: Sequence[Any], context: Context) -> Sequence[Any]:
    return options


def from_fit(
    name: str,
    fields: Sequence[Field],
    tickers: Allowed,
    dists: Sequence[Distribution] | Allowed,
    mistakes: Sequence[Mistake],
    model: Model = "GARCH",
    uses: Sequence[Uses] = (),
    **options: Any,
) -> Answer:
    """An answer that is read off a fit to any of these securities, with any of these distributions."""

    def right(context: Context) -> list[Fitting]:
        every = first(context) + others(context) if tickers not in (first, second) else tickers(context)
        return accepted(context.market, every, BOTH if callable(dists) else dists, model)

    # One number cannot tell two mistakes from a coincidence, and APARCH fits are too slow to try in pairs.
    is_one_number = len(fields) == 1 and fields[0].key not in ("sigma", "z")
    return Answer(
        name,
        fields=fields,
        right=right,
        mistakes=mistakes,
        uses=[partial(earlier_fits, tickers, dists if callable(dists) else partial(_just, dists), model), *uses],
        only={"ticker": tickers} | ({"dist": dists} if callable(dists) else {}),
        depth=1 if is_one_number or model == "APARCH" else 2,
        read_inputs=read_fits,
        **options,
    )


def preference(name: str, rows: Mapping[str, Answer], meant: Callable[[str, Context], str | None]) -> WordAnswer:
    return WordAnswer(
        name,
        understand=meant,
        right=partial(favoured, rows),
        mistake=HIGHER_PREFERRED,
        follows=partial(favoured_by_own_table, rows),
    )


def volatility_search(title: str, **options: Any) -> Search:
    """A fit is known by its volatility, which tells apart models whose parameters are nearly equal."""
    fields, units = [Field("sigma", SIGMA, read=series)], (*VOLATILITY_UNITS, 1e4)
    return Search(title, fields, is_daily=True, units=units, doubt=doubt_of_the_period, **options)


def walk_through_fit(name: str, dist: Distribution, title: str) -> Answer:
    search = volatility_search(
        f"{title} fit to {{security}}",
        is_shared=True,
        also=lambda c: as_variances(accepted(c.market, first(c), [dist])),
    )
    options: dict[str, Any] = {"weight": 2, "copied": COPIED_PARAMETERS, "search": search, "is_reused": True}
    return from_fit(name, FIT_FIELDS, first, [dist], WHOLE_FIT, **options)


GARCH_NORMAL = walk_through_fit("garch_normal", "normal", "normal")
GARCH_T = walk_through_fit("garch_t", "t", "Student-t")
WALK_THROUGH: dict[Distribution, Answer] = {"normal": GARCH_NORMAL, "t": GARCH_T}
