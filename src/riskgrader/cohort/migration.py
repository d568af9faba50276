"""Brings a class that an earlier release stored up to date. Every value that a person gave is kept."""

import json
import unicodedata
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from riskgrader.cohort import decisions as kinds
from riskgrader.cohort.bases import add_bases, digest, outcome_digest, words_digest
from riskgrader.cohort.choosing import open_handin
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.records import Attempt, Event
from riskgrader.cohort.rubrics import Chosen, usual_items
from riskgrader.cohort.store import Store
from riskgrader.common.errors import UngradableError, UsageError
from riskgrader.model.results import Result

_WHO = "a marker"  # Format 1 did not record who.
_ITEMS, _RUBRIC, _REMOVED = "rubric items", "rubric", "removed"  # Kinds of event in format 2.
WORDS, CODE = "words", "code"
# By task, what each basis of format 2 has become. WORDS and CODE give those of the attempt that then counted.
Renamed = dict[str, dict[str, str]]


def from_format_1(store: Store) -> None:
    """It kept results and marks in files of their own."""
    folder, records = store.folder, store.records
    if records.events(""):
        return
    old_class = _read(folder / "class.json", dict)
    for key in ("settings", "setup", "title"):
        records.add(Event("", "", key, old_class.get(key, ""), who=_WHO))
    results = {}
    for path in sorted((folder / "results").glob("[!.]*.json")):
        result = results[path.stem] = _read(path, Result.model_validate)
        _as_the_kit_found_it(result)
        about = {"owner": asdict(Owner(result.name or result.student, result.platform, result.platform_id))}
        attempt = records.add_attempt(result.student, digest(result.fingerprint), about)
        records.add_result(attempt, result.fingerprint, result.model_dump_json())
    marks = _read(folder / "marks.json", dict) if (folder / "marks.json").exists() else {}
    for student, tasks in marks.get("written", {}).items():
        for task, typed in tasks.items():
            records.add(Event(student, task, kinds.MARK, typed["mark"], basis=typed["basis"], who=_WHO))
            records.add(Event(student, task, kinds.COMMENT, typed["comment"], who=_WHO))
    for student, tasks in marks.get("overrides", {}).items():
        graded = {task.id: task for task in results[student].tasks} if student in results else {}
        for task_id, typed in tasks.items():
            task, basis = graded.get(task_id), typed["basis"]
            if task and basis == digest(task.automatic_score, task.automatic_max, task.code):
                basis = outcome_digest(task)
            records.add(Event(student, task_id, kinds.OVERRIDE, typed["mark"], typed["comment"], basis, _WHO))


def _as_the_kit_found_it(result: Result) -> None:
    for task in result.tasks:
        task.override = None
        if task.written:
            task.written.mark, task.written.comment, task.written.changed = None, "", False


def _read(path: Path, convert: Any) -> Any:
    try:
        return convert(json.loads(path.read_text("utf-8-sig")))
    except ValueError as error:
        raise UsageError(f"{path} is damaged. Restore it, or move it away.") from error


def from_format_2(store: Store) -> None:
    """Its bases left out attachments and code, its comments had none, and its marks from items were numbers."""
    store.decisions.start_again()
    store.forget()
    part_ids = _take_rubrics(store)
    _take_deleted_results(store)
    for student in store.all_attempts:
        renamed = _renamed_bases(store, student)
        _rewrite_events(store, student, renamed, part_ids)
        store.records.note_published({f"bases/{student}": json.dumps(renamed)})  # Workbooks have the old ones.
    for student in store.all_absent:
        _rewrite_events(store, student, {}, part_ids)


def _take_rubrics(store: Store) -> dict[tuple[str, str], str]:
    """Returns the id that each of the course's own items now has, by its task and its old id."""
    part_ids: dict[tuple[str, str], str] = {}
    for task in store.assignment.tasks:
        part_ids |= {(task.id, f"part{at}"): item.id for at, item in enumerate(usual_items(task))}
        if not ((event := store.decisions.latest("", task.id, _RUBRIC)) and event.value):
            continue
        for item in event.value:
            value, item_id = {"text": item["text"], "points": item["points"]}, item["id"]
            item_id = part_ids.get((task.id, item_id), item_id)
            store.records.add(replace(event, kind=kinds.ITEM, value=value, basis=item_id, source=""))
    store.decisions.catch_up()
    return part_ids


def _take_deleted_results(store: Store) -> None:
    """Deleting a student's result was the way to withdraw them."""
    published, results = store.records.published(), store.folder / "results"
    there = {unicodedata.normalize("NFC", path.stem) for path in results.glob("*.json")}
    for student in store.all_attempts if there else ():
        if f"results/{student}" in published and student not in there:
            store.records.add(Event(student, "", _REMOVED, True, "Their file in results/ was deleted."))


def _renamed_bases(store: Store, student: str) -> Renamed:
    renamed: Renamed = {}
    attached: list[str] = []
    counts = store.current(student)
    for attempt in sorted(store.all_attempts[student], key=lambda attempt: attempt == counts):
        if not (result := _with_digests(store, attempt)):
            continue
        attached += result.attachments
        add_bases(result)
        for task in result.tasks:
            bases = renamed.setdefault(task.id, {})
            bases |= {outcome_digest(task): task.basis, CODE: task.basis}
            if task.written:
                bases |= {words_digest(task.written): task.written.basis, WORDS: task.written.basis}
    if attached:
        store.records.note_published({f"attachments/{student}": json.dumps({"digest": "", "names": attached})})
    return renamed


def _with_digests(store: Store, attempt: Attempt) -> Result | None:
    result, handin = store.found(attempt), store.handin(attempt.student, attempt)
    if result and handin:
        with suppress(UngradableError):
            result.digests = open_handin(handin, store.assignment.settings.watched_names()).digests
            store.records.add_result(attempt, result.fingerprint, result.model_dump_json())
    return result


def _rewrite_events(store: Store, student: str, renamed: Renamed, part_ids: dict[tuple[str, str], str]) -> None:
    events = store.records.events(student)
    marks = {event.task: event for event in events if event.kind == kinds.MARK}
    clashes: dict[str, list[str]] = {}  # The basis of each, by task.
    for event in events:
        bases = renamed.get(event.task, {})
        kind = event.value["kind"] if event.kind == kinds.CLASH else event.kind
        basis = event.basis
        if kind == kinds.COMMENT:  # It goes with the mark.
            mark = marks.get(event.task)
            basis = mark.basis if mark and mark.value is not None else WORDS
        basis = bases.get(basis, basis)
        if event.kind == kinds.CLASH:
            clashes.setdefault(event.task, []).append(basis)
        elif kind == kinds.CLASH_SETTLED:
            basis = " ".join(clashes.pop(event.task, ()))
        elif kind == kinds.WHOLE_MARK:
            basis = store.work_basis(student)
        changed = replace(event, basis=basis, kind=kinds.WITHDRAWN if kind == _REMOVED else event.kind)
        store.records.rewrite(_with_its_items(store, changed, part_ids) if event is marks.get(event.task) else changed)


def _with_its_items(store: Store, mark: Event, part_ids: dict[tuple[str, str], str]) -> Event:
    """Unless they no longer add up to it. Then it stays as a typed mark."""
    items = store.decisions.latest(mark.student, mark.task, _ITEMS)
    if not (items and items.value and items.id > mark.id):
        return mark
    result = store.found(store.current(mark.student))
    written = next((task.written for task in result.tasks if task.id == mark.task), None) if result else None
    if not written:
        return mark
    ids = [part_ids.get((mark.task, item["id"]), item["id"]) for item in items.value]
    chosen = Chosen(items=ids, start=0, out_of=written.max_score)
    return replace(mark, value=chosen, who=items.who) if store.rubric(mark.task).mark(chosen) == mark.value else mark
