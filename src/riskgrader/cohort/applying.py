"""Puts what people decided into a result that has only what the kit found."""

from collections.abc import Callable, Sequence
from typing import Any

from riskgrader.cohort.bases import add_bases
from riskgrader.cohort.decisions import (
    ADJUSTMENT,
    AGREED,
    COMMENT,
    MARK,
    NAMED,
    OVERRIDE,
    SAMPLED,
    SECOND_COMMENT,
    SECOND_MARK,
    SECOND_MARKING,
    SETTLED,
    WHOLE_MARK,
    Decisions,
)
from riskgrader.cohort.records import Event
from riskgrader.cohort.rubrics import Given, Rubric
from riskgrader.model.results import (
    Adjustment,
    Override,
    Result,
    SecondMarking,
    TaskResult,
    WrittenAnswer,
    shown,
    total,
)


def apply_decisions(result: Result, work: str, decisions: Decisions, rubric_of: Callable[[str], Rubric]) -> None:
    """`work` is the basis of the submission as a whole."""
    student = result.student
    add_bases(result)
    for task in result.tasks:
        _apply_to_code(student, task, decisions)
        reviews = [task.kit_review]
        if task.written:
            rubric = rubric_of(task.id)
            reviews.append(_apply_to_words(result, task.id, task.written, decisions, rubric))
            reviews.append(_apply_second_mark(student, task.id, task.written, decisions, rubric))
        for clash in clashes_of(student, task, decisions):
            reviews.append(_clash_sentence(clash, decisions, rubric_of(task.id)))
        task.review = " ".join(filter(None, reviews))
    if (event := decisions.latest(student, "", ADJUSTMENT)) and event.value:
        result.adjustment = Adjustment(points=event.value, reason=event.why)
    if result.problem and (event := decisions.latest(student, "", WHOLE_MARK, work)) and event.value is not None:
        result.whole_mark = Adjustment(points=min(event.value, result.max_score), reason=event.why)


def clashes_of(student: str, task: TaskResult, decisions: Decisions) -> list[Event]:
    about_words = decisions.clashes(student, task.id, task.written.basis) if task.written else []
    return [*decisions.clashes(student, task.id, task.basis), *about_words]


def plainly(value: Any, rubric: Rubric) -> float | str | None:
    """A stored value as a person sees it: a mark, a comment or nothing."""
    return (value or None) if isinstance(value, str) else rubric.mark(value)


def in_words(value: float | str | None) -> str:
    if value is None:
        return "nothing"
    return f'"{value}"' if isinstance(value, str) else shown(value)


def _apply_to_code(student: str, task: TaskResult, decisions: Decisions) -> None:
    if (event := decisions.latest(student, task.id, OVERRIDE, task.basis)) and event.value is not None:
        task.override = Override(mark=min(event.value, task.automatic_max), reason=event.why)
    elif event := decisions.earlier(student, task.id, OVERRIDE, task.basis):
        task.earlier_override = Override(mark=min(event.value, task.automatic_max), reason=event.why)
    if task.override and (named := decisions.value(student, task.id, NAMED, task.unnamed_values)):
        for finding in task.findings:
            if finding.keeps == 0 and not finding.mistake:
                finding.mistake, finding.keeps = named["name"], None
    is_settled = task.override or decisions.value(student, task.id, SETTLED, task.basis)
    task.kit_review = "" if is_settled else task.review


def _apply_to_words(result: Result, task: str, written: WrittenAnswer, decisions: Decisions, rubric: Rubric) -> str:
    """Returns why the answer is held, if it is."""
    student, basis = result.student, written.basis
    written.comment = decisions.value(student, task, COMMENT, basis) or ""
    given = decisions.value(student, task, MARK, basis)
    written.mark = rubric.mark(given)
    if written.mark is not None:
        written.items = _items(given, rubric)
        return ""
    earlier = decisions.earlier(student, task, MARK, basis)
    earlier_mark = rubric.mark(earlier.value) if earlier else None
    is_certainly_blank = not (written.text or written.may_be_elsewhere or result.attachments)
    if is_certainly_blank and not (earlier_mark or given):
        written.mark = 0
    elif earlier_mark is not None:
        written.changed, written.earlier_mark = True, min(earlier_mark, written.max_score)
    elif result.attachments and not written.text:
        return f"The written answer is blank, and may be in {', '.join(result.attachments[:5])}."
    return ""


def _items(given: Given, rubric: Rubric) -> list[str]:
    return [f"{item.text} ({item.points:+g})" for item in rubric.chosen(given)]


def _apply_second_mark(student: str, task: str, written: WrittenAnswer, decisions: Decisions, rubric: Rubric) -> str:
    """Returns why the answer is held, if it is."""
    plans = [event.value for event in decisions.every("", "", SECOND_MARKING)]
    first, second = (decisions.latest(student, task, kind, written.basis) for kind in (MARK, SECOND_MARK))
    needs_a_person = written.mark is None or _has_a_value(first)
    if not ((needs_a_person and _is_chosen(student, plans, decisions)) or _has_a_value(second)):
        return ""
    marking = written.second = SecondMarking(
        comment=decisions.value(student, task, SECOND_COMMENT, written.basis) or ""
    )
    if first and written.mark is not None:
        marking.first_mark, marking.first_by, marking.first_items = written.mark, first.who, written.items
    if second and (mark := rubric.mark(second.value)) is not None:
        marking.mark, marking.by, marking.items = mark, second.who, _items(second.value, rubric)
    agreed = decisions.latest(student, task, AGREED, written.basis)
    if agreed and first and second and agreed.id > max(first.id, second.id):  # A later mark has not been agreed.
        marking.first_mark, marking.first_by, marking.first_items = (
            agreed.value[key] for key in ("mark", "by", "items")
        )
        marking.is_agreed = True
    marking.differs = _are_far_apart(marking, plans, written.max_score)
    return "The two markers have yet to agree on the written part." if marking.is_disputed else ""


def _are_far_apart(marking: SecondMarking, plans: Sequence[Any], out_of: float) -> bool:
    """By the latest plan's threshold, which is a percentage."""
    if marking.mark is None or marking.first_mark is None:
        return False
    threshold = next((plan["threshold"] for plan in plans[::-1] if plan), 0)
    return total(abs(marking.mark - marking.first_mark)) > total(threshold / 100 * out_of)


def _has_a_value(event: Event | None) -> bool:
    return event is not None and event.value is not None


def _is_chosen(student: str, plans: Sequence[Any], decisions: Decisions) -> bool:
    """For second marking, by the latest plan."""
    plan = plans[-1] if plans else None
    return bool(plan and (plan["of_all"] or decisions.value(student, "", SAMPLED)))


def _clash_sentence(clash: Event, decisions: Decisions, rubric: Rubric) -> str:
    kind = clash.value["kind"]
    stored = decisions.latest(clash.student, clash.task, kind, clash.basis)
    kept = f"{in_words(plainly(stored.value, rubric))} from {stored.who}" if stored else "nothing"
    return f"The {kind} is {kept}, but {clash.why} has {in_words(plainly(clash.value['value'], rubric))}."
