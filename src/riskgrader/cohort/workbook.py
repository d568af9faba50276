"""Writes marking.xlsx: a sheet per written task, and one for overriding automatic marks."""

import io
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

from openpyxl import Workbook
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.worksheet.datavalidation import DataValidation
from openpyxl.worksheet.worksheet import Worksheet

from riskgrader.cohort.marks import Marks, Typed, written_basis
from riskgrader.config import Assignment
from riskgrader.exercises.model import Task
from riskgrader.reports.text import printable
from riskgrader.results import Result, shown

OVERRIDES, AS_WRITTEN = "Overrides", "As written"
WRITTEN_COLUMNS = {"Student": 24, "Their numbers": 42, "Their answer": 64, "Mark": 8, "Comment": 40, "Check": 30}
OVERRIDE_COLUMNS = {"Student": 30, "Task": 10, "Mark": 8, "Reason": 60, "Check": 40}
CHANGED = "CHANGED since it was marked. Mark it again, or delete this note to keep the mark."

_WRAPPED = Alignment(wrap_text=True, vertical="top")
_BOLD = Font(name="Calibri", size=11, bold=True)
_HEADING, _TYPE_HERE = PatternFill("solid", fgColor="DDE4EE"), PatternFill("solid", fgColor="FFF9E0")
_RULED = Border(bottom=Side("thin", "C8C8C8"), right=Side("thin", "C8C8C8"))  # A fill hides the grid.
_SPARE_OVERRIDE_ROWS = 30


class MarkingBook:
    """A hidden sheet records each cell as it was written, so that only what a person changed is read back."""

    def __init__(self, assignment: Assignment, marks: Marks) -> None:
        self._marks, self._book = marks, Workbook()
        self._book.remove(self._book.worksheets[0])
        self._rows: dict[str, int] = {}
        self._sheets = {task.id: self._task_sheet(task) for task in assignment.tasks if task.written}
        advice = "To replace a task's automatic mark, add a row. The student sees the reason. Clear the row to undo it."
        self._overrides = self._sheet(OVERRIDES, [(OVERRIDES, advice)], OVERRIDE_COLUMNS)
        self._record = self._book.create_sheet(AS_WRITTEN)
        self._record.sheet_state = "hidden"
        self._task_ids = [task.id for task in assignment.tasks]
        self._changed_overrides: set[tuple[str, str]] = set()

    def add(self, result: Result) -> None:
        for task in result.tasks:
            if task.override and task.override.changed:
                self._changed_overrides.add((result.student, task.id))
            if (written := task.written) and (sheet := self._sheets.get(task.id)):
                check = " ".join(filter(None, [CHANGED * written.changed, written.flag]))
                answer = written.text or "(blank)"
                row = [result.student, task.numbers, answer, written.mark, written.comment, check]
                self._append(sheet, row, typed=(4, 5))
                sheet.row_dimensions[self._rows[task.id]].height = _height(row, WRITTEN_COLUMNS.values())
                typed = self._marks.written.get(result.student, {}).get(task.id, Typed())
                record = [task.id, result.student, task.id, written.mark, written.comment, written_basis(task)]
                self._append(self._record, [*record, int(written.changed), typed.digest()])

    def content(self) -> bytes:
        for student, tasks in sorted(self._marks.overrides.items()):
            for task_id, typed in (item for item in tasks.items() if item[1].mark is not None):
                changed = (student, task_id) in self._changed_overrides
                row = [student, task_id, typed.mark, typed.comment]
                self._append(self._overrides, [*row, CHANGED * changed], typed=(1, 2, 3, 4))
                self._append(self._record, [OVERRIDES, *row, typed.basis, int(changed), typed.digest()])
        for _ in range(_SPARE_OVERRIDE_ROWS):
            self._append(self._overrides, [None] * 4, typed=(1, 2, 3, 4))
            for column in (1, 2):  # As text, or a spreadsheet would turn student 007 into 7.
                self._overrides.cell(self._rows[OVERRIDES], column).number_format = "@"
        for sheet in self._sheets.values():
            sheet.auto_filter.ref = f"A6:F{self._rows[sheet.title]}"
        saved = io.BytesIO()
        self._book.save(saved)
        return saved.getvalue()

    def _task_sheet(self, task: Task) -> Worksheet:
        assert task.written
        top = [
            (f"Task {task.id}", f"{task.title}. Type a mark from 0 to {shown(task.written.points)}, and any comment."),
            ("Question", task.written.question),
            ("Rubric", task.written.rubric),
            ("Model answer", task.written.model_answer),
        ]
        sheet = self._sheet(task.id, top, WRITTEN_COLUMNS)
        rule = DataValidation(type="decimal", operator="between", formula1="0", formula2=str(task.written.points))
        rule.error, rule.showErrorMessage = f"The mark must be from 0 to {shown(task.written.points)}.", True
        rule.add("D7:D10000")
        sheet.add_data_validation(rule)
        return sheet

    def _sheet(self, title: str, top: Sequence[tuple[str, str]], columns: dict[str, int]) -> Worksheet:
        sheet: Worksheet = self._book.create_sheet(title)
        for letter, width in zip("ABCDEF", columns.values(), strict=False):
            sheet.column_dimensions[letter].width = width
        for row, texts in enumerate(top, 1):
            self._append(sheet, texts)
            sheet.cell(row, 1).font = _BOLD
            sheet.merge_cells(f"B{row}:E{row}")
            sheet.row_dimensions[row].height = _height([texts[1]], [sum(list(columns.values())[1:5])])
        self._append(sheet, [])
        self._append(sheet, list(columns))
        for cell in sheet[self._rows[title]][: len(columns)]:
            cell.font, cell.fill = _BOLD, _HEADING
        sheet.freeze_panes = "B1"
        return sheet

    def _append(self, sheet: Worksheet, values: Sequence[Any], typed: Sequence[int] = ()) -> None:
        row = self._rows[sheet.title] = self._rows.get(sheet.title, 0) + 1
        for column, value in enumerate(values, 1):
            cell = sheet.cell(row, column, printable(value) or None if isinstance(value, str) else value)
            if isinstance(cell.value, str):
                cell.data_type = "s"  # Never a formula, whatever it starts with.
                cell.quotePrefix = cell.value[0] in "=+-@"
            if sheet.sheet_state == "visible":
                cell.alignment = _WRAPPED
            if column in typed:
                cell.fill, cell.border = _TYPE_HERE, _RULED


def _height(values: Iterable[Any], widths: Iterable[int]) -> float:
    """In points, up to the most that Excel allows. LibreOffice does not always fit a row to its text by itself."""
    lines = (
        sum(len(textwrap.wrap(line, width - 2)) or 1 for line in str(value).split("\n"))
        for value, width in zip(values, widths, strict=True)
    )
    return min(409, 6 + 15 * max(lines))
