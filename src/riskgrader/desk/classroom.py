"""The class as the desk holds it in memory, and the one way in which the desk changes it."""

import secrets
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from riskgrader.cohort.anonymity import Mask
from riskgrader.cohort.deciding import task_in
from riskgrader.cohort.decisions import AT_THE_DESK, ITEM, OWNER, TOTAL, UNDONE, WITHDRAWN
from riskgrader.cohort.history import described
from riskgrader.cohort.records import Event
from riskgrader.cohort.store import Store
from riskgrader.cohort.undoing import last_action
from riskgrader.cohort.workbook import alias
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Result, TaskResult

_NOT_THE_STUDENTS = ("comment", "items", "second", "question", "prompt", "title", "members", "listing")


class Undoable(NamedTuple):
    source: str
    description: str


class Classroom:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.results: dict[str, Result] = {}
        self.aliases: dict[str, str] = {}  # Of withdrawn students too.
        self.version = 0  # It changes whenever the students or their work do.
        self._graded, self._seen = -1, store.decisions.last_id
        self._masks: dict[str, Mask] = {}
        self._anonymous: dict[str, Result] = {}
        self.catch_up()

    def catch_up(self) -> set[str]:
        """With whatever the desk, a workbook or another command has added. Returns the students who have changed."""
        store, events = self.store, self.store.records.events(after=self._seen)
        graded = store.records.graded_so_far()
        store.decisions.catch_up()
        changes = [change for event in events for change in self._changes_of(event) if change.kind != TOTAL]
        if graded != self._graded or any(map(_bears_on_everyone, changes)):
            store.forget()
            self.results = {result.student: result for result in store.results()}
            self.aliases = {student: alias(store, student) for student in (*self.results, *store.withdrawn())}
            self._graded, self.version = graded, self.version + 1
            students, self._masks = {*self.results, *self._anonymous}, {}
        else:
            students = {student for change in changes for student in self._changed_by(change)}
            self.results |= {student: store.result(student) for student in students if student in self.results}
            if any(not change.task for change in changes):
                self.version += 1
        self._seen = events[-1].id if events else self._seen
        for student in students:
            self._anonymous.pop(student, None)
        return students & self.results.keys()

    def _changes_of(self, event: Event) -> list[Event]:
        return self.store.decisions.undone.get(event.value, []) if event.kind == UNDONE else [event]

    def _changed_by(self, event: Event) -> list[str]:
        if event.kind != ITEM:
            return [event.student]
        return [student for student in self.results if self.store.decisions.has_items(student, event.task)]

    def student(self, code: str) -> str:
        for student, own in self.aliases.items():
            if own == code:
                return student
        raise UsageError("That student is not in the class now.")

    def result(self, student: str) -> Result:
        return self.results.get(student) or self.store.result(student)

    def mask(self, student: str) -> Mask:
        if student not in self._masks:
            self._masks[student] = self.store.mask(self.result(student))
        return self._masks[student]

    def anonymous(self, student: str) -> Result:
        """As a marker may see it. What markers typed is left alone, since they may edit it."""
        if student not in self._anonymous:
            self._anonymous[student] = self.mask(student).throughout(self.result(student), but=_NOT_THE_STUDENTS)
        return self._anonymous[student]

    def task(self, student: str, task_id: str) -> TaskResult:
        return task_in(self.result(student), task_id)

    @contextmanager
    def acting(self, marker: str) -> Iterator[None]:
        """All that is decided within it is saved together when it ends, and is undone together."""
        has_read_ahead = False
        try:
            with self.store.acting(marker, f"{AT_THE_DESK}{secrets.token_hex(6)}"):
                self.catch_up()
                yield
                has_read_ahead = True
                self.store.note_totals({student: self.results[student].score for student in self.catch_up()})
        except BaseException:
            if has_read_ahead:  # Of what was then rolled back.
                self._graded, self._seen = -1, self.store.decisions.last_id
            raise

    def undoable(self, marker: str, is_shown: Callable[[Event], bool]) -> Undoable | None:
        action = last_action(self.store, marker, is_shown)
        return Undoable(action[0].source, self.described(action)) if action else None

    def described(self, action: Sequence[Event]) -> str:
        last = action[-1]
        words = described(self.store, last)
        if more := len({event.task for event in action} - {"", last.task}):
            words += f", and {more} more with it"
        words = words if len(words) < 90 else f"{words[:90]}…"
        others = len({event.student for event in action} - {"", last.student})
        if not last.student:
            return words
        code = self.aliases.get(last.student) or alias(self.store, last.student)
        return f"{words}, for {code} and {others} more" if others else f"{words}, for {code}"


def _bears_on_everyone(event: Event) -> bool:
    is_a_setting = not (event.student or event.task)
    return is_a_setting or event.kind in (OWNER, WITHDRAWN)
