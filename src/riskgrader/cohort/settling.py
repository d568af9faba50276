"""What holds a task, and the one action that ends the hold."""

from typing import Literal

from riskgrader.cohort.applying import clashes_of, in_words
from riskgrader.cohort.decisions import AGREED, CLASH_SETTLED, COMMENT, MARK, OVERRIDE, SECOND_MARK, SETTLED
from riskgrader.cohort.judging import Judgement, judge
from riskgrader.cohort.records import Event
from riskgrader.cohort.rubrics import Given
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UsageError
from riskgrader.model.results import TaskResult

CHECKED = "Checked by a marker."
Cause = Literal["clash", "disputed", "changed code", "doubt", "changed words", "blank"]


def cause_of_hold(store: Store, student: str, task: TaskResult) -> Cause | None:
    """The first, if there are several."""
    if clashes_of(student, task, store.decisions):
        return "clash"
    if task.written and task.written.second and task.written.second.is_disputed:
        return "disputed"
    if task.earlier_override:
        return "changed code"
    if task.kit_review:
        return "doubt"
    if task.written and task.written.changed:
        return "changed words"
    if task.written and task.unmarked and not task.written.text:
        return "blank"
    return None


def settle(store: Store, student: str, task: TaskResult, mark: float | None, why: str = "") -> str:
    """With no mark, the last one that was given stands. Returns what was done."""
    cause = cause_of_hold(store, student, task)
    if not cause:
        raise UsageError(f"{task.id} is not held.")
    if cause == "clash":
        return _settle_clash(store, task, clashes_of(student, task, store.decisions)[0], mark, why)
    if cause == "disputed":
        return agree(store, student, task, mark, why)
    if cause == "changed words" and mark is None:
        return keep_earlier_mark(store, student, task, why)
    if cause in ("changed words", "blank"):
        return judge(store, Judgement(student, task, MARK, mark or 0, why)).sentence
    if mark is None and task.earlier_override:
        mark, why = task.earlier_override.mark, why or task.earlier_override.reason
    if mark is not None:
        return judge(store, Judgement(student, task, OVERRIDE, mark, why or CHECKED)).sentence
    store.decisions.add(student, task.id, SETTLED, True, why, task.basis)
    return f"{task.id} keeps its marks."


def agree(store: Store, student: str, task: TaskResult, given: Given, why: str = "") -> str:
    """On a mark in place of the two. With none, it is the first."""
    written = task.written
    assert written and written.second
    first = {"mark": written.second.first_mark, "by": written.second.first_by, "items": written.second.first_items}
    if given is not None:
        judge(store, Judgement(student, task, MARK, given, why))
    mark = written.mark if given is None else store.rubric(task.id).mark(given)
    store.decisions.add(student, task.id, AGREED, first | {"agreed": mark}, why, written.basis)
    return f"The agreed mark of {task.id} is {in_words(mark)}."


def keep_earlier_mark(store: Store, student: str, task: TaskResult, why: str = "") -> str:
    """With the items and the comment that went with it."""
    written, decisions = task.written, store.decisions
    earlier = written and decisions.earlier(student, task.id, MARK, written.basis)
    if not (written and earlier):
        raise UsageError("No earlier version of this answer has a mark to keep.")
    if not written.comment and (comment := decisions.value(student, task.id, COMMENT, earlier.basis)):
        judge(store, Judgement(student, task, COMMENT, comment))
    has_same_items = isinstance(earlier.value, dict) and earlier.value["out_of"] == written.max_score
    value = earlier.value if has_same_items else written.earlier_mark
    return judge(store, Judgement(student, task, MARK, value, why)).sentence


def take_other_value(store: Store, task: TaskResult, clash: Event, why: str = "") -> str:
    kind = clash.value["kind"]
    if kind == OVERRIDE:
        why = why or clash.value.get("why") or CHECKED
    return judge(store, Judgement(clash.student, task, kind, clash.value["value"], why)).sentence


def keep_value(store: Store, clash: Event, why: str = "") -> str:
    store.decisions.add(clash.student, clash.task, CLASH_SETTLED, clash.value["kind"], why, clash.basis)
    return f"The {clash.value['kind']} of {clash.task} stays as it was."


def _settle_clash(store: Store, task: TaskResult, clash: Event, mark: float | None, why: str) -> str:
    kept = keep_value(store, clash, why)
    if mark is None:
        return kept
    if clash.value["kind"] == OVERRIDE:
        return judge(store, Judgement(clash.student, task, OVERRIDE, mark, why or CHECKED)).sentence
    kind = SECOND_MARK if clash.value["kind"] == SECOND_MARK else MARK
    return judge(store, Judgement(clash.student, task, kind, mark, why)).sentence
