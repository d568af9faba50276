"""`riskgrader export`: marks into the platform's gradebook, and feedback into Moodle's zip."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path

from riskgrader.cohort.folder import open_store
from riskgrader.cohort.gradebooks import Filled, fill_gradebook
from riskgrader.cohort.numbers import checked, number_in
from riskgrader.cohort.platforms import Owner
from riskgrader.cohort.publishing import publish
from riskgrader.cohort.store import Store
from riskgrader.cohort.tables import Table, read_table
from riskgrader.common.errors import UsageError
from riskgrader.common.files import write_atomically
from riskgrader.model.results import Person, Result, shown
from riskgrader.reports.overview import Row

_FEEDBACK = "moodle-feedback.zip"
_A_GROUP = re.compile(r"(?i)\b(team|group|gruppe|groupe|grupo|equipo|équipe)")
_MOST_LISTED = 200


@dataclass
class Exported:
    written: dict[str, str] = field(default_factory=dict)  # What there is to say of each file, by its name.
    remarks: list[str] = field(default_factory=list)  # Above all, who was left out and why.


def export_class(folder: Path, gradebook: Path | None, column: str | None) -> Exported:
    """Only final marks are entered, and only their pages are sent."""
    if gradebook and not gradebook.is_file():
        raise UsageError(f"There is no file {gradebook}. The order is: riskgrader export DIR GRADEBOOK.csv")
    table = read_table(gradebook) if gradebook else None
    with open_store(folder) as store:
        overview = publish(store)
        exported, results = Exported(remarks=overview.notices), [row.result for row in overview.rows]
        final = {row.student: row.score for row in overview.rows if row.standing == "final" and row.score is not None}
        if table and results:
            filled = fill_gradebook(table, results, final, column)
            store.write(name := _upload_name(table), table.content())
            exported.written[name] = f'Entered {filled.marks} marks in the column "{filled.column}".'
            exported.remarks += _remarks(filled)
            readers = filled.people
        else:
            readers = _readers_in_download(results)
        if any(map(_is_in_moodle, chain(*readers.values()))):
            store.write(_FEEDBACK, _feedback_zip(store, {s: people for s, people in readers.items() if s in final}))
            exported.written[_FEEDBACK] = "Upload the worksheet first: after this zip, Moodle skips its marks."
    if not exported.written:
        raise UsageError("Name the gradebook that you downloaded: riskgrader export DIR GRADEBOOK.csv")
    exported.remarks += [f"Left out: {row.student} {_why(row)}." for row in overview.rows if row.student not in final]
    return exported


def _readers_in_download(results: list[Result]) -> dict[str, list[Person]]:
    if any(_may_be_a_group(result) and not result.members for result in results):
        return {}  # The download's numbers may be groups', and Moodle would take them for participants'.
    return {
        result.student: result.members
        or [Person(name=result.name, platform=result.platform, platform_id=result.platform_id)]
        for result in results
    }


def _may_be_a_group(result: Result) -> bool:
    return bool(_A_GROUP.search(result.name) or Owner(result.name, result.platform, result.platform_id).member_ids)


def _upload_name(table: Table) -> str:
    return f"{table.platform or 'gradebook'}-upload.csv"


def export_totals(totals: Path, gradebook: Path | None, column: str | None) -> Exported:
    """The course marks that `total` wrote. The file to upload goes beside them."""
    sheet = read_table(totals)
    if not (gradebook and {"student", "name", "standing", "total", "ids"} <= set(sheet.header)):
        raise UsageError("Name the file that `total` wrote, and then the gradebook. An older one has to be made again.")
    rows = [dict(zip(sheet.header, (cell.removeprefix("'") for cell in row), strict=False)) for row in sheet.rows]
    # Two rows can have one label, if they could not be joined.
    labels = [row["student"] for row in rows]
    times, table = Counter(labels), read_table(gradebook)
    results, final = [], {}
    for label, row in zip(labels, rows, strict=True):
        person = Person(name=row["name"], logins=row["ids"].split())
        results.append(
            Result(
                assignment="course total", student=label, name=row["name"], max_score=100, attempt=1, members=[person]
            )
        )
        if row["standing"] == "final" and times[label] == 1:
            final[label] = checked(number_in(row["total"]), 100)
    filled = fill_gradebook(table, results, final, column)
    write_atomically(totals.with_name(name := f"course-{_upload_name(table)}"), table.content())
    left_out = [f"Left out: {label} has no final total." for label in times if label not in final]
    return Exported(
        {name: f'Entered {filled.marks} marks in the column "{filled.column}".'}, [*_remarks(filled), *left_out]
    )


def _is_in_moodle(person: Person) -> bool:
    return person.platform == "moodle" and bool(person.platform_id)


def _remarks(filled: Filled) -> Iterator[str]:
    if filled.rescaled_to:
        yield f"That column is out of {shown(filled.rescaled_to)}, so the marks were rescaled to it."
    for person in filled.without_work[:_MOST_LISTED]:
        yield f"Left out: {person.name} ({person.platform_id}) matches no submission, so that row is unchanged."
    if filled.without_work:
        yield f"Rows that match no submission: {len(filled.without_work)}."
        yield "If any of them worked in a group, the class's roster has to say so, in a Group column."
    yield from (f"No single row matches {student}." for student in filled.unmatched)
    yield from (f"Replaced {old} with {new} for {who}." for who, (old, new) in filled.replaced.items())
    yield from (f"Left out: {student} is excused in the gradebook." for student in filled.excused)


def _why(row: Row) -> str:
    reasons = {
        "handed in nothing": row.score is None and not row.result.attempt,
        "could not be graded": row.score is None,
        "has marks to review, because the work or its points changed": row.has_changed_marks,
        "has written answers still to mark": row.unmarked,
        "is waiting for a second mark": row.awaits_second_marks,
    }
    return next((words for words, applies in reasons.items() if applies), "is held for review")


def _feedback_zip(store: Store, readers: dict[str, list[Person]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for student, people in readers.items():
            for person in filter(_is_in_moodle, people):
                # Moodle takes the piece after the first underscore as the id, and ignores names that start with . or ~.
                name = re.sub(r"[\W_]+", " ", person.name).strip() or "Participant"
                inside = f"{name}_{person.platform_id}_assignsubmission_file_/feedback.html"
                archive.write(store.folder / "feedback" / f"{student}.html", inside)
    return content.getvalue()
