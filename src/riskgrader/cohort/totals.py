"""`riskgrader total`: several weeks joined into one weighted course mark."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from riskgrader.cohort.folder import open_store
from riskgrader.cohort.publishing import publish
from riskgrader.cohort.tables import words
from riskgrader.errors import UsageError
from riskgrader.reports.overview import Row
from riskgrader.reports.text import spreadsheet_safe
from riskgrader.results import Person, shown, total


@dataclass
class _Student:
    person: Person
    label: str
    ids: set[str]
    weeks: dict[int, Row] = field(default_factory=dict)
    is_ambiguous: bool = False


def course_totals(folders: Sequence[Path], weights: Sequence[float]) -> tuple[str, list[str]]:
    """The CSV, and who has no final mark and why. Each week counts as its percentage, times its weight."""
    weights = weights or [1.0] * len(folders)
    if len(weights) != len(folders) or not all(0 <= weight < float("inf") for weight in weights) or not sum(weights):
        raise UsageError(f"Give one weight for each of the {len(folders)} folders, such as --weights 40,60.")
    if len({folder.resolve() for folder in folders}) < len(folders):
        raise UsageError("A folder is named twice.")
    names: list[str] = []
    weeks: list[Any] = []
    for folder in folders:
        with open_store(folder) as store:
            names.append(store.record.assignment if store.record.assignment not in names else folder.name)
            weeks.append([_entry(person, row, len(weeks)) for row in publish(store).rows for person in _people(row)])
    sheet, remarks = io.StringIO(), []
    writer = csv.writer(sheet, lineterminator="\n")
    writer.writerow(["student", "name", "standing", "total", *names, "attention"])
    for student in sorted(_joined(weeks), key=lambda student: student.label.casefold()):
        rows = [student.weeks.get(week) for week in range(len(weeks))]
        gaps = [
            f"{name}: {'no work found' if not row else row.standing}."
            for name, row, weight in zip(names, rows, weights, strict=True)
            if weight and not (row and row.standing == "final")
        ]
        gaps += ["Two students share this name: give each week a --roster with ids."] * student.is_ambiguous
        shares = [None if not row or row.score is None else 100 * row.score / row.result.max_score for row in rows]
        is_whole = all(share is not None or not weight for share, weight in zip(shares, weights, strict=True))
        mark = total(sum((share or 0) * weight for share, weight in zip(shares, weights, strict=True)) / sum(weights))
        standing = "not graded" if not is_whole else "provisional" if gaps else "final"
        scores = ["" if not row or row.score is None else shown(row.score) for row in rows]
        identity = map(spreadsheet_safe, (student.label, student.person.name))
        writer.writerow([*identity, standing, shown(mark) if is_whole else "", *scores, " ".join(gaps)])
        remarks += [f"{student.label}: {' '.join(gaps)}"] * bool(gaps)
    return sheet.getvalue(), remarks


def _people(row: Row) -> list[Person]:
    result = row.result
    return result.members or [
        Person(name=result.name or result.student, platform=result.platform, platform_id=result.platform_id)
    ]


def _entry(person: Person, row: Row, week: int) -> _Student:
    ids = {login.casefold() for login in person.logins}
    # Moodle's number belongs to one assignment. The others' belong to the person.
    if person.platform in ("canvas", "blackboard") and person.platform_id:
        ids.add(person.platform_id.casefold())
    return _Student(person, row.student if len(_people(row)) == 1 else person.key, ids, {week: row})


def _joined(weeks: Sequence[Sequence[_Student]]) -> list[_Student]:
    """By an id that only one student has. Failing that by name, unless two share it or their ids differ."""
    shared_ids = {
        key for week in weeks for key, times in Counter(key for s in week for key in s.ids).items() if times > 1
    }
    shared_names = {
        name for week in weeks for name, times in Counter(words(s.person.name) for s in week).items() if times > 1
    }
    students: list[_Student] = []
    by_id: dict[str, _Student] = {}
    by_name: dict[str, _Student] = {}
    for entry in (entry for week in weeks for entry in week):
        ids, name = entry.ids - shared_ids, words(entry.person.name)
        known = next((by_id[key] for key in sorted(ids) if key in by_id), None)
        if not known and not ids and entry.person.name.casefold() in by_id:  # A file that is named by a login.
            known = by_id[entry.person.name.casefold()]
        if not known and name not in shared_names and (namesake := by_name.get(name)) and not (ids and namesake.ids):
            known = namesake
        if known and not known.weeks.keys() & entry.weeks.keys():
            known.weeks |= entry.weeks
            known.ids |= ids
        else:
            known, entry.is_ambiguous = entry, name in shared_names and not ids
            students.append(entry)
        by_id |= dict.fromkeys(ids, known)
        by_name |= {name: known} if name else {}
    return students
