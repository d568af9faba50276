"""The class as the desk holds it in memory, and the one way in which the desk changes it."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from riskgrader.cohort.decisions import CLASH_SETTLED, ITEMS, MARK, Decisions, clashes_after
from riskgrader.cohort.records import Event, now
from riskgrader.cohort.store import Store
from riskgrader.cohort.workbook import alias
from riskgrader.errors import UsageError
from riskgrader.results import Result, TaskResult

_ACTION, _UNDONE = "desk ", "undone"


class Classroom:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.results: dict[str, Result] = {}
        self.aliases: dict[str, str] = {}
        self.version = 0  # It changes whenever the students or their work do.
        self._graded, self._seen = -1, 0
        self._actions: dict[str, dict[str, list[Event]]] = {}  # By marker, and then by the action's source.
        self.catch_up()

    def catch_up(self) -> None:
        """With whatever the desk, a workbook or another command has added."""
        store, events = self.store, self.store.records.events(after=self._seen)
        store.decisions.catch_up()
        for event in events:
            self._seen = event.id
            if event.kind == _UNDONE:
                self._actions.get(event.who, {}).pop(event.value, None)
            elif event.source.startswith(_ACTION):
                marker = event.source.split(" ", 2)[2]
                self._actions.setdefault(marker, {}).setdefault(event.source, []).append(event)
        graded = store.records.graded_so_far()
        if graded != self._graded or any(not event.task and event.kind != _UNDONE for event in events):
            store.forget()
            self.results = {result.student: result for result in store.results()}
            self.aliases = {student: alias(store, student) for student in self.results}
            self._graded, self.version = graded, self.version + 1
        else:
            self.results |= {s: store.result(s) for s in {event.student for event in events} if s in self.results}

    def student(self, code: str) -> str:
        if student := next((student for student, own in self.aliases.items() if own == code), None):
            return student
        raise UsageError("That student is not in the class now. Go back, and reload the page.")

    def task(self, student: str, task_id: str) -> TaskResult:
        if task := next((task for task in self.results[student].tasks if task.id == task_id), None):
            return task
        raise UsageError(f"That work has no task {task_id} now. Go back, and reload the page.")

    @contextmanager
    def acting(self, marker: str) -> Iterator[Decisions]:
        """All that is decided within it is saved together when it ends, and is undone together."""
        store = self.store
        try:
            with store.records.together():
                self.catch_up()
                store.decisions.who, store.decisions.source = marker, f"{_ACTION}{secrets.token_hex(4)} {marker}"
                yield store.decisions
        except BaseException:
            store.decisions = Decisions(store.records)
            raise
        self.catch_up()

    def last_action(self, marker: str) -> list[Event]:
        return next(reversed(self._actions.get(marker, {}).values()), [])

    def undo(self, marker: str) -> list[Event]:
        """Puts back what the marker's last action changed, unless somebody has changed it since."""
        with self.acting(marker) as decisions:
            if not (action := self.last_action(marker)):
                raise UsageError("There is nothing of yours to undo.")
            for student, task in dict.fromkeys((event.student, event.task) for event in action):
                history = [event for event in decisions.records.events(student) if event.task == task]
                own = [event for event in history if event.source == action[0].source]
                kinds = {event.kind for event in own}
                if not any(
                    e.id > own[-1].id and e.kind in kinds and e.who != marker and e.source != _UNDONE for e in history
                ):
                    for event in _as_before([event for event in history if event.id < own[0].id], own):
                        decisions.records.add(replace(event, source=_UNDONE, at=now()))
            decisions.records.add(Event("", "", _UNDONE, action[0].source, who=marker))
        return action


def _as_before(history: list[Event], action: list[Event]) -> list[Event]:
    """The events that bring one task back to where this history left it."""
    kinds = {event.kind for event in action} - {CLASH_SETTLED}
    kinds |= {ITEMS} if MARK in kinds else set()
    clashes: list[Event] = []
    for event in history:
        clashes = clashes_after(event, clashes)
    latest = {kind: replace(action[0], kind=kind, value=None, why="Undone.", id=0) for kind in sorted(kinds)}
    latest |= {event.kind: event for event in history if event.kind in kinds}
    was_cleared = [clash for clash in clashes if not all(clashes_after(event, [clash]) for event in action)]
    return [*sorted(latest.values(), key=lambda event: event.id), *was_cleared]
