"""Whether a value that is not under the task's name can be meant as the answer at all.

The less its value says, the more its place and its label must.
"""

from dataclasses import dataclass
from functools import cached_property

from riskgrader.marking.fields import Field, is_junk
from riskgrader.marking.judging import Judgement
from riskgrader.marking.placing import Placing
from riskgrader.marking.recipes import Trait
from riskgrader.marking.roles import Role, role_of, slips_of_other_work
from riskgrader.marking.scene import Owner, Section
from riskgrader.marking.searching import ALIKE, RELATED, Searcher, series_of
from riskgrader.marking.tolerance import likeness
from riskgrader.marking.verdicts import Candidate

_SAME_SHAPE = 0.9995  # As a variance has with its own VaR.


@dataclass(frozen=True)
class Applicant:
    searcher: Searcher
    field: Field
    candidate: Candidate
    judgement: Judgement
    placing: Placing

    def is_admitted(self) -> bool:
        if self.judgement.is_typed and not self._is_in_place:
            return False
        if self.judgement.is_accepted:
            return True  # Even under another's label. It then stands last, and is held if it is chosen.
        if not self.placing.is_labelled_truly:
            return False
        if any(Trait.GENERATED in slip.mistake.traits for slip in self.judgement.slips) and not self._bears_out_an_edit:
            return False
        match self.role:
            case Role.PASSES | Role.MISTAKE | Role.EXTRA:
                return True
            case Role.WORKING:
                return self._is_in_place and (self.placing.is_called or self._is_the_only_series)
            case Role.OTHER_WORK:
                return (self.is_presented_as_it and self._suits) or self._stands_in_for_it
            case Role.ANOTHER_ANSWER:
                return self.is_presented_as_it and self._is_in_place and self._is_the_same_quantity
            case Role.UNKNOWN:
                return self._is_a_real_attempt

    @cached_property
    def role(self) -> Role:
        return role_of(self.judgement, self.searcher.context, self.is_anothers)

    @cached_property
    def is_anothers(self) -> bool:
        return not self.judgement.is_accepted and self.searcher.is_anothers(self.candidate)

    @cached_property
    def is_presented_as_it(self) -> bool:
        """Whether its label says that it is this answer, and not what it really is."""
        placer, explanation = self.searcher.placers[self.field], self.judgement.explanation
        if not (explanation and explanation.slips):
            return False
        really = [(explanation.recipe, self.field), *((each.recipe, each.field) for each in self.owners if each.recipe)]
        # A label that is wrong because of an earlier mistake says nothing about this answer.
        repeated = (slip for slip in explanation.slips if slip.key in self.searcher.context.made_before)
        ignored = {step for slip in repeated for step in slip.changes} if self.is_anothers else set()
        return any(placer.is_presented_as_it(self.placing, *each, ignored) for each in really)

    @cached_property
    def owners(self) -> list[Owner]:
        return [owner for distinct in self.candidate.distinct for owner in self.searcher.scene.owners(distinct)]

    @property
    def _suits(self) -> bool:
        is_kept_here = self.searcher.search.is_as_kept and self.candidate.is_daily and self.placing.is_computed_here
        return self.placing.section >= Section.UNLABELLED or is_kept_here

    @property
    def _bears_out_an_edit(self) -> bool:
        """Most small edits to a solution give values that right work has somewhere too."""
        is_in_other_units = any(Trait.PRESENTATION in slip.mistake.traits for slip in self.judgement.slips)
        if is_in_other_units and self.searcher.has_right:
            return False
        if self.searcher.stands_beside_the_right_one(self.candidate):
            return False
        is_picked_out = self.placing.is_reported or (self.placing.is_a_variable and not self.searcher.has_right)
        return self._suits and is_picked_out

    @property
    def _is_in_place(self) -> bool:
        return self.placing.is_reported and self._suits

    @property
    def _is_the_only_series(self) -> bool:
        return self.candidate.has_series and not (self.is_anothers or self.searcher.has_right)

    @property
    def _is_the_same_quantity(self) -> bool:
        return self.placing.is_called or any(owner.field.key == self.field.key for owner in self.owners)

    @property
    def _stands_in_for_it(self) -> bool:
        """Whether other work is where this answer should be, as a stale variable is. It may differ in one thing."""
        placing, telling = self.placing, slips_of_other_work(self.judgement, self.searcher.context)
        if len(telling) > 1 or placing.section != Section.OWN:
            return False
        if self._is_named_for_a_later_task:
            return False
        if not self.is_anothers:
            is_a_habit = any(Trait.HABIT in slip.mistake.traits for slip in telling)
            return placing.is_reported or placing.is_a_variable or is_a_habit
        # This task's other answers belong in its section. One that is shown twice is also shown as this one.
        is_for_this_task = any(owner.task == self.searcher.task for owner in self.owners)
        return placing.times_shown_here > (1 if is_for_this_task else 0)

    @property
    def _is_named_for_a_later_task(self) -> bool:
        scene, task = self.searcher.scene, self.searcher.task
        return any(scene.is_named_for_a_later_task(leaf, task) for leaf in self.candidate.leaves)

    @property
    def _is_a_real_attempt(self) -> bool:
        if self.is_anothers or self.searcher.search.is_optional or self._is_named_for_a_later_task:
            return False
        if self.candidate.has_series:
            is_attempted = self._is_like_the_series if self.candidate.is_daily else self._needs_no_label
        elif in_its_place := self.searcher.in_its_place(self.candidate.leaves):
            return self.candidate.values[self.field.key] in in_its_place and self.placing.is_shown_here
        else:
            stands_still = not self.searcher.answer.is_constant and self.searcher.judge.stands_still(self.candidate)
            is_a_constant = stands_still and not self._is_a_typed_result
            is_pointed_out = self.placing.is_called or self._needs_no_label
            is_attempted = is_pointed_out and self.placing.section == Section.OWN and not is_a_constant
        return is_attempted and not any(map(self._is_rather_for, self.searcher.waiting()))

    @property
    def _needs_no_label(self) -> bool:
        """Whether it is shown under the task, is of about the answer's size, and has no right value to contend with."""
        searcher = self.searcher
        if not searcher.search.takes_unlabelled or searcher.has_right or not self.placing.is_shown_here:
            return False
        value, expected = self.candidate.values[self.field.key], searcher.judge.right[0].values[self.field.key]
        return searcher.is_of_its_size(value, expected) and not searcher.is_working(value)

    @property
    def _is_a_typed_result(self) -> bool:
        """Of about the answer's size, and not as round as a setting is."""
        value, expected = self.candidate.values[self.field.key], self.searcher.judge.right[0].values.get(self.field.key)
        if not (isinstance(value, float) and isinstance(expected, float) and expected):
            return False
        return 0.3 < value / expected < 3 and float(f"{value:.2g}") != value

    @property
    def _is_like_the_series(self) -> bool:
        searcher, placing, series = self.searcher, self.placing, series_of(self.candidate)
        is_picked_out = placing.is_reported or placing.is_a_variable
        has_its_form = len(series) <= searcher.context.market.most_rows
        has_its_form = has_its_form and not is_junk(self.candidate.values, {self.field.key: searcher.judge.sketches[0]})
        if not (self._suits and is_picked_out and has_its_form):
            return False
        if placing.is_shown_here:
            return True
        needed = 0 if placing.label_fit else RELATED if placing.is_reported else ALIKE
        owned = (distinct.series for distinct in searcher.scene.leaves.daily if searcher.scene.owners(distinct))
        is_anothers_working = any(likeness(series, other) >= _SAME_SHAPE for other in owned)
        return searcher.judge.likeness(series) >= needed and not is_anothers_working

    def _is_rather_for(self, other: Searcher) -> bool:
        """Whether an answer that is still to be chosen has a better claim: it explains it, or it suits it better."""
        field = next((each for each in other.fields if each.key == self.field.key), None)
        leaves = [leaf for leaf in self.candidate.leaves if other.search.allows(leaf, other.context)]
        if not (field and leaves):
            return False
        placing = other.placers[field].placing(leaves)
        if not placing.is_labelled_truly:
            return False
        if self._suitability(other, placing) > self._suitability(self.searcher, self.placing):
            return True
        if self.candidate.is_daily and other.judge.likeness(series_of(self.candidate)) < ALIKE:
            return False
        judgement = other.judge.judge(self.candidate, depth=1)
        is_explained = role_of(judgement, other.context) not in (Role.UNKNOWN, Role.ANOTHER_ANSWER)
        return is_explained and not _is_for_other_data(judgement)

    def _suitability(self, searcher: Searcher, placing: Placing) -> tuple[object, ...]:
        alike = round(searcher.judge.likeness(series_of(self.candidate)), 2) if self.candidate.is_daily else 0
        return placing.is_shown_here, placing.label_fit, placing.section, alike


def _is_for_other_data(judgement: Judgement) -> bool:
    return any("ticker" in slip.changes for slip in judgement.slips)
