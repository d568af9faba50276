"""6.ex5: the persistence of a security of the student's choice."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from riskgrader.checks.samples import OTHER_SECURITY
from riskgrader.checks.week06.fit_mistakes import PERSISTENCE
from riskgrader.checks.week06.fitting import BOTH, PERSISTENCE_WORDS, WEIGHT, Fitting
from riskgrader.checks.week06.normal_fit import NORMAL_PERSISTENCE
from riskgrader.checks.week06.own_fits import WALK_THROUGH, follows_from_fits, from_fit
from riskgrader.marking.choices import Choice, wrong_choice
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, Values, plain_label
from riskgrader.marking.matches import Search
from riskgrader.marking.model import Check, Own, Verdict

SAME_SECURITY = wrong_choice("same-security", "is the walk-through's own security", "Pick another column.")
MISREAD = wrong_choice(
    "less-persistent-chosen",
    "is not the security with the larger alpha + beta",
    "The closer alpha + beta is to one, the longer a shock lasts.",
)


def understand(words: str, context: Context) -> str | None:
    return next((ticker for ticker in context.market.tickers if plain_label(ticker) == plain_label(words)), None)


def others(context: Context) -> list[str]:
    return [ticker for ticker in context.market.tickers if ticker != context.settings.security]


def chosen(context: Context) -> list[str]:
    """With no student, as when the answers are listed, the second security stands as the example."""
    ticker = OTHER_TICKER.chosen(context) if context.verdicts else context.settings.second_security
    if context.run.last(OTHER_TICKER.name) is None and context.scene:
        # With no ticker named, any will do. The second security comes last, since 6.ex1 fits it too.
        return sorted(others(context), key=lambda other: other == context.settings.second_security)
    return [ticker] if ticker and ticker in others(context) else []


def is_of_the_second_security(verdict: Verdict, context: Context) -> bool:
    return bool(getattr(verdict.recipe, "ticker", "") == context.settings.second_security)


def persistences(context: Context, ticker: str) -> list[float]:
    return [Fitting(context.market, ticker, dist=dist).fit().persistence for dist in BOTH]


def persistence(values: Values) -> list[float]:
    return [value for value in [values["persistence"]] if isinstance(value, float)]


def winners(context: Context, theirs: Iterable[float], first: Iterable[float]) -> list[str]:
    pairs = [(mine, other) for mine in theirs for other in first]
    # Two fits on the bound differ only by noise, and then either is right.
    found = (
        getattr(context.verdicts[OTHER_PERSISTENCE].recipe, "ticker", "")
        if OTHER_PERSISTENCE in context.verdicts
        else ""
    )
    ahead = (
        [ticker for ticker in chosen(context) if len(chosen(context)) == 1 or ticker == found]
        if any(mine > other - 1e-6 for mine, other in pairs)
        else []
    )
    return ahead + ([context.settings.security] if any(other > mine - 1e-6 for mine, other in pairs) else [])


def right(context: Context) -> list[str]:
    own = context.own(OTHER_PERSISTENCE)
    theirs = [] if own and own.is_right else [p for ticker in chosen(context) for p in persistences(context, ticker)]
    theirs = persistence(own.values) if own and own.is_right else theirs
    return winners(context, theirs, persistences(context, context.settings.security))


def follows(context: Context) -> Iterator[tuple[Own, list[str]]]:
    if own := context.own(OTHER_PERSISTENCE):
        security, theirs = context.settings.security, persistence(own.values)
        yield own, winners(context, theirs, persistences(context, security))
        if earlier := context.own(NORMAL_PERSISTENCE):
            yield earlier, winners(context, theirs, persistence(earlier.values))
        for given in follows_from_fits(context, [security], BOTH, "GARCH"):
            yield given.source, winners(context, theirs, persistence(given.recipe.values()))


OTHER_TICKER = Choice("other_ticker", understand, others, SAME_SECURITY, weight=0.5)
OTHER_PERSISTENCE = from_fit(
    "other_persistence",
    [Field("persistence", WEIGHT, words=PERSISTENCE_WORDS)],
    chosen,
    BOTH,
    # With any security allowed, some stretch of days or mix of fits gives almost any persistence.
    [replace(m, only_repeated=True) if m.name in ("other-sample", "two-fits-mixed") else m for m in PERSISTENCE],
    weight=3,
    search=Search(
        "persistence of another security",
        mistakes=[replace(OTHER_SECURITY, ways=())],
        is_shared=is_of_the_second_security,
    ),
)
MORE_PERSISTENT = Choice("more_persistent", understand, right, MISREAD, follows, weight=1.5)


def doubt(context: Context) -> str:
    """A stale variable gives the second security's persistence again, under another's name."""
    code = context.scene.program.document.code if context.scene and context.scene.program else ""
    if code and not any(context.verdicts[fit].is_answered for fit in (*WALK_THROUGH.values(), NORMAL_PERSISTENCE)):
        return f"no fit to {context.settings.security} was found to compare it with"
    named = [t for t in others(context) if t != context.settings.second_security and re.search(rf"[\"'.]{t}\b", code)]
    is_stale = named and is_of_the_second_security(context.verdicts[OTHER_PERSISTENCE], context)
    return f"it is {context.settings.second_security}'s, although the code names {named[0]}" if is_stale else ""


def workings(context: Context) -> dict[str, object]:
    table = {ticker: dict(zip(BOTH, persistences(context, ticker), strict=True)) for ticker in context.market.tickers}
    return {"other_ticker": context.settings.second_security, "persistence by security": table}


CHECK = Check(
    "6.ex5",
    [OTHER_TICKER, OTHER_PERSISTENCE, MORE_PERSISTENT],
    workings=workings,
    beside=[NORMAL_PERSISTENCE],
    doubt=doubt,
)
