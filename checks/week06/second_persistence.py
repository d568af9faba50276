"""6.ex2: persistence for the second security."""

from collections.abc import Iterator
from dataclasses import replace

from riskgrader.checks.fits import WEIGHTS_RESCALED
from riskgrader.checks.week06.fit_mistakes import FITTING, PERSISTENCE, SWAPPED
from riskgrader.checks.week06.fitting import BOTH, PERSISTENCE_WORDS, WEIGHT
from riskgrader.checks.week06.own_fits import from_fit, like, second
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field
from riskgrader.marking.matches import Search, always
from riskgrader.marking.model import Check, Given
from riskgrader.marking.recipes import Known

MISTAKES = [SWAPPED, WEIGHTS_RESCALED, *FITTING]
ALPHA = from_fit(
    "aapl_alpha",
    [Field("alpha[1]", WEIGHT, words="alpha")],
    second,
    BOTH,
    MISTAKES,
    search=Search("alpha of {second_security}", is_shared=always),
)
same_model = like(ALPHA, "dist", lambda _: BOTH)
BETA = from_fit(
    "aapl_beta",
    [Field("beta[1]", WEIGHT, words="beta")],
    second,
    same_model,
    MISTAKES,
    search=Search("beta of {second_security}", is_shared=always),
)
_SUM = from_fit(
    "aapl_persistence",
    [Field("persistence", WEIGHT, words=PERSISTENCE_WORDS)],
    second,
    same_model,
    PERSISTENCE,
    search=Search("persistence of {second_security}"),
)


def follows(context: Context) -> Iterator[Given]:
    if (alpha := context.own(ALPHA)) and (beta := context.own(BETA)):
        terms = [alpha.values["alpha[1]"], beta.values["beta[1]"]]
        total = sum(term for term in terms if isinstance(term, float))
        yield Given(beta if alpha.is_right else alpha, Known({"persistence": total}))
    yield from _SUM.follows(context)


CHECK = Check("6.ex2", [ALPHA, BETA, replace(_SUM, follows=follows)])
