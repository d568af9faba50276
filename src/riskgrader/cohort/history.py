"""The history in words, for an appeal and for saying what an undo takes back."""

from collections.abc import Iterator
from typing import Any, cast

from riskgrader.cohort.decisions import (
    AGREED,
    CLASH,
    CLASH_SETTLED,
    COMMENT_BANK,
    ERASED,
    ITEM,
    KNOWN_MISTAKE,
    NAMED,
    OWNER,
    PINNED_ATTEMPT,
    SECOND_MARKING,
    SUBMITTED,
    TOTAL,
    UNDONE,
)
from riskgrader.cohort.records import Attempt, Event
from riskgrader.cohort.rubrics import Chosen, Rubric
from riskgrader.cohort.settings import changes_between
from riskgrader.cohort.store import Store
from riskgrader.model.results import shown


def attempt_outcome(store: Store, attempt: Attempt) -> str:
    if not (found := store.found(attempt)):
        return "not graded yet"
    return found.problem or f"{found.file}, {shown(found.automatic_score)} automatic points"


def attempt_lines(store: Store, student: str) -> Iterator[str]:
    for number, attempt in enumerate(store.all_attempts.get(student, ()), 1):
        line = f"Attempt {number}, first seen {attempt.at}: {attempt_outcome(store, attempt)}"
        yield f"{line} (this one counts)" if attempt == store.current(student) else line


def history_lines(store: Store, student: str) -> Iterator[str]:
    undone = {event.value: event for event in store.records.events("") if event.kind == UNDONE}
    for event in store.records.events(student):
        if event.kind == TOTAL:
            yield f"{event.at} The total {described_move(event)}"
        elif event.source in undone:
            yield f"{line_of(event, described(store, event))} [undone at {undone[event.source].at}]"
        else:
            yield line_of(event, described(store, event))


def line_of(event: Event, words: str) -> str:
    return f"{event.at} {event.who}: {words} ({event.why})" if event.why else f"{event.at} {event.who}: {words}"


def described_move(event: Event) -> str:
    before, after = ("none" if event.value[end] is None else shown(event.value[end]) for end in ("from", "to"))
    return f"is {after}" if before == "none" else f"goes from {before} to {after}"


def described(store: Store, event: Event) -> str:
    if not (event.student or event.task):
        return described_setting(event.kind, None, event.value)
    task = "" if event.kind == SUBMITTED else event.task
    if event.value is True or event.kind == CLASH_SETTLED:
        return f"{task} {event.kind}".strip()
    return f"{task} {event.kind}: {_value_in_words(store, event)}".strip()


def described_setting(name: str, before: Any, value: Any) -> str:
    if name == "data":
        return f"data: {'replaced by other data' if before else 'first given'}, kept as data/{value}.csv"
    if name == ERASED:
        return "somebody was erased"
    if name == "settings":
        return f"settings: {'; '.join(changes_between(before or '', value)) or 'no setting is different'}"
    if name == "roster":
        return f"roster: {len(value)} people" + (f", where there were {len(before)}" if before else "")
    if name == "course":
        return f"course: {'changed' if before else 'first given'}, kept as courses/{value}"
    if name == "setup":
        return "everyone is regraded, since the data, settings, course or kit version changed" if before else ""
    if name == SECOND_MARKING and value:
        return (
            f"second marking: of {'everyone' if value['of_all'] else 'a sample'}, within {shown(value['threshold'])}%"
        )
    return f"{name}: {', '.join(map(str, value)) if isinstance(value, list) else 'none' if value is None else value}"


def _value_in_words(store: Store, event: Event) -> str:
    value = event.value
    if value is None:
        return "deleted" if event.kind == ITEM else "cleared"
    if event.kind == CLASH:
        return f"{value['kind']} {_plain(store, event.task, value['value'])}"
    if event.kind == PINNED_ATTEMPT:
        return str([attempt.id for attempt in store.all_attempts[event.student]].index(value) + 1)
    if event.kind == AGREED:
        return f"{shown(value['agreed'])}, where the first mark was {shown(value['mark'])}, from {value['by']}"
    if event.kind == COMMENT_BANK:
        return str(len(value))
    if event.kind in (NAMED, KNOWN_MISTAKE, OWNER):
        return str(value["name"] or "".join(value.get("logins", [])[:1]))
    return _plain(store, event.task, value)


def _plain(store: Store, task: str, value: Any) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, int | float):
        return shown(value)
    if isinstance(value, list):
        return "; ".join(_plain(store, task, each) for each in value)
    if isinstance(value, dict) and "points" in value:
        return f"{value['text']} ({value['points']:+g})"
    if isinstance(value, dict):
        return _chosen_in_words(store.rubric(task), cast(Chosen, value))
    return "nothing" if value is None else str(value)


def _chosen_in_words(rubric: Rubric, chosen: Chosen) -> str:
    if (mark := rubric.mark(chosen)) is None:
        return "from an item that has been deleted"
    return f"{shown(mark)}, from {'; '.join(item.text for item in rubric.chosen(chosen))}"
