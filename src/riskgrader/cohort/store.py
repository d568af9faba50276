"""The output folder: what is kept in it, and the files that are made from that."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Literal, TypeVar

from filelock import FileLock, Timeout
from pydantic import ValidationError

from riskgrader.cohort.marks import Marks
from riskgrader.cohort.workbook import MarkingBook
from riskgrader.cohort.workbook_reading import Reading, read_marks
from riskgrader.config import assignment_from
from riskgrader.errors import UsageError
from riskgrader.files import write_atomically
from riskgrader.reports.overview import Overview
from riskgrader.reports.pages import feedback_page, overview_page
from riskgrader.results import Result, Stored

_Model = TypeVar("_Model", bound=Stored)


class ClassRecord(Stored):
    format: Literal[1] = 1
    assignment: str
    seed: int  # Private: it makes the replay data.
    settings: str = ""  # The text of the riskgrader.toml last used.
    setup: str = ""  # A digest of the data, the settings and the kit last used.
    title: str = ""  # The assignment's name in a Blackboard download.


class Store:
    def __init__(self, folder: Path, record: ClassRecord) -> None:
        self.folder, self.record = folder, record
        self.workbook = folder / "marking.xlsx"
        self.reading = Reading(_load(Marks, folder / "marks.json") or Marks())

    @property
    def marks(self) -> Marks:
        return self.reading.marks

    def write(self, name: str, content: str | bytes) -> None:
        write_atomically(self.folder / name, content, staging=self.folder)

    def save_record(self) -> None:
        self.write("class.json", self.record.model_dump_json(indent=1))

    def save(self, result: Result) -> None:
        self.write(f"results/{result.student}.json", self.marks.applied_to(result).model_dump_json(indent=1))

    def result(self, student: str) -> Result | None:
        path = self.folder / "results" / f"{student}.json"
        return _load(Result, path) if path.parent.name == "results" and len(student) < 200 else None

    def results(self) -> Iterator[Result]:
        for path in sorted((self.folder / "results").glob("*.json"), key=lambda path: path.stem.casefold()):
            if not path.name.startswith("._") and (result := _load(Result, path)):
                yield result

    def is_stale(self, result: Result) -> bool:
        return bool(result.fingerprint) and not result.fingerprint.startswith(self.record.setup)

    def take_typed_marks(self) -> None:
        # Whatever is typed in a copy that stays open could not be told from another marker's older copy.
        for lock in (f"~${self.workbook.name}", f".~lock.{self.workbook.name}#"):
            if (self.folder / lock).exists():
                raise UsageError(
                    f"{self.workbook} is open in Excel or LibreOffice. Save and close it, and run this again. "
                    f"If it is not open, delete the hidden file {lock} beside it."
                )
        if not self.workbook.exists():
            return
        reading = read_marks(self.workbook, self.marks, self.result)
        if reading.marks != self.marks:
            self.write("marking-previous.xlsx", self.workbook.read_bytes())  # With any notes in cells that we ignore.
            self.write("marks.json", reading.marks.model_dump_json(indent=1))
        self.reading = reading

    def publish(self) -> Overview:
        """Fold in the typed marks, and make every page and total again."""
        self.take_typed_marks()
        assignment = assignment_from(self.record.assignment, self.record.settings)
        overview, book = Overview(assignment), MarkingBook(assignment, self.marks)
        for stored in self.results():
            result = self.marks.applied_to(stored)
            if result != stored:
                self.save(result)
            self.write(f"feedback/{result.student}.html", feedback_page(result, assignment.settings.title()))
            overview.add(result, self.is_stale(result))
            book.add(result)
        for page in (self.folder / "feedback").glob("*.html"):
            if not (self.folder / "results" / f"{page.stem}.json").exists():
                page.unlink()
        overview.notices = self.reading.notices()
        self.write("grades.csv", overview.as_csv())
        self.write("index.html", overview_page(overview))
        self.write(self.workbook.name, book.content())
        return overview


@contextmanager
def open_store(folder: Path, assignment: str | None = None) -> Iterator[Store]:
    """With an assignment, the folder is made if need be. Only one command may use it at a time."""
    if not assignment and not (folder / "class.json").is_file():
        raise UsageError(f"{folder} is not a folder that `riskgrader grade` wrote.")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock")
    try:
        lock.acquire(timeout=1)
    except Timeout as error:
        raise UsageError(f"Another riskgrader command is using {folder}. Wait for it to finish.") from error
    try:
        record = class_record(folder) or ClassRecord(assignment=assignment or "", seed=secrets.randbelow(2**31))
        if assignment not in (None, record.assignment):
            raise UsageError(f"{folder} holds the results of {record.assignment}. Choose another folder with --out.")
        yield Store(folder, record)
    finally:
        lock.release()


def class_record(folder: Path) -> ClassRecord | None:
    return _load(ClassRecord, folder / "class.json") if folder.is_dir() else None


def _load(model: type[_Model], path: Path) -> _Model | None:
    try:
        return model.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf"))
    except FileNotFoundError:
        return None
    except ValidationError as error:
        raise UsageError(f"{path} is damaged, or is from a newer riskgrader. Restore it, or move it away.") from error
