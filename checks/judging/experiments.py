"""Criteria that ask whether something was done, such as a fit or a timing, and not what value it gave."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from riskgrader.authoring import Column, Context, Fault, Known, Matches, Mistake, Recipe
from riskgrader.authoring.extending import Criterion, Rank, Verdict, entry, missing, number, read_fields
from riskgrader.checks.judging.fits import fits_made, is_multiple

_CLOCK = re.compile(r"(import|from) .*\btime|\.now\(|perf_counter|%time|tqdm")
NEVER_ON_DECIMALS = Mistake(
    "no-fit-on-decimals",
    ("method", "units"),
    "does not come from a fit to decimals: every fit is given rescaled returns",
    "A fitting function that multiplies by 100, or `rescale=True`, undoes the experiment. "
    "Give arch the returns as they are.",
)


def _is_decimal(sigma: Column) -> bool:
    return bool(np.nanmedian(sigma.values) < 0.1)


@dataclass(frozen=True, eq=False)
class FitOnDecimals(Criterion):
    def title(self, settings: Any) -> str:
        return "the fit to decimal returns"

    def catalogue(self) -> Iterable[Mistake]:
        return [NEVER_ON_DECIMALS]

    def judge(self, context: Context) -> Verdict:
        scene = context.scene
        assert scene
        ranks = [(scene.rank(fit, context.task), _is_decimal(sigma)) for fit, _, _, sigma in fits_made(context.run)]
        # A fit that was left on decimals by mistake, in another task, is not this experiment.
        is_a_slip = "fit-on-decimals" in context.mistakes_made
        if any(is_decimal and (rank == Rank.OWN or not is_a_slip) for rank, is_decimal in ranks):
            return Verdict("right", is_inferred=True)
        if any(rank == Rank.OWN for rank, _ in ranks):
            return Verdict("wrong", [Fault.of(NEVER_ON_DECIMALS)], is_inferred=True)
        return missing()


@dataclass(frozen=True, eq=False)
class OfADecimalFit(Matches):
    """The optimiser may stall at the same starting values on any data, so it is the fit that shows the work."""

    def accepted(self, context: Context) -> Iterator[tuple[str, Recipe]]:
        yield from super().accepted(context)
        wanted = context.market.returns(context.settings.security)
        for names, returns, parameters in self._made(context):
            if names == {field.key for field in self.fields} and is_multiple(returns, wanted):
                yield "", parameters

    def judge(self, context: Context) -> Verdict:
        verdict, made = super().judge(context), self._made(context)
        if verdict.state != "right" or not (verdict.attempt and context.program):
            return verdict
        if any(parameters.gives(self.fields, verdict.values) for *_, parameters in made):
            is_typed = verdict.values["beta[1]"] in context.program.numbers
            return replace(verdict, attempt=replace(verdict.attempt, is_confirmed=not is_typed))
        if made or context.run.may_fit_unseen:
            return verdict
        return replace(verdict, state="wrong", follows="", faults=[Fault.of(NEVER_ON_DECIMALS)])

    def _made(self, context: Context) -> list[tuple[frozenset[str], Column, Known]]:
        return [
            (names, returns, Known(read_fields(self.fields, entry(sighting.value, "params"))[0]))
            for sighting, names, returns, sigma in fits_made(context.run)
            if _is_decimal(sigma)
        ]


@dataclass(frozen=True, eq=False)
class Duration(Criterion):
    """Under another name it is enough that a clock is read, since no value is right or wrong."""

    of: Sequence[Criterion] = ()  # The work that is timed.

    def title(self, settings: Any) -> str:
        return "the run time"

    def judge(self, context: Context) -> Verdict:
        held = [value for value in context.run.held.get(self.name, {}).values() if value is not None]
        if not held:
            is_timed = not context.program or _CLOCK.search(context.program.document.code)
            is_attempted = any(context.verdicts[criterion].is_answered for criterion in self.of)
            return Verdict("right", is_inferred=True) if is_timed and is_attempted else missing()
        if any(isinstance(seconds := number(value), float) and 0 < seconds < float("inf") for value in held):
            return Verdict("right")
        hint = "Read a clock before and after the loop, and subtract the first from the second."
        # Not the value itself, which differs from run to run.
        return Verdict("wrong", [Fault(("other",), "is not a positive number of seconds", hint)])

    def expected(self, context: Context) -> dict[str, Any]:
        return {self.name: "any positive number"}
