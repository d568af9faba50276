"""Finds and judges each answer: under the task's name if that holds an attempt, and otherwise by its values."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from riskgrader.marking.beginners import with_slip_named
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Check, Criterion
from riskgrader.marking.functions import Function
from riskgrader.marking.leaves import DAILY, Leaf, column
from riskgrader.marking.matches import Matches, always
from riskgrader.marking.number_search import NumberSearch
from riskgrader.marking.recipes import Trait
from riskgrader.marking.scene import Rank
from riskgrader.marking.series_search import SeriesSearch
from riskgrader.marking.verdicts import UNNAMED, Verdict, missing
from riskgrader.prose.outline import NOWHERE, Position
from riskgrader.runner.plain import Column


class Finder:
    """Right answers are claimed first, for all tasks, so that none is then taken for a mistake in another."""

    def __init__(self, checks: Sequence[Check], context: Context) -> None:
        assert context.scene
        self._context, self._scene = context, context.scene
        self._searches: dict[Criterion, SeriesSearch | NumberSearch] = {}
        self._right: dict[Criterion, list[Leaf]] = {}
        for check in checks:
            for criterion in (c for c in check.parts if isinstance(c, Matches) and c.search):
                assert criterion.search
                kind = SeriesSearch if criterion.search.is_daily else NumberSearch
                self._searches[criterion] = kind(criterion, context, check.task_id)
                self._right[criterion] = self._searches[criterion].right()
                self._scene.claim(self._right[criterion] if criterion.search.is_exclusive else (), criterion)
        if self._scene.program:
            self.infer_sections()

    @property
    def tasks_recognised(self) -> set[str]:
        return {search.task for criterion, search in self._searches.items() if self._right[criterion]}

    def _seen(self, criterion: Criterion) -> Sequence[Leaf]:
        """Where its right value was seen, or else what has been taken as the answer."""
        verdict = self._context.verdicts.get(criterion)
        is_sure = verdict and not verdict.doubt and (verdict.state == "right" or verdict.is_named)
        return self._right[criterion] or (verdict.attempt.leaves if verdict and is_sure and verdict.attempt else ())

    def infer_sections(self) -> None:
        """If there are exercises, and labels do not head their code: there may be none, or each may follow it."""
        scene, agreement = self._scene, Counter[bool]()
        computes: dict[Position, dict[str, float]] = {}
        for criterion, search in self._searches.items():
            is_exercise, is_shared = search.task in scene.exercises, bool(search.search.is_shared)
            if not (leaves := self._seen(criterion)) or (is_shared and not is_exercise):
                continue
            used = [leaf for leaf in leaves if leaf.is_used] or leaves
            if search.search.is_shared is not always:  # It is shared only where another task has the same value.
                used = [leaf for leaf in used if not (is_shared and scene.is_anothers(leaf, criterion))]
                is_shared = False
            for leaf in used if is_shared else sorted(used, key=lambda leaf: leaf.order)[:1]:
                here, task = computes.setdefault(scene.position(leaf.sighting), {}), search.task * is_exercise
                here[task] = max(here.get(task, 0), 1 if is_shared else 3)
            if is_exercise and not search.search.is_shared:
                agreement[any(scene.rank(leaf.sighting, search.task) == Rank.OWN for leaf in leaves)] += 1
        has_headings = sum(p.is_label and p.heading < 6 for p in scene.outline.paragraphs) >= 3
        if agreement[False] >= max(agreement[True], 1 + has_headings) or (
            not scene.outline.labelled and scene.outline.exercises_begin != NOWHERE
        ):
            scene.infer_sections(computes)

    def judge(self, check: Check, is_mentioned: bool) -> None:
        """`is_mentioned`: the student's own words say that they are answering this task."""
        context, verdicts = self._context, self._context.verdicts
        context.task = check.task_id
        if check.function:
            verdicts[check.function] = check.function.judge(context)
        is_by_name = bool(check.criteria) and all(
            context.run.last(c.called(context.settings)) is not None
            for c in check.criteria
            if isinstance(c, Matches) and not c.may_be_typed
        )
        # A series comes before the numbers that are counted from it.
        variables = [*check.criteria, *check.extras]
        for criterion in sorted(variables, key=lambda c: c not in check.extras or bool(c.proves)):
            is_all_named = is_by_name and all(verdict.is_by_name for verdict in self._computed(check))
            verdicts[criterion] = missing() if is_all_named and criterion in check.extras else self._found(criterion)
        _drop_uncorroborated([c for c in check.criteria if verdicts[c].is_by_name], context)
        if isinstance(check.function, Function):
            self._settle_forms(check.function, variables)
        found, outline = [c for c in check.parts if verdicts[c].is_by_value], self._scene.outline
        may_be_a_by_product = not (is_mentioned or self._is_in_own_section(check)) and any(
            isinstance(c, Matches) and c.search and c.search.is_shared for c in check.criteria
        )
        if may_be_a_by_product and (outline.is_skipped(check.task_id) or not self._has_work_of_its_own(check)):
            verdicts.update({criterion: missing() for criterion in found})
        elif found and check.doubt and (doubt := check.doubt(context)):
            context.revise(found[0], doubt=doubt)
        elif may_be_a_by_product and found and outline.is_omitted(check.task_id):
            context.revise(found[0], doubt="it stands under another exercise, and this one is never named")
        for criterion in check.parts:
            self._claim(criterion, verdicts[criterion])
        if stray := next((c for c in found if self._is_from_elsewhere(c, check.task_id)), None):
            context.revise(stray, doubt="it stands outside this exercise, whose own fit gives other values")

    def _is_from_elsewhere(self, criterion: Criterion, task: str) -> bool:
        """Whether a right value is only another task's, while this one's section made a fit that nothing explains."""
        scene, verdict = self._scene, self._context.verdicts[criterion]
        if not (verdict.state == "right" and verdict.attempt and _is_shared(criterion, verdict, self._context)):
            return False
        if task not in scene.outline.labelled or any(
            scene.rank(x.sighting, task) == Rank.OWN for x in verdict.attempt.leaves
        ):
            return False
        fits = (s for s in self._context.run.sightings if s.site.how == "fitted")
        answers = (v.attempt.leaves for v in self._context.verdicts.values() if v.attempt)
        has_fit = any(scene.rank(fit, task) == Rank.OWN for fit in fits)
        return has_fit and not any(scene.rank(leaf.sighting, task) == Rank.OWN for leaves in answers for leaf in leaves)

    def _claim(self, criterion: Criterion, verdict: Verdict) -> None:
        """So that no later task takes this answer, or a copy of it, for its own."""
        search, scene = criterion.search if isinstance(criterion, Matches) else None, self._scene
        if not (attempt := verdict.attempt) or (search and not search.is_exclusive):
            return
        series = [np.abs(value.values[-DAILY:]) for value in attempt.values.values() if isinstance(value, Column)]
        if len(series) == 1 and verdict.is_by_name and verdict.state == "wrong":
            firsts = (same[0] for same in scene.leaves.daily)
            scene.claim((f for f in firsts if np.array_equal(np.abs(column(f).values[-DAILY:]), series[0])), criterion)
        numbers = (value for value in attempt.values.values() if isinstance(value, float))
        copies = (leaf for value in numbers for leaf in scene.leaves.near(value, 0))
        scene.claim(attempt.leaves or (() if verdict.is_plainly_right else copies), criterion)

    def _computed(self, check: Check) -> list[Verdict]:
        verdicts = self._context.verdicts
        return [verdicts[c] for c in check.criteria if isinstance(c, Matches) and not c.may_be_typed and c in verdicts]

    def _found(self, criterion: Criterion) -> Verdict:
        context = self._context
        named = criterion.judge(context)
        if named.is_blank and (slipped := with_slip_named(criterion, named, None, context)).state == "wrong":
            return slipped  # Even if the right values were there on the way.
        is_open = not named.attempt or (
            isinstance(criterion, Matches) and criterion.is_reused and named.is_beside_the_point
        )
        if not (isinstance(criterion, Matches) and criterion.search and is_open):
            return named
        seen = named.attempt.sightings if named.attempt else ()
        is_elsewhere = seen and all(self._scene.rank(sighting, context.task) < Rank.OWN for sighting in seen)
        is_of_another_security = any("ticker" in slip.changes for slip in named.slips)
        if self._scene.outline.is_inferred and (context.knows_the_names or not is_of_another_security):
            is_elsewhere = False
        if seen and not (criterion.search.is_daily or criterion.row is None or named.is_other_work or is_elsewhere):
            return named  # A table with the task's own name, rows and columns is meant as the answer.
        series = (search for search in self._searches.values() if isinstance(search, SeriesSearch))
        others = [other for other in series if other.owner is not criterion]
        answered = [other for other in others if self._right[other.owner]]
        unanswered = [
            o for o in others if o not in answered and o.owner not in context.verdicts and not o.search.is_optional
        ]
        search: SeriesSearch | NumberSearch = NumberSearch(criterion, context, context.task)
        if criterion.search.is_daily:
            search = SeriesSearch(criterion, context, context.task, answered, unanswered)
        verdict = search.verdict()
        if verdict and criterion.search.counts_only_if_wrong and not verdict.is_named:
            return named
        if not verdict or (named.attempt and verdict.state == "wrong" and (verdict.is_other_work or not verdict.slips)):
            return missing("holds other work") if is_elsewhere and named.is_other_work else named
        return verdict

    def _is_in_own_section(self, check: Check) -> bool:
        attempts = filter(None, (self._context.verdicts[criterion].attempt for criterion in check.parts))
        seen = (leaf.sighting for attempt in attempts for leaf in attempt.leaves)
        is_labelled = check.task_id in self._scene.outline.labelled and not self._scene.outline.is_inferred
        return is_labelled and any(self._scene.rank(sighting, check.task_id) == Rank.OWN for sighting in seen)

    def _has_work_of_its_own(self, check: Check) -> bool:
        """Work done for one task does not answer another, unless the student goes on to make that comparison."""
        verdicts, scene = self._context.verdicts, self._scene
        own = [c for c in check.parts if verdicts[c].is_answered]
        if any(not verdicts[c].is_by_value or not _is_shared(c, verdicts[c], self._context) for c in own):
            return True
        parts = (c for c in (*check.criteria, *check.beside) if c in self._right)
        compared = [[leaf.sighting for leaf in self._seen(criterion)] for criterion in parts]
        return len(compared) > 1 and any(
            all(any(scene.are_together(first, other) for other in others) for others in compared[1:])
            for first in compared[0]
        )

    def _settle_forms(self, function: Function, variables: Sequence[Criterion]) -> None:
        """Where a task takes variables or a function, one of the two may only share a name with the answer."""
        verdicts = self._context.verdicts
        states = {verdicts[variable].state for variable in variables if verdicts[variable].is_answered}
        is_unusable = verdicts[function].state == "error" or not verdicts[function].is_readable
        is_helper = function.has_own_names(self._context) and (states == {"right"} or (states and is_unusable))
        # The notes use one of these names, so without the prompts a student may give it another kind of result.
        is_helper = is_helper or (states and not (self._context.knows_the_names or verdicts[function].is_readable))
        if verdicts[function].state != "right" and is_helper:
            verdicts[function] = missing("is left alone as your own helper")
        for variable in variables if verdicts[function].is_answered else ():
            verdict = verdicts[variable]
            is_other = verdict.state == "wrong" and (not verdict.values or verdict.is_other_work)
            if verdict.is_by_value:  # The function is the answer. Later tasks may still follow from these values.
                self._context.revise(variable, is_scored=False)
            elif is_other and verdicts[function].state == "right":
                verdicts[variable] = missing("holds other work")


def _is_shared(criterion: Criterion, verdict: Verdict, context: Context) -> bool:
    search = criterion.search if isinstance(criterion, Matches) else None
    return bool(search and search.is_shared and search.is_shared(verdict, context))


def _drop_uncorroborated(rows: list[Criterion], context: Context) -> None:
    slips = {row: context.verdicts[row].slips for row in rows}
    times = Counter([*(slip.diagnosis for made in slips.values() for slip in made), *context.made_before])
    for row, made in slips.items():
        if any(Trait.IN_TWO_ROWS in slip.mistake.traits and times[slip.diagnosis] < 2 for slip in made):
            context.revise(row, faults=[UNNAMED], slips=(), recipe=None)


def infer_proved(checks: Sequence[Check], context: Context) -> None:
    """A count, rate or statistic proves the series behind it, if that was not seen itself."""
    verdicts = context.verdicts
    for check in reversed(checks):
        for later in reversed(check.parts):
            for earlier in (earlier for earlier in later.proves if earlier in verdicts):
                before, after = verdicts[earlier], verdicts[later]
                if not after.is_answered or before.state != "missing":
                    continue
                names = {mistake.name for mistake in earlier.catalogue()}
                proof = after.proof or after.attempt
                if after.is_plainly_right:
                    verdicts[earlier] = Verdict("right", proof=proof, is_inferred=True)
                elif after.slips and all(slip.mistake.name in names for slip in after.slips):
                    verdicts[earlier] = replace(after, attempt=None, proof=proof, is_inferred=True, difference="")
                elif earlier in check.parts:
                    context.revise(earlier, is_scored=False)


def defer_to_prose(check: Check, context: Context, has_prose: bool) -> None:
    """Under the student's own names, choices and constants are in their words, which a person reads."""
    verdicts = context.verdicts
    is_by_value = any(verdicts[c].is_by_value and verdicts[c].is_scored for c in check.parts)
    is_answered = any(verdicts[c].is_answered for c in check.parts)
    if is_by_value or (not context.knows_the_names and (has_prose or is_answered)):
        for criterion in (c for c in check.criteria if c.may_be_in_prose and verdicts[c].state == "missing"):
            verdicts[criterion] = Verdict("in prose")
    if check.one_is_enough and (is_by_value or not context.knows_the_names) and is_answered:
        for criterion in (c for c in check.criteria if verdicts[c].state == "missing"):
            context.revise(criterion, is_scored=False)


def knows_the_names(checks: Sequence[Check], context: Context, has_markers: bool) -> bool:
    """Whether the student had the kit's prompts, which give names that the notes do not."""
    return has_markers or any(c.may_be_in_prose and c.held(context) is not None for k in checks for c in k.criteria)
