"""Merges copies of the workbook into the records, cell by cell.

Each copy records what it showed when it was written. A cell that still shows that is left alone. A changed cell is
taken if the stored value is still the one that the copy showed. Otherwise two people changed it: a clash.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

from riskgrader.cohort.decisions import (
    CLASH,
    COMMENT,
    MARK,
    OVERRIDE,
    Decisions,
    automatic_basis,
    typed_number,
    written_basis,
)
from riskgrader.cohort.records import user
from riskgrader.cohort.store import Store
from riskgrader.cohort.workbook import CHANGED, HELD, KEEP, OVERRIDES, alias, class_id, held_basis
from riskgrader.cohort.workbook_reading import Copy, Row, Shown, read_copy
from riskgrader.errors import UsageError
from riskgrader.results import Result, TaskResult, shown, total

_MOST_LISTED = 10


@dataclass
class _Outcome:
    taken: int = 0
    clashes: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # Stored values that are newer than the copy.
    faults: list[str] = field(default_factory=list)


def fold_in(store: Store, paths: Sequence[Path], marker: str = "") -> list[str]:
    """Any fault is reported by its cell, and then nothing is taken from any copy."""
    copies, outcome = [read_copy(path) for path in paths], _Outcome()
    try:
        with store.records.together():
            store.decisions.catch_up()
            for copy in copies:
                _Merge(store, copy, outcome, marker).run()
            if outcome.faults:
                raise UsageError(
                    "The workbook needs mending, and nothing was changed.\n" + _listed(outcome.faults, "\n")
                )
    except BaseException:
        store.decisions = Decisions(store.records)
        raise
    finally:
        store.decisions.who, store.decisions.source = user(), ""
    notices = [f"Read {outcome.taken} new or changed entries from the workbook."] * bool(outcome.taken)
    if outcome.kept:
        older = "The workbook was an older copy. These were folded in since it was written, and are kept"
        notices.append(f"{older}: {_listed(list(dict.fromkeys(outcome.kept)), ', ')}.")
    return notices + [f"Clash: {clash} The stored one stays, and the task is held." for clash in outcome.clashes]


def _listed(items: Sequence[str], between: str) -> str:
    more = [f"and {len(items) - _MOST_LISTED} more"] * (len(items) > _MOST_LISTED)
    return between.join([*items[:_MOST_LISTED], *more])


class _Merge:
    def __init__(self, store: Store, copy: Copy, outcome: _Outcome, marker: str) -> None:
        self._store, self._copy, self._outcome, self._decisions = store, copy, outcome, store.decisions
        self._decisions.who, self._decisions.source = marker or copy.marker or user(), copy.identity
        self._students = {name: student for student in store.students() for name in (student, alias(store, student))}
        self._result = cache(store.result)
        self._is_foreign = copy.class_id not in ("", class_id(store))

    def run(self) -> None:
        copy = self._copy
        if copy.assignment not in ("", self._store.record.assignment):
            raise UsageError(f"{copy.path} is a workbook for {copy.assignment}, not {self._store.record.assignment}.")
        self._outcome.faults += copy.faults
        # Last, so that a decision on a clash is not undone by the row that it was about.
        for row in sorted(copy.rows, key=lambda row: row.sheet == HELD):
            try:
                {OVERRIDES: self._override, HELD: self._held}.get(row.sheet, self._written)(row)
            except UsageError as error:
                self._outcome.faults.append(f"{copy.path.name}, {error}")

    def _written(self, row: Row) -> None:
        before = self._copy.shown.get(row.key, Shown())
        student, mark, comment = self._students.get(row.student, ""), row.text("Mark"), row.text("Comment")
        if self._is_foreign:  # Its marks are new here, and are taken only for the very words that they were given to.
            is_same = student and any(
                t.id == row.task and written_basis(t) == before.basis for t in self._result(student).tasks
            )
            before = Shown(basis=before.basis) if is_same else before
            if not is_same and (mark, comment) != (before.mark, before.comment):
                raise row.fault(
                    "Student", f"this workbook is another class's, and {row.student} has no such answer here"
                )
        is_confirmed = before.was_flagged and CHANGED not in row.text("Check")
        if _is_same(mark, before.mark) and comment == before.comment and not is_confirmed:
            stored = self._decisions.value(student, row.task, MARK)
            self._outcome.kept += [f"{row.task} for {row.student}"] * (
                stored is not None and stored != typed_number(mark)
            )
            return
        task = self._task(row)
        if not task.written:
            raise row.fault("Student", f"{row.student} has no written part in {row.task}")
        if not _is_same(mark, before.mark) or is_confirmed:
            typed, basis = row.number("Mark", task.written.max_score), before.basis or written_basis(task)
            # A blank answer shows a 0 that nobody typed.
            stored = self._decisions.latest(student, task.id, MARK)
            was = None if not stored or stored.value is None else typed_number(before.mark)
            self._merge(student, task.id, MARK, typed, was, basis=basis, is_confirmed=is_confirmed)
        if comment != before.comment:
            self._merge(student, task.id, COMMENT, comment or None, before.comment or None)

    def _override(self, row: Row) -> None:
        before = self._copy.shown.get(row.key, Shown())
        before = Shown() if self._is_foreign else before
        is_confirmed = before.was_flagged and CHANGED not in row.text("Check")
        if _is_same(row.text("Mark"), before.mark) and row.text("Reason") == before.comment and not is_confirmed:
            return
        task = self._task(row)
        mark, why = row.number("Mark", task.automatic_max), row.text("Reason")
        if (mark is None) != (not why):
            raise row.fault("Mark" if mark is None else "Reason", "an override needs both a mark and a reason")
        is_reworded = _is_same(row.text("Mark"), before.mark)
        self._merge(
            self._students[row.student],
            task.id,
            OVERRIDE,
            mark,
            typed_number(before.mark),
            why,
            automatic_basis(task),
            is_reworded,
        )

    def _held(self, row: Row) -> None:
        if not (decision := row.text("Decision")):
            return
        task, student = self._task(row), self._students[row.student]
        is_kept = decision.casefold() in (KEEP, "ok", "yes", "accept")
        mark = None if is_kept else row.number("Decision", task.max_score, f' or "{KEEP}"')
        if self._decisions.was_read_before(student, task.id, "decision", decision):
            return
        if self._copy.shown.get(row.key, Shown()).basis != held_basis(task):
            self._outcome.kept.append(f"what has happened to {task.id} for {row.student}, whose Decision was not taken")
            return
        try:
            self._decisions.settle(student, task, mark, row.text("Reason"))
        except UsageError as error:
            raise row.fault("Decision", str(error)) from error
        self._decisions.add(student, task.id, "decision", decision)
        self._outcome.taken += 1

    def _merge(
        self,
        student: str,
        task: str,
        kind: str,
        typed: Any,
        was: Any,
        why: str = "",
        basis: str = "",
        is_confirmed: bool = False,
    ) -> None:
        decisions, event = self._decisions, self._decisions.latest(student, task, kind)
        stored = None if not event or event.value == "" else event.value
        if typed == stored and not (is_confirmed and event and (event.basis, event.why) != (basis, why)):
            return
        if typed != stored and decisions.was_read_before(student, task, kind, typed):
            self._outcome.kept.append(f"{task} for {student}")
        elif stored in (was, typed) or self._is_own_correction(event):
            decisions.add(student, task, kind, typed, why, basis)
            self._outcome.taken += 1
        else:
            where = f"{self._copy.path.name} from {decisions.who}" + f' (reason: "{why}")' * bool(why)
            decisions.add(student, task, CLASH, {"kind": kind, "value": typed}, where, basis)
            values = (f"{shown(v)}" if isinstance(v, float | int) else f'"{v or ""}"' for v in (stored, typed))
            self._outcome.clashes.append(
                "the {} of {} for {} is {}, and {name} has {}.".format(
                    kind, task, student, *values, name=self._copy.path.name
                )
            )

    def _is_own_correction(self, event: Any) -> bool:
        """A named marker has gone on working in their own workbook since it was last folded in."""
        copy = self._copy
        return bool(
            event
            and copy.marker
            and event.source == copy.identity
            and event.who == self._decisions.who
            and copy.saved > event.at
        )

    def _task(self, row: Row) -> TaskResult:
        if row.student not in self._students:
            raise row.fault(
                "Student", f'no student is called "{row.student}". Copy it from the first column of grades.csv'
            )
        result: Result = self._result(self._students[row.student])
        if result.problem:
            raise row.fault("Student", f"{row.student} could not be graded, so has no task to mark")
        if not (task := next((task for task in result.tasks if task.id == row.task), None)):
            raise row.fault("Task" if "Task" in row.cells else "Student", f'there is no task "{row.task}"')
        return task


def _is_same(text: str, other: str) -> bool:
    first, second = typed_number(text), typed_number(other)
    return text == other or (first is not None and second is not None and total(first) == total(second))
