"""Undoing an action at the desk. Its events stay in the history, and no longer count."""

from collections.abc import Callable, Sequence

from riskgrader.cohort.decisions import ITEM, MARK, SECOND_MARK, UNDONE
from riskgrader.cohort.records import Event
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UsageError


def last_action(store: Store, marker: str, is_shown: Callable[[Event], bool]) -> list[Event]:
    """The marker's last action that has an event of this page's, and that can still be undone."""
    for action in reversed(store.decisions.actions.values()):
        if action[0].who == marker and any(map(is_shown, action)) and not _built_on_by(store, action):
            return action
    return []


def undo(store: Store, marker: str, source: str) -> list[Event]:
    action = store.decisions.actions.get(source)
    if not action or action[0].who != marker:
        raise UsageError("That has been undone already." if source else "There is nothing of yours to undo here.")
    if other := _built_on_by(store, action):
        raise UsageError(f"It was not undone, because {other.who} has changed or used it since.")
    store.decisions.add("", "", UNDONE, source)
    store.forget()
    return action


def _built_on_by(store: Store, action: Sequence[Event]) -> Event | None:
    """A later event that replaces one of these, or that rests on an item which they added."""
    decisions = store.decisions
    for event in action:
        basis = event.basis or None
        latest = decisions.latest(event.student, event.task, event.kind, basis)
        if latest and latest.source != event.source:
            return latest
        if event.kind == ITEM and decisions.every("", event.task, ITEM, basis) == [event]:
            is_usual = event.basis in store.rubric(event.task).usual_ids
            if not is_usual and (use := next(iter(marks_resting_on(store, event.task, event.basis)), None)):
                return use
    return None


def marks_resting_on(store: Store, task: str, item_id: str) -> list[Event]:
    marks = (store.decisions.latest(student, task, kind) for student in store.attempts for kind in (MARK, SECOND_MARK))
    return [mark for mark in marks if mark and isinstance(mark.value, dict) and item_id in mark.value["items"]]
