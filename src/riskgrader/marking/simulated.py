"""A simulated number is right if it is within the solution's own noise, and comes from a simulation."""

import re
from dataclasses import dataclass, replace
from statistics import fmean

from riskgrader.marking.answers import Answer
from riskgrader.marking.context import Context
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.recipes import Mistake, Trait
from riskgrader.marking.verdicts import UNNAMED, Fault, Verdict

WITHIN_NOISE = 4  # Standard deviations.
_SUSPECT = 2.5  # Beyond so many, the work is run on other seeds too.
_OTHER_SEEDS = (1, 2, 3)
_DRAWS = re.compile(r"(?i)random|\brvs\b|\.sample\(|resample|bootstrap|qmc|simulat\w{1,80}\(")

NOT_SIMULATED = Mistake(
    "not-simulated",
    ("method", "hard-coded"),
    "does not come from a simulation: your code draws no random numbers",
    "The task asks for random draws, and for a figure that is worked out from them.",
    traits=Trait.CHARGED_EACH_TIME,
)


def moves_with_the_seed(leaf: Leaf, context: Context) -> bool:
    other = context.reseeded(_OTHER_SEEDS[0])
    return not other or leaf.again(other.run) != leaf.value


@dataclass(frozen=True, eq=False)
class SimulatedAnswer(Answer):
    """`compute` takes a `seed`, and returns a number or a small table."""

    def concluded(self, verdict: Verdict, context: Context) -> Verdict:
        attempt, field = verdict.attempt, self.fields[0]
        if not (attempt and context.program and isinstance(value := attempt.values.get(field.key), float)):
            return verdict
        right = self.recipes(context)[0].values()[field.key]
        assert isinstance(right, float)
        if verdict.state != "right":
            # So near the right value, many slips would fit as well as the one that was found.
            is_a_guess = bool(verdict.slips) and abs(value - right) < 3 * field.tolerance.reach(right)
            is_new = any(slip.key not in context.made_before for slip in verdict.slips)
            return replace(verdict, faults=[UNNAMED], slips=(), recipe=None) if is_a_guess and is_new else verdict
        if not _DRAWS.search(context.program.document.code):
            return replace(verdict, state="wrong", follows="", faults=[Fault.of(NOT_SIMULATED)])
        if self._on_seed(_OTHER_SEEDS[0], verdict, context) in (value, None):
            return replace(verdict, doubt="it did not move when the kit changed the seed: see that it is simulated")
        verdict = replace(verdict, attempt=replace(attempt, is_confirmed=True))
        return replace(verdict, doubt=verdict.doubt or self._bias(value, verdict, context))

    def _bias(self, value: float, verdict: Verdict, context: Context) -> str:
        """One run cannot tell a small mistake from bad luck, but the mean of several can."""
        field = self.fields[0]
        assert verdict.recipe
        expected = verdict.recipe.values()[field.key]
        assert isinstance(expected, float)
        noise = field.tolerance.reach(expected) / WITHIN_NOISE
        if abs(value - expected) < _SUSPECT * noise:
            return ""
        runs = [value, *filter(None, (self._on_seed(seed, verdict, context) for seed in _OTHER_SEEDS))]
        is_biased = abs(fmean(runs) - expected) > WITHIN_NOISE * noise / len(runs) ** 0.5
        return "on every seed it lies a little to one side of the right value" if is_biased else ""

    def _on_seed(self, seed: int, verdict: Verdict, context: Context) -> float | None:
        other = context.reseeded(seed)
        values = verdict.attempt.values_in(other.run) if other and verdict.attempt else None
        value = (values or {}).get(self.fields[0].key)
        return value if isinstance(value, float) else None
