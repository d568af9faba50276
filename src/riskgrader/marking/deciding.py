"""One answer's way from candidates to a verdict."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from riskgrader.marking import candidates, versions
from riskgrader.marking.answers import Answer
from riskgrader.marking.choosing import Chosen, choose
from riskgrader.marking.context import Context
from riskgrader.marking.fields import Field, describe, read_fields, row_of
from riskgrader.marking.findings import verdict_from
from riskgrader.marking.judging import Judge
from riskgrader.marking.leaves import Leaf
from riskgrader.marking.recipes import Recipe
from riskgrader.marking.searching import Searcher
from riskgrader.marking.verdicts import DEPENDS, Candidate, Considered, Fault, Verdict, missing
from riskgrader.marking.versions import AnswerVersion, Reading

Choice = Chosen[Reading]

_A_SWEEP = 4  # So many values from one place in the code are a sweep, if at least half of them answer nothing.
_UNLABELLED = "it is one of several values from the same line, and no label says which is which"


def decide(answer: Answer, context: Context) -> Verdict:
    context.refused.clear()
    judge = Judge(answer, context)
    if not judge.right:  # The right answer rests on a choice that the student did not make.
        return _unreadable(answer, context) if answer.held(context) is None else missing(DEPENDS)
    named = versions.of_the_name(judge)
    # No other value can outrank one that has the task's name, so there is then no need to search.
    needs_search = answer.search and not any(version.standing.is_named for version in named)
    if needs_search and (verdict := _by_value(Searcher(answer, context, context.task), named)):
        return answer.concluded(verdict, context)
    if not (chosen := choose(named)):
        return _unreadable(answer, context)
    reading = chosen.version.reading
    verdict = verdict_from(judge, reading.candidate, [reading.judgement])
    verdict = replace(verdict, doubt=chosen.doubt, recipes=_right_recipes(chosen), considered=[*_considered(chosen)])
    return answer.concluded(verdict, context)


def _by_value(searcher: Searcher, named: Sequence[AnswerVersion]) -> Verdict | None:
    """Each field, such as the AIC or the BIC, is chosen apart. None if no value under another name is chosen."""
    found: dict[Field, Choice] = {}
    for field in searcher.fields:
        chosen = choose([*named, *versions.of_the_search(searcher, field)])
        if chosen and not chosen.version.reading.candidate.is_named:
            found[field] = chosen
    if not (parts := _parts_of_one_answer(searcher, found)):
        return None
    verdict = _verdict_by_value(searcher, parts)
    is_wanted = verdict.is_diagnosed or not searcher.search.counts_only_if_wrong
    return verdict if is_wanted else missing()


def _parts_of_one_answer(searcher: Searcher, found: Mapping[Field, Choice]) -> list[Choice]:
    """The choice that stands best, and those for the answer's other fields that go with it."""
    enough = [chosen for field, chosen in found.items() if field.key in (searcher.search.enough or [field.key])]
    if not enough:
        return []
    main = max(enough, key=lambda chosen: (chosen.version.standing, chosen.version.passes))
    return [main, *(chosen for chosen in found.values() if chosen is not main and _goes_with(chosen, main))]


def _goes_with(part: Choice, main: Choice) -> bool:
    mine, theirs = part.version.standing, main.version.standing
    if not mine.is_labelled_truly:
        return False
    if part.version.passes:
        return True
    is_as_well_placed = mine.is_reported >= theirs.is_reported and mine.section >= theirs.section
    is_telling = part.version.reading.is_called or not _is_a_count(part.version.reading.candidate)
    if mine.is_explained and mine.is_for_this_task and mine.is_computed and is_telling:
        return is_as_well_placed
    # Anything less must be presented as part of the same result.
    leaves, others = (chosen.version.reading.candidate.leaves for chosen in (part, main))
    is_beside = any(_are_side_by_side(leaf, other) for leaf in leaves[:20] for other in others[:20])
    return is_as_well_placed and is_beside and part.version.reading.is_called


def _is_a_count(candidate: Candidate) -> bool:
    return all(isinstance(value, float) and value.is_integer() for value in candidate.values.values())


def _are_side_by_side(first: Leaf, second: Leaf) -> bool:
    """In one row of a table, or on one printed line."""
    if not (first.is_reported and second.is_reported):
        return False
    if first.sighting is second.sighting:
        return sum(mine != theirs for mine, theirs in zip(first.path, second.path, strict=False)) == 1
    here, there = first.sighting, second.sighting
    is_one_round = here.spot.statement == there.spot.statement and here.spot.round == there.spot.round
    return is_one_round and here.lines[:-1] == there.lines[:-1] and not (first.path or second.path)


def _verdict_by_value(searcher: Searcher, parts: Sequence[Choice]) -> Verdict:
    ordered = sorted(parts, key=lambda chosen: chosen.version.passes)  # What is wrong is what the student is shown.
    readings = [chosen.version.reading for chosen in ordered]
    candidate = candidates.joined([reading.candidate for reading in readings], searcher.judge.answer.fields)
    # A number was taken only after a replay had borne it out.
    is_typed = any(
        each.judgement.is_typed or (each.candidate.has_series and searcher.judge.stands_still(each.candidate))
        for each in readings
    )
    is_confirmed = not (candidate.is_daily or is_typed)
    candidate = replace(candidate, is_confirmed=is_confirmed and _was_replayed(searcher, readings))
    verdict = verdict_from(searcher.judge, candidate, [reading.judgement for reading in readings])
    doubts = [chosen.doubt for chosen in parts if chosen.doubt]
    if all(_is_from_a_sweep(searcher, chosen.version) for chosen in parts):
        doubts.append(_UNLABELLED)
    if searcher.search.doubt and (doubt := searcher.search.doubt(candidate)):
        doubts.append(doubt)
    return replace(
        verdict,
        doubt=next(iter(doubts), ""),
        recipes=_right_recipes(parts[0]),
        considered=[each for chosen in ordered for each in _considered(chosen)],
        is_borrowed=all(chosen.version.is_borrowed for chosen in parts),
    )


def _was_replayed(searcher: Searcher, readings: Sequence[Reading]) -> bool:
    replay = searcher.context.replayed()
    return bool(replay and any(reading.candidate.values_in(replay.run) for reading in readings))


def _is_from_a_sweep(searcher: Searcher, version: AnswerVersion) -> bool:
    scene, reported = searcher.scene, [leaf for leaf in version.reading.candidate.leaves if leaf.is_reported]
    for leaf in reported:
        together = scene.leaves.from_the_same_place(leaf)
        if len(together) < _A_SWEEP or 2 * sum(not scene.owners(each) for each in together) < len(together):
            return False
    return bool(reported) and version.passes and not version.reading.candidate.has_series


def _right_recipes(chosen: Choice) -> list[Recipe]:
    """Where the task leaves a choice, such as the security, every right one that stands as well as the chosen one."""
    best = chosen.version.standing
    level = (each for each in (chosen.version, *chosen.others) if each.standing.is_shown_here == best.is_shown_here)
    explanations = (version.reading.judgement.explanation for version in level)
    return [each.recipe for each in explanations if each and not (each.slips or each.follows)]


def _considered(chosen: Choice) -> Iterator[Considered]:
    for version in (chosen.version, *chosen.others):
        judgement = version.reading.judgement
        if not judgement.explanation:
            judged = "matches nothing that we know"
        elif judgement.slips:
            judged = ", and ".join(slip.diagnosis for slip in judgement.slips)
        else:
            judged = "follows from an earlier answer" if judgement.explanation.follows else "is right"
        judged += ", but is typed in" if judgement.is_typed else ""
        reason = chosen.reason if version is chosen.version else ""
        yield Considered(version.reading.candidate, judged, reason, is_rival=version is chosen.rival)


def _unreadable(answer: Answer, context: Context) -> Verdict:
    """What to say when the name never held a value of the answer's form."""
    history = context.run.held.get(name := answer.called(context.settings), {}).values()
    held = next((value for value in reversed(history) if value is not None), None)
    row = answer.row_label(context.settings)
    values, absent = read_fields(answer.fields, held, row)
    if held is None:
        return missing()
    if not absent:
        return (
            missing() if answer.read(held, context.settings) else replace(missing("has no values in it"), is_blank=True)
        )
    if answer.is_reused and not context.knows_the_names and not values:
        return missing()  # The student may never have been told that the name means anything.
    if row is not None and not values and row_of(held, row) is None:
        return missing(f"is not there: `{name}` is {describe(held)}")
    lacks = ", ".join(f'"{field.title}"' for field in absent if field.path)
    diagnosis = f"lacks {lacks}" if lacks else "does not have the form that the task asks for"
    fault = Fault(("other",), diagnosis, "Use the task's form and labels.", f"`{name}` is {describe(held)}")
    return Verdict("wrong", [fault])
