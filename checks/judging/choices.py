"""Where a task leaves the student a choice: which securities and models are allowed, and which option is right."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np

from riskgrader.authoring import Answer, WordAnswer
from riskgrader.authoring.extending import Context, Own, Values, aligned


def first(context: Context) -> list[str]:
    return [context.settings.security]


def second(context: Context) -> list[str]:
    return [context.settings.second_security]


def either(context: Context) -> list[str]:
    return first(context) + second(context)


def others(context: Context) -> list[str]:
    """The second security comes last, since another exercise fits it too."""
    tickers = (ticker for ticker in context.market.tickers if ticker != context.settings.security)
    return sorted(tickers, key=lambda ticker: ticker == context.settings.second_security)


def same_as(
    earlier: Answer, step: str, otherwise: Callable[[Context], Sequence[Any]], context: Context
) -> Sequence[Any]:
    """A later answer must make the same choice as an earlier one that is right."""
    verdict = context.verdicts.get(earlier)
    recipes = (*verdict.recipes, verdict.recipe) if verdict and verdict.is_plainly_right else ()
    chosen = (recipe.step(step) for recipe in recipes if recipe and recipe.step(step))
    return list(dict.fromkeys(chosen)) or otherwise(context)


def same_security(earlier: Answer, context: Context) -> Sequence[str]:
    """A known mistake in the earlier answer still shows which security it is for."""
    verdict = context.verdicts.get(earlier)
    mistaken = verdict.recipe if verdict and verdict.is_by_name and verdict.slips else None
    if mistaken and mistaken.step("ticker") in either(context):
        return [mistaken.step("ticker")]
    return same_as(earlier, "ticker", either, context)


def either_distribution(context: Context) -> list[str]:
    return ["normal", "t"]


def chosen_security(choice: WordAnswer, context: Context) -> list[str]:
    """If none is named, any will do. With no student, as when the answers are listed, the second is the example."""
    if choice.held(context) is None and context.scene:
        return others(context)
    ticker = choice.chosen(context) if context.verdicts else context.settings.second_security
    return [ticker] if ticker and ticker in others(context) else []


@dataclass(frozen=True)
class MorePersistent:
    """The right options. `theirs.right` has both models for every security."""

    theirs: Answer

    def __call__(self, context: Context) -> list[str]:
        own = context.own(self.theirs)
        mine = [own.values] if own and own.is_right else self.fits(context, self.theirs.only["ticker"](context))
        return self.between(context, mine, self.fits(context, first(context)))

    def fits(self, context: Context, tickers: Collection[str]) -> list[Values]:
        usual = (r for r in self.theirs.right(context) if not r.step("from_sample_variance"))
        return [recipe.values() for recipe in usual if recipe.step("ticker") in tickers]

    def between(self, context: Context, theirs: Iterable[Values], firsts: Iterable[Values]) -> list[str]:
        gaps = [float(np.subtract(*aligned(a["persistence"], b["persistence"]))[0]) for a, b in product(theirs, firsts)]
        chosen, verdict = self.theirs.only["ticker"](context), context.verdicts.get(self.theirs)
        found = verdict and verdict.recipe and verdict.recipe.step("ticker")
        # Two fits on the bound differ only by noise, and then either is right.
        ahead = [ticker for ticker in chosen if len(chosen) == 1 or ticker == found] * any(g > -1e-6 for g in gaps)
        return ahead + first(context) * any(gap < 1e-6 for gap in gaps)


def _best(rows: Mapping[str, Values]) -> list[str]:
    shared = (name for name in ("AIC", "BIC") if all(name in row for row in rows.values()))
    return [min(rows, key=lambda label: float(str(rows[label][name]))) for name in shared]


def favoured(rows: Mapping[str, Answer], context: Context) -> list[str]:
    """The models that AIC or BIC favours. `rows` are the table's rows, by the word that chooses each."""
    owns = {label: context.own(row) for label, row in rows.items()}
    if all(own and own.is_right for own in owns.values()):
        return _best({label: own.values for label, own in owns.items() if own})
    tables = product(*(row.recipes(context) for row in rows.values()))
    comparable = (fits for fits in tables if len({fit.step("ticker") for fit in fits}) == 1)
    return [best for fits in comparable for best in _best(dict(zip(rows, (f.values() for f in fits), strict=True)))]


def favoured_by_own_table(rows: Mapping[str, Answer], context: Context) -> Iterator[tuple[Own, list[str]]]:
    owns = {label: own for label, row in rows.items() if (own := context.own(row))}
    if len(owns) == len(rows):
        yield min(owns.values(), key=lambda own: own.is_right), _best({k: own.values for k, own in owns.items()})
