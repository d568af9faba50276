"""Reads one copy of a marking workbook, however it has been sorted, renamed or saved since."""

import json
import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

from riskgrader.cohort.bases import digest
from riskgrader.cohort.decisions import SECOND_MARK
from riskgrader.cohort.numbers import typed_number
from riskgrader.cohort.workbook import (
    ABOUT,
    AS_WRITTEN,
    CODE_BASES,
    EARLIER,
    FORMAT,
    HELD,
    IN_FORCE,
    LETTERS,
    OVERRIDES,
)
from riskgrader.common.errors import UsageError
from riskgrader.model.results import shown, total

MAX_BYTES = 100 * 2**20
_NEEDED = {OVERRIDES: {"Student", "Task", "Mark", "Reason"}, HELD: {"Student", "Task", "Decision"}}
Key = tuple[str, str, str]  # A sheet, a student and a task.


class Shown(NamedTuple):
    """A row as the kit wrote it."""

    mark: str = ""
    comment: str = ""
    basis: str = ""
    state: str = IN_FORCE
    items: str = ""

    @property
    def is_earlier(self) -> bool:
        return self.state == EARLIER

    @property
    def stored_mark(self) -> float | None:
        return typed_number(self.mark) if self.state == IN_FORCE else None


class Row(NamedTuple):
    sheet: str  # As the kit named it.
    title: str
    line: int
    cells: dict[str, tuple[int, Any]]  # By heading: the column's position, and the value.

    @property
    def student(self) -> str:
        return self.text("Student")

    @property
    def task(self) -> str:
        return self.text("Task").replace(",", ".") if self.sheet in _NEEDED else self.sheet

    @property
    def key(self) -> Key:
        return self.sheet, self.student, self.task

    def text(self, heading: str) -> str:
        return _text(self.cells.get(heading, (0, None))[1])

    def number(self, heading: str, most: float, otherwise: str = "") -> float | None:
        if not (text := self.text(heading)):
            return None
        if (mark := typed_number(text)) is None or not 0 <= mark <= most:
            raise self.fault(
                heading, f'the mark must be a number from 0 to {shown(most)}{otherwise}, not "{text[:40]}"'
            )
        return total(mark)

    def fault(self, heading: str, what: str) -> UsageError:
        from openpyxl.utils import get_column_letter

        return UsageError(
            f"sheet {self.title}, cell {get_column_letter(self.cells[heading][0] + 1)}{self.line}: {what}"
        )


@dataclass
class Copy:
    path: Path
    identity: str  # The same for all copies of one workbook.
    saved: str
    shown: dict[Key, Shown]
    class_id: str = ""
    marker: str = ""
    assignment: str = ""
    is_from_an_earlier_release: bool = False
    code_bases: dict[str, dict[str, str]] = field(default_factory=dict)  # By student and task.
    letters: dict[str, dict[str, str]] = field(default_factory=dict)  # By task, each one's rubric item.
    is_second: bool = False
    rows: list[Row] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def _text(value: Any) -> str:
    return "" if value is None else str(value).replace("_x000D_", "").replace("\r", "").strip()


def read_copy(path: Path) -> Copy:
    sheets, saved = _sheets(path)
    copy = _as_written(path, saved, sheets.pop(AS_WRITTEN, []))
    known = {sheet for sheet, _, _ in copy.shown} | _NEEDED.keys()
    read = {_read_sheet(copy, title, lines, known) for title, lines in sheets.items()} - {None}
    if not (read or copy.faults or copy.is_second):
        raise UsageError(f"{path} is not a marking workbook: it has none of the kit's sheets.")
    if OVERRIDES in read:  # A row that was cleared or deleted takes its override back.
        there = {row.key for row in copy.rows}
        for _, student, task in (key for key in copy.shown if key[0] == OVERRIDES and key not in there):
            copy.rows.append(Row(OVERRIDES, OVERRIDES, 0, {"Student": (0, student), "Task": (1, task)}))
    return copy


def _as_written(path: Path, saved: str, lines: list[tuple[Any, ...]]) -> Copy:
    """From the hidden sheet."""
    rows = [[*map(_text, line), *[""] * 8] for line in lines if any(line)]
    _, class_id, identity, marker, assignment, version, kind, *_ = next((r for r in rows if r[0] == ABOUT), [""] * 7)
    cells = [row for row in rows if row[0] not in (ABOUT, CODE_BASES, LETTERS)]
    shown = {(row[0], row[1], row[2]): Shown(row[3], row[4], row[5], row[6] or IN_FORCE, row[7]) for row in cells}
    copy = Copy(path, identity or digest(shown), saved, shown, class_id, marker, assignment)
    copy.is_from_an_earlier_release, copy.is_second = version != FORMAT, kind == SECOND_MARK
    copy.code_bases = {row[1]: json.loads(row[5]) for row in rows if row[0] == CODE_BASES}
    copy.letters = next((json.loads(row[1]) for row in rows if row[0] == LETTERS), {})
    return copy


def _read_sheet(copy: Copy, title: str, lines: list[tuple[Any, ...]], known: set[str]) -> str | None:
    """Returns the kit's name for it, if it is one of the kit's. It is known by its first cell, so may be renamed."""
    first = _text(lines[0][0] if lines and lines[0] else "")
    is_a_tasks = first.startswith("Task ")
    sheet = first.removeprefix("Task ") if is_a_tasks or first in known else title
    if sheet not in known and not is_a_tasks:
        return None
    needed = _NEEDED.get(sheet, {"Student", "Mark", "Comment"})
    for header, line in enumerate(lines):
        if needed <= {_text(cell).title() for cell in line}:
            copy.rows += _rows(copy, sheet, title, lines, header)
            return sheet
    if sheet in known:
        copy.faults.append(
            f"{copy.path.name}, sheet {title}: its headings {', '.join(sorted(needed))} are not all there"
        )
    return None


def _rows(copy: Copy, sheet: str, title: str, lines: list[tuple[Any, ...]], header: int) -> Iterator[Row]:
    headings, seen = [_text(cell).title() for cell in lines[header]], set()
    for at, values in enumerate(lines):
        cells = {
            heading: (column, (*values, *[None] * len(headings))[column])
            for column, heading in reversed([*enumerate(headings)])
        }
        row = Row(sheet, title, at + 1, cells)
        is_typed_in = any(map(row.text, ("Mark", "Comment", "Items", "Reason", "Decision")))
        # A sort may have carried the headings down among the students, so rows above them count too.
        if at == header or (at < header and row.key not in copy.shown) or not (is_typed_in or row.key in copy.shown):
            continue
        if row.key in seen:
            copy.faults.append(
                f"{copy.path.name}, {row.fault('Student', f'{row.student} has a second row for {row.task}')}"
            )
        seen.add(row.key)
        yield row


def _sheets(path: Path) -> tuple[dict[str, list[tuple[Any, ...]]], str]:
    from openpyxl import load_workbook  # Slow to import, and not needed while no workbook has been touched.

    if not path.is_file() or path.stat().st_size > MAX_BYTES:
        raise UsageError(f"There is no workbook {path} of at most {MAX_BYTES >> 20} MB.")
    try:
        with warnings.catch_warnings(action="ignore"), path.open("rb") as file:
            book = load_workbook(file, data_only=True, read_only=True)
            for sheet in book.worksheets:
                sheet.reset_dimensions()
            sheets = {
                sheet.title: [tuple(line) for line in sheet.iter_rows(values_only=True)] for sheet in book.worksheets
            }
            modified = book.properties.modified
    except Exception as error:  # openpyxl raises whatever the damaged file leads it to.
        raise UsageError(
            f"{path} cannot be read as a workbook. Save it again as .xlsx, or delete it to get a new one "
            "with the marks that were folded in before."
        ) from error
    return sheets, modified.replace(tzinfo=UTC).isoformat(timespec="seconds") if modified else ""
