"""What people have decided, read from the history, and the few operations that add to it.

Workbooks, the command line and the marking desk all come through here.
"""

import hashlib
import math
from collections import defaultdict
from typing import Any

from riskgrader.cohort.records import Event, Records, user
from riskgrader.errors import UsageError
from riskgrader.results import Adjustment, Override, Result, TaskResult, shown, total

# The kinds of event. Those of the first line are about one task.
MARK, COMMENT, OVERRIDE, SETTLED, CLASH, CLASH_SETTLED = (
    "mark",
    "comment",
    "override",
    "settled",
    "clash",
    "clash settled",
)
ADJUSTMENT, WHOLE_MARK, EXTENSION, WAIVER, SUBMITTED = "adjustment", "whole mark", "extension", "waiver", "submitted"
ITEMS, NAMED, RUBRIC = "rubric items", "named mistake", "rubric"  # A rubric is the class's, so it has no student.
PINNED_ATTEMPT, PINNED_FILE, REMOVED = "pinned attempt", "pinned file", "removed"


def digest(*parts: object) -> str:
    return "d" + hashlib.sha256(repr(parts).encode()).hexdigest()[:16]  # The letter keeps it text in a spreadsheet.


def written_basis(task: TaskResult) -> str:
    return digest(task.written.text.split(), task.written.max_score) if task.written else ""


def automatic_basis(task: TaskResult) -> str:
    return digest(task.automatic_score, task.automatic_max, sorted({finding.kind for finding in task.findings}))


def typed_number(text: str) -> float | None:
    """With a decimal point or comma. None if it is not a number."""
    try:
        number = float(text.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def checked(mark: float | None, most: float) -> float | None:
    if mark is not None and not 0 <= mark <= most:
        raise UsageError(f"the mark must be a number from 0 to {shown(most)}, not {shown(mark)}")
    return None if mark is None else total(mark)


def clashes_after(event: Event, clashes: list[Event]) -> list[Event]:
    """A task's open clashes, once this has happened to it."""
    if event.kind == CLASH:
        return [*clashes, event]
    return [clash for clash in clashes if event.kind not in (CLASH_SETTLED, clash.value["kind"])]


class Decisions:
    def __init__(self, records: Records) -> None:
        self.records, self.who, self.source = records, user(), ""
        self._latest: dict[str, dict[tuple[str, str], Event]] = defaultdict(dict)
        self._clashes: dict[tuple[str, str], list[Event]] = defaultdict(list)
        self._from_workbooks: set[tuple[str, ...]] = set()
        self._last = 0
        self.catch_up()

    def catch_up(self) -> list[Event]:
        """Take in what has been added since, by this process or another."""
        events = self.records.events(after=self._last)
        for event in events:
            self._last = event.id
            self._latest[event.student][event.task, event.kind] = event
            self._clashes[event.student, event.task] = clashes_after(event, self.clashes(event.student, event.task))
            kind, value = (
                (event.value["kind"], event.value["value"]) if event.kind == CLASH else (event.kind, event.value)
            )
            if event.source:
                self._from_workbooks.add((event.source, event.student, event.task, kind, repr(value)))
        return events

    def latest(self, student: str, task: str, kind: str) -> Event | None:
        return self._latest[student].get((task, kind))

    def value(self, student: str, task: str, kind: str) -> Any:
        event = self.latest(student, task, kind)
        return event.value if event else None

    def clashes(self, student: str, task: str) -> list[Event]:
        return self._clashes.get((student, task), [])

    def items(self, student: str, task: str) -> Event | None:
        """The rubric items behind the mark, unless it has since been typed. Each is a dict of id, text and points."""
        items, mark = self.latest(student, task, ITEMS), self.latest(student, task, MARK)
        return items if items and items.value and mark and items.id > mark.id else None

    def was_read_before(self, student: str, task: str, kind: str, value: Any) -> bool:
        """Whether a copy of the workbook that is being read has brought this value already."""
        return (self.source, student, task, kind, repr(value)) in self._from_workbooks

    def add(self, student: str, task: str, kind: str, value: Any, why: str = "", basis: str = "") -> None:
        self.records.add(Event(student, task, kind, value, why, basis, self.who, self.source))
        self.catch_up()

    def mark(self, student: str, task: TaskResult, mark: float | None) -> None:
        if not task.written:
            raise UsageError(f"{task.id} has no written part for {student}")
        self.add(student, task.id, MARK, checked(mark, task.written.max_score), basis=written_basis(task))

    def override(self, student: str, task: TaskResult, mark: float | None, why: str) -> None:
        if mark is not None and not why:
            raise UsageError("an override needs both a mark and a reason")
        self.add(student, task.id, OVERRIDE, checked(mark, task.automatic_max), why, automatic_basis(task))

    def settle(self, student: str, task: TaskResult, mark: float | None = None, why: str = "") -> None:
        """End whatever holds this task. With no mark, things stay as they are."""
        is_about_words = not task.kit_review and not (task.override and task.override.changed)
        if clashes := self.clashes(student, task.id):
            is_about_words = clashes[-1].value["kind"] != OVERRIDE
            self.add(student, task.id, CLASH_SETTLED, True, why)
        if mark is not None and is_about_words:
            self.mark(student, task, mark)
        elif mark is not None:
            self.override(student, task, mark, why or "Checked by a marker.")
        elif task.override and task.override.changed:
            self.override(student, task, task.override.mark, task.override.reason)
        if task.kit_review and not (clashes and is_about_words):
            self.add(student, task.id, SETTLED, True, why, automatic_basis(task))
        elif mark is None and task.written and not clashes and (task.written.changed or not task.written.text):
            self.mark(student, task, task.written.mark or 0)

    def apply(self, result: Result) -> None:
        """Put what people decided into a result that has only what the kit found."""
        student = result.student
        for task in result.tasks:
            self._apply_to_task(student, task, result)
        if (event := self.latest(student, "", ADJUSTMENT)) and event.value:
            result.adjustment = Adjustment(points=event.value, reason=event.why)
        if result.problem and (event := self.latest(student, "", WHOLE_MARK)) and event.value is not None:
            result.whole_mark = Adjustment(points=min(event.value, result.max_score), reason=event.why)

    def _apply_to_task(self, student: str, task: TaskResult, result: Result) -> None:
        basis, reviews = automatic_basis(task), []
        if (event := self.latest(student, task.id, OVERRIDE)) and event.value is not None:
            task.override = Override(
                mark=min(event.value, task.automatic_max), reason=event.why, changed=event.basis != basis
            )
        if (
            task.override
            and (event := self.latest(student, task.id, NAMED))
            and event.value
            and event.basis == task.unnamed_values
        ):
            for finding in (finding for finding in task.findings if finding.keeps == 0 and not finding.mistake):
                finding.mistake, finding.keeps = event.value["name"], None
        settled = self.latest(student, task.id, SETTLED)
        is_settled = (settled and settled.value and settled.basis == basis) or (
            task.override and not task.override.changed
        )
        task.kit_review = "" if is_settled else task.review
        if written := task.written:
            written.mark = None if written.text or written.may_be_elsewhere or result.attachments else 0
            written.comment = self.value(student, task.id, COMMENT) or ""
            if (event := self.latest(student, task.id, MARK)) and event.value is not None:
                written.mark, written.changed = min(event.value, written.max_score), event.basis != written_basis(task)
                chosen = items.value if (items := self.items(student, task.id)) else []
                written.items = [f"{item['text']} ({item['points']:+g})" for item in chosen]
            elif result.attachments and not written.text:
                reviews.append(f"The written answer is blank, and may be in {', '.join(result.attachments[:5])}.")
        for clash in self.clashes(student, task.id):
            kind, stored = clash.value["kind"], self.latest(student, task.id, clash.value["kind"])
            kept = f"{_said(stored.value)} from {stored.who}" if stored else "nothing"
            reviews.append(f"The {kind} is {kept}, but {clash.why} has {_said(clash.value['value'])}.")
        task.review = " ".join(filter(None, [task.kit_review, *reviews]))


def _said(value: Any) -> str:
    return "nothing" if value in (None, "") else f'"{value}"' if isinstance(value, str) else shown(value)
