"""The one way in which a mark, a comment or an override is written. The desk, workbooks and `decide` all use it."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from riskgrader.cohort.applying import in_words, plainly
from riskgrader.cohort.bases import fits
from riskgrader.cohort.decisions import CLASH, COMMENT, MARK, OVERRIDE, SECOND_COMMENT, SECOND_MARK
from riskgrader.cohort.numbers import checked
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UsageError
from riskgrader.model.results import TaskResult

WHATEVER_STANDS = object()


@dataclass(frozen=True)
class Judgement:
    student: str
    task: TaskResult
    kind: str
    value: Any  # None clears it.
    why: str = ""
    basis: str = ""  # Of the work that the person saw, if that may not be the work as it is now.
    replaces: Any = WHATEVER_STANDS  # The value that they saw.
    origin: str = ""  # Where it came from, as a clash would say it.


class Outcome(Enum):
    SAVED = auto()
    SAVED_FOR_OTHER_WORK = auto()
    UNCHANGED = auto()
    CLASHED = auto()


@dataclass(frozen=True)
class Receipt:
    outcome: Outcome
    sentence: str
    is_anothers: bool = False  # Whether it replaced somebody else's value.


def judge(store: Store, judgement: Judgement) -> Receipt:
    """A value that the person did not see is never replaced. Theirs is kept beside it, and the task is held."""
    student, task, kind = judgement.student, judgement.task, judgement.kind
    decisions, rubric, value = store.decisions, store.rubric(task.id), _checked(judgement)
    current = basis_of(task, kind)
    is_current = not judgement.basis or fits(judgement.basis, current)
    basis = current if is_current else judgement.basis
    stored = decisions.latest(student, task.id, kind, basis)
    before, after = plainly(stored.value, rubric) if stored else None, plainly(value, rubric)
    subject = f"{kind} of {task.id}"

    _refuse_both_marks_from_one(store, judgement, basis)
    is_same = stored and stored.value == value and judgement.why in ("", stored.why)
    has_nothing_to_clear = value is None and not decisions.latest(student, task.id, kind)
    is_answering_a_clash = judgement.replaces is WHATEVER_STANDS and decisions.clashes(student, task.id, basis)
    if (is_same or has_nothing_to_clear) and not is_answering_a_clash:
        return Receipt(Outcome.UNCHANGED, f"The {subject} was {in_words(after)} already.")
    if stored and before is not None and judgement.replaces not in (WHATEVER_STANDS, before, stored.value):
        if before == after:
            return Receipt(Outcome.UNCHANGED, f"{stored.who} has given the same {subject}.")
        origin = judgement.origin or decisions.who
        decisions.add(student, task.id, CLASH, {"kind": kind, "value": value, "why": judgement.why}, origin, basis)
        sentence = f"The {subject} is {in_words(before)}, and {origin} has {in_words(after)}."
        return Receipt(Outcome.CLASHED, f"{sentence} The one from {stored.who} stays, and the task is held.")
    decisions.add(student, task.id, kind, value, judgement.why, basis)
    if not is_current:
        sentence = f"The {subject} is kept with the work that it was given for, which has since changed."
        return Receipt(Outcome.SAVED_FOR_OTHER_WORK, sentence)
    sentence = f"The {subject} is {'cleared' if after is None else in_words(after)}."
    if stored and before is not None and stored.who != decisions.who:
        return Receipt(Outcome.SAVED, f"{sentence} It replaces {in_words(before)} from {stored.who}.", is_anothers=True)
    return Receipt(Outcome.SAVED, sentence)


def _refuse_both_marks_from_one(store: Store, judgement: Judgement, basis: str) -> None:
    """Once both are given, either marker may enter the one that they agree on."""
    decisions, kind = store.decisions, judgement.kind
    if kind not in (MARK, SECOND_MARK) or judgement.value is None:
        return
    first, second = (
        decisions.latest(judgement.student, judgement.task.id, each, basis) for each in (MARK, SECOND_MARK)
    )
    own, other = (first, second) if kind == MARK else (second, first)
    is_new = not own or own.value is None
    if is_new and other and other.value is not None and other.who.casefold() == decisions.who.casefold():
        raise UsageError(f"{other.who} gave this answer's other mark, so somebody else has to give this one.")


def basis_of(task: TaskResult, kind: str) -> str:
    if kind == OVERRIDE:
        return task.basis
    if not task.written:
        raise UsageError(f"{task.id} has no written part in this work.")
    return task.written.basis


def _checked(judgement: Judgement) -> Any:
    task, value = judgement.task, judgement.value
    if judgement.kind in (COMMENT, SECOND_COMMENT):
        return value or None
    if value is None or isinstance(value, dict):
        return value
    if judgement.kind != OVERRIDE:
        return checked(value, task.written.max_score if task.written else task.max_score)
    if not judgement.why:
        raise UsageError("An override needs both a mark and a reason.")
    return checked(value, task.automatic_max)
