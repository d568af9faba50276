"""Merges copies of the workbook into the records, cell by cell.

Each copy records what it showed, and for which work. A cell that still shows that is left alone. A changed cell is
stored against that work, whatever the student has handed in since.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any

from riskgrader.cohort.applying import in_words, plainly
from riskgrader.cohort.bases import fits
from riskgrader.cohort.decisions import CLASH, COMMENT, ERASED, MARK, OVERRIDE, SECOND_COMMENT, SECOND_MARK
from riskgrader.cohort.judging import WHATEVER_STANDS, Judgement, Outcome, judge
from riskgrader.cohort.migration import CODE
from riskgrader.cohort.numbers import typed_number
from riskgrader.cohort.rubrics import Given
from riskgrader.cohort.settling import settle
from riskgrader.cohort.store import Store
from riskgrader.cohort.workbook import CHANGED, HELD, KEEP, OVERRIDES, UNTYPED, alias, class_id, held_basis
from riskgrader.cohort.workbook_reading import Copy, Row, Shown, read_copy
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Result, TaskResult, WrittenAnswer, total
from riskgrader.reports.text import listed

_MOST_LISTED = 10
_DECISION = "decision"  # The kind of event that keeps a Held sheet's cell from being read twice.


@dataclass
class _Tally:
    taken: int = 0
    clashes: list[str] = field(default_factory=list)
    for_other_work: list[str] = field(default_factory=list)
    kept: list[str] = field(default_factory=list)  # Stored values that are newer than the copy.
    faults: list[str] = field(default_factory=list)

    def notices(self) -> list[str]:
        notices = [f"Read {self.taken} new or changed entries from the workbook."] if self.taken else []
        if self.for_other_work:
            changed = "Read entries for work that has changed since the workbook was written. They do not count for it"
            notices.append(f"{changed}: {_listed_once(self.for_other_work, ', ')}.")
        if self.kept:
            older = "The workbook was an older copy. These were folded in since it was written, and are kept"
            notices.append(f"{older}: {_listed_once(self.kept, ', ')}.")
        return notices + self.clashes


def fold_in(store: Store, paths: Sequence[Path], marker: str = "") -> list[str]:
    """Any fault is reported by its cell, and then nothing is taken from any copy."""
    copies, tally = [read_copy(path) for path in paths], _Tally()
    if not copies:
        return []
    with store.acting():
        for copy in copies:
            with store.acting(marker or copy.marker, copy.identity):
                _Merge(store, copy, tally).run()
        if tally.faults:
            raise UsageError(
                "The workbook needs mending, and nothing was changed.\n" + _listed_once(tally.faults, "\n")
            )
    return tally.notices()


def _listed_once(items: Sequence[str], between: str) -> str:
    return listed(list(dict.fromkeys(items)), _MOST_LISTED, between)


class _Merge:
    def __init__(self, store: Store, copy: Copy, tally: _Tally) -> None:
        self._store, self._copy, self._tally, self._decisions = store, copy, tally, store.decisions
        everybody = [*store.students(), *store.withdrawn()]
        self._students = {name: student for student in everybody for name in (student, alias(store, student))}
        self._result = cache(store.result)
        self._is_foreign = copy.class_id not in ("", class_id(store))
        self._mark, self._comment = (SECOND_MARK, SECOND_COMMENT) if copy.is_second else (MARK, COMMENT)

    def run(self) -> None:
        copy = self._copy
        if copy.assignment not in ("", self._store.record.assignment):
            raise UsageError(f"{copy.path} is a workbook for {copy.assignment}, not {self._store.record.assignment}.")
        self._tally.faults += copy.faults
        # Last, so that a decision on a clash is not undone by the row that it was about.
        for row in sorted(copy.rows, key=lambda row: row.sheet == HELD):
            if self._is_of_somebody_erased(row):
                continue
            try:
                {OVERRIDES: self._override, HELD: self._held}.get(row.sheet, self._written)(row)
            except UsageError as error:
                self._tally.faults.append(f"{copy.path.name}, {error}")

    def _is_of_somebody_erased(self, row: Row) -> bool:
        has_gone = row.key in self._copy.shown and row.student not in self._students
        return has_gone and not self._is_foreign and bool(self._store.setting(ERASED))

    def _written(self, row: Row) -> None:
        before = self._shown(row)
        if self._is_foreign:
            before = self._as_shown_here(row, before)
        is_confirmed = before.is_earlier and CHANGED not in row.text("Check")
        is_typed = not _is_same(row.text("Mark"), before.mark)
        has_other_items = "Items" in row.cells and _letters(row.text("Items")) != _letters(before.items)
        is_marked, comment = is_confirmed or is_typed or has_other_items, row.text("Comment")
        if not is_marked and comment == before.comment:
            self._note_newer_mark(row, before)
            return
        task, student = self._task(row), self._students[row.student]
        assert task.written
        if is_marked:
            given: Given = row.number("Mark", task.written.max_score)
            if has_other_items:
                given = self._from_items(row, task.written.max_score, given if is_typed else None)
            try:
                self._merge(Judgement(student, task, self._mark, given, "", before.basis, before.stored_mark))
            except UsageError as error:
                raise row.fault("Mark", str(error)) from error
        if comment != before.comment:
            self._merge(Judgement(student, task, self._comment, comment or None, "", before.basis, before.comment))

    def _from_items(self, row: Row, out_of: float, typed: Given) -> Given:
        letters, known = _letters(row.text("Items")), self._copy.letters.get(row.task, {})
        if not letters:
            return typed
        if not known.keys() >= set(letters):
            raise row.fault("Items", f"type the letters of items, from {', '.join(known)}")
        rubric = self._store.rubric(row.task)
        try:
            given = rubric.choosing([known[letter] for letter in letters], out_of)
        except UsageError as error:
            raise row.fault("Items", str(error)) from error
        if typed not in (None, rubric.mark(given)):
            raise row.fault("Mark", f"the items come to {in_words(rubric.mark(given))}. Give items or a mark, not both")
        return given

    def _as_shown_here(self, row: Row, before: Shown) -> Shown:
        """Another class's marks are new here, and are taken only for the very work that they were given for."""
        tasks = self._result(self._students[row.student]).tasks if row.student in self._students else []
        if any(task.id == row.task and task.written and task.written.basis == before.basis for task in tasks):
            is_nobodys_mark = before.stored_mark is None
            # Its rubric is not this class's, so its items count as the mark that they came to.
            return Shown(before.mark if is_nobodys_mark else "", "", before.basis, UNTYPED, before.items)
        if not _is_unchanged(row, before):
            raise row.fault("Student", f"this workbook is another class's, and {row.student} has no such answer here")
        return before

    def _note_newer_mark(self, row: Row, before: Shown) -> None:
        stored = self._decisions.value(self._students.get(row.student, ""), row.task, self._mark, before.basis)
        if stored is not None and plainly(stored, self._store.rubric(row.task)) != typed_number(before.mark):
            self._tally.kept.append(f"{row.task} for {row.student}")

    def _override(self, row: Row) -> None:
        before = Shown() if self._is_foreign else self._shown(row)
        is_confirmed = before.is_earlier and CHANGED not in row.text("Check")
        if _is_same(row.text("Mark"), before.mark) and row.text("Reason") == before.comment and not is_confirmed:
            return
        task, student = self._task(row), self._students[row.student]
        mark, why = row.number("Mark", task.automatic_max), row.text("Reason")
        if (mark is None) != (not why):
            raise row.fault("Mark" if mark is None else "Reason", "an override needs both a mark and a reason")
        basis = self._copy.code_bases.get(row.student, {}).get(task.id) or self._renamed(row).get(CODE, "")
        self._merge(Judgement(student, task, OVERRIDE, mark, why, before.basis or basis, before.stored_mark))

    def _held(self, row: Row) -> None:
        if not (decision := row.text("Decision")):
            return
        task, student = self._task(row), self._students[row.student]
        is_kept = decision.casefold() in (KEEP, "ok", "yes", "accept")
        mark = None if is_kept else row.number("Decision", task.max_score, f' or "{KEEP}"')
        if self._was_read_before(student, task.id, _DECISION, decision):
            return
        if not fits(self._shown(row).basis, held_basis(task)):
            self._tally.kept.append(f"what has happened to {task.id} for {row.student}, whose Decision was not taken")
            return
        try:
            settle(self._store, student, task, mark, row.text("Reason"))
        except UsageError as error:
            raise row.fault("Decision", str(error)) from error
        self._decisions.add(student, task.id, _DECISION, decision)
        self._tally.taken += 1

    def _merge(self, judgement: Judgement) -> None:
        student, task, kind, value = judgement.student, judgement.task.id, judgement.kind, judgement.value
        stored = self._decisions.latest(student, task, kind, judgement.basis or None)
        if stored and stored.value != value and self._was_read_before(student, task, kind, value):
            self._tally.kept.append(f"{task} for {student}")
            return
        if stored and self._is_own_correction(stored.source, stored.who, stored.at):
            judgement = replace(judgement, replaces=WHATEVER_STANDS)
        receipt = judge(self._store, replace(judgement, origin=f"{self._copy.path.name} from {self._decisions.who}"))
        if receipt.outcome is Outcome.SAVED:
            self._tally.taken += 1
        elif receipt.outcome is Outcome.SAVED_FOR_OTHER_WORK:
            self._tally.for_other_work.append(f"{task} for {student}")
        elif receipt.outcome is Outcome.CLASHED:
            self._tally.clashes.append(f"Clash for {student}: {receipt.sentence}")

    def _was_read_before(self, student: str, task: str, kind: str, value: Any) -> bool:
        """Whether a copy of this workbook has brought this value already."""
        source = self._copy.identity
        taken = [event.value for event in self._decisions.every(student, task, kind) if event.source == source]
        clashes = (event.value for event in self._decisions.every(student, task, CLASH) if event.source == source)
        return value in [*taken, *(clash["value"] for clash in clashes if clash["kind"] == kind)]

    def _is_own_correction(self, source: str, who: str, at: str) -> bool:
        """A named marker has gone on working in their own workbook since it was last folded in."""
        copy = self._copy
        return bool(copy.marker) and (source, who) == (copy.identity, self._decisions.who) and copy.saved > at

    def _shown(self, row: Row) -> Shown:
        shown = self._copy.shown.get(row.key, Shown())
        return shown._replace(basis=self._renamed(row).get(shown.basis, shown.basis))

    def _renamed(self, row: Row) -> dict[str, str]:
        """What the bases in a workbook from an earlier release have become."""
        return self._all_renamed.get(self._students.get(row.student, ""), {}).get(row.task, {})

    @cached_property
    def _all_renamed(self) -> dict[str, dict[str, dict[str, str]]]:
        notes = self._store.records.published() if self._copy.is_from_an_earlier_release else {}
        return {name.removeprefix("bases/"): json.loads(notes[name]) for name in notes if name.startswith("bases/")}

    def _task(self, row: Row) -> TaskResult:
        if row.student not in self._students:
            advice = "Copy it from the first column of grades.csv"
            raise row.fault("Student", f'no student is called "{row.student}". {advice}')
        result: Result = self._result(self._students[row.student])
        task = next((task for task in result.tasks if task.id == row.task), None)
        if task and (task.written or row.sheet in (OVERRIDES, HELD)):
            return task
        if row.key in self._copy.shown:  # It was there once, and what was typed is kept for that work.
            return self._stand_in(row)
        if result.problem:
            raise row.fault("Student", f"{row.student} could not be graded, so has no task to mark")
        if task:
            raise row.fault("Student", f"{row.student} has no written part in {row.task}")
        raise row.fault("Task" if "Task" in row.cells else "Student", f'there is no task "{row.task}"')

    def _stand_in(self, row: Row) -> TaskResult:
        most = self._store.rubric(row.task).task.max_score or self._store.assignment.max_score
        written = WrittenAnswer(question="", text="", max_score=most)
        return TaskResult(
            id=row.task, title="", status="manual", automatic_score=0, automatic_max=most, written=written
        )


def _letters(text: str) -> list[str]:
    return sorted(set(re.findall(r"[^\s,;+]+", text.upper())))


def _is_unchanged(row: Row, before: Shown) -> bool:
    is_same_text = (row.text("Comment"), row.text("Items")) == (before.comment, before.items)
    return is_same_text and _is_same(row.text("Mark"), before.mark)


def _is_same(text: str, other: str) -> bool:
    first, second = typed_number(text), typed_number(other)
    return text == other or (first is not None and second is not None and total(first) == total(second))
