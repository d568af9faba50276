"""Before any answer is chosen: which values are right for which answer, and so where each task's code is."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TypeGuard

from riskgrader.marking.answers import Answer
from riskgrader.marking.context import Context
from riskgrader.marking.criteria import Criterion
from riskgrader.marking.exercises import Exercise, Suite
from riskgrader.marking.labels import Vocabulary
from riskgrader.marking.leaves import Distinct, Leaf
from riskgrader.marking.scene import Owner, Scene, Section
from riskgrader.marking.searching import Searcher, series_of
from riskgrader.marking.verdicts import Verdict
from riskgrader.prose.outline import NOWHERE, Position
from riskgrader.runner.plain import Column

Seen = Mapping[Criterion, Sequence[Leaf]]


def survey(suite: Suite, context: Context) -> dict[Criterion, Sequence[Leaf]]:
    """Where each answer's right value was seen. The scene is told, so that none is taken for another's mistake."""
    scene = context.scene
    assert scene
    sought = [(exercise.id, part) for exercise in suite.exercises for part in exercise.parts if _is_searched_for(part)]
    terms = suite.terms(context.market, context.settings) if suite.terms else ()
    scene.vocabulary = Vocabulary(terms, [field for _, answer in sought for field in answer.as_searched.fields])
    scene.leaves.with_fits = any(answer.is_in_a_fit for _, answer in sought)
    seen: dict[Criterion, Sequence[Leaf]] = {}
    for task, answer in sought:
        searcher, leaves = Searcher(answer, context, task), list[Leaf]()
        for field in searcher.fields:
            for judged in searcher.right(field, needs_evidence=False):
                candidate, explanation = judged.candidate, judged.judgement.explanation
                if judged.judgement.is_typed or searcher.judge.is_commonplace(candidate) or not explanation:
                    continue
                leaves += candidate.leaves
                if searcher.search.is_exclusive:
                    copies = scene.copies(series_of(candidate)) if candidate.is_daily else []
                    scene.claim({*candidate.distinct, *copies}, Owner(task, answer, field, explanation.recipe))
        seen[answer] = leaves
        if searcher.search.is_exclusive and not leaves:
            scene.unanswered[answer] = task
    if scene.program:
        infer_sections(suite.exercises, seen, scene)
    return seen


def _is_searched_for(criterion: Criterion) -> TypeGuard[Answer]:
    return isinstance(criterion, Answer) and bool(criterion.search)


def claim(answer: Answer, context: Context) -> None:
    """So that no later answer takes this one, or a copy of it, for its own."""
    verdict, scene = context.verdicts[answer], context.scene
    if not (scene and verdict.attempt and answer.search and answer.search.is_exclusive):
        return
    for field in (field for field in answer.as_searched.fields if field.key in verdict.values):
        value, owner = verdict.values[field.key], Owner(context.task, answer, field, verdict.recipe)
        if isinstance(value, Column):
            scene.claim({*verdict.attempt.distinct, *scene.copies(value)}, owner)
        elif not verdict.is_plainly_right:  # The survey has claimed the right ones.
            same = scene.copies(value) if verdict.is_by_name else verdict.attempt.distinct
            scene.claim((distinct for distinct in same if _holds(distinct, value, verdict)), owner)


def _holds(distinct: Distinct, value: float, verdict: Verdict) -> bool:
    """Whether it is this field of the answer and not another, in any unit."""
    held = distinct.value
    if not isinstance(held, float):
        return False
    distances = {x: min(abs(held - x), abs(held - 100 * x)) for x in verdict.values.values() if isinstance(x, float)}
    return distances.get(value) == min(distances.values())


def infer_sections(exercises: Sequence[Exercise], seen: Seen, scene: Scene) -> None:
    """If there are exercises, and labels do not head their code: there may be none, or each may follow it."""
    agreement = Counter[bool]()
    computes: dict[Position, dict[str, float]] = {}
    taken: set[Leaf] = set()
    for task, answer in ((exercise.id, part) for exercise in exercises for part in exercise.parts if seen.get(part)):
        assert isinstance(answer, Answer) and answer.search
        is_exercise, is_shared = task in scene.numbered, answer.search.is_shared
        leaves = [leaf for leaf in seen[answer] if is_shared or leaf not in taken]
        if not is_shared and answer.search.is_exclusive:
            taken.update(leaves)
        if not leaves or ((is_shared or answer.is_optional) and not is_exercise):
            continue
        reported = [leaf for leaf in leaves if leaf.is_reported] or leaves
        for leaf in reported if is_shared else [min(reported, key=lambda leaf: leaf.order)]:
            here, section = computes.setdefault(scene.position(leaf.sighting), {}), task if is_exercise else ""
            here[section] = max(here.get(section, 0), 1 if is_shared else 3)
        if is_exercise and not is_shared:
            agreement[any(scene.section(leaf.sighting, task) == Section.OWN for leaf in leaves)] += 1
    outline = scene.outline
    has_headings = sum(paragraph.is_label and paragraph.heading < 6 for paragraph in outline.paragraphs) >= 3
    labels_mislead = agreement[False] >= max(agreement[True], 2 if has_headings else 1)
    has_exercises = outline.exercises_begin != NOWHERE or not outline.has_a_walk_through
    if labels_mislead or (has_exercises and not outline.labelled):
        scene.infer_sections(computes)
