"""`riskgrader export`: marks into the platform's gradebook, and feedback into Moodle's zip."""

import io
import re
import zipfile
from collections.abc import Iterator
from pathlib import Path

from riskgrader.cohort.gradebooks import fill_gradebook, moodle_id
from riskgrader.cohort.store import Store, open_store
from riskgrader.errors import UsageError
from riskgrader.results import Result, shown

_MAX_GRADEBOOK_BYTES = 50 * 2**20


def export_class(folder: Path, gradebook: Path | None, column: str | None) -> list[str]:
    """What was written, and who was left out and why. Only final marks are entered."""
    if gradebook and not gradebook.is_file():
        raise UsageError(f"There is no file {gradebook}. The order is: riskgrader export DIR GRADEBOOK.csv")
    if gradebook and gradebook.stat().st_size > _MAX_GRADEBOOK_BYTES:
        raise UsageError(f"{gradebook} is larger than {_MAX_GRADEBOOK_BYTES >> 20} MB.")
    with open_store(folder) as store:
        rows = store.publish().rows
        results = [result.model_copy(update={"tasks": []}) for result in store.results()]
        moodle_ids = {result.student: result.platform_id for result in results if result.platform == "moodle"}
        report = []
        if gradebook and results:
            final = {row.student: row.score for row in rows if row.standing == "final" and row.score is not None}
            filled = fill_gradebook(gradebook.read_bytes(), results, final, column)
            name = f"{filled.platform}-upload.csv"
            store.write(name, filled.content)
            report.append(f'Entered {filled.marks} marks in the column "{filled.column}" of {folder / name}.')
            if filled.rescaled_to:
                report.append(f"That column is out of {shown(filled.rescaled_to)}, so the marks were rescaled to it.")
            if filled.rows_without_work:
                report.append(f"{filled.rows_without_work} of its rows match no submission, and are unchanged.")
            report += [f"No single row matches {student}." for student in filled.unmatched]
            report += [f"Replaced {old} with {new} for {who}." for who, (old, new) in filled.replaced.items()]
            report += [f"Left out: {student} is excused in the gradebook." for student in filled.excused]
            report += _held_back(store)
            if filled.platform == "moodle":
                moodle_ids |= {student: moodle_id(row) for student, row in filled.rows.items()}
        if any(moodle_ids.values()):
            store.write("moodle-feedback.zip", _feedback_zip(folder, results, moodle_ids))
            report.append(f"Wrote {folder / 'moodle-feedback.zip'}.")
        if not report:
            raise UsageError("Name the gradebook that you downloaded: riskgrader export DIR GRADEBOOK.csv")
        return [*store.reading.notices(), *report]


def _held_back(store: Store) -> Iterator[str]:
    for result in store.results():
        reasons = {
            "could not be graded": result.problem,
            "has written answers still to mark": result.unmarked,
            "has marks to review, because the work or its points changed": result.marks_to_review,
            "was graded with other data, settings or kit version": store.is_stale(result),
        }
        if reason := next((words for words, applies in reasons.items() if applies), None):
            yield f"Left out: {result.student} {reason}."


def _feedback_zip(folder: Path, results: list[Result], moodle_ids: dict[str, str]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for result in (result for result in results if moodle_ids.get(result.student)):
            # Moodle takes the piece after the first underscore as the id, and ignores names that start with . or ~.
            name = re.sub(r"[\W_]+", " ", result.name).strip() or "Participant"
            inside = f"{name}_{moodle_ids[result.student]}_assignsubmission_file_/feedback.html"
            archive.write(folder / "feedback" / f"{result.student}.html", inside)
    return content.getvalue()
