"""The whole class's history: every attempt, decision and change of settings, and the totals that each moved."""

from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from riskgrader.cohort.decisions import TOTAL, UNDONE
from riskgrader.cohort.history import described, described_move, described_setting, line_of
from riskgrader.cohort.records import Event
from riskgrader.cohort.store import Store

_NOT_WORTH_A_LINE = ("settings file", "course folder", "title")


def class_log(store: Store) -> Iterator[str]:
    """Oldest first. A line of totals follows the changes that moved them."""
    arrivals = sorted(
        (attempt.at, f"{attempt.at} {student}: attempt {number} is first seen")
        for student, attempts in store.all_attempts.items()
        for number, attempt in enumerate(attempts, 1)
    )[::-1]
    settings: dict[str, Any] = {}
    for is_total, run in groupby(store.records.events(), lambda event: event.kind == TOTAL):
        events = list(run)
        for event in events[:1] if is_total else events:
            # Times are to the second, and work comes before the totals that it moves.
            while arrivals and (arrivals[-1][0] <= event.at if is_total else arrivals[-1][0] < event.at):
                yield arrivals.pop()[1]
            if is_total:
                yield _totals(events)
            elif words := _change(store, event, settings):
                yield line_of(event, words)
    yield from (line for _, line in arrivals[::-1])


def _totals(events: Iterable[Event]) -> str:
    moves = [f"{event.student} {described_move(event)}" for event in events]
    return f"    Totals moved ({len(moves)}): {'; '.join(moves)}"


def _change(store: Store, event: Event, settings: dict[str, Any]) -> str:
    if event.student:
        return f"{event.student}: {described(store, event)}"
    if event.task:
        return described(store, event)
    if event.kind == UNDONE:
        undone = store.decisions.undone.get(event.value)
        return f"undid this: {_change(store, undone[-1], {})}" if undone else "undid an action"
    before, settings[event.kind] = settings.get(event.kind), event.value
    return "" if event.kind in _NOT_WORTH_A_LINE else described_setting(event.kind, before, event.value)
