"""Turns judged candidates into the versions that are chosen between, each with its standing."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from riskgrader.marking import candidates
from riskgrader.marking.admitting import Applicant
from riskgrader.marking.choosing import UNCLEAR, Standing, Version
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, is_junk
from riskgrader.marking.judging import Judge, Judgement
from riskgrader.marking.recipes import Trait
from riskgrader.marking.roles import Role, role_of
from riskgrader.marking.scene import Section
from riskgrader.marking.searching import ALIKE, Judged, Searcher, series_of
from riskgrader.marking.tolerance import aligned, are_proportional
from riskgrader.marking.verdicts import Candidate
from riskgrader.runner.record import Sighting

_NEARLY_RIGHT = 0.98  # A likeness.
_MOST_DIAGNOSED = 3  # Of the values that one name held, the first and the last so many.
_ONLY_BY_ITS_PLACE = "it belongs to other work, and no heading or label says that it is meant for this task"


@dataclass(frozen=True)
class Reading:
    """A candidate with its judgement."""

    candidate: Candidate
    judgement: Judgement
    is_called: bool = False  # It is reported under a word for this quantity.


AnswerVersion = Version[Reading]


def of_the_name(judge: Judge) -> list[AnswerVersion]:
    """Wherever it stands, a value under the task's name is meant for the task, unless it is plainly other work."""
    answer, context = judge.answer, judge.context
    held = candidates.named(answer, context)
    held = held[-1:] if answer.may_be_typed else held
    right = {candidate: judgement for candidate in held if (judgement := judge.if_right(candidate))}
    since = held[held.index(list(right)[-1]) + 1 :] if right else held
    diagnosed = dict.fromkeys([*since[:_MOST_DIAGNOSED], *since[-_MOST_DIAGNOSED:]])
    versions = []
    for candidate, judgement in (right | {each: judge.judge(each, depth=2) for each in diagnosed}).items():
        is_other_work = _is_another_use_of_the_name(candidate, judgement, judge, list(right))
        # A name from the notes is the student's to reuse, but not in place of the answer under the task's own heading.
        is_the_attempt = not right and _is_meant_for_the_task(candidate, context)
        is_named = is_the_attempt or not (is_other_work and answer.is_reused)
        if is_named or context.knows_the_names or not _is_elsewhere(candidate, context):
            standing = Standing(is_named=is_named, is_for_this_task=not is_other_work, section=Section.OWN)
            passes = role_of(judgement, context) is Role.PASSES
            versions.append(Version(Reading(candidate, judgement), standing, passes))
    return _with_replacements(versions[::-1])


def _is_another_use_of_the_name(
    candidate: Candidate, judgement: Judgement, judge: Judge, right: list[Candidate]
) -> bool:
    role = role_of(judgement, judge.context)
    if role is Role.PASSES or any(_is_spoiled_copy(candidate, earlier) for earlier in right):
        return False
    if role in (Role.OTHER_WORK, Role.ANOTHER_ANSWER):
        return True
    # The right value was kept to the end of a cell, and then only shown in other units.
    was_kept = any(earlier.sightings[-1].spot.site is None for earlier in right)
    if was_kept and judgement.slips and all(Trait.PRESENTATION in slip.mistake.traits for slip in judgement.slips):
        return True
    if not judge.answer.is_reused:
        return False
    if _is_elsewhere(candidate, judge.context):
        return True
    is_an_unknown_series = role is Role.UNKNOWN and candidate.is_daily and bool(judge.sketches)
    is_unlike = is_an_unknown_series and judge.likeness(series_of(candidate)) < ALIKE
    return bool(right) and is_unlike and not is_junk(candidate.values, judge.right[0].values)


def _is_meant_for_the_task(candidate: Candidate, context: Context) -> bool:
    scene = context.scene
    assert scene
    if not scene.program:  # Live variables have no headings, and a name that was set twice gets the full check.
        return True
    assigned = (seen for seen in candidate.sightings if seen.spot.site is not None)
    is_under_its_heading = any(scene.is_under(seen, context.task) for seen in assigned)
    return context.knows_the_names and is_under_its_heading and not scene.outline.is_inferred


def _is_elsewhere(candidate: Candidate, context: Context) -> bool:
    assert context.scene
    return all(context.scene.section(seen, context.task) < Section.OWN for seen in candidate.sightings)


def _is_spoiled_copy(candidate: Candidate, right: Candidate) -> bool:
    """Whether it is the right series on most days, and has other values on the rest. Shared zeros say nothing."""
    if not candidate.is_daily:
        return False
    mine, theirs = aligned(series_of(candidate), series_of(right))
    is_kept = (mine == theirs)[theirs != 0]
    return bool(2 * is_kept.sum() > len(is_kept) and (abs(mine - theirs) > 0).any())


def of_the_search(searcher: Searcher, field: Field) -> list[AnswerVersion]:
    # Working and extras cannot outrank a right value that the task shows, and they are most of what there is to try.
    if narrowed := searcher.for_attempts_alone():
        versions = _found_by(narrowed, field)
        if any(version.passes and version.standing.is_shown_here for version in versions):
            return versions
    return _found_by(searcher, field)


def _found_by(searcher: Searcher, field: Field) -> list[AnswerVersion]:
    applicants = (_applicant(searcher, field, alike) for alike in _judged_alike(searcher.judged(field)))
    return _with_replacements([_version(applicant) for applicant in applicants if applicant.is_admitted()])


def _judged_alike(judged: Sequence[Judged]) -> list[list[Judged]]:
    """Those with the same explanation. Series that have none go together if they differ only in their units."""
    groups: dict[object, list[Judged]] = defaultdict(list)
    unknown: list[Candidate] = []
    for each in judged:
        key: object = each.candidate
        if explanation := each.judgement.explanation:
            key = explanation.recipe, explanation.keys, each.judgement.is_typed
        elif each.candidate.is_daily:
            unknown.append(each.candidate)
            key = next((one for one in unknown if are_proportional(series_of(one), series_of(each.candidate))), key)
        groups[key].append(each)
    return list(groups.values())


def _applicant(searcher: Searcher, field: Field, alike: Sequence[Judged]) -> Applicant:
    expected = searcher.judge.sketches[0] if searcher.search.is_daily else None
    candidate = candidates.merged([each.candidate for each in alike], expected)
    placing = searcher.placers[field].placing(candidate.leaves)
    return Applicant(searcher, field, candidate, searcher.as_labelled(candidate, alike[0].judgement, placing), placing)


def _version(applicant: Applicant) -> AnswerVersion:
    searcher, judgement, placing = applicant.searcher, applicant.judgement, applicant.placing
    is_inferred = searcher.scene.outline.is_inferred
    passes = applicant.role is Role.PASSES and not judgement.is_typed
    is_an_earlier_answer = not searcher.search.is_shared and _is_an_earlier_answer(applicant)
    is_plain_mistake = applicant.role is Role.MISTAKE and not is_inferred
    return Version(
        Reading(replace(applicant.candidate, leaves=placing.leaves), judgement, placing.is_called),
        _standing(applicant, passes, is_an_earlier_answer),
        passes,
        reported_in=tuple(leaf.sighting.step for leaf in placing.leaves if leaf.is_reported),
        is_meant_beyond_doubt=not judgement.is_typed and (applicant.is_presented_as_it or is_plain_mistake),
        doubt=_doubt(applicant),
        is_under_a_heading=not is_inferred,
        is_borrowed=searcher.search.is_shared or is_an_earlier_answer,
        is_diagnosed=bool(judgement.slips),
    )


def _standing(applicant: Applicant, passes: bool, is_an_earlier_answer: bool) -> Standing:
    placing, role = applicant.placing, applicant.role
    # Another task's answer is often shown for comparison, so finding it here explains nothing.
    is_only_nearby = applicant.is_anothers and role is not Role.PASSES and not applicant.is_presented_as_it
    # A series is mostly reported through the numbers that are counted from it.
    is_a_right_series_here = passes and applicant.candidate.is_daily and placing.is_computed_here
    return Standing(
        is_labelled_truly=placing.is_labelled_truly,
        is_shown_here=placing.is_shown_here or is_a_right_series_here,
        is_explained=_is_nearly_right(applicant) if role is Role.UNKNOWN else not is_only_nearby,
        is_computed=not applicant.judgement.is_typed,
        is_for_this_task=role in (Role.PASSES, Role.MISTAKE, Role.UNKNOWN) and not is_an_earlier_answer,
        is_reported=placing.is_reported,
        section=placing.section,
        label_fit=placing.label_fit,
    )


def _doubt(applicant: Applicant) -> str:
    """Why the task should be held if this version is chosen."""
    searcher, role = applicant.searcher, applicant.role
    is_in_an_inferred_section = searcher.scene.outline.is_inferred and applicant.placing.is_computed_here
    if role is Role.OTHER_WORK and is_in_an_inferred_section and not applicant.is_presented_as_it:
        return _ONLY_BY_ITS_PLACE
    is_an_edit = any(Trait.GENERATED in slip.mistake.traits for slip in applicant.judgement.slips)
    may_be_working = is_an_edit and role is Role.EXTRA and searcher.has_right
    return UNCLEAR if may_be_working else ""


def _is_nearly_right(applicant: Applicant) -> bool:
    searcher, candidate = applicant.searcher, applicant.candidate
    return (
        candidate.is_daily and not searcher.has_right and searcher.judge.likeness(series_of(candidate)) > _NEARLY_RIGHT
    )


def _is_an_earlier_answer(applicant: Applicant) -> bool:
    """Whether an earlier task has this number as its answer."""
    searcher = applicant.searcher
    earlier = (owner for owner in applicant.owners if owner.answer in searcher.context.verdicts)
    return not applicant.candidate.has_series and any(owner.task != searcher.task for owner in earlier)


def _with_replacements(versions: list[AnswerVersion]) -> list[AnswerVersion]:
    """A version stops being current when other code puts another attempt in its variable."""
    assigned = [(version, _last_assignments(version.reading.candidate)) for version in versions]
    attempts = [pair for pair in assigned if pair[0].standing.is_explained and pair[0].standing.is_for_this_task]

    def is_current(version: AnswerVersion, mine: dict[str, Sighting]) -> bool:
        as_near = (theirs for other, theirs in attempts if other.standing.section >= version.standing.section)
        return not any(
            _overwrites(theirs[name], mine[name]) for theirs in as_near for name in theirs.keys() & mine.keys()
        )

    return [
        replace(each, standing=replace(each.standing, is_current=is_current(each, mine))) for each, mine in assigned
    ]


def _last_assignments(candidate: Candidate) -> dict[str, Sighting]:
    """By variable. What a variable merely still held at the end of a cell is no new assignment."""
    if candidate.is_named:
        return {candidate.label: max(candidate.sightings, key=lambda seen: (seen.spot.site is not None, seen.order))}
    held = (leaf for leaf in candidate.leaves if leaf.sighting.site.name and leaf.sighting.spot.site is not None)
    return {leaf.code: leaf.sighting for leaf in sorted(held, key=lambda leaf: leaf.order)}


def _overwrites(new: Sighting, old: Sighting) -> bool:
    """The rounds of one loop do not overwrite each other, since their order is no choice."""
    is_the_same_loop = new.spot.site is not None and (new.spot.statement, new.spot.site) == (
        old.spot.statement,
        old.spot.site,
    )
    return new.order > old.order and not is_the_same_loop
