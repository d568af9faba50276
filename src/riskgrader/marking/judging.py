"""Judges one candidate as one answer, by its values: right, following through, mistaken, typed or unknown."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import Enum, auto
from functools import cached_property, lru_cache

import numpy as np

from riskgrader.marking import tolerance
from riskgrader.marking.answers import INCOMPLETE, Answer, is_incomplete
from riskgrader.marking.chance import BEYOND_CHANCE, chance, is_unmistakable
from riskgrader.marking.context import Context
from riskgrader.marking.explanations import Explanation, Tier, simplest
from riskgrader.marking.fields import Field, Values, is_junk
from riskgrader.marking.general_slips import ANOTHER_ANSWER, OTHER_DATAS_ANSWER
from riskgrader.marking.leaves import Distinct
from riskgrader.marking.lookup import Table
from riskgrader.marking.recipes import Evidence, Known, Recipe, Slip, Trait, within_tolerance
from riskgrader.marking.scene import Owner
from riskgrader.marking.tiers import altered, mistaken
from riskgrader.marking.tolerance import Value, are_equal
from riskgrader.marking.verdicts import Candidate
from riskgrader.runner.plain import DAILY, Column, Floats
from riskgrader.runner.record import Run

_MOST_REPLAYS = 3
_ONLY_RIGHT = -1
_WITHOUT_NEW_MISTAKES = 2  # The first tables hold follow-through, and repeats of earlier mistakes.
_CERTAIN = 1e-6
_COMMONPLACE = 0.2
_TOO_EXACT = 1e-3  # A count can stay the same by chance. A number that matches so exactly was typed.


@dataclass(frozen=True, eq=False)
class Judgement:
    explanation: Explanation | None = None  # None if it is unknown.
    is_typed: bool = False  # It stays the same on other data.

    @property
    def slips(self) -> tuple[Slip, ...]:
        return self.explanation.slips if self.explanation else ()

    @property
    def is_accepted(self) -> bool:
        """Right, or right given the student's own earlier answer."""
        return bool(self.explanation) and not self.slips


class _Match(Enum):
    CHANCE = auto()
    TYPED = auto()
    REAL = auto()


class Judge:
    """For one answer, on one run. What it works out is kept for the next candidate."""

    def __init__(self, answer: Answer, context: Context) -> None:
        self.answer, self.context = answer, context
        self._on_replay: dict[Run, Judge] = {}
        self._may_be_right: dict[Candidate, bool] = {}
        self._like: dict[Explanation, list[Explanation]] = {}

    @cached_property
    def right(self) -> list[Explanation]:
        return [Explanation(recipe) for recipe in self.answer.recipes(self.context)]

    @cached_property
    def following(self) -> list[Explanation]:
        return [Explanation(recipe, source) for source, recipe in self.answer.following(self.context)]

    def may_be_right(self, candidate: Candidate) -> bool:
        """By its values alone, for one that is not under the task's name."""
        if candidate not in self._may_be_right:
            right = self._right_table.explanations
            self._may_be_right[candidate] = any(_gives(each, candidate.fields, candidate.values) for each in right)
        return self._may_be_right[candidate]

    def if_right(self, candidate: Candidate, lookalikes: int = 1) -> Judgement | None:
        judgement = self.judge(candidate, _ONLY_RIGHT, lookalikes)
        return judgement if judgement.explanation else None

    def judge(self, candidate: Candidate, depth: int, lookalikes: int = 1) -> Judgement:
        """`depth` is how many new mistakes to try together.

        `lookalikes` is how many such values there were to try, or 0 if its label and place say which answer it is.
        """
        if self.answer.is_secret:
            depth = min(depth, 0)  # "It is 0.01 times what it should be" would give it away.
        for tier, tried in self._tiers(candidate, depth, is_identified=not lookalikes):
            matches: dict[Explanation, _Match] = {}
            if found := simplest(self._borne_out(candidate, tier, tried, lookalikes, matches), candidate.values):
                return Judgement(found, matches[found] is _Match.TYPED)
        is_typed = not candidate.is_named and self.stands_still(candidate) and not self.is_commonplace(candidate)
        return Judgement(self._another_answer(candidate) if depth > 0 else None, is_typed)

    def numbers_tried(self, field: Field, only_right: bool) -> Floats:
        """Every value of this field that some explanation gives."""
        tables = [self._right_table] if only_right else [self._right_table, *self._tables]
        numbers = np.concatenate([table.column(field.key) for table in tables])
        return np.asarray(numbers[np.isfinite(numbers)])

    def likeness(self, series: Column) -> float:
        return max((tolerance.likeness(series, sketch) for sketch in self.sketches), default=0.0)

    @cached_property
    def sketches(self) -> list[Column]:
        """Series that are like the right ones, and quick to compute."""
        recipes = dict.fromkeys(each.recipe.sketch() for each in self._in_the_run(self.right) or self.right[:1])
        return [series for recipe in recipes for series in _series_of(recipe, tuple(self.answer.fields))]

    def _in_the_run(self, tier: Tier) -> list[Explanation]:
        return [explanation for explanation in tier if explanation.recipe.may_be_in(self.context.run)]

    @cached_property
    def _bases(self) -> list[Explanation]:
        """What mistakes are made in: the accepted recipes, and what the student's own fits show was done."""
        accepted = [*self.right, *self.following]
        read = self.answer.read_inputs
        read_off = list(read(self.answer, self.context, [each.recipe for each in self.right])) if read else []
        if not read_off:
            return accepted
        return [*self._in_the_run(accepted), *(Explanation(recipe, slips=slips) for slips, recipe in read_off)]

    def _evidence(self, got: Values) -> Evidence:
        return Evidence(got, [base.recipe for base in self._bases], self.context.run)

    @cached_property
    def _right_table(self) -> Table:
        return Table(self._in_the_run(self.right))

    @cached_property
    def _tables(self) -> list[Table]:
        """For values that stand alone. One number cannot tell two mistakes from a coincidence."""
        tiers = mistaken(self._bases, self.answer.mistakes, (), self._evidence({}), self.context.made_before, depth=1)
        return [Table(list(tier)) for tier in (self._in_the_run(self.following), *tiers)]

    @cached_property
    def _general_table(self) -> Table:
        return Table(list(altered(self._bases, self.answer.fields, self._evidence({}))))

    def _tiers(self, candidate: Candidate, depth: int, is_identified: bool) -> Iterator[tuple[Tier, int]]:
        """Each with how many of its explanations could as well have matched."""
        if not (candidate.is_named or candidate.is_daily):
            tables = [self._right_table]
            if depth != _ONLY_RIGHT:
                tables += self._tables if depth else self._tables[:_WITHOUT_NEW_MISTAKES]
            yield from (table.near(candidate) for table in tables)
            if is_identified and depth > 0:
                yield self._general_table.near(candidate)
            return
        # Under the task's name, a right value may come from a fit that the kit did not see.
        if candidate.is_named:
            yield self.right, 1
        elif self.may_be_right(candidate):
            yield self._right_table.explanations, 1
        if depth == _ONLY_RIGHT:
            return
        yield (self.following if candidate.is_named else self._in_the_run(self.following)), 1
        answer, context = self.answer, self.context
        accepted = [each.recipe for each in (*self.right, *self.following)]
        lacks_days = is_incomplete(Evidence(candidate.values, accepted, context.run), candidate.fields)
        # Days may be missing only because an earlier mistake, such as another sample, is repeated.
        depth = 0 if lacks_days else min(depth, answer.depth)
        evidence = self._evidence(candidate.values)
        for tier in mistaken(self._bases, answer.mistakes, answer.fields, evidence, context.made_before, depth):
            yield (tier, 1) if candidate.has_series else Table(list(tier)).near(candidate)
        if lacks_days:
            yield [Explanation(Known(candidate.values), slips=(Slip(INCOMPLETE, {}),))], 1

    def _borne_out(
        self, candidate: Candidate, tier: Tier, tried: int, lookalikes: int, matches: dict[Explanation, _Match]
    ) -> Tier:
        """The explanations that give the candidate's values, and not by chance. `matches` is filled in."""
        fields = 1 if candidate.is_named or not lookalikes else len(self.answer.fields)
        judged = [field.key for field in candidate.fields if field.judged and field.key in candidate.values]
        for explanation in tier:
            if _gives(explanation, candidate.fields, candidate.values) and not explanation.changes_nothing(judged):
                is_identified = not lookalikes and not explanation.slips
                odds = (
                    0 if is_identified else tried * max(lookalikes, 1) * fields * _chance(candidate.values, explanation)
                )
                matches[explanation] = self._match(candidate, explanation, odds)
                if matches[explanation] is not _Match.CHANCE:
                    yield explanation

    def _match(self, candidate: Candidate, explanation: Explanation, odds: float) -> _Match:
        """A few numbers count only if the match is too exact, on the data and the replays together, to be chance."""
        is_plain = candidate.is_named and not explanation.slips
        if is_plain or candidate.has_series or self.answer.may_be_typed:
            return _Match.REAL
        if odds * _chance(candidate.values, explanation) ** _MOST_REPLAYS > 10 * BEYOND_CHANCE:
            return _Match.CHANCE  # No number of replays would be enough.
        if self.answer.is_constant:
            return _Match.REAL if odds < BEYOND_CHANCE else _Match.CHANCE  # A replay would only repeat it.
        may_share_a_count = bool(explanation.slips) and explanation.recipe.is_from_counts
        is_other_work = any(Trait.OTHER_WORK in slip.mistake.traits for slip in explanation.slips)
        if may_share_a_count and is_other_work and not self.context.other_market:
            return _Match.CHANCE  # Some other security or setting often has the same count, and there is no replay.
        value = next(iter(candidate.values.values()))
        needs_no_replay = is_unmistakable(value) and odds < _CERTAIN and not may_share_a_count
        if needs_no_replay and not self.stands_still(candidate):
            return _Match.REAL
        return self._match_on_replays(candidate, explanation, odds)

    def _match_on_replays(self, candidate: Candidate, explanation: Explanation, odds: float) -> _Match:
        for number in range(_MOST_REPLAYS):
            if not (replay := self.context.replayed(number, candidate)):
                break
            if again := candidate.values_in(replay.run):
                same = list(self._judge_of(replay).like(explanation))
                if not (agreeing := next((each for each in same if _gives(each, candidate.fields, again)), None)):
                    is_typed = self.stands_still(candidate) and (self._is_written(candidate) or odds < _TOO_EXACT)
                    return _Match.TYPED if is_typed and odds < BEYOND_CHANCE else _Match.CHANCE
                if self._is_known_to_come_from(candidate, explanation):
                    return _Match.REAL
                # Where the task leaves a choice, such as the security, a mistake has a new try with each.
                tries = len({each.recipe.step("ticker") for each in same}) if explanation.slips else 1
                odds *= min(tries * _chance(again, agreeing), 1)
            if odds < BEYOND_CHANCE:
                break
        return _Match.REAL if odds < BEYOND_CHANCE else _Match.CHANCE

    def _is_known_to_come_from(self, candidate: Candidate, explanation: Explanation) -> bool:
        """Whether the slips only lead to the recipe of an earlier answer, whose value this is."""
        scene, verdicts = self.context.scene, self.context.verdicts
        owners = (owner for distinct in candidate.distinct for owner in scene.owners(distinct)) if scene else ()
        answered = (owner for owner in owners if owner.answer in verdicts and verdicts[owner.answer].attempt)
        return bool(explanation.slips) and any(owner.recipe == explanation.recipe for owner in answered)

    def _judge_of(self, replay: Context) -> "Judge":
        if replay.run not in self._on_replay:
            self._on_replay[replay.run] = Judge(self.answer, replay)
        return self._on_replay[replay.run]

    def like(self, other: Explanation) -> Iterator[Explanation]:
        """The explanations on this run that make the same slips as one on another."""
        if not other.slips:
            yield from self._right_table.explanations
            yield from self._in_the_run(self.following)
            return
        if other not in self._like:
            base = other.base or other
            same = (mine for mine in self._bases if mine.keys == base.keys)
            remade = (
                mine.changed(other.slips[len(base.slips) :], other.remake) if other.remake else mine for mine in same
            )
            self._like[other] = self._in_the_run(filter(None, remade))
        yield from self._like[other]

    def stands_still(self, candidate: Candidate) -> bool:
        """Whether its numbers are the same on the first replay's data."""
        replay = None if candidate.is_daily or self.answer.is_constant else self.context.replayed()
        again = candidate.values_in(replay.run) if replay else None
        return bool(again and all(are_equal(value, again.get(key)) for key, value in candidate.values.items()))

    def is_commonplace(self, candidate: Candidate) -> bool:
        """Whether many numbers that answer nothing are equal to it, as they are to 0, 1 or a count of 2."""
        return chance(candidate.values, candidate.values) > _COMMONPLACE

    def _is_written(self, candidate: Candidate) -> bool:
        written = self.context.program.numbers if self.context.program else set()
        values = [distinct.value for distinct in candidate.distinct] or candidate.values.values()
        return any(value and value in written for value in values)

    def _another_answer(self, candidate: Candidate) -> Explanation | None:
        """If each of its values that is not right is what belongs somewhere else."""
        if self.context.refused or is_junk(candidate.values, self.right[0].values):
            return None
        owners = [self._owner(field, candidate) for field in self._wrong_fields(candidate)]
        if not (owners and all(owners) and (owner := owners[0])):
            return None
        tickers = {each.recipe.step("ticker") for each in self.right}
        is_of_other_data = owner.recipe and owner.recipe.step("ticker") and owner.recipe.step("ticker") not in tickers
        mistake = OTHER_DATAS_ANSWER if is_of_other_data else ANOTHER_ANSWER
        other = owner.answer.title_of(owner.field.key, self.context.settings)
        return Explanation(owner.recipe or Known(candidate.values), slips=(Slip(mistake, {"other": other}),))

    def _wrong_fields(self, candidate: Candidate) -> list[Field]:
        accepted = [*self.right, *self.following] if len(candidate.values) > 1 else []
        fields = (field for field in candidate.fields if field.judged and field.key in candidate.values)
        return [f for f in fields if not any(each.recipe.gives([f], candidate.values) for each in accepted)]

    def _owner(self, field: Field, candidate: Candidate) -> Owner | None:
        scene = self.context.scene
        assert scene
        copies = candidate.distinct or scene.copies(candidate.values[field.key])
        if candidate.is_named and not is_unmistakable(candidate.values[field.key]):
            copies = [each for each in copies if self._moves_with(each, candidate, field)]
        others = (owner for each in copies for owner in scene.owners(each) if not self.is_own(owner, field))
        if candidate.is_named:
            others = (owner for owner in others if not _is_only_near(candidate.values[field.key], owner))
        return next(others, None)

    def _moves_with(self, other: Distinct, candidate: Candidate, field: Field) -> bool:
        """Two counts are often equal by chance, so they must be equal on the first replay's data too."""
        if not (replay := self.context.replayed_run()):
            return False
        again = (candidate.values_in(replay) or {}).get(field.key)
        return again is not None and are_equal(again, other.leaves[0].again(replay))

    def is_own(self, owner: Owner, field: Field) -> bool:
        return owner.answer is (self.answer.searched_for or self.answer) and owner.field.key == field.key


@lru_cache(maxsize=128)  # The same object each time, so that what is worked out from it is remembered.
def _series_of(recipe: Recipe, fields: tuple[Field, ...]) -> list[Column]:
    values = Explanation(recipe).values
    return [series for field in fields if isinstance(series := values.get(field.key), Column)][:1]


def _is_only_near(value: Value, owner: Owner) -> bool:
    """A short number, such as a rate, often falls within some other answer's tolerance by chance."""
    if isinstance(value, Column) or is_unmistakable(value) or not owner.recipe:
        return False
    return not are_equal(value, owner.recipe.values().get(owner.field.key))


def _chance(got: Values, explanation: Explanation) -> float:
    return chance(got, explanation.values_for(got), explanation.base.values if explanation.base else None)


def _gives(explanation: Explanation, fields: Sequence[Field], got: Values) -> bool:
    field = fields[0]
    mine = got.get(field.key)
    is_daily = isinstance(mine, Column) and len(mine) >= DAILY
    if len(fields) > 1 or mine is None or (is_daily and explanation.slips):
        return explanation.gives(fields, got)
    # One value is by far the commonest case, so it is compared with what the explanation has at hand.
    theirs = explanation.values_for([field.key]).get(field.key)
    agrees = explanation.recipe.comparison() if is_daily else within_tolerance
    return theirs is not None and agrees(field, mine, theirs, bool(explanation.slips))
