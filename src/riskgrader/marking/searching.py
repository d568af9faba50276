"""Gathers the versions of one answer that are not under the task's name.

Every value is tried as the right answer. Only those that could then be chosen over it are searched for mistakes.
"""

import copy
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from riskgrader.marking import candidates
from riskgrader.marking.answers import Answer
from riskgrader.marking.chance import how_many_like
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, is_junk, number
from riskgrader.marking.judging import Judge, Judgement
from riskgrader.marking.leaves import Distinct, Leaf
from riskgrader.marking.placing import Placer, Placing, Wanted
from riskgrader.marking.recipes import Trait
from riskgrader.marking.scene import Section
from riskgrader.marking.tolerance import Tolerance, Value
from riskgrader.marking.verdicts import Candidate
from riskgrader.runner.plain import Column, Floats
from riskgrader.runner.record import Sighting

RELATED = 0.45  # The likeness of two securities' risk.
ALIKE = 0.85  # Two attempts at one series are at least so alike.
_SAME_STEP = Tolerance(rel=1e-6)
_MOST_WITH_TWO_MISTAKES, _MOST_WITH_ONE, _MOST_SERIES = 2, 8, 24


@dataclass(frozen=True)
class Judged:
    candidate: Candidate
    judgement: Judgement
    placing: Placing


class Searcher:
    def __init__(self, answer: Answer, context: Context, task: str) -> None:
        assert answer.search and context.scene
        self.answer, self.search, self.context, self.scene = answer, answer.search, context, context.scene
        self.task, self.judge = task, Judge(answer.as_searched, context)
        self.fields = [field for field in answer.as_searched.fields if field.judged]
        self._in_tables: dict[Sighting, Value | None] = {}
        wanted = Wanted([explanation.recipe for explanation in self.judge.right])
        self.placers = {field: Placer(self.scene, task, field, wanted) for field in self.fields}

    def right(self, field: Field, needs_evidence: bool = True) -> list[Judged]:
        """Without `needs_evidence`, a number has only to agree with the first replay."""
        found = []
        for candidate in self._offered(field, only_right=True):
            if not self.judge.may_be_right(candidate):
                continue
            placing = self.placers[field].placing(candidate.leaves)
            lookalikes = self._lookalikes(candidate, placing) if needs_evidence else 0
            if judgement := self.judge.if_right(candidate, lookalikes):
                found.append(Judged(candidate, judgement, placing))
        return found

    def judged(self, field: Field) -> list[Judged]:
        right = self._right[field]
        taken = {each for judged in right for each in judged.candidate.distinct}
        # Where this field has no right value, a wrong one must stand as well as the answer's other fields do.
        to_beat = right or [
            each for judged in self._right.values() for each in judged if each.placing.is_labelled_truly
        ]
        rest = [candidate for candidate in self._offered(field, only_right=False) if candidate.distinct[0] not in taken]
        placed = [(candidate, self.placers[field].placing(candidate.leaves)) for candidate in rest]
        rivals = [pair for pair in placed if _could_be_chosen(pair[1], to_beat, bool(right)) and self._is_free(*pair)]
        if not self.search.is_daily:
            return _in_the_best_unit([*right, *(self._judged_to(1, *rival) for rival in rivals)])
        found = [*right]
        for at, (candidate, placing) in enumerate(self._likeliest_first(rivals)):
            is_unexplained = not any(self._is_an_attempt(judged) for judged in found)
            depth = 2 if at < _MOST_WITH_TWO_MISTAKES and is_unexplained else 1 if at < _MOST_WITH_ONE else 0
            found.append(self._judged_to(depth, candidate, placing))
        return _in_the_best_unit(found)

    def _judged_to(self, depth: int, candidate: Candidate, placing: Placing) -> Judged:
        """Another answer's value, in another task's section, would not be admitted for any new mistake."""
        is_elsewhere = placing.section < Section.UNLABELLED and not placing.is_computed_here
        if is_elsewhere and self.is_anothers(candidate):
            depth = 0
        lookalikes = 1 if self.search.is_daily else self._lookalikes(candidate, placing)
        return Judged(candidate, self.judge.judge(candidate, depth, lookalikes), placing)

    def for_attempts_alone(self) -> "Searcher | None":
        """A search without the generated mistakes that may be working or extras. None if there are none."""
        mistakes, skipped = self.judge.answer.mistakes, Trait.GENERATED | Trait.MAY_BE_EXTRA
        attempts = [mistake for mistake in mistakes if skipped not in mistake.traits]
        if len(attempts) == len(mistakes):
            return None
        narrowed = copy.copy(self)
        narrowed.judge = Judge(replace(self.judge.answer, mistakes=attempts), self.context)
        return narrowed

    def as_labelled(self, candidate: Candidate, judgement: Judgement, placing: Placing) -> Judgement:
        """Where any security will do, a right value must still be that of the one that its label names."""
        if not (judgement.is_accepted and judgement.explanation and placing.is_labelled_truly):
            return judgement
        reported = (leaf for leaf in placing.leaves if leaf.is_reported)
        nearest = (leaf for leaf in reported if self.scene.section(leaf.sighting, self.task) == placing.section)
        named = [self.scene.vocabulary.label(leaf).claims.by_text.get("ticker") for leaf in nearest]
        ticker = judgement.explanation.recipe.step("ticker")
        if not (ticker and named) or any(each is None or ticker in each for each in named):
            return judgement
        judge = Judge(self.judge.answer, self.context)
        judge.right = [each for each in self.judge.right if each.recipe.step("ticker") in (named[-1] or ())]
        judge.following = []
        return judge.judge(candidate, depth=1, lookalikes=0) if judge.right else judgement

    def waiting(self) -> Iterator["Searcher"]:
        """For the answers of this kind that are still to be chosen, and for which no right value was seen."""
        for answer, task in self.scene.unanswered.items():
            is_of_this_kind = answer.search.is_daily if self.search.is_daily else task == self.task
            if is_of_this_kind and answer is not self.answer and answer not in self.context.verdicts:
                yield Searcher(answer, self.context, task)

    @property
    def has_right(self) -> bool:
        return any(self._right.values())

    def stands_beside_the_right_one(self, candidate: Candidate) -> bool:
        """Whether it is only another entry of a table or fit that has the right value too."""
        right = (judged.candidate for each in self._right.values() for judged in each)
        tables = {leaf.sighting for each in right for leaf in each.leaves if leaf.path}
        return not self.answer.cell and all(leaf.sighting in tables for leaf in candidate.leaves)

    @cached_property
    def _right(self) -> dict[Field, list[Judged]]:
        return {field: self.right(field) for field in self.fields}

    @cached_property
    def _unowned_numbers(self) -> Floats:
        return self.scene.unowned_numbers()

    def _is_free(self, candidate: Candidate, placing: Placing) -> bool:
        """Another answer's value is tried only if something says that it is meant as this one."""
        is_suggested = placing.is_shown_here or placing.label_fit > 0 or bool(self.context.made_before)
        return is_suggested or not self.is_anothers(candidate)

    def is_anothers(self, candidate: Candidate) -> bool:
        owners = [owner for distinct in candidate.distinct for owner in self.scene.owners(distinct)]
        return bool(owners) and not any(self.judge.is_own(owner, candidate.fields[0]) for owner in owners)

    def _is_an_attempt(self, judged: Judged) -> bool:
        return bool(judged.judgement.explanation) and not self.is_anothers(judged.candidate)

    @cached_property
    def _daily(self) -> list[Candidate]:
        sketches = self.judge.sketches if self.scene.leaves.daily or self.scene.leaves.flags else []
        return candidates.daily(self.answer.as_searched, self.context, sketches) if sketches else []

    def _offered(self, field: Field, only_right: bool) -> list[Candidate]:
        if self.search.is_daily:
            return self._daily
        offered = []
        for distinct, unit in self._of_its_form(field, only_right):
            leaves = [leaf for leaf in distinct.leaves if self.search.allows(leaf, self.context)]
            needs_a_percent_sign = self.search.may_be_in_percent and unit == 100
            if leaves and (not needs_a_percent_sign or any(map(self.scene.is_shown_in_percent, leaves))):
                offered.append(candidates.unnamed(field, distinct, leaves, unit))
        return list(filter(None, offered))

    def _of_its_form(self, field: Field, only_right: bool) -> Iterator[tuple[Distinct, float]]:
        """Of the numbers, only those that some explanation could give, or that are called by its name."""
        leaves = self.scene.leaves
        if field.read is not number:
            units = (1.0, 100.0) if self.search.may_be_in_percent else (1.0,)
            yield from ((distinct, unit) for unit in units for distinct in leaves.short)
            return
        tried = self.judge.numbers_tried(field, only_right)
        own_units = (*field.units, 100) if self.search.may_be_in_percent else field.units
        for unit in (own * shared for own in own_units for shared in self.search.units_in(self.context)):
            wanted = np.sort(unit * tried)
            near = leaves.near(wanted, abs(unit) * field.tolerance.reach(wanted / unit))
            unknown = [] if only_right or unit != 1 else [*self.scene.called(field), *self._unlabelled(field)]
            yield from ((distinct, unit) for distinct in dict.fromkeys([*near, *unknown]))

    def _unlabelled(self, field: Field) -> list[Distinct]:
        if not self.search.takes_unlabelled or self.has_right:
            return []
        expected = self.judge.right[0].values[field.key]
        return [
            distinct
            for distinct in self.scene.leaves.numbers
            if self.is_of_its_size(distinct.value, expected) or distinct.value in self.in_its_place(distinct.leaves)
        ]

    def in_its_place(self, leaves: Sequence[Leaf]) -> list[float]:
        """For a cell: what is at its row and column, in each shown table of the answer's shape that has these."""
        if not (self.answer.cell and (finder := self.answer.fields[0].finder)):
            return []
        tables = {leaf.sighting for leaf in leaves if leaf.path and leaf.is_reported}
        for table in tables - self._in_tables.keys():
            self._in_tables[table] = finder(table.value)
        return [value for table in tables if isinstance(value := self._in_tables[table], float)]

    @staticmethod
    def is_of_its_size(value: Value, expected: Value) -> bool:
        if isinstance(value, Column) and isinstance(expected, Column):
            return abs(len(value) - len(expected)) <= 1
        return isinstance(value, float) and isinstance(expected, float) and 1 / 3 < abs(value / (expected or 1)) < 3

    def is_working(self, value: Value) -> bool:
        """Whether the solution has it too, on its way to the answer."""
        return any(_SAME_STEP.accepts(value, each) for each in self._working if type(each) is type(value))

    @cached_property
    def _working(self) -> Sequence[Value]:
        return self.answer.working(self.context) if self.answer.working else ()

    def _lookalikes(self, candidate: Candidate, placing: Placing) -> int:
        """How many numbers could as well have matched. 0 if its label and its place say which answer it is."""
        if placing.is_called and placing.is_labelled_truly and placing.section == Section.OWN:
            return 0
        value = candidate.distinct[0].value
        # No replay can bear out a constant, so its place under the task must do.
        is_in_place = self.answer.is_constant or value in self.in_its_place(candidate.leaves)
        if placing.is_shown_here and placing.is_labelled_truly and is_in_place:
            return 0
        return how_many_like(value, self._unowned_numbers) if isinstance(value, float) else 1

    def _likeliest_first(self, rivals: Sequence[tuple[Candidate, Placing]]) -> list[tuple[Candidate, Placing]]:
        def promise(rival: tuple[Candidate, Placing]) -> tuple[object, ...]:
            candidate, placing = rival
            likeness = self.judge.likeness(series_of(candidate))
            is_likely = likeness >= RELATED or placing.label_fit > 0
            is_free = not self.is_anothers(candidate)
            return is_likely, placing.is_shown_here, is_free, placing.is_reported, placing.section, round(likeness, 2)

        expected = {self.fields[0].key: self.judge.sketches[0]} if rivals else {}
        plausible = [rival for rival in rivals if self._may_be_an_attempt(*rival, expected)]
        return sorted(plausible, key=promise, reverse=True)[:_MOST_SERIES]

    def _may_be_an_attempt(self, candidate: Candidate, placing: Placing, expected: dict[str, Column]) -> bool:
        if not is_junk(candidate.values, expected):
            return True
        return (placing.label_fit > 0 or placing.is_reported) and not self.is_anothers(candidate)


def _in_the_best_unit(found: Sequence[Judged]) -> list[Judged]:
    """Each value once, in the unit in which it has the simplest explanation."""
    best: dict[Distinct, Judged] = {}
    for judged in sorted(found, key=lambda each: (not each.judgement.explanation, len(each.judgement.slips))):
        best.setdefault(judged.candidate.distinct[0], judged)
    return [judged for judged in found if best[judged.candidate.distinct[0]] is judged]


def _could_be_chosen(placing: Placing, right: Sequence[Judged], is_same_field: bool) -> bool:
    """Over the right ones: by standing as high, or by taking the place of one in its variable."""
    if not placing.is_labelled_truly:
        return False
    compared = slice(None if is_same_field else -1)  # Another field's label says nothing of this one's.
    if all(placing.height[compared] >= judged.placing.height[compared] for judged in right):
        return True
    variables = {leaf.code for judged in right for leaf in judged.placing.leaves if leaf.sighting.site.name}
    return any(leaf.code in variables for leaf in placing.leaves if leaf.sighting.site.name)


def series_of(candidate: Candidate) -> Column:
    return max((value for value in candidate.values.values() if isinstance(value, Column)), key=len)
