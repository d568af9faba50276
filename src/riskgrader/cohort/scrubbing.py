"""Takes an erased student out of the files in a class's folder, and finds the ones that still name them."""

import csv
import io
import json
import re
import zipfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from riskgrader.cohort.anonymity import Mask
from riskgrader.cohort.archives import MAX_BYTES, MAX_NESTING, UNREADABLE, read_member
from riskgrader.cohort.bases import digest
from riskgrader.cohort.publishing import publish, refuse_open
from riskgrader.cohort.records import RECORDS_NAME
from riskgrader.cohort.resemblance import write_similarity
from riskgrader.cohort.store import Store
from riskgrader.cohort.workbook import AS_WRITTEN, alias
from riskgrader.common.errors import UngradableError
from riskgrader.common.files import remove_tree

_EXPORTS = ("*-upload.csv", "moodle-feedback.zip", "sample.zip")
_MADE_FROM_WORK = ("results", "feedback", "attachments")  # Other students' are found through their attempts.


@dataclass(frozen=True)
class Traces:
    mask: Mask
    texts: frozenset[str]  # Their names and ids.
    keys: frozenset[str]  # What begins a row of theirs.

    def are_in(self, content: bytes) -> bool:
        # The longest word of each is looked for first, since that is far quicker than the mask.
        lowered = content.lower()
        hints = (max(re.findall("[a-z0-9]+", text.lower()), key=len, default="") for text in self.texts)
        if not any(hint.encode() in lowered for hint in hints):
            return False
        return bool(self.mask.spans(content.decode("utf-8", "backslashreplace")))


def scrub_files(store: Store, labels: Collection[str], traces: Traces) -> list[str]:
    """Returns what there is to say."""
    folder = store.folder
    _delete_work(store, labels)
    exports = sorted(path for pattern in _EXPORTS for path in folder.glob(pattern))
    for path in (*exports, *folder.rglob(".unfinished")):
        path.unlink()
    _scrub_old_marks(store, labels, traces.mask)
    for path in folder.rglob("course-totals.csv"):
        _scrub_totals(store, path, traces)
    similarity = [path for path in folder.glob("similarity.*") if _is_listed(path, labels, traces)]
    if similarity:
        store.records.note_published({"similarity": None})
        write_similarity(store)
        publish(store)
    for path in sorted(folder.rglob("[!~]*.xlsx")):
        _scrub_workbook(store, path, traces)
    return (
        [f"Deleted, so make them again if you need them: {', '.join(path.name for path in exports)}."]
        if exports
        else []
    )


def _others_attempts(store: Store, labels: Collection[str]) -> dict[str, str]:
    """Whose each is, by its digest."""
    others = {student: attempts for student, attempts in store.all_attempts.items() if student not in labels}
    return {attempt.digest: student for student, attempts in others.items() for attempt in attempts}


def _delete_work(store: Store, labels: Collection[str]) -> None:
    """Files that two students both handed in stay. Those that a stopped grading left are nobody's, and go."""
    others = _others_attempts(store, labels)
    for path in (store.folder / "attempts").glob("d*.zip"):
        if re.fullmatch("d[0-9a-f]{16}", path.stem) and path.stem not in others:
            path.unlink()
    for label in labels:
        remove_tree(store.folder / "attachments" / label)
        for name in (f"results/{label}.json", f"feedback/{label}.html"):
            (store.folder / name).unlink(missing_ok=True)


def _is_listed(path: Path, labels: Collection[str], traces: Traces) -> bool:
    content = path.read_bytes()
    return traces.are_in(content) or any(re.search(rb"\b%s\b" % re.escape(label.encode()), content) for label in labels)


def _scrub_old_marks(store: Store, labels: Collection[str], mask: Mask) -> None:
    """A class of format 1 kept them in a file, which its migration left in place."""
    if not (path := store.folder / "marks.json").is_file():
        return
    marks = json.loads(path.read_bytes())
    for part in ("written", "overrides"):
        marks[part] = {student: tasks for student, tasks in marks.get(part, {}).items() if student not in labels}
        for typed in (typed for tasks in marks[part].values() for typed in tasks.values()):
            typed["comment"] = mask(typed.get("comment") or "")
    store.write(path.name, json.dumps(marks, indent=1))


def _scrub_totals(store: Store, path: Path, traces: Traces) -> None:
    rows = csv.reader(io.StringIO(path.read_text("utf-8-sig"), newline=""))
    kept = [row for row in rows if row and row[0] not in traces.keys and not traces.mask.spans(" | ".join(row[:2]))]
    csv.writer(sheet := io.StringIO(), lineterminator="\n").writerows(kept)
    store.write(str(path.relative_to(store.folder)), sheet.getvalue())


def _scrub_workbook(store: Store, path: Path, traces: Traces) -> None:
    """Their rows are emptied. Everything else that a marker typed stays."""
    from openpyxl import load_workbook

    parts = list(_contents(path.read_bytes()))
    is_the_kits = any(f'name="{AS_WRITTEN}"'.encode() in part for part in parts)
    has_a_row = any(f">{key}<".encode() in part for key in traces.keys for part in parts)
    if not is_the_kits or not (has_a_row or any(map(traces.are_in, parts))):
        return
    refuse_open(path)
    others = {name for student in store.students() for name in (student, alias(store, student))}
    book = load_workbook(path)
    for row in (row for sheet in book.worksheets for row in sheet.iter_rows()):
        _scrub_row(row, traces, others)
    book.save(saved := io.BytesIO())
    was_read = store.records.published().get(f"read/{path.name}") == digest(path.read_bytes())
    store.write(str(path.relative_to(store.folder)), saved.getvalue())
    if was_read:
        store.records.note_published({f"read/{path.name}": digest(saved.getvalue())})


def _scrub_row(row: Sequence[Any], traces: Traces, others: Collection[str]) -> None:
    """`others` are the names of the students who remain."""
    is_theirs = any(cell.value in traces.keys for cell in row[:2])
    for cell in (cell for cell in row if cell.value is not None or cell.comment):
        if is_theirs:
            cell.value, cell.comment = None, None
            continue
        if isinstance(cell.value, str) and cell.value not in others and traces.mask.spans(cell.value):
            kind, cell.value = cell.data_type, traces.mask(cell.value)
            cell.data_type = kind  # Text that begins with "=" stays text.
        if cell.comment:
            cell.comment.text = traces.mask(cell.comment.text)


def files_with_traces(store: Store, labels: Collection[str], traces: Traces) -> tuple[list[str], set[str]]:
    """Returns the files that still name the student, and the other students whose work is among those."""
    owners = _others_attempts(store, labels)
    published = {name.partition("/")[2] for name in store.records.published()}
    found, students = [], set()
    for path in sorted(store.folder.rglob("*")):
        top, *within = path.relative_to(store.folder).parts
        is_made_from_work = top in _MADE_FROM_WORK and within and (within[0] in published or path.stem in published)
        if not path.is_file() or top.startswith(RECORDS_NAME) or top == "data" or is_made_from_work:
            continue
        if path.stat().st_size > MAX_BYTES or any(
            map(traces.are_in, (path.name.encode(), *_contents(path.read_bytes())))
        ):
            name = path.relative_to(store.folder).as_posix()
            found.append(f"{name} (the work of {owners[path.stem]})" if path.stem in owners else name)
            students.add(owners.get(path.stem, ""))
    return found, students - {""}


def _contents(content: bytes, depth: int = 0) -> Iterator[bytes]:
    """Of a file, or of each name and file within a zip, as a workbook or a Word file is."""
    if not content.startswith(b"PK") or depth > MAX_NESTING:
        yield content
        return
    with suppress(*UNREADABLE, UngradableError), zipfile.ZipFile(io.BytesIO(content)) as archive:
        left = MAX_BYTES
        for position, member in enumerate(archive.infolist()):
            yield member.filename.encode()
            if (left := left - member.file_size) >= 0:
                yield from _contents(read_member(archive, position), depth + 1)
