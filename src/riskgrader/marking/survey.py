"""Before any answer is chosen: which values are right for which answer, and so where each task's code is."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeGuard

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

# A value that other work also computes says less about which task its line belongs to.
_WEIGHT_IF_OWN, _WEIGHT_IF_SHARED = 3, 1


class _Located(NamedTuple):
    """Where one answer's right value was seen."""

    task: str
    leaves: Sequence[Leaf]
    is_shared: bool


def survey(suite: Suite, context: Context) -> dict[Criterion, Sequence[Leaf]]:
    """Finds each answer's right value and claims it, so that it is not taken for a wrong answer to another task."""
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
    """Claims the values chosen for this answer, and their copies, so that no later answer takes them."""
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
    """Whether it is nearer to `value` than to the answer's other numbers, as decimals or as percentages."""
    held = distinct.value
    if not isinstance(held, float):
        return False
    distances = {x: min(abs(held - x), abs(held - 100 * x)) for x in verdict.values.values() if isinstance(x, float)}
    return distances.get(value) == min(distances.values())


def infer_sections(exercises: Sequence[Exercise], seen: Seen, scene: Scene) -> None:
    """Works out the sections from the values, if the exercises have no labels or the labels mislead."""
    located = _located(exercises, seen, scene)
    outline = scene.outline
    has_exercises = outline.exercises_begin != NOWHERE or not outline.has_a_walk_through
    lacks_labels = has_exercises and not outline.labelled
    if lacks_labels or _labels_mislead(located, scene):
        scene.infer_sections(_computes(located, scene))


def _located(exercises: Sequence[Exercise], seen: Seen, scene: Scene) -> list[_Located]:
    """The right answers that show where their task's code is."""
    located = []
    taken: set[Leaf] = set()
    answers = ((exercise.id, part) for exercise in exercises for part in exercise.parts if seen.get(part))
    for task, answer in answers:
        assert isinstance(answer, Answer) and answer.search
        is_shared = answer.search.is_shared
        leaves = [leaf for leaf in seen[answer] if is_shared or leaf not in taken]
        if not is_shared and answer.search.is_exclusive:
            taken.update(leaves)
        is_in_the_walk_through = task not in scene.numbered
        if is_in_the_walk_through and (is_shared or answer.is_optional):
            continue
        if leaves:
            located.append(_Located(task, leaves, is_shared))
    return located


def _labels_mislead(located: Sequence[_Located], scene: Scene) -> bool:
    """Whether half or more of the exercises' answers lie outside their sections, as when labels follow the code."""
    inside = outside = 0
    for task, leaves, is_shared in located:
        if is_shared or task not in scene.numbered:
            continue
        if any(scene.section(leaf.sighting, task) == Section.OWN for leaf in leaves):
            inside += 1
        else:
            outside += 1
    has_headings = sum(paragraph.is_label and paragraph.heading < 6 for paragraph in scene.outline.paragraphs) >= 3
    fewest = 2 if has_headings else 1  # One stray answer does not outweigh real headings.
    return outside >= inside and outside >= fewest


def _computes(located: Sequence[_Located], scene: Scene) -> dict[Position, dict[str, float]]:
    """How strongly each line's values point to each task. "" is the walk-through."""
    computes: dict[Position, dict[str, float]] = {}
    for task, leaves, is_shared in located:
        section = task if task in scene.numbered else ""
        reported = [leaf for leaf in leaves if leaf.is_reported] or leaves
        if is_shared:
            evidence, weight = reported, _WEIGHT_IF_SHARED
        else:
            evidence, weight = [min(reported, key=lambda leaf: leaf.order)], _WEIGHT_IF_OWN
        for leaf in evidence:
            weights = computes.setdefault(scene.position(leaf.sighting), {})
            weights[section] = max(weights.get(section, 0), weight)
    return computes
