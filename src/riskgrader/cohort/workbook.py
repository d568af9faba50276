"""Writes a marking workbook: a sheet per written task, one for what is held and one for overriding automatic marks."""

import io
import json
import math
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import xlsxwriter

from riskgrader.cohort.bases import digest
from riskgrader.cohort.decisions import MARK
from riskgrader.cohort.store import Store
from riskgrader.reports.text import printable
from riskgrader.results import Result, TaskResult, shown
from riskgrader.tasks import Task

OVERRIDES, HELD, AS_WRITTEN, ABOUT = "Overrides", "Held", "As written", "About this copy"
WRITTEN_COLUMNS = {"Student": 24, "Their numbers": 42, "Their answer": 64, "Mark": 8, "Comment": 40, "Check": 30}
OVERRIDE_COLUMNS = {"Student": 30, "Task": 10, "Mark": 8, "Reason": 60, "Check": 40}
HELD_COLUMNS = {"Student": 24, "Task": 10, "What to look at": 70, "Now": 24, "Decision": 10, "Reason": 40}
CHANGED = "CHANGED since it was marked. Mark it again, or delete this note to keep the mark."
KEEP = "keep"
CODE_BASES = "Code"  # Rows of the hidden sheet, which say what a new override is for.
FORMAT = "3"
# What a mark that is shown is: one in force, one for an earlier version of the work, or a blank's own 0.
IN_FORCE, EARLIER, UNTYPED = "0", "1", "2"

_OVERRIDE_ADVICE = (
    "To replace a task's automatic mark, add a row. The student sees the reason. Clear the row to undo it."
)
_HELD_ADVICE = f'Under Decision, type "{KEEP}" to accept things as they are, or the mark that should stand instead.'
_SPARE_OVERRIDE_ROWS = 30
_MOST_IN_A_CELL = 32_000


@dataclass(frozen=True)
class Share:
    """The part of the marking that one workbook holds."""

    marker: str = ""
    number: int = 0
    of: int = 1
    by_student: bool = False
    is_anonymous: bool = False


def alias(store: Store, student: str) -> str:
    """The same in every workbook and at the desk. Nobody can work it out without the class's private seed."""
    return "S-" + digest(store.record.seed, student)[1:9].upper()


def class_id(store: Store) -> str:
    return digest(store.record.seed, store.record.assignment)


class MarkingBook:
    """A hidden sheet records each cell as it was written, so that only what a person changed is read back."""

    def __init__(self, store: Store, share: Share) -> None:
        self._store, self._share = store, share
        self._tasks = [task for task in store.assignment.tasks if task.written or task.choice]
        self._rows: dict[str, list[list[Any]]] = {name: [] for name in (HELD, OVERRIDES, AS_WRITTEN)}
        self._students = 0

    def add(self, result: Result) -> None:
        share, called = self._share, alias(self._store, result.student) if self._share.is_anonymous else result.student
        places = {task.id: at for at, task in enumerate(sorted(self._tasks, key=lambda task: not task.written))}
        for task in result.tasks:
            if (self._students if share.by_student else places.get(task.id, 0)) % share.of == share.number:
                self._add_words(called, task, result)
                self._add_code(called, task)
        if result.tasks:
            self._students += 1
            bases = json.dumps({task.id: task.basis for task in result.tasks})
            self._rows[AS_WRITTEN].append([CODE_BASES, called, "", None, None, bases, IN_FORCE])

    def _add_words(self, called: str, task: TaskResult, result: Result) -> None:
        if not (written := task.written):
            return
        checks = [CHANGED if written.changed else "", written.guess, written.flag]
        if written.max_score != next((t.written.points for t in self._tasks if t.id == task.id and t.written), 0):
            checks.append(f"Out of {shown(written.max_score)}: {written.question}")
        if written.text and result.attachments:
            checks.append(f"See also {self._attachments(result)}.")
        if written.changed:
            mark, state = written.earlier_mark, EARLIER
        else:
            is_typed = self._store.decisions.value(result.student, task.id, MARK, written.basis) is not None
            mark, state = written.mark, IN_FORCE if is_typed else UNTYPED
        text, check = written.text or self._instead(result), " ".join(filter(None, checks))
        self._rows.setdefault(task.id, []).append([called, task.numbers, text, mark, written.comment, check])
        self._rows[AS_WRITTEN].append([task.id, called, task.id, mark, written.comment, written.basis, state])

    def _add_code(self, called: str, task: TaskResult) -> None:
        if override := task.override or task.earlier_override:
            row = [called, task.id, override.mark, override.reason]
            self._rows[OVERRIDES].append([*row, "" if task.override else CHANGED])
            self._rows[AS_WRITTEN].append([OVERRIDES, *row, task.basis, IN_FORCE if task.override else EARLIER])
        if task.review:
            now = f"Code: {shown(task.automatic_score)} of {shown(task.automatic_max)}."
            if task.written and task.written.mark is not None:
                now += f" Words: {shown(task.written.mark)}."
            self._rows[HELD].append([called, task.id, task.review, now, None, None])
            self._rows[AS_WRITTEN].append([HELD, called, task.id, None, None, held_basis(task), IN_FORCE])

    def _attachments(self, result: Result) -> str:
        return "their attachments" if self._share.is_anonymous else f"attachments/{result.student}"

    def _instead(self, result: Result) -> str:
        text = f"(blank) See {self._attachments(result)}." if result.attachments else "(blank)"
        return f"{text}\nNot placed under any task:\n{result.unplaced}" if result.unplaced else text

    def state(self) -> str:
        return digest(self._rows, self._tasks, self._share)

    def content(self) -> bytes:
        saved = io.BytesIO()
        with xlsxwriter.Workbook(saved, {"in_memory": True}) as book:
            writer = _Writer(book)
            for task in (
                task for task in self._tasks if task.id in self._rows or (task.written and self._share.of == 1)
            ):
                rows = self._rows.get(task.id, [])
                writer.task_sheet(task, sorted(rows, key=lambda row: row[0]) if self._share.is_anonymous else rows)
            spare = [[None] * 5] * _SPARE_OVERRIDE_ROWS
            writer.sheet(
                OVERRIDES,
                [(OVERRIDES, _OVERRIDE_ADVICE)],
                OVERRIDE_COLUMNS,
                self._rows[OVERRIDES] + spare,
                (0, 1, 2, 3),
            )
            writer.sheet(HELD, [(HELD, _HELD_ADVICE)], HELD_COLUMNS, self._rows[HELD], typed=(4, 5))
            record = book.add_worksheet(AS_WRITTEN)
            record.hide()
            about = [
                ABOUT,
                class_id(self._store),
                "c" + secrets.token_hex(8),
                self._share.marker,
                self._store.record.assignment,
                FORMAT,
            ]
            for number, row in enumerate([about, *self._rows[AS_WRITTEN]]):
                for column, value in enumerate(row):
                    _write(record, number, column, value, None)
        return saved.getvalue()


def held_basis(task: TaskResult) -> str:
    work = digest(task.basis, task.written.basis if task.written else "")
    return f"{digest(task.review, task.automatic_score)}.{work}"


class _Writer:
    def __init__(self, book: Any) -> None:
        wrapped = {"text_wrap": True, "valign": "top"}
        ruled = {
            **wrapped,
            "bg_color": "#FFF9E0",
            "bottom": 1,
            "right": 1,
            "border_color": "#C8C8C8",
        }  # A fill hides the grid.
        self._book, self._plain, self._typed = book, book.add_format(wrapped), book.add_format(ruled)
        self._typed_text = book.add_format({**ruled, "num_format": "@"})  # Or student 007 would become 7.
        self._bold = book.add_format({**wrapped, "bold": True})
        self._heading = book.add_format({**wrapped, "bold": True, "bg_color": "#DDE4EE"})

    def task_sheet(self, task: Task, rows: list[list[Any]]) -> None:
        part = task.written
        most = f" from 0 to {shown(part.points)}, unless Check says otherwise" if part else ", out of what Check says"
        top = [
            (f"Task {task.id}", f"{task.title}. Type a mark{most}, and any comment."),
            ("Question", part.question if part else task.choice),
            ("Rubric", part.rubric if part else "All or nothing, against the expected choice beside their numbers."),
            ("Model answer", part.model_answer if part else ""),
        ]
        sheet = self.sheet(task.id, top, WRITTEN_COLUMNS, rows, typed=(3, 4))
        rule = {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": task.max_score}
        sheet.data_validation(6, 3, 10_000, 3, rule)
        sheet.autofilter(5, 0, 5 + len(rows), 5)

    def sheet(
        self,
        title: str,
        top: Sequence[tuple[str, str]],
        columns: dict[str, int],
        rows: list[list[Any]],
        typed: Sequence[int],
    ) -> Any:
        sheet, widths = self._book.add_worksheet(title), list(columns.values())
        for column, width in enumerate(widths):
            sheet.set_column(column, column, width)
        for number, (label, text) in enumerate(top):
            sheet.merge_range(number, 1, number, 4, "", self._plain)
            _write(sheet, number, 0, label, self._bold)
            _write(sheet, number, 1, text, self._plain)
            sheet.set_row(number, _height([text], [sum(widths[1:5])]))
        sheet.write_row(len(top) + 1, 0, list(columns), self._heading)
        styles = [
            self._plain if at not in typed else self._typed if heading in ("Mark", "Decision") else self._typed_text
            for at, heading in enumerate(columns)
        ]
        for number, row in enumerate(rows, len(top) + 2):
            sheet.set_row(number, _height(row, widths))
            for column, value in enumerate(row):
                _write(sheet, number, column, value, styles[column])
        sheet.freeze_panes(0, 1)
        return sheet


def _write(sheet: Any, row: int, column: int, value: Any, style: Any) -> None:
    """Text is never a formula or a link, whatever it starts with."""
    if isinstance(value, str) and value:
        sheet.write_string(row, column, printable(value)[:_MOST_IN_A_CELL], style)
    elif isinstance(value, int | float):
        sheet.write_number(row, column, value, style)
    elif style:
        sheet.write_blank(row, column, None, style)


def _height(values: Iterable[Any], widths: Iterable[int]) -> float:
    """In points, up to the most that Excel allows. LibreOffice does not always fit a row to its text by itself."""
    lines = (
        sum(math.ceil(len(line) / (0.9 * width - 2)) or 1 for line in str(value).split("\n"))
        for value, width in zip(values, widths, strict=True)
    )
    return min(409, 6 + 15 * max(lines))
