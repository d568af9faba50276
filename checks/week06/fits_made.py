"""Under the student's own names, what two tasks ask for is that a fit was made."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from riskgrader.checks.own_names import fits_made
from riskgrader.marking.context import Context
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.model import Criterion, Fault, Verdict, missing
from riskgrader.marking.recipes import Mistake
from riskgrader.marking.scene import Rank

NEVER_ON_DECIMALS = Mistake(
    "no-fit-on-decimals",
    ("method", "units"),
    "does not come from a fit to decimals: every fit is given rescaled returns",
    "A fitting function that multiplies by 100, or `rescale=True`, undoes the experiment. "
    "Give arch the returns as they are.",
)


def is_in_a_function(leaf: Leaf, context: Context) -> bool:
    program, lines = context.scene.program if context.scene else None, leaf.sighting.lines
    is_fit = leaf.how == "fitted" or not fits_made(context.run)  # A likelihood may be written by hand.
    inside = (f for f in program.functions if f.name != "main") if program and lines and is_fit else ()
    return any(function.cell == lines[-1][0] and lines[-1][1] in function.lines for function in inside)


def has_fit_on_decimals(context: Context) -> bool:
    """For any security. The volatility shows the scale that arch really used."""
    return any(
        len(returns) > 250 and np.nanmedian(sigma.values) < 0.1 for _, _, returns, sigma in fits_made(context.run)
    )


@dataclass(frozen=True, eq=False)
class FitOnDecimals(Criterion):
    def title(self, settings: Any) -> str:
        return "the fit to decimal returns"

    def catalogue(self) -> Iterable[Mistake]:
        return [NEVER_ON_DECIMALS]

    def judge(self, context: Context) -> Verdict:
        scene = context.scene
        assert scene
        ranks = [
            (scene.rank(s, context.task), np.nanmedian(sigma.values) < 0.1) for s, _, _, sigma in fits_made(context.run)
        ]
        # A fit that was left on decimals by mistake, in another task, is not this experiment.
        is_a_slip = any(slip.mistake.name == "fit-on-decimals" for v in context.verdicts.values() for slip in v.slips)
        if any(is_decimal and (rank == Rank.OWN or not is_a_slip) for rank, is_decimal in ranks):
            return Verdict("right", is_inferred=True)
        if any(rank == Rank.OWN for rank, _ in ranks):
            return Verdict("wrong", [Fault.of(NEVER_ON_DECIMALS)], is_inferred=True)
        return missing()
