"""Which work gets a blind second mark, and how far the two markers agree."""

import statistics
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from riskgrader.cohort.decisions import SAMPLED, SECOND_MARKING
from riskgrader.cohort.sampling import BOUNDARIES, borderlines, spread
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Result, SecondMarking, shown

THRESHOLD = 20.0  # Percent of an answer's points.


def boundaries_of(store: Store) -> tuple[float, ...]:
    return tuple(store.setting("boundaries") or BOUNDARIES)


def percentages_of(results: Iterable[Result]) -> dict[str, float]:
    """Of those who handed in work and have a total."""
    scored = (result for result in results if result.attempt and result.max_score)
    return {result.student: 100 * result.score / result.max_score for result in scored if result.score is not None}


def begin(
    store: Store, results: Sequence[Result], size: int | None, threshold: float, boundaries: Sequence[float]
) -> str:
    """Of every answer, or of a sample. Whoever was in an earlier sample stays in. Returns what was done."""
    if not 0 <= threshold <= 100 or (size is not None and size < 1):
        raise UsageError("The threshold is a percentage from 0 to 100, and a sample needs at least one student.")
    with_words = [result for result in results if any(task.written for task in result.tasks)]
    store.remember("boundaries", list(boundaries))
    store.remember(SECOND_MARKING, {"of_all": size is None, "threshold": threshold})
    held = f"Marks that differ by more than {shown(threshold)}% of an answer's points are held."
    if size is None:
        return f"Every answer is to have a second mark. {held}"
    percentages = percentages_of(with_words)
    at_boundaries = borderlines(percentages, boundaries)
    chosen = {*spread(percentages, size, boundaries, _sampled(store)), *at_boundaries}
    for student in sorted(chosen - _sampled(store)):
        store.decisions.add(student, "", SAMPLED, True)
    said = (
        f"Students in the sample: {len(_sampled(store))}, with all {len(at_boundaries)} who are near a boundary. {held}"
    )
    if any(result.unmarked for result in with_words):
        said += " Some answers have no first mark yet, so choose again when they do: that adds any new borderlines."
    return said


def end(store: Store) -> str:
    store.remember(SECOND_MARKING, None)
    return "No more second marks are awaited. Those that were given stay, and any differences are still held."


def _sampled(store: Store) -> set[str]:
    return {student for student in store.attempts if store.decisions.value(student, "", SAMPLED)}


@dataclass(frozen=True)
class Agreement:
    """Between the marks that were given blind, before any were agreed. Each figure is a percentage."""

    label: str
    answers: int
    same: float
    within_threshold: float
    mean_gap: float  # Of the answer's points.
    lean: float  # How much higher the second marks are.


def agreements(results: Iterable[Result]) -> tuple[list[Agreement], list[Agreement]]:
    """By question, and by pair of markers."""
    by_task: dict[str, list[tuple[SecondMarking, float]]] = defaultdict(list)
    by_markers: dict[str, list[tuple[SecondMarking, float]]] = defaultdict(list)
    for task in (task for result in results for task in result.tasks):
        second = task.written and task.written.second
        if task.written and second and second.mark is not None and second.first_mark is not None:
            entry = second, 100 * (second.mark - second.first_mark) / (task.written.max_score or 1)
            by_task[task.id].append(entry)
            by_markers[f"{second.first_by}, then {second.by}"].append(entry)
    questions, pairs = ([_agreement(*item) for item in sorted(group.items())] for group in (by_task, by_markers))
    return questions, pairs


def _agreement(label: str, entries: Sequence[tuple[SecondMarking, float]]) -> Agreement:
    gaps = [gap for _, gap in entries]
    same = 100 * gaps.count(0) / len(entries)
    within = 100 * sum(1 for second, _ in entries if not second.differs) / len(entries)
    return Agreement(label, len(entries), same, within, statistics.fmean(map(abs, gaps)), statistics.fmean(gaps))
