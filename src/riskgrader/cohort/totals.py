"""`riskgrader total`: classes, and other marks such as an exam's, joined into one weighted course mark."""

import csv
import io
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from riskgrader.cohort.folder import open_store
from riskgrader.cohort.other_marks import read_marks
from riskgrader.cohort.publishing import publish
from riskgrader.cohort.tables import words
from riskgrader.common.errors import UsageError
from riskgrader.model.results import Person, shown, total
from riskgrader.reports.text import spreadsheet_safe


@dataclass(frozen=True)
class _Mark:
    score: float | None
    out_of: float
    standing: str


@dataclass
class _Student:
    person: Person
    label: str
    ids: set[str]
    marks: dict[int, _Mark] = field(default_factory=dict)  # By part of the course.
    is_ambiguous: bool = False


def course_totals(
    sources: Sequence[Path], weights: Sequence[float], columns: Sequence[str] = ()
) -> tuple[str, list[str], list[str]]:
    """The CSV, how each file of marks was read, and who has no final total and why.

    Each part counts as its percentage, times its weight.
    """
    weights = weights or [1.0] * len(sources)
    if len(weights) != len(sources) or not all(0 <= weight < float("inf") for weight in weights) or not sum(weights):
        raise UsageError(f"Give one weight for each of the {len(sources)} folders and files, such as --weights 40,60.")
    if len({source.resolve() for source in sources}) < len(sources):
        raise UsageError("A folder or a file is named twice.")
    names: list[str] = []
    parts, readings = [], []
    for part, source in enumerate(sources):
        if source.is_file():
            other = read_marks(source, columns)
            name = source.stem
            parts.append(
                [
                    _entry(p, p.key, part, _Mark(m, other.out_of, "no mark" if m is None else "final"))
                    for p, m in other.marks
                ]
            )
            readings.append(f'{source}: the marks are those under "{other.column}", out of {shown(other.out_of)}.')
        else:
            name, students = _of_class(source, part)
            parts.append(students)
        names.append(source.name if name in names else name)
    writer, remarks = csv.writer(sheet := io.StringIO(), lineterminator="\n"), []
    writer.writerow(["student", "name", "standing", "total", *map(spreadsheet_safe, names), "attention", "ids"])
    for student in sorted(_joined(parts), key=lambda student: student.label.casefold()):
        gaps = _gaps(student, names, weights)
        writer.writerow(_row(student, weights, gaps))
        if gaps:
            remarks.append(f"{student.label}: {gaps}")
    return sheet.getvalue(), readings, remarks


def _of_class(folder: Path, part: int) -> tuple[str, list[_Student]]:
    with open_store(folder) as store:
        rows = publish(store).rows
    students = []
    for row in rows:
        result, mark = row.result, _Mark(row.score, row.result.max_score, row.standing)
        named = Person(name=result.name or result.student, platform=result.platform, platform_id=result.platform_id)
        people = result.members or [named]
        students += [_entry(person, person.key if result.is_a_group else row.student, part, mark) for person in people]
    return store.record.assignment, students


def _entry(person: Person, label: str, part: int, mark: _Mark) -> _Student:
    ids = {login.casefold() for login in person.logins}
    # Moodle's number belongs to one assignment. The others' belong to the person.
    if person.platform in ("canvas", "blackboard") and person.platform_id:
        ids.add(person.platform_id.casefold())
    return _Student(person, label, ids, {part: mark})


def _gaps(student: _Student, names: Sequence[str], weights: Sequence[float]) -> str:
    gaps = []
    for part, name in enumerate(names):
        mark = student.marks.get(part)
        if weights[part] and not (mark and mark.standing == "final"):
            gaps.append(f"{name}: {mark.standing if mark else 'no work found'}.")
    if student.is_ambiguous:
        gaps.append(
            "Two rows could be this student: give each class a --roster with ids, and each file one row for them."
        )
    return " ".join(gaps)


def _row(student: _Student, weights: Sequence[float], gaps: str) -> list[str]:
    scored = {part: (mark.score, mark.out_of) for part, mark in student.marks.items() if mark.score is not None}
    standing, course_mark = "not graded", ""
    if all(part in scored for part, weight in enumerate(weights) if weight):
        weighted = sum(weights[part] * 100 * score / out_of for part, (score, out_of) in scored.items())
        standing, course_mark = "provisional" if gaps else "final", shown(total(weighted / sum(weights)))
    scores = [shown(scored[part][0]) if part in scored else "" for part in range(len(weights))]
    label, name, ids = map(spreadsheet_safe, (student.label, student.person.name, " ".join(sorted(student.ids))))
    return [label, name, standing, course_mark, *scores, spreadsheet_safe(gaps), ids]


def _joined(parts: Sequence[Sequence[_Student]]) -> list[_Student]:
    """By an id that only one student has. Failing that by name, unless two share it or their ids differ."""
    shared_ids = {key for part in parts for key in _repeated([key for student in part for key in student.ids])}
    shared_names = {name for part in parts for name in _repeated([words(student.person.name) for student in part])}
    students: list[_Student] = []
    by_id: dict[str, _Student] = {}
    by_name: dict[str, _Student] = {}
    for entry in (entry for part in parts for entry in part):
        ids, name = entry.ids - shared_ids, words(entry.person.name)
        namesake = None if name in shared_names else by_name.get(name)
        known = _with_an_id(ids, by_id) or _named_by_a_login(entry, ids, by_id, by_name)
        if not known and namesake and not (ids and namesake.ids):
            known = namesake
        if known and not known.marks.keys() & entry.marks.keys():
            known.marks |= entry.marks
            known.ids |= ids
        else:
            known, entry.is_ambiguous = entry, not ids and (name in shared_names or bool(entry.ids))
            students.append(entry)
        by_id |= dict.fromkeys(ids, known)
        if name:
            by_name[name] = known
    return students


def _repeated(keys: Sequence[str]) -> set[str]:
    return {key for key, times in Counter(keys).items() if times > 1}


def _with_an_id(ids: set[str], by_id: dict[str, _Student]) -> _Student | None:
    return next((by_id[key] for key in sorted(ids) if key in by_id), None)


def _named_by_a_login(
    entry: _Student, ids: set[str], by_id: dict[str, _Student], by_name: dict[str, _Student]
) -> _Student | None:
    """With no roster, a student has only the name of their file, which may be their id."""
    if not ids:
        return by_id.get(entry.person.name.casefold())
    named = (by_name.get(words(key)) for key in sorted(ids))
    return next((student for student in named if student and not student.ids), None)
