"""6.ex2: persistence for the second security.

Right: alpha, beta and their sum, all from either one model.
Follows through from their own normal or t fit of 6.ex1, and their own alpha and beta into the sum.

Marking scheme (generated)
- 1.33 of 4 points each: aapl_alpha, aapl_beta, aapl_persistence, within 0.0002 or rounded to 4+ places.
- 4 points besides for the written part, which a person marks by its rubric.
- An answer keeps 50% with: constant-mean, days-missing, demeaned, labels-swapped, other-mean, returns-altered,
  simple-returns.
- An answer keeps 25% with: alpha-beta-rescaled, fit-on-decimals, scaled-twice.
- An answer keeps 0% with: other-distribution, other-model, other-sample, other-security, parameter-moved-by-the-mean,
  parameter-one-place-early, persistence-formula, persistence-not-the-sum, two-fits-mixed.
- Two mistakes multiply, one that was charged earlier is free, and one with no name is held.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from riskgrader.authoring import Answer, Exercise, Mistake, Search, Trait, Uses, Written
from riskgrader.authoring.extending import Context, Field, Given, Known, Own
from riskgrader.checks.judging.choices import either_distribution, same_as, second
from riskgrader.checks.shared.fit_mistakes import WEIGHTS_RESCALED
from riskgrader.checks.week06.shared.fitting import SUM_OF_WEIGHTS, WEIGHT
from riskgrader.checks.week06.shared.mistakes import FITTING, PERSISTENCE, SWAPPED
from riskgrader.checks.week06.shared.own_fits import Allowed, from_fit
from riskgrader.exercises.common import APPLY


def figure(name: str, field: Field, dists: Allowed, mistakes: Sequence[Mistake], **options: Any) -> Answer:
    search = Search(f"{name} of {{second_security}}", **options)
    return from_fit(f"aapl_{name}", [field], second, dists, mistakes, search=search)


def with_own_beta(context: Context, alpha: Own) -> Iterator[Given]:
    if beta := context.own(BETA):
        terms = (alpha.values["alpha[1]"], beta.values["beta[1]"])
        total = sum(term for term in terms if isinstance(term, float))
        yield Given(beta if alpha.is_right else alpha, Known({"persistence": total}))


_ONE_PLACE_EARLY = [{"swapped": "by one place", "omega_unit": unit} for unit in (1e4, 1)]
MOVED_BY_THE_MEAN = Mistake(
    "parameter-moved-by-the-mean",
    "method",
    "is the parameter before the one that is meant, since a constant mean comes first in the list",
    "Read each parameter by its name, and fit a mean of zero.",
    lambda fit: [way if fit.mean == "constant" else {**way, "mean": "constant"} for way in _ONE_PLACE_EARLY],
    excused_by="constant-mean",
    traits=Trait.WORKING,
)
ONE_PLACE_EARLY = Mistake(
    "parameter-one-place-early",
    "method",
    "is the parameter before the one that is meant",
    "Omega comes first in the list, and Python counts from 0. Read each parameter by its name.",
    lambda fit: _ONE_PLACE_EARLY if fit.mean == "zero" else [],
    traits=Trait.WORKING,
)
MISTAKES = [SWAPPED, ONE_PLACE_EARLY, MOVED_BY_THE_MEAN, WEIGHTS_RESCALED, *FITTING]
ALPHA = figure("alpha", Field("alpha[1]", WEIGHT, words="alpha|\u03b1"), either_distribution, MISTAKES, is_shared=True)
same_model = partial(same_as, ALPHA, "dist", either_distribution)
BETA = figure("beta", Field("beta[1]", WEIGHT, words="beta|\u03b2"), same_model, MISTAKES, is_shared=True)
SUM = figure("persistence", SUM_OF_WEIGHTS, same_model, PERSISTENCE)
EXERCISE = Exercise(
    "6.ex2",
    "Persistence of {second_security}",
    points=4,
    prompt="From one of the two {second_security} models, take `aapl_alpha`, `aapl_beta` and `aapl_persistence`.",
    answers=[ALPHA, BETA, replace(SUM, uses=[Uses(ALPHA, with_own_beta), *SUM.uses])],
    written=Written(
        4,
        'In one sentence, what does this persistence mean? Do not say "the number is high".',
        "Half for saying that it measures how long a shock to volatility lasts. Half for reading "
        "their own figure: near one, shocks fade slowly. No credit for claiming that volatility "
        "itself is high, or for the forbidden phrase alone.",
        "Nearly all of a surprise in today's variance survives until tomorrow, so after a large "
        "move volatility needs weeks or months to settle back.",
        forbidden_phrase="the number is high",
        items=(
            (1 / 2, "Says that it measures how long a shock lasts"),
            (1 / 2, "Reads their own figure"),
        ),
    ),
    group=APPLY,
    topic=r"persist|half-life|halve|alpha|beta|shock|decay|fade|dies? ",
    hints=[
        "Read alpha and beta from one {second_security} fit, as you did in 6.5. All three numbers must come from "
        "the same fit.",
        "For the words, think about what happens to the variance in the days after a shock.",
    ],
)
