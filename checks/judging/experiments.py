"""Criteria that ask whether something was done, such as a fit or a timing, and not what value it gave."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from riskgrader.authoring import Answer, Mistake
from riskgrader.authoring.extending import Column, Context, Criterion, Fault, Known, Recipe, Verdict, missing, number
from riskgrader.checks.judging.fits import MadeFit, fits_made, is_multiple

_CLOCKS = {"time", "time_ns", "perf_counter", "process_time", "monotonic", "now", "default_timer", "timeit", "tqdm"}
_TIMING_MAGIC = re.compile(r"(?m)^[^#\n]*%time")
NEVER_ON_DECIMALS = Mistake(
    "no-fit-on-decimals",
    ("method", "units"),
    "does not come from a fit to decimals: every fit is given rescaled returns",
    "A fitting function that multiplies by 100, or `rescale=True`, undoes the experiment. "
    "Give arch the returns as they are.",
    where=r"rescale *= *True",
)


@dataclass(frozen=True, eq=False)
class FitOnDecimals(Criterion):
    def title(self, settings: Any) -> str:
        return "the fit to decimal returns"

    def catalogue(self) -> Iterable[Mistake]:
        return [NEVER_ON_DECIMALS]

    def judge(self, context: Context) -> Verdict:
        """The experiment is one model, fitted to the same returns as decimals and as percentages."""
        scene, made = context.scene, fits_made(context.run)
        assert scene
        here = [fit for fit in made if scene.is_under(fit.sighting, context.task)]
        # A fit that was left on decimals by mistake, in another task, is not this experiment.
        is_a_slip = "fit-on-decimals" in context.mistakes_made
        for fit in (fit for fit in (here if is_a_slip else made) if fit.is_on_decimals):
            if fit in here or any(_is_the_same_but_for_scale(fit, other) for other in made):
                return Verdict("right", is_inferred=True, evidence=[fit.sighting])
        if here:
            return Verdict(
                "wrong", [Fault.of(NEVER_ON_DECIMALS)], is_inferred=True, evidence=[fit.sighting for fit in here]
            )
        return missing()


def _is_the_same_but_for_scale(fit: MadeFit, other: MadeFit) -> bool:
    is_one_model = (fit.model, fit.dist) == (other.model, other.dist)
    return is_one_model and not other.is_on_decimals and is_multiple(fit.returns, other.returns)


@dataclass(frozen=True, eq=False)
class OfADecimalFit(Answer):
    """The optimiser may stall at the same starting values on any data, so it is the fit that shows the work."""

    def following(self, context: Context) -> Iterator[tuple[str, Recipe]]:
        yield from super().following(context)
        wanted = context.market.returns(context.settings.security)
        for names, returns, parameters in self._made(context):
            if names == {field.key for field in self.fields} and is_multiple(returns, wanted):
                yield "", parameters

    def concluded(self, verdict: Verdict, context: Context) -> Verdict:
        made = self._made(context)
        if verdict.state != "right" or not (verdict.attempt and context.program):
            return verdict
        if any(parameters.gives(self.fields, verdict.values) for *_, parameters in made):
            is_typed = verdict.values["beta[1]"] in context.program.numbers
            return replace(verdict, attempt=replace(verdict.attempt, is_confirmed=not is_typed))
        rescaled = (fit.parameters for fit in fits_made(context.run) if not fit.is_on_decimals)
        is_only_converted = any(fit.get("beta[1]") == verdict.values["beta[1]"] for fit in rescaled)
        if made or (context.run.may_fit_unseen and not is_only_converted):
            return verdict
        return replace(verdict, state="wrong", follows="", faults=[Fault.of(NEVER_ON_DECIMALS)])

    def _made(self, context: Context) -> list[tuple[frozenset[str], Column, Known]]:
        made = (fit for fit in fits_made(context.run) if fit.is_on_decimals)
        return [(frozenset(fit.parameters), fit.returns, Known(fit.parameters)) for fit in made]


@dataclass(frozen=True, eq=False, kw_only=True)
class Duration(Criterion):
    """Under another name it is enough that a clock is read, since no value is right or wrong."""

    of: Sequence[Criterion] = ()  # The work that is timed.

    def title(self, settings: Any) -> str:
        return "the run time"

    def judge(self, context: Context) -> Verdict:
        held = [value for value in context.run.held.get(self.name, {}).values() if value is not None]
        if not held:
            if program := context.program:
                is_timed = bool(program.called & _CLOCKS or _TIMING_MAGIC.search(program.document.code))
            else:  # IPython has made each magic into a call that names it.
                is_timed = not _CLOCKS.isdisjoint(re.findall(r"\w+(?=[('])", context.run.live_code))
            is_attempted = any(context.verdicts[criterion].is_answered for criterion in self.of)
            return Verdict("right", is_inferred=True) if is_timed and is_attempted else missing()
        if any(isinstance(seconds := number(value), float) and 0 < seconds < float("inf") for value in held):
            return Verdict("right")
        hint = "Read a clock before and after the loop, and subtract the first from the second."
        # Not the value itself, which differs from run to run.
        return Verdict("wrong", [Fault(("other",), "is not a positive number of seconds", hint)])

    def expected(self, context: Context) -> dict[str, Any]:
        return {self.name: "any positive number"}
