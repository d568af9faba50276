"""Turns judged candidates into the versions that are chosen between, and leaves out what is not meant as the answer."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

from riskgrader.marking import candidates
from riskgrader.marking.choosing import Standing, Version
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, is_junk
from riskgrader.marking.general_slips import ANOTHER_ANSWER, OTHER_DATAS_ANSWER
from riskgrader.marking.judging import Judge, Judgement
from riskgrader.marking.placing import Placing
from riskgrader.marking.recipes import Trait
from riskgrader.marking.scene import Section
from riskgrader.marking.searching import RELATED, Judged, Searcher, series_of
from riskgrader.marking.tolerance import are_proportional, likeness
from riskgrader.marking.verdicts import Candidate
from riskgrader.runner.record import Sighting

_ALIKE = 0.85  # Two attempts at one series are at least so alike.
_NEARLY = 0.98
_SAME_SHAPE = 0.9995  # As a variance has with its own VaR.
_MOST_DIAGNOSED = 6  # Of the values that one name held.


@dataclass(frozen=True)
class Reading:
    """A candidate with its judgement."""

    candidate: Candidate
    judgement: Judgement
    is_called: bool = False  # It is reported under a word for this quantity.


AnswerVersion = Version[Reading]


def of_the_name(judge: Judge) -> list[AnswerVersion]:
    """Wherever it stands, a value under the task's name is meant for the task, unless it is plainly other work."""
    context, held = judge.context, candidates.named(judge.answer, judge.context)
    if judge.answer.may_be_typed:
        held = held[-1:]
    right = {candidate: judgement for candidate in held if (judgement := judge.if_right(candidate))}
    since = held[held.index(list(right)[-1]) + 1 :] if right else held
    judged = right | {candidate: judge.judge(candidate, depth=2) for candidate in _first_and_last(since)}
    versions = []
    for candidate, judgement in judged.items():
        is_other_work = _is_other_use_of_the_name(candidate, judgement, judge, list(right))
        is_elsewhere = all(_section(seen, context) < Section.OWN for seen in candidate.sightings)
        if is_other_work and judge.answer.is_reused and is_elsewhere and not context.knows_the_names:
            continue
        standing = Standing(
            is_named=not (is_other_work and judge.answer.is_reused),
            is_for_this_task=not is_other_work,
            section=Section.OWN,
        )
        versions.append(Version(Reading(candidate, judgement), standing, _passes(judgement, context)))
    return with_replacements(versions[::-1], context)


def _first_and_last(held: list[Candidate]) -> list[Candidate]:
    return list(dict.fromkeys([*held[: _MOST_DIAGNOSED // 2], *held[-_MOST_DIAGNOSED // 2 :]]))


def _is_other_use_of_the_name(candidate: Candidate, judgement: Judgement, judge: Judge, right: list[Candidate]) -> bool:
    context, answer = judge.context, judge.answer
    if judgement.is_accepted:
        return False
    if _is_other_work(judgement, context) or _is_only_anothers(judgement):
        return True
    # The right value was kept to the end of a cell, and then only shown in other units.
    was_kept = any(earlier.sightings[-1].spot.site is None for earlier in right)
    if was_kept and judgement.slips and all(Trait.PRESENTATION in slip.mistake.traits for slip in judgement.slips):
        return True
    if not answer.is_reused:
        return False
    if all(_section(seen, context) < Section.OWN for seen in candidate.sightings) and not _passes(judgement, context):
        return True
    if judgement.explanation or not (candidate.is_daily and judge.sketches):
        return False
    is_an_attempt = not is_junk(candidate.values, judge.right[0].values)
    return is_an_attempt and bool(right) and judge.likeness(series_of(candidate)) < _ALIKE


def of_the_search(searcher: Searcher, field: Field) -> list[AnswerVersion]:
    versions = (_version(searcher, field, alike) for alike in _judged_alike(searcher.judged(field)))
    return with_replacements(list(filter(None, versions)), searcher.context)


def _judged_alike(judged: Sequence[Judged]) -> list[list[Judged]]:
    groups: dict[object, list[Judged]] = defaultdict(list)
    for each in judged:
        explanation = each.judgement.explanation
        key: object = (explanation.recipe, explanation.keys, each.judgement.is_typed) if explanation else each
        if not explanation and each.candidate.is_daily:
            unknown = (group[0] for group in groups.values() if not group[0].judgement.explanation)
            mine = series_of(each.candidate)
            key = next((other for other in unknown if are_proportional(series_of(other.candidate), mine)), each)
        groups[id(key) if isinstance(key, Judged) else key].append(each)
    return list(groups.values())


def _version(searcher: Searcher, field: Field, alike: Sequence[Judged]) -> AnswerVersion | None:
    context, placer, judgement = searcher.context, searcher.placers[field], alike[0].judgement
    expected = searcher.judge.sketches[0] if searcher.search.is_daily else None
    candidate = candidates.merged(
        [each.candidate for each in alike], lambda each: candidates.is_whole_and_plain(each, expected)
    )
    placing = placer.placing(candidate.leaves)
    if judgement.is_accepted and placing.is_labelled_truly and not _has_a_true_label(searcher, placing, judgement):
        judgement = searcher.judged_as_labelled(candidate, placing)
    explanation = judgement.explanation
    is_anothers = not judgement.is_accepted and searcher.is_anothers(candidate)
    is_other_work = _is_other_work(judgement, context) or _is_only_anothers(judgement)
    is_other_work = is_other_work or (is_anothers and not _passes(judgement, context))
    is_working = any(Trait.WORKING in slip.mistake.traits for slip in _new_slips(judgement, context))
    is_misnamed = _is_misnamed(searcher, field, candidate, judgement, placing)
    if judgement.is_accepted:
        is_meant = not judgement.is_typed or _is_in_place(placing)
    elif not placing.is_labelled_truly:
        is_meant = False
    elif not explanation:
        is_meant = not is_anothers and _is_a_real_attempt(searcher, candidate, judgement, placing)
    elif is_working:
        is_all_there_is = candidate.has_series and not (is_anothers or searcher.has_right)
        is_meant = _is_in_place(placing) and (placing.is_called or is_all_there_is)
    elif _is_only_anothers(judgement):
        is_meant = is_misnamed and _is_in_place(placing) and _is_the_same_quantity(searcher, candidate, placing)
    elif is_other_work:
        is_the_only_place = not is_anothers and placing.section == Section.OWN
        # The task's other answers belong in its section, so being there says nothing of them.
        is_out_of_place = placing.is_shown_here and (
            _is_shown_twice(searcher, placing) or not _is_for_the_same_task(searcher, candidate)
        )
        is_meant = (is_misnamed and placing.section >= Section.UNLABELLED) or is_out_of_place or is_the_only_place
    else:
        is_meant = not judgement.is_typed or _is_in_place(placing)
    if not is_meant:
        return None
    passes = _passes(judgement, context) and not judgement.is_typed
    standing = Standing(
        is_labelled_truly=placing.is_labelled_truly,
        is_shown_here=placing.is_shown_here or (candidate.is_daily and passes and _is_computed_here(searcher, placing)),
        is_explained=bool(explanation) or _is_nearly_right(searcher, candidate),
        is_computed=not judgement.is_typed,
        is_for_this_task=not (is_other_work or is_working),
        is_reported=placing.is_reported,
        section=placing.section,
        label_fit=placing.label_fit,
    )
    is_plain_mistake = standing.is_explained and standing.is_for_this_task and not searcher.scene.outline.is_inferred
    return Version(
        Reading(replace(candidate, leaves=placing.leaves), judgement, placing.is_called),
        standing,
        passes=passes,
        reported_in=tuple(leaf.sighting.step for leaf in placing.leaves if leaf.is_reported),
        is_meant_beyond_doubt=not judgement.is_typed and (is_misnamed or is_plain_mistake),
        is_borrowed=is_borrowed(searcher, candidate),
    )


def is_borrowed(searcher: Searcher, candidate: Candidate) -> bool:
    """Whether an earlier task has this value as its answer, or any other work may well compute it."""
    owners = (owner for distinct in candidate.distinct for owner in searcher.scene.owners(distinct))
    earlier = searcher.context.verdicts.keys()
    is_taken = any(owner.answer in earlier and owner.answer.name != searcher.answer.name for owner in owners)
    return searcher.search.is_shared or (is_taken and not candidate.has_series)


def _is_for_the_same_task(searcher: Searcher, candidate: Candidate) -> bool:
    return any(
        owner.task == searcher.context.task for each in candidate.distinct for owner in searcher.scene.owners(each)
    )


def _is_shown_twice(searcher: Searcher, placing: Placing) -> bool:
    reported = (leaf.sighting for leaf in placing.leaves if leaf.is_reported)
    return len({seen.lines for seen in reported if searcher.scene.is_under(seen, searcher.context.task)}) > 1


def _is_the_same_quantity(searcher: Searcher, candidate: Candidate, placing: Placing) -> bool:
    keys = {owner.key for each in candidate.distinct for owner in searcher.scene.owners(each)}
    return placing.is_called or candidate.fields[0].key in keys


def _is_only_anothers(judgement: Judgement) -> bool:
    """No slip explains it. It is merely known to be some other answer."""
    return any(slip.mistake in (ANOTHER_ANSWER, OTHER_DATAS_ANSWER) for slip in judgement.slips)


def _is_computed_here(searcher: Searcher, placing: Placing) -> bool:
    """A series is mostly reported through the numbers that are counted from it."""
    return any(searcher.scene.is_under(leaf.sighting, searcher.context.task) for leaf in placing.leaves)


def _is_nearly_right(searcher: Searcher, candidate: Candidate) -> bool:
    return candidate.is_daily and not searcher.has_right and searcher.judge.likeness(series_of(candidate)) > _NEARLY


def _is_in_place(placing: Placing) -> bool:
    return placing.is_reported and placing.section >= Section.UNLABELLED


def _is_misnamed(
    searcher: Searcher, field: Field, candidate: Candidate, judgement: Judgement, placing: Placing
) -> bool:
    """Whether its label says that it is this answer, and not what it really is."""
    placer = searcher.placers[field]
    if judgement.explanation and placer.is_misnamed(placing, judgement.explanation.recipe):
        return True
    for owner in (owner for each in candidate.distinct for owner in searcher.scene.owners(each) if judgement.slips):
        theirs = next((each for each in owner.answer.as_searched.fields if each.key == owner.key), None)
        if owner.recipe and placer.is_misnamed(placing, owner.recipe, theirs):
            return True
    return False


def _has_a_true_label(searcher: Searcher, placing: Placing, judgement: Judgement) -> bool:
    """In the place where it stands best."""
    assert judgement.explanation
    scene, task = searcher.scene, searcher.context.task
    reported = [leaf for leaf in placing.leaves if leaf.is_reported]
    best = [leaf for leaf in reported if scene.section(leaf.sighting, task) == placing.section]
    return not best or any(not scene.vocabulary.label(leaf).contradicts(judgement.explanation.recipe) for leaf in best)


def _is_a_real_attempt(searcher: Searcher, candidate: Candidate, judgement: Judgement, placing: Placing) -> bool:
    """Whether a value that nothing explains is still plainly meant as this answer."""
    if searcher.search.is_optional:
        return False
    if not candidate.has_series:
        is_a_constant = searcher.judge.stands_still(candidate) and not _is_a_typed_result(
            searcher, candidate, judgement
        )
        return placing.is_called and placing.section == Section.OWN and not is_a_constant
    if not candidate.is_daily or all(leaf.how == "fitted" for leaf in placing.leaves):
        return False
    series = series_of(candidate)
    if len(series) > len(searcher.context.market.dates):
        return False
    if is_junk(candidate.values, {candidate.fields[0].key: searcher.judge.sketches[0]}):
        return False
    if placing.section < Section.UNLABELLED or not (placing.is_reported or placing.is_a_variable):
        return False
    needed = 0 if placing.is_shown_here or placing.label_fit else RELATED if placing.is_reported else _ALIKE
    if searcher.judge.likeness(series) < needed:
        return False
    scene = searcher.scene
    owned = (distinct.series for distinct in scene.leaves.daily if scene.owners(distinct))
    is_working = not placing.is_shown_here and any(likeness(series, other) >= _SAME_SHAPE for other in owned)
    return not is_working and _suits_no_other_better(searcher, candidate)


def _is_a_typed_result(searcher: Searcher, candidate: Candidate, judgement: Judgement) -> bool:
    """Of about the answer's size, and no setting, such as the expected rate."""
    ((key, value),) = candidate.values.items()
    expected = searcher.judge.right[0].values.get(key)
    if not (judgement.is_typed and isinstance(value, float) and isinstance(expected, float) and expected):
        return False
    return 0.3 < value / expected < 3 and float(f"{value:.2g}") != value


def _suits_no_other_better(searcher: Searcher, candidate: Candidate) -> bool:
    """Of the series that are still missing: by its label, its section and then its likeness."""

    def suitability(other: Searcher) -> tuple[object, ...]:
        leaves = [leaf for leaf in candidate.leaves if other.search.allows(leaf, other.context)]
        if not leaves:
            return (False,)
        placing = other.placers[other.fields[0]].placing(leaves)
        alike = round(other.judge.likeness(series_of(candidate)), 2)
        return placing.is_labelled_truly, placing.is_shown_here, placing.label_fit, placing.section, alike

    context = searcher.context
    waiting = ((answer, task) for answer, task in searcher.scene.unanswered.items() if answer not in context.verdicts)
    mine = suitability(searcher)
    return all(mine >= suitability(Searcher(answer, context, task)) for answer, task in waiting)


def with_replacements(versions: list[AnswerVersion], context: Context) -> list[AnswerVersion]:
    """A version stops being current when other code puts another attempt in its variable."""

    def assignments(version: AnswerVersion) -> dict[str, list[Sighting]]:
        candidate = version.held.candidate
        if candidate.is_named:
            return {"": [seen for seen in candidate.sightings if seen.spot.site is not None] or [*candidate.sightings]}
        found = defaultdict(list)
        for leaf in candidate.leaves:
            if leaf.sighting.site.name and leaf.sighting.spot.site is not None:
                found[leaf.code].append(leaf.sighting)
        return found

    def replaces(later: AnswerVersion, earlier: AnswerVersion) -> bool:
        if not (later.standing.is_explained and later.standing.is_for_this_task):
            return False
        if not later.held.candidate.is_named and later.standing.section < earlier.standing.section:
            return False
        for variable in assigned[id(later)].keys() & assigned[id(earlier)].keys():
            new, old = (max(assigned[id(each)][variable], key=lambda seen: seen.order) for each in (later, earlier))
            is_the_same_loop = new.spot.site is not None and new.spot[:2] == old.spot[:2]
            if new.order > old.order and not is_the_same_loop:
                return True
        return False

    assigned = {id(version): assignments(version) for version in versions}
    replaced = {id(earlier) for earlier in versions if any(replaces(later, earlier) for later in versions)}
    return [replace(v, standing=replace(v.standing, is_current=id(v) not in replaced)) for v in versions]


def _new_slips(judgement: Judgement, context: Context) -> list:  # type: ignore[type-arg]
    made_before = context.made_before
    return [slip for slip in judgement.slips if slip.key not in made_before]


def _is_other_work(judgement: Judgement, context: Context) -> bool:
    """Whether its slips are what another exercise, or an extra, might do on purpose."""
    new = _new_slips(judgement, context)
    telling = [slip for slip in judgement.slips if slip in new or Trait.HABIT not in slip.mistake.traits]
    return any(Trait.OTHER_WORK in slip.mistake.traits for slip in telling)


def _passes(judgement: Judgement, context: Context) -> bool:
    if not judgement.explanation or _is_other_work(judgement, context):
        return False
    return not _new_slips(judgement, context)


def _section(sighting: Sighting, context: Context) -> Section:
    assert context.scene
    return context.scene.section(sighting, context.task)
