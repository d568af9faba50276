"""What people have decided: the history, read so as to answer what is in force."""

from collections import defaultdict
from typing import Any

from riskgrader.cohort.bases import fits
from riskgrader.cohort.records import Event, Records, user

# Kinds of event about one task. Each has a basis.
MARK = "mark"
COMMENT = "comment"
SECOND_MARK = "second mark"
SECOND_COMMENT = "second comment"
AGREED = "agreed"  # Its value is the first mark as it then stood, since the agreed mark replaces that.
OVERRIDE = "override"
SETTLED = "settled"  # With no task, it is about the work as a whole.
NAMED = "named mistake"
CLASH = "clash"  # A value that was not taken, because somebody else had given another.
CLASH_SETTLED = "clash settled"  # Its value is the kind of event that was kept, or true for all.
# About one student.
ADJUSTMENT = "adjustment"
WHOLE_MARK = "whole mark"
EXTENSION = "extension"
WAIVER = "waiver"
SUBMITTED = "submitted"  # Its task is the attempt's id.
PINNED_ATTEMPT = "pinned attempt"
PINNED_FILE = "pinned file"
OWNER = "owner"
WITHDRAWN = "withdrawn"
SAMPLED = "in the sample for second marking"
NAMES_THE_ERASED = "work names somebody who was erased"
TOTAL = "total"  # Nobody decides it. It is noted each time that it moves.
# About the class, so with no student.
ITEM = "rubric item"  # Its basis is the item's id.
COMMENT_BANK = "comments from another class"
KNOWN_MISTAKE = "mistake from another class"
SECOND_MARKING = "second marking"
ERASED = "erased"
UNDONE = "undone"  # Its value is the source of the events that no longer count.

AT_THE_DESK = "action "  # How the source of each action there begins.


class Decisions:
    def __init__(self, records: Records) -> None:
        self.records, self.who, self.source = records, user(), ""
        self.start_again()

    def start_again(self) -> None:
        """After the records have been rolled back or rewritten."""
        self.actions: dict[str, list[Event]] = {}  # Those at the desk that have not been undone, by source.
        self.undone: dict[str, list[Event]] = {}
        self.last_id = 0
        self._events: dict[tuple[str, str, str], list[Event]] = defaultdict(list)
        self.catch_up()

    def catch_up(self) -> None:
        """Take in what has been added since, by this process or another."""
        for event in self.records.events(after=self.last_id):
            self.last_id = event.id
            if event.kind == UNDONE:
                self.undone[event.value] = self.actions.pop(event.value, [])
                for undone in self.undone[event.value]:
                    self._events[undone.student, undone.task, undone.kind].remove(undone)
                continue
            self._events[event.student, event.task, event.kind].append(event)
            if event.source.startswith(AT_THE_DESK):
                self.actions.setdefault(event.source, []).append(event)

    def every(self, student: str, task: str, kind: str, basis: str | None = None) -> list[Event]:
        """Oldest first, without those that were undone. With a basis, only those that were given for it."""
        events = self._events.get((student, task, kind), [])
        return [event for event in events if basis is None or fits(event.basis, basis)]

    def latest(self, student: str, task: str, kind: str, basis: str | None = None) -> Event | None:
        events = self.every(student, task, kind, basis)
        return events[-1] if events else None

    def value(self, student: str, task: str, kind: str, basis: str | None = None) -> Any:
        event = self.latest(student, task, kind, basis)
        return event.value if event else None

    def has_items(self, student: str, task: str) -> bool:
        """Whether any mark of theirs was given by choosing rubric items."""
        marks = (*self.every(student, task, MARK), *self.every(student, task, SECOND_MARK))
        return any(isinstance(event.value, dict) for event in marks)

    def earlier(self, student: str, task: str, kind: str, basis: str) -> Event | None:
        """What was last given for another version of the work, if this version has had nothing."""
        event = self.latest(student, task, kind)
        if not event or event.value is None or self.latest(student, task, kind, basis):
            return None
        return event

    def clashes(self, student: str, task: str, basis: str) -> list[Event]:
        """Those that nobody has answered, by keeping the value in force or by giving another."""

        def is_answered(clash: Event) -> bool:
            kind = clash.value["kind"]
            kept = [
                each for each in self.every(student, task, CLASH_SETTLED, clash.basis) if each.value in (kind, True)
            ]
            return any(answer.id > clash.id for answer in (*kept, *self.every(student, task, kind, clash.basis)))

        return [clash for clash in self.every(student, task, CLASH, basis) if not is_answered(clash)]

    def add(self, student: str, task: str, kind: str, value: Any, why: str = "", basis: str = "") -> None:
        self.records.add(Event(student, task, kind, value, why, basis, self.who, self.source))
        self.catch_up()
