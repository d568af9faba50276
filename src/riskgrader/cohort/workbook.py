"""A marking workbook: a sheet per written task, one for what is held and one for overriding automatic marks."""

import io
import json
import secrets
from dataclasses import dataclass
from typing import Any

import xlsxwriter
from xlsxwriter.utility import xl_col_to_name

from riskgrader.cohort.anonymity import NO_MASK, Mask
from riskgrader.cohort.bases import digest
from riskgrader.cohort.decisions import MARK, SECOND_MARK
from riskgrader.cohort.rubrics import CHOICE, FULL, Item, Rubric
from riskgrader.cohort.store import Store
from riskgrader.cohort.workbook_writing import SheetWriter, write_cell
from riskgrader.model.results import Result, TaskResult, WrittenAnswer, shown
from riskgrader.model.tasks import Task

OVERRIDES, HELD, AS_WRITTEN, ABOUT = "Overrides", "Held", "As written", "About this copy"
WRITTEN_COLUMNS = {
    "Student": 24,
    "Their numbers": 42,
    "Their answer": 64,
    "Mark": 8,
    "Comment": 40,
    "Check": 30,
    "Items": 10,
}
OVERRIDE_COLUMNS = {"Student": 30, "Task": 10, "Mark": 8, "Reason": 60, "Check": 40}
HELD_COLUMNS = {"Student": 24, "Task": 10, "What to look at": 70, "Now": 24, "Decision": 10, "Reason": 40}
CHANGED = "CHANGED since it was marked. Mark it again, or delete this note to keep the mark."
KEEP = "keep"
CODE_BASES = "Code"  # Rows of the hidden sheet, which say what a new override is for.
LETTERS = "Letters"  # And the row that says which item each letter is.
FORMAT = "3"
# What a mark that is shown is: one in force, one for an earlier version of the work, or a blank's own 0.
IN_FORCE, EARLIER, UNTYPED = "0", "1", "2"

_OVERRIDE_ADVICE = (
    "To replace a task's automatic mark, add a row. The student sees the reason. Clear the row to undo it."
)
_HELD_ADVICE = f'Under Decision, type "{KEEP}" to accept things as they are, or the mark that should stand instead.'
_SPARE_OVERRIDE_ROWS = 30


@dataclass(frozen=True)
class Share:
    """The part of the marking that one workbook holds."""

    marker: str = ""
    markers: tuple[str, ...] = ("",)  # All those who share it.
    by_student: bool = False
    is_anonymous: bool = False
    is_second: bool = False  # It takes second marks, and shows no first ones.


def alias(store: Store, student: str) -> str:
    """The same in every workbook and at the desk. Nobody can work it out without the class's private seed."""
    return "S-" + digest(store.record.seed, student)[1:9].upper()


def class_id(store: Store) -> str:
    return digest(store.record.seed, store.record.assignment)


class MarkingBook:
    """A hidden sheet records each cell as it was written, so that only what a person changed is read back."""

    def __init__(self, store: Store, share: Share) -> None:
        self._store, self._share = store, share
        self._tasks = {task.id: task for task in store.assignment.tasks if task.written or task.choice}
        self._places = {
            task: at for at, task in enumerate(sorted(self._tasks, key=lambda t: not self._tasks[t].written))
        }
        self._items = {task: _lettered(store.rubric(task)) for task in self._tasks}
        self._rows: dict[str, list[list[Any]]] = {name: [] for name in (HELD, OVERRIDES, AS_WRITTEN)}
        self._students = 0

    @property
    def is_empty(self) -> bool:
        return not any(task in self._rows for task in self._tasks)

    def add(self, result: Result) -> None:
        share, tasks = self._share, [task for task in result.tasks if self._is_mine(task)]
        if result.tasks:
            self._students += 1
        if not tasks:
            return
        called = alias(self._store, result.student) if share.is_anonymous else result.student
        mask = self._store.mask(result) if share.is_anonymous else NO_MASK
        for task in tasks:
            if task.written:
                self._add_words(called, task, task.written, result, mask)
            if not share.is_second:
                self._add_code(called, task, mask)
        bases = json.dumps({task.id: task.basis for task in result.tasks})
        self._rows[AS_WRITTEN].append([CODE_BASES, called, "", None, None, bases, IN_FORCE])

    def _is_mine(self, task: TaskResult) -> bool:
        share, second = self._share, task.written.second if task.written else None
        markers = share.markers
        if share.is_second:
            if not second or second.is_agreed:
                return False
            if second.by:
                return second.by == share.marker
            markers = tuple(name for name in markers if name.casefold() != second.first_by.casefold())
        turn = self._students if share.by_student else self._places.get(task.id, 0)
        return bool(markers) and markers[turn % len(markers)] == share.marker

    def _add_words(self, called: str, task: TaskResult, written: WrittenAnswer, result: Result, mask: Mask) -> None:
        kind = SECOND_MARK if self._share.is_second else MARK
        given = self._store.decisions.value(result.student, task.id, kind, written.basis)
        mark, comment, state = written.mark, written.comment, UNTYPED if given is None else IN_FORCE
        if self._share.is_second and written.second:
            mark, comment = written.second.mark, written.second.comment
        elif written.changed:
            mark, state = written.earlier_mark, EARLIER
        chosen = given["items"] if isinstance(given, dict) else ()
        letters = " ".join(letter for letter, item in self._items.get(task.id, {}).items() if item.id in chosen)
        text, check = mask(written.text or self._instead(result)), self._check(task.id, written, result, state)
        self._rows.setdefault(task.id, []).append([called, mask(task.numbers), text, mark, comment, check, letters])
        self._rows[AS_WRITTEN].append([task.id, called, task.id, mark, comment, written.basis, state, letters])

    def _check(self, task_id: str, written: WrittenAnswer, result: Result, state: str) -> str:
        checks = [CHANGED if state == EARLIER else "", written.guess, written.flag]
        usual = self._tasks[task_id].written if task_id in self._tasks else None
        if written.max_score != (usual.points if usual else 0):
            checks.append(f"Out of {shown(written.max_score)}: {written.question}")
        if written.text and result.attachments:
            checks.append(f"See also {self._attachments(result)}.")
        return " ".join(filter(None, checks))

    def _add_code(self, called: str, task: TaskResult, mask: Mask) -> None:
        if override := task.override or task.earlier_override:
            row = [called, task.id, override.mark, override.reason]
            self._rows[OVERRIDES].append([*row, "" if task.override else CHANGED])
            self._rows[AS_WRITTEN].append([OVERRIDES, *row, task.basis, IN_FORCE if task.override else EARLIER])
        if task.review:
            self._rows[HELD].append([called, task.id, mask(task.review), _marks_now(task), None, None])
            self._rows[AS_WRITTEN].append([HELD, called, task.id, None, None, held_basis(task), IN_FORCE])

    def _attachments(self, result: Result) -> str:
        return "their attachments" if self._share.is_anonymous else f"attachments/{result.student}"

    def _instead(self, result: Result) -> str:
        text = f"(blank) See {self._attachments(result)}." if result.attachments else "(blank)"
        return f"{text}\nNot placed under any task:\n{result.unplaced}" if result.unplaced else text

    def state(self) -> str:
        return digest(self._rows, self._tasks, self._items, self._share, FORMAT)

    def content(self) -> bytes:
        saved, share = io.BytesIO(), self._share
        with xlsxwriter.Workbook(saved, {"in_memory": True}) as book:
            writer = SheetWriter(book)
            for task in self._tasks.values():
                if task.id in self._rows or (task.written and len(share.markers) == 1 and not share.is_second):
                    self._write_task(writer, task)
            if not share.is_second:
                overrides = self._rows[OVERRIDES] + [[None] * 5] * _SPARE_OVERRIDE_ROWS
                writer.sheet(OVERRIDES, [(OVERRIDES, _OVERRIDE_ADVICE)], OVERRIDE_COLUMNS, overrides, (0, 1, 2, 3))
                writer.sheet(HELD, [(HELD, _HELD_ADVICE)], HELD_COLUMNS, self._rows[HELD], typed=(4, 5))
            elif self.is_empty:
                book.add_worksheet("Nothing to mark")
            self._write_record(book.add_worksheet(AS_WRITTEN))
        return saved.getvalue()

    def _write_task(self, writer: SheetWriter, task: Task) -> None:
        part, rows = task.written, self._rows.get(task.id, [])
        most = f" from 0 to {shown(part.points)}, unless Check says otherwise" if part else ", out of what Check says"
        advice = f"Type a mark{most}, or the letters of rubric items under Items. Add any comment."
        if self._share.is_second:
            advice += " Yours is a second mark, and students do not see your comment."
        rubric = part.rubric if part else "All or nothing, against the expected choice beside their numbers."
        items = (_item_line(letter, item) for letter, item in self._items[task.id].items())
        top = [
            (f"Task {task.id}", f"{task.title}. {advice}"),
            ("Question", part.question if part else task.choice),
            ("Rubric", "\n".join([rubric, *items])),
            ("Model answer", part.model_answer if part else ""),
        ]
        rows = sorted(rows, key=lambda row: row[0]) if self._share.is_anonymous else rows
        sheet = writer.sheet(task.id, top, WRITTEN_COLUMNS, rows, typed=(3, 4, 6))
        rule = {"validate": "decimal", "criteria": "between", "minimum": 0, "maximum": task.max_score}
        sheet.data_validation(6, 3, 10_000, 3, rule)
        sheet.autofilter(5, 0, 5 + len(rows), len(WRITTEN_COLUMNS) - 1)

    def _write_record(self, sheet: Any) -> None:
        sheet.hide()
        store, kind = self._store, SECOND_MARK if self._share.is_second else MARK
        about = [
            ABOUT,
            class_id(store),
            f"c{secrets.token_hex(8)}",
            self._share.marker,
            store.record.assignment,
            FORMAT,
            kind,
        ]
        letters = {task: {letter: item.id for letter, item in items.items()} for task, items in self._items.items()}
        for number, row in enumerate([about, [LETTERS, json.dumps(letters)], *self._rows[AS_WRITTEN]]):
            for column, value in enumerate(row):
                write_cell(sheet, number, column, value, None)


def held_basis(task: TaskResult) -> str:
    written = task.written
    work = digest(task.basis, (written.basis, written.second and written.second.model_dump()) if written else "")
    return f"{digest(task.review, task.automatic_score)}.{work}"


def _marks_now(task: TaskResult) -> str:
    now, written = f"Code: {shown(task.automatic_score)} of {shown(task.automatic_max)}.", task.written
    if written and written.mark is not None:
        now += f" Words: {shown(written.mark)}."
    if written and written.second and written.second.is_disputed and written.second.mark is not None:
        now += f" That is from {written.second.first_by}, and {written.second.by} gave {shown(written.second.mark)}."
    return now


def _lettered(rubric: Rubric) -> dict[str, Item]:
    # Out of all the task's points, so that the item for a choice made in words is among them if there can be one.
    out_of = rubric.task.max_score if rubric.task.choice or not rubric.task.written else rubric.task.written.points
    return {xl_col_to_name(number): item for number, item in enumerate(rubric.offered(out_of))}


def _item_line(letter: str, item: Item) -> str:
    is_fixed = item.id not in (FULL, CHOICE)
    return f"{letter}: {item.text} ({item.points:+g})" if is_fixed else f"{letter}: {item.text}"
