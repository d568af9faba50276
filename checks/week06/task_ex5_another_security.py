"""6.ex5: the persistence of a security of the student's choice.

Right: any security but the first, its alpha + beta under either model, and which of the two is more persistent.
Follows through from their own way of fitting, and their own two persistences into the choice.

Marking scheme (generated)
- 0.5 of 5 points: other_ticker.
- 3 of 5 points: other_persistence, within 0.0002 or rounded to 4+ places.
- 1.5 of 5 points: more_persistent.
- An answer keeps 50% with: constant-mean, days-missing, demeaned, other-mean, returns-altered, simple-returns.
- An answer keeps 25% with: fit-on-decimals, scaled-twice.
- An answer keeps 0% with: less-persistent-chosen, other-distribution, other-model, other-sample, other-security,
  persistence-formula, persistence-not-the-sum, same-security, two-fits-mixed.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from riskgrader.authoring import Exercise, Mistake, Search, WordAnswer
from riskgrader.authoring.extending import Context, Earlier, Own
from riskgrader.checks.judging.choices import (
    MorePersistent,
    chosen_security,
    either_distribution,
    first,
    others,
)
from riskgrader.checks.judging.reading import ticker_meant
from riskgrader.checks.shared.samples import OTHER_SECURITY
from riskgrader.checks.week06.shared.fitting import BOTH, SUM_OF_WEIGHTS, Fitting
from riskgrader.checks.week06.shared.mistakes import PERSISTENCE
from riskgrader.checks.week06.shared.own_fits import earlier_fits, from_fit
from riskgrader.checks.week06.task5_normal_fit import NORMAL_PERSISTENCE
from riskgrader.exercises.common import COMPARE

SAME_SECURITY = Mistake("same-security", "method", "is the walk-through's own security", "Pick another column.")
MISREAD = Mistake(
    "less-persistent-chosen",
    "method",
    "is not the security with the larger alpha + beta",
    "The closer alpha + beta is to one, the longer a shock lasts.",
)


def own_comparisons(context: Context) -> Iterator[tuple[Own, list[str]]]:
    if own := context.own(OTHER_PERSISTENCE):
        yield own, RIGHT.between(context, [own.values], RIGHT.fits(context, first(context)))
        for earlier in Earlier(NORMAL_PERSISTENCE)(context):
            yield earlier, RIGHT.between(context, [own.values], [earlier.values])
        for given in earlier_fits(first, either_distribution, "GARCH", OTHER_PERSISTENCE, context):
            yield given.source, RIGHT.between(context, [own.values], [given.recipe.values()])


def workings(context: Context) -> dict[str, object]:
    market = context.market
    table = {t: {dist: Fitting(market, t, dist=dist).fit().persistence for dist in BOTH} for t in market.tickers}
    return {"other_ticker": context.settings.second_security, "persistence by security": table}


OTHER_TICKER = WordAnswer("other_ticker", understand=ticker_meant, right=others, mistake=SAME_SECURITY, weight=0.5)
OTHER_PERSISTENCE = from_fit(
    "other_persistence",
    [SUM_OF_WEIGHTS],
    partial(chosen_security, OTHER_TICKER),
    BOTH,
    PERSISTENCE,
    weight=3,
    search=Search(
        "persistence of another security",
        mistakes=[replace(OTHER_SECURITY, ways=())],
    ),
)
RIGHT = MorePersistent(OTHER_PERSISTENCE)
EXERCISE = Exercise(
    "6.ex5",
    "Another security",
    points=5,
    prompt="Set `other_ticker` to any security but {security}, and `other_persistence` to its persistence "
    'under either model. Set `more_persistent` to that ticker or `"{security}"`.',
    answers=[
        OTHER_TICKER,
        OTHER_PERSISTENCE,
        WordAnswer(
            "more_persistent",
            understand=ticker_meant,
            right=RIGHT,
            mistake=MISREAD,
            follows=own_comparisons,
            weight=1.5,
        ),
    ],
    group=COMPARE,
    topic=r"(more|less|as) persistent|(than|with|to|from) {security}|{security}.s"
    r"|another (security|stock)|other (security|stock)",
    choice="Do they say rightly whether their security or {security} is the more persistent?",
    workings=workings,
    beside=[NORMAL_PERSISTENCE],
    hints=[
        "Choose a name from `Returns.columns`, fit it with your function, and add alpha and beta.",
        "Compare that with {security}'s persistence from 6.5. The larger is the more persistent.",
    ],
)
