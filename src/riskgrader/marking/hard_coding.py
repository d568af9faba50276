"""Replays a submission on other returns, to tell computed answers from typed ones."""

from collections.abc import Iterator
from dataclasses import replace
from enum import Enum, auto
from functools import lru_cache
from typing import Any

import numpy as np

from riskgrader.marking.answers import Answer
from riskgrader.marking.context import Context
from riskgrader.marking.exercises import Suite
from riskgrader.marking.fields import Field, Values, is_flat
from riskgrader.marking.recipes import Mistake, Recipe, Trait, apply, slips_of
from riskgrader.marking.tolerance import Tolerance, aligned
from riskgrader.marking.verdicts import Fault, Verdict
from riskgrader.model.market import Data, Market
from riskgrader.runner.plain import DAILY, Column

HARD_CODED = Mistake(
    "hard-coded",
    "hard-coded",
    "does not follow the data",
    "Compute it from the data file. A typed, pasted or loaded result earns no marks, even if it is right.",
    traits=Trait.CHARGED_EACH_TIME,
)
_UNCHANGED = Tolerance(rel=1e-9)
_PASTED_DAYS = 25  # No computed series repeats so many of its values exactly on unrelated data.
_MOST_DRAWS = 20


class Sign(Enum):
    COMPUTED = auto()
    TYPED = auto()
    COPIED_PARAMETERS = auto()
    MOVED = auto()  # With the data, but not to a value that the kit can account for.
    NONE = auto()


@lru_cache(maxsize=4)
def replay_market(market: Market, settings: Any, suite: Suite, data: Data, seed: int, number: int) -> Market:
    if suite.replays:
        return market.in_its_layout(suite.replays[min(number, len(suite.replays) - 1)])
    for draw in range(_MOST_DRAWS):
        other = data.other(market, 1000 * (seed + 1000) + 100 * number + draw)
        if suite.is_well_behaved(other, settings):
            break
    return other


def tested_for_typing(answer: Answer, verdict: Verdict, context: Context) -> Verdict:
    """Whatever the first replay leaves in doubt gets a second, on data where it should move."""
    if not verdict.attempt or verdict.attempt.is_confirmed or answer.may_be_typed:
        return verdict
    if not context.other_market:  # Live variables cannot be replayed, but the plainest case shows in the code.
        is_typed = verdict.is_by_name and answer.called(context.settings) in context.run.typed_names
        if is_typed and not (answer.is_constant or verdict.is_junk):
            return _concluded(
                answer, replace(verdict, faults=[], difference=""), {Sign.TYPED: "it is typed into the code"}
            )
        return verdict
    if answer.is_constant:
        return replace(verdict, doubt=verdict.doubt or _written_out(verdict, context))
    signs: dict[Sign, str] = {}
    for number in _replay_numbers(answer, context):
        if not (replay := context.replayed(number, verdict.attempt)):
            return verdict
        reading = _Reading(answer, context, replay)
        sign, detail = reading.sign()
        if sign is Sign.COMPUTED:
            return replace(reading.verdict, follows_the_data=True)
        signs.setdefault(sign, detail)
    if _has_its_own_data(context):
        return replace(verdict, doubt="the work reads its own copy of the data, so the kit cannot try it on other data")
    return _concluded(answer, verdict, signs)


def _written_out(verdict: Verdict, context: Context) -> str:
    """No replay can show that a constant was computed, so one that stands in the code is left to a person."""
    written = context.program.numbers if context.program else set()
    numbers = (abs(value) for value in verdict.values.values() if isinstance(value, float))
    is_typed = any(number in written and float(f"{number:.2g}") != number for number in numbers)
    return "the same number is typed in the code" if is_typed and verdict.state == "right" else ""


def _replay_numbers(answer: Answer, context: Context) -> Iterator[int]:
    assert context.other_market
    yield 0
    yield next((number for number in (1, 2) if not _repeats(answer, context, context.other_market(number))), 3)


def _has_its_own_data(context: Context) -> bool:
    """As from a spreadsheet or a pickle that was handed in."""
    if context.run.has_read_data or not context.scene:
        return False
    endings = [context.market.returns(ticker).values[-DAILY:] for ticker in context.market.tickers]
    seen = (each.series.values[-DAILY:] for each in context.scene.leaves.daily if each.leaves[0].how != "fitted")
    endings = [ending for ending in endings if len(ending) == DAILY]
    return any(np.allclose(series, ending, atol=1e-6) for series in seen for ending in endings)


def _repeats(criterion: Answer, context: Context, market: Market) -> bool:
    """Whether the reference gives the same answer on this other data, as a count can by chance."""
    here, there = (next(iter(criterion.recipes(each)), None) for each in (context, replace(context, market=market)))
    return here is not None and there is not None and there.gives(criterion.fields, here.values())


def _concluded(criterion: Answer, verdict: Verdict, signs: dict[Sign, str]) -> Verdict:
    if Sign.TYPED in signs and Sign.MOVED not in signs:  # A count can stay the same once by chance.
        fault = Fault.of(HARD_CODED, signs[Sign.TYPED])
    elif Sign.COPIED_PARAMETERS in signs and criterion.copied:
        fault = Fault.of(criterion.copied)
    else:
        return replace(verdict, unconfirmed=verdict.state == "right" or verdict.is_diagnosed)
    reproduced = (known for known in verdict.faults if known.mistake and not known.mistake.shows_in)
    others = [known for known in reproduced if known.diagnosis != fault.diagnosis]
    return replace(verdict, state="wrong", follows="", faults=[fault, *others])


class _Reading:
    """One answer, as it came out in one replay."""

    def __init__(self, criterion: Answer, real: Context, replay: Context) -> None:
        self.real, self.replay, self.verdict = real, replay, real.verdicts[criterion]
        self.typed = [
            each for each, verdict in real.verdicts.items() if any(f.mistake is HARD_CODED for f in verdict.faults)
        ]
        self.distrusted = frozenset({*self.typed, criterion})  # No answer vouches for itself.
        assert self.verdict.attempt
        self.attempt = self.verdict.attempt
        self.criterion = criterion.as_searched if self.verdict.is_by_value else criterion
        self.fields = [field for field in self.criterion.fields if field.judged and field.key in self.verdict.values]

    def sign(self) -> tuple[Sign, str]:
        # Only where the real run held the answer, so that trying many typed values in turn gains nothing.
        answer = self.attempt.values_in(self.replay.run)
        if answer and self._is_computed(answer):
            return Sign.COMPUTED, ""
        if not answer or (self.verdict.state != "right" and not self.verdict.slips and is_flat(self.verdict.values)):
            return Sign.NONE, ""
        if typed := self._typed(answer):
            return typed
        if self._is_copied(answer):
            return Sign.COPIED_PARAMETERS, ""
        return Sign.NONE if self._stuck(answer) else Sign.MOVED, ""

    def _could_only_be_typed(self, field: Field) -> bool:
        """Wrong work stands still for honest reasons too: a column left empty, a cap, a count of nothing."""
        value, program = self.verdict.values[field.key], self.real.program
        written = program.numbers if program else set()
        if self.verdict.is_plainly_right:
            return True
        if isinstance(value, Column):
            distinct = set(np.abs(value.values[np.isfinite(value.values)]).tolist())
            is_known = self.verdict.state == "right" or bool(self.verdict.slips)
            return len(distinct if is_known else distinct & written) >= _PASTED_DAYS // 2
        is_setting = value in (0, 1) or value in dict(self.real.settings).values() or value % 100 == 0
        return (abs(value) in written or self.verdict.is_by_value) and not is_setting

    def _stuck(self, answer: Values) -> list[Field]:
        # A right answer that moves by less than its tolerance is a typed one with a trace of the data added.
        is_right, before = self.verdict.is_plainly_right, self.verdict.values
        return [
            field
            for field in self.fields
            if (now := answer.get(field.key)) is not None
            and (_is_unmoved(now, before[field.key]) or (is_right and field.tolerance.accepts(now, before[field.key])))
        ]

    def _is_computed(self, answer: Values) -> bool:
        stuck = self._stuck(answer)
        if len(stuck) == len(self.fields):
            return False
        if not self.verdict.is_plainly_right and not (stuck and self.verdict.state == "right"):
            return True
        if any(isinstance(answer[field.key], Column) for field in stuck):
            return False
        for source, recipe in self._recipes(self.replay):
            if (recipe.may_be_in(self.replay.run) or not self.attempt.leaves) and recipe.gives(self.fields, answer):
                if source in {own.label for criterion in self.typed if (own := self.real.own(criterion))}:
                    self.verdict = replace(self.verdict, follows=source)
                return True
        return False

    def _typed(self, answer: Values) -> tuple[Sign, str] | None:
        """A value that stayed put, although every computation that could have given it moved."""
        if not (stuck := list(filter(self._could_only_be_typed, self._stuck(answer)))):
            return None
        recipes = [recipe for _, recipe in self._recipes(replace(self.replay, distrusted=self.distrusted))]
        for field in stuck if recipes else ():
            # Plain closeness: a recipe that is lenient about its values would excuse a typed one.
            if not any(_is_close(recipe, field, answer) for recipe in recipes):
                what = f"its {field.title}" if field.path else "it"
                return Sign.TYPED, f"we ran your work on other data, and {what} stayed the same when it should move"
        return None

    def _is_copied(self, answer: Values) -> bool:
        if not self.criterion.copied:
            return False
        loose = [replace(field, tolerance=Tolerance(rel=0.03)) for field in self.fields]
        for base in self.criterion.recipes(self.replay):
            for slip in slips_of([self.criterion.copied], base):
                recipe = base.changed({**slip.changes, "fitted_to": self.real.market})
                if recipe and recipe.gives(loose, answer, naming=True):
                    return True
        return False

    def _recipes(self, context: Context) -> Iterator[tuple[str, Recipe]]:
        """What the student's way of working gives on the replay's data, after the answer that it draws on."""
        bases = (("", recipe) for recipe in self.criterion.recipes(context))
        follows = ((given.source.label, given.recipe) for given in self.criterion.follows(context))
        for group in (bases, follows):
            for source, base in group:
                if recipe := apply(self.verdict.slips, base):
                    yield source, recipe


def _is_close(recipe: Recipe, field: Field, answer: Values) -> bool:
    want = recipe.values().get(field.key) if recipe.is_computable() else None
    return want is not None and field.tolerance.accepts(answer[field.key], want)


def _is_unmoved(now: Any, before: Any) -> bool:
    mine, theirs = aligned(now, before)
    same = ~_UNCHANGED.misses(now, before)
    # Rounded values and counts repeat by chance, so only unrounded ones show that a part of a series was pasted.
    repeated = np.unique(theirs[same & np.isfinite(mine) & (theirs != theirs.round(4))])  # A cap is only one.
    return bool(same.all() or len(repeated) >= _PASTED_DAYS)
