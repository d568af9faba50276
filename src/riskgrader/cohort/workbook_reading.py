"""Reads one copy of a marking workbook, however it has been sorted, renamed or saved since."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC
from pathlib import Path
from typing import Any, NamedTuple

from riskgrader.cohort.decisions import digest, typed_number
from riskgrader.cohort.workbook import ABOUT, AS_WRITTEN, HELD, OVERRIDES
from riskgrader.errors import UsageError
from riskgrader.results import shown, total

MAX_BYTES = 100 * 2**20
_NEEDED = {OVERRIDES: {"Student", "Task", "Mark", "Reason"}, HELD: {"Student", "Task", "Decision"}}
Key = tuple[str, str, str]  # A sheet, a student and a task.


class Shown(NamedTuple):
    """A row as the kit wrote it."""

    mark: str = ""
    comment: str = ""
    basis: str = ""
    was_flagged: bool = False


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
    rows: list[Row] = field(default_factory=list)
    faults: list[str] = field(default_factory=list)


def _text(value: Any) -> str:
    return "" if value is None else str(value).replace("_x000D_", "").replace("\r", "").strip()


def read_copy(path: Path) -> Copy:
    sheets, saved = _sheets(path)
    record = [[*map(_text, row), *[""] * 7] for row in sheets.pop(AS_WRITTEN, [])]
    about = next((row for row in record if row[0] == ABOUT), [""] * 5)
    was = {(row[0], row[1], row[2]): Shown(row[3], row[4], row[5], row[6] == "1") for row in record if row[0] != ABOUT}
    copy = Copy(path, about[2] or digest(was), saved, was, about[1], about[3], about[4])
    known, read = {sheet for sheet, _, _ in was} | _NEEDED.keys(), set()
    for title, lines in sheets.items():
        # A sheet is known by its first cell, so it may be renamed.
        first = _text(lines[0][0] if lines and lines[0] else "")
        sheet = first.removeprefix("Task ") if first.startswith("Task ") or first in known else title
        needed = _NEEDED.get(sheet, {"Student", "Mark", "Comment"})
        header = next((at for at, line in enumerate(lines) if needed <= {_text(cell).title() for cell in line}), None)
        if header is None and sheet in known:
            copy.faults.append(
                f"{path.name}, sheet {title}: its headings {', '.join(sorted(needed))} are not all there"
            )
        elif header is not None and (sheet in known or first.startswith("Task ")):
            read.add(sheet)
            copy.rows += _rows(copy, sheet, title, lines, header)
    if not read and not copy.faults:
        raise UsageError(f"{path} is not a marking workbook: it has none of the kit's sheets.")
    there = {row.key for row in copy.rows}
    cleared = (key for key in was if key[0] == OVERRIDES and OVERRIDES in read and key not in there)
    copy.rows += [
        Row(OVERRIDES, OVERRIDES, 0, {"Student": (0, student), "Task": (1, task)}) for _, student, task in cleared
    ]
    return copy


def _rows(copy: Copy, sheet: str, title: str, lines: list[tuple[Any, ...]], header: int) -> Iterator[Row]:
    headings, seen = [_text(cell).title() for cell in lines[header]], set()
    for at, values in enumerate(lines):
        cells = {
            heading: (column, (*values, *[None] * len(headings))[column])
            for column, heading in reversed([*enumerate(headings)])
        }
        row = Row(sheet, title, at + 1, cells)
        is_typed_in = any(map(row.text, ("Mark", "Comment", "Reason", "Decision")))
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
