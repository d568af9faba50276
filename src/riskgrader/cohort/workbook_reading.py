"""Reads what people typed in marking.xlsx. Any fault is reported by cell, and then nothing is taken."""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

from openpyxl import load_workbook
from openpyxl.utils import get_column_letter

from riskgrader.cohort.marks import Marks, Typed, override_basis, typed_number, written_basis
from riskgrader.cohort.workbook import AS_WRITTEN, CHANGED, OVERRIDES
from riskgrader.errors import UsageError
from riskgrader.results import Result, TaskResult, shown, total

_MOST_FAULTS = 10
_UNREVIEWED = "unreviewed"  # The basis of no work, so that the mark stays flagged.


class _Written(NamedTuple):
    """A row as the kit wrote it."""

    mark: str = ""
    comment: str = ""
    basis: str = ""
    was_flagged: bool = False
    typed: str = ""  # The digest of the stored mark that it showed, if it showed one.


@dataclass
class Reading:
    marks: Marks  # The stored ones, with every change that was made in the workbook.
    changes: int = 0
    unseen: list[str] = field(default_factory=list)  # Stored marks that are newer than this copy of the workbook.

    def notices(self) -> list[str]:
        notices = [f"Read {self.changes} new or changed marks from the workbook."] if self.changes else []
        if self.unseen:
            more = f" and {len(self.unseen) - _MOST_FAULTS} more" if len(self.unseen) > _MOST_FAULTS else ""
            notices.append(
                "The workbook was an older copy. These were folded in since it was written, and are kept: "
                f"{', '.join(self.unseen[:_MOST_FAULTS])}{more}. To change them, use the new workbook."
            )
        return notices


class _Row(NamedTuple):
    sheet: str
    number: int
    cells: dict[str, tuple[int, Any]]  # By heading: the column's number, and the value.

    def text(self, heading: str) -> str:
        return _text(self.cells.get(heading, (0, None))[1])

    def fault(self, heading: str, what: str) -> ValueError:
        return ValueError(f"sheet {self.sheet}, cell {get_column_letter(self.cells[heading][0])}{self.number}: {what}")


def _text(value: Any) -> str:
    return "" if value is None else str(value).replace("_x000D_", "").replace("\r", "").strip()


def read_marks(path: Path, stored: Marks, result_of: Callable[[str], Result | None]) -> Reading:
    try:
        with warnings.catch_warnings(), path.open("rb") as file:
            warnings.simplefilter("ignore")
            book = load_workbook(file, data_only=True)
    except Exception as error:  # openpyxl raises whatever the damaged file leads it to.
        raise UsageError(
            f"{path} cannot be read as a workbook. Save it again as .xlsx, or delete it to get a new one "
            "with the marks that were folded in before."
        ) from error
    sheets = {sheet.title: list(sheet.iter_rows(values_only=True)) for sheet in book.worksheets}
    reader = _Reader(stored, sheets.pop(AS_WRITTEN, []), result_of)
    faults = [fault for title, rows in sheets.items() for fault in reader.read(title, rows)]
    if faults:
        more = f"\nand {len(faults) - _MOST_FAULTS} more" if len(faults) > _MOST_FAULTS else ""
        raise UsageError(f"{path} needs mending, and nothing was changed.\n" + "\n".join(faults[:_MOST_FAULTS]) + more)
    return reader.reading


class _Reader:
    def __init__(self, stored: Marks, record: list[tuple[Any, ...]], result_of: Callable[[str], Result | None]) -> None:
        self.reading, self._result_of = Reading(stored.model_copy(deep=True)), result_of
        rows = ([*map(_text, row), ""] for row in record if len(row) >= 7)  # An empty last column is not saved.
        self._written = {tuple(row[:3]): _Written(row[3], row[4], row[5], row[6] == "1", row[7]) for row in rows}

    def read(self, title: str, rows: list[tuple[Any, ...]]) -> Iterator[str]:
        """Yields the faults. A sheet is known by its first cell, so it may be renamed."""
        name = _text(rows[0][0] if rows and rows[0] else "").removeprefix("Task ")
        known = {key[0] for key in self._written} | {OVERRIDES}
        name = name if name in known else title
        needed = {"Student", "Mark", *(["Task", "Reason"] if name == OVERRIDES else ["Comment"])}
        header = next((at for at, row in enumerate(rows) if needed <= {_text(cell).title() for cell in row}), None)
        if header is None:
            yield from [f"sheet {title}: its headings {', '.join(sorted(needed))} are not all there"] * (name in known)
            return
        seen: set[tuple[str, str]] = set()
        for number, values in enumerate(rows, 1):
            row = _Row(
                title,
                number,
                {_text(h).title(): (at, v) for at, (h, v) in enumerate(zip(rows[header], values, strict=True), 1)},
            )
            # A sort may have carried the headings down among the students, so rows above them count too.
            if number > header + 1 or (number <= header and (name, row.text("Student"), name) in self._written):
                try:
                    self._take(name, row, seen)
                except ValueError as fault:
                    yield str(fault)
        if name == OVERRIDES:
            self._clear_overrides(seen)

    def _clear_overrides(self, seen: set[tuple[str, str]]) -> None:
        """Those whose rows were deleted. One that this copy never showed was not."""
        for student, tasks in self.reading.marks.overrides.items():
            for task_id in (key for key, typed in tasks.items() if not typed.is_empty and (student, key) not in seen):
                if (OVERRIDES, student, task_id) in self._written:
                    tasks[task_id] = Typed()
                    self.reading.changes += 1
                else:
                    self.reading.unseen.append(f"the override of {task_id} for {student}")

    def _take(self, name: str, row: _Row, seen: set[tuple[str, str]]) -> None:
        is_override = name == OVERRIDES
        student, task_id = row.text("Student"), row.text("Task").replace(",", ".") if is_override else name
        comment = row.text("Reason" if is_override else "Comment")
        if not row.text("Mark") and not comment and (is_override or not student):
            return
        if (student, task_id) in seen:
            raise row.fault("Student", f"{student} has a second row for {task_id}")
        seen.add((student, task_id))
        before = self._written.get((name, student, task_id), _Written())
        is_confirmed = before.was_flagged and CHANGED not in row.text("Check")
        table = self.reading.marks.overrides if is_override else self.reading.marks.written
        if row.text("Mark") == before.mark and comment == before.comment and not is_confirmed:
            stored = table.get(student, {}).get(task_id)
            if stored and stored.digest() != before.typed:
                self.reading.unseen.append(f"{task_id} for {student}")
            # Otherwise it shows a typed mark that this folder lacks, as when the workbook is brought from another.
            if stored or not before.typed:
                return
            before = before._replace(basis=_UNREVIEWED) if before.was_flagged else before
        task = self._task(row, student, task_id, is_override)
        mark = _mark(row, task.written.max_score if task.written and not is_override else task.automatic_max)
        if is_override and (mark is None or not comment):
            raise row.fault("Mark" if mark is None else "Reason", "an override needs both a mark and a reason")
        basis = before.basis or written_basis(task)
        if is_override and basis != _UNREVIEWED:
            basis = override_basis(task)
        typed = Typed(mark=mark, comment=comment, basis=basis)
        table.setdefault(student, {})[task_id] = Typed() if typed.is_empty else typed
        self.reading.changes += 1

    def _task(self, row: _Row, student: str, task_id: str, is_override: bool) -> TaskResult:
        if not (result := self._result_of(student)):
            raise row.fault("Student", f'no student is called "{student}". Copy it from the first column of grades.csv')
        if result.problem:
            raise row.fault("Student", f"{student} could not be graded, so has no task to mark")
        if not (task := next((task for task in result.tasks if task.id == task_id), None)):
            raise row.fault("Task" if is_override else "Student", f'there is no task "{task_id}"')
        return task


def _mark(row: _Row, most: float) -> float | None:
    if not (text := row.text("Mark")):
        return None
    if (mark := typed_number(text)) is None or not 0 <= mark <= most:
        raise row.fault("Mark", f'the mark must be a number from 0 to {shown(most)}, not "{text}"')
    return total(mark)
