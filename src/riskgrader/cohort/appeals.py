"""Decisions about one student's whole submission, and the history that an appeal needs."""

from collections.abc import Iterator
from datetime import datetime
from typing import Any

from riskgrader.cohort.decisions import (
    ADJUSTMENT,
    CLASH,
    EXTENSION,
    ITEMS,
    NAMED,
    PINNED_ATTEMPT,
    PINNED_FILE,
    SETTLED,
    SUBMITTED,
    WAIVER,
    WHOLE_MARK,
    checked,
    typed_number,
)
from riskgrader.cohort.store import Store
from riskgrader.config import refuse_unknown
from riskgrader.errors import UsageError
from riskgrader.results import TaskResult, shown, total

NONE = "none"
DECISIONS = [
    "settle",
    "override",
    "mark",
    "pin-attempt",
    "pin-file",
    "submitted",
    "extend",
    "waive",
    "adjust",
    "whole-mark",
]
_NEED_A_REASON = ("override", "extend", "waive", "adjust", "whole-mark")


def decide(store: Store, student: str, what: str, value: str, why: str) -> None:
    """A value of "none" undoes an earlier decision, which stays in the history."""
    refuse_unknown([what], DECISIONS, "a decision")
    is_undone = value.casefold().split("=")[-1] == NONE
    if what in _NEED_A_REASON and not (why or is_undone):
        raise UsageError("Give the reason with --why. The student sees it.")
    decisions, result = store.decisions, store.result(student)
    if not result.attempt and what not in ("adjust", "whole-mark", "extend", "waive"):
        raise UsageError(f"{student} has handed in nothing.")
    with store.records.together():
        if what == "settle" and value == "work":
            if not result.review:
                raise UsageError(f"The work of {student} is not held as a whole.")
            decisions.add(student, "", SETTLED, True, why, store.current(student).digest)
        elif what in ("settle", "override", "mark"):
            task_id, _, mark = value.partition("=")
            if not mark and what != "settle":
                raise UsageError(f"Give the mark, as in {task_id}=2, or {task_id}=none to clear it.")
            _decide_task(
                store,
                student,
                what,
                _task(result.tasks, task_id),
                None if is_undone or not mark else _number(mark),
                why,
            )
        elif what == "submitted":
            decisions.add(
                student, str(store.current(student).id), SUBMITTED, None if is_undone else _moment(value), why
            )
        else:
            kinds = {"pin-attempt": PINNED_ATTEMPT, "pin-file": PINNED_FILE, "extend": EXTENSION, "waive": WAIVER}
            kind = (kinds | {"adjust": ADJUSTMENT, "whole-mark": WHOLE_MARK})[what]
            decisions.add(student, "", kind, None if is_undone else _value(store, student, kind, value), why)


def _decide_task(store: Store, student: str, what: str, task: TaskResult, mark: float | None, why: str) -> None:
    if what == "mark":
        store.decisions.mark(student, task, mark)
    elif what == "override":
        store.decisions.override(student, task, mark, why)
    elif not (task.review or task.has_changed):
        raise UsageError(f"{task.id} is not held for {student}.")
    else:
        store.decisions.settle(student, task, mark, why)


def _value(store: Store, student: str, kind: str, text: str) -> object:
    result = store.result(student)
    if kind == PINNED_ATTEMPT:
        attempts = store.attempts[student]
        if not (text.isdecimal() and 1 <= int(text) <= len(attempts)):
            raise UsageError(f"{student} has attempts 1 to {len(attempts)}. `riskgrader history` lists them.")
        return attempts[int(text) - 1].id
    if kind == PINNED_FILE:
        fitting = [path for path in result.files if text in (path, path.rpartition("/")[2])]
        if len(fitting) != 1:
            raise UsageError(
                f"Name one of {student}'s files: {', '.join(result.files) or 'there are none to choose from'}."
            )
        return fitting[0]
    if kind == WHOLE_MARK and not result.problem:
        raise UsageError(f"{student}'s work was graded. Use an override or an adjustment instead.")
    if kind == WHOLE_MARK:
        return checked(_number(text), result.max_score)
    if kind == WAIVER:
        refuse_unknown([text.casefold()], ["yes", "no"], "a value for waive")
        return text.casefold() == "yes"
    return _moment(text) if kind == EXTENSION else total(_number(text))


def _task(tasks: list[TaskResult], task_id: str) -> TaskResult:
    if task := next((task for task in tasks if task.id == task_id), None):
        return task
    raise UsageError(f'There is no task "{task_id}" in this result.')


def _number(text: str) -> float:
    if (number := typed_number(text)) is None:
        raise UsageError(f'"{text}" is not a number.')
    return number


def _moment(text: str) -> str:
    """A date alone means the end of that day."""
    try:
        return datetime.fromisoformat(text + "T23:59:59" * (len(text) == 10)).isoformat()
    except ValueError as error:
        raise UsageError(f'"{text}" is not a time. Write it as 2026-12-06T12:00.') from error


def attempt_lines(store: Store, student: str) -> Iterator[str]:
    for number, attempt in enumerate(store.attempts.get(student, ()), 1):
        found = store.found(attempt)
        outcome = (
            "not graded yet"
            if not found
            else found.problem or f"{found.file}, {shown(found.automatic_score)} automatic points"
        )
        yield f"Attempt {number}, first seen {attempt.at}: {outcome}" + " (this one counts)" * (
            attempt == store.current(student)
        )


def history_lines(store: Store, student: str) -> Iterator[str]:
    numbers = {attempt.id: number for number, attempt in enumerate(store.attempts.get(student, ()), 1)}
    for event in store.records.events(student):
        value: Any = f"{event.value['kind']} {event.value['value']}" if event.kind == CLASH else event.value
        value = numbers.get(value, value) if event.kind == PINNED_ATTEMPT else value
        value = "; ".join(item["text"] for item in value) if event.kind == ITEMS and value else value
        value = value["name"] if event.kind == NAMED and value else value
        said = (
            "cleared"
            if value is None
            else "yes"
            if value is True
            else shown(value)
            if isinstance(value, float)
            else value
        )
        subject = " ".join(filter(None, [event.task * (event.kind != SUBMITTED), event.kind]))
        yield f"{event.at} {event.who}: {subject}: {said}" + f" ({event.why})" * bool(event.why)
